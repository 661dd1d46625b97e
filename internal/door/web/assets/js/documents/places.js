// Where documents are, on the server and on the page.

import { nestRoute, path } from "../lib/api.js";

/**
 * @typedef {{path: string, size: number, passages: number, version: number, added_by: string, added_at: string}} Doc
 * @typedef {{path: string, at: string, text: string, version: number, n: number}} Passage
 */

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
