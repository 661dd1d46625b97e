// Writing a crow, beside the exact prompt that it will get.

import { sheet, topBar } from "../frame.js";
import { api, path, reason } from "../lib/api.js";
import { button, changes, field, form, select, toast } from "../lib/controls.js";
import { confirmThen } from "../lib/dialog.js";
import { debounced, h } from "../lib/dom.js";
import { commaList } from "../lib/format.js";
import { recall, remember } from "../lib/storage.js";
import { QUILL } from "../lib/who.js";
import { go } from "../router.js";
import { lastNest, refresh, session } from "../session.js";
import { neededBy, saveIfSure } from "./dependents.js";
import { idOf, nestPicker, picker } from "./picker.js";

/** @typedef {Providers & {servers: string[]}} Equipment What this server can give a crow. */

/** @type {Record<string, string>} */
const BUILT_IN = { documents: "searches the nest’s documents", tables: "queries tables", files: "makes and edits files", web: "searches and reads the web" };

/** @param {Visit} visit With no name, it makes a crow. */
export async function editCrow({ name: asked, signal, show }) {
  /** @type {[Crow, Providers, {servers: string[]}]} */
  const [stored, providers, tools] = await Promise.all([
    asked ? api("GET", path`crows/${asked}`, null, { signal }) : { name: "", prompt: "", strengths: [] },
    api("GET", "providers", null, { signal }),
    api("GET", "tools", null, { signal }),
  ]);
  const equipment = { ...providers, ...tools };
  // A prompt is too much work to lose to a stray click, so unsaved changes are kept.
  const draftKey = `crow:${stored.name}`;
  const unsaved = recall(draftKey, /** @type {Partial<Crow & import("./picker.js").Homes> | null} */ (null));
  const opened = crowFields(stored, null, equipment).read();
  const { fields, read } = crowFields(stored, unsaved, equipment);
  const homes = session.nests.filter((nest) => nest.members.includes(stored.name));
  const last = lastNest();
  const nests = nestPicker(homes, unsaved ?? { add_nests: !asked && last ? [idOf(last)] : [] });
  const preview = promptPreview(read, (stored.name === QUILL ? session.nests : homes)[0]?.name);

  async function leave() {
    remember(draftKey, null);
    await refresh();
    await go("personas");
  }

  async function save() {
    const { temperature, ...changed } = changes(opened, read());
    const { name } = await (asked
      ? api("PATCH", path`crows/${stored.name}?check=true`, { ...changed, ...nests.homes(), ...(temperature === null ? { default_temperature: true } : { temperature }) })
      : api("POST", "crows?check=true", { ...read(), temperature: temperature ?? undefined, nests: nests.homes().add_nests }));
    await leave();
    toast(`${name} is saved.`);
  }

  const remove = async () =>
    confirmThen(`Delete ${stored.name}?`, `It leaves every nest, and any answer that it still owes stalls. Its old messages stay.${await neededBy({ crow: stored.name })}`, "Delete", async () => {
      await api("DELETE", path`crows/${stored.name}`);
      await leave();
    });

  const editor = form(
    [unsaved && h("p", "notice", "These are your unsaved changes. Cancel drops them."), fields, stored.name !== QUILL && nests.element],
    [asked && stored.name !== QUILL && button("quiet destroy", "Delete crow", remove), button("", "Cancel", leave), h("button", "primary", "Save")],
    async () => saveIfSure(asked && nests.removed().length ? await neededBy({ crow: stored.name }, nests.removed()) : "", save),
  );
  editor.addEventListener("input", () => {
    remember(draftKey, { ...changes(opened, read()), ...nests.homes() });
    preview.update();
  });
  const title = stored.name || "New crow";
  show(title, topBar([h("a", { href: "personas" }, "Crows"), " / ", title]), sheet(h("div", "split", editor, preview.element)));
  preview.update();
}

/**
 * @param {Crow} stored
 * @param {Partial<Crow> | null} unsaved
 * @param {Equipment} equipment
 */
