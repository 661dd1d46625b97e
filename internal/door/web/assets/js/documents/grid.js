// Tables and results as grids.

import { api, nestRoute, path } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { dialog } from "../lib/dialog.js";
import { h, place } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { documentRoute } from "./places.js";

/**
 * @typedef {string | number | null} Value
 * @typedef {{columns: string[], rows: Value[][], total: number, notes?: string[]}} Result
 * @typedef {{name: string, sheet?: string, rows: number, columns: {name: string, type: string}[], notes?: string[]}} Table
 */

const PAGE = 100;

/** @param {string} name */
const quoted = (name) => `"${name.replaceAll('"', '""')}"`;

/** @param {Value[]} values */
const row = (values) =>
  h("tr", null, values.map((value) => (typeof value === "number"
    ? h("td", "figure", String(Number.isInteger(value) ? value : Number(value.toPrecision(15))))
    : h("td", { dir: "auto" }, value))));

/**
 * @param {string} label
 * @param {HTMLElement[]} heads
 * @param {HTMLElement} body
 */
const grid = (label, heads, body) =>
  h("div", { class: "data-grid", role: "region", "aria-label": label, tabindex: 0 }, h("table", null, h("thead", null, h("tr", null, heads)), body));

/** @param {string[] | undefined} notes */
const told = (notes) => notes?.map((note) => h("p", { class: "notice", dir: "auto" }, note));

/**
 * Shows a query that an answer cites, and its rows.
 * @param {string} name Of its table's file.
 * @param {string} query
 * @param {Result} result
 */
export function openResult(name, query, { columns, rows, total, notes }) {
  const heads = columns.map((column, i) => h("th", { scope: "col", dir: "auto", class: rows.some((values) => typeof values[i] === "number") ? "figure" : null }, column));
  const extent = rows.length < total ? `The first ${rows.length} of ${count(total, "row")}, as the crow got them.` : `${count(total, "row")}, worked out by this query.`;
  dialog("drawer", name, h("pre", { class: "query", dir: "ltr" }, query), h("p", "hint", extent), told(notes), grid("Result", heads, h("tbody", null, rows.map(row)))).classList.add("reader");
}

/**
 * Shows the tables of a document as queries see them.
 * @param {number} nest
 * @param {string} name
 */
export async function openTables(nest, name) {
  /** @type {{tables: Table[]}} */
  const { tables } = await api("GET", nestRoute(nest) + path`/tables/${name}`);
  const shown = h("div", "passages");
  const tabs = tables.map((table) => button("quiet small", h("bdi", null, table.name), () => show(table)));
  let wanted = tables[0];
  /** @param {Table} table */
  async function show(table) {
    wanted = table;
    const drawn = await tableView(nest, table);
    if (wanted !== table) return;
    place(shown, drawn);
    tabs.forEach((tab, i) => tab.setAttribute("aria-pressed", String(tables[i] === table)));
  }
  if (wanted) await show(wanted);
  const download = h("a", { class: "file", href: `api/v1/${documentRoute(nest, name)}`, download: name.split("/").at(-1) }, icon("file"), "Download the file");
  dialog("drawer", name, h("div", "files sheets", download, tabs.length > 1 && tabs), wanted ? shown : h("p", "hint", "It has no rows.")).classList.add("reader");
}

/**
 * @param {number} nest
 * @param {Table} table
 */
async function tableView(nest, table) {
  const body = h("tbody", null);
  let [order, asked] = ["", 0];
  /** @param {number} from */
  async function load(from) {
    const mine = ++asked;
    /** @type {Result} */
    const { rows } = await api("POST", `${nestRoute(nest)}/query`, { sql: `SELECT * FROM ${quoted(table.name)} ${order} LIMIT ${PAGE} OFFSET ${from}` });
    if (mine !== asked) return;
    if (!from) body.replaceChildren();
    body.append(...rows.map(row));
    more.hidden = !rows.length || body.children.length >= table.rows;
  }
  const more = button("quiet small", "Show more", () => load(body.children.length));
  const heads = table.columns.map(({ name, type }, i) => {
    const sort = button("quiet small", h("bdi", null, name), async () => {
      const descending = heads[i].ariaSort === "ascending";
      order = `ORDER BY ${i + 1} ${descending ? "DESC" : "ASC"} NULLS LAST`;
      await load(0);
      heads.forEach((head, j) => (head.ariaSort = j !== i ? null : descending ? "descending" : "ascending"));
    });
    return h("th", { scope: "col", title: type, class: type === "integer" || type === "real" ? "figure" : null }, sort);
  });
  await load(0);
  return [h("p", "hint", `${count(table.rows, "row")}. In a query it is `, h("code", null, table.name), "."), told(table.notes), grid(table.name, heads, body), more];
}
