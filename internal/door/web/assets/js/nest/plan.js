// The line under the composer that says who will answer, and at what cost. The server routes the
// draft just as it would route the message.

import { api, nestRoute, Problem, reason } from "../lib/api.js";
import { debounced, h, place } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { crowChip, QUILL } from "../lib/who.js";
import { capNote } from "./conspiracy.js";

/**
 * @param {Room} room
 * @param {() => Post | null} draft Gives null while it is too unfinished to judge.
 */
export function planLine(room, draft) {
  const element = h("p", "plan");
  const update = debounced(120, async (signal) => {
    const post = draft();
    if (!post) return;
    try {
      place(element, describe(await api("POST", `${nestRoute(room.id)}/plan`, post, { signal })));
    } catch (error) {
      if (!signal.aborted) place(element, error instanceof Problem && error.status >= 400 && error.status < 500 && h("span", "refusal", reason(error)));
    }
  });
  return { element, update };
}

/** @param {Plan} plan */
function describe({ mode, asked = [], steps, calls, max_calls: most, capped_by: setting, notes }) {
  if (!asked.length) return notes?.[0] ?? "No crow will answer. Mention one with @.";
  let how = asked[0] === QUILL ? "answers, or hands it on" : "answers";
  if (asked.length > 1) how = mode === "conspiracy" ? "answer at once" : "answer in turn";
  if (mode === "workflow") how = steps ? count(steps.length, "step") : "plans the steps";
  return [
    asked.map((crow) => [crowChip(crow), " "]),
    h("span", null, `${how} · ${most > calls ? `${calls} to ${most} calls` : count(calls, "call")}`),
    setting && h("span", "cap", capNote(setting, asked.length)),
  ];
}
