// A workflow in the log: its result once it has one, a map of its steps, and those that are open.

import { api, messageRoute, nestRoute, path, rendered } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { h, Parts } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { attachments } from "../nest/message.js";
import { stall } from "../nest/stall.js";
import { session } from "../session.js";
import { report, reportOf } from "./findings.js";
import { map } from "./graph.js";
import { newestDrafts, readRun } from "./run.js";
import { steerForm } from "./say.js";
import { draftEntry, isShown, stepNode, stepPanel } from "./step.js";

/** @import {ThreadView} from "../nest/thread.js" */

export class RunView {
  parts = new Parts();
  /** The id of the message that the address leads to. Whatever folds it starts open. */
  linked = new URLSearchParams(location.search).get("at");
  /** @type {Map<string, boolean>} What the reader has opened or closed. */
  #folds = new Map();
  /** The fold to bring into view, once it is drawn. */
  #opened = "";
  /** How the thread stood when its progress was last asked for, and whether that answer is still to come. */
  #asked = { at: "", pending: false };

  /** @param {ThreadView} thread */
  constructor(thread) {
    this.thread = thread;
    this.room = thread.room;
    this.run = readRun(thread.thread, thread.turns);
    if (this.run.closing && this.run.closing === thread.thread.replies.at(-1) && !thread.turns.length) this.#asked.at = this.#standing();
    const target = thread.thread.replies.find((reply) => reply.msg_id === this.linked);
    if (target?.step && !this.run.results.includes(target)) [`step ${target.step}`, `step ${target.step} item ${target.item}`].forEach((key) => this.hold(key));
  }

  draw() {
    this.run = readRun(this.thread.thread, this.thread.turns);
    void this.#follow();
    const { parts, thread, run } = this;
    const { root, replies } = thread.thread;
    const planned = run.request !== root;
    const planning = replies.filter((reply) => !run.steps.length || reply.seq <= run.request.seq);
    const planShown = !run.steps.length || this.isOpen("plan", planning.some((reply) => reply.msg_id === this.linked));
    const summary = this.#summary();
    if (this.#opened) queueMicrotask(() => this.#showOpened());
    return parts.box(
      "run",
      "flow",
      parts.box(
        "heading",
        "flow-heading",
        parts.get("title", [summary, root.workflow, run.closing?.msg_id], () => h(
          "p",
          // A closing that is no stall says no more than this line does, so links to it lead here.
          { "data-id": !run.closing?.stall && run.closing?.msg_id, tabindex: -1 },
          h("b", null, icon("flow"), "Workflow", root.workflow && h("bdi", "chip", root.workflow)),
          h("span", null, summary),
        )),
        planned && run.steps.length > 0 && this.toggle("plan", "Quill’s plan", planShown),
      ),
      planShown && planning.map((reply) => thread.answer(reply)),
      // Until it is whole, a plan is JSON.
      thread.turns.filter((turn) => turn.purpose === "plan").map((turn) => thread.turn({ ...turn, blocks: [] })),
      run.steps.length > 0 && [
        this.#ending(),
        map(parts, run.steps, ({ id }) => stepNode(this, /** @type {import("./run.js").Progress} */ (run.progress.get(id))), (id) => run.progress.get(id)?.state),
        [...run.progress.values()].filter((progress) => isShown(this, progress)).map((progress) => stepPanel(this, progress)),
      ],
      this.#controls(),
    );
  }

  /**
   * @param {string} key
   * @param {boolean} [unasked] Whether it is open until the reader says.
   */
  isOpen(key, unasked = false) {
    return this.#folds.get(key) ?? unasked;
  }

  /**
   * Keeps a fold open, whatever becomes of the run.
   * @param {string} key
   */
  hold(key) {
    this.#folds.set(key, true);
  }

  /**
   * @param {string} key
   * @param {boolean} open
   */
  set(key, open) {
    this.#folds.set(key, open);
    if (open) this.#opened = key;
    this.room.log.onchange(this.thread.thread.root.msg_id);
  }

  /**
   * Gives the button that opens and closes a fold.
   * @param {string} key
   * @param {string} label
   * @param {boolean} [open]
   */
  toggle(key, label, open = this.isOpen(key)) {
    return this.parts.get(`toggle ${key}`, [label, open], () =>
      h("button", { type: "button", class: "quiet small fold", "data-fold": key, "aria-expanded": String(open), onclick: () => this.set(key, !open) }, icon("unfold"), label));
  }

  #showOpened() {
    this.thread.element.querySelector(`[data-fold="${CSS.escape(this.#opened)}"]`)?.scrollIntoView({ block: "nearest" });
    this.#opened = "";
  }

