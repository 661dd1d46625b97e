// Moving through the log by keyboard. The arrows go from message to message, and Tab enters the
// actions of the one that has the focus, so a long log is not hundreds of Tab stops.
// Ctrl+Shift+O begins a topic from anywhere.

import { complain } from "../lib/controls.js";
import { closest } from "../lib/dom.js";
import { newTopic } from "../topics.js";

/**
 * @param {Room} room
 * @param {HTMLElement} log
 * @param {AbortSignal} signal
 */
export function addKeys(room, log, signal) {
  /** @param {number} tabIndex */
  const setActions = (tabIndex) => (/** @type {Event} */ event) => {
    for (const action of closest(event, "article")?.querySelectorAll(".actions button") ?? []) action.setAttribute("tabindex", String(tabIndex));
  };
  log.addEventListener("focusin", setActions(0));
  log.addEventListener("focusout", setActions(-1));

  document.addEventListener("keydown", (event) => {
    if (event.key?.toLowerCase() !== "o" || !event.shiftKey || !(event.ctrlKey || event.metaKey) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    if (!event.repeat) newTopic(room.nest).catch(complain);
  }, { signal });

  log.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.shiftKey) return;
    const current = closest(event, "article");
    const message = room.log.messages.get(current?.dataset.id ?? "");
    const step = closest(event, "pre") ? 0 : { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step) {
      const all = [...log.querySelectorAll("article")];
      const next = current ? all[all.indexOf(current) + step] : all.at(-1);
      if (next) focus(next);
      else if (step > 0) room.focusComposer();
    } else if (event.key === "Escape") room.focusComposer();
    else if (event.key === "r" && message) room.replyTo(message);
    else return;
    event.preventDefault();
  });
}

/** @param {HTMLElement} log */
export function focusNewest(log) {
  const newest = [...log.querySelectorAll("article")].at(-1);
  if (newest) focus(newest);
}

/** @param {HTMLElement} message */
function focus(message) {
  message.focus({ preventScroll: true });
  message.scrollIntoView({ block: "nearest" });
}
