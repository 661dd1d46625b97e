// What stands before a nest's first message.

import { documentsAddress } from "../documents/places.js";
import { emptyState } from "../frame.js";
import { button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { crowChip } from "../lib/who.js";

/**
 * An empty nest suggests what to try.
 * @param {Room} room
 * @param {(post: Post) => void} suggest
 */
export function welcome(room, suggest) {
  const crows = room.members.slice(1).map(({ name }) => name);
  if (!crows.length) return emptyState("Only Quill is here", h("p", null, "Quill can answer by itself. With crows in the nest, it can hand work on."), stock(room));

  /**
   * @param {import("../lib/icons.js").IconName} symbol
   * @param {string} title
   * @param {string} about
   * @param {Post} post
   */
  const idea = (symbol, title, about, post) =>
    button("idea", [h("b", null, icon(symbol), title), h("span", null, about), h("q", null, post.body)], () => suggest(post));

  return emptyState(
    "The crows are listening",
    h("p", "roster", crows.slice(0, 12).map(crowChip), crows.length > 12 && `and ${crows.length - 12} more`),
    h(
      "div",
      "ideas",
      idea("feather", "Try a relay", "Quill hands your work to the right crow.", {
        body: `@Quill get ${crows[0]} to draft a tagline for a bakery that opens at midnight`,
      }),
      idea("conspiracy", "Try a conspiracy", "Several crows answer at once, none seeing the others.", {
        body: "Should a team of three rewrite its ten-year-old app, or mend it?",
        mode: "conspiracy",
        verdict: "vote",
        choices: ["rewrite", "mend"],
      }),
      idea("flow", "Try a workflow", "Crows research, draft and review, and hand back a file.", {
        body: "A welcome note for a new colleague’s first day, in 150 words",
        mode: "workflow",
        workflow: "write",
      }),
    ),
    stock(room),
  );
}

/** @param {Room} room */
const stock = (room) => h("p", null, h("a", { href: documentsAddress(room.nest) }, "Add documents"), ", and the crows answer from them, with sources.");

/** @param {Room} room */
export const beginning = (room) => h("p", "more", "This is the beginning of ", h("bdi", null, room.nest.name), ".");
