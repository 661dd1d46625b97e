// Dialogs and drawers. The browser's own <dialog> holds the focus, and gives it back.

import { button, form, iconButton, toast } from "./controls.js";
import { closest, composing, h } from "./dom.js";

/**
 * @param {"modal" | "drawer" | "finder"} look
 * @param {string} title
 * @param {...Child} content
 */
export function dialog(look, title, ...content) {
  /** @type {HTMLDialogElement} */
  const element = h(
    "dialog",
    { class: look, "aria-label": title, onclose, oncancel: dismiss },
    h("div", "dialog-head", h("h2", null, title), iconButton("close", "Close", dismiss)),
    h("div", "dialog-body", content),
    h("div", { class: "toasts", role: "status" }),
  );
  // A stray click outside must not throw away a filled-in form.
  if (look !== "modal") element.addEventListener("pointerdown", (event) => event.target === element && element.close());
  element.addEventListener("keydown", (event) => event.key === "Escape" && !composing(event) && typed() && dismiss(event));
  element.addEventListener("click", (event) => closest(event, "a[href]") && element.close());
  // What a drawer shows belongs to the screen under it, which may have been closed to the reader.
  addEventListener(look === "modal" ? "travelled" : "navigated", () => element.close(), { once: true });
  document.body.append(element);
  element.showModal();
  dispatchEvent(new Event("covered"));
  return element;

  function typed() {
    const boxes = /** @type {NodeListOf<HTMLInputElement>} */ (element.querySelectorAll("textarea, input:not([type])"));
    return look === "modal" && [...boxes].some((box) => box.value !== box.defaultValue);
  }

  /** @param {Event} event Escape, Back and the X all ask before they throw away what was typed. */
  function dismiss(event) {
    event.preventDefault();
    if (typed()) confirmThen("Discard what you typed?", "It has not been saved.", "Discard", async () => element.close());
    else element.close();
  }

  function onclose() {
    element.remove();
    toast(element.querySelector(".toast")?.textContent ?? "");
  }
}

/**
 * Asks before something that cannot be undone, and does it on a yes.
 * @param {string} question
 * @param {string} consequence
 * @param {string} verb
 * @param {() => Promise<unknown>} work
 */
export function confirmThen(question, consequence, verb, work) {
  const cancel = button("", "Cancel", () => asking.close());
  const asking = dialog(
    "modal",
    question,
    form(h("p", null, consequence), [cancel, h("button", "danger", verb)], async () => {
      await work();
      asking.close();
    }),
  );
  cancel.focus();
  return asking;
}