  /** Gives a text that changes whenever the run's progress may have. */
  #standing() {
    const { thread: { root, replies }, turns } = this.thread;
    return [replies.length, turns.length, turns.filter(({ state }) => state === "approval").length, [root, ...replies].filter(({ erased }) => erased).length].join();
  }

  /** Asks for the run's progress if that may have changed: one request at a time, and the longer the run, the more seldom. */
  async #follow() {
    const { room, thread: { thread: { root, replies }, element } } = this;
    const at = this.#standing();
    if (this.#asked.pending || this.#asked.at === at) return;
    this.#asked = { at, pending: true };
    let pause = replies.length;
    try {
      root.progress = await rendered(nestRoute(room.id) + path`/threads/${root.msg_id}/progress`);
      room.log.onchange(root.msg_id);
    } catch {
      [this.#asked.at, pause] = ["", 2000];
    }
    setTimeout(() => {
      this.#asked.pending = false;
      if (element.isConnected) void this.#follow();
    }, pause);
  }

  #summary() {
    const { request, steps, progress, closing } = this.run;
    if (request.erased) return "Its steps were erased.";
    if (!steps.length) return "Quill plans the steps.";
    const done = [...progress.values()].filter(({ state }) => state === "done").length;
    const tally = `${done} of ${count(steps.length, "step")} done`;
    if (!closing) return tally;
    if (closing.stall) return `${closing.stall === "cancelled" ? "Stopped" : "Stalled"} with ${tally}`;
    const unneeded = [...progress.values()].filter(({ state }) => state === "unneeded").length;
    return done + unneeded === steps.length ? `Finished in ${count(done, "step")}` : `Ended with ${tally}; not all was approved`;
  }

  /** Gives why it could not finish, and what it has made. */
  #ending() {
    const { parts, room, thread, run: { closing, progress, results } } = this;
    if (!closing) return null;
    const review = reportOf(closing);
    // A step that was cut short may have saved a file first.
    const cutShort = [...progress.values()].flatMap(({ pieces }) => pieces.flatMap(({ said }) => said.slice(-1))).filter((last) => last.stall);
    const filed = [closing, ...cutShort, ...[...progress.values()].reverse().flatMap(newestDrafts)].filter((draft) => draft.attachments?.length);
    /** @param {Message} draft The closing has the files that are joined from a step's items. */
    const approved = (draft) => [...progress.values()].every(({ step, state, pieces }) =>
      (draft === closing ? !step.join || state === "done" : pieces.every((piece) => piece.state === "done" || !piece.said.includes(draft))));
    return [
      closing.stall && thread.message(closing, null, () => stall(room, closing, { retried: false, mayRetry: false })),
      results.length + filed.length > 0 && parts.box(
        "result",
        "flow-result",
        parts.get("files", [filed.map((draft) => [draft.seq, approved(draft)]), closing.stall], () =>
          h("div", "files", h("p", "eyebrow", closing.stall ? "So far" : "Result"),
            filed.map((draft) => (approved(draft) ? attachments(draft) : h("span", "files unapproved", attachments(draft), h("span", "tag", "not approved")))))),
        review && parts.get("review", closing.seq, () => report(review)),
        results.map((draft) => draftEntry(this, draft)),
      ),
    ];
  }

  #controls() {
    const { parts, room, thread, run: { request, closing } } = this;
    const { root } = thread.thread;
    async function resume() {
      await api("POST", `${messageRoute(root)}/retry`);
      room.focusComposer();
    }
    return parts.box(
      "controls",
      "buttons",
      thread.turns.length > 0 && parts.get("steer", null, () => steerForm(room, root)),
      thread.stopButton(),
      request.steps && closing && [
        closing.stall && thread.mine && !root.erased && parts.get("resume", null, () => button("primary small", [icon("retry"), "Retry"], resume)),
        session.me.owner && parts.get("save", null, () => h("a", { class: "button quiet small", href: path`workflows?new=${request.msg_id}` }, icon("plus"), "Save as a workflow")),
      ],
    );
  }
}
