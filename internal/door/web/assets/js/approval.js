// A tool call that waits for the owner's word.

import { api, path, permalink } from "./lib/api.js";
import { button } from "./lib/controls.js";
import { dialog } from "./lib/dialog.js";
import { h } from "./lib/dom.js";
import { icon } from "./lib/icons.js";
import { poll } from "./session.js";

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
  // Marks that reorder or hide text could make one call look like another.
  const shown = approval.arguments.replace(/\p{Cf}/gu, (mark) => `\\u{${mark.codePointAt(0)?.toString(16)}}`);
  return h(
    "div",
    { class: "approval", role: "group", "aria-label": `Approve ${approval.tool}` },
    h("p", null, icon("tool"), h("span", null, "Run ", h("code", null, approval.tool), " on ", h("b", null, approval.server), "?")),
    h("pre", { tabindex: 0 }, shown),
    h("div", "buttons", button("primary small", "Allow", answer(true)), button("small", "Deny", answer(false))),
  );
}

/**
 * Leads to an approval's card: in its thread, or in a dialog if no nest shows that.
 * @param {Approval} approval
 */
export function approvalLink(approval) {
  const title = `${approval.crow} needs approval`;
  const label = [icon("tool"), h("span", "clip", title)];
  if (!approval.aside) return h("a", { class: "asking", href: permalink(approval.nest, approval.thread) }, label);
  return button("asking quiet", label, () => {
    const origin = h("p", "hint", "It was asked by another program or an eval, so no nest shows the request.");
    const asking = dialog("modal", title, origin, approvalCard(approval, () => asking.close()));
  });
}
