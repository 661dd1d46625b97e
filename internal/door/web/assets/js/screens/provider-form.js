// The form for one provider. It is saved once the provider has answered.

import { api, path } from "../lib/api.js";
import { button, field, form, toast } from "../lib/controls.js";
import { h, place } from "../lib/dom.js";
import { count, fold } from "../lib/format.js";
import { changed, labelOf, setting, Trial } from "./settings.js";

const detailKeys = ["context_tokens", "max_reply_tokens", "max_in_flight", "requests_per_minute", "temperature", "api"];

/**
 * Gives the variables and flags that would follow the default to another provider.
 * @param {Providers} listing
 */
export const defaultFixedBy = ({ fixed }) => Object.entries(fixed).flatMap(([key, name]) => (key === "temperature" ? [] : [name]));

/**
 * @param {Providers} listing
 * @param {Provider | null} old The one to edit.
 * @param {AbortSignal} left
 * @param {() => Promise<unknown>} saved
 */
export function providerForm(listing, old, left, saved) {
  const { presets, providers } = listing;
  const isFirst = !providers.length;
  const fixed = isFirst || old === providers[0] ? listing.fixed : {};
  const written = old ? listing.details[old.name] : {};
  let preset = presets.find(({ name }) => name === old?.preset) ?? presets[0];
  /** @type {string[]} */
  let models = [];

  const name = setting(old?.name ?? freeName(preset.name, providers), { required: true, maxlength: 64 });
  const url = setting(old?.base_url, { type: "url", required: true, placeholder: "https://…", disabled: !!fixed.base_url });
  const key = setting("", { type: "password", autocomplete: "new-password", disabled: !!fixed.api_key });
  const model = setting(old?.model, { required: !old || !!old.model, disabled: !!old && !!fixed.model });
  const details = Object.fromEntries(detailKeys.map((one) => [one, setting(written[one], { ...(one === "api" ? { placeholder: "chat or responses" } : { inputmode: "decimal" }), disabled: !!fixed[one] })]));
  const asDefault = h("input", { type: "checkbox", role: "switch" });
  const offered = h("div", { class: "offered", role: "group", "aria-label": "Its models" });
  const trial = new Trial(left);
  url.value ||= preset.base_url;

  const settings = () => ({
    name: name.value.trim(),
    ...(preset.name !== old?.preset && { preset: preset.name }),
    ...changed({ base_url: url, api_key: key, model }),
    // A typed key is for the address beside it, whatever another tab has saved since.
    ...((key.value || preset.name !== old?.preset) && !url.disabled && { preset: preset.name, base_url: url.value.trim() }),
    details: changed(details),
    default: isFirst || asDefault.checked,
  });

  function draw() {
    key.placeholder = preset.needs_key ? "Paste it here" : "Usually none";
    if (old?.has_key) key.placeholder = url.value === old.base_url ? "Leave empty to keep the present key" : "A new address needs the key again";
    const typed = models.includes(model.value) ? "" : model.value.toLowerCase();
    place(offered, models.filter((one) => one.toLowerCase().includes(typed)).map((one) => {
      const choice = button("small", one, () => {
        model.value = one;
        model.focus();
        trial.clear();
        draw();
      });
      choice.ariaPressed = String(one === model.value);
      return choice;
    }));
  }

  /** @param {Providers["presets"][number]} chosen */
  function choose(chosen) {
    if (!old && name.value === freeName(preset.name, providers)) name.value = freeName(chosen.name, providers);
    preset = chosen;
    url.value = chosen.base_url;
    // One vendor's key must not be sent to the next.
    key.value = "";
    if (!model.disabled) model.value = "";
    models = [];
    draw();
  }

  const listModels = () => trial.run(async (signal) => {
    models = (await api("POST", "providers/models", settings(), { signal })).models;
    if (models.length === 1) [model.value] = models;
    draw();
    return `It offers ${count(models.length, "model")}.`;
  });
  const test = () => trial.run(async (signal) => {
    await api("POST", "providers/test", settings(), { signal });
    return `${model.value || name.value} answered.`;
  });
  const save = (/** @type {boolean} */ untested) => async (/** @type {AbortSignal} */ signal) => {
    const body = settings();
    await api(old ? "PATCH" : "POST", `${old ? path`providers/${old.name}` : "providers"}?untested=${untested}`, body, { signal });
    if (untested) toast(`${body.name} is saved, untested.`);
    else toast(body.default ? `The crows now think with ${model.value}.` : `${body.name} is saved.`);
    await saved();
  };

  const setBy = (/** @type {string} */ one) => fixed[one] && `Fixed by ${fixed[one]}.`;
  const keyHint = written.api_key_env ? `It now comes from ${written.api_key_env}.` : "It is saved in crows.yaml on the server, and never shown again.";
  const element = form(
    [
      h("fieldset", { disabled: !!fixed.base_url }, h("legend", null, "Provider"), h("div", "presets", presets.map((one) =>
        h("label", null, h("input", { type: "radio", name: "preset", checked: one === preset, onchange: () => choose(one) }), one.title)))),
      !old && !isFirst && field("Name", name, "You choose it for a crow by this name."),
      field("Base URL", url, setBy("base_url")),
      field("API key", key, setBy("api_key") || keyHint),
      model.disabled ? field("Model", model, setBy("model")) : h("div", "with-button", field("Model", model), button("", "List its models", listModels)),
      isFirst && fixed.model && h("p", "hint", setBy("model")),
      offered,
      h("details", { open: detailKeys.some((one) => written[one]) }, h("summary", null, "More settings"), h("div", "setting-grid",
        Object.entries(details).map(([one, input]) => field(labelOf(one), input, setBy(one))))),
      !old && !isFirst && !defaultFixedBy(listing).length && h("label", "switch", asDefault, "Make it the default"),
      trial.element,
    ],
    [button("", "Test", test), h("button", "primary", isFirst ? "Save and use" : "Save")],
    () => trial.run(save(false), button("small", "Keep it without a test", () => trial.run(save(true)))),
  );
  // What was tested is no longer what the form says.
  element.addEventListener("input", () => {
    trial.clear();
    draw();
  });
  draw();
  return element;
}

/**
 * @param {string} preset
 * @param {Provider[]} providers
 */
function freeName(preset, providers) {
  for (let n = 1; ; n++) {
    const name = n > 1 ? `${preset}-${n}` : preset;
    if (!providers.some((one) => fold(one.name) === name)) return name;
  }
}
