import { setup } from "./dom.js";

const PATIENCE_MS = 30_000;

export class Refusal extends Error {
  constructor(status, body) {
    super(body.detail ?? Object.values(body).flat().map((each) => JSON.stringify(each)).join(" "));
    this.status = status;
  }
}

/** Throws a Refusal where asking again would not help, and another error where it might. */
export async function request(method, path, body) {
  const response = await fetch(setup.api + path, {
    method,
    body: body && JSON.stringify(body),
    headers: { "Content-Type": "application/json", "X-CSRFToken": setup.csrf },
    signal: AbortSignal.timeout(PATIENCE_MS),
  });
  if (response.ok) return response.json();
  if ([401, 403].includes(response.status)) throw new Refusal(401, { detail: "Reload this page and sign in again." });
  if (response.status === 404) throw new Refusal(404, { detail: "You are no longer on this task." });
  if ([400, 409, 413].includes(response.status)) throw new Refusal(response.status, await response.json().catch(() => ({ detail: "It is too large." })));
  throw new Error(`The server answered ${response.status}.`);
}

/** Repeats `attempt` until it succeeds or is refused, sooner when the connection comes back. */
export async function persist(attempt, onTrouble) {
  for (let pause = 500; ; pause = Math.min(2 * pause, 8000)) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      onTrouble();
      await new Promise((resume) => {
        setTimeout(resume, pause);
        addEventListener("online", resume, { once: true });
      });
    }
  }
}

export const explain = (error) => (error instanceof Refusal ? error.message : "The server cannot be reached. Try again.");
