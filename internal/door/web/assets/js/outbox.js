// Messages on their way. Each has its own place and its own Idempotency-Key, so it can be sent again,
// also after a reload, until the server has either stored or refused it.

import { api, nestRoute, newKey, Problem, reason } from "./lib/api.js";
import { toast } from "./lib/controls.js";
import { upload } from "./lib/files.js";
import { list } from "./lib/format.js";
import { recallAll, remember, rememberFiles, recallFiles, whenChanged } from "./lib/storage.js";
import { connected, session, watch } from "./session.js";

/** How long a reply is waited for: a while, and longer for each byte of the files. */
const PATIENCE_MS = { always: 10_000, perByte: 0.02 };
/** How long after a failure a message is left alone. */
const REST_MS = 2000;

/**
 * @typedef {object} Letter
 * @property {string} key
 * @property {number} nest
 * @property {number} at When it was written.
 * @property {number} after It will have a seq above this.
 * @property {Post} post Without its attachments.
 * @property {string[]} files Their names.
 * @property {string[]} [kept] The versions of earlier messages that it follows, which are kept first.
 * @property {string} [refusal] Why it was not stored.
 * @property {number} [failedAt] When a try last ended without saying whether it was stored.
 * @property {string} [trouble] What the server then said, such as that its disk is full.
 * @property {number} [seq] Once it is stored.
 */

/** @type {Map<string, Letter>} In the order of writing. */
const letters = new Map();
/** @type {Set<number>} The nests to which one is being sent. */
const busy = new Set();

/** Fires "change", and "stored" with the letter as its detail. */
export const outbox = new EventTarget();

const placeOf = (key = "") => `outbox:${session.me.name}:${key}`;

/** @param {number} [nest] */
export const unsent = (nest) => [...letters.values()].filter((letter) => !nest || letter.nest === nest);

/** Takes up what an earlier visit left, and tries again whenever the server has answered a poll. */
export function startOutbox() {
  /** @type {Letter[]} */
  const left = recallAll(placeOf());
  for (const letter of left.sort((a, b) => a.at - b.at)) letters.set(letter.key, letter);
  whenChanged((place, value) => {
    const letter = unsent().find(({ key }) => placeOf(key) === place);
    if (letter && value === null) discard(letter);
  });
  watch(() => session.lost.has("poll") || unsent().forEach((letter) => deliver(letter.nest)));
}

/**
 * @param {number} nest
 * @param {number} after The nest's newest seq.
 * @param {Post} post
 * @param {File[]} files
 * @param {string[]} kept
 */
export function send(nest, after, post, files, kept) {
  const letter = { key: newKey(), nest, after, at: Date.now(), post, kept, files: files.map((file) => file.name) };
  rememberFiles(placeOf(letter.key), files);
  retry(letter);
}

/** @param {Letter} letter */
export function retry(letter) {
  keep(Object.assign(letter, { refusal: undefined, failedAt: undefined }));
  deliver(letter.nest);
}

/** @param {Letter} letter */
export const filesOf = async (letter) => (letter.files.length ? recallFiles(placeOf(letter.key)) : []);

/** @param {Letter} letter */
export function discard(letter) {
  letters.delete(letter.key);
  remember(placeOf(letter.key), null);
  rememberFiles(placeOf(letter.key), []);
  outbox.dispatchEvent(new Event("change"));
}

/** @param {Letter} letter */
function keep(letter) {
  letters.set(letter.key, letter);
  remember(placeOf(letter.key), letter);
  outbox.dispatchEvent(new Event("change"));
}

/**
 * Sends a nest's letters one at a time, so that they are stored in the order of writing. One that
 * hangs twice or fails by itself is passed over; while the server is away, all wait.
 * @param {number} nest
 */
async function deliver(nest) {
  const resting = (/** @type {Letter} */ letter) => Date.now() - (letter.failedAt ?? 0) < REST_MS;
  if (busy.has(nest) || unsent(nest).some(resting)) return;
  busy.add(nest);
  // A Map's iterator also gives what is added meanwhile.
  for (const letter of letters.values()) {
    if (letter.nest !== nest || letter.refusal) continue;
    const attempt = () => store(letter).then(() => null, (failure) => failure);
    let error = await attempt();
    // Most hangs are one dead connection, which is no reason to give up the order.
    if (error?.name === "TimeoutError" && letters.has(letter.key)) error = await attempt();
    if (!error || !letters.has(letter.key)) continue;
    const unknown = error.name === "TimeoutError" || (error instanceof Problem && (error.away || error.status >= 500 || error.status === 401));
    keep(Object.assign(letter, unknown ? { failedAt: Date.now(), trouble: error.status >= 500 && !error.away ? reason(error) : "" } : { refusal: reason(error) }));
    if (!unknown && !document.querySelector(`[data-nest="${nest}"]`)) toast(`A message was not sent, and waits in its nest. ${letter.refusal}`);
    if (error.away) {
      connected("poll", false);
      break;
    }
  }
  busy.delete(nest);
}

/** @param {Letter} letter */
async function store(letter) {
  const files = await filesOf(letter);
  if (files.length < letter.files.length) throw new Error(`The browser did not keep ${list(letter.files)}. Edit the message to attach files again.`);
  const attachments = files.length ? await Promise.all(files.map(upload)) : undefined;
  const signal = AbortSignal.timeout(Math.round(files.reduce((ms, file) => ms + file.size * PATIENCE_MS.perByte, PATIENCE_MS.always)));
  for (const id of letter.kept ?? []) await api("POST", `${nestRoute(letter.nest)}/messages/${id}/keep`, null, { signal });
  const { message } = await api("POST", `${nestRoute(letter.nest)}/messages`, { ...letter.post, attachments }, { signal, headers: { "Idempotency-Key": letter.key } });
  for (const later of unsent(letter.nest)) if (later.at >= letter.at) later.after = message.seq;
  outbox.dispatchEvent(new CustomEvent("stored", { detail: { ...letter, seq: message.seq } }));
  discard(letter);
}
