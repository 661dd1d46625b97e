// One step of a run: its place on the map, and its drafts and reviews.

import { toolNote } from "../approval.js";
import { closest, h } from "../lib/dom.js";
import { count, excerpt, list } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { crowAvatar, tint } from "../lib/who.js";
import { article, body } from "../nest/message.js";
import { stall } from "../nest/stall.js";
import { activity } from "../nest/turn.js";
import { changes } from "./changes.js";
import { reportOf } from "./findings.js";
import { needs } from "./graph.js";
import { draftButtons } from "./revise.js";
import { isDraft } from "./run.js";
import { confirmCard } from "./say.js";

/** @import {IconName} from "../lib/icons.js" */
/** @import {Piece, Progress} from "./run.js" */
/** @import {RunView} from "./view.js" */

/** @type {Partial<Record<StepState, IconName>>} */
const marks = { done: "check", unapproved: "close", stalled: "warning", stopped: "stop", asking: "people" };
const judgements = {
  review: { approve: "Approves", revise: "Asks for changes" },
  confirmation: { approve: "Confirmed", revise: "Sent back", reject: "Left unapproved" },
};

/** @param {Piece} piece */
const inLine = ({ said, turn }) => !said.length && (turn?.state === "queued" || turn?.state === "held");

/**
 * A step is shown while it is worked on or needs someone, unless the reader says otherwise.
 * @param {RunView} view
 * @param {Progress} progress
 */
export const isShown = (view, { step, state, pieces }) =>
  state === "asking" || view.isOpen(`step ${step.id}`, ["running", "stalled", "unapproved"].includes(state) && !pieces.every(inLine) && !reportOf(view.run.closing));

/**
 * @param {RunView} view
 * @param {Progress} progress
 */
export function stepNode(view, progress) {
  const { step: { id, crow = "" }, state } = progress;
  const [status, shown, mark] = [statusOf(view, progress), isShown(view, progress), marks[state]];
  return view.parts.get(`node ${id}`, [state, status, shown], () => h(
    "button",
    { type: "button", class: `node ${state} tinted`, ...tint(crow), title: `${id}: ${status}`, "aria-expanded": String(shown), onclick: () => view.set(`step ${id}`, !shown) },
    crowAvatar(crow),
    h("bdi", "clip", id),
    h("span", "mark", mark && icon(mark)),
    h("small", "clip", status),
  ));
}

/**
 * @param {RunView} view
 * @param {Progress} progress
 */
function statusOf({ run, thread }, { step, state, pieces }) {
  const turn = pieces.at(0)?.turn;
  const drafts = pieces.at(0)?.said.filter(isDraft).length ?? 0;
  switch (state) {
    case "waiting": {
      const awaited = needs(step, run.steps).filter((id) => run.progress.get(id)?.state !== "done" && run.progress.get(id)?.state !== "unneeded");
      return awaited.length ? `Waits for ${list(awaited)}` : "About to start";
    }
    case "asking":
      if (!pieces.some((piece) => piece.turn?.purpose === "confirm")) return "Waits for approval";
      return thread.mine ? "Waits for you" : `Waits for ${thread.thread.root.author}`;
    case "running":
      if (step.each) return `${pieces.filter((piece) => piece.state === "done").length} of ${count(pieces.length, "item")} done`;
      return turn ? `${turn.crow} ${activity(turn)}` : "Under way";
    case "done":
      if (step.each) return `${step.crow} · ${count(pieces.length, "item")}`;
      return drafts > 1 ? `${step.crow} · ${drafts} drafts` : `${step.crow} · done`;
    default:
      return { unapproved: "Not approved", stalled: "Stalled", stopped: "Stopped", skipped: "Skipped", unneeded: "Not needed" }[state];
  }
}

/**
 * @param {RunView} view
 * @param {Progress} progress
 */
export function stepPanel(view, progress) {
  const { parts } = view;
  const { step, pieces } = progress;
  const key = `step ${step.id}`;
  const waiting = step.each ? pieces.filter(inLine) : [];
  // What the reader has touched must not fold away under them when it is done.
  const onpointerup = (/** @type {Event} */ event) => closest(event, ".prose") && view.hold(key);
  const panel = parts.box(
    key,
    { class: "step tinted", ...tint(step.crow ?? ""), role: "group", "aria-label": `Step ${step.id}`, onpointerup },
    parts.get(`${key} heading`, step, () => heading(step, key)),
    parts.box(`${key} pieces`, "pieces", pieces.filter((piece) => !waiting.includes(piece)).map((piece) => {
      const name = piece.item > 0 && (piece.name ?? `of ${pieces.length}`);
      return [
        name && parts.get(`${key} item ${piece.item}`, name, () => h("p", "round", h("b", null, piece.item), h("bdi", "clip", name))),
        pieceOf(view, `${key} ${piece.item}`, piece),
      ];
    })),
    waiting.length > 0 && parts.get(`${key} waiting`, waiting.length, () => h("p", "absent", `${count(waiting.length, "item")} in the queue.`)),
  );
  panel.classList.toggle("glimpsed", !view.isOpen(key));
  return panel;
}

/**
 * @param {Step} step
 * @param {string} key
 */
