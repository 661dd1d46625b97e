// What a model thought before it answered, folded away.

import { api, messageRoute, reason } from "../lib/api.js";
import { h } from "../lib/dom.js";

const block = () => h("details", "reasoning", h("summary", null, "Reasoning"), h("p", { class: "plain", dir: "auto", tabindex: 0, "aria-live": "off" }));

/**
 * The block of a stored message. Its text is fetched when it is first opened.
 * @param {Message} message
 */
export function reasoning(message) {
  if (!message.reasoned || message.erased) return false;
  const details = block();
  const text = /** @type {HTMLElement} */ (details.lastChild);
  let fetched = false;
  details.addEventListener("toggle", async () => {
    if (!details.open || fetched) return;
    try {
      text.textContent = (await api("GET", `${messageRoute(message)}/reasoning`)).text;
      fetched = true;
    } catch (error) {
      text.textContent = reason(error);
    }
  });
  return details;
}

/**
 * The block of an open turn, which stays as the reader left it while its text grows.
 * @param {import("../lib/dom.js").Parts} parts
 * @param {import("./log.js").Turn} turn
 */
export function liveReasoning(parts, { id, reasoning: thought }) {
  if (!thought) return false;
  const details = parts.get(`${id} reasoning`, null, block);
  const text = /** @type {HTMLElement} */ (details.lastChild);
  const following = text.scrollHeight - text.scrollTop - text.clientHeight < 24;
  if (text.textContent !== thought) text.textContent = thought;
  if (following) text.scrollTop = text.scrollHeight;
  return details;
}
