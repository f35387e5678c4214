// The image with its masks and labels.

import { bench } from "./bench.js";
import { element, part, say, setup } from "./dom.js";
import { shapeOf } from "./shapes.js";
import { rowsOf } from "./sheet.js";
import { viewport } from "./viewport.js";

const photos = new WeakMap();

/** Starts loading a sheet's image and works out its outlines, so that showing it costs nothing. */
export function preload(sheet) {
  if (!photos.has(sheet)) {
    const photo = element("img", { src: sheet.image.url, alt: "The image to annotate", draggable: "false" });
    photos.set(sheet, photo);
    photo.decode().catch(() => {
      photos.delete(sheet);
      if (sheet === bench.sheet) say("The image could not be loaded. Trying again…");
      setTimeout(() => (sheet === bench.sheet ? showPhoto() : preload(sheet)), 3000);
    });
    rowsOf(sheet);
  }
  return photos.get(sheet);
}

export const release = (sheet) => photos.delete(sheet);
export const chip = (value) => element("span", { class: setup.order ? "chip" : `chip rank-${value}` }, value);

const showPhoto = () => part("photo").replaceChildren(preload(bench.sheet));

/** `rows` are the sheet's own, unless a reviewer looks at someone else's. */
export function drawMasks(rows = bench.rows) {
  const { image } = bench.sheet;
  const bySize = (one, other) => shapeOf(other, image).area - shapeOf(one, image).area;
  const marks = (row, object) => ({
    class: `${row.id === bench.cursor ? "current" : ""} ${object.key === bench.selected ? "selected" : ""}`,
    "data-row": row.id,
    "data-key": object.key,
  });
  const members = rows.flatMap((row) => row.objects.map((object) => [row, object]));
  const paths = members
    .sort((one, other) => bySize(one[1], other[1]))
    .map(([row, object]) => element("path", { d: shapeOf(object, image).path, style: `--hue: ${row.colour}`, ...marks(row, object) }));
  const tags = rows.map((row) => {
    const [largest] = [...row.objects].sort(bySize);
    const [x, y] = shapeOf(largest, image).anchor;
    const style = `--hue: ${row.colour}; --x: ${(100 * x) / image.width}%; --y: ${(100 * y) / image.height}%`;
    return element("span", { style, ...marks(row, largest) }, row.title, row.value === null ? null : chip(row.value));
  });
  part("masks").replaceChildren(...paths);
  part("tags").replaceChildren(...tags);
  part("draft").setAttribute("d", bench.draft ? shapeOf(bench.draft, image).path : "");
}

/** Show a line while it is being drawn. `width` is in screen pixels. */
export function sketch(points, width = 2) {
  part("sketch").setAttribute("d", points.length ? `M${points.flat().join(" ")}l0 0` : "");
  part("sketch").style.strokeWidth = `${width}px`;
}

bench.on("show", () => {
  part("picture").hidden = !bench.sheet;
  if (!bench.sheet) return;
  const { image } = bench.sheet;
  part("canvas").setAttribute("viewBox", `0 0 ${image.width} ${image.height}`);
  showPhoto();
  viewport.fit(image);
});
bench.on("draw", () => bench.sheet && drawMasks());

// Pointing at a row lights up its masks, and the other way round.
document.addEventListener("pointerover", ({ target, pointerType }) => {
  const id = pointerType === "touch" ? null : target.closest("[data-row]")?.dataset.row;
  for (const each of document.querySelectorAll("[data-row]")) each.classList.toggle("hovered", each.dataset.row === id);
});
