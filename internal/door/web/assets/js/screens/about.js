// What every crow is told about the team: its screen, and adding a message to it.

import { sheet, topBar } from "../frame.js";
import { api, messageRoute } from "../lib/api.js";
import { button, field, form, toast } from "../lib/controls.js";
import { confirmThen, dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";

const AUDIENCE = "Every crow of every nest is told this, so everyone who can ask a crow can read it.";

/** What was typed and not saved. It stays out of the browser's storage, which erasing does not reach. */
let unsaved = /** @type {{base: string, now: string} | null} */ (null);

/** @param {Visit} visit */
export async function open({ signal, show }) {
  const read = async () => /** @type {string} */ ((await api("GET", "about", null, { signal })).text);
  let base = unsaved?.base ?? (await read());
  const text = h("textarea", { rows: 8, dir: "auto", oninput: () => (unsaved = text.value === base ? null : { base, now: text.value }) }, unsaved?.now ?? base);

  const take = (/** @type {string} */ stored) => ([base, text.value, unsaved] = [stored, stored, null]);
  async function put() {
    take((await api("PUT", "about", { text: text.value })).text);
  }
  async function save() {
    const now = await read();
    if (now === base) return put().then(() => toast("Saved. The crows are told from their next turn on."));
    const asking = confirmThen("It has been changed meanwhile", "Saving loses what was added since, and brings back what was taken out or erased.", "Save mine anyway", put);
    asking.querySelector(".buttons")?.prepend(button("quiet destroy", "Drop mine, and open that", () => {
      asking.close();
      take(now);
    }));
  }
  show("About the team", topBar("About the team"), sheet(
    h("p", "notice", AUDIENCE),
    form(
      [unsaved && h("p", "hint", "These are your unsaved changes."),
        field("What the crows should always know", text, "Who you are, your words and your rules. “Remember” on a message adds to it; erasing that message takes its lines out again.")],
      h("button", "primary", "Save"),
      save,
    ),
  ));
}

/** @param {Message} message */
export function rememberMessage(message) {
  const text = h("textarea", { rows: 5, required: true, dir: "auto" }, message.body);
  const asking = dialog("modal", "Remember this?", form(
    [h("p", "notice", AUDIENCE), field("Text to remember", text, "It is added to About the team. Erasing the message takes it out again.")],
    h("button", "primary", "Remember for everyone"),
    async () => {
      await api("POST", `${messageRoute(message)}/remember`, { text: text.value });
      asking.close();
      toast("Added to About the team.");
    },
  ));
}
