// Time spent on each image. A hidden tab counts for nothing, and a pause for at most a minute.

import { bench } from "./bench.js";

const LONGEST_PAUSE = 60;
let [timed, since] = [null, 0];

export function tick() {
  const now = performance.now();
  if (timed) timed.seconds += Math.min(LONGEST_PAUSE, (now - since) / 1000);
  [timed, since] = [document.hidden ? null : bench.sheet, now];
}

bench.on("show", tick);
for (const type of ["visibilitychange", "pointerdown", "keydown", "wheel"]) document.addEventListener(type, tick, { capture: true, passive: true });
