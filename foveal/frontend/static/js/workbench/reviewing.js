// A researcher's session: one image, with what each annotator said, to be settled.

import { explain, request } from "./api.js";
import { bench } from "./bench.js";
import { element, part, randomName, say, setup } from "./dom.js";
import { drawMasks } from "./overlay.js";
import { asSaved, rowIdOf, rowsOf, valueIn } from "./sheet.js";

const { annotators, pinned, ious, ...sheet } = setup.review;
const objectsOf = (annotator) => annotator.objects ?? pinned;
const stamp = { window: randomName(), sequence: 0 };
let unsaved = false;

function said(annotator, row) {
  if (!objectsOf(annotator).some((object) => rowIdOf(object) === row.id)) return "absent";
  return valueIn(annotator.answer, row.id) ?? "–";
}

const disputed = (row) => new Set(annotators.map((annotator) => said(annotator, row))).size > 1;

function describeRows() {
  bench.rows.forEach((row, index) => {
    const answers = annotators.map((each) => element("span", {}, `${each.name} `, element("b", {}, said(each, row))));
    const overlaps = row.objects.filter(({ key }) => key in ious).map(({ key }) => element("span", {}, `outline IoU ${ious[key].toFixed(2)}`));
    const line = element("span", { class: disputed(row) ? "said differs" : "said" }, ...answers, ...overlaps);
    part("rows").children[index].append(line);
  });
  part("whose").value = "";
}

function offerOutlines() {
  part("whose").append(...annotators.map(({ name }, index) => element("option", { value: index }, `${name}'s objects`)));
  part("whose").hidden = annotators.every(({ objects }) => !objects);
  part("whose").addEventListener("change", ({ target }) => {
    const chosen = annotators[target.value];
    drawMasks(chosen && rowsOf({ image: sheet.image, objects: objectsOf(chosen), answer: chosen.answer }));
  });
}

async function settle(leftOut) {
  try {
    stamp.sequence += 1;
    const { next } = await request("PUT", `task-images/${sheet.id}`, { ...asSaved(sheet), ...stamp, left_out: leftOut });
    unsaved = false;
    location.assign(next);
  } catch (error) {
    say(explain(error), { lasting: true });
  }
}

const follow = (name) => () => (setup.links[name] ? location.assign(setup.links[name]) : say(`There is no ${name} image to settle.`));

export function start() {
  bench.wanted = (row) => annotators.length < 2 || disputed(row);
  bench.on("draw", describeRows);
  bench.on("change", () => (unsaved = true));
  addEventListener("beforeunload", (event) => unsaved && event.preventDefault());
  offerOutlines();
  bench.show(sheet);
  return {
    finish: () => bench.ready() && settle(false),
    "leave-out": () => settle(true),
    previous: follow("previous"),
    next: follow("next"),
  };
}
