// What is drawn for a mask: its outline, its size and a place for its label.

import { area, columns, decode, subtract } from "./spans.js";

const known = new WeakMap();

export function shapeOf(object, { height }) {
  if (!known.has(object)) {
    const spans = decode(object.mask);
    known.set(object, { area: area(spans), path: outline(spans, height), anchor: anchor(columns(spans, height)) });
  }
  return known.get(object);
}

/** An SVG path along the edges of the pixels, with its corners cut. */
function outline(spans, height) {
  const shifted = spans.map((span) => span.map((edge) => edge + height));
  const leaving = new Map();
  const corner = (x, y) => x * (height + 1) + y;
  const link = (...edge) => leaving.set(corner(...edge), [...(leaving.get(corner(...edge)) ?? []), edge]);
  for (const [x, top, bottom] of columns(spans, height)) {
    link(x, top, x + 1, top);
    link(x + 1, bottom, x, bottom);
  }
  for (const [x, top, bottom] of columns(subtract(spans, shifted), height)) link(x, bottom, x, top);
  for (const [x, top, bottom] of columns(subtract(shifted, spans), height)) link(x, top, x, bottom);

  let path = "";
  for (const edges of leaving.values()) {
    while (edges.length) {
      const points = [];
      for (let edge = edges.pop(); edge; edge = leaving.get(corner(edge[2], edge[3])).pop()) {
        const [x0, y0, x1, y1] = edge;
        const [dx, dy] = [Math.sign(x1 - x0) / 2, Math.sign(y1 - y0) / 2];
        points.push(x0 + dx, y0 + dy);
        if (Math.abs(y1 - y0) > 1) points.push(x1, y1 - dy);
      }
      path += `M${points.join(" ")}Z`;
    }
  }
  return path;
}

/** The middle of the tallest piece, favouring central columns, so that it lies inside the mask. */
function anchor(pieces) {
  if (!pieces.length) return [0, 0];
  const [left, right] = [pieces[0][0], pieces.at(-1)[0]];
  const merit = ([x, top, bottom]) => (bottom - top) * Math.sqrt(1 + Math.min(x - left, right - x));
  const [x, top, bottom] = pieces.reduce((best, piece) => (merit(piece) > merit(best) ? piece : best));
  return [x + 0.5, (top + bottom) / 2];
}
