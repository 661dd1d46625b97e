// Making and changing a schedule or a hook.

import { api, nestRoute, path } from "../lib/api.js";
import { button, copy, field, form, select, toast } from "../lib/controls.js";
import { choiceOf, cronOf, moment, ownZone, WEEKDAYS } from "../lib/cron.js";
import { dialog } from "../lib/dialog.js";
import { h, place } from "../lib/dom.js";
import { uploadAgain } from "../lib/files.js";
import { commaList, count, fold, list } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { QUILL } from "../lib/who.js";
import { titleOf } from "../topics.js";

/** @param {{problem?: string}} kept */
export const problemOf = ({ problem }) => problem && h("p", "problem", `It cannot post: ${problem}`);

/**
 * @param {string} label
 * @param {string} hint
 * @param {boolean} [checked]
 */
function toggle(label, hint, checked) {
  const box = h("input", { type: "checkbox", role: "switch", checked });
  return { box, element: h("label", "switch", box, h("span", null, label, h("small", null, hint))) };
}

/**
 * Offers some choices, and also the saved one if that is gone.
 * @param {Record<string, string>} choices
 * @param {string} saved
 */
const choice = (choices, saved) => Object.assign(select({ ...choices, [saved]: choices[saved] ?? `${saved} (gone)` }), { value: saved });

/**
 * @param {Nest} nest
 * @param {Partial<Schedule>} schedule Without a name, it makes one.
 * @param {() => Promise<unknown>} [done]
 */
export async function editSchedule(nest, schedule, done) {
  const [name, post, times] = [nameField(nest, "schedules", schedule.name), await postFields(nest, schedule.post), timeFields(schedule)];
  const changes = toggle("Only changes", "Each run gets the documents added or changed since the last. With no change, it posts nothing.", schedule.changes);
  const editor = dialog("modal", schedule.name ? `Schedule ${schedule.name}` : "New schedule", form(
    [problemOf(schedule), name.element, times.elements, post.elements, changes.element],
    h("button", "primary", "Save schedule"),
    async () => {
      const at = await name.route();
      // It may have been paused while the form was open.
      const { paused } = schedule.name ? await api("GET", at) : { paused: false };
      /** @type {Schedule} */
      const saved = await api("PUT", at, { ...times.read(), paused, changes: changes.box.checked, post: post.read() });
      editor.close();
      if (!paused) toast(`${saved.name} runs next ${moment(saved.next[0])}.`);
      await done?.();
    },
  ));
}

/**
 * Offers a schedule that posts a workflow's request again, with its files.
 * @param {Nest} nest
 * @param {Message & KeptPost} request
 */
export async function repeat(nest, request) {
  const { body, workflow, inputs, steps, fresh, topic, documents } = request;
  const attachments = await Promise.all((request.attachments ?? []).map((_, n) => uploadAgain(request, n)));
  await editSchedule(nest, { post: { body, fresh, topic, documents, attachments, ...(workflow ? { workflow, inputs } : { mode: "workflow", steps, inputs }) } });
}

/**
 * @param {Nest} nest
 * @param {Partial<Hook>} hook Without a name, it makes one.
 * @param {() => Promise<unknown>} done
 */
export async function editHook(nest, hook, done) {
  const [name, post] = [nameField(nest, "hooks", hook.name), await postFields(nest, hook.post)];
  const events = h("input", { value: hook.events?.join(", "), autocomplete: "off", autocapitalize: "off", spellcheck: "false" });
  const answers = toggle("Answers", "Whoever has the secret may add ?wait=2m to the address, and read the crows’ answers.", hook.answers);
  const editor = dialog("modal", hook.name ? `Hook ${hook.name}` : "New hook", form(
    [problemOf(hook), name.element, post.elements, h("p", "hint", "What the other program sends is attached. Mentions in that wake nobody."),
      field("GitHub events", events, "Such as issues.opened, push. Leave it empty to post for every call."), answers.element],
    h("button", "primary", "Save hook"),
    async () => {
      /** @type {Hook} */
      const saved = await api("PUT", await name.route(), { post: post.read(), events: commaList(events.value), answers: answers.box.checked });
      editor.close();
      if (saved.secret) showSecret(saved, saved.secret);
      await done();
    },
  ));
}

/**
 * @param {Hook} hook
 * @param {string} secret
 */
function showSecret({ name, url }, secret) {
  const shown = (/** @type {string} */ label, /** @type {string} */ value) =>
    h("div", "with-button", field(label, h("input", { readonly: true, value })), button("", [icon("copy"), `Copy ${label.toLowerCase()}`], () => copy(value, label)));
  dialog("modal", `How to call ${name}`, h(
    "div",
    "fields",
    shown("Address", url),
    shown("Secret", secret),
    h("p", "notice", "The secret is shown only this once."),
    h("p", "hint", "POST to the address with ", h("code", null, "Authorization: Bearer SECRET"), ", or give both to a webhook in GitHub."),
  ));
}

/**
 * Saving replaces whatever has the name, so a new one must be free.
 * @param {Nest} nest
 * @param {"schedules" | "hooks"} kind
 * @param {string} [fixed]
 */
function nameField(nest, kind, fixed) {
  const input = h("input", { required: true, autofocus: true, autocomplete: "off", dir: "auto" });
  const all = `${nestRoute(nest.id)}/${kind}`;
  return {
    element: !fixed && field("Name", input),
    async route() {
      const name = fixed ?? input.value.trim();
      if (/^\.*$/.test(name)) throw new Error("Give it a name.");
      const taken = (await api("GET", all))[kind].some((/** @type {{name: string}} */ other) => fold(other.name) === fold(name));
      if (taken && !fixed) throw new Error(`The name ${name} is taken. Choose another.`);
      if (!taken && fixed) throw new Error(`${name} has been deleted meanwhile.`);
      return all + path`/${name}`;
    },
  };
}

