// Editing a message of one's own.

import { api, messageRoute, nestRoute, newKey } from "../lib/api.js";
import { button, field, form } from "../lib/controls.js";
import { dialog } from "../lib/dialog.js";
import { composing, h } from "../lib/dom.js";
import { upload } from "../lib/files.js";
import { QUILL } from "../lib/who.js";

/**
 * @param {Room} room
 * @param {Message} old
 */
export function editMessage(room, old) {
  const box = h("textarea", { required: true, rows: 5, dir: "auto" }, old.body);
  const files = (old.attachments ?? []).map(({ name }) => ({ name, kept: h("input", { type: "checkbox", checked: true }) }));
  // Sending the same words twice, as after a lost reply, makes one edit.
  let key = newKey();

  async function save() {
    const attachments = await Promise.all(files.flatMap(({ name, kept }, n) => (kept.checked ? fetchFile(old, name, n).then(upload) : [])));
    const documents = old.documents?.filter((path) => box.value.includes(`#${path}`) || !old.body.includes(`#${path}`));
    const post = { ...addressOf(old, box.value), body: box.value, documents, replaces: old.msg_id, attachments };
    await api("POST", `${nestRoute(room.id)}/messages`, post, { headers: { "Idempotency-Key": key } });
    editing.close();
    room.showNewest(old);
  }

  const editor = form(
    [
      field("Your message", box, "The old one and its answers stay as an earlier version, and leave later prompts."),
      files.length > 0 && h("fieldset", null, h("legend", null, "Files to keep"), h("div", "picks", files.map(({ name, kept }) => h("label", "pick", kept, h("bdi", null, name))))),
    ],
    [button("", "Cancel", () => editing.close()), h("button", "primary", "Save and send")],
    save,
  );
  editor.addEventListener("input", () => (key = newKey()));
  box.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || composing(event) || matchMedia("(pointer: coarse)").matches) return;
    event.preventDefault();
    editor.requestSubmit();
  });
  const editing = dialog("modal", "Edit your message", editor);
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
}

/**
 * Gives what decided who answers the old message, other than its words.
 * @param {Message} old
 * @param {string} body
 */
function addressOf({ kind, mode, to, invited, rounds, verdict, choices, steps, body: before }, body) {
  if (mode === "conspiracy") return { mode, invited, rounds, verdict, choices };
  if (mode === "workflow") return { mode, steps };
  if (before.includes("@") || body.includes("@")) return {};
  return kind === "say" ? { kind } : { to: to === QUILL ? undefined : to };
}

/**
 * @param {Message} message
 * @param {string} name
 * @param {number} n
 */
async function fetchFile(message, name, n) {
  const response = await fetch(`api/v1/${messageRoute(message)}/attachments/${n}`).catch(() => null);
  if (!response?.ok) throw new Error(`${name} could not be fetched. Try again, or leave it out.`);
  return new File([await response.blob()], name);
}
