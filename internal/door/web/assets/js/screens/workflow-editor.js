// Writing a saved workflow, under a map of its steps.

import { map } from "../flow/graph.js";
import { sheet, topBar } from "../frame.js";
import { api, nestOf, nestRoute, path, Problem, reason, rendered } from "../lib/api.js";
import { button, field, form, toast } from "../lib/controls.js";
import { confirmThen } from "../lib/dialog.js";
import { debounced, h, Parts, place } from "../lib/dom.js";
import { excerpt } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { recall, remember } from "../lib/storage.js";
import { QUILL } from "../lib/who.js";
import { go } from "../router.js";
import { neededBy, saveIfSure } from "./dependents.js";
import { inputFields, stepFields } from "./workflow-fields.js";

/** @param {Visit} visit With no name it makes a workflow: of the run whose request is ?new=, if that is given. */
export async function editWorkflow({ name: asked, query, signal, show }) {
  /** @type {[Workflow, {crows: Crow[]}]} */
  const [stored, { crows }] = await Promise.all([
    asked ? api("GET", path`workflows/${asked}`, null, { signal }) : fromRun(query.get("new"), signal),
    api("GET", "crows", null, { signal }),
  ]);
  // Unsaved changes are kept with the version that they were made to.
  const draftKey = `workflow:${stored.name}:${query.get("new") ?? ""}`;
  const unsaved = recall(draftKey, /** @type {{base: Workflow | null, now: Workflow} | null} */ (null));
  const base = unsaved?.base ?? (asked ? stored : null);
  const names = crows.map(({ name }) => name).filter((name) => name !== QUILL);
  const { fields, read, blame } = workflowFields(unsaved?.now ?? stored, !asked, names, edited);
  let refused = false;

  /** @param {Workflow} workflow */
  const check = (workflow, stop = signal) => api("PUT", path`workflows/${workflow.name}?dry_run=true`, workflow, { signal: stop });
  const recheck = debounced(300, (stop) => check(read(), stop).then(() => blame(), (error) => stop.aborted || blame(error)));

  function edited() {
    remember(draftKey, { base, now: read() });
    if (refused) recheck();
  }

  async function leave(address = "workflows") {
    remember(draftKey, null);
    await go(address);
  }

  async function save() {
    const workflow = read();
    const route = path`workflows/${workflow.name}`;
    async function put() {
      await api("PUT", route, workflow);
      await leave();
      toast(`${workflow.name} is saved.`);
    }
    try {
      await check(workflow);
    } catch (error) {
      refused = true;
      const control = blame(error);
      if (!control) throw error;
      control.focus();
      return control.closest(".card")?.scrollIntoView({ block: "start" });
    }
    const current = await api("GET", route).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
    const needed = current ? await neededBy({ workflow: workflow.name }) : "";
    if (JSON.stringify(current) === JSON.stringify(base)) return saveIfSure(needed, put);
    const [question, consequence] = conflict(workflow.name, base, current);
    const asking = confirmThen(question, consequence + needed, "Save mine anyway", put);
    if (!base || !current) return;
    asking.querySelector(".buttons")?.prepend(button("quiet destroy", "Drop mine, and open that", () => {
      asking.close();
      return leave(route);
    }));
  }

  const remove = async () =>
    confirmThen(`Delete ${stored.name}?`, `Its runs go on, and stay in their nests.${await neededBy({ workflow: stored.name })}`, "Delete", async () => {
      await api("DELETE", path`workflows/${stored.name}`);
      await leave();
    });

  const editor = form(
    [unsaved && h("p", "notice", "These are your unsaved changes. Cancel drops them."), fields],
    [asked && button("quiet destroy", "Delete workflow", remove), button("", "Cancel", () => leave()), h("button", "primary", "Save")],
    save,
  );
  const title = stored.name || "New workflow";
  show(title, topBar([h("a", { href: "workflows" }, "Workflows"), " / ", title]), sheet(h("div", "split flow-editor", editor)));
}

/**
 * @param {string | null} id
 * @param {AbortSignal} signal
 * @returns {Promise<Workflow>}
 */
async function fromRun(id, signal) {
  if (!id) return { name: "", steps: [{ id: "draft", task: "" }] };
  /** @type {{messages: Message[]}} */
  const { messages } = await rendered(nestRoute(nestOf(id)) + path`/threads/${id}`, signal);
  const steps = messages.find((message) => message.steps)?.steps;
  if (!steps) throw new Error("That message has no steps to save. It may have been erased.");
  const { body, workflow, inputs = {} } = messages[0];
  /** @type {Workflow[]} */
  const all = workflow ? (await api("GET", "workflows", null, { signal })).workflows : [];
  // A run's steps have its inputs filled in. Only the workflow that it ran knows where, unless that has changed since.
  const blanks = all.find(({ name }) => name === workflow)?.steps ?? [];
  const fill = (/** @type {string} */ text) => text.replace(/\{([^{}\n]+)\}/g, (written, name) => (Object.hasOwn(inputs, name) ? inputs[name] : written));
  /** @type {(step: Step, key: "task" | "file") => string | undefined} */
  const unfilled = (step, key) => blanks.map((blank) => blank[key]).find((text) => text && fill(text) === step[key]) ?? step[key];
  return { name: "", description: excerpt(body, 120), inputs, steps: steps.map((step) => ({ ...step, task: unfilled(step, "task") ?? "", file: unfilled(step, "file") })) };
}

