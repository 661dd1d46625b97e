// A crow's stated reason for giving no answer.

import { toolNote } from "../approval.js";
import { waysThrough } from "../documents/offers.js";
import { api, messageRoute } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { session } from "../session.js";
import { article, body } from "./message.js";
import { prose } from "./prose.js";
import { reasoning } from "./reasoning.js";

/** @type {Record<string, string>} */
const headings = {
  unknown_crow: "No such crow",
  bad_relay: "The relay failed",
  bad_plan: "No sound plan",
  no_model: "No model",
  model_error: "The model failed",
  refused: "The model declined",
  empty_reply: "The model said nothing",
  timeout: "Out of time",
  too_long: "Too long for the model",
  budget: "Over budget",
  hop_limit: "Too many handoffs",
  cancelled: "Stopped",
};

/**
 * @param {Room} room
 * @param {Message} message
 * @param {{retried: boolean, mayRetry: boolean}} state
 */
export function stall(room, message, { retried, mayRetry }) {
  async function retry() {
    await api("POST", `${messageRoute(message)}/retry`);
    room.focusComposer();
  }
  const { me } = session;
  const ways = !retried && waysThrough(room, message);
  const partial = message.partial_html && h("div", "prose partial", prose(message.partial_html));
  return article(room, message, retried ? "stall retried" : "stall", message.tools?.map(toolNote), reasoning(message), partial, h(
    "div",
    "stall-card",
    h("p", "stall-heading", icon("warning"), headings[message.stall ?? ""] ?? "No answer", retried && h("span", "tag", "retried")),
    body(room, message),
    ways && h("div", "buttons", ways),
    !retried && mayRetry && h(
      "div",
      "buttons",
      button("small", [icon("retry"), "Retry"], retry),
      message.stall === "no_model" && me.owner && h("a", { class: "button small", href: "model" }, "Connect a model"),
    ),
  ));
}