function heading({ id, task, crow, after, each, reviewer, confirm, file }, key) {
  const terms = [
    crow && `by ${crow}`,
    after && `after ${list(after)}`,
    each && (each === "attachments" ? "for each file" : `for each item of ${each}`),
    reviewer && `reviewed by ${reviewer}`,
    confirm && "then confirmed",
    file && `saved as ${file}`,
  ];
  return h(
    "div",
    { class: "step-heading", "data-fold": key },
    h("p", null, h("bdi", "author", id), " ", h("small", null, terms.filter(Boolean).join(" · "))),
    task && h("p", { class: "task", dir: "auto", title: task }, excerpt(task, 240)),
  );
}

/**
 * Draws the newest draft and what was said of it. All before that is folded.
 * @param {RunView} view
 * @param {string} key
 * @param {Piece} piece
 */
function pieceOf(view, key, { said, turn }) {
  const { thread, parts, room, run } = view;
  const draft = said.findLast(isDraft);
  const retried = (/** @type {Message} */ message) => !!message.stall && (!!turn || message !== said.at(-1));
  // While a draft is rewritten, the note that asked for that is what matters.
  const from = said.findLastIndex((message) => (turn?.purpose === "draft" ? !message.stall : message === draft));
  const earlier = said.filter((message, n) => n < from || retried(message));
  const drafts = earlier.filter(isDraft).length;
  const open = view.isOpen(`${key} earlier`, earlier.some((message) => message.msg_id === view.linked));

  /** @param {Message} message */
  function entry(message) {
    if (run.results.includes(message)) return parts.get(`${key} above`, null, () => h("p", "absent", `Draft ${message.round} is the result, above.`));
    if (isDraft(message)) return draftEntry(view, message);
    if (!message.stall) return thread.message(message, null, () => judgement(room, message));
    const state = { retried: retried(message), mayRetry: thread.mine && !run.closing && !run.request.erased };
    return thread.message(message, state, () => stall(room, message, state));
  }

  /** @param {string} approval */
  function confirmation(approval) {
    if (thread.mine) return draft && draft.round === turn?.round && parts.get(approval, null, () => confirmCard(room, approval, draft));
    return parts.get(approval, null, () => h("p", "absent", `This draft waits for ${thread.thread.root.author} to confirm it.`));
  }

  return [
    earlier.length > 0 && view.toggle(`${key} earlier`, drafts ? count(drafts, "earlier draft") : "What stalled before", open),
    open && parts.box(`${key} folded`, "earlier", earlier.map(entry)),
    said.filter((message) => !earlier.includes(message)).map(entry),
    turn && (turn.purpose === "confirm" ? turn.approval && confirmation(turn.approval) : thread.turn(turn)),
  ];
}

/**
 * @param {RunView} view
 * @param {Message} draft
 */
export function draftEntry(view, draft) {
  const { room, thread, run } = view;
  const progress = run.progress.get(draft.step ?? "");
  const piece = progress?.pieces.find(({ said }) => said.includes(draft));
  const before = draft.erased ? undefined : piece?.said.findLast((other) => other.seq < draft.seq && isDraft(other) && !other.erased);
  const compared = before && view.isOpen(`changes ${draft.msg_id}`);
  const isResult = run.results.includes(draft); // its files stand above it
  const tags = [
    isResult && run.results.length > 1 && [draft.step, draft.item].filter(Boolean).join(" "),
    (progress?.step.reviewer || progress?.step.confirm || draft.round !== 1) && `Draft ${draft.round}`,
    isResult && piece?.state !== "done" && "not approved",
  ].filter(Boolean);
  // The entry lasts while its content changes, so that the switch keeps the focus.
  const content = view.parts.box(
    `${draft.msg_id} content`,
    "content",
    view.parts.get(`${draft.msg_id} text`, [compared && before.seq, isResult, draft.erased, !draft.attachments], () =>
      h("div", "content", draft.tools?.map(toolNote), compared ? changes(before.body, draft.body) : body(room, isResult ? { ...draft, attachments: undefined } : draft))),
    before && view.toggle(`changes ${draft.msg_id}`, `Changes from draft ${before.round}`),
    run.closing && !draft.erased && piece && draft === piece.said.findLast(isDraft) && draftButtons(view, draft, piece.said),
  );
  return thread.message(draft, tags, () => tagged(article(room, draft, "", content), tags.map((tag) => h("span", "tag", tag))));
}

/**
 * Draws a review, or a person's word on a draft.
 * @param {Room} room
 * @param {Message} message
 */
function judgement(room, message) {
  const { review, confirmation = "approve" } = message;
  const label = review ? judgements.review[review] : judgements.confirmation[confirmation];
  const entry = article(room, message, "judgement", message.tools?.map(toolNote), body(room, message));
  // A closing line that only gives the judgement is shown as the tag instead.
  const closing = entry.querySelector(".prose > :last-child");
  if (/^(review:\s*\w+|(not )?confirmed)\.?$/i.test(closing?.textContent.trim() ?? "")) closing?.remove();
  return tagged(entry, h("span", `tag ${review ?? confirmation}`, label));
}

/**
 * @param {HTMLElement} entry
 * @param {HTMLElement | HTMLElement[]} tags
 */
function tagged(entry, tags) {
  entry.querySelector(".byline")?.append(...[tags].flat());
  return entry;
}
