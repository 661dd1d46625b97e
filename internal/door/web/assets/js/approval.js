// A tool call that waits for the owner's word.

import { api, path, permalink } from "./lib/api.js";
import { button } from "./lib/controls.js";
import { dialog } from "./lib/dialog.js";
import { h } from "./lib/dom.js";
import { excerpt } from "./lib/format.js";
import { icon } from "./lib/icons.js";
import { poll } from "./session.js";

/** How long a card must have stood in one place before a click on it can be meant for it. */
const STILL_MS = 600;

/**
 * @param {Approval} approval
 * @param {() => void} answered
 */
export function approvalCard(approval, answered) {
  const answer = (/** @type {boolean} */ allow) => async () => {
    await api("POST", path`approvals/${approval.id}`, { allow });
    answered();
    await poll();
  };
  const { step, tool, server, text = approval.arguments } = approval;
  const question = step ? ["Accept the draft of ", h("code", null, step), "?"] : ["Run ", h("code", null, tool), " on ", h("b", null, server), "?"];
  return steadied(h(
    "div",
    { class: "approval", role: "group", "aria-label": `Approve ${step ?? tool}` },
    h("p", null, icon("tool"), h("span", null, question)),
    approval.warning && h("p", "note", icon("warning"), approval.warning),
    h("pre", { tabindex: 0 }, revealed(step ? text : withLines(text))),
    h("div", "buttons", button("primary small", "Allow", answer(true)), button("small", "Deny", answer(false))),
  ));
}

/**
 * Spells out the marks that reorder or hide text, which could make one call look like another.
 * @param {string} text
 */
const revealed = (text) => text.replace(/\p{Cf}/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);

/**
 * Breaks the lines in JSON's texts. Their quotation marks stay escaped, so none can pass for another argument.
 * @param {string} json
 */
const withLines = (json) => json.replace(/\\r\\n|\\./g, (escape) => (escape.endsWith("n") ? "\n    " : escape));

/**
 * Has a card ignore the pointer just after it has come or moved: that click was aimed at whatever
 * stood there before. A key acts on the button that has the focus, so it always counts.
 * @param {HTMLElement} card
 */
export function steadied(card) {
  let [where, since] = [NaN, 0];
  function settling() {
    const { bottom } = card.getBoundingClientRect();
    if (!(Math.abs(bottom - where) < 4)) [where, since] = [bottom, performance.now()];
    return card.classList.toggle("settling", performance.now() - since < STILL_MS);
  }
  function look() {
    if (!card.isConnected) return;
    settling();
    requestAnimationFrame(look);
  }
  card.classList.add("settling");
  requestAnimationFrame(look);
  card.addEventListener("click", (event) => (event.detail > 1 || (event.detail > 0 && settling())) && event.stopPropagation(), { capture: true });
  return card;
}

/**
 * Says what became of a finished turn's tool calls.
 * @param {ToolOutcome} outcome
 */
export function toolNote({ tool, state, allowed }) {
  const name = h("code", null, tool);
  if (state === "denied") return h("p", "note", icon("close"), "Denied ", name);
  if (state === "unknown") return h("p", "note", icon("warning"), "Called ", name, ", with an unknown outcome");
  return h("p", "note", icon(state === "failed" ? "warning" : "check"), allowed ? "Allowed " : "Used ", name, state === "failed" && ", which failed");
}

/**
 * Leads to an approval's card: in its thread, or in a dialog if no nest shows that.
 * @param {Approval} approval
 */
export function approvalLink(approval) {
  const title = approval.step ? `${approval.crow}’s draft waits` : `${approval.crow} needs approval`;
  const call = `${approval.step ?? approval.tool} ${excerpt(revealed(approval.text ?? withLines(approval.arguments)).replace(/^\{|\}\s*$|"/g, ""), 80)}`;
  const label = [icon(approval.step ? "flow" : "tool"), h("span", { class: "grow", title: `${call}, in ${approval.nest}` }, h("span", "clip", title), h("small", "clip", call), h("small", "clip", `in ${approval.nest}`))];
  if (!approval.aside) return h("a", { class: "asking", href: permalink(approval.nest, approval.draft ?? approval.thread) }, label);
  return button("asking quiet", label, () => {
    const origin = h("p", "hint", "It was asked by another program or an eval, so no nest shows the request.");
    const asking = dialog("modal", title, origin, approvalCard(approval, () => asking.close()));
  });
}
