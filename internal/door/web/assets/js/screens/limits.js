// Budgets, prices and the other guardrails.

import { sheet, topBar } from "../frame.js";
import { api } from "../lib/api.js";
import { button, field, form, iconButton, toast } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { refresh } from "../session.js";
import { changed, fileNotices, labelOf, setting } from "./settings.js";

/**
 * @typedef {{key: string, about: string, value: string, default: string, fixed_by?: string}} Guardrail
 * @typedef {FileStatus & {guardrails: Guardrail[], prices: Record<string, Record<string, number>>}} Limits
 */

const priceKeys = ["input", "output", "cached_input", "cache_write"];

/** @param {Visit} visit */
export async function open(visit) {
  const { signal, show } = visit;
  const get = (/** @type {string} */ route) => api("GET", route, null, { signal });
  /** @type {[Limits, Providers, {crows: Crow[]}, void]} */
  const [limits, { providers }, { crows }] = await Promise.all([get("limits"), get("providers"), get("crows"), refresh()]);
  const { guardrails, editable } = limits;
  const inputs = Object.fromEntries(guardrails.map((one) => [one.key, setting(one.value, { placeholder: one.default, disabled: !!one.fixed_by })]));
  const prices = priceList(limits, [...providers, ...crows].flatMap(({ model }) => model || []));

  const grid = (/** @type {boolean} */ daily) => h("div", "setting-grid", guardrails.filter(({ key }) => key.startsWith("daily_") === daily).map((one) =>
    field(labelOf(one.key), inputs[one.key], [one.about, one.fixed_by && h("b", null, ` Fixed by ${one.fixed_by}.`)])));
  /** @type {(title: string, ...content: Child[]) => HTMLElement} */
  const section = (title, ...content) => h("fieldset", { class: "card", disabled: !editable, "aria-label": title }, h("h2", null, title), content);
  const sections = [
    section("Budgets", grid(true)),
    section("Prices", h("p", "hint", "For a million tokens, in any one currency. A new price holds for calls from then on."), prices.content),
    section("Guardrails", h("p", "hint", "An empty field means the default, which it shows."), grid(false)),
  ];

  async function save() {
    await api("PATCH", "limits", { guardrails: changed(inputs), ...prices.changes() });
    await open(visit);
    toast("Saved. It holds from now on.");
  }
  show("Limits", topBar("Limits"), sheet(h("div", "limits", fileNotices(limits), editable ? form(sections, h("button", "primary", "Save"), save) : sections)));
}

/**
 * A row for each price, and an empty one for each model in use that has none.
 * @param {Limits} limits
 * @param {string[]} inUse
 */
function priceList({ prices, editable }, inUse) {
  const known = new Map(Object.entries(prices));
  const list = h("div", "prices");
  /** @type {Set<{model: HTMLInputElement, amounts: Record<string, HTMLInputElement>}>} */
  const rows = new Set();
  const more = button("small", [icon("plus"), "Add a price"], () => add("").focus());

  /** @param {string} name */
  function add(name) {
    const amount = (/** @type {string} */ key) =>
      setting(known.get(name)?.[key]?.toString(), { inputmode: "decimal", placeholder: key.startsWith("cache") ? "As input" : "No price" });
    const row = { model: setting(name, { readonly: !!name }), amounts: Object.fromEntries(priceKeys.map((key) => [key, amount(key)])) };
    const element = h(
      "div",
      { class: "price", role: "group", "aria-label": name || "New price" },
      field("Model", row.model),
      priceKeys.map((key) => field(labelOf(key), row.amounts[key])),
      editable && iconButton("close", `Remove the price of ${name || "this model"}`, () => {
        rows.delete(row);
        element.remove();
        more.focus();
      }),
    );
    rows.add(row);
    list.append(element);
    return row.model;
  }
  for (const name of new Set([...known.keys(), ...inUse])) add(name);

  function changes() {
    const filled = [...rows].filter(({ amounts }) => Object.values(amounts).some(({ value }) => value.trim()));
    const names = filled.map(({ model }) => model.value.trim());
    const twice = names.find((name, i) => names.indexOf(name) < i);
    if (twice) throw new Error(`“${twice}” has two prices. Remove one.`);
    const edits = filled.map(({ amounts }, i) => /** @type {const} */ ([names[i], changed(amounts)]));
    return {
      prices: Object.fromEntries(edits.filter(([, amounts]) => Object.keys(amounts).length)),
      remove_prices: [...known.keys()].filter((name) => !names.includes(name)),
    };
  }
  return { content: [list, editable && h("div", "buttons", more)], changes };
}
