// What screens have in common.

import { iconButton } from "./lib/controls.js";
import { h } from "./lib/dom.js";

/**
 * @param {Child} heading
 * @param {...Child} rest
 */
export function topBar(heading, ...rest) {
  const menu = iconButton("menu", "Menu", () => dispatchEvent(new Event("menu")));
  menu.classList.add("menu");
  return h("header", "top-bar", menu, h("h1", { dir: "auto" }, heading), rest);
}

/**
 * The scrolling part of a screen that is no nest.
 * @param {...Child} content
 */
export const sheet = (...content) => h("div", { class: "sheet", tabindex: 0 }, h("div", "sheet-content", content));

/**
 * @param {string} heading
 * @param {...Child} content
 */
export const emptyState = (heading, ...content) =>
  h("div", "empty", h("img", { src: new URL("../crow.svg", import.meta.url), alt: "" }), h("h2", null, heading), content);
