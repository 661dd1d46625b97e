// What every screen shares: who is signed in, their nests, what they have read, and whether the
// server answers.

import { api, nestRoute, rendered } from "./lib/api.js";
import { recall } from "./lib/storage.js";

const POLL_MS = { visible: 4000, hidden: 30_000 };
/** A poll that takes longer has failed, and must not keep the next from starting. */
const POLL_PATIENCE_MS = 15_000;
/** Marks are gathered for this long, since a busy nest would have one written for each message. */
const MARK_MS = 300;

export const session = {
  me: /** @type {Me} */ ({}),
  /** @type {Nest[]} */
  nests: [],
  /** @type {Approval[]} */
  approvals: [],
  /** @type {Map<number, Mark>} By nest. */
  marks: new Map(),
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
  const signal = AbortSignal.timeout(POLL_PATIENCE_MS);
  const [me, { nests }, { marks }] = await Promise.all(["me", "nests", "marks"].map((route) => api("GET", route, null, { signal })));
  const { approvals } = await rendered("approvals", signal);
  if (turn < answered) return;
  answered = turn;
  // Another tab has signed in as someone else.
  if (session.me.name && session.me.name !== me.name) location.reload();
  Object.assign(session, { me, nests, approvals, marks: new Map(marks.map((/** @type {Mark} */ mark) => [mark.nest, mark])) });
  for (const [nest, seq] of readHere) if (seq > (session.marks.get(nest)?.seq ?? seq)) sendMark(nest);
  connected("poll", true);
}

export const poll = () => refresh().catch(() => connected("poll", false));

/** Keeps the session current. Asking now and then holds none of a browser's six connections. */
export async function keepFresh() {
  addEventListener("online", poll);
  document.addEventListener("visibilitychange", () => document.hidden || poll());
  for (;;) {
    await new Promise((wake) => setTimeout(wake, POLL_MS[document.visibilityState]));
    await poll();
  }
}

/** @type {Map<number, number>} How far this tab has read each nest, which the server may not know yet. */
const readHere = new Map();
/** @type {Set<number>} The nests whose marks are about to be sent. */
const due = new Set();

/**
 * Gives the seq up to which the reader has read a nest, on any device.
 * @param {number} nest
 */
export const readUpTo = (nest) => Math.max(session.marks.get(nest)?.seq ?? 0, readHere.get(nest) ?? 0);

/**
 * @param {number} nest
 * @param {number} seq
 */
export function markRead(nest, seq) {
  if (seq <= readUpTo(nest)) return;
  readHere.set(nest, seq);
  sendMark(nest);
  announce();
}

/** @param {number} nest */
function sendMark(nest) {
  if (due.has(nest)) return;
  due.add(nest);
  setTimeout(() => {
    due.delete(nest);
    // After a failure, the next poll finds that the server is behind.
    api("PUT", `${nestRoute(nest)}/mark`, { seq: readUpTo(nest) }).catch(() => {});
  }, MARK_MS);
}

/** @param {Nest} nest */
export const unread = (nest) => Math.max(0, nest.last_seq - readUpTo(nest.id));

/**
 * Counts the unread messages that mention the reader.
 * @param {Nest} nest
 */
export const mentions = (nest) => session.marks.get(nest.id)?.mentions.filter((seq) => seq > readUpTo(nest.id)).length ?? 0;

/** Gives the nest that was open last, if it is still there. */
export const lastNest = () => session.nests.find(({ id }) => id === recall("nest", 0));

/**
 * Gives an author's name as this reader should see it.
 * @param {string} author
 */
export const called = (author) => (author === session.me.name ? "You" : author);
