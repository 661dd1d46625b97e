// Shows the server's rendering of Markdown: the only markup that the page ever parses.

import { copy, iconButton } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { anyOf, excerpt, fold } from "../lib/format.js";
import { tint } from "../lib/who.js";
import { session } from "../session.js";

/** @param {string} html From package markdown, which leaves nothing in it that runs or loads. */
function parse(html) {
  const template = h("template");
  // eslint-disable-next-line no-restricted-properties
  template.innerHTML = html;
  return template.content;
}

/**
 * @param {string} html
 * @param {Room} [room] Whose crows' and people's mentions to mark.
 */
export function prose(html, room) {
  const content = parse(html);
  for (const block of content.querySelectorAll(".code")) {
    block.append(iconButton("copy", "Copy code", () => copy(block.querySelector("code")?.textContent ?? "", "Code")));
  }
  // What scrolls sideways must be within the keyboard's reach.
  const sums = [...content.children].filter((block) => block.matches("math, :has(math)"));
  for (const wide of [...content.querySelectorAll("pre, table"), ...sums]) wide.setAttribute("tabindex", "0");
  if (room) markMentions(content, room);
  return content;
}

/**
 * Gives the start of a message's words, without their Markdown.
 * @param {Message} message
 * @param {number} length
 */
export const gist = (message, length) => (message.erased ? "Erased" : excerpt(message.html ? parse(message.html).textContent : message.body, length));

/**
 * Colours what looks like a mention. Only the server decides what is one.
 * @param {DocumentFragment} content
 * @param {Room} room
 */
function markMentions(content, { members, people }) {
  const names = [...members.map(({ name }) => name), ...people];
  const mention = new RegExp(`(?<![\\w.])@(${anyOf(names)})(?!\\w)`, "iu");
  for (const parent of content.querySelectorAll(":is(p, li, td, strong, em):not(blockquote *, a *)")) {
    for (const node of [...parent.childNodes]) {
      if (!(node instanceof Text) || !node.data.includes("@")) continue;
      node.replaceWith(...node.data.split(mention).map((piece, i) => {
        if (i % 2 === 0) return piece;
        const name = names.find((one) => fold(one) === fold(piece)) ?? piece;
        if (people.includes(name)) return h("span", name === session.me.name ? "mention me" : "mention", `@${piece}`);
        return h("span", { class: "mention tinted", ...tint(name) }, `@${piece}`);
      }));
    }
  }
}
