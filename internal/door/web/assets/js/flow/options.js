// The composer's workflow switch: which workflow to run, and its inputs.

import { api } from "../lib/api.js";
import { complain, select } from "../lib/controls.js";
import { h, place } from "../lib/dom.js";
import { outline } from "./graph.js";

/** @import {Terms} from "../nest/options.js" */

/**
 * @param {() => void} onchange Hears the reader's changes.
 * @param {() => void} onload Hears that the inputs are known.
 */
export function workflowOptions(onchange, onload) {
  const on = h("input", { type: "checkbox", role: "switch" });
  const choice = select({});
  const about = h("div", "flow-about");
  const fields = h("div", "flow-inputs");
  const panel = h("div", { class: "options flow-options", hidden: true }, h("label", null, "Run", choice), about, fields);
  const toggle = h("label", "switch", on, "Workflow");

  /** @type {Workflow[]} */
  let saved = [];
  let name = "";
  /** @type {Map<string, string>} What was typed, which outlasts a change of workflow. */
  let typed = new Map();

  const chosen = () => saved.find((workflow) => workflow.name === name);
  const inputs = () => Object.entries(chosen()?.inputs ?? {}).sort(([, a], [, b]) => Number(a !== null) - Number(b !== null));

  function draw() {
    const workflow = chosen();
    // One that has been deleted stays chosen, and the plan line says that it is gone.
    const names = new Set(["", ...saved.map((one) => one.name), name]);
    place(choice, [...names].map((value) => h("option", { value }, value || "Quill’s own plan"))).value = name;
    place(about, workflow ? [h("p", { dir: "auto" }, workflow.description), outline(workflow.steps)] : !name && "Describe the job, and Quill turns it into steps for the crows.");
    place(fields, on.checked && inputs().map(([input, preset]) => {
      const box = h("textarea", { rows: 1, dir: "auto", required: preset === null, oninput: () => typed.set(input, box.value) }, typed.get(input) ?? preset);
      return h("label", null, h("bdi", null, input), box);
    }));
    if (panel.hidden && on.checked) load().catch(complain);
    panel.hidden = !on.checked;
  }

  async function load() {
    const { workflows } = await api("GET", "workflows");
    if (JSON.stringify(workflows) === JSON.stringify(saved)) return;
    saved = workflows;
    draw();
    onload();
  }

  choice.addEventListener("input", () => (name = choice.value));
  for (const control of [on, choice]) control.addEventListener("input", draw);
  for (const control of [toggle, panel]) control.addEventListener("input", onchange);

  return {
    toggle,
    panel,
    /** @param {boolean} hasFiles Gives the text of a message that has none: where files or inputs describe the job, the workflow's name. */
    title: (hasFiles) => (on.checked && (hasFiles || inputs().length) ? name : ""),
    /** @returns {Terms} */
    get() {
      if (!on.checked) return {};
      if (!name) return { mode: "workflow" };
      const values = chosen() ? inputs().map(([input, preset]) => [input, typed.get(input) ?? preset ?? ""]) : typed;
      return { mode: "workflow", workflow: name, inputs: Object.fromEntries(values) };
    },
    /** @param {Terms} terms */
    set(terms) {
      on.checked = terms.mode === "workflow";
      name = terms.workflow ?? "";
      typed = new Map(Object.entries(terms.inputs ?? {}));
      draw();
    },
  };
}
