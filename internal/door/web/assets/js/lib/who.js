// How crows and people look.

import { h } from "./dom.js";
import { fold } from "./format.js";
import { icon, silhouette } from "./icons.js";

export const QUILL = "Quill";
export const OWNER = "owner";

/**
 * Gives the attribute that colours an element after a crow. A name has the same hue in every nest
 * and browser.
 * @param {string} name
 */
export function tint(name) {
  if (name === QUILL) return { "--hue": 80 };
  let hash = 1240; // spreads the six crows of a new store around the wheel
  for (const letter of fold(name)) hash = (hash * 131 + Number(letter.codePointAt(0))) % 65521;
  return { "--hue": (125 + (hash % 285)) % 360 }; // clear of Quill's gold
}

/** @param {string} name */
export const crowAvatar = (name) => h("span", { class: "avatar tinted", ...tint(name) }, name === QUILL ? icon("feather") : silhouette());

/** @param {string} name */
export const personAvatar = (name) => h("span", { class: "avatar person", "aria-hidden": "true" }, [...name][0]);

/** @param {string} name */
export const crowChip = (name) => h("span", { class: "chip tinted", ...tint(name) }, h("bdi", null, name));
