// What a tap or a drag on the image does.

import { bench } from "./bench.js";
import { part, setup } from "./dom.js";
import { offer, paint } from "./editing.js";
import { sketch } from "./overlay.js";
import { sam, wand } from "./proposals.js";
import { polygon, stroke, subtract, union } from "./spans.js";
import { viewport } from "./viewport.js";

const CLOSING_PIXELS = 12;

const pointer = {
  hint: () => "",
  tap(_, target) {
    const object = bench.sheet.objects.find(({ key }) => key === target.closest("[data-key]")?.dataset.key);
    if (!object) bench.set({ selected: null });
    else if (setup.order) bench.toggle(object.key);
    else bench.select(object);
  },
};

const polygonTool = {
  corners: [],
  hint: () => "Tap each corner, then the first one again or Enter.",
  hover(point) {
    if (this.corners.length) sketch([...this.corners, point]);
  },
  tap(point) {
    const near = ([x, y]) => Math.hypot(x - point[0], y - point[1]) * viewport.scale < CLOSING_PIXELS;
    if (this.corners.length > 2 && near(this.corners[0])) return this.confirm();
    sketch((this.corners = [...this.corners, point]), this.corners.length > 1 ? 2 : 8);
  },
  confirm() {
    if (!this.corners.length) return false;
    offer(polygon(this.corners, bench.sheet.image));
    part("label").focus();
    return this.cancel();
  },
  undo() {
    return Boolean(this.corners.pop()) && (sketch(this.corners), true);
  },
  cancel() {
    sketch([]);
    return this.corners.splice(0).length > 0;
  },
};

function brush(operation, verb) {
  const width = () => part("brush-size").valueAsNumber;
  let points = [];
  return {
    sized: true,
    hint() {
      if (bench.draft) return `${verb} the new object.`;
      if (bench.object) return `${verb} “${bench.object.label}”. Esc lets go of it.`;
      return operation === union ? "Paint a new object, or first choose one in the list." : "First choose an object in the list.";
    },
    hover: (point) => points.length || sketch([point], width()),
    start: (point) => sketch((points = [point]), width()),
    drag: (point) => sketch((points = [...points, point]), width()),
    end() {
      if (points.length) paint(operation, stroke(points, Math.max(0.75, width() / 2 / viewport.scale), bench.sheet.image));
      this.cancel();
    },
    cancel: () => sketch((points = [])),
  };
}

export const tools = { pointer, wand, sam, polygon: polygonTool, brush: brush(union, "Painting"), eraser: brush(subtract, "Erasing") };

export function choose(name) {
  viewport.tool.cancel?.();
  viewport.tool = tools[name];
  part("frame").dataset.tool = name;
  for (const button of document.querySelectorAll("[data-tool-button]")) button.ariaPressed = button.dataset.do === name;
  part("brush").hidden = !viewport.tool.sized;
  showHint();
  viewport.tool.prepare?.();
}

const showHint = () => (part("hint").textContent = viewport.tool.hint());

bench.on("show", () => choose(bench.sheet ? (part("frame").dataset.tool ?? "pointer") : "pointer"));
for (const type of ["draw", "hint"]) bench.on(type, showHint);
part("frame").addEventListener("pointerleave", () => viewport.tool.sized && sketch([]));
