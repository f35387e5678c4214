// A mask as sorted [start, end) spans of pixels, counted down each column as COCO does. Nothing here builds a
// bitmap, so editing is exact and quick at any image size.

export function decode(text) {
  const runs = [];
  for (let at = 0; at < text.length; ) {
    let [run, weight, code] = [0, 1, 32];
    while (code & 32) {
      code = text.charCodeAt(at++) - 48;
      run += (code & 31) * weight;
      weight *= 32;
    }
    runs.push(run - (code & 16 ? weight : 0) + (runs.length > 2 ? runs.at(-2) : 0));
  }
  let position = 0;
  return merged(paired(runs.map((run) => (position += run))));
}

export function encode(spans, { width, height }) {
  const edges = spans.flat();
  if (edges.at(-1) !== width * height) edges.push(width * height);
  const runs = edges.map((edge, index) => edge - (edges[index - 1] ?? 0));
  let text = "";
  runs.forEach((run, index) => {
    for (let [rest, more] = [index > 2 ? run - runs[index - 2] : run, true]; more; ) {
      const code = rest & 31;
      rest >>= 5;
      more = rest !== (code & 16 ? -1 : 0);
      text += String.fromCharCode(48 + code + (more ? 32 : 0));
    }
  });
  return text;
}

export const area = (spans) => spans.reduce((sum, [start, end]) => sum + end - start, 0);
export const union = (...masks) => merged(masks.flat().sort((one, other) => one[0] - other[0]));
export const subtract = (mask, cut) => inverse(union(inverse(mask), cut));

/** The pixels whose centres lie inside the polygon. */
export function polygon(points, { width, height }) {
  const crossings = [];
  points.forEach((point, index) => {
    const [[x0, y0], [x1, y1]] = [point, points.at(index - 1)].sort((one, other) => one[0] - other[0]);
    for (let x = Math.max(0, Math.ceil(x0 - 0.5)); x < width && x + 0.5 < x1; x++) {
      const y = Math.round(y0 + ((x + 0.5 - x0) * (y1 - y0)) / (x1 - x0));
      crossings.push(x * height + Math.min(height, Math.max(0, y)));
    }
  });
  return merged(paired(crossings.sort((one, other) => one - other)));
}

/** What a round brush covers as it moves through the points. */
export function stroke(points, radius, image) {
  const capsules = points.map((to, index) => {
    const from = points[index - 1] ?? to;
    const side = Math.atan2(to[1] - from[1], to[0] - from[0]) - Math.PI / 2;
    const cap = ([x, y], start) =>
      Array.from({ length: 17 }, (_, step) => start + (step * Math.PI) / 16).map((angle) => [
        x + radius * Math.cos(angle),
        y + radius * Math.sin(angle),
      ]);
    return polygon([...cap(to, side), ...cap(from, side + Math.PI)], image);
  });
  return union(capsules.flat());
}

/** The spans as [x, top, bottom], cut where they run into the next column. */
export function columns(spans, height) {
  const pieces = [];
  for (const [start, end] of spans) {
    for (let x = Math.floor(start / height); x * height < end; x++) {
      pieces.push([x, Math.max(0, start - x * height), Math.min(height, end - x * height)]);
    }
  }
  return pieces;
}

const inverse = (spans) => merged(paired([0, ...spans.flat(), Infinity]));
const paired = (edges) => Array.from({ length: edges.length >> 1 }, (_, index) => edges.slice(2 * index, 2 * index + 2));

function merged(sorted) {
  const spans = [];
  for (const [start, end] of sorted) {
    const last = spans.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else if (start < end) spans.push([start, end]);
  }
  return spans;
}
