// What is on the bench and what can be undone. Views draw it on "draw"; a session saves it on "change".

import { part, say, setup } from "./dom.js";
import { nextPlace, rated, rowIdOf, rowsOf, unranked } from "./sheet.js";

class Bench extends EventTarget {
  sheet = null;
  /** The id of the row that the next number goes to. */
  cursor = null;
  /** The key of the object that editing applies to. */
  selected = null;
  /** A mask that is not an object yet. */
  draft = null;
  /** Which rows the cursor stops at after a number. */
  wanted = () => true;
  #history = [];

  get rows() {
    return this.sheet ? rowsOf(this.sheet) : [];
  }

  get object() {
    return this.sheet?.objects.find(({ key }) => key === this.selected);
  }

  on(type, listener) {
    this.addEventListener(type, ({ detail }) => listener(detail));
  }

  emit(type, detail) {
    this.dispatchEvent(new CustomEvent(type, { detail }));
  }

  show(sheet) {
    Object.assign(this, { sheet, selected: null, draft: null });
    const { rows } = this;
    this.cursor = (rows.find((row) => row.value === null && !setup.order) ?? rows.find(this.wanted) ?? rows[0])?.id;
    this.emit("show");
    this.emit("draw");
  }

  /** Change what is shown and nothing that is saved. */
  set(view) {
    Object.assign(this, view);
    this.emit("draw");
  }

  /** One step that undo takes back. */
  change(fields, view = {}) {
    const { sheet, cursor, selected, draft } = this;
    const { objects, answer, state, flag } = sheet;
    this.#history.push({ sheet, fields: { objects, answer, state, flag }, view: { cursor, selected, draft } });
    this.#apply(fields, view);
  }

  #apply(fields, view) {
    const differs = Object.entries(fields).some(([name, value]) => this.sheet[name] !== value);
    Object.assign(this.sheet, fields);
    Object.assign(this, view);
    if (!this.rows.some(({ id }) => id === this.cursor)) this.cursor = this.rows[0]?.id;
    if (differs) this.emit("change", this.sheet);
    this.emit("draw");
  }

  undo() {
    const step = this.#history.pop();
    if (!step) return say("There is nothing to undo.");
    if (step.sheet !== this.sheet) this.show(step.sheet);
    this.#apply(step.fields, step.view);
  }

  forget(sheet) {
    this.#history = this.#history.filter((step) => step.sheet !== sheet);
  }

  rate(value, id = this.cursor) {
    const { rows } = this;
    const at = rows.findIndex((row) => row.id === id);
    if (at < 0) return;
    const missing = unranked(this.sheet).filter((row) => row.id !== id);
    const following = rows.slice(at + 1).find(this.wanted) ?? missing[0] ?? rows[at];
    this.sheet.touched = true;
    this.change(rated(this.sheet, id, value), { cursor: following.id, selected: null });
  }

  /** Give an object the next place in the order, or take its place away. */
  toggle(id = this.cursor) {
    this.rate(this.sheet.answer.includes(id) ? 0 : nextPlace(this.sheet), id);
  }

  move(step) {
    const { rows } = this;
    const row = rows.at((rows.findIndex(({ id }) => id === this.cursor) + step) % rows.length);
    if (row) this.select(row.objects[0]);
  }

  select(object) {
    this.set({ cursor: rowIdOf(object), selected: object.key });
  }

  /** Whether the sheet can be handed in. If not, it says why and points there. */
  ready() {
    const [missing] = unranked(this.sheet);
    if (this.draft) {
      part("label").focus();
      say("Label the new object first, or discard it.");
    } else if (missing) {
      this.set({ cursor: missing.id });
      say(`“${missing.title}” has no rank yet.`);
    }
    return !this.draft && !missing;
  }
}

export const bench = new Bench();
