// The tools that ask the server for a mask: the wand, which goes by colour and depth, and SAM.

import { explain, request } from "./api.js";
import { bench } from "./bench.js";
import { say } from "./dom.js";
import { sketch } from "./overlay.js";
import { decode, encode, union } from "./spans.js";
import { viewport } from "./viewport.js";

const POLL_MS = 1000;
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

let turn = Promise.resolve();

/** Each click waits for the one before, since it builds on its mask. Those of an image or tool since left are dropped. */
function inTurn(makeDraft) {
  const [{ sheet }, { tool }] = [bench, viewport];
  const wanted = () => sheet === bench.sheet && tool === viewport.tool;
  const run = async () => {
    const draft = wanted() && (await makeDraft(sheet, wanted));
    if (draft && wanted()) bench.change({}, { draft: { ...draft, redrawn: true } });
  };
  turn = turn.then(run).catch((error) => say(explain(error)));
}

export const wand = {
  hint: () => (bench.draft ? "Tap to add a part, or give it a label." : "Tap an object to select it by colour and depth."),
  tap(point) {
    const [x, y] = inside(point);
    inTurn(async (sheet) => {
      const { mask } = await ask(sheet, "select", { x, y });
      return { mask: bench.draft ? encode(union(decode(bench.draft.mask), decode(mask)), sheet.image) : mask };
    });
  },
};

/** The prompt is kept on the draft, so that undo takes back the last click. */
function propose(nextPrompt) {
  inTurn(async (sheet, wanted) => {
    const prompt = nextPrompt();
    for (; wanted(); await pause()) {
      const { mask } = await ask(sheet, "propose", prompt);
      if (mask) return { mask, prompt };
    }
  });
}

let [status, corners, preparation] = ["", [], null];

export const sam = {
  hint: () =>
    status || (bench.draft?.prompt ? "Tap what is missing or too much, or give it a label." : "Tap an object, or drag a box around it."),

  async prepare() {
    const [{ sheet }, own] = [bench, (preparation = {})];
    const current = () => preparation === own && viewport.tool === sam;
    const report = (text) => current() && ((status = text), bench.set({}));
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
    this.cancel();
    propose(() => {
      const { points = [], box } = bench.draft?.prompt ?? {};
      return { box, points: [...points, { x, y, on_object: !(bench.draft?.prompt && covers(bench.draft, [x, y])) }] };
    });
  },

  start: (point) => (corners = [inside(point)]),
  drag(point) {
    const [[x0, y0], [x1, y1]] = (corners = [corners[0], inside(point)]);
    sketch([[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]]);
  },
  end() {
    const box = corners.flat();
    if (box.length === 4) propose(() => ({ box }));
    this.cancel();
  },
  cancel: () => sketch([]),
};
