// The people who may sign in, and their links.

import { sheet, topBar } from "../frame.js";
import { api, path } from "../lib/api.js";
import { button, complain, copy, field, form, iconButton } from "../lib/controls.js";
import { confirmThen, dialog } from "../lib/dialog.js";
import { h, place } from "../lib/dom.js";
import { list } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { personAvatar } from "../lib/who.js";
import { refresh, session } from "../session.js";
import { nestPicker } from "./picker.js";

/** @param {Visit} visit */
export async function open({ signal, show }) {
  const rows = h("div");

  async function load() {
    /** @type {[{people: Person[]}, unknown]} */
    const [{ people }] = await Promise.all([api("GET", "people", null, { signal }), refresh()]);
    place(rows, people.length ? h("ul", "rows card", people.map(row)) : h("p", "card", "So far it is just you and the crows."));
  }

  /** @param {Person} person */
  const row = ({ name, nests, added_at: added }) =>
    h(
      "li",
      null,
      personAvatar(name),
      h("div", "grow", h("bdi", "author", name), h("p", "hint", `${nests.length ? `In ${list(nests)}` : "In no nest yet"} · added ${new Date(added).toLocaleDateString()}`)),
      iconButton("settings", `Nests of ${name}`, () => chooseNests(name, nests, load)),
      iconButton("link", `New link for ${name}`, () =>
        confirmThen(`Give ${name} a new link?`, "The old one stops working, and they are signed out everywhere. They keep their nests.", "Replace the link", async () => {
          showLink(name, (await api("POST", path`people/${name}/token`)).link);
        })),
      iconButton("erase", `Remove ${name}`, () =>
        confirmThen(`Remove ${name}?`, "Their link stops working at once, in open tabs too. Their messages stay.", "Remove", async () => {
          await api("DELETE", path`people/${name}`);
          await load();
        })),
    );

  await load();
  show(
    "People",
    topBar("People", button("primary", [icon("plus"), "Add a person"], () => addPerson(load))),
    sheet(
      h("p", "lede", "A person reads, posts and pins in the nests that you let them into. Crows, nests, tools and usage stay yours."),
      rows,
    ),
  );
}

/**
 * @param {string} person
 * @param {string[]} current
 * @param {() => Promise<void>} done
 */
function chooseNests(person, current, done) {
  const nests = nestPicker(session.nests.filter(({ name }) => current.includes(name)));
  const asking = dialog("modal", `Nests of ${person}`, form(nests.element, h("button", "primary", "Save"), async () => {
    await api("PATCH", path`people/${person}`, nests.homes());
    asking.close();
    await done();
  }));
}

/** @param {() => Promise<void>} done */
function addPerson(done) {
  const name = h("input", { required: true, autofocus: true, autocomplete: "off", dir: "auto" });
  const nests = nestPicker([]);
  const asking = dialog("modal", "Add a person", form([field("Name", name), nests.element], h("button", "primary", "Add"), async () => {
    const added = await api("POST", "people", { name: name.value.trim(), nests: nests.homes().add_nests });
    asking.close();
    showLink(added.name, added.link);
    await done().catch(complain);
  }));
}

/**
 * @param {string} name
 * @param {string} link
 */
function showLink(name, link) {
  const text = h("input", { readonly: true, value: link, autofocus: true, onfocus: () => text.select() });
  const local = /^(localhost|127\.|\[::1\])/.test(new URL(link).hostname);
  dialog("modal", `${name}’s sign-in link`, form(
    [
      field("Link", text, `It is shown only this once. Whoever has it is signed in as ${name}, so send it privately, and try it only in a private window.`),
      local && h("p", "notice", "This address works only on this computer. For others to reach Crows, put it behind a proxy and set CROWS_PUBLIC_URL."),
    ],
    h("button", "primary", icon("copy"), "Copy link"),
    () => copy(link, "Link"),
  ));
}
