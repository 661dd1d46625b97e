// Finding a nest, a message or a passage from anywhere.

import { passageResults } from "../documents/found.js";
import { api, nestAddress, nestOf, path, permalink, reason } from "../lib/api.js";
import { dialog } from "../lib/dialog.js";
import { composing, debounced, h, place } from "../lib/dom.js";
import { anyOf, count, day, excerpt, fold } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { called, session, topicsOf } from "../session.js";
import { titleOf } from "../topics.js";

const LIMIT = 50;

export function openSearch() {
  const box = h("input", { type: "search", "aria-label": "Search", placeholder: "Words in any nest, or a nest’s name", autofocus: true });
  const status = h("p", { class: "hint", role: "status" }, "Every word must occur. Case and punctuation do not matter.");
  const nests = h("div", "results");
  const messages = h("div", "results");
  const passages = h("div", "results");
  const finder = dialog("finder", "Search", box, status, nests, messages, passages);
  /** Whether the results are an earlier query's, and whether Enter waits for this one's. */
  let [stale, entered] = [false, false];

  const search = debounced(150, async (signal) => {
    const words = box.value.match(/[\p{L}\p{N}\p{M}]+/gu);
    if (!words) return settle([place(messages), place(passages)]);
    try {
      /** @type {[{messages: Message[]}, HTMLElement[]]} */
      const [{ messages: found }, inDocuments] = await Promise.all([api("GET", path`search?q=${box.value}&limit=${LIMIT}`, null, { signal }), passageResults(box.value, signal)]);
      place(messages, await results(found.reverse(), words, signal));
      place(passages, inDocuments);
      status.textContent = found.length === LIMIT ? `The newest ${LIMIT} matches. Add a word for fewer.` : `${count(found.length, "message")} found.`;
      if (inDocuments.length) status.append(` ${count(inDocuments.length, "passage")} of documents may fit.`);
      settle([messages, passages]);
    } catch (error) {
      if (!signal.aborted) status.textContent = reason(error);
    }
  });
  /** @param {HTMLElement[]} lists */
  function settle(lists) {
    stale = false;
    if (entered) lists.flatMap((list) => [...list.querySelectorAll("a")])[0]?.click();
  }
  box.addEventListener("input", () => {
    [stale, entered] = [true, false];
    const typed = fold(box.value.trim());
    const named = session.nests.filter(({ name }) => typed && fold(name).includes(typed)).slice(0, 5);
    place(nests, named.map((nest) => h("a", { class: "result", href: nestAddress(nest) }, h("b", null, icon("nest"), " ", nest.name))));
    search();
  });
  finder.addEventListener("keydown", (event) => {
    if (composing(event)) return;
    const stops = [box, ...finder.querySelectorAll("a")];
    const at = stops.findIndex((stop) => stop === event.target);
    if (event.key === "ArrowDown") stops[at + 1]?.focus();
    else if (event.key === "ArrowUp") stops[at - 1]?.focus();
    else if (event.key === "Enter" && at === 0 && stale && !nests.hasChildNodes()) entered = true;
    else if (event.key === "Enter" && at === 0) stops[1]?.click();
    else if (event.key === "Escape") finder.close();
    else return;
    event.preventDefault();
  });
}

/**
 * @param {Message[]} messages
 * @param {string[]} words
 * @param {AbortSignal} [signal]
 */
export async function results(messages, words, signal) {
  const nests = new Set(messages.filter(({ topic }) => topic).map(({ msg_id: id }) => nestOf(id)));
  const topics = (await Promise.all([...nests].map((nest) => topicsOf(nest, signal)))).flat();
  return messages.map((message) => result(message, words, topics.find(({ id }) => id === message.topic)));
}

/**
 * A link to a message, with the part of it where the words are.
 * @param {Message} message
 * @param {string[]} words
 * @param {Topic} [topic]
 */
function result(message, words, topic) {
  const match = new RegExp(`(${anyOf(words) || "$^"})`, "iu");
  const body = message.body.replace(/\B\*\*|\*\*\B|`+|^#+ /gm, "");
  const start = Math.max(0, body.search(match) - 60);
  const text = (start ? "…" : "") + excerpt(body.slice(start).replace(/^[\udc00-\udfff]/, ""), 220);
  return h(
    "a",
    { class: "result", href: permalink(message.nest, message.msg_id) },
    h("span", "source", h("b", null, called(message)), " in ", h("bdi", null, message.nest), topic && [" / ", h("bdi", null, titleOf(topic))],
      ` · ${day(message.created_at)} `, message.replaced && h("span", "tag", "replaced")),
    h("span", { dir: "auto" }, text.split(match).map((piece, i) => (i % 2 ? h("mark", null, piece) : piece))),
  );
}
