// The part of a nest's settings that lists its schedules and hooks. What is done here holds at once.

import { api, nestRoute, path, permalink } from "../lib/api.js";
import { button, copy, iconButton, toast } from "../lib/controls.js";
import { inWords, moment } from "../lib/cron.js";
import { confirmThen } from "../lib/dialog.js";
import { h, Parts, place } from "../lib/dom.js";
import { count, excerpt, list } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { watch } from "../session.js";
import { editHook, editSchedule, problemOf } from "./unattended-forms.js";

/**
 * @param {Nest} nest
 * @param {AbortSignal} signal Until it is aborted, the lists stay current.
 */
export async function unattended(nest, signal) {
  const route = nestRoute(nest.id);
  const [scheduleRows, hookRows, parts] = [h("ul", "rows"), h("ul", "rows"), new Parts()];
  let asked = 0;

  async function load() {
    const turn = ++asked;
    /** @type {[{schedules: Schedule[]}, {hooks: Hook[]}]} */
    const [{ schedules }, { hooks }] = await Promise.all([api("GET", `${route}/schedules`), api("GET", `${route}/hooks`)]);
    if (turn < asked) return;
    place(scheduleRows, schedules.map(scheduleRow));
    place(hookRows, hooks.map((hook) => parts.get(`hook ${hook.name}`, hook, () => hookRow(hook))));
  }

  /**
   * @param {string} name
   * @param {string} at
   * @param {string} consequence
   */
  const remover = (name, at, consequence) =>
    iconButton("erase", `Delete ${name}`, () => confirmThen(`Delete ${name}?`, consequence, "Delete", () => api("DELETE", at).then(load)));

  /**
   * A tick redraws only the times, so that no button is replaced under a click.
   * @param {Schedule} schedule
   */
  function scheduleRow(schedule) {
    const { name, paused, cron, timezone, changes, post } = schedule;
    const at = route + path`/schedules/${name}`;
    const state = place(parts.get(`state ${name}`, null, () => h("div")), parts.get(`times ${name}`, [schedule, new Date().getDate()], () => progress(nest, schedule)));
    return parts.get(`schedule ${name}`, [paused, cron, timezone, changes, post], () => h(
      "li",
      null,
      h("div", "grow", h("bdi", "author", name), " ", h("span", "hint", inWords(schedule), changes && ", if documents have changed"), gist(post), state),
      h(
        "div",
        "buttons",
        Object.assign(button("small", "Run now", async () => {
          await api("POST", `${at}/run`).finally(load);
          toast(`${name} has posted.`);
        }), { ariaLabel: `Run now: ${name}` }),
        Object.assign(button("small", paused ? "Resume" : "Pause", () => api("PATCH", at, { paused: !paused }).then(load)), { ariaLabel: `${paused ? "Resume" : "Pause"} ${name}` }),
        iconButton("settings", `Edit ${name}`, async () => editSchedule(nest, await api("GET", at), load)),
        remover(name, at, "It posts no more. Its messages stay."),
      ),
    ));
  }

  /** @param {Hook} hook */
  const hookRow = (hook) => h(
    "li",
    null,
    h("div", "grow", h("bdi", "author", hook.name), gist(hook.post), hook.events && h("p", "hint", `For ${list(hook.events)}`), problemOf(hook), h("p", "hint", hook.last_post ? `Last called ${moment(hook.last_post)}` : "Not called yet")),
    h(
      "div",
      "buttons",
      iconButton("link", `Copy the address of ${hook.name}`, () => copy(hook.url, "Address")),
      iconButton("settings", `Edit ${hook.name}`, () => editHook(nest, hook, load)),
      remover(hook.name, route + path`/hooks/${hook.name}`, "Its address and secret stop working at once. Its messages stay."),
    ),
  );

  await load();
  // The page itself says when the server is away.
  watch(() => load().catch(() => {}), signal);
  return [
    section("Schedules", "They post here at set times, also when nobody is signed in.", scheduleRows, "New schedule", () => editSchedule(nest, {}, load)),
    section("Hooks", "They let another program post here, such as GitHub or a CI job.", hookRows, "New hook", () => editHook(nest, {}, load)),
  ];
}

/**
 * @param {string} title
 * @param {string} about
 * @param {HTMLElement} rows
 * @param {string} verb
 * @param {() => unknown} add
 */
const section = (title, about, rows, verb, add) =>
  h("fieldset", "unattended", h("legend", null, title), h("p", "hint", about), rows, h("div", null, button("small", [icon("plus"), verb], add)));

/** @param {KeptPost} post */
const gist = ({ workflow, body }) => h("p", { class: "clip", dir: "auto" }, workflow && [h("span", "tag", workflow), " "], excerpt(body, 120));

/**
 * Says when a schedule runs next, and how its last run went.
 * @param {Nest} nest
 * @param {Schedule} schedule
 */
function progress(nest, { next, paused_because: because, problem, last }) {
  const outcome = last && { running: "still running", settled: "done", stalled: `stalled (${last.stall?.replaceAll("_", " ")})`, refused: "could not post", unchanged: "nothing had changed" }[last.outcome];
  return h(
    "div",
    null,
    because
      ? h("p", "problem", `It paused itself, since ${because}.`)
      : h("p", { class: "hint", title: next.map(moment).join("\n") || null }, next.length ? `Next ${moment(next[0])}, then ${moment(next[1])}` : "Paused"),
    last && h("p", "hint", `Last run ${moment(last.at)}: `, last.msg_id ? h("a", { href: permalink(nest.name, last.msg_id) }, outcome) : outcome,
      !!last.skipped && `, ${count(last.skipped, "tick")} skipped meanwhile`),
    problemOf({ problem }) || (last?.error && h("p", "problem", last.error)),
  );
}
