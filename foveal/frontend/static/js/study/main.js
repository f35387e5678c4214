// A participant's way through a study: consent, trials, and the ending.

import * as pictures from "./pictures.js";
import { fetchBitmap, memory, outbox, post, Refusal } from "./server.js";
import { ask, draw } from "./stage.js";

const SHORTEST_GAP_MS = 500; // Longer than a double tap, so that its second half cannot answer the next image.
const IMAGES_AHEAD = 10;

const settings = JSON.parse(document.getElementById("settings").textContent);
const { preview } = settings;
const recruit = new URLSearchParams(location.search).get(settings.idParameter) ?? "";
const remembered = memory(preview ? null : `foveal:${settings.path}:${recruit}`);
const { state, save } = remembered;
const answers = outbox(remembered);
let batch;

const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));
const write = (name, text) => (document.querySelector(`[data-text="${name}"]`).textContent = text);

function show(name) {
  for (const screen of document.querySelectorAll("[data-screen]")) screen.hidden = screen.dataset.screen !== name;
  document.querySelector("main").hidden = name === "stage";
}

function say(message) {
  write("message", message);
  show("message");
}

function deviceType() {
  if (!matchMedia("(pointer: coarse)").matches) return "desktop";
  return Math.min(screen.width, screen.height) < 600 ? "phone" : "tablet";
}

async function join(again = false) {
  if (preview) return preview;
  // Chosen here and kept before it is sent, so that a join whose reply is lost takes no second place.
  state.key ??= [...crypto.getRandomValues(new Uint8Array(16))].map((byte) => byte.toString(16).padStart(2, "0")).join("");
  save();
  await answers.flush();
  return post(`${settings.path}/join${location.search}`, { browser_key: state.key, device: deviceType(), again });
}

async function takePart(again) {
  say("Loading…");
  batch = await join(again);
  if (batch.ending) return finish(batch.ending);
  await runTrials();
  if (preview) return finish({});
  say("Saving your answers. Please keep this page open.");
  const ending = (await answers.flush())?.ending;
  if (!ending) return takePart(); // The server lacks an answer, so ask it which.
  finish(ending);
  if (ending.url && !ending.again) location.assign(ending.url);
}

async function runTrials() {
  const left = [...batch.trials.entries()].filter(([position]) => !batch.answered.includes(position));
  // One download at a time, so that on a slow connection the next image gets all of it.
  let downloads = Promise.resolve();
  const download = (url) => (downloads = downloads.then(() => fetchBitmap(url)));
  const prepare = ([, trial]) => (trial.picture ??= trial.ring ? pictures.attentionCheck(trial) : download(trial.url));
  prepare(left[0]);
  const ownSeparators = await Promise.all(batch.separators.map(download));
  show("stage");

  if (settings.practice && !batch.answered.length) {
    const picture = pictures.practice();
    write("count", "Practice");
    write("prompt", settings.prompt);
    await ask(picture, picture, { ...settings, onShown() {} });
  }
  for (const [index, [position, trial]] of left.entries()) {
    left.slice(index, index + IMAGES_AHEAD).forEach(prepare);
    write("count", `${position + 1} of ${batch.trials.length}`);
    const slow = setTimeout(() => write("prompt", "Loading the next image…"), 1500);
    const picture = await trial.picture;
    clearTimeout(slow);
    write("prompt", trial.ring ? "Tap inside the ring." : settings.prompt);
    await separate(ownSeparators, trial);

    // After a reload the image has been seen before, so its time counts as interrupted.
    const name = `${batch.base}/${position}`;
    const seenBefore = state.shown === name;
    const answer = await ask(picture, trial, { ...settings, onShown: () => save((state.shown = name)) });
    answer.was_hidden ||= seenBefore;
    picture.close?.();
    if (!preview) answers.add(`${batch.base}/answer`, { position, ...answer });
  }
}

async function separate(own, shape) {
  const gap = sleep(SHORTEST_GAP_MS);
  const unused = [];
  for (let shown = 0; shown < settings.separatorCount; shown++) {
    if (!unused.length) unused.push(...own);
    if (own.length) draw(unused.splice(Math.floor(Math.random() * unused.length), 1)[0]);
    else draw(pictures.separator(), shape);
    await sleep(settings.separatorMs);
  }
  await gap;
}

function finish(ending) {
  write("code", ending.code ?? "");
  for (const part of document.querySelectorAll("[data-if]")) part.hidden = !ending[part.dataset.if];
  document.querySelector('[data-if="url"]').href = ending.url ?? "";
  show("finished");
}

const actions = {
  begin: () => takePart(),
  again: () => takePart(true),
  pause: () => show("paused"),
  reload: () => location.reload(),
  async decline() {
    say("You have not taken part, and nothing about you is stored. You can close this page.");
    const { url } = preview ? {} : await post(`${settings.path}/decline`);
    if (url) location.assign(url);
  },
  async withdraw() {
    if (!confirm("Erase all your answers? This cannot be undone.")) return;
    say("Erasing…");
    if (!preview) await post(`${batch.base}/withdraw`, { browser_key: state.key });
    Object.assign(state, { waiting: [], key: undefined, shown: undefined });
    save();
    say("Your answers have been erased. You can close this page.");
  },
};

async function perform(action) {
  try {
    await action();
  } catch (error) {
    say(error instanceof Refusal ? error.message : "Something went wrong. Reload the page to go on where you were.");
    if (!(error instanceof Refusal)) throw error;
  }
}

document.addEventListener("click", ({ target }) => target.dataset.do && perform(actions[target.dataset.do]));
addEventListener("beforeunload", (event) => state.waiting.length && event.preventDefault());

if (state.key) {
  perform(takePart);
} else {
  show("consent");
  if (!preview && !state.visited) post(`${settings.path}/visit`).then(() => save((state.visited = true)));
}
