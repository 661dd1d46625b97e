// Every crow, and the ways to get more.

import { sheet, topBar } from "../frame.js";
import { api, path } from "../lib/api.js";
import { button, complain } from "../lib/controls.js";
import { h, place } from "../lib/dom.js";
import { dropSheet, filePicker } from "../lib/files.js";
import { excerpt, fold } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { crowAvatar, QUILL, tint } from "../lib/who.js";
import { editCrow } from "./crow-editor.js";
import { importCrows } from "./import.js";

/** @param {Visit} visit */
export async function open(visit) {
  if (visit.name || visit.query.has("new")) return editCrow(visit);
  const { signal, show } = visit;
  const cards = h("div", "cards");
  const filter = h("input", { type: "search", "aria-label": "Filter the crows", placeholder: "Filter by name or strength" });

  async function load() {
    /** @type {Crow[]} */
    const crows = (await api("GET", "crows", null, { signal })).crows;
    filter.hidden = crows.length <= 12;
    place(cards, crows.toSorted((a, b) => Number(b.name === QUILL) - Number(a.name === QUILL)).map(card));
  }
  filter.addEventListener("input", () => {
    for (const one of cards.querySelectorAll("a")) one.hidden = !fold(one.textContent).includes(fold(filter.value));
  });
  const adopt = (/** @type {File[]} */ files) => importCrows(files).then(load).catch(complain);
  const picker = filePicker(adopt);

  await load();
  show(
    "Crows",
    topBar("Crows", button("", "Import", () => picker.click()), picker, h("a", { class: "button primary", href: "personas?new" }, icon("plus"), "New crow")),
    sheet(filter, cards, h("p", "hint", "Drop files or a folder here to import them: Markdown, Claude Code subagents, Character Cards, CrewAI agents or CSV.")),
    dropSheet([{ label: "Import as crows", take: adopt }], signal),
  );
}

/** @param {Crow} crow */
const card = ({ name, lens, prompt, strengths, model }) =>
  h(
    "a",
    { class: "card crow tinted", href: path`personas/${name}`, ...tint(name) },
    h("h2", null, crowAvatar(name), h("bdi", "author", name), model && h("span", "tag clip", model)),
    h("p", { dir: "auto" }, excerpt(lens || prompt, 160)),
    h("p", "strengths", excerpt(strengths.join(" · "), 120)),
  );
