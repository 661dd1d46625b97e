// The change from one draft to the next.

import { h } from "../lib/dom.js";

/** Comparing takes a cell for each pair of pieces. Past this, a stretch is shown as replaced whole. */
const MOST_CELLS = 4_000_000;

const segmenter = new Intl.Segmenter(undefined, { granularity: "word" });
const lines = (/** @type {string} */ text) => text.split(/(?<=\n)/);
const words = (/** @type {string} */ text) => Array.from(segmenter.segment(text), ({ segment }) => segment);

/** @typedef {{gone: string, come: string, kept: string}} Hunk What was replaced, and what follows it in both. */

/**
 * Finds the lines that changed, and then the words in those.
 * @param {string} before
 * @param {string} after
 */
export function changes(before, after) {
  if (before === after) return h("p", "absent", "Nothing was changed.");
  const marked = (/** @type {Hunk} */ { gone, come, kept }) => [gone && h("del", null, gone), come && h("ins", null, come), kept];
  return h("p", { class: "changes plain", dir: "auto" }, compare(lines(before), lines(after)).map(({ gone, come, kept }) => [
    compare(words(gone), words(come)).map(marked),
    kept,
  ]));
}

/**
 * @param {string[]} a
 * @param {string[]} b
 * @returns {Hunk[]}
 */
function compare(a, b) {
  if (a.length * b.length > MOST_CELLS) return [{ gone: a.join(""), come: b.join(""), kept: "" }];
  // common[i][j] is how many pieces a and b share from there on.
  const common = Array.from({ length: a.length + 1 }, () => new Uint16Array(b.length + 1));
  for (let i = a.length - 1; i >= 0; i--) {
    for (let j = b.length - 1; j >= 0; j--) common[i][j] = a[i] === b[j] ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
  }
  let hunk = { gone: "", come: "", kept: "" };
  const hunks = [hunk];
  for (let i = 0, j = 0; i < a.length || j < b.length; ) {
    if (a[i] === b[j]) {
      hunk.kept += a[i];
      [i, j] = [i + 1, j + 1];
      continue;
    }
    if (hunk.kept.trim()) {
      hunk = { gone: "", come: "", kept: "" };
      hunks.push(hunk);
    } else {
      // A space alone does not part two changes.
      Object.assign(hunk, { gone: hunk.gone + hunk.kept, come: hunk.come + hunk.kept, kept: "" });
    }
    if (j === b.length || (i < a.length && common[i + 1][j] >= common[i][j + 1])) hunk.gone += a[i++];
    else hunk.come += b[j++];
  }
  return hunks;
}