/**
 * Says whose work a save would undo.
 * @param {string} name
 * @param {Workflow | null} base
 * @param {Workflow | null} current
 */
function conflict(name, base, current) {
  if (!base) return [`Replace ${name}?`, "A workflow has that name already. To keep both, cancel and choose another name."];
  if (!current) return [`${name} has been deleted`, "That was done after you opened it. Saving brings it back."];
  return [`${name} has been changed`, "That was done after you opened it, and saving would undo it."];
}

/**
 * @param {Workflow} workflow
 * @param {boolean} isNew
 * @param {string[]} crows
 * @param {() => void} onchange
 */
function workflowFields(workflow, isNew, crows, onchange) {
  const name = h("input", { required: true, value: workflow.name, autocomplete: "off", dir: "auto" });
  const description = h("textarea", { rows: 1, dir: "auto" }, workflow.description);
  const [overview, stepList, inputList, parts] = [h("div", "flow"), h("div", "fields"), h("div", "fields"), new Parts()];
  /** @type {Set<ReturnType<typeof stepFields>>} */
  const steps = new Set();
  /** @type {Set<ReturnType<typeof inputFields>>} */
  const inputs = new Set();

  function draw() {
    const editors = new Map([...steps].map((one) => [one.read(), one]));
    for (const [step, one] of editors) one.offer([...editors.keys()].filter((other) => other !== step));
    place(stepList, [...steps].map(({ element }) => element));
    place(inputList, [...inputs].map(({ element }) => element));
    place(overview, map(parts, [...editors.keys()], (step) =>
      button("node", [h("bdi", "clip", step.id || "No id yet"), h("small", "clip", step.crow ?? "Whoever fits best")], () => editors.get(step)?.element.querySelector("textarea")?.focus())));
  }
  function changed() {
    draw();
    onchange();
  }
  /** @type {<T>(from: Set<T>, one: T) => void} */
  const drop = (from, one) => {
    from.delete(one);
    changed();
  };

  /** @type {(from: string, to: string) => void} */
  const rename = (from, to) => {
    // While two steps share an id, it is not known which of them the others mean.
    if (!from || [...steps].some((one) => one.read().id === from)) return;
    for (const one of steps) one.follow(from, to);
    changed();
  };
  /** @param {Step} step */
  function addStep(step) {
    const one = stepFields(step, crows, { remove: () => drop(steps, one), rename });
    steps.add(one);
    return one.element;
  }
  /** @param {[string, string | null]} input */
  function addInput([key, preset]) {
    const one = inputFields(key, preset, () => drop(inputs, one));
    inputs.add(one);
    return one.element;
  }
  /** @type {(label: string, add: () => HTMLElement) => HTMLElement} */
  const adder = (label, add) => h("div", null, button("small", [icon("plus"), label], () => {
    const added = add();
    changed();
    added.querySelector("input")?.focus();
  }));

  workflow.steps.forEach(addStep);
  Object.entries(workflow.inputs ?? {}).forEach(addInput);
  draw();
  return {
    fields: h(
      "div",
      { class: "fields", oninput: changed },
      isNew && field("Name", name),
      field("Description", description),
      h("h2", null, "Steps"),
      overview,
      stepList,
      adder("Add a step", () => addStep({ id: "", task: "", after: [...steps].slice(-1).flatMap((last) => last.read().id || []) })),
      h("h2", null, "Inputs"),
      h("p", "hint", "Whoever runs it fills these in. Write {name} in a task or a file’s name to use one."),
      inputList,
      adder("Add an input", () => addInput(["", null])),
    ),
    /** @returns {Workflow} */
    read: () => ({
      name: name.value.trim(),
      description: description.value,
      inputs: Object.fromEntries([...inputs].map((one) => one.read())),
      steps: [...steps].map((one) => one.read()),
    }),
    /**
     * Shows a refusal at its step, and gives the field at fault. Any other clears the steps.
     * @param {unknown} [error]
     */
    blame(error) {
      const { step = 0, field: at = "" } = error instanceof Problem ? error.fault : {};
      const culprit = [...steps][step - 1];
      for (const one of steps) if (one !== culprit) one.blame();
      return culprit?.blame(reason(error), at);
    },
  };
}
