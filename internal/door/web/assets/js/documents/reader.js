// A document as its crows read it: passage by passage, around the one that was asked for.

import { api, messageRoute, nestOf, nestRoute, path } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { openResult } from "./grid.js";
import { documentRoute } from "./places.js";

/** @import {Passage} from "./places.js" */

const [PAGE, BEFORE] = [30, 3];

/**
 * @param {Message} message
 * @param {Citation} citation
 */
export async function openCited(message, { n }) {
  /** @type {Passage & {parts: string[], missing?: string[], left_out?: string[], outside?: boolean, query?: string, result?: import("./grid.js").Result}} */
  const cited = await api("GET", `${messageRoute(message)}/citations/${n}`);
  if (cited.result) return openResult(cited.path, cited.query ?? "", cited.result);
  const marked = cited.parts.map((part, i) => (i % 2 ? h("mark", null, part) : part));
  /** @type {(words: string) => HTMLElement} */
  const quoted = (words) => h("q", { dir: "auto" }, words);
  const warnings = [
    cited.missing?.map((words) => h("p", "problem", `${message.author} quotes `, quoted(words), ", but this passage does not have those words.")),
    cited.left_out?.map((words) => h("p", "notice", `${message.author}'s quotation leaves out `, quoted(words), ".")),
  ];
  if (!cited.outside) return openDocument(nestOf(message.msg_id), cited.path, cited, marked, warnings);
  const link = /^https?:\/\//i.test(cited.path) && h("a", { href: cited.path, target: "_blank", rel: "noopener noreferrer" }, "Open the page");
  dialog("drawer", cited.path, h("p", "hint", "As a tool gave it to the crow. ", link), shown(cited, "", marked, warnings)).classList.add("reader");
}

/**
 * @param {number} nest
 * @param {string} name
 * @param {{n: number, version: number}} [target] The passage to open it at.
 * @param {Child} [marked] What to show for that passage's text.
 * @param {Child} [warnings]
 */
export async function openDocument(nest, name, target, marked, warnings) {
  /** @type {(from: number, limit: number) => Promise<Passage[]>} */
  const read = async (from, limit) => (await api("GET", nestRoute(nest) + path`/passages/${name}?from=${from}&limit=${limit}`)).passages;
  let first = Math.max((target?.n ?? 1) - BEFORE, 1);
  let start = await read(first, PAGE);
  const replaced = !!target && start[0]?.version !== target.version;
  if (replaced) start = await read((first = 1), PAGE);
  let next = first + start.length;

  /** @param {Passage[]} passages */
  function draw(passages) {
    if (passages.some(({ version }) => version !== start[0].version)) throw new Error("This document has been replaced. Close it, and open it again.");
    return passages.map((passage, i) => (!replaced && passage.n === target?.n ? shown(passage, "", marked ?? passage.text, warnings) : shown(passage, passages[i - 1]?.at)));
  }
  const text = h("div", { class: "passages", tabindex: -1 }, draw(start));
  const earlier = button("quiet small", "Show earlier passages", async () => {
    const from = Math.max(first - PAGE, 1);
    text.prepend(...draw(await read(from, first - from)));
    first = from;
    offer(earlier, first > 1);
  });
  const later = button("quiet small", "Show more", async () => {
    const more = await read(next, PAGE);
    text.append(...draw(more));
    next += more.length;
    offer(later, more.length === PAGE);
  });
  /** @type {(more: HTMLElement, wanted: boolean) => void} */
  const offer = (more, wanted) => {
    if (!wanted && document.activeElement === more) text.focus({ preventScroll: true });
    more.hidden = !wanted;
  };
  offer(earlier, first > 1);
  offer(later, start.length === PAGE);

  const download = h("a", { class: "file", href: `api/v1/${documentRoute(nest, name)}`, download: name.split("/").at(-1) }, icon("file"), "Download the file");
  const notice = (replaced && h("p", "notice", "This document has been replaced since, so it opens at its start.")) || (!start.length && h("p", "hint", "It has no text."));
  dialog("drawer", name, h("div", "files", download), notice, earlier, text, later).classList.add("reader");
  /** @type {HTMLElement | null} */
  const aimed = text.querySelector(".aimed");
  aimed?.focus({ preventScroll: true });
  aimed?.scrollIntoView({ block: aimed.offsetHeight > innerHeight * 0.7 ? "start" : "center" });
}

/**
 * @param {Passage} passage
 * @param {string | undefined} placeAbove Its own is not repeated.
 * @param {Child} [marked] Its text, if it is the one that was asked for.
 * @param {Child} [warnings]
 */
const shown = ({ at, text }, placeAbove, marked, warnings) =>
  h("div", { class: marked ? "passage aimed" : "passage", tabindex: marked ? -1 : null },
    at !== placeAbove && h("p", { class: "source", dir: "auto" }, at), warnings, h("p", { class: "passage-text", dir: "auto" }, marked ?? text));
