// Offering to go through all of the material, where a crow got only a part of it or could not take it in.

import { api, nestRoute } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { h, place } from "../lib/dom.js";
import { fileOf, upload } from "../lib/files.js";
import { count } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { callsOf, isRefusal, warningsOf } from "../nest/plan.js";

/** @typedef {{post: Post, plan: Plan}} Offer */

/** @type {WeakMap<Message, Map<string, Promise<Offer>>>} By request and workflow, since a request may have many answers. */
const planned = new WeakMap();

/**
 * Says how much of the nest's documents an answer's crow was given. An item's crow is meant to get only its item.
 * @param {Room} room
 * @param {Message} answer
 */
export function coverage(room, answer) {
  const [read, request] = [answer.coverage, requestOf(room, answer)];
  if (!read || answer.item_name) return null;
  const unread = Math.max(read.documents - read.whole - read.excerpted, 0);
  const shares = [read.whole && `${read.whole} read whole`, read.excerpted && `${read.excerpted} in part`, unread && `${unread} not read`];
  const offered = read.whole < read.documents && answer.kind === "deliver" && request?.mode !== "workflow";
  return h(
    "div",
    "coverage",
    h("p", null, `Of ${count(read.documents, "document")}: ${shares.filter(Boolean).join(", ")}.`),
    offered && request && offer(room, request, "read", "Read it all", read.whole),
  );
}

/**
 * Gives the two ways through files that were too long for one turn.
 * @param {Room} room
 * @param {Message} stall
 */
export function waysThrough(room, stall) {
  const request = requestOf(room, stall);
  // A step's stall leaves the offer to its run's closing.
  if (stall.stall !== "too_long" || stall.step || !request || ["read", "rewrite"].includes(request.workflow ?? "")) return null;
  if (!request.attachments?.some(({ type }) => !type.startsWith("image/"))) return null;
  return [offer(room, request, "read", "Read it all, then answer"), offer(room, request, "rewrite", "Rewrite it section by section")];
}

/**
 * @param {Room} room
 * @param {Message} reply
 */
function requestOf(room, reply) {
  const request = room.log.messages.get(reply.thread ?? "");
  return request?.erased ? undefined : request;
}

/**
 * Gives a button that posts a request again to a workflow. Counting its calls takes reading the material, so that
 * waits until the button is in sight, and the button waits for the count.
 * @param {Room} room
 * @param {Message} request
 * @param {string} workflow
 * @param {string} label
 * @param {number} [had] How many documents the crow has had whole, if it has answered.
 */
function offer(room, request, workflow, label, had) {
  const [cost, element] = [h("small", null, "counting calls…"), h("span", "offer")];
  /** @type {Offer | undefined} */
  let ready;
  const start = button("small", [icon("flow"), label, cost], async () => {
    if (request.erased) throw new Error("That request has been erased. Ask it anew.");
    if (!ready) return countCalls();
    room.post(ready.post, await filesOf(request));
    element.remove();
    room.focusComposer();
  });

  async function countCalls() {
    const plans = planned.get(request) ?? new Map();
    planned.set(request, plans);
    if (!plans.has(workflow)) plans.set(workflow, plan(room, request, workflow, had));
    try {
      ready = /** @type {Offer} */ (await plans.get(workflow));
      cost.textContent = callsOf(ready.plan);
      place(element, start, warningsOf(ready.plan));
    } catch (error) {
      plans.delete(workflow);
      cost.textContent = "count its calls";
      // As in a nest with no crow, or once the workflow has been deleted.
      if (isRefusal(error)) element.remove();
    }
  }

  const sight = new IntersectionObserver((seen) => {
    if (!seen.some(({ isIntersecting }) => isIntersecting)) return;
    sight.disconnect();
    void countCalls();
  });
  sight.observe(element);
  return place(element, start);
}

/** @param {Message} request */
const filesOf = (request) => Promise.all((request.attachments ?? []).map((_, n) => fileOf(request, n)));

/**
 * @param {Room} room
 * @param {Message} request
 * @param {string} workflow
 * @param {number} [had]
 * @returns {Promise<Offer>}
 */
async function plan(room, request, workflow, had) {
  const attachments = await Promise.all((await filesOf(request)).map(upload));
  /** @type {(documents?: string[]) => Promise<Offer>} */
  const over = async (documents) => {
    const post = { body: request.body, refers_to: request.refers_to, documents, workflow };
    return { post, plan: await api("POST", `${nestRoute(room.id)}/plan`, { ...post, attachments }) };
  };
  const named = await over(request.documents);
  // Where the crow has had all that the request brings and names, what is left to read is the rest of the nest.
  return had !== undefined && (named.plan.items ?? 0) <= had + attachments.length ? over(["*"]) : named;
}
