// What the crows have used, by day and by crow, against the budget.

import { sheet, topBar } from "../frame.js";
import { api, path } from "../lib/api.js";
import { complain, select } from "../lib/controls.js";
import { h, place } from "../lib/dom.js";
import { compact, count, number } from "../lib/format.js";
import { crowChip, tint } from "../lib/who.js";

/** @typedef {{title: string, of: (totals: Totals) => number, write: (n: number) => string, tick: (n: number) => string, budget: (usage: Usage) => number, reserved?: (usage: Usage) => number | undefined}} Measure */

/** A call can cost a small fraction of a cent. */
const cost = (/** @type {number} */ amount) => amount.toLocaleString(undefined, { minimumFractionDigits: 2, maximumFractionDigits: 8 });
const roughCost = (/** @type {number} */ amount) => amount.toLocaleString(undefined, { maximumSignificantDigits: 2 });

/** @type {Record<string, Measure>} */
const measures = {
  tokens: { title: "Tokens", of: (t) => t.input_tokens + t.output_tokens, write: number, tick: compact, budget: (u) => u.daily_tokens ?? 0, reserved: (u) => u.reserved_tokens },
  cost: { title: "Cost", of: (t) => t.cost ?? 0, write: cost, tick: roughCost, budget: (u) => u.daily_cost ?? 0, reserved: (u) => u.reserved_cost },
  calls: { title: "Calls", of: (t) => t.calls, write: number, tick: compact, budget: () => 0 },
};

/**
 * Calls with no price did not cost nothing.
 * @param {Totals} totals
 * @param {Measure} measure
 */
function figure(totals, measure) {
  const written = measure.write(measure.of(totals));
  if (measure !== measures.cost || !totals.unpriced_calls) return written;
  return totals.cost ? `At least ${written}` : "No price";
}

const dayName = new Intl.DateTimeFormat(undefined, { month: "short", day: "numeric", timeZone: "UTC" });

/** @param {Visit} visit */
export async function open({ signal, show }) {
  const measure = select(Object.fromEntries(Object.entries(measures).map(([key, { title }]) => [key, title])), { "aria-label": "Measure" });
  const days = select({ 7: "7 days", 30: "30 days", 90: "90 days" }, { "aria-label": "Period" });
  const report = h("div", "report");
  days.value = "30";

  async function load() {
    const span = Number(days.value);
    /** @type {Usage} */
    const usage = await api("GET", path`usage?days=${span}`, null, { signal });
    if (span !== Number(days.value)) return; // a later choice is on its way
    const unpriced = usage.by_day.reduce((sum, day) => sum + (day.unpriced_calls ?? 0), 0);
    const shown = measures[measure.value];
    const perPerson = usage.daily_tokens_per_person;
    place(
      report,
      unpriced > 0 && h("p", "notice", `${count(unpriced, "call")} in this period had no price, so the cost leaves ${unpriced === 1 ? "it" : "them"} out. `, h("a", { href: "limits" }, "Set prices")),
      h("div", "cards", Object.values(measures).map((one) => today(usage, one))),
      h("section", "card", h("h2", null, `${shown.title} by day`), chart(usage, shown, span)),
      byDay(usage),
      h(
        "div",
        "cards",
        shares("By crow", usage.by_crow, shown, crowChip),
        shares("By nest", usage.by_nest, shown),
        shares("By person", usage.by_person, shown),
        !!perPerson && shares(`Today, of ${number(perPerson)} a person`, usage.today_by_person, measures.tokens, undefined, perPerson),
      ),
      h("p", "hint", "Days are UTC. ", h("a", { href: "limits" }, "Change budgets and prices")),
    );
  }
  for (const choice of [measure, days]) choice.addEventListener("input", () => load().catch(complain));
  await load();
  show("Usage", topBar("Usage", measure, days), sheet(report));
}

/** @param {number} share */
const bar = (share) => h("span", { class: "bar", "--share": Math.min(1, share) });

/**
 * @param {Usage} usage
 * @param {Measure} measure
 */
