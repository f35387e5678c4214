// Talking to the server over a connection that may drop at any moment.

export class Refusal extends Error {}

const pause = (ms) =>
  new Promise((resolve) => {
    setTimeout(resolve, ms);
    addEventListener("online", resolve, { once: true });
  });

// Tries until the server accepts or refuses. Anything else, such as a hotspot's sign-in page, is tried again.
async function persist(url, options, read) {
  for (let attempt = 0; ; attempt++) {
    const abort = new AbortController();
    const timer = setTimeout(() => abort.abort(), 15000 * (attempt + 1));
    try {
      const response = await fetch(url, { ...options, signal: abort.signal });
      if (response.ok) return await read(response);
      if (response.status === 400 || response.status === 404) throw new Refusal((await response.json()).error);
    } catch (error) {
      if (error instanceof Refusal) throw error;
    } finally {
      clearTimeout(timer);
    }
    await pause(Math.min(250 * 2 ** attempt, 4000));
  }
}

export const post = (url, body = {}) => persist(url, { method: "POST", body: JSON.stringify(body) }, (reply) => reply.json());

// A bitmap is decoded once and for all, so drawing it later waits for nothing.
export const fetchBitmap = (url) => persist(url, {}, async (reply) => createImageBitmap(await reply.blob()));

// What must survive a reload. A browser that forbids storage keeps it for as long as the page lives.
export function memory(name) {
  const state = { waiting: [] };
  const attempt = (action) => {
    try {
      if (name) action();
    } catch {}
  };
  attempt(() => Object.assign(state, JSON.parse(localStorage.getItem(name))));
  return { state, save: () => attempt(() => localStorage.setItem(name, JSON.stringify(state))) };
}

// Sends answers in order. Each stays in memory until the server has acknowledged it.
export function outbox({ state, save }) {
  let sending = Promise.resolve();
  const sendAll = async (lastReply) => {
    while (state.waiting.length) {
      const { url, answer } = state.waiting[0];
      lastReply = await post(url, answer).catch((refusal) => ({ refusal }));
      state.waiting.shift();
      save();
    }
    return lastReply;
  };
  const flush = () => (sending = sending.then(sendAll));
  const add = (url, answer) => {
    state.waiting.push({ url, answer });
    save();
    flush();
  };
  return { add, flush };
}
