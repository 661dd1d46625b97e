// The items of a step that has many: a line for each, those that need someone first, and only a page of them at once.

import { h } from "../lib/dom.js";
import { number } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { activity } from "../nest/turn.js";
import { inLine } from "./run.js";

/** @import {Piece} from "./run.js" */
/** @import {RunView} from "./view.js" */

const PAGE = 10;

/** What an item is said to be, in the order in which items are listed. */
const labels = { stalled: "Stalled", asking: "Needs an answer", unapproved: "Not approved", running: "Under way", stopped: "Stopped", done: "Done", waiting: "In the queue" };

/** @param {Piece} piece */
const labelOf = (piece) => (!inLine(piece) && labels[/** @type {keyof typeof labels} */ (piece.state)]) || labels.waiting;

/**
 * @param {RunView} view
 * @param {string} key Its step's.
 * @param {Piece[]} pieces
 * @param {(piece: Piece) => Child} content What an open item shows.
 */
export function itemList(view, key, pieces, content) {
  const { parts } = view;
  const groups = Map.groupBy(pieces, labelOf);
  const ordered = Object.values(labels).flatMap((label) => groups.get(label) ?? []);
  const tally = Object.values(labels).flatMap((label) => (groups.has(label) ? `${label}: ${number(groups.get(label)?.length ?? 0)}` : [])).join(" · ");
  const done = groups.get(labels.done)?.length ?? 0;
  let limit = PAGE;
  while (view.isOpen(`${key} beyond ${limit}`)) limit *= 2;

  const fold = (/** @type {Piece} */ { item }) => `${key} item ${item}`;
  // What the reader has opened stays, wherever its state moves it.
  const shown = ordered.filter((piece, n) => n < limit || view.isOpen(fold(piece)));
  const more = Math.min(limit, ordered.length - limit);

  /** @param {Piece} piece */
  function row(piece) {
    const { item, name, state, turn } = piece;
    const open = view.isOpen(fold(piece), state === "asking" || (state === "stalled" && piece === ordered[0]));
    const status = state === "running" && turn && !inLine(piece) ? `${turn.crow} ${activity(turn)}` : labelOf(piece);
    return parts.box(
      `${fold(piece)} box`,
      "item",
      parts.get(fold(piece), [name, state, status, open], () => h(
        "button",
        { type: "button", class: `quiet small fold ${state}`, title: name, "data-fold": fold(piece), "aria-expanded": String(open), onclick: () => view.set(fold(piece), !open) },
        icon("unfold"),
        h("b", null, item),
        h("bdi", "clip", name),
        h("small", null, status),
      )),
      open && content(piece),
    );
  }

  return [
    parts.get(`${key} tally`, tally, () => h("p", "tally-of-items", done < pieces.length && h("progress", { max: pieces.length, value: done, "aria-label": "Items done" }), tally)),
    shown.map(row),
    more > 0 && parts.get(`${key} more`, [limit, more], () =>
      h("button", { type: "button", class: "quiet small", onclick: () => view.set(`${key} beyond ${limit}`, true) }, `Show ${number(more)} more`)),
  ];
}
