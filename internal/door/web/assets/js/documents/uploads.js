// Files on their way to a nest's documents. Like the outbox's letters, they wait in the browser, also
// across reloads, and go on whenever the server answers.

import { api, newKey, Problem, reason } from "../lib/api.js";
import { bytes, count } from "../lib/format.js";
import { recallAll, recallFiles, remember, rememberFiles, whenChanged } from "../lib/storage.js";
import { poll, session, watch } from "../session.js";
import { documentRoute, documentsOf, isStale } from "./places.js";

/**
 * @typedef {object} Batch What was dropped or picked at once. Its files are known by their places in it.
 * @property {string} key
 * @property {number} nest
 * @property {number} at
 * @property {boolean} replace Whether it may replace documents.
 * @property {number} total
 * @property {number} next The first that has not been tried.
 * @property {number[]} later Those that hung or made the server fail, and get a last try.
 * @property {{n: number, about: string}[]} clashes Those that have a document's name, and wait for the reader's word.
 * @property {string[]} failures
 * @property {Record<Fate, number>} counts
 * @property {Fate} [sending] What the file in hand was about to be, in case the reply is lost.
 *
 * @typedef {"added" | "replaced" | "unchanged"} Fate
 */

/** How long a file is waited for: a while, longer for each byte, and much longer at its last try. */
const PATIENCE_MS = { always: 20_000, perByte: 0.02, lastTimes: 10 };
const REST_MS = 2000;
/** Statuses after which any file would fail, for a while. */
const NOT_NOW = [401, 429, 503];

/** What Office and LibreOffice keep beside a file while it is open. */
const LOCK_FILE = /(^|\/)(~\$|\.~lock\.|~wr[a-z]\d+\.tmp$)/i;

/** Fires "change". */
export const uploads = new EventTarget();

/** @type {Map<string, Batch>} */
const batches = new Map();
/** @type {Set<string>} Those whose files the browser has not stored yet, or would not store. */
const unstored = new Set();
let busy = false;

const placeOf = (key = "") => `uploads:${session.me.name}:${key}`;
const changed = () => uploads.dispatchEvent(new Event("change"));

/** @param {number} [nest] */
export const batchesOf = (nest) => [...batches.values()].filter((batch) => !nest || batch.nest === nest);

/** @param {Batch} batch */
export const waiting = ({ total, next, later }) => total - next + later.length;

export function startUploads() {
  for (const batch of recallAll(placeOf()).sort((a, b) => a.at - b.at)) batches.set(batch.key, batch);
  // Only now: later, another tab may know of a nest that this one does not.
  batchesOf().filter(({ nest }) => !session.nests.some(({ id }) => id === nest)).forEach(discard);
  whenChanged((place, text) => {
    if (!place.startsWith(placeOf())) return;
    const key = place.slice(placeOf().length);
    if (text) batches.set(key, JSON.parse(text));
    else batches.delete(key);
    changed();
  });
  addEventListener("beforeunload", (event) => batchesOf().some((batch) => waiting(batch) && unstored.has(batch.key)) && event.preventDefault());
  watch(run);
}

/**
 * @param {number} nest
 * @param {File[]} picked
 * @param {boolean} [replace]
 */
export function addDocuments(nest, picked, replace = false) {
  const files = picked.map((file) => new File([file], (file.webkitRelativePath || file.name).normalize()))
    .filter(({ name }) => !/\/(\.|node_modules\/)/.test(name) && !LOCK_FILE.test(name));
  const failures = files.length ? [] : ["There were no files in that, other than hidden ones."];
  const key = newKey();
  unstored.add(key);
  rememberFiles(placeOf(key), files).then((stored) => stored && unstored.delete(key));
  keep({ key, nest, at: Date.now(), replace, total: files.length, next: 0, later: [], clashes: [], failures, counts: { added: 0, replaced: 0, unchanged: 0 } });
  void run();
}

/**
 * Replaces the documents that have the names of new files, or leaves them.
 * @param {number} nest
 * @param {boolean} replace
 */
export async function settleClashes(nest, replace) {
  for (const batch of batchesOf(nest).filter(({ clashes }) => clashes.length)) {
    const [files, clashes] = [await recallFiles(placeOf(batch.key)), batch.clashes.splice(0)];
    if (replace) addDocuments(nest, clashes.flatMap(({ n }) => files[n] ?? []), true);
    else batch.counts.unchanged += clashes.length;
    keep(batch);
  }
}

/** @param {number} nest Its files that have not left yet are dropped. */
export function stopUploads(nest) {
  for (const batch of batchesOf(nest).filter(waiting)) {
    keep(Object.assign(batch, { failures: [...batch.failures, `Stopped with ${count(waiting(batch), "file")} to go.`], total: batch.next, later: [] }));
  }
}

/** @param {number} nest What became of its finished batches has been seen. */
export function forgetFinished(nest) {
  batchesOf(nest).filter((batch) => !waiting(batch) && !batch.clashes.length).forEach(discard);
}

