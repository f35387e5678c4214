// An annotator's session: the images in hand, saving, and getting more.

import { explain, persist, request } from "./api.js";
import { bench } from "./bench.js";
import { tick } from "./clock.js";
import { part, say, setup } from "./dom.js";
import { Outbox } from "./outbox.js";
import { preload, release } from "./overlay.js";
import { asSaved, unranked } from "./sheet.js";

const KEPT_BEHIND = 3;
const sheets = [];
const find = (id) => sheets.find((sheet) => sheet.id === id);
const position = () => (bench.sheet ? sheets.indexOf(bench.sheet) : sheets.length);

const outbox = new Outbox({
  onSaved(id, { revision, state }) {
    const sheet = find(id);
    if (sheet) sheet.revision = revision;
    if (state !== "lapsed") return;
    if (sheet) sheet.state = state;
    say("An image has meanwhile gone to other annotators. Your answer to it is stored, but does not count.", { lasting: true });
  },
  async onConflict(id, message) {
    say(message, { lasting: true });
    const sheet = find(id);
    if (!sheet) return;
    bench.forget(Object.assign(sheet, await persist(() => request("GET", `assignments/${id}`), () => {})));
    if (sheet === bench.sheet) bench.show(sheet);
  },
});

function showNotice(text) {
  part("notice-text").textContent = text;
  part("notice").hidden = Boolean(bench.sheet);
}

let claims = Promise.resolve();

/** Ask for more images once the server knows which are finished. */
function claim() {
  const ask = async () => {
    await outbox.flush();
    const asked = () => request("POST", "assignments/claim", { task: setup.task });
    const { assignments, done, left } = await persist(asked, () => showNotice("Waiting for the connection to come back…"));
    for (const held of assignments) {
      if (!find(held.id)) sheets.push(held);
      else if (find(held.id).state === "lapsed") Object.assign(find(held.id), held);
      preload(find(held.id));
    }
    part("count").textContent = `${done} done · ${left} left`;
    Object.assign(part("progress"), { max: done + left || 1, value: done });
    if (bench.sheet) return;
    bench.show(sheets.find(({ state }) => state === "open") ?? null);
    showNotice("That is all: no image is waiting for you. Thank you.");
  };
  claims = claims.then(ask).catch((refusal) => (bench.sheet ? say : showNotice)(refusal.message));
}

function advance() {
  const at = position();
  bench.show(sheets[at + 1] ?? sheets.find(({ state }) => state === "open") ?? null);
  sheets.slice(0, Math.max(0, at - KEPT_BEHIND)).forEach(release);
  showNotice("Fetching the next image…");
  claim();
}

async function previous() {
  if (position() === 0) {
    const before = sheets.length ? `&before=${Math.min(...sheets.map(({ id }) => id))}` : "";
    const { assignment } = await request("GET", `assignments/earlier?task=${setup.task}${before}`);
    if (!assignment) return say("There is no earlier image.");
    if (!find(assignment.id)) sheets.unshift(assignment);
  }
  bench.show(sheets[position() - 1]);
}

function finish() {
  const { sheet } = bench;
  if (setup.order && sheet.state !== "done" && sheet.objects.length && !sheet.touched && !sheet.answer.length) {
    return say("Number at least one object, or press 0 if none stands out.");
  }
  if (!bench.ready()) return;
  bench.change({ state: "done" });
  advance();
}

function skip() {
  bench.change({ state: "skipped" });
  advance();
}

function flag() {
  part("flag-text").value = bench.sheet.flag;
  part("flag").showModal();
}

export function start() {
  bench.on("change", (sheet) => {
    tick();
    if (sheet.state === "lapsed" || (sheet.state === "done" && unranked(sheet).length)) sheet.state = "open";
    outbox.put(sheet.id, { ...asSaved(sheet), state: sheet.state, flag: sheet.flag, seconds: sheet.seconds });
  });
  bench.on("draw", () => {
    part("notice").hidden = Boolean(bench.sheet);
    part("flag-button").ariaPressed = Boolean(bench.sheet?.flag);
    part("state").textContent = { done: "finished", skipped: "skipped" }[bench.sheet?.state] ?? "";
  });
  part("flag").addEventListener("submit", ({ submitter }) => {
    document.activeElement.blur(); // Or a quick next key would still go to the closed dialog.
    if (submitter.value !== "cancel") bench.change({ flag: submitter.value === "flag" ? part("flag-text").value.trim() || "No reason given" : "" });
  });
  bench.show(null);
  claim();
  return {
    finish,
    skip,
    flag,
    previous: () => previous().catch((error) => say(explain(error))),
    next: () => (bench.sheet.state === "open" ? say("Finish this image with Enter, or skip it with S.") : advance()),
  };
}
