// Where documents are, on the server and on the page.

import { api, nestRoute, path } from "../lib/api.js";

/**
 * @typedef {{path: string, size: number, passages: number, version: number, added_by: string, added_at: string}} Doc
 * @typedef {{path: string, at: string, text: string, version: number, n: number}} Passage
 * @typedef {{documents: Doc[], at: number}} Listing
 */

/** @type {(nest: number, signal: AbortSignal) => Promise<Listing>} */
export const documentsOf = async (nest, signal) => ({ ...(await api("GET", `${nestRoute(nest)}/documents`, null, { signal })), at: Date.now() });

/** @param {Listing} listing Whether to read it again: the longer it is, the more seldom. */
export const isStale = ({ documents, at }) => Date.now() - at > 2000 + 2 * documents.length;

/**
 * @param {number} nest
 * @param {string} name
 */
export const documentRoute = (nest, name) => `${nestRoute(nest)}/documents/${encodeURIComponent(name)}`;

/**
 * Gives the address of a nest's Documents screen, or of a passage on it.
 * @param {Nest} nest
 * @param {Passage} [passage]
 */
export const documentsAddress = ({ name, id }, passage) =>
  path`documents/${name}?id=${id}` + (passage ? path`&path=${passage.path}&version=${passage.version}&n=${passage.n}` : "");

/** @param {{path: string, at: string}} passage */
export const placeOf = (passage) => [passage.path, passage.at].filter(Boolean).join(", ");
