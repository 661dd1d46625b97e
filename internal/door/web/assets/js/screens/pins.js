// A nest's pinned messages.

import { api, nestRoute } from "../lib/api.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { results } from "./search.js";

/** @param {number} nest */
export async function openPins(nest) {
  /** @type {Message[]} */
  const pins = (await api("GET", `${nestRoute(nest)}/pins`)).messages;
  dialog(
    "drawer",
    "Pins",
    h("p", "hint", `${pins.length ? "" : "Nothing is pinned yet. "}A pinned message is in every prompt of this nest, however old it grows.`),
    h("div", "results", await results(pins, [])),
  );
}
