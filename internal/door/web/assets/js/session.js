// What every screen shares: who is signed in, their nests, what they have read, and whether the
// server answers.

import { api, rendered } from "./lib/api.js";
import { recall, remember } from "./lib/storage.js";

const POLL_MS = { visible: 4000, hidden: 30_000 };

export const session = {
  me: /** @type {Me} */ ({}),
  /** @type {Nest[]} */
  nests: [],
  /** @type {Approval[]} */
  approvals: [],
  /** @type {Set<"poll" | "stream">} The ways to the server that have failed. */
  lost: new Set(),
};

const changes = new EventTarget();
const announce = () => changes.dispatchEvent(new Event("change"));

/**
 * Calls `draw` now and whenever the session may have changed.
 * @param {() => void} draw
 * @param {AbortSignal} [signal]
 */
export function watch(draw, signal) {
  changes.addEventListener("change", draw, { signal });
  draw();
}

/**
 * @param {"poll" | "stream"} way
 * @param {boolean} works
 */
export function connected(way, works) {
  if (works) session.lost.delete(way);
  else session.lost.add(way);
  announce();
}

let asked = 0;
let answered = 0;

/** Reads the session again. */
export async function refresh() {
  const turn = ++asked;
  const [me, { nests }] = await Promise.all([api("GET", "me"), api("GET", "nests")]);
  const { approvals } = me.owner ? await rendered("approvals") : { approvals: [] };
  if (turn < answered) return;
  answered = turn;
  // Another tab has signed in as someone else.
  if (session.me.name && session.me.name !== me.name) location.reload();
  Object.assign(session, { me, nests, approvals });
  // On a first visit nothing counts as unread.
  if (!recall(readKey(), null)) remember(readKey(), nests.map((/** @type {Nest} */ nest) => [nest.name, nest.last_seq]));
  connected("poll", true);
}

export const poll = () => refresh().catch(() => connected("poll", false));

/** Keeps the session current. Asking now and then holds none of a browser's six connections. */
export async function keepFresh() {
  addEventListener("online", poll);
  addEventListener("storage", announce);
  document.addEventListener("visibilitychange", () => document.hidden || poll());
  for (;;) {
    await new Promise((wake) => setTimeout(wake, POLL_MS[document.visibilityState]));
    await poll();
  }
}

const readKey = () => `read:${session.me.name}`;
const readMarks = () => new Map(recall(readKey(), /** @type {[string, number][]} */ ([])));

/**
 * Gives the seq up to which a nest has been read in this browser.
 * @param {string} nest
 */
export const readUpTo = (nest) => readMarks().get(nest) ?? 0;

/**
 * @param {string} nest
 * @param {number} seq
 */
export function markRead(nest, seq) {
  if (readUpTo(nest) === seq) return;
  remember(readKey(), [...readMarks().set(nest, seq)]);
  announce();
}

/** @param {Nest} nest */
export const unread = (nest) => Math.max(0, nest.last_seq - readUpTo(nest.name));

/**
 * Gives an author's name as this reader should see it.
 * @param {string} author
 */
export const called = (author) => (author === session.me.name ? "You" : author);
