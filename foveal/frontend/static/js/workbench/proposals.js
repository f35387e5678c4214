// The tools that ask the server for a mask: the wand, which goes by colour and depth, and SAM.

import { explain, request } from "./api.js";
import { bench } from "./bench.js";
import { say } from "./dom.js";
import { sketch } from "./overlay.js";
import { decode, encode, union } from "./spans.js";
import { viewport } from "./viewport.js";

const POLL_MS = 1000;
const MARK_PIXELS = 12;
const ask = ({ image }, action, body) => request("POST", `task-images/${image.id}/${action}`, body);
const pause = () => new Promise((resume) => setTimeout(resume, POLL_MS));

function inside(point) {
  const { width, height } = bench.sheet.image;
  return [Math.min(width - 0.5, Math.max(0, point[0])), Math.min(height - 0.5, Math.max(0, point[1]))];
}

function covers({ mask }, [x, y]) {
  const pixel = Math.floor(x) * bench.sheet.image.height + Math.floor(y);
  return decode(mask).some(([start, end]) => start <= pixel && pixel < end);
}

let [turn, unanswered] = [Promise.resolve(), 0];

/**
 * Each click waits for the one before, since it builds on its mask. Those of an image or tool since left are dropped.
 * Its `mark` stays on the image meanwhile, or people would click again, which undoes a click of SAM's.
 */
function inTurn(mark, makeDraft) {
  const [{ sheet }, { tool }] = [bench, viewport];
  const wanted = () => sheet === bench.sheet && tool === viewport.tool;
  const run = async () => {
    const draft = wanted() && (await makeDraft(sheet, wanted));
    if (draft && wanted()) bench.change({}, { draft: { ...draft, redrawn: true } });
  };
  const count = (change) => {
    unanswered += change;
    if (!unanswered && tool === viewport.tool) sketch([]);
    bench.emit("hint");
  };
  sketch(mark, mark.length === 1 ? MARK_PIXELS : undefined);
  count(1);
  turn = turn.then(run).catch((error) => say(explain(error))).then(() => count(-1));
}

export const wand = {
  hint: () => (bench.draft ? "Tap to add a part, or give it a label." : "Tap an object to select it by colour and depth."),
  tap(point) {
    const [x, y] = inside(point);
    inTurn([[x, y]], async (sheet) => {
      const { mask } = await ask(sheet, "select", { x, y });
      return { mask: bench.draft ? encode(union(decode(bench.draft.mask), decode(mask)), sheet.image) : mask };
    });
  },
  cancel: () => sketch([]),
};

/** The prompt is kept on the draft, so that undo takes back the last click. */
function propose(mark, nextPrompt) {
  inTurn(mark, async (sheet, wanted) => {
    const prompt = nextPrompt();
    for (; wanted(); await pause()) {
      const { mask } = await ask(sheet, "propose", prompt);
      if (mask) return { mask, prompt };
    }
  });
}

const outline = ([[x0, y0], [x1, y1]]) => [[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]];
let [status, corners, preparation] = ["", [], null];

export const sam = {
  hint: () =>
    status ||
    (unanswered ? "SAM is outlining it…" : bench.draft?.prompt ? "Tap what is missing or too much, or give it a label." : "Tap an object, or drag a box around it."),

  async prepare() {
    const [{ sheet }, own] = [bench, (preparation = {})];
    const current = () => preparation === own && viewport.tool === sam;
    const report = (text) => current() && ((status = text), bench.emit("hint"));
    report("SAM is preparing this image…");
    try {
      while (current() && !(await ask(sheet, "prepare")).ready) await pause();
      report("");
    } catch (error) {
      report(explain(error));
    }
  },

  tap(point) {
    const [x, y] = inside(point);
    propose([[x, y]], () => {
      const { points = [], box } = bench.draft?.prompt ?? {};
      return { box, points: [...points, { x, y, on_object: !(bench.draft?.prompt && covers(bench.draft, [x, y])) }] };
    });
  },

  start: (point) => (corners = [inside(point)]),
  drag: (point) => sketch(outline((corners = [corners[0], inside(point)]))),
  end() {
    const box = corners.flat();
    if (box.length === 4) propose(outline(corners), () => ({ box }));
  },
  cancel: () => sketch([]),
};
