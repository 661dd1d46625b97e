// A workflow's progress, as the server gives it, with the messages and open turns of each of its steps.

import { stages } from "./graph.js";

/** @import {Thread, Turn} from "../nest/log.js" */

/** How often a reviewer may send a draft back, unless its step says otherwise. */
export const REVISIONS = 2;

/**
 * @typedef {{item: number, name?: string, said: Message[], turn?: Turn, state: StepState}} Piece One item of a step for each, or all of another step.
 * @typedef {{step: Step, pieces: Piece[], state: StepState}} Progress
 * @typedef {ReturnType<typeof readRun>} Run
 */

/** @param {Message} message */
export const isDraft = (message) => message.kind === "deliver" && !message.review;

/** @param {Piece} piece */
export const inLine = ({ said, turn }) => !said.length && (turn?.state === "queued" || turn?.state === "held");

/**
 * Reports whether a step has too many items to show the drafts of them all.
 * @param {{pieces: unknown[]}} [progress]
 */
export const isLong = (progress) => !!progress && progress.pieces.length > 6;

/** @param {{step?: string, item?: number}} of A message, a turn or a piece. */
const pieceKey = ({ step, item = 0 }) => `${item} ${step}`;

/**
 * @param {Thread} thread
 * @param {Turn[]} turns
 */
export function readRun({ root, replies }, turns) {
  const request = replies.find((reply) => reply.kind === "request") ?? root;
  const { steps: known = [], closing, results = [] } = root.progress ?? {};
  const [said, owed] = [Map.groupBy(replies, pieceKey), Map.groupBy(turns, pieceKey)];
  // An erased request has lost its steps, but its drafts still name theirs.
  /** @type {Step[]} */
  const steps = request.steps ?? known.map(({ id }) => ({ id, task: "", crow: replies.find((reply) => reply.step === id)?.author }));

  /** @type {Map<string, Progress>} In an order in which they can run. */
  const progress = new Map();
  for (const step of stages(steps).flat()) {
    const { state = "waiting", pieces = [] } = known.find(({ id }) => id === step.id) ?? {};
    progress.set(step.id, { step, state, pieces: pieces.map(({ item = 0, ...piece }) => {
      const key = pieceKey({ step: step.id, item });
      return { ...piece, item, said: said.get(key) ?? [], turn: owed.get(key)?.at(-1) };
    }) });
  }
  const byID = new Map(replies.map((reply) => [reply.msg_id, reply]));
  const { shown = [], listed = [] } = Object.groupBy(results.flatMap((id) => byID.get(id) ?? []), ({ step = "" }) => (isLong(progress.get(step)) ? "listed" : "shown"));
  // A result of many items stays in its step's list.
  return { request, steps, progress, closing: byID.get(closing ?? ""), results: shown, resultSteps: new Set(listed.map(({ step }) => step)) };
}

/**
 * Gives the drafts whose files stand with the result.
 * @param {Progress} progress
 */
export const newestDrafts = (progress) => (isLong(progress) ? [] : progress.pieces.flatMap(({ said }) => said.findLast(isDraft) ?? []));
