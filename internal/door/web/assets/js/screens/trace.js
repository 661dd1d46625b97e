// What the models were sent, and what they said, for one thread.

import { retrieved } from "../documents/citations.js";
import { api, messageRoute } from "../lib/api.js";
import { copy, iconButton } from "../lib/controls.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { cost, count, duration, list, number } from "../lib/format.js";
import { crowChip } from "../lib/who.js";

/** @param {Message} message Its own calls are shown open. */
export async function openTrace(message) {
  /** @type {TracedCall[]} */
  const calls = (await api("GET", `${messageRoute(message)}/trace`)).calls;
  const own = calls.filter((call) => call.answer === message.msg_id);
  const others = calls.filter((call) => !own.includes(call));
  dialog(
    "drawer",
    `Trace of ${message.author}’s answer`,
    !own.length && h("p", "hint", "No model was called for this message."),
    own.map((call) => traced(call, call === own.at(-1))),
    others.length > 0 && [h("h3", "eyebrow", `The thread’s other ${others.length > 1 ? "calls" : "call"}`), others.map((call) => traced(call, false))],
  );
}

/**
 * @param {TracedCall} call
 * @param {boolean} open
 */
function traced(call, open) {
  const figures = {
    "Tokens in": number(call.input_tokens) + (call.cached_tokens ? ` (${number(call.cached_tokens)} cached)` : ""),
    "Tokens out": number(call.output_tokens),
    Cost: call.cost ? cost(call.cost) : "no price set",
    Time: duration(call.duration_ms),
  };
  return h(
    "details",
    { class: "call", open },
    h("summary", null, crowChip(call.crow), " ", [call.model, call.error && "failed", duration(call.duration_ms)].filter(Boolean).join(" · ")),
    h("dl", "figures", Object.entries(figures).map(([name, value]) => h("div", null, h("dt", null, name), h("dd", null, value)))),
    call.error && h("p", "problem", call.error),
    call.left_out && h("p", "notice", leftOut(call.left_out)),
    retrieved(call.passages),
    verbatim("Raw reply", call.reply),
    verbatim("Reasoning", call.reasoning),
    call.tools?.map(({ tool, arguments: sent, result, failed, state }) => [
      verbatim(`Tool ${tool}`, sent),
      verbatim(state === "unknown" ? "Its outcome is unknown" : failed ? "It failed" : "Its result", result || state),
    ]),
    verbatim("System prompt", call.system),
    call.messages.map(({ role, content, images }) => verbatim(`Sent as ${role}${images ? `, with ${count(images, "image")}` : ""}`, content)),
  );
}

/**
 * @param {string} title
 * @param {string | undefined} text
 */
const verbatim = (title, text) =>
  text && h("div", "verbatim", h("p", null, title, iconButton("copy", `Copy: ${title}`, () => copy(text, "Text"))), h("pre", { tabindex: 0 }, text));

/** @param {NonNullable<TracedCall["left_out"]>} omitted */
function leftOut({ before_seq: before, recalled, too_long: tooLong, attachments, images }) {
  const named = (/** @type {number[]} */ seqs) => `message${seqs.length > 1 ? "s" : ""} ${list(seqs.map(String))}`;
  return [
    before && `History before message ${before} was left out.`,
    recalled?.length && `Search recalled ${named(recalled)}.`,
    tooLong?.length && `Too long to include: ${named(tooLong)}.`,
    attachments?.length && `The files of ${named(attachments)} did not fit.`,
    images && "Images were left out: this model does not take them.",
  ].filter(Boolean).join(" ");
}
