// The conspiracy switch and its options.

import { select } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { session } from "../session.js";

/** @typedef {Omit<Post, "body">} Terms */

/**
 * @param {Room} room
 * @param {() => void} onchange
 */
export function conspiracyOptions(room, onchange) {
  const { limits } = session.me;
  const numbers = (/** @type {number} */ most) => Object.fromEntries(Array.from({ length: most }, (_, i) => [i + 1, String(i + 1)]));
  const crows = Math.min(room.members.length - 1, limits.max_conspiracy || limits.murder_size);

  const on = h("input", { type: "checkbox", role: "switch" });
  const invited = select(numbers(crows));
  const verdict = select({ "": "None", vote: "Vote", merge: "Merge", rank: "Rank" });
  const rounds = select(numbers(limits.max_rounds));
  const choices = h("input", { placeholder: "optional: approve, reject" });
  invited.prepend(h("option", { value: "" }, "Most"));

  const choicesField = h("label", "grow", "Choices", choices);
  const panel = h("div", "options", h("label", null, "Crows", invited), h("label", null, "Verdict", verdict), h("label", null, "Rounds", rounds), choicesField);
  const toggle = h("label", "switch", on, "Conspiracy");

  function draw() {
    panel.hidden = !on.checked;
    choicesField.hidden = verdict.value !== "vote";
  }
  for (const control of [toggle, panel]) {
    control.addEventListener("input", () => {
      draw();
      onchange();
    });
  }

  return {
    toggle,
    panel,
    /** @returns {Terms} */
    get() {
      if (!on.checked) return {};
      const listed = verdict.value === "vote" && choices.value.trim();
      return {
        mode: "conspiracy",
        invited: Number(invited.value) || undefined,
        verdict: verdict.value || undefined,
        rounds: Number(rounds.value) > 1 ? Number(rounds.value) : undefined,
        choices: listed ? [listed] : undefined, // the server splits them, as the command line does
      };
    },
    /** @param {Terms} terms */
    set(terms) {
      on.checked = terms.mode === "conspiracy";
      invited.value = String(terms.invited ?? "");
      verdict.value = terms.verdict ?? "";
      rounds.value = String(terms.rounds ?? 1);
      choices.value = terms.choices?.join(", ") ?? "";
      draw();
    },
  };
}
