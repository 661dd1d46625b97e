// What a person can say to a running workflow: their word on a draft, and how to go on.

import { steadied } from "../approval.js";
import { api, path } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { recall, remember } from "../lib/storage.js";
import { poll, session } from "../session.js";

/** In a field the arrows move the caret, and must not reach the log. */
const onkeydown = (/** @type {KeyboardEvent} */ event) => event.key === "Escape" || event.stopPropagation();

/**
 * Each draft waits under an approval of its own, so a card can decide no later one.
 * @param {Room} room
 * @param {string} approval
 * @param {Message} draft
 */
export function confirmCard(room, approval, draft) {
  const key = `note:${session.me.name}:${approval}`;
  const note = h("textarea", { rows: 1, dir: "auto", "aria-label": "What should change", placeholder: "What should change?", onkeydown }, recall(key, ""));
  note.addEventListener("input", () => remember(key, note.value || null));
  const decide = async (/** @type {{allow: boolean, note: string, final?: boolean}} */ decision) => {
    await api("POST", path`approvals/${approval}`, decision);
    remember(key, null);
    room.focusComposer();
    await poll();
  };
  function sendBack() {
    if (note.value.trim()) return decide({ allow: false, note: note.value });
    note.focus();
    throw new Error(`Tell ${draft.author} what should change.`);
  }
  return steadied(h(
    "div",
    { class: "approval", role: "group", "aria-label": `Confirm ${draft.step}` },
    h("p", null, h("b", null, `Is draft ${draft.round} good to go?`)),
    note,
    h(
      "div",
      "buttons",
      button("primary small", [icon("check"), "Confirm"], () => decide({ allow: true, note: note.value })),
      button("small", [icon("reply"), "Send back"], sendBack),
      button("small", "Leave unapproved", () => decide({ allow: false, note: note.value, final: true })),
    ),
  ));
}

/**
 * @param {Room} room
 * @param {Message} root
 */
export function steerForm(room, root) {
  const words = h("input", { dir: "auto", autocomplete: "off", "aria-label": "A note to the crows", placeholder: "A note for what follows", onkeydown });
  function onsubmit(/** @type {Event} */ event) {
    event.preventDefault();
    if (!words.value.trim()) return words.focus();
    room.post({ body: words.value, kind: "say", refers_to: root.msg_id }, []);
    words.value = "";
  }
  return h("form", { class: "steer", onsubmit }, words, h("button", "small", "Steer"));
}
