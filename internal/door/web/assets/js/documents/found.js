// Passages that a search has found.

import { api, nestRoute, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { anyOf, excerpt } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { lastNest, session } from "../session.js";
import { documentsAddress, placeOf } from "./places.js";

/** @import {Passage} from "./places.js" */

/** How many nests a search from anywhere looks in, and how many passages it shows of each. */
const [NESTS, EACH] = [12, 3];

/** @param {string} query */
const matcher = (query) => new RegExp(`(${anyOf(query.match(/[\p{L}\p{N}\p{M}]{2,}|[\p{Script=Han}\p{N}]/gu) ?? []) || "$^"})`, "iu");

/**
 * @param {Nest} nest
 * @param {string} query
 * @param {number} limit
 * @param {AbortSignal} signal
 * @returns {Promise<Passage[]>}
 */
export const findPassages = async (nest, query, limit, signal) =>
  (await api("GET", nestRoute(nest.id) + path`/passages?q=${query}&limit=${limit}`, null, { signal })).passages;

/**
 * Gives links to the best passages of the reader's nests, the one that was open last first.
 * @param {string} query
 * @param {AbortSignal} signal
 */
export async function passageResults(query, signal) {
  const last = lastNest()?.id;
  const nests = session.nests.toSorted((a, b) => Number(b.id === last) - Number(a.id === last)).slice(0, NESTS);
  // A nest that has just been deleted must not hide the others' passages.
  const found = await Promise.allSettled(nests.map(async (nest) => (await findPassages(nest, query, EACH, signal)).map((passage) =>
    h("a", { class: "result", href: documentsAddress(nest, passage) }, summary(passage, query, [" in ", h("bdi", null, nest.name)])))));
  signal.throwIfAborted();
  return found.flatMap((one) => (one.status === "fulfilled" ? one.value : []));
}

/**
 * A passage's place, and the part of it where the words are.
 * @param {Passage} passage
 * @param {string} query
 * @param {Child} [where]
 */
export function summary(passage, query, where) {
  const match = matcher(query);
  const start = Math.max(0, passage.text.search(match) - 60);
  const text = (start ? "…" : "") + excerpt(passage.text.slice(start).replace(/^[\udc00-\udfff]/, ""), 220);
  return [
    h("span", "source", icon("file"), " ", h("b", null, h("bdi", null, placeOf(passage))), where),
    h("span", { dir: "auto" }, text.split(match).map((piece, i) => (i % 2 ? h("mark", null, piece) : piece))),
  ];
}
