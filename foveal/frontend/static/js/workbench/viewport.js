// Zooming and panning by wheel, pinch, drag and keys. Other gestures go to the active tool, in image pixels.

import { part } from "./dom.js";

const MAX_ZOOM = 40;
const DRAG_PIXELS = 5;
const [frame, picture] = [part("frame"), part("picture")];
const pointers = new Map();
let image = { width: 1, height: 1 };
let [zoom, centre] = [1, [0.5, 0.5]];
let gesture = null;

export const viewport = {
  /** Has `tap(point, target)` and `hover(point)`, and to take drags `start(point)`, `drag(point)`, `end()` and `cancel()`. */
  tool: {},

  /** Screen pixels per image pixel. */
  get scale() {
    return zoom * Math.min(frame.clientWidth / image.width, frame.clientHeight / image.height);
  },

  fit(shown = image) {
    [image, zoom] = [shown, 1];
    place();
  },

  /** Keeps the image pixel `fixed` where it is on the screen. */
  zoom(factor, fixed = centre) {
    const before = zoom;
    zoom = Math.min(MAX_ZOOM, Math.max(1, zoom * factor));
    centre = centre.map((value, axis) => fixed[axis] + ((value - fixed[axis]) * before) / zoom);
    place();
  },

  pan(...screenPixels) {
    centre = centre.map((value, axis) => value - screenPixels[axis] / this.scale);
    place();
  },
};

function place() {
  const { scale } = viewport;
  const [size, room] = [[image.width, image.height], [frame.clientWidth, frame.clientHeight]];
  centre = centre.map((value, axis) => {
    const half = Math.min(size[axis], room[axis] / scale) / 2;
    return Math.min(size[axis] - half, Math.max(half, value || 0));
  });
  const [left, top] = centre.map((value, axis) => `${room[axis] / 2 - value * scale}px`);
  Object.assign(picture.style, { left, top, width: `${size[0] * scale}px`, height: `${size[1] * scale}px` });
}

function inImage([x, y]) {
  const { left, top } = picture.getBoundingClientRect();
  return [(x - left) / viewport.scale, (y - top) / viewport.scale];
}

const onScreen = (event) => [event.clientX, event.clientY];
const distance = (one, other) => Math.hypot(one[0] - other[0], one[1] - other[1]);

frame.addEventListener("pointerdown", (event) => {
  if (event.button > 1) return;
  frame.setPointerCapture(event.pointerId);
  pointers.set(event.pointerId, onScreen(event));
  if (gesture?.drawing) gesture.tool.cancel();
  const { tool } = viewport;
  const primary = pointers.size === 1 && event.button === 0;
  gesture = { tool, from: onScreen(event), target: event.target, tapping: primary, drawing: primary && tool.start };
  if (gesture.drawing) tool.start(inImage(onScreen(event)));
});

frame.addEventListener("pointermove", (event) => {
  const [before, now] = [pointers.get(event.pointerId), onScreen(event)];
  viewport.tool.hover?.(inImage(now));
  if (!before) return;
  if (gesture.drawing) gesture.tool.drag(inImage(now));
  if (gesture.tapping && distance(gesture.from, now) < DRAG_PIXELS) return;
  gesture.tapping = false;
  pointers.set(event.pointerId, now);
  if (gesture.drawing) return;
  const other = [...pointers].find(([id]) => id !== event.pointerId)?.[1];
  // With two fingers, the one that did not move keeps its place.
  if (other) viewport.zoom(distance(now, other) / (distance(before, other) || 1), inImage(other));
  viewport.pan(...now.map((value, axis) => (other ? sideways(before, now, other)[axis] : value - before[axis])));
});

/** Half of a finger's move across the line to the other finger, which a zoom does not account for. */
function sideways(before, now, other) {
  const ratio = distance(now, other) / (distance(before, other) || 1);
  return now.map((value, axis) => (value - other[axis] - ratio * (before[axis] - other[axis])) / 2);
}

for (const type of ["pointerup", "pointercancel"]) {
  frame.addEventListener(type, (event) => {
    if (!pointers.delete(event.pointerId)) return;
    const { tool, drawing, tapping, target } = gesture;
    gesture = {};
    if (type === "pointercancel") return drawing && tool.cancel();
    if (tapping && tool.tap) tool.tap(inImage(onScreen(event)), target);
    else if (drawing) tool.end();
  });
}

frame.addEventListener(
  "wheel",
  (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    viewport.zoom(Math.exp(-pixels / (event.ctrlKey ? 100 : 400)), inImage(onScreen(event)));
  },
  { passive: false },
);
new ResizeObserver(place).observe(frame);