/** @param {Partial<Schedule>} schedule */
function timeFields({ cron: saved = "0 9 * * 1-5", timezone = ownZone() }) {
  const was = choiceOf(saved);
  const choices = { weekdays: "On weekdays", daily: "Every day", weekly: "Every week", monthly: "Every month", hourly: "Every hour", cron: "By cron" };
  const often = Object.assign(select(choices, { oninput: draw }), { value: was.repeat });
  const weekday = Object.assign(select(Object.fromEntries(WEEKDAYS.entries())), { value: was.weekday });
  const day = h("input", { type: "number", required: true, min: 1, max: 28, value: was.day });
  const time = h("input", { type: "time", required: true, value: was.time });
  const cron = h("input", { required: true, value: saved, autocomplete: "off", spellcheck: "false" });
  const zone = h("input", { required: true, value: timezone, list: "zones", autocomplete: "off", spellcheck: "false" });
  const [repeats, at, row] = [field("Repeat", often), field("At", time), h("div", "row")];
  /** @type {Record<string, HTMLElement[]>} */
  const details = { weekly: [field("On", weekday), at], monthly: [field("On day", day), at], hourly: [], cron: [field("Cron", cron, "Minute, hour, day, month, weekday; or @every 10m.")] };
  function draw() {
    place(row, repeats, details[often.value] ?? at);
  }
  draw();
  return {
    elements: [row, field("Time zone", zone), h("datalist", { id: "zones" }, Intl.supportedValuesOf("timeZone").map((value) => h("option", { value })))],
    read: () => ({ cron: cronOf({ repeat: often.value, time: time.value, weekday: weekday.value, day: day.value, cron: cron.value }), timezone: zone.value }),
  };
}

/**
 * What a post has beyond these fields stays as it is.
 * @param {Nest} nest
 * @param {KeptPost} [post]
 */
async function postFields(nest, post = { body: "" }) {
  /** @type {{workflows: {name: string, inputs?: Record<string, string | null>}[]}} */
  const { workflows } = await api("GET", "workflows");
  const body = h("textarea", { rows: 3, required: true, dir: "auto" }, post.body);
  const own = post.steps ? `Its own ${count(post.steps.length, "step")}` : post.mode === "workflow" ? "One that Quill plans" : "None";
  const names = [...workflows.map(({ name }) => name), post.workflow ?? ""].filter(Boolean);
  const workflow = h("select", { oninput: draw }, h("option", { value: "" }, own), [...new Set(names)].map((value) => h("option", { value, selected: value === post.workflow }, value, !workflows.some(({ name }) => name === value) && " (gone)")));
  const fresh = toggle("Fresh", "Each run sees no history, and stays out of later prompts.", post.fresh);
  const topics = Object.fromEntries((await api("GET", `${nestRoute(nest.id)}/topics`)).topics.map((/** @type {Topic} */ one) => [one.id, titleOf(one)]));
  const topic = choice({ "": "The main log", ...topics }, post.topic === "main" ? "" : (post.topic ?? ""));
  const crows = Object.fromEntries([QUILL, ...nest.members].map((name) => [name, name]));
  const to = post.to ? choice({ "": "Whoever it mentions", ...crows }, post.to) : null;
  const gone = [...new Set(post.steps?.flatMap(({ crow, reviewer }) => [crow ?? "", reviewer ?? ""]))]
    .filter((name) => name && ![QUILL, "any", ...nest.members].some((member) => fold(member) === fold(name)));
  const standIns = new Map(gone.map((name) => [name, choice(crows, name)]));
  const recast = (/** @type {string | undefined} */ name) => standIns.get(name ?? "")?.value ?? name;
  const documents = h("textarea", { rows: 1, dir: "auto", spellcheck: "false" }, post.documents?.join("\n"));
  const inputs = h("div", "fields");
  function draw() {
    const wanted = workflows.find(({ name }) => name === workflow.value)?.inputs ?? {};
    place(inputs, Object.entries(wanted).map(([name, usual]) =>
      field(name, h("textarea", { "data-input": name, rows: 1, required: usual === null, dir: "auto" }, post.inputs?.[name] ?? usual))));
  }
  draw();
  return {
    elements: [
      field("Post", body, "Without a workflow, Quill answers it or hands it on, unless it mentions crows."),
      !!post.attachments?.length && h("p", "hint", `Attached each time: ${list(post.attachments.map(({ name }) => name))}.`),
      field("Workflow", workflow),
      inputs,
      to && field("To", to),
      [...standIns].map(([name, standIn]) => field(`In place of ${name}`, standIn)),
      topic.length > 1 && field("Topic", topic),
      field("Documents", documents, "Paths or globs, one on each line. The crows get these whole."),
      fresh.element,
    ],
    read() {
      const kept = { ...post, body: body.value, fresh: fresh.box.checked, topic: topic.value, to: to?.value, documents: documents.value.split("\n").map((line) => line.trim()).filter(Boolean) };
      const steps = post.steps?.map((step) => ({ ...step, crow: recast(step.crow), reviewer: recast(step.reviewer) }));
      if (!workflow.value) return { ...kept, workflow: undefined, steps, inputs: post.steps && post.inputs };
      const given = Object.fromEntries([...inputs.querySelectorAll("textarea")].map((input) => [input.dataset.input, input.value]));
      return { ...kept, workflow: workflow.value, inputs: given, steps: undefined, mode: undefined, to: undefined };
    },
  };
}
