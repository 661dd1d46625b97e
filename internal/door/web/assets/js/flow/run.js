// How far a workflow has come, read from its thread's messages and open turns.

import { needs, stages } from "./graph.js";

/** @import {Turn} from "../nest/log.js" */

/** How often a reviewer may send a draft back, unless its step says otherwise. */
export const REVISIONS = 2;

/** From best to worst: a step is as far as the worst of its pieces. */
const STATES = /** @type {const} */ (["done", "unapproved", "stopped", "stalled", "running", "asking"]);

/**
 * @typedef {typeof STATES[number] | "waiting" | "skipped"} State
 * @typedef {{item: number, said: Message[], turn?: Turn, state: typeof STATES[number]}} Piece One item of a step for each, or all of another step.
 * @typedef {{step: Step, pieces: Piece[], state: State}} Progress
 * @typedef {ReturnType<typeof readRun>} Run
 */

/** @param {Message} message */
export const isDraft = (message) => message.kind === "deliver" && !message.review;

/**
 * @param {Message} request The person's, or Quill's plan.
 * @param {Message[]} replies
 * @param {Turn[]} turns
 */
export function readRun(request, replies, turns) {
  const last = replies.findLast((reply) => reply.seq > request.seq);
  // Resuming opens turns, and their messages come after the old closing.
  const closing = last && !last.step && !turns.length ? last : undefined;
  const [said, owed] = [Map.groupBy(replies, (reply) => reply.step), Map.groupBy(turns, (turn) => turn.step)];
  // An erased request has lost its steps, but its drafts still name theirs.
  /** @type {Step[]} */
  const steps = request.steps ?? [...said.keys()].flatMap((id) => (id ? { id, task: "", crow: said.get(id)?.[0].author } : []));

  /** @type {Map<string, Progress>} In an order in which they can run. */
  const progress = new Map();
  for (const step of stages(steps).flat()) {
    const pieces = piecesOf(step, said.get(step.id) ?? [], owed.get(step.id) ?? [], !request.steps);
    /** @type {State} */
    let state = closing ? "skipped" : "waiting";
    if (pieces.length) state = STATES[Math.max(...pieces.map((piece) => STATES.indexOf(piece.state)))];
    else if (closing?.outcome?.[step.id] === "stalled") state = "stalled"; // it had too many items to start
    progress.set(step.id, { step, pieces, state });
  }
  const needed = new Set(steps.flatMap((step) => needs(step, steps)));
  const lastSteps = closing && request.steps ? [...progress.values()].filter(({ step }) => !needed.has(step.id)) : [];
  return { request, steps, progress, closing, results: lastSteps.flatMap(newestDrafts) };
}

/** @param {Progress} progress */
export const newestDrafts = ({ pieces }) => pieces.flatMap(({ said }) => said.findLast(isDraft) ?? []);

/**
 * @param {Step} step
 * @param {Message[]} messages
 * @param {Turn[]} turns
 * @param {boolean} erased Nothing more comes of an erased workflow.
 * @returns {Piece[]}
 */
function piecesOf(step, messages, turns, erased) {
  const itemOf = (/** @type {{item?: number}} */ { item = 0 }) => item;
  return [...new Set([...messages, ...turns].map(itemOf))].sort((a, b) => a - b).map((item) => {
    const said = messages.filter((message) => itemOf(message) === item);
    const turn = turns.findLast((one) => itemOf(one) === item);
    if (turn) return { item, said, turn, state: turn.state === "approval" ? "asking" : "running" };
    const state = stateAfter(step, said);
    return { item, said, state: erased && state === "running" ? "unapproved" : state };
  });
}

/**
 * Follows the server's rules, since a message comes before the turn that it opens.
 * @param {Step} step
 * @param {Message[]} said
 * @returns {Piece["state"]}
 */
function stateAfter({ reviewer, confirm, revisions = REVISIONS }, said) {
  const { stall, review, confirmation } = said[said.length - 1];
  if (stall) return stall === "cancelled" ? "stopped" : "stalled";
  if (confirmation) return /** @type {const} */ ({ approve: "done", revise: "running", reject: "unapproved" })[confirmation];
  if (review === "revise") {
    const sentBack = said.slice(said.findLastIndex((message) => message.confirmation) + 1).filter((message) => message.review === "revise");
    return sentBack.length > revisions ? "unapproved" : "running";
  }
  return confirm || (reviewer && !review) ? "running" : "done";
}
