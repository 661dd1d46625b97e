// An answer's sources: its [n] as buttons, and their list beneath it.

import { Problem } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { closest, h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { placeOf } from "./places.js";

const MARK = /([[［【]\^?\d{1,3}(?: ?[-–,;，、] ?\^?\d{1,3})*(?:†[^\]】]*)?[\]］】])/;

/**
 * The numbers that a mark names, with its ranges written out.
 * @param {string} mark
 */
const numbersOf = (mark) =>
  [...mark.split("†")[0].matchAll(/(\d+)(?: ?[-–] ?(\d+))?/g)].flatMap(([, first, last = first]) =>
    (+last - +first > 98 ? [] : Array.from({ length: +last - +first + 1 }, (_, i) => String(+first + i))));

/**
 * @param {Message} message
 * @param {Citation} citation
 * @param {string} look
 * @param {Child} label
 */
const opener = (message, citation, look, label) =>
  button(`${look} ${stateOf(message, citation)}`, label, async (event) => {
    const list = closest(event, "article")?.querySelector(".cited");
    await (await import("./reader.js")).openCited(message, citation).catch((error) => {
      if (error instanceof Problem && error.status === 404) list?.replaceWith(sources(Object.assign(message, { lost: [...(message.lost ?? []), citation.n] })) ?? "");
      throw error;
    });
  });

/** @type {(message: Message, citation: Citation) => string} A quotation that was found in a source that is gone can no longer be vouched for. */
const stateOf = ({ lost }, { n, quote = "" }) => (lost?.includes(n) && quote !== "missing" ? "lost" : quote);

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

/** @type {(message: Message) => HTMLElement | undefined} */
export const sources = (message) =>
  message.citations &&
  h("ul", { class: "cited", "aria-label": "Sources" }, message.citations.map((citation) =>
    h("li", null, opener(message, citation, "cited-source", [
      h("b", null, `[${citation.n}]`),
      h("bdi", null, placeOf(citation)),
      stateOf(message, citation) === "lost" && h("small", null, "Replaced or deleted since"),
      stateOf(message, citation) === "found" && h("small", null, icon("check"), "Quotation found"),
      stateOf(message, citation) === "abridged" && h("small", null, "Quotation abridged"),
      citation.quote === "missing" && h("small", null, icon("warning"), "Quotation not in this source"),
    ]))));

/**
 * What a traced call was given of the nest's documents.
 * @param {Citation[] | undefined} passages
 */
export const retrieved = (passages) =>
  passages && h("div", "verbatim", h("p", null, "Retrieved from the documents"),
    h("ul", "cited", passages.map((passage) => h("li", null, `[${passage.n}] `, h("bdi", null, placeOf(passage))))));
