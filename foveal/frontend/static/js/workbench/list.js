// The list of things to rank, with a button for each answer.

import { bench } from "./bench.js";
import { element, part, setup } from "./dom.js";
import { chip } from "./overlay.js";

function button(row, value, label, text) {
  const pressed = setup.order ? row.value !== null : row.value === value;
  // The number keys do the same, so these need no tab stops.
  const attributes = { type: "button", tabindex: -1, "data-value": value, "aria-pressed": pressed, "aria-label": label };
  return element("button", { ...attributes, class: setup.order ? null : `rank-${value}` }, text);
}

function item(row) {
  const buttons = setup.order
    ? [button(row, 0, row.value ? `${row.title}: ${row.value}` : `Number ${row.title}`, row.value ? chip(row.value) : "+")]
    : [0, 1, 2, 3, 4].map((rank) => button(row, rank, `${row.title}: ${rank || "0, ignore"}`, rank));
  const count = row.objects.length > 1 ? element("small", {}, ` ×${row.objects.length}`) : null;
  return element(
    "li",
    { "data-row": row.id, style: `--hue: ${row.colour}`, "aria-current": row.id === bench.cursor ? "true" : null },
    element("span", { class: "name" }, row.title, count),
    element("span", { class: "choices" }, ...buttons),
  );
}

bench.on("draw", () => {
  const { rows } = bench;
  part("rows").replaceChildren(...rows.map(item));
  part("no-objects").hidden = !bench.sheet || rows.length > 0;
  part("announcement").textContent = rows.find(({ id }) => id === bench.cursor)?.title ?? "";
  part("rows").querySelector("[aria-current]")?.scrollIntoView({ block: "nearest" });
});

part("rows").addEventListener("click", ({ target }) => {
  const row = bench.rows.find(({ id }) => id === target.closest("li")?.dataset.row);
  const value = target.closest("button")?.dataset.value;
  if (!row) return;
  // Choosing a row again goes on to its next object.
  const following = row.objects.findIndex(({ key }) => key === bench.selected) + 1;
  if (value === undefined) bench.select(row.objects[following % row.objects.length]);
  else if (setup.order) bench.toggle(row.id);
  else bench.rate(Number(value), row.id);
});
