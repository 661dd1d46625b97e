// A message's versions side by side, each with its model, time and cost.

import { api, messageRoute } from "../lib/api.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { clock, cost, duration, number } from "../lib/format.js";
import { crowChip } from "../lib/who.js";
import { body } from "../nest/message.js";
import { shownVersion } from "../nest/versions.js";

/**
 * @param {Room} room
 * @param {Message[]} versions
 */
export async function compare(room, versions) {
  /** @type {Map<string, Promise<{calls: TracedCall[]}>>} By thread. */
  const traces = new Map();
  const columns = await Promise.all(versions.map(async (version, n) => {
    const thread = version.thread ?? version.msg_id;
    /** @type {Promise<{calls: TracedCall[]}>} */
    const trace = traces.get(thread) ?? api("GET", `${messageRoute(version)}/trace`);
    traces.set(thread, trace);
    const calls = (await trace).calls.filter((call) => !version.thread || call.answer === version.msg_id);
    const answers = version.thread ? [] : (room.log.threads.get(thread)?.replies ?? []).filter((reply) => reply.kind === "deliver" && shownVersion(room.log, reply) === reply);
    return h(
      "section",
      null,
      h("h3", "eyebrow", `Version ${n + 1} · ${clock(version.created_at)}${version.replaced ? "" : " · kept"}`),
      calls.length > 0 && figures(calls),
      body(room, version),
      answers.map((answer) => [h("p", null, crowChip(answer.author)), body(room, answer)]),
    );
  }));
  dialog("finder", "Versions", h("div", { class: "side-by-side", tabindex: 0 }, columns));
}

/** @param {TracedCall[]} calls */
function figures(calls) {
  const sum = (/** @type {(call: TracedCall) => number} */ of) => calls.reduce((total, call) => total + of(call), 0);
  const paid = sum((call) => call.cost ?? 0);
  return h("dl", "figures", Object.entries({
    Model: [...new Set(calls.map((call) => call.model || call.provider))].join(", "),
    Time: duration(sum((call) => call.duration_ms)),
    Cost: paid ? cost(paid) : `${number(sum((call) => call.input_tokens + call.output_tokens))} tokens`,
  }).map(([name, value]) => h("div", null, h("dt", null, name), h("dd", null, value))));
}
