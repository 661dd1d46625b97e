// What a nest's people may know of its settings.

import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { list } from "../lib/format.js";
import { crowAvatar } from "../lib/who.js";

/** @param {Room} room */
export function aboutNest({ nest, people, members }) {
  dialog(
    "drawer",
    "About this nest",
    nest.brief && h("p", { class: "plain", dir: "auto" }, nest.brief),
    h("h3", "eyebrow", "Who can read it"),
    h("p", null, list(people)),
    h("h3", "eyebrow", "Crows"),
    nest.quiet && h("p", "hint", "This nest is quiet: crows answer only when they are mentioned or replied to."),
    h("ul", "rows", members.map(({ name, strengths }) =>
      h("li", null, crowAvatar(name), h("div", "grow", h("bdi", "author", name), h("p", "hint", strengths.join(", ")))))),
  );
}
