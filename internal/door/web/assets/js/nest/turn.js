// An answer that is owed: what its crow is doing, and its text so far.

import { approvalCard } from "../approval.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { crowAvatar, tint } from "../lib/who.js";
import { session } from "../session.js";
import { prose } from "./prose.js";
import { liveReasoning } from "./reasoning.js";

/** @import {Parts} from "../lib/dom.js" */
/** @import {Turn} from "./log.js" */

/** @param {Turn} turn */
export function activity({ state, place, detail, blocks, purpose, round }) {
  switch (state) {
    case "held":
      return "waits for the others";
    case "queued":
      return place ? `is number ${place} in the queue` : "is in the queue";
    case "retrying":
      return "will try again";
    case "tool":
      return `is using ${detail ?? "a tool"}`;
    case "approval":
      return session.me.owner ? "needs your approval" : "waits for the owner’s approval";
    default:
      if (purpose === "plan") return "is planning";
      if (purpose === "review") return "is reviewing";
      if (purpose === "draft" && round !== 1) return "is revising";
      return blocks.length ? "is writing" : "is thinking";
  }
}

/**
 * @param {Room} room
 * @param {Parts} parts
 * @param {Turn} turn
 */
export function openTurn(room, parts, turn) {
  const { id, crow, state, tools, blocks, detail } = turn;
  const doing = activity(turn);
  const approval = state === "approval" && session.approvals.find((asked) => asked.id === turn.approval);
  // A screen reader is given the stored message, not each piece of it.
  const draft = blocks.map((html, n) => parts.get(`${id} block ${n}`, html, () => /** @type {HTMLElement} */ (prose(html).firstElementChild)));
  return parts.box(
    id,
    { class: "entry open-turn tinted", ...tint(crow) },
    parts.get(`${id} avatar`, null, () => crowAvatar(crow)),
    parts.get(`${id} byline`, doing, () =>
      h("div", "byline", h("bdi", "author", crow), h("span", state === "held" ? "doing" : "doing busy", doing))),
    parts.box(
      `${id} content`,
      "content",
      tools.map((tool, n) => parts.get(`${id} tool ${n}`, tool, () => h("p", "note", icon("check"), "Used ", h("code", null, tool)))),
      state === "retrying" && detail && parts.get(`${id} why`, detail, () => h("p", "note", icon("retry"), detail)),
      liveReasoning(parts, turn),
      draft.length > 0 && parts.box(`${id} draft`, { class: "prose draft", "aria-live": "off" }, draft),
      approval && parts.get(approval.id, null, () => approvalCard(approval, room.focusComposer)),
    ),
  );
}
