// Buttons, fields and notices, and how they show work and failure.

import { reason } from "./api.js";
import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import {IconName} from "./icons.js" */

/**
 * Gives a listener that ignores further presses until its work has ended, and reports its failure.
 * @param {(event: Event) => unknown} work
 * @param {(sentence: string) => void} report
 */
function once(work, report) {
  return async (/** @type {Event} */ event) => {
    event.preventDefault();
    const control = /** @type {HTMLElement} */ (event.currentTarget);
    if (control.ariaBusy) return;
    control.ariaBusy = "true";
    try {
      await work(event);
    } catch (error) {
      report(reason(error));
    } finally {
      control.ariaBusy = null;
    }
  };
}

/**
 * @param {string} className
 * @param {Child} label
 * @param {(event: Event) => unknown} work
 */
export const button = (className, label, work) => h("button", { type: "button", class: className, onclick: once(work, toast) }, label);

/**
 * @param {IconName} name
 * @param {string} label
 * @param {(event: Event) => unknown} work
 */
export function iconButton(name, label, work) {
  return Object.assign(button("bare", icon(name), work), { ariaLabel: label, title: label });
}

/**
 * Makes a form that shows a refusal above its buttons, and keeps what was typed.
 * @param {Child} fields
 * @param {Child} buttons
 * @param {() => unknown} submit
 */
export function form(fields, buttons, submit) {
  const problem = h("p", { class: "problem", role: "alert" });
  const onsubmit = once(
    () => {
      problem.textContent = "";
      return submit();
    },
    (sentence) => {
      problem.textContent = sentence;
      problem.scrollIntoView({ block: "nearest" });
    },
  );
  return h("form", { class: "fields", onsubmit }, fields, problem, h("div", "buttons", buttons));
}

/**
 * Gives the fields that differ from those a form was opened with. To send the others too would undo
 * whatever has been changed elsewhere since.
 * @template {object} T
 * @param {T} opened
 * @param {T} now
 * @returns {Partial<T>}
 */
export function changes(opened, now) {
  const before = new Map(Object.entries(opened));
  return /** @type {Partial<T>} */ (Object.fromEntries(Object.entries(now).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before.get(name)))));
}

let hints = 0;

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {Child} [hint]
 */
export function field(label, control, hint) {
  const note = hint && h("p", { class: "hint", id: `hint-${++hints}` }, hint);
  if (note) control.setAttribute("aria-describedby", note.id);
  return h("div", null, h("label", "field", h("span", null, label), control), note);
}

/**
 * @param {Record<string, string>} choices Labels by value.
 * @param {Record<string, unknown>} [attributes]
 */
export const select = (choices, attributes) =>
  h("select", attributes, Object.entries(choices).map(([value, label]) => h("option", { value }, label)));

/**
 * Says something for a few seconds.
 * @param {string} sentence
 */
export function toast(sentence) {
  if (!sentence) return;
  const note = h("p", "toast", sentence);
  // An open dialog covers everything outside it.
  [...document.querySelectorAll(".toasts")].at(-1)?.replaceChildren(note);
  setTimeout(() => note.remove(), 2000 + 50 * sentence.length);
}

/** @param {unknown} error */
export const complain = (error) => toast(reason(error));

/**
 * @param {string} text
 * @param {string} what
 */
export async function copy(text, what) {
  if (navigator.clipboard) {
    await navigator.clipboard.writeText(text);
  } else {
    // The clipboard API is missing on plain HTTP.
    const fill = (/** @type {ClipboardEvent} */ event) => {
      event.preventDefault();
      event.clipboardData?.setData("text/plain", text);
    };
    document.addEventListener("copy", fill, { once: true });
    document.execCommand("copy");
  }
  toast(`${what} copied.`);
}
