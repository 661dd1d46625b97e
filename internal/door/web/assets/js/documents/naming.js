// The documents that a message names with a #.

import { api, nestRoute } from "../lib/api.js";
import { fold } from "../lib/format.js";

/** @import {Doc} from "./places.js" */

export class Naming {
  #nest;
  /** @type {{path: string, folded: string}[]} */
  #known = [];
  /** @type {string[]} Those of a draft, which may be older than the list. */
  #kept = [];

  /** @param {number} nest */
  constructor(nest) {
    this.#nest = nest;
  }

  /** Reads the nest's paths anew. Without the network, those that it has go on serving. */
  async load() {
    const { documents } = await api("GET", `${nestRoute(this.#nest)}/documents`).catch(() => ({}));
    if (documents) this.#known = documents.map((/** @type {Doc} */ { path }) => ({ path, folded: fold(path) }));
  }

  /**
   * Gives the paths that start with what was typed, then those whose file's name does, then those with such a word.
   * @param {string} typed It is folded.
   */
  like(typed) {
    /** @type {((path: string) => boolean)[]} */
    const tests = [(path) => path.startsWith(typed), (path) => path.startsWith(typed, path.lastIndexOf("/") + 1)];
    // A bare number is more often a message's or a ticket's.
    if (/\D/.test(typed)) tests.push((path) => [..."/ -_."].some((mark) => path.includes(mark + typed)));
    return [...new Set(tests.flatMap((fits) => this.#known.filter(({ folded }) => fits(folded))))].map(({ path }) => path);
  }

  /** @param {string[]} paths */
  keep(paths = []) {
    this.#kept = paths;
  }

  /**
   * Gives the paths that stand in a text after a #, so that deleting one there takes it back.
   * @param {string} text
   */
  in(text) {
    if (!text.includes("#")) return undefined;
    const stands = (/** @type {string} */ path) => text.split(`#${path}`).slice(1).some((rest) => !/^[./_-]*[\p{L}\p{N}]/u.test(rest));
    const named = [...new Set([...this.#kept, ...this.#known.map(({ path }) => path)])].filter(stands);
    return named.length ? named.sort((a, b) => text.indexOf(`#${a}`) - text.indexOf(`#${b}`)) : undefined;
  }
}
