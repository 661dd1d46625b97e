// A person's message and all that it caused, drawn again whenever any of it changes.

import { toolNote } from "../approval.js";
import { RunView } from "../flow/view.js";
import { api, messageRoute } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { h, Parts, place } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { crowChip } from "../lib/who.js";
import { called, isMine, session } from "../session.js";
import { conspiracy } from "./conspiracy.js";
import { article, body, followUp, quotation } from "./message.js";
import { reasoning } from "./reasoning.js";
import { stall } from "./stall.js";
import { activity, openTurn } from "./turn.js";
import { repeatButton, sourceTag } from "./unattended.js";
import { shownVersion, versionState } from "./versions.js";

/** @import {Thread, Turn} from "./log.js" */

export class ThreadView {
  element = h("div", "thread");
  parts = new Parts();
  /** @type {Turn[]} */
  turns = [];
  /** @type {RunView | undefined} */
  #run;

  /**
   * @param {Room} room
   * @param {Thread} thread
   */
  constructor(room, thread) {
    this.room = room;
    this.thread = thread;
    /** Whether this reader may stop and retry it. */
    this.mine = session.me.owner || isMine(thread.root);
  }

  draw() {
    const { room, thread: { root } } = this;
    const quoted = root.refers_to ? room.log.original(root.refers_to) : undefined;
    this.turns = [...room.log.turns.values()].filter((turn) => turn.thread === root.msg_id);
    if (root.mode === "workflow") this.#run ??= new RunView(this);
    place(
      this.element,
      this.message(root, [!!quoted, quoted?.erased], () =>
        article(room, root, "", sourceTag(root), root.refers_to && quotation(root, quoted), body(room, root), inputsOf(root), repeatButton(room, root))),
      this.#run ? this.#run.draw() : [this.#outcome(root), this.stopButton()],
    );
  }

  stopButton() {
    return this.mine && this.turns.length > 0 && this.parts.get("stop", null, () => button("small stop", [icon("stop"), "Stop"], () => this.#stop()));
  }

  /**
   * Gives a message's element, built anew if the message or the inputs have changed.
   * @param {Message} message
   * @param {unknown} inputs
   * @param {() => HTMLElement} build
   */
  message(message, inputs, build) {
    const versions = [message, this.thread.root].map((one) => versionState(this.room.log, one));
    return this.parts.get(message.msg_id, [message.pinned, message.erased, message.partial_html, message.reasoned, message.lost?.length, versions, inputs], build);
  }

  /**
   * Gives the messages that answer a request, and the turns that still will.
   * @param {string | undefined} id
   */
  answersTo(id) {
    return {
      replies: this.thread.replies.filter((reply) => reply.refers_to === id),
      turns: this.turns.filter((turn) => turn.refers_to === id),
    };
  }

  /**
   * Draws an answer or a stall.
   * @param {Message} reply
   * @param {string} [remark] What to say of its vote.
   */
  answer(reply, remark) {
    const { room } = this;
    if (reply.stall) {
      const state = { retried: this.#retried(reply), mayRetry: this.mine && !this.thread.root.erased && !this.thread.root.replaced };
      return this.message(reply, state, () => stall(room, reply, state));
    }
    return this.message(reply, remark, () => article(
      room,
      reply,
      "",
      reply.tools?.map(toolNote),
      reasoning(reply),
      body(room, reply),
      reply.vote && h("p", "vote", h("span", "ballot", "Votes ", h("b", null, reply.vote)), remark && h("span", "changed", icon("retry"), remark)),
      // Outside a conspiracy, a claim is followed by its crow's answer.
      (reply.kind !== "claim" || room.log.messages.get(reply.refers_to ?? "")?.mode === "conspiracy") && followUp(room, reply),
    ));
  }

  /** @param {Turn} turn */
  turn(turn) {
    return openTurn(this.room, this.parts, turn);
  }

  /** @param {Message} stalled */
  #retried(stalled) {
    const { replies, turns } = this.answersTo(stalled.refers_to);
    const round = stalled.round ?? 0;
    // Only one crow answers it, whatever that is called by now.
    if (this.room.log.messages.get(stalled.refers_to ?? "")?.mode === "direct") return turns.length > 0 || replies.some((reply) => reply.seq > stalled.seq);
    return (
      replies.some((reply) => reply.seq > stalled.seq && reply.author === stalled.author && (reply.round ?? 0) === round) ||
      turns.some((turn) => turn.crow === stalled.author && (turn.round ?? 0) === round)
    );
  }

  /**
   * Draws what came of a request, and of the requests that it led to.
   * @param {Message} request
   * @returns {Child}
   */
  #outcome(request) {
    if (request.mode === "conspiracy") return conspiracy(this, request);
    const { replies, turns } = this.answersTo(request.msg_id);
    const position = (/** @type {Turn} */ turn) => request.asked?.indexOf(turn.crow) ?? 0;
    return [
      replies.filter((reply) => shownVersion(this.room.log, reply) === reply).map((reply) => (reply.kind === "request" ? [this.#handoff(reply), this.#outcome(reply)] : this.answer(reply))),
      turns.toSorted((a, b) => position(a) - position(b)).map((turn) => this.turn(turn)),
    ];
  }

  /**
   * Draws a relay: who handed the work to whom, and how it stands.
   * @param {Message} relay
   */
  #handoff(relay) {
    const { room, parts } = this;
    const state = this.#stateOf(relay);
    const status = place(parts.get(`${relay.msg_id} state`, null, () => h("span", "state")), state);
    return this.message(relay, null, () => {
      const from = [];
      for (let step = relay; step.thread; step = room.log.messages.get(step.refers_to ?? "") ?? this.thread.root) from.unshift(step.author);
      const route = h(
        "p",
        "route",
        h("span", "chip", h("bdi", null, called(this.thread.root))),
        from.map((crow) => [arrow(), crowChip(crow)]),
        arrow(),
        relay.asked?.map(crowChip),
        status,
      );
      return article(room, relay, "handoff", relay.tools?.map(toolNote), route, body(room, relay));
    });
  }

  /** @param {Message} relay */
  #stateOf(relay) {
    const { replies, turns } = this.answersTo(relay.msg_id);
    const busy = turns.filter((turn) => turn.state !== "held");
    if (busy.length === 1) return `${busy[0].crow} ${activity(busy[0])}`;
    if (turns.length) return "under way";
    if (replies.some((reply) => reply.stall && !this.#retried(reply))) return "stalled";
    if (replies.some((reply) => reply.kind === "request")) return "handed on";
    return replies.length ? "answered" : "asked";
  }

  async #stop() {
    await api("POST", `${messageRoute(this.thread.root)}/cancel`);
    this.room.focusComposer();
  }
}

/** @param {Message} request */
const inputsOf = ({ inputs, erased }) =>
  inputs && !erased && h("dl", "run-inputs", Object.entries(inputs).map(([name, value]) => value && [h("dt", null, name), h("dd", { dir: "auto", tabindex: 0 }, value)]));

const arrow = () => [icon("arrow"), h("span", "unseen", " → ")];
