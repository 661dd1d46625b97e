// Connecting a model. No provider is contacted until a button says so.

import { sheet, topBar } from "../frame.js";
import { api, path, reason } from "../lib/api.js";
import { button, field, form, toast } from "../lib/controls.js";
import { h, place } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { go } from "../router.js";
import { refresh, session } from "../session.js";

/** @param {Visit} visit */
export async function open({ signal, show }) {
  /** @type {Providers} */
  const listing = await api("GET", "providers", null, { signal });
  const { providers, editable } = listing;
  const first = session.nests[0];
  show("Model", topBar("Model"), sheet(h(
    "div",
    "narrow",
    providers.length > 0
      ? [h("h2", null, "Connected"), h("ul", "rows card", providers.map(connected))]
      : [h("h2", "title", "Give the crows a voice"), h("p", "lede", "They need a model to think with: a vendor’s, or one that runs on your own computer.")],
    editable
      ? [providers.length > 0 && h("h2", null, "Change the default"), connectForm(listing)]
      : h("p", "notice", "Providers are set in each server’s own crows.yaml or variables, so that servers which share a database agree. Change them there, and restart."),
    !providers.length && first && h("a", { href: path`nests/${first.name}` }, "Look around first"),
  )));
}

/**
 * @param {Providers["providers"][number]} provider
 * @param {number} i
 */
const connected = ({ name, model, base_url: url, has_key: hasKey }, i) =>
  h("li", null, icon("plug"), h("div", "grow", h("b", null, model || name), h("p", "hint", [name, url, hasKey && "has a key"].filter(Boolean).join(" · "))), i === 0 && h("span", "tag", "default"));

/** @param {Providers} listing */
function connectForm({ presets, providers: [current] }) {
  let preset = presets.find(({ name }) => name === current?.preset) ?? presets[0];
  const url = h("input", { type: "url", required: true, value: current?.base_url ?? preset.base_url, spellcheck: "false" });
  const key = h("input", { type: "password", autocomplete: "new-password" });
  const model = h("input", { required: true, value: current?.model, spellcheck: "false", autocomplete: "off" });
  const offered = h("div", { class: "offered", role: "group", "aria-label": "Its models" });
  const outcome = h("div", { role: "status" });
  /** @type {string[]} */
  let models = [];

  const settings = () => ({ preset: preset.name, base_url: url.value.trim(), api_key: key.value.trim(), model: model.value.trim() });

  function draw() {
    key.placeholder = preset.needs_key ? "Paste it here" : "Usually none";
    if (current?.has_key && url.value === current.base_url) key.placeholder = "Leave empty to keep the present key";
    const typed = models.includes(model.value) ? "" : model.value.toLowerCase();
    place(offered, models.filter((name) => name.toLowerCase().includes(typed)).map((name) => {
      const choice = button("small", name, () => {
        model.value = name;
        model.focus();
        draw();
      });
      choice.ariaPressed = String(name === model.value);
      return choice;
    }));
  }

  /** @param {Providers["presets"][number]} chosen */
  function choose(chosen) {
    preset = chosen;
    url.value = chosen.base_url;
    // One vendor's key must not be sent to the next.
    key.value = model.value = "";
    models = [];
    place(outcome);
    draw();
  }

  /** @param {() => Promise<string>} work */
  const reporting = (work) => async () => {
    place(outcome);
    try {
      place(outcome, h("p", "success", icon("check"), await work()));
    } catch (error) {
      place(outcome, h("p", "problem", reason(error)));
    }
  };
  const listModels = reporting(async () => {
    models = (await api("POST", "providers/models", settings())).models;
    if (models.length === 1) [model.value] = models;
    draw();
    return `It offers ${count(models.length, "model")}.`;
  });
  const test = reporting(async () => {
    await api("POST", "providers/test", settings());
    return `${model.value} answered.`;
  });

  const element = form(
    [
      h("fieldset", null, h("legend", null, "Provider"), h("div", "presets", presets.map((one) =>
        h("label", null, h("input", { type: "radio", name: "preset", checked: one === preset, onchange: () => choose(one) }), one.title)))),
      field("Base URL", url),
      field("API key", key, "It is saved in crows.yaml on the server, and never shown again."),
      h("div", "with-button", field("Model", model), button("", "List its models", listModels)),
      offered,
      outcome,
    ],
    [button("", "Test", test), h("button", "primary", "Save and use")],
    async () => {
      place(outcome);
      await api("PUT", "providers/default", settings());
      await refresh();
      toast(`The crows now think with ${model.value}.`);
      await go("./");
    },
  );
  element.classList.add("card");
  element.addEventListener("input", draw);
  draw();
  return element;
}
