// One image's objects and answer. Changes are returned, never made in place, so that they can be undone.
// An answer is ranks by label or, in an order, keys by place, with gaps while it is being filled in.

import { setup } from "./dom.js";
import { shapeOf } from "./shapes.js";

/** As the server spells labels. */
export const spelled = (label) =>
  label.normalize("NFKC").toLowerCase().trim().replace(/(?<=[\p{L}\p{N}\s_])-(?=[\p{L}\p{N}\s_])/gu, "_").replace(/[\s_]+/g, "_");

export const rowIdOf = (object) => (setup.order ? object.key : object.label);

export function valueIn(answer, id) {
  if (setup.order) return answer.indexOf(id) + 1 || null;
  return Object.hasOwn(answer, id) ? answer[id] : null;
}

/** The things to rank, by label and then from left to right, since an order by size would hint at an answer. */
export function rowsOf({ objects, answer, image }) {
  const left = (object) => shapeOf(object, image).anchor[0];
  const sorted = [...objects].sort((one, other) => one.label.localeCompare(other.label) || left(one) - left(other));
  return [...new Set(sorted.map(rowIdOf))].map((id, index) => {
    const members = sorted.filter((object) => rowIdOf(object) === id);
    const colour = setup.palette[index % setup.palette.length];
    return { id, title: members[0].label.replaceAll("_", " "), objects: members, value: valueIn(answer, id), colour };
  });
}

export const unranked = (sheet) => (setup.order ? [] : rowsOf(sheet).filter((row) => row.value === null));
export const nextPlace = ({ answer }) => [...answer, null].findIndex((key) => !key) + 1;

/** In an order, 0 takes the number away, and a place that is taken pushes the others down. */
export function rated({ answer }, id, value) {
  if (!setup.order) return { answer: { ...answer, [id]: value } };
  const places = Array.from(answer, (key) => (key === id ? null : key));
  if (value && places[value - 1]) {
    const gap = places.findIndex((key, index) => index >= value && !key);
    if (gap > 0) places.splice(gap, 1);
    places.splice(value - 1, 0, id);
  } else if (value) places[value - 1] = id;
  return { answer: places };
}

/** The object with this key replaced, added or, without a `replacement`, deleted. */
export function withObject({ objects: before, answer }, key, replacement) {
  const objects = [...before.filter((object) => object.key !== key), ...(replacement ? [replacement] : [])];
  const ids = new Set(objects.map(rowIdOf));
  return {
    objects,
    answer: setup.order ? answer.filter((id) => ids.has(id)) : Object.fromEntries(Object.entries(answer).filter(([id]) => ids.has(id))),
  };
}

export const asSaved = ({ revision, objects, answer }) => ({
  revision,
  objects: objects.map(({ key, label, mask, redrawn }) => (redrawn ? { key, label, mask } : { key, label })),
  answer: setup.order ? answer.filter(Boolean) : answer,
});
