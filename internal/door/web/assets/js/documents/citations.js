// An answer's sources: its [n] as buttons, and their list beneath it.

import { button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { placeOf } from "./places.js";

const MARK = /([[［【]\^?\d{1,3}(?: ?[-–,;，、] ?\^?\d{1,3})*(?:†[^\]】]*)?[\]］】])/;

/**
 * The numbers that a mark names, with its ranges written out.
 * @param {string} mark
 */
const numbersOf = (mark) =>
  [...mark.split("†")[0].matchAll(/(\d+)(?: ?[-–] ?(\d+))?/g)].flatMap(([, first, last = first]) =>
    (+last - +first > 30 ? [] : Array.from({ length: +last - +first + 1 }, (_, i) => String(+first + i))));

/**
 * @param {Message} message
 * @param {Citation} citation
 * @param {string} look
 * @param {Child} label
 */
const opener = (message, citation, look, label) =>
  button(`${look} ${citation.quote ?? ""}`, label, async () => (await import("./reader.js")).openCited(message, citation));

/**
 * Makes buttons of the marks in a message's text. Only the server decides what is cited.
 * @param {HTMLElement} text
 * @param {Message} message
 */
export function markCitations(text, message) {
  const cited = new Map(message.citations?.map((citation) => [String(citation.n), citation]));
  if (!cited.size) return;
  /** @param {string} n */
  function mark(n) {
    const citation = cited.get(n);
    if (!citation) return `[${n}]`;
    const about = placeOf(citation) + (citation.quote === "missing" ? ": a quotation is missing from it" : "");
    // The list beneath the text has the same buttons for the keyboard.
    return Object.assign(opener(message, citation, "cite", `[${n}]`), { title: about, ariaLabel: `[${n}] ${about}`, tabIndex: -1 });
  }
  for (const parent of text.querySelectorAll(":not(code, code *, a, a *, math, math *, button *)")) {
    parent.normalize();
    for (const node of [...parent.childNodes]) {
      if (!(node instanceof Text) || !MARK.test(node.data)) continue;
      node.replaceWith(...node.data.split(MARK).flatMap((piece, i) => {
        const numbers = i % 2 ? numbersOf(piece) : [];
        return numbers.some((n) => cited.has(n)) ? numbers.map(mark) : [piece];
      }));
    }
  }
}

/** @param {Message} message */
export const sources = (message) =>
  message.citations &&
  h("ul", { class: "cited", "aria-label": "Sources" }, message.citations.map((citation) =>
    h("li", null, opener(message, citation, "cited-source", [
      h("b", null, `[${citation.n}]`),
      h("bdi", null, placeOf(citation)),
      citation.quote === "found" && h("small", null, icon("check"), "Quotation found"),
      citation.quote === "abridged" && h("small", null, "Quotation abridged"),
      citation.quote === "missing" && h("small", null, icon("warning"), "Quotation not in this source"),
    ]))));

/**
 * How much of the nest's documents an answer's crow was given.
 * @param {Message} message
 */
export const coverage = ({ coverage: read }) =>
  read && h("p", "coverage", `Documents: ${read.whole} read whole, ${read.excerpted} in part, ${Math.max(read.documents - read.whole - read.excerpted, 0)} not read.`);

/**
 * What a traced call was given of the nest's documents.
 * @param {Citation[] | undefined} passages
 */
export const retrieved = (passages) =>
  passages && h("div", "verbatim", h("p", null, "Retrieved from the documents"),
    h("ul", "cited", passages.map((passage) => h("li", null, `[${passage.n}] `, h("bdi", null, placeOf(passage))))));
