// Making a nest, and changing one.

import { api, nestAddress, nestRoute } from "../lib/api.js";
import { button, changes, field, form } from "../lib/controls.js";
import { confirmThen, dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { crowAvatar, personAvatar, QUILL } from "../lib/who.js";
import { go } from "../router.js";
import { refresh } from "../session.js";
import { neededBy, saveIfSure } from "./dependents.js";
import { picker } from "./picker.js";
import { unattended } from "./unattended.js";

/** A new nest starts with every crow, unless there are more than this. */
const HANDFUL = 8;

/** @param {Nest} [nest] Without one, it makes one. */
export async function editNest(nest) {
  const open = new AbortController();
  /** @type {[{crows: Crow[]}, {people: Person[]}, Child]} */
  const [all, { people: everyone }, lists] = await Promise.all([api("GET", "crows"), api("GET", "people"), nest && unattended(nest, open.signal)]);
  const crows = all.crows.filter((crow) => crow.name !== QUILL);

  const name = h("input", { required: true, value: nest?.name, autofocus: !nest, autocomplete: "off", dir: "auto" });
  const brief = h("textarea", { rows: 3, dir: "auto" }, nest?.brief);
  const quiet = h("input", { type: "checkbox", role: "switch", checked: nest?.quiet });
  const handoffs = h("input", { type: "checkbox", role: "switch", checked: nest?.handoffs });
  const members = picker(
    "Crows",
    crows.map((crow) => ({ name: crow.name, avatar: crowAvatar(crow.name), about: crow.strengths.join(", ") })),
    nest?.members ?? (crows.length > HANDFUL ? [] : crows.map((crow) => crow.name)),
  );
  const people = picker("People", everyone.map((person) => ({ name: person.name, avatar: personAvatar(person.name) })), nest?.people ?? []);

  const read = () => ({ name: name.value.trim(), brief: brief.value, quiet: quiet.checked, handoffs: handoffs.checked });
  const opened = read();

  async function create() {
    const made = await api("POST", "nests", { ...read(), members: members.chosen(), people: people.chosen() });
    editor.close();
    await go(nestAddress(made));
  }

  /** @param {Nest} changed */
  async function save(changed) {
    await api("PATCH", nestRoute(changed.id), {
      ...changes(opened, read()),
      add_members: members.added(),
      remove_members: members.removed(),
      add_people: people.added(),
      remove_people: people.removed(),
    });
    editor.close();
    await refresh();
  }

  /** @param {Nest} doomed */
  const remove = (doomed) =>
    confirmThen(`Delete ${doomed.name}?`, `Its ${count(doomed.last_seq, "message")}, files and traces go for good. The crows stay.`, "Delete", async () => {
      await api("DELETE", nestRoute(doomed.id));
      document.querySelectorAll("dialog").forEach((one) => one.close());
      await refresh();
    });

  const editor = dialog("modal", nest ? "Nest settings" : "New nest", form(
    [
      field("Name", name),
      field("Brief", brief, "What this nest is for. Every crow reads it, every time."),
      members.element,
      people.element,
      h("label", "switch", quiet, h("span", null, "Quiet", h("small", null, "Crows answer only when they are mentioned or replied to."))),
      h("label", "switch", handoffs, h("span", null, "Handoffs", h("small", null, "A crow that is asked directly may pass the work to another."))),
      lists,
    ],
    [nest && button("quiet destroy", "Delete nest", () => remove(nest)), h("button", "primary", nest ? "Save" : "Create")],
    async () => {
      if (!nest) return create();
      const needed = await Promise.all(members.removed().map((crow) => neededBy({ crow }, [nest.name])));
      return saveIfSure(needed.join(""), () => save(nest));
    },
  ));
  editor.addEventListener("close", () => open.abort());
}
