// What code has read from an answer, and what it has found wrong with it.

import { markCitations } from "../documents/citations.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

/** @param {Message} message */
export const flaws = ({ flaws: all }) =>
  all && h("div", { class: "flaws", role: "note" }, h("b", null, icon("warning"), "Crows found flaws in this answer"), h("ul", null, all.map(({ detail }) => h("li", { dir: "auto" }, detail))));

/**
 * Shows an answer's data in place of its text, which is mostly the same as JSON.
 * @param {Message} message
 * @param {HTMLElement} text
 */
export function withData(message, text) {
  if (!message.data) return text;
  const table = dataTable(message.data);
  markCitations(table, message);
  return [table, h("details", { class: "as-written", open: !!message.flaws }, h("summary", null, "As written"), text)];
}

/**
 * @param {object} data
 * @returns {HTMLElement}
 */
const dataTable = (data) =>
  h("table", "data", h("tbody", null, Object.entries(data).map(([name, value]) => h("tr", null, h("th", { scope: "row" }, h("bdi", null, name)), h("td", { dir: "auto" }, shown(value))))));

/**
 * @param {unknown} value
 * @returns {Child}
 */
function shown(value) {
  if (value === null || (Array.isArray(value) && !value.length)) return h("span", "note", "none");
  if (Array.isArray(value)) return h("ul", null, value.map((item) => h("li", null, shown(item))));
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "object" ? dataTable(value) : String(value);
}
