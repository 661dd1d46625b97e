// How a nest's uploads stand: in full on its Documents screen, and in a line on every other.

import { button, iconButton } from "../lib/controls.js";
import { h, Parts, place } from "../lib/dom.js";
import { count, list, number } from "../lib/format.js";
import { here } from "../router.js";
import { session, watch } from "../session.js";
import { documentsAddress } from "./places.js";
import { batchesOf, forgetFinished, settleClashes, stopUploads, uploads, waiting } from "./uploads.js";

/** How many of the files that clash are named. */
const NAMED = 10;

/** @param {number} nest */
function standing(nest) {
  const batches = batchesOf(nest);
  const sum = (/** @type {(batch: import("./uploads.js").Batch) => number} */ of) => batches.reduce((n, batch) => n + of(batch), 0);
  const [left, total] = [sum(waiting), sum((batch) => batch.total)];
  const [clashes, failures] = [batches.flatMap((batch) => batch.clashes), batches.flatMap((batch) => batch.failures)];
  const fates = /** @type {const} */ (["added", "replaced", "unchanged"]).flatMap((fate) => {
    const n = sum(({ counts }) => counts[fate]);
    return n ? `${number(n)} ${fate}` : [];
  });
  let sentence = fates.length ? `${fates.join(", ")}.` : "";
  if (left) sentence = session.lost.has("poll") ? `${count(left, "file")} to go, once the server answers.` : `Adding ${number(total - left + 1)} of ${number(total)}.`;
  return { left, total, clashes, failures, sentence };
}

/**
 * @param {() => void} draw
 * @param {AbortSignal} [signal]
 */
function follow(draw, signal) {
  uploads.addEventListener("change", draw, { signal });
  watch(draw, signal);
}

export function uploadLines() {
  const [element, parts] = [h("div", "uploads"), new Parts()];
  function draw() {
    const { screen, name } = here();
    place(element, session.nests.filter((nest) => batchesOf(nest.id).length && (screen !== "documents" || name !== nest.name)).map((nest) => {
      const { left, clashes, failures, sentence } = standing(nest.id);
      const text = [sentence, clashes.length > 0 && `${count(clashes.length, "file")} waiting for your word.`, failures.length > 0 && `${count(failures.length, "problem")}.`];
      return parts.box(`${nest.id}`, "notice",
        parts.box(`${nest.id} text`, "standing",
          parts.get(`${nest.id} link`, nest.name, () => h("a", { href: documentsAddress(nest) }, `Documents of ${nest.name}`)),
          `: ${text.filter(Boolean).join(" ")}`),
        !left && !clashes.length && parts.get(`${nest.id} close`, null, () => iconButton("close", "Dismiss", () => forgetFinished(nest.id))));
    }));
  }
  follow(draw);
  addEventListener("navigated", draw);
  return element;
}

/**
 * @param {number} nest
 * @param {AbortSignal} signal
 */
export function uploadReport(nest, signal) {
  const [element, parts] = [h("div", "report"), new Parts()];
  const [bar, said] = [h("progress", { "aria-label": "Files added" }), h("p", { class: "hint", role: "status" })];
  const stop = h("div", null, button("small", "Stop", () => stopUploads(nest)));
  follow(() => {
    const { left, total, clashes, failures, sentence } = standing(nest);
    if (said.textContent !== sentence) said.textContent = sentence;
    Object.assign(bar, { max: total || 1, value: total - left });
    const named = [...clashes.slice(0, NAMED).map(({ about }) => about), ...(clashes.length > NAMED ? [`${number(clashes.length - NAMED)} more`] : [])];
    place(element, left > 0 && bar, said, left > 0 && stop,
      clashes.length > 0 && parts.box("clashes", "approval",
        parts.get("names", named, () => h("p", null, `The nest has other text under ${clashes.length > 1 ? "these names" : "this name"}: ${list(named)}.`)),
        parts.get("choice", null, () => h("div", "buttons", button("primary small", "Replace", () => settleClashes(nest, true)), button("small", "Keep what is there", () => settleClashes(nest, false))))),
      failures.map((text, n) => parts.get(`failure ${n}`, text, () => h("p", "problem", text))));
  }, signal);
  signal.addEventListener("abort", () => forgetFinished(nest));
  return element;
}
