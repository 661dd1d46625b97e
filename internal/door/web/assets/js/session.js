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
  /** @type {{nest: number, topic: string} | undefined} The nest that was last on the screen, and which of its topics. */
  open: undefined,
  /** @type {Topic[]} That nest's. */
  topics: [],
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

/**
 * Asks for the approvals only if some wait, and they or the names that they show have changed.
 * @param {Me} me
 * @param {Nest[]} nests
 * @param {AbortSignal} signal
 * @returns {Promise<Approval[]>}
 */
async function approvalsOf({ approvals: ids }, nests, signal) {
  if (!ids) return [];
  const names = (/** @type {Nest[]} */ all) => JSON.stringify(all.map(({ name, members }) => [name, members]));
  const known = ids.join() === session.approvals.map(({ id }) => id).join() && names(nests) === names(session.nests);
  return known ? session.approvals : (await rendered("approvals", signal)).approvals;
}

/** Reads the session again. */
export async function refresh() {
  const turn = ++asked;
  const signal = AbortSignal.timeout(POLL_PATIENCE_MS);
  const [me, { nests }, { marks }] = await Promise.all(["me", "nests", "marks"].map((route) => api("GET", route, null, { signal })));
  const approvals = await approvalsOf(me, nests, signal);
  const { open } = session;
  const topics = open && nests.some((/** @type {Nest} */ nest) => nest.id === open.nest) ? await topicsOf(open.nest, signal) : [];
  if (turn < answered) return;
  answered = turn;
  if (open === session.open) session.topics = topics;
  // Another tab has signed in as someone else.
  if (session.me.name && (session.me.name !== me.name || session.me.added_at !== me.added_at)) location.reload();
  Object.assign(session, { me, nests, approvals, marks: new Map(marks.map((/** @type {Mark} */ mark) => [mark.nest, mark])) });
  for (const { nest, topic, seq } of readHere.values()) if (seq > (unreadThere(nest, topic)?.after ?? seq)) sendMark(nest, topic);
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

/** @type {Map<string, {nest: number, topic: string, seq: number}>} How far this tab has read, which the server may not know yet. */
const readHere = new Map();
/** @type {Set<string>} Those of them that are about to be sent. */
const due = new Set();

/** @type {(nest: number, topic: string) => number} */
const seqHere = (nest, topic) => readHere.get(nest + topic)?.seq ?? 0;

/** @type {(nest: number, topic: string) => NonNullable<Mark["unread"]>[number] | undefined} */
const unreadThere = (nest, topic) => session.marks.get(nest)?.unread?.find((log) => (log.topic ?? "") === topic);

/**
 * Gives the seq up to which the reader has read a main log or a topic, on any device; or 0 for a
 * topic that has nothing unread.
 * @param {number} nest
 * @param {string} topic
 */
export const readUpTo = (nest, topic) => Math.max((topic ? unreadThere(nest, topic)?.after : session.marks.get(nest)?.seq) ?? 0, seqHere(nest, topic));

/**
 * Gives the seq after which the reader should go on, or Infinity for the end. One who has never been here
 * starts there too, unless they are mentioned.
 * @param {Nest} nest
 * @param {string} topic
 */
export const resumeAfter = (nest, topic) => (unread(nest, topic) ? readUpTo(nest.id, topic) || (session.marks.get(nest.id)?.mentions[0] ?? Infinity) - 1 : Infinity);

/**
 * @param {number} nest
 * @param {string} topic
 * @param {number} seq
 */
export function markRead(nest, topic, seq) {
  if (seq <= readUpTo(nest, topic)) return;
  readHere.set(nest + topic, { nest, topic, seq });
  sendMark(nest, topic);
  announce();
}

/**
 * @param {number} nest
 * @param {string} topic
 */
function sendMark(nest, topic) {
  if (due.has(nest + topic)) return;
  due.add(nest + topic);
  setTimeout(() => {
    due.delete(nest + topic);
    // After a failure, the next poll finds that the server is behind.
    api("PUT", `${nestRoute(nest)}/mark`, { topic, seq: seqHere(nest, topic) }).catch(() => {});
  }, MARK_MS);
}

/**
 * Counts the unread messages of a topic, of the main log (""), or else of the whole nest.
 * @param {Nest} nest
 * @param {string} [topic]
 */
export const unread = ({ id }, topic) =>
  (session.marks.get(id)?.unread ?? [])
    .filter((log) => (topic ?? log.topic ?? "") === (log.topic ?? ""))
    .reduce((sum, log) => sum + Math.max(0, Math.min(log.count, log.last_seq - seqHere(id, log.topic ?? ""))), 0);

/**
 * Counts the unread messages that mention the reader.
 * @param {Nest} nest
 */
export const mentions = (nest) => (unread(nest) > 0 ? (session.marks.get(nest.id)?.mentions.length ?? 0) : 0);

/**
 * Has the session follow a nest's topics.
 * @param {{nest: number, topic: string}} open
 * @param {Topic[]} topics
 * @param {AbortSignal} signal
 */
export function enter(open, topics, signal) {
  signal.throwIfAborted();
  Object.assign(session, { open, topics });
  announce();
}

/** @type {(nest: number, signal?: AbortSignal) => Promise<Topic[]>} */
export const topicsOf = async (nest, signal) => (await api("GET", `${nestRoute(nest)}/topics`, null, { signal })).topics;

/** Gives the nest that was open last, if it is still there. */
export const lastNest = () => session.nests.find(({ id }) => id === recall("nest", 0));

/**
 * Whether the reader wrote it, and not a removed person who had the same name.
 * @param {{author: string, created_at: string}} message
 */
export const isMine = ({ author, created_at: at }) => author === session.me.name && !(Date.parse(at) < Date.parse(session.me.added_at ?? ""));

/**
 * Gives an author's name as this reader should see it.
 * @param {{author: string, created_at: string}} message
 */
export const called = (message) => (isMine(message) ? "You" : message.author);
