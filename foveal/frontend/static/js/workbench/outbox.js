// Saves answers one at a time. Each waits in the browser's storage until the server has it, so neither a lost
// connection nor a closed tab loses anything.

import { persist, request } from "./api.js";
import { part, randomName, setup } from "./dom.js";

const PREFIX = `foveal.unsaved.${setup.user}.${setup.task}.`;

export class Outbox {
  #waiting = new Map();
  #window = randomName();
  #sequence = 0;
  #sending = null;
  #refusals = new Map();

  constructor({ onSaved, onConflict }) {
    Object.assign(this, { onSaved, onConflict });
    for (const key of Object.keys(localStorage).filter((key) => key.startsWith(PREFIX))) {
      this.#waiting.set(Number(key.slice(PREFIX.length)), JSON.parse(localStorage.getItem(key)));
    }
    addEventListener("beforeunload", (event) => this.#waiting.size && event.preventDefault());
  }

  put(id, answer) {
    const body = { ...answer, window: this.#window, sequence: ++this.#sequence };
    this.#waiting.set(id, body);
    this.flush();
    localStorage.setItem(PREFIX + id, JSON.stringify(body));
  }

  /** Resolves once nothing is waiting. */
  flush() {
    return (this.#sending ??= this.#sendAll().finally(() => (this.#sending = null)));
  }

  async #sendAll() {
    while (this.#waiting.size) {
      show("Saving…");
      const [id] = this.#waiting.keys();
      await persist(() => this.#send(id), () => show("Offline: kept on this device", "paused")).catch((refusal) => {
        this.#waiting.delete(id);
        if (refusal.status !== 409) return this.#refusals.set(id, refusal.message);
        localStorage.removeItem(PREFIX + id);
        this.onConflict(id, refusal.message);
      });
    }
    const [refusal] = this.#refusals.values();
    if (refusal) show(`Not saved. ${refusal}`, "failed");
    else show("Saved", "done");
  }

  async #send(id) {
    const body = this.#waiting.get(id);
    const reply = await request("PUT", `assignments/${id}`, body);
    this.#refusals.delete(id);
    if (this.#waiting.get(id) === body) this.#waiting.delete(id);
    if (localStorage.getItem(PREFIX + id) === JSON.stringify(body)) localStorage.removeItem(PREFIX + id);
    this.onSaved(id, reply);
  }
}

function show(text, tone = "") {
  Object.assign(part("saving"), { textContent: text, className: `badge ${tone}` });
}
