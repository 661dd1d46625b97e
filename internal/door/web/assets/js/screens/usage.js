// What the crows have used, by day and by crow, against the budget.

import { sheet, topBar } from "../frame.js";
import { api, path } from "../lib/api.js";
import { complain, select } from "../lib/controls.js";
import { h, place } from "../lib/dom.js";
import { compact, cost, number } from "../lib/format.js";
import { crowChip, tint } from "../lib/who.js";

/** @typedef {{title: string, of: (totals: Totals) => number, write: (n: number) => string, budget: (usage: Usage) => number}} Measure */

/** @type {Record<string, Measure>} */
const measures = {
  tokens: { title: "Tokens", of: (t) => t.input_tokens + t.output_tokens, write: compact, budget: (u) => u.daily_tokens ?? 0 },
  cost: { title: "Cost", of: (t) => t.cost ?? 0, write: cost, budget: (u) => u.daily_cost ?? 0 },
  calls: { title: "Calls", of: (t) => t.calls, write: number, budget: () => 0 },
};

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
    const shown = measures[measure.value];
    const perPerson = usage.daily_tokens_per_person;
    place(
      report,
      h("div", "cards", Object.values(measures).map((one) => today(usage, one))),
      h("section", "card", h("h2", null, `${shown.title} by day`), chart(usage, shown, span)),
      h(
        "div",
        "cards",
        shares("By crow", usage.by_crow, shown, crowChip),
        shares("By nest", usage.by_nest, shown),
        shares("By person", usage.by_person, shown),
        !!perPerson && shares(`Today, of ${compact(perPerson)} a person`, usage.today_by_person, measures.tokens, undefined, perPerson),
      ),
      h("p", "hint", "Days are UTC. Budgets are daily_tokens, daily_cost and daily_tokens_per_person in crows.yaml; cost needs prices there too."),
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
  let note = "No daily budget";
  if (budget) note = used >= budget ? `The budget of ${measure.write(budget)} is used up` : `${Math.floor((used / budget) * 100)}% of ${measure.write(budget)}`;
  else if (measure === measures.calls) note = `${compact(usage.input_tokens)} tokens in, ${compact(usage.output_tokens)} out`;
  return h(
    "section",
    budget && used >= budget ? "card today spent" : "card today",
    h("h2", "eyebrow", `${measure.title} today`),
    h("p", "title", measure.write(used)),
    budget > 0 && bar(used / budget),
    h("p", "hint", note),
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
  if (!most) return h("p", "hint", "Nothing in this period.");
  const top = Math.max(most, budget);
  const dates = Array.from({ length: span }, (_, i) => new Date(Date.parse(usage.day) - (span - 1 - i) * 86_400_000));
  const order = usage.by_crow.map(({ name }) => name);

  const columns = dates.map((date) => {
    const day = usage.by_day.find((one) => date.toISOString().startsWith(one.day));
    if (!day?.calls) return h("div");
    const parts = day.by_crow.toSorted((a, b) => order.indexOf(a.name) - order.indexOf(b.name));
    const label = `${dayName.format(date)}: ${measure.write(measure.of(day))}`;
    const title = [label, ...parts.map((part) => `${part.name} ${measure.write(measure.of(part))}`)].join("\n");
    return h("div", { role: "img", "aria-label": label, title }, parts.map((part) =>
      h("span", { class: "tinted", ...tint(part.name), "--share": measure.of(part) / top })));
  });
  const line = (/** @type {string} */ look, /** @type {number} */ value, /** @type {string} */ label) =>
    h("p", { class: `line ${look}`, "--share": value / top }, h("span", null, label));
  return [
    h(
      "div",
      "chart",
      [0.5, 1].map((share) => line("", top * share, measure.write(top * share))),
      h("div", "columns", columns),
      budget > 0 && line("budget", budget, `Budget ${measure.write(budget)}`),
    ),
    h("p", "axis", [0, span >> 1, span - 1].map((i) => h("span", null, dayName.format(dates[i])))),
    h("p", "roster", order.slice(0, 12).map(crowChip)),
  ];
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
    h("span", null, measure.write(measure.of(share))),
  ));
  return rows.length > 0 && h("section", "card", h("h2", null, title), h("ul", "shares", rows));
}
