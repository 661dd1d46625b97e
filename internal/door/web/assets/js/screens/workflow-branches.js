// The rows in which a step is given its fields, and the conditions under which it runs.

import { button, field, iconButton, select } from "../lib/controls.js";
import { h, place } from "../lib/dom.js";
import { commaList } from "../lib/format.js";
import { icon } from "../lib/icons.js";

const KINDS = { text: "Text", number: "A number", boolean: "Yes or no", list: "A list of texts", words: "One of some words", findings: "Findings in code", schema: "A JSON Schema" };

/**
 * @typedef {{key: HTMLInputElement | HTMLSelectElement, content: Child, value: () => unknown, offer?: (steps: Step[]) => void}} Row
 */

/**
 * Edits an object, with a row for each of its keys.
 * @param {string} noun
 * @param {Record<string, unknown> | undefined} object
 * @param {(key: string, value?: unknown) => Row} makeRow
 */
function rowsOf(noun, object, makeRow) {
  /** @type {Set<Row>} */
  const rows = new Set();
  const element = h("div", "step-rows");
  const changed = () => element.dispatchEvent(new Event("input", { bubbles: true }));
  /** @param {Row} row */
  function add(row) {
    const shown = h("div", "with-button", h("div", "row", row.content), iconButton("erase", `Remove this ${noun}`, () => {
      rows.delete(row);
      shown.remove();
      changed();
      adder.focus();
    }));
    rows.add(row);
    element.append(shown);
    return row;
  }
  const adder = button("quiet small", [icon("plus"), `Add a ${noun}`], () => {
    const { key } = add(makeRow(""));
    changed();
    key.focus();
  });
  for (const [key, value] of Object.entries(object ?? {})) add(makeRow(key, value));
  return {
    element,
    adder,
    rows,
    read() {
      const read = new Map();
      for (const { key, value } of rows) {
        key.setCustomValidity(read.has(key.value.trim()) ? `This ${noun} is there twice. Change or remove one.` : "");
        read.set(key.value.trim(), value());
      }
      return read.size ? Object.fromEntries(read) : undefined;
    },
  };
}

/**
 * A word from a file may have commas of its own, so a list is read only once it has been typed in.
 * @param {unknown} stored
 */
function wordsInput(stored) {
  const text = [stored ?? []].flat().join(", ");
  const input = h("input", { value: text, dir: "auto", autocomplete: "off", placeholder: "With commas between" });
  return { input, read: () => (input.value === text ? stored ?? [] : commaList(input.value)) };
}

/** @param {Step} step */
export const fieldRows = (step) => rowsOf("field", step.fields, (name, spec = "text") => {
  const key = h("input", { value: name, dir: "auto", autocomplete: "off" });
  const kind = select(KINDS);
  if (typeof spec === "string") kind.value = spec.trim().toLowerCase();
  else kind.value = Array.isArray(spec) ? "words" : "schema";
  const words = wordsInput(Array.isArray(spec) ? spec : undefined);
  const schema = h("textarea", { rows: 1, spellcheck: "false" }, kind.value === "schema" && JSON.stringify(spec));
  const details = { words: field("Allowed words", words.input), schema: field("Schema", schema) };
  return {
    key,
    content: [field("Field", key), field("Kind", kind), Object.values(details)],
    value() {
      for (const [which, detail] of Object.entries(details)) detail.hidden = which !== kind.value;
      schema.setCustomValidity("");
      if (kind.value !== "schema") return kind.value === "words" ? words.read() : kind.value;
      try {
        return JSON.parse(schema.value);
      } catch {
        schema.setCustomValidity('This is not JSON. Write a schema such as {"type": "integer"}.');
        return null;
      }
    },
  };
});

/** @param {Step} step */
export const conditionRows = (step) => rowsOf("condition", step.when, (name, wanted) => {
  const key = h("select", null, name && h("option", { value: name }, name));
  const words = wordsInput(wanted);
  return {
    key,
    content: [field("Only when", key), field("Is one of", words.input)],
    value: words.read,
    offer(steps) {
      const specs = new Map(steps.filter(({ each }) => !each).flatMap(({ id, fields = {} }) => Object.entries(fields).map(([own, spec]) => [`${id}.${own}`, spec])));
      // A field that is gone stays until it is changed, and is refused by name.
      const chosen = key.value || ([...specs.keys()].at(0) ?? "");
      const names = [...new Set([...specs.keys(), chosen])];
      if (String(names) !== String([...key.options].map(({ value }) => value)) || !key.length) {
        place(key, names.map((one) => h("option", { value: one }, one || "No other step has a field")));
        key.value = chosen;
      }
      const spec = specs.get(chosen);
      words.input.placeholder = (spec === "boolean" ? ["true", "false"] : [Array.isArray(spec) ? spec : "With commas between"].flat()).join(", ");
    },
  };
});
