// Quill's verdict as a card: the count, and the dissent in the dissenters' own words.

import { button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { count, excerpt, list } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { crowChip, tint } from "../lib/who.js";
import { article, body } from "./message.js";
import { gist } from "./prose.js";

/**
 * @param {Room} room
 * @param {Message} message
 * @param {Message[]} readings Each crow's last answer.
 * @param {string[]} asked
 */
export function verdict(room, message, readings, asked) {
  const { tally, ranking } = message;
  const content = tally?.length && !message.erased
    ? vote(room, tally, readings, asked)
    : [
        ranking && !message.erased && bars(ranking.map(({ crow, points }) => ({ label: crowChip(crow), value: points, note: count(points, "point") }))),
        body(room, message),
        readings.length > 0 && h("div", "buttons", readings.map((reading) => askWhy(room, reading))),
      ];
  return article(room, message, "verdict", h("p", "eyebrow", icon("scales"), "Verdict"), content);
}

/**
 * @param {Room} room
 * @param {NonNullable<Message["tally"]>} tally
 * @param {Message[]} readings
 * @param {string[]} asked
 */
function vote(room, tally, readings, asked) {
  const [first] = tally;
  const leaders = tally.filter(({ crows }) => crows.length === first.crows.length);
  const tie = leaders.length > 1;
  const majority = 2 * first.crows.length > asked.length;
  const voters = tally.flatMap(({ crows }) => crows);
  const silent = asked.filter((crow) => !voters.includes(crow));
  const stalled = silent.filter((crow) => !readings.some((reading) => reading.author === crow));
  const abstained = silent.filter((crow) => !stalled.includes(crow));
  // In a tie nobody has won, so every side is heard.
  const dissent = readings.filter(({ author }) => voters.includes(author) && (tie || !first.crows.includes(author)));

  let agreement = `${first.crows.length} of ${asked.length} agree`;
  if (tie) agreement = `${count(first.crows.length, "vote")} each`;
  else if (!majority) agreement = `${first.answer} leads with only ${first.crows.length} of ${asked.length}`;
  else if (first.crows.length === asked.length && asked.length > 1) agreement = `Unanimous: all ${asked.length} agree`;

  return [
    h("p", "outcome", h("b", { dir: "auto" }, tie ? "A tie" : majority ? first.answer : "No majority"), h("span", null, agreement)),
    bars(tally.map(({ answer, crows }) => ({ label: answer, value: crows.length, note: crows.map(crowChip) })), asked.length),
    abstained.length > 0 && h("p", "note", `${list(abstained)} abstained.`),
    stalled.length > 0 && h("p", "note", `${list(stalled)} stalled, and so did not vote.`),
    dissent.map((reading) => h(
      "figure",
      { class: "dissent tinted", ...tint(reading.author) },
      h("figcaption", null, h("bdi", "author", reading.author), tie ? " holds" : " dissents"),
      h("blockquote", { dir: "auto" }, reasons(reading)),
      askWhy(room, reading),
    )),
  ];
}

/**
 * @param {{label: Child, value: number, note: Child}[]} rows Largest first.
 * @param {number} [full] The value of a full bar.
 */
function bars(rows, full = rows[0]?.value) {
  return h("ul", "tally", rows.map(({ label, value, note }) => h(
    "li",
    value === rows[0].value ? "leading" : null,
    h("bdi", "answer", label),
    h("span", { class: "bar", role: "img", "aria-label": `${value} of ${full}`, "--share": value / (full || 1) }),
    h("span", "voters", note),
  )));
}

/**
 * @param {Room} room
 * @param {Message} reading
 */
function askWhy(room, reading) {
  const question = { body: "Why do you see it that way, and what would change your mind?", refers_to: reading.msg_id };
  let asked = false; // a second click asks nothing more
  function ask() {
    if (!asked) room.post(question, []);
    asked = true;
  }
  return !reading.erased && button("small", [icon("reply"), `Ask ${reading.author} why`], ask);
}

/**
 * The start of a reading, without a last line that only casts its vote.
 * @param {Message} reading
 */
function reasons(reading) {
  const text = gist(reading, Infinity);
  const ballot = /\s*(?:(?:final|my) )?answer:\s*((?:(?!answer:).)*?)\.?$/i.exec(text);
  const rest = ballot?.[1].toLowerCase() === reading.vote?.toLowerCase() ? text.slice(0, ballot?.index) : text;
  return excerpt(rest, 320) || reading.vote;
}
