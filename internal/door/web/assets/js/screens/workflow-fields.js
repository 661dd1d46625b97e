// The fields of a workflow's steps and inputs.

import { MATERIALS } from "../flow/graph.js";
import { REVISIONS } from "../flow/run.js";
import { field, iconButton, select } from "../lib/controls.js";
import { h, place } from "../lib/dom.js";
import { commaList } from "../lib/format.js";
import { conditionRows, fieldRows } from "./workflow-branches.js";

/** @param {string | undefined} value */
const line = (value, placeholder = "") => h("input", { value, placeholder, dir: "auto", autocomplete: "off" });

/**
 * A value that is not among the names, such as a crow that is gone, stays until it is changed.
 * @param {Record<string, string>} special Labels by value.
 * @param {string[]} names
 */
function choose(special, names, value = "") {
  const control = select(special);
  for (const name of new Set([...names, value])) if (!Object.hasOwn(special, name)) control.append(h("option", { value: name }, name));
  return Object.assign(control, { value });
}

/**
 * Offers what a step can run for each of. What is chosen stays even if it is gone, and is refused by name.
 * @param {HTMLSelectElement} control
 * @param {Step[]} others
 */
function offerEach(control, others) {
  const { value } = control;
  const isList = (/** @type {any} */ spec) => ["list", "findings", "array"].includes(spec?.type ?? spec);
  const lists = others.flatMap(({ id, fields }) => (fields ? Object.keys(fields).filter((name) => isList(fields[name])).map((name) => `${id}.${name}`) : id || []));
  // A step's id wins over a kind of material.
  const labels = new Map([["", "Once"]]);
  for (const [kind, noun] of Object.entries(MATERIALS)) labels.set(kind, `For each ${noun}`);
  for (const name of labels.has(value) ? lists : [...lists, value]) labels.set(name, `For each item of ${name}`);
  if (String([...labels.values()]) === String([...control.options].map(({ textContent }) => textContent))) return;
  place(control, [...labels].map(([name, label]) => h("option", { value: name }, label))).value = value;
}

/**
 * @param {Step} step
 * @param {string[]} crows
 * @param {{remove: () => void, rename: (from: string, to: string) => void}} editor
 */
export function stepFields(step, crows, editor) {
  let { id: known, after = [] } = step;
  const controls = {
    id: line(step.id),
    crow: choose({ "": "Whoever fits best" }, crows, step.crow),
    task: h("textarea", { rows: 2, dir: "auto" }, step.task),
    after: line(after.join(", "), "Steps, with commas"),
    each: choose({}, [], step.each),
    file: line(step.file, "Such as post.md"),
    join: h("input", { type: "checkbox", role: "switch", checked: step.join }),
    reviewer: choose({ "": "Nobody", any: "Whoever fits best" }, crows, step.reviewer),
    revisions: h("input", { type: "number", value: step.revisions, placeholder: REVISIONS }),
    confirm: h("input", { type: "checkbox", role: "switch", checked: step.confirm }),
  };
  // An id from a file may have commas of its own, so the list is read only when it is typed in.
  controls.after.addEventListener("input", () => (after = commaList(controls.after.value)));
  controls.id.addEventListener("change", () => {
    const now = controls.id.value.trim();
    if (!now) return;
    editor.rename(known, now);
    known = now;
  });
  const rows = { fields: fieldRows(step), when: conditionRows(step) };
  const joining = h("label", "switch", controls.join, "Join the items into that one file");
  const problem = h("p", { class: "problem", role: "alert" });

  return {
    element: h(
      "div",
      { class: "card fields step-fields", role: "group", "aria-label": "Step" },
      h("div", "with-button", h("div", "row", field("Step", controls.id), field("Crow", controls.crow)), iconButton("erase", "Remove this step", editor.remove)),
      problem,
      field("Task", controls.task),
      h("div", "row", field("After", controls.after), field("Runs", controls.each), field("Save as file", controls.file)),
      joining,
      h("div", "row", field("Reviewer", controls.reviewer), field("Most revisions", controls.revisions), h("label", "switch", controls.confirm, "A person confirms")),
      rows.fields.element,
      rows.when.element,
      h("div", null, rows.fields.adder, rows.when.adder),
    ),
    /** @returns {Step} */
    read: () => ({
      id: controls.id.value.trim(),
      crow: controls.crow.value || undefined,
      task: controls.task.value,
      after: after.length ? after : undefined,
      each: controls.each.value || undefined,
      when: rows.when.read(),
      fields: rows.fields.read(),
      reviewer: controls.reviewer.value || undefined,
      revisions: controls.revisions.value ? controls.revisions.valueAsNumber : undefined,
      confirm: controls.confirm.checked || undefined,
      file: controls.file.value.trim() || undefined,
      join: controls.join.checked || undefined,
    }),
    /** @param {Step[]} others Whose lists it may go through, and whose fields its conditions may name. */
    offer(others) {
      offerEach(controls.each, others);
      joining.hidden = !controls.each.value && !controls.join.checked;
      for (const row of rows.when.rows) row.offer?.(others);
    },
    /**
     * Follows another step's change of id.
     * @param {string} from
     * @param {string} to
     */
    follow(from, to) {
      after = after.map((id) => (id === from ? to : id));
      controls.after.value = after.join(", ");
      const moved = (/** @type {string} */ name) => (`${name}.`.startsWith(`${from}.`) ? to + name.slice(from.length) : name);
      for (const key of [controls.each, ...[...rows.when.rows].map((row) => row.key)]) place(key, h("option", { value: moved(key.value) }, moved(key.value)));
    },
    /** Shows what is wrong with a field, or that nothing is, and gives that field. */
    blame(sentence = "", name = "") {
      if (problem.textContent !== sentence) problem.textContent = sentence;
      for (const [key, control] of Object.entries(controls)) control.ariaInvalid = key === name ? "true" : null;
      const keys = Object.entries(rows).flatMap(([kind, own]) => [...own.rows].map(({ key }) => {
        key.ariaInvalid = kind === name && (own.rows.size === 1 || sentence.includes(`"${key.value.trim()}"`) || sentence.includes(` ${key.value} to be`)) ? "true" : null;
        return key;
      }));
      return [...Object.values(controls), ...keys].find((control) => control.ariaInvalid) ?? controls.id;
    },
  };
}

/**
 * @param {string} name
 * @param {string | null} preset
 * @param {() => void} remove
 */
export function inputFields(name, preset, remove) {
  const key = Object.assign(line(name), { required: true });
  const value = h("textarea", { rows: 1, dir: "auto", placeholder: preset === "" ? "Empty" : "None: it must be given" }, preset);
  return {
    element: h("div", "with-button", h("div", "row", field("Input", key), field("Default", value)), iconButton("erase", "Remove this input", remove)),
    /** @returns {[string, string | null]} */
    read: () => [key.value.trim(), value.value || (preset === "" ? "" : null)],
  };
}
