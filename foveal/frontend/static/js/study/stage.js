// Showing one picture and measuring the press on it.

const canvas = document.querySelector("canvas");
const context = canvas.getContext("2d");
const nextFrame = () => new Promise(requestAnimationFrame);
const round = (value) => Math.round(value * 100) / 100;

canvas.addEventListener("contextmenu", (event) => event.preventDefault());

// `shape` is the size that coordinates refer to; the picture may be a smaller copy.
export function draw(picture, shape = picture) {
  Object.assign(canvas, { width: picture.width, height: picture.height });
  canvas.style.setProperty("--aspect", shape.width / shape.height);
  context.drawImage(picture, 0, 0);
}

export const clear = () => context.clearRect(0, 0, canvas.width, canvas.height);

// Resolves with the first press that both begins and ends after the picture appeared.
export async function ask(picture, shape, { maxCursorPoints, onShown }) {
  await nextFrame();
  draw(picture, shape);
  // What is drawn in one frame reaches the screen as the next begins.
  const onset = await nextFrame();
  const answer = { was_hidden: document.hidden, was_resized: false, path: [] };
  const listening = new AbortController();
  const on = (target, type, listener) => target.addEventListener(type, listener, { signal: listening.signal });

  // The event and the box are both in CSS pixels of the layout viewport, so zoom, scroll and pixel ratio cancel out.
  const locate = (event) => {
    const box = canvas.getBoundingClientRect();
    const along = (offset, shown, size) => Math.min(Math.max(round((offset / shown) * size), 0), size - 0.01);
    return {
      x: along(event.clientX - box.left, box.width, shape.width),
      y: along(event.clientY - box.top, box.height, shape.height),
      time_ms: round(event.timeStamp - onset),
      displayed_width: round(box.width),
      displayed_height: round(box.height),
      pixel_ratio: devicePixelRatio,
      pointer: event.pointerType,
    };
  };

  on(document, "visibilitychange", () => (answer.was_hidden = true));
  for (const target of [window, visualViewport]) on(target, "resize", () => (answer.was_resized = true));
  on(canvas, "pointermove", (event) => {
    if (event.pointerType !== "mouse" || event.timeStamp < onset) return;
    if (answer.path.length >= 3 * maxCursorPoints) answer.path = answer.path.filter((_, index) => index % 6 < 3);
    const { x, y, time_ms } = locate(event);
    answer.path.push(x, y, time_ms);
  });

  let press;
  // A second finger means a pinch, which answers nothing.
  on(document, "pointerdown", (event) => {
    const counts = event.target === canvas && event.isPrimary && event.button === 0 && event.timeStamp >= onset;
    press = counts ? locate(event) : null;
  });
  on(document, "pointercancel", () => (press = null));
  canvas.dataset.waiting = "";
  onShown();
  await new Promise((resolve) => on(document, "pointerup", () => press && resolve()));
  listening.abort();
  delete canvas.dataset.waiting;
  clear();
  return { ...answer, ...press };
}
