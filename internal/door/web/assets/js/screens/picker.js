// Choosing several names, in an order.

import { api, nestRoute } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { fold } from "../lib/format.js";
import { session } from "../session.js";

/**
 * Makes a list of check boxes. `chosen` gives the checked names in the order of checking, and
 * `added` and `removed` how they differ from the initial ones.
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
    added: () => [...chosen].filter((name) => !initial.includes(name)),
    removed: () => initial.filter((name) => !chosen.has(name)),
  };
}

/**
 * Makes the list of nests that a crow or a person is in. `save` has the server add them to those
 * that were checked and take them out of those that were unchecked, and leaves all others alone.
 * @param {"members" | "people"} list
 * @param {string[]} initial
 */
export function nestPicker(list, initial) {
  const { nests } = session;
  const { element, chosen, added, removed } = picker("Nests", nests, initial);
  /**
   * @param {string} name
   * @param {boolean} [isNew] It is in no nest yet, whatever was checked at first.
   */
  async function save(name, isNew) {
    const joins = isNew ? chosen() : added();
    for (const nest of nests) {
      if (joins.includes(nest.name)) await api("PATCH", nestRoute(nest.id), { [`add_${list}`]: [name] });
      else if (!isNew && removed().includes(nest.name)) await api("PATCH", nestRoute(nest.id), { [`remove_${list}`]: [name] });
    }
  }
  return { element, save };
}
