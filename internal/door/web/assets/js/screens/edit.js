// Editing a message of one's own.

import { api, nestRoute, newKey } from "../lib/api.js";
import { button, field, form } from "../lib/controls.js";
import { dialog } from "../lib/dialog.js";
import { composing, h } from "../lib/dom.js";
import { uploadAgain } from "../lib/files.js";
import { QUILL } from "../lib/who.js";
import { planLine } from "../nest/plan.js";

/**
 * @param {Room} room
 * @param {Message} old
 */
export function editMessage(room, old) {
  const box = h("textarea", { required: true, rows: 5, dir: "auto" }, old.body);
  const files = (old.attachments ?? []).map(({ name }) => ({ name, kept: h("input", { type: "checkbox", checked: true }) }));
  // Only a saved workflow still has the places where its inputs go.
  const inputs = Object.entries(old.workflow ? (old.inputs ?? {}) : {}).map(([name, value]) => /** @type {const} */ ([name, h("textarea", { rows: 1, dir: "auto" }, value)]));
  const post = () => ({
    ...addressOf(old, box.value),
    ...(inputs.length > 0 && { inputs: Object.fromEntries(inputs.map(([name, input]) => [name, input.value])) }),
    body: box.value,
    documents: old.documents?.filter((path) => box.value.includes(`#${path}`) || !old.body.includes(`#${path}`)),
    replaces: old.msg_id,
  });
  const keptFiles = () => Promise.all(files.flatMap(({ kept }, n) => (kept.checked ? uploadAgain(old, n) : [])));
  const plan = planLine(room, () => ({ ...post(), attachments: old.mode === "workflow" ? files.flatMap(({ name, kept }) => (kept.checked ? { name, data: "" } : [])) : undefined }), keptFiles);
  // Sending the same words twice, as after a lost reply, makes one edit.
  let key = newKey();

  async function save() {
    const attachments = await keptFiles();
    await api("POST", `${nestRoute(room.id)}/messages`, { ...post(), attachments }, { headers: { "Idempotency-Key": key } });
    editing.close();
    room.showNewest(old);
  }

  const editor = form(
    [
      field("Your message", box, "The old one and its answers stay as an earlier version, and leave later prompts."),
      plan.element,
      inputs.map(([name, input]) => field(name, input)),
      files.length > 0 && h("fieldset", null, h("legend", null, "Files to keep"), h("div", "picks", files.map(({ name, kept }) => h("label", "pick", kept, h("bdi", null, name))))),
    ],
    [button("", "Cancel", () => editing.close()), h("button", "primary", "Save and send")],
    save,
  );
  editor.addEventListener("input", () => {
    key = newKey();
    plan.update();
  });
  plan.update();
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
 * @returns {Partial<Post> & Pick<Message, "to" | "steps">}
 */
function addressOf({ kind, mode, to, invited, rounds, verdict, choices, workflow, steps, inputs, body: before }, body) {
  const everyone = /^[\s*_]*[@＠](all|everyone)(?![\p{L}\p{N}])/iu;
  if (mode === "conspiracy" && (everyone.test(body) || !everyone.test(before))) return { mode, invited, rounds, verdict, choices };
  if (mode === "workflow") return workflow ? { workflow } : { mode, steps, inputs };
  if (before.includes("@") || body.includes("@")) return {};
  return kind === "say" ? { kind } : { to: to === QUILL ? undefined : to };
}
