// Choosing several names, in an order.

import { h } from "../lib/dom.js";
import { fold } from "../lib/format.js";

/**
 * Makes a list of check boxes. `chosen` gives the checked names in the order of checking.
 * @param {string} legend
 * @param {{name: string, avatar?: Node, about?: string}[]} offered
 * @param {string[]} initial
 */
export function picker(legend, offered, initial) {
  const chosen = new Set(initial);
  const place = (/** @type {string} */ name) => (chosen.has(name) ? initial.indexOf(name) : initial.length);
  const rows = offered.toSorted((a, b) => place(a.name) - place(b.name)).map(({ name, avatar, about }) => h(
    "label",
    "pick",
    h("input", { type: "checkbox", checked: chosen.has(name), onchange: () => chosen.delete(name) || chosen.add(name) }),
    avatar,
    h("bdi", "author", name),
    about && h("span", "clip", about),
  ));
  const filter = h("input", { type: "search", "aria-label": `Filter: ${legend}`, placeholder: "Filter" });
  filter.addEventListener("input", () => rows.forEach((row) => (row.hidden = !fold(row.textContent).includes(fold(filter.value)))));
  filter.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  return {
    element: rows.length > 0 && h("fieldset", null, h("legend", null, legend), rows.length > 10 && filter, h("div", "picks", rows)),
    chosen: () => [...chosen],
  };
}