function crowFields(stored, unsaved, { providers, servers }) {
  const crow = { ...stored, ...unsaved };
  const isNew = !stored.name;
  const name = h("input", { required: true, value: crow.name, autocomplete: "off", dir: "auto" });
  const prompt = h("textarea", { required: true, rows: 8, dir: "auto" }, crow.prompt);
  const lens = h("textarea", { rows: 2, dir: "auto" }, crow.lens);
  const strengths = h("textarea", { rows: 1, dir: "auto" }, crow.strengths.join(", "));
  const model = h("input", { value: crow.model });
  const temperature = h("input", { type: "number", min: 0, max: 2, step: "any", value: crow.temperature, placeholder: "The model’s" });
  const tools = toolFields(crow.tools ?? [], servers);
  const named = [...providers.map((one) => one.name), ...(crow.provider ? [crow.provider] : [])];
  const provider = select({ "": "The default", ...Object.fromEntries(named.map((one) => [one, one])) });
  provider.value = crow.provider ?? "";
  const showDefaultModel = () => (model.placeholder = providers.find((one) => !provider.value || one.name === provider.value)?.model ?? "");
  provider.addEventListener("input", showDefaultModel);
  showDefaultModel();
  const effort = select({ "": "The model’s", none: "None", minimal: "Minimal", low: "Low", medium: "Medium", high: "High", xhigh: "Extra high", max: "Most" });
  effort.value = crow.effort ?? "";
  const isQuill = stored.name === QUILL;

  return {
    fields: [
      !isQuill && field("Name", name, !isNew && "Under a new name it keeps its nests, workflows and past answers."),
      field("Prompt", prompt, "Who this crow is, and how it works."),
      !isQuill && field("Lens", lens, "Its angle in a conspiracy."),
      !isQuill && field("Strengths", strengths, "Separated by commas. Quill hands out work by them, and conspiracies invite by them."),
      h("div", "row", field("Provider", provider), field("Model", model), field("Temperature", temperature), field("Effort", effort)),
      !isQuill && tools.elements,
    ],
    /** @returns {Crow} */
    read: () => ({
      name: name.value.trim(),
      prompt: prompt.value,
      lens: lens.value,
      // An imported strength may be a sentence with commas of its own.
      strengths: strengths.value === strengths.defaultValue ? crow.strengths : commaList(strengths.value),
      provider: provider.value,
      model: model.value.trim(),
      temperature: temperature.value ? temperature.valueAsNumber : null,
      effort: effort.value,
      tools: tools.read(),
    }),
  };
}

/**
 * @param {string[]} granted
 * @param {string[]} servers
 */
function toolFields(granted, servers) {
  const whole = picker("Tools", servers.map((name) => ({ name, about: BUILT_IN[name] })), granted.filter((name) => servers.includes(name)));
  const single = h("input", { value: granted.filter((name) => !servers.includes(name)).join(", "), placeholder: "wiki/search", autocomplete: "off", autocapitalize: "off" });
  return {
    elements: [whole.element, field("Single tools", single, "As server/tool, separated by commas. More servers come from mcpServers in crows.yaml.")],
    read: () => [...whole.chosen(), ...commaList(single.value)],
  };
}

/**
 * @param {() => Crow} read
 * @param {string | undefined} home
 */
function promptPreview(read, home) {
  const text = h("pre", { tabindex: 0 });
  const nest = select({ "": "No nest", ...Object.fromEntries(session.nests.map(({ name }) => [name, name])) });
  const mode = select({ direct: "Alone", murder: "In a murder", conspiracy: "In a conspiracy" });
  nest.value = home ?? "";

  const update = debounced(150, async (signal) => {
    const crow = read();
    const filled = { ...crow, temperature: undefined, name: crow.name || "Nameless", prompt: crow.prompt.trim() ? crow.prompt : "(its prompt)" };
    try {
      text.textContent = (await api("POST", "prompt-preview", { crow: filled, nest: nest.value, mode: mode.value }, { signal })).system;
    } catch (error) {
      if (!signal.aborted) text.textContent = reason(error);
    }
  });
  const element = h("section", { class: "preview", oninput: update }, h("h2", null, "The exact system prompt"), h("div", "row", field("In the nest", nest), field("Asked", mode)), text);
  return { element, update };
}