function today(usage, measure) {
  const used = measure.of(usage);
  const budget = measure.budget(usage);
  const reserved = measure.reserved?.(usage);
  let note = "No daily budget";
  if (budget) note = used >= budget ? `The budget of ${measure.write(budget)} is used up` : `${Math.floor((used / budget) * 100)}% of ${measure.write(budget)}`;
  else if (measure === measures.calls) note = `${number(usage.input_tokens)} tokens in, ${number(usage.output_tokens)} out`;
  return h(
    "section",
    budget && used + (reserved ?? 0) >= budget ? "card today spent" : "card today",
    h("h2", "eyebrow", `${measure.title} today`),
    h("p", "title", figure(usage, measure)),
    budget > 0 && bar(used / budget),
    h("p", "hint", note),
    !!reserved && h("p", "hint", `${measure.write(reserved)} more is reserved by calls that are in flight, or that a crash cut off.`),
  );
}

/**
 * A column for each day, stacked by crow.
 * @param {Usage} usage
 * @param {Measure} measure
 * @param {number} span
 */
function chart(usage, measure, span) {
  const budget = measure.budget(usage);
  const most = Math.max(0, ...usage.by_day.map(measure.of));
  if (!most) return h("p", "hint", usage.by_day.some((day) => day.unpriced_calls) ? "No call with a price cost anything." : "Nothing in this period.");
  const top = Math.max(most, budget);
  const dates = Array.from({ length: span }, (_, i) => new Date(Date.parse(usage.day) - (span - 1 - i) * 86_400_000));
  const order = usage.by_crow.map(({ name }) => name);

  const columns = dates.map((date) => {
    const day = usage.by_day.find((one) => date.toISOString().startsWith(one.day));
    if (!day?.calls) return h("div");
    const parts = day.by_crow.toSorted((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
    const label = `${dayName.format(date)}: ${figure(day, measure)}`;
    const title = [label, ...parts.map((part) => `${part.name} ${figure(part, measure)}`)].join("\n");
    return h("div", { role: "img", "aria-label": label, title }, parts.map((part) =>
      h("span", { class: "tinted", ...tint(part.name), "--share": measure.of(part) / top })));
  });
  const line = (/** @type {string} */ look, /** @type {number} */ value, /** @type {string} */ label) =>
    h("p", { class: `line ${look}`, "--share": value / top }, h("span", null, label));
  return [
    h(
      "div",
      "chart",
      [0.5, 1].map((share) => line("", top * share, measure.tick(top * share))),
      h("div", "columns", columns),
      budget > 0 && line("budget", budget, `Budget ${measure.write(budget)}`),
    ),
    h("p", "axis", [0, span >> 1, span - 1].map((i) => h("span", null, dayName.format(dates[i])))),
    h("p", "roster", order.slice(0, 12).map(crowChip)),
  ];
}

/**
 * The chart's figures, which a finger cannot hover for.
 * @param {Usage} usage
 */
function byDay({ by_day: days }) {
  const columns = Object.values(measures);
  return days.length > 0 && h("details", "card", h("summary", null, "Each day’s figures"), h(
    "table",
    "by-day",
    h("tr", null, ["Day", ...columns.map(({ title }) => title)].map((title) => h("th", { scope: "col" }, title))),
    days.toReversed().map((day) => h("tr", null, h("th", { scope: "row" }, dayName.format(new Date(day.day))), columns.map((one) => h("td", null, figure(day, one))))),
  ));
}

/**
 * @param {string} title
 * @param {Share[]} all
 * @param {Measure} measure
 * @param {(name: string) => Child} [label]
 * @param {number} [full] The value of a full bar.
 */
function shares(title, all, measure, label, full = Math.max(0, ...all.map(measure.of))) {
  const rows = all.toSorted((a, b) => measure.of(b) - measure.of(a)).map((share) => h(
    "li",
    label ? { class: "tinted", ...tint(share.name) } : null,
    h("bdi", "clip", label?.(share.name) ?? (share.name || "Tests of providers")),
    bar(measure.of(share) / (full || 1)),
    h("span", null, figure(share, measure)),
  ));
  return rows.length > 0 && h("section", "card", h("h2", null, title), h("ul", "shares", rows));
}
