// The line under the composer that says who will answer, and at what cost. The server routes the
// draft just as it would route the message.

import { MATERIALS } from "../flow/graph.js";
import { api, nestRoute, Problem, reason } from "../lib/api.js";
import { debounced, h, place } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { crowChip, QUILL } from "../lib/who.js";

/**
 * Says that a setting cut the number of crows, and how to have more.
 * @param {string} setting
 * @param {number} crows
 */
export const capNote = (setting, crows) => `Capped at ${crows} by ${setting}; raise max_conspiracy in crows.yaml for more.`;

/**
 * @param {Room} room
 * @param {() => Post | null} draft Gives null while it is too unfinished to judge. Its attachments need only their names.
 * @param {() => Promise<Post["attachments"]>} files Gives them whole, where a step's items have to be counted.
 */
export function planLine(room, draft, files) {
  const element = h("p", "plan");
  /** The steps and files whose items the line has counted. */
  let counted = "";
  const update = debounced(120, async (signal) => {
    const post = draft();
    if (!post) return;
    const ask = (/** @type {Post} */ one) => api("POST", `${nestRoute(room.id)}/plan`, one, { signal });
    try {
      /** @type {Plan} */
      let plan = await ask(post);
      const material = post.attachments?.length && plan.steps?.some(({ each = "" }) => Object.hasOwn(MATERIALS, each)) ? JSON.stringify([plan.steps, post.attachments]) : "";
      if (material) {
        // Files may be large, so they are not sent again for each word that is typed.
        if (material === counted) await new Promise((resolve) => setTimeout(resolve, 1500));
        else place(element, "Counting the items…");
        signal.throwIfAborted();
        counted = material;
        plan = await ask({ ...post, attachments: await files() });
      }
      counted = material;
      place(element, describe(plan));
    } catch (error) {
      if (!signal.aborted) place(element, isRefusal(error) && h("span", "refusal", reason(error)));
    }
  });
  return { element, update };
}

/** @param {unknown} error */
export const isRefusal = (error) => error instanceof Problem && error.status >= 400 && error.status < 500;

/** @param {Plan} plan */
export const callsOf = ({ items, calls, max_calls: most }) =>
  (items ? `${count(items, "item")} · ` : "") + (most > calls ? `${number(calls)} to ${count(most, "call")}` : count(calls, "call"));

/** @param {Plan} plan Such as that a run has more items than it may make calls. */
export const warningsOf = ({ steps, notes }) => steps && notes?.map((note) => h("span", "cap refusal", note));

/** @param {Plan} plan */
function describe(plan) {
  const { mode, asked = [], steps, capped_by: setting, notes } = plan;
  if (!asked.length) return notes?.[0] ?? "No crow will answer. Mention one with @.";
  let how = asked[0] === QUILL ? "answers, or hands it on" : "answers";
  if (asked.length > 1) how = mode === "conspiracy" ? "answer at once" : "answer in turn";
  if (mode === "workflow") how = steps ? count(steps.length, "step") : "plans the steps";
  return [
    asked.map((crow) => [crowChip(crow), " "]),
    h("span", null, `${how} · ${callsOf(plan)}`),
    warningsOf(plan),
    setting && h("span", "cap", capNote(setting, asked.length)),
  ];
}
