// Ties keys and buttons to what they do. A button's `data-do` names an action, and its `aria-keyshortcuts` the keys.

import { bench } from "./bench.js";
import { part, setup } from "./dom.js";
import { editing } from "./editing.js";
import "./list.js";
import { choose, tools } from "./tools.js";
import { viewport } from "./viewport.js";

const PAN_PIXELS = 80;
const session = (await import(setup.review ? "./reviewing.js" : "./annotating.js")).start();
const WITHOUT_IMAGE = ["previous", "undo", "help"];

const actions = {
  ...session,
  ...editing,
  ...Object.fromEntries(Object.keys(tools).map((name) => [name, () => choose(name)])),
  finish: () => viewport.tool.confirm?.() || session.finish(),
  undo: () => viewport.tool.undo?.() || bench.undo(),
  "zoom-in": () => viewport.zoom(1.5),
  "zoom-out": () => viewport.zoom(1 / 1.5),
  fit: () => viewport.fit(),
  hide: (button) => (button.ariaPressed = part("picture").classList.toggle("bare")),
  help: () => part("help").showModal(),
};

function run(button) {
  if (bench.sheet || WITHOUT_IMAGE.includes(button.dataset.do)) actions[button.dataset.do](button);
}

function escape() {
  if (viewport.tool.cancel?.()) return;
  if (bench.draft) bench.change({}, { draft: null });
  else if (bench.object) bench.set({ selected: null });
  else choose("pointer");
}

const KEYS = {
  ArrowUp: () => bench.move(-1),
  ArrowDown: () => bench.move(1),
  "Shift+ArrowUp": () => viewport.pan(0, PAN_PIXELS),
  "Shift+ArrowDown": () => viewport.pan(0, -PAN_PIXELS),
  "Shift+ArrowLeft": () => viewport.pan(PAN_PIXELS, 0),
  "Shift+ArrowRight": () => viewport.pan(-PAN_PIXELS, 0),
  "[": () => part("brush-size").stepDown(4),
  "]": () => part("brush-size").stepUp(4),
  Escape: escape,
  ...(setup.order && { " ": () => bench.toggle() }),
};

function nameOf({ key, code, shiftKey, ctrlKey, metaKey }) {
  if (ctrlKey || metaKey) return shiftKey ? "" : `Control+${key.toUpperCase()}`;
  if (key.startsWith("Arrow")) return shiftKey ? `Shift+${key}` : key;
  // On a French keyboard the digits need Shift, so their place on the keyboard counts too.
  return (!shiftKey && code.match(/^Digit(\d)$/)?.[1]) || (key.length === 1 ? key.toUpperCase() : key);
}

function actionFor(name) {
  const button = [...document.querySelectorAll("[data-do][aria-keyshortcuts]")].find((each) =>
    each.ariaKeyShortcuts.split(" ").includes(name),
  );
  if (button) return () => run(button);
  if (!bench.sheet) return null;
  return (setup.order ? /^\d$/ : /^[0-4]$/).test(name) ? () => bench.rate(Number(name)) : KEYS[name];
}

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.altKey || !key || document.querySelector("dialog[open]")) return;
  if (target.matches("input:not([type=range]), select")) return void (key === "Escape" && target.blur());
  if (target.matches("button, a, summary") && ["Enter", " "].includes(key)) return;
  const name = nameOf(event);
  const action = actionFor(name);
  if (!action) return;
  event.preventDefault();
  // A key that is held down must not rank, finish or skip again and again.
  if (!event.repeat || /Arrow(Up|Down)|Shift|[[\]+=-]/.test(name)) action();
});

document.addEventListener("click", ({ target }) => target.closest("[data-do]") && run(target.closest("[data-do]")));
// A clicked button does not take the focus, so that Enter still finishes the image.
document.addEventListener("mousedown", (event) => event.target.closest("main button, header button") && event.preventDefault());
