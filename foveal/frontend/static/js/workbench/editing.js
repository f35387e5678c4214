// Adding, relabelling, reshaping and deleting objects.

import { bench } from "./bench.js";
import { part, randomName, say } from "./dom.js";
import { rated, rowIdOf, spelled, valueIn, withObject } from "./sheet.js";
import { decode, encode, subtract, union } from "./spans.js";

const masked = (spans) => (spans.length ? { mask: encode(spans, bench.sheet.image), redrawn: true } : null);

/** Offer a mask as a new object, or as a piece to join to the selected one or cut from it. */
export function offer(spans) {
  if (!spans.length) return say("That covers no pixel of the image.");
  bench.change({}, { draft: masked(spans) });
}

/** Apply `union` or `subtract` to the draft if there is one, else to the selected object, else to a new draft. */
export function paint(operation, spans) {
  const { draft, object } = bench;
  if (object && !draft) return reshape(operation, spans);
  bench.change({}, { draft: masked(operation(draft ? decode(draft.mask) : [], spans)) });
}

function reshape(operation, spans) {
  const { object, sheet } = bench;
  const shape = masked(operation(decode(object.mask), spans));
  bench.change(withObject(sheet, object.key, shape && { ...object, ...shape }), { draft: null });
}

function saveLabel(label) {
  const { draft, object, sheet } = bench;
  const labelled = draft ? { key: `new-${randomName()}`, ...draft, label } : { ...object, label };
  const changed = withObject(sheet, labelled.key, labelled);
  // A corrected label keeps its rank, unless the new one already has its own.
  const kept = draft || valueIn(changed.answer, rowIdOf(labelled)) !== null ? null : valueIn(sheet.answer, rowIdOf(object));
  if (kept !== null) Object.assign(changed, rated(changed, rowIdOf(labelled), kept));
  bench.change(changed, { draft: null, cursor: rowIdOf(labelled), selected: labelled.key });
}

/** The selected object. If there is none, that of the current row becomes it. */
function target() {
  if (!bench.object) bench.move(0);
  return bench.object;
}

export const editing = {
  relabel: () => (bench.draft || target()) && (part("label").focus(), part("label").select()),
  delete: () => (bench.draft ? bench.change({}, { draft: null }) : target() && bench.change(withObject(bench.sheet, bench.selected))),
  join: () => reshape(union, decode(bench.draft.mask)),
  cut: () => reshape(subtract, decode(bench.draft.mask)),
};

part("object").addEventListener("submit", (event) => {
  event.preventDefault();
  const label = spelled(part("label").value);
  if (!label) return;
  part("label").blur();
  saveLabel(label);
});

let edited;
bench.on("draw", () => {
  const { draft, object } = bench;
  const subject = draft ? "draft" : object;
  if (subject !== edited) part("label").value = draft ? "" : (object?.label ?? "");
  edited = subject;
  part("object").hidden = !subject;
  part("save-label").textContent = draft ? "Add object" : "Relabel";
  part("delete").textContent = draft ? "Discard" : "Delete";
  part("merge").hidden = !(draft && object);
  part("merge-label").textContent = object?.label ?? "";
});
