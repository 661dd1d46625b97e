// Choosing several names, in an order.

import { h } from "../lib/dom.js";
import { fold } from "../lib/format.js";
import { session } from "../session.js";

/** @typedef {{add_nests: string[], remove_nests: string[]}} Homes */

/** @param {Nest} nest Its name may change while a form is open. */
export const idOf = ({ id }) => `@${id}`;

/**
 * Makes a list of check boxes. `chosen` gives the checked names in the order of checking, and
 * `added` and `removed` how they differ from the initial ones.
 * @param {string} legend
 * @param {{name: string, avatar?: Node, about?: string}[]} offered
 * @param {string[]} initial
 * @param {string[]} [checked] Those that are checked at first, if they differ already.
 */
export function picker(legend, offered, initial, checked = initial) {
  const chosen = new Set(checked);
  const place = (/** @type {string} */ name) => (chosen.has(name) ? checked.indexOf(name) : checked.length);
  const rows = offered.toSorted((a, b) => place(a.name) - place(b.name)).map(({ name, avatar, about }) => h(
    "label",
    "pick",
    h("input", { type: "checkbox", checked: chosen.has(name), oninput: () => chosen.delete(name) || chosen.add(name) }),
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
    added: () => [...chosen].filter((name) => !initial.includes(name)),
    removed: () => initial.filter((name) => !chosen.has(name)),
  };
}

/**
 * Makes the list of nests that a crow or a person is in. `homes` gives those that were checked and
 * unchecked, so that a save leaves all others alone.
 * @param {Nest[]} initial
 * @param {Partial<Homes>} [begun] Changes that are made already.
 */
export function nestPicker(initial, { add_nests: joins = [], remove_nests: leaves = [] } = {}) {
  const { nests } = session;
  const checked = nests.filter((nest) => joins.includes(idOf(nest)) || (initial.includes(nest) && !leaves.includes(idOf(nest))));
  const { element, added, removed } = picker("Nests", nests, initial.map(({ name }) => name), checked.map(({ name }) => name));
  const ids = (/** @type {string[]} */ names) => nests.filter(({ name }) => names.includes(name)).map(idOf);
  return { element, removed, /** @returns {Homes} */ homes: () => ({ add_nests: ids(added()), remove_nests: ids(removed()) }) };
}
