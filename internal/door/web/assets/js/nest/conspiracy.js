// Several crows' answers side by side, a row for each round, and then the verdict.

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { QUILL, tint } from "../lib/who.js";
import { capNote } from "./plan.js";
import { verdict } from "./verdict.js";

/** @import {ThreadView} from "./thread.js" */

const promises = { vote: "then a vote", merge: "then a merged verdict", rank: "then a ranking and a verdict" };

/**
 * @param {ThreadView} view
 * @param {Message} request
 */
export function conspiracy(view, request) {
  const { parts } = view;
  const { msg_id: id, asked = [] } = request;
  const { replies, turns } = view.answersTo(id);
  const readings = replies.filter((reply) => reply.author !== QUILL);
  const roundOf = (/** @type {{round?: number}} */ item) => item.round || 1;
  const rounds = Math.max(1, ...readings.map(roundOf), ...turns.filter((turn) => turn.state !== "held").map(roundOf));

  /** @param {Message} reading Gives what it voted before, if that was something else. */
  function formerVote(reading) {
    const before = readings.findLast((other) => other.author === reading.author && other.vote && roundOf(other) < roundOf(reading));
    return reading.vote && before?.vote_key !== reading.vote_key ? before?.vote : undefined;
  }

  /**
   * @param {string} crow
   * @param {number} round
   */
  function column(crow, round) {
    const said = readings.filter((reading) => reading.author === crow && roundOf(reading) === round);
    const owed = turns.filter((turn) => turn.crow === crow && roundOf(turn) === round);
    const lens = lensOf(view.room.members.find((member) => member.name === crow));
    return parts.box(
      `${id} ${round} ${crow}`,
      { class: "lens tinted", ...tint(crow) },
      round === 1 && lens && parts.get(`${id} lens ${crow}`, lens, () => h("p", { class: "lens-heading", title: lens }, h("span", null, lens))),
      said.map((reading) => view.answer(reading, formerVote(reading) && `changed from ${formerVote(reading)}`)),
      owed.map((turn) => view.turn(turn)),
      !said.length && !owed.length && parts.get(`${id} ${round} no ${crow}`, null, () => h("p", "absent", `No answer from ${crow} so far.`)),
    );
  }

  /** @param {number} round */
  function row(round) {
    const changed = readings.filter((reading) => roundOf(reading) === round && formerVote(reading)).map((reading) => reading.author);
    return [
      (request.rounds ?? 1) > 1 && parts.get(`${id} round ${round}`, changed, () =>
        h("p", "round", h("b", null, `Round ${round}`), changed.length > 0 && `${changed.join(", ")} changed ${changed.length > 1 ? "their minds" : "its mind"}`)),
      parts.box(`${id} row ${round}`, "lenses", asked.map((crow) => column(crow, round))),
    ];
  }

  return parts.box(
    `${id} conspiracy`,
    "conspiracy",
    parts.get(`${id} heading`, null, () => heading(request)),
    Array.from({ length: rounds }, (_, i) => row(i + 1)),
    replies.filter((reply) => reply.author === QUILL).map((reply) => {
      if (reply.stall) return view.answer(reply);
      const weighed = asked.map((crow) => readings.findLast((reading) => reading.author === crow && reading.seq < reply.seq && !reading.stall));
      return view.message(reply, weighed.map((reading) => reading?.erased), () => verdict(view.room, reply, weighed.filter((reading) => !!reading), asked));
    }),
    turns.filter((turn) => turn.crow === QUILL).map((turn) => view.turn(turn)),
  );
}

/** @param {Member | undefined} member */
const lensOf = (member) => member?.lens || member?.strengths.join(", ");

/** @param {Message} request */
function heading({ asked = [], rounds = 1, verdict: kind, capped_by: setting }) {
  const terms = [`${count(asked.length, "independent reading")}`, rounds > 1 && `up to ${rounds} rounds`, kind && promises[kind]];
  return h(
    "p",
    "conspiracy-heading",
    h("b", null, icon("conspiracy"), "Conspiracy"),
    h("span", null, terms.filter(Boolean).join(", ")),
    setting && h("span", "cap", capNote(setting, asked.length)),
  );
}
