// What can be done with a draft once its run has ended: having it revised, and going through its versions.

import { api, messageRoute } from "../lib/api.js";
import { button, field, form } from "../lib/controls.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { count, list } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { attachments } from "../nest/message.js";
import { prose } from "../nest/prose.js";
import { changes } from "./changes.js";
import { needs } from "./graph.js";
import { isDraft } from "./run.js";

/** @import {RunView} from "./view.js" */

/**
 * Gives the buttons under the newest draft of a step, or of one of its items.
 * @param {RunView} view
 * @param {Message} draft
 * @param {Message[]} said All that its step has said of that item.
 */
export function draftButtons(view, draft, said) {
  const { thread, run, room } = view;
  const { root } = thread.thread;
  const versions = said.filter((message) => isDraft(message) && !message.erased);
  const mayRevise = thread.mine && !root.erased && !run.request.erased && !room.log.replacement(root);
  return view.parts.get(`${draft.msg_id} buttons`, [mayRevise, versions.length, said.length], () => h(
    "div",
    "buttons",
    mayRevise && button("small", [icon("edit"), "Revise"], () => revise(view, draft)),
    button("small", [icon("download"), "Download as"], async () => (await import("../screens/files.js")).downloadAs(draft)),
    versions.length > 1 && button("small", count(versions.length, "version"), () => showVersions(view, versions, said, mayRevise)),
  ));
}

/**
 * @param {RunView} view
 * @param {Message} draft
 */
function revise({ run, room }, draft) {
  const note = h("textarea", { rows: 3, dir: "auto", required: true });
  const again = [draft.step];
  for (const { step } of run.progress.values()) if (needs(step, run.steps).some((id) => again.includes(id))) again.push(step.id);
  const hint = `${draft.author} writes it again${again.length > 1 ? `, and then ${list(again.slice(1).map(String))} will run again` : ""}. This version is kept.`;
  const asking = dialog("modal", `Revise draft ${draft.round}`, form(field("What should change?", note, hint), h("button", "primary", "Revise"), async () => {
    await api("POST", `${messageRoute(draft)}/revise`, { note: note.value });
    asking.close();
    room.focusComposer();
  }));
  note.focus();
}

/**
 * Shows each version, the newest first, with the note that led to it and what it changed.
 * @param {RunView} view
 * @param {Message[]} versions
 * @param {Message[]} said
 * @param {boolean} mayRevise
 */
function showVersions(view, versions, said, mayRevise) {
  const drawer = dialog("drawer", "Versions", versions.map((draft, n) => {
    const note = said.findLast((other) => other.seq < draft.seq && other.seq > (versions[n - 1]?.seq ?? Infinity) && (other.review ?? other.confirmation) === "revise");
    const before = versions.find(({ round }) => round === note?.round) ?? versions[n - 1];
    const goOn = () => {
      drawer.close();
      revise(view, draft);
    };
    return h(
      "section",
      "version",
      h("h3", null, `Draft ${draft.round}`, before && h("small", null, ` from draft ${before.round}`)),
      note && !note.erased && h("blockquote", { dir: "auto" }, h("b", null, note.author), " ", note.body.replace(/\s*REVIEW:.*$/i, "")),
      before ? changes(before.body, draft.body) : h("div", "prose", prose(draft.html ?? "")),
      h("div", "files", attachments(draft), mayRevise && button("quiet small", `Revise draft ${draft.round}`, goOn)),
    );
  }).reverse());
}