/** @param {Batch} batch */
function keep(batch) {
  batches.set(batch.key, batch);
  remember(placeOf(batch.key), batch);
  if (!waiting(batch) && !batch.clashes.length) rememberFiles(placeOf(batch.key), []);
  changed();
}

/** @param {Batch} batch */
function discard({ key }) {
  batches.delete(key);
  remember(placeOf(key), null);
  rememberFiles(placeOf(key), []);
  changed();
}

/** One tab sends at a time. Plain HTTP has no locks, and there a file may be sent twice, which does no harm. */
async function run() {
  if (busy || session.lost.has("poll") || !batchesOf().some(waiting)) return;
  busy = true;
  async function sendAll() {
    // A Map's iterator also gives what is added meanwhile.
    for (const [key, batch] of batches) {
      await sendBatch(key).catch((error) => {
        if (error?.status !== 404) throw error;
        discard(batch); // its nest is gone
      });
    }
  }
  try {
    await (navigator.locks?.request(placeOf(), sendAll) ?? sendAll());
  } catch {
    await new Promise((wake) => setTimeout(wake, REST_MS));
  }
  busy = false;
}

/** @param {string} key It fails only if the other files would fail too. */
async function sendBatch(key) {
  const batch = batches.get(key);
  if (!batch || !waiting(batch)) return;
  const files = await recallFiles(placeOf(key));
  // The reader may have stopped it meanwhile, here or in another tab.
  const now = () => batches.get(key) ?? { ...batch, total: 0, next: 0, later: [] };
  /** @type {import("./places.js").Listing | undefined} */
  let listing;
  while (waiting(now())) {
    const last = now().next >= now().total;
    const n = last ? now().later[0] : now().next;
    const file = files[n];
    if (!file) {
      now().failures.push("The browser did not keep the files. Add them again: those that are there already are passed over.");
      return stopUploads(batch.nest);
    }
    const signal = AbortSignal.timeout(Math.round((PATIENCE_MS.always + file.size * PATIENCE_MS.perByte) * (last ? PATIENCE_MS.lastTimes : 1)));
    if (!listing || isStale(listing)) listing = await documentsOf(batch.nest, signal);
    const old = () => listing?.documents.find(({ path }) => path === file.name);
    const outcome = await send(now(), file, old(), signal).catch(async (error) => {
      if (error.status === 409) { // someone has added one of that name since the listing
        listing = await documentsOf(batch.nest, signal);
        return /** @type {const} */ ("clash");
      }
      // If the server answers otherwise, the trouble is this file's, and must not hold up the rest.
      if (unanswered(error)) await poll();
      if (session.lost.has("poll") || NOT_NOW.includes(error.status)) throw error;
      return /** @type {Error} */ (error);
    });
    if (!batches.has(key)) return;
    const sent = now();
    if (last) sent.later = sent.later.filter((one) => one !== n);
    else sent.next = Math.min(n + 1, sent.total);
    if (outcome === "clash") sent.clashes.push({ n, about: `${file.name} (added by ${old()?.added_by ?? "someone else"})` });
    else if (typeof outcome === "string") sent.counts[outcome]++;
    else if (!last && (unanswered(outcome) || (outcome instanceof Problem && outcome.status >= 500))) sent.later.push(n);
    else sent.failures.push(failure(file.name, outcome));
    keep(Object.assign(sent, { sending: undefined }));
  }
}

/**
 * @param {Batch} batch
 * @param {File} file
 * @param {import("./places.js").Doc | undefined} old The document that has its name.
 * @param {AbortSignal} signal
 * @returns {Promise<Fate | "clash">}
 */
async function send(batch, file, old, signal) {
  const [route, limit] = [documentRoute(batch.nest, file.name), session.me.limits.max_document_bytes];
  if (file.size > limit) throw new Problem(413, `${file.name} has ${bytes(file.size)}, and a document may have ${bytes(limit)}. Split it, or raise that limit.`);
  // Reading it first tells a file that has gone from a server that has.
  const data = new Uint8Array(await file.arrayBuffer());
  if (old?.size === data.length) {
    const stored = new Uint8Array(await (await api("GET", route, null, { signal, bytes: true })).arrayBuffer());
    if (stored.length === data.length && stored.every((byte, i) => byte === data[i])) return batch.sending ?? "unchanged";
  }
  if (old && !batch.replace) return "clash";
  const fate = old ? "replaced" : "added";
  keep(Object.assign(batch, { sending: fate }));
  await api("PUT", `${route}?replace=${batch.replace}`, new Blob([data]), { signal });
  return fate;
}

/** @param {Error} error */
const unanswered = (error) => error.name === "TimeoutError" || (error instanceof Problem && error.away);

/**
 * @param {string} name
 * @param {Error} error
 */
function failure(name, error) {
  if (unanswered(error)) return `The server did not answer for ${name}. Add it again.`;
  if (!(error instanceof Problem)) return `${name} could not be read. Check that it is still there, and add it again.`;
  return error.message.includes(name) ? reason(error) : `${name}: ${reason(error)}`;
}
