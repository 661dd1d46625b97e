// What the screens that change crows.yaml share.

import { reason } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { h, place } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

/**
 * Says why the settings cannot be changed here, or do not all hold yet.
 * @param {FileStatus} status
 */
export const fileNotices = ({ editable, restart }) => [
  !editable && h("p", "notice", "Servers that share a database are set in each server’s own crows.yaml or variables. This shows the one that answered."),
  restart && h("p", "notice", `Restart Crows for the change to ${restart} in crows.yaml to hold.`),
];

/**
 * Gives a key of crows.yaml as a label.
 * @param {string} key
 */
export const labelOf = (key) => (key === "api" ? "API" : key[0].toUpperCase() + key.slice(1).replaceAll("_", " "));

/**
 * Makes a field that remembers what it started with.
 * @param {string | undefined} value
 * @param {Record<string, unknown>} [attributes]
 */
export const setting = (value, attributes) => h("input", { value, spellcheck: "false", autocomplete: "off", autocapitalize: "off", ...attributes });

/**
 * Gives only what was changed, so that a stale form undoes nothing.
 * @param {Record<string, HTMLInputElement>} inputs
 */
export const changed = (inputs) =>
  Object.fromEntries(Object.entries(inputs).flatMap(([key, { value, defaultValue }]) => (value.trim() === defaultValue ? [] : [[key, value.trim()]])));

/** Shows a call to a provider: that it is waited for, with a way to give up, and how it ended. */
export class Trial {
  element = h("div", { class: "trial", role: "status" });
  #running = new AbortController();

  /** @param {AbortSignal} left Aborted when nobody looks any more. */
  constructor(left) {
    left.addEventListener("abort", () => this.clear());
  }

  clear() {
    this.#running.abort();
    place(this.element);
  }

  /**
   * @param {(signal: AbortSignal) => Promise<string | void>} work Gives its good news, if any.
   * @param {Child} [wayOut] Offered with a failure.
   */
  async run(work, wayOut) {
    this.clear();
    const { signal } = (this.#running = new AbortController());
    const opener = document.activeElement;
    this.#show(h("p", "hint", "Waiting for the provider…"), button("small", "Cancel", () => {
      this.clear();
      if (opener instanceof HTMLElement) opener.focus();
    }));
    try {
      const news = await work(signal);
      if (!signal.aborted) this.#show(news ? h("p", "success", icon("check"), news) : null);
    } catch (error) {
      if (!signal.aborted) this.#show(h("p", "problem", reason(error)), wayOut);
    }
  }

  /** @param {...Child} content */
  #show(...content) {
    place(this.element, content).scrollIntoView({ block: "nearest" });
  }
}
