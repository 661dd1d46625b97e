// One step of a run: its place on the map, and its drafts and reviews.

import { toolNote } from "../approval.js";
import { closest, h } from "../lib/dom.js";
import { count, excerpt, list, number } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { crowAvatar, tint } from "../lib/who.js";
import { article, body } from "../nest/message.js";
import { stall } from "../nest/stall.js";
import { activity } from "../nest/turn.js";
import { changes } from "./changes.js";
import { reportOf } from "./findings.js";
import { MATERIALS, needs } from "./graph.js";
import { itemList } from "./items.js";
import { draftButtons } from "./revise.js";
import { inLine, isDraft, isLong } from "./run.js";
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

/**
 * A step is shown while it is worked on, needs someone or lists the result, unless the reader says otherwise.
 * @param {RunView} view
 * @param {Progress} progress
 */
export function isShown(view, { step, state, pieces }) {
  const { closing, resultSteps } = view.run;
  const matters = ["running", "stalled", "unapproved"].includes(state) || (resultSteps.has(step.id) && !step.join);
  return state === "asking" || view.isOpen(`step ${step.id}`, matters && !pieces.every(inLine) && !reportOf(closing));
}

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
      if (step.each) return `${number(pieces.filter((piece) => piece.state === "done").length)} of ${count(pieces.length, "item")} done`;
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
  const content = (/** @type {Piece} */ piece) => pieceOf(view, `${key} ${piece.item}`, piece);
  /** @param {Piece} piece */
  const named = ({ item, name = `of ${pieces.length}` }) =>
    item > 0 && parts.get(`${key} name ${item}`, name, () => h("p", "round", h("b", null, item), h("bdi", "clip", name)));
  // What the reader has touched must not fold away under them when it is done.
  const onpointerup = (/** @type {Event} */ event) => closest(event, ".prose") && view.hold(key);
  const panel = parts.box(
    key,
    { class: "step tinted", ...tint(step.crow ?? ""), role: "group", "aria-label": `Step ${step.id}`, onpointerup },
    parts.get(`${key} heading`, step, () => heading(step, view.run.steps, key)),
    parts.box(`${key} pieces`, "pieces", isLong(progress) ? itemList(view, key, pieces, content) : pieces.map((piece) => [named(piece), content(piece)])),
  );
  panel.classList.toggle("glimpsed", !view.isOpen(key));
  return panel;
}

/**
 * @param {Step} step
 * @param {Step[]} steps
 * @param {string} key
 */
function heading({ id, task, crow, after, each, when = {}, reviewer, confirm, file, join }, steps, key) {
  const material = !steps.some((other) => other.id === each && each !== id) && Object.entries(MATERIALS).find(([kind]) => kind === each);
  const terms = [
    crow && `by ${crow}`,
    after && `after ${list(after)}`,
    ...Object.entries(when).map(([name, values]) => `only when ${name} is ${[values].flat().join(" or ")}`),
    each && `for each ${material ? material[1] : `item of ${each}`}`,
    reviewer && `reviewed by ${reviewer}`,
    confirm && "then confirmed",
    file && `${join ? "joined into" : "saved as"} ${file}`,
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
    isResult && run.results.length > 1 && (piece?.name ? excerpt(piece.name, 40) : [draft.step, draft.item].filter(Boolean).join(" ")),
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
