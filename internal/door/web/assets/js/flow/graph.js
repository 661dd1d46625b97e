// What waits for what among a workflow's steps, in words and as a map.

import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";

/** A larger graph would be a tangle, so its steps are only laid out in order. */
const MOST = { stages: 5, abreast: 6 };
/** A step's width, where the gap between two stages is 1. The styles have the same ratio. */
const WIDTH = 5;

/** What a step can run for each of, besides another step's list. */
export const MATERIALS = { attachments: "attached file", documents: "document", sections: "section of a text", rows: "row of a table" };

/**
 * Gives the ids of the steps that one waits for. `each` and `when` may add a field to an id, and `each` may name no step.
 * @param {Step} step
 * @param {Step[]} steps
 */
export function needs({ id: own, after = [], each, when = {} }, steps) {
  const named = [each, ...Object.keys(when)].flatMap((name) =>
    (steps.find(({ id }) => id === name && id !== own) ?? steps.find(({ id }) => name?.startsWith(`${id}.`)))?.id ?? []);
  return [...new Set([...after, ...named])];
}

/**
 * Groups steps so that each waits only for earlier groups. Those in a circle, or after a step that
 * does not exist, as while they are edited, come last.
 * @param {Step[]} steps
 */
export function stages(steps) {
  const groups = [];
  const placed = new Set();
  for (let left = steps; left.length; ) {
    const ready = left.filter((step) => needs(step, steps).every((id) => placed.has(id)));
    const group = ready.length ? ready : left;
    for (const { id } of group) placed.add(id);
    groups.push(group);
    left = left.filter((step) => !group.includes(step));
  }
  return groups;
}

/** @param {Step[]} steps */
export const outline = (steps) =>
  h("p", "outline", stages(steps).map((group, n) => [
    n > 0 && [icon("arrow"), h("span", "unseen", " then ")],
    group.map(({ id }) => [h("bdi", "chip", id), " "]),
  ]));

/**
 * Lays steps out by stage, with a line from each to those that wait for it.
 * @param {import("../lib/dom.js").Parts} parts
 * @param {Step[]} steps
 * @param {(step: Step) => Child} node
 * @param {(id: string) => StepState | undefined} [stateOf]
 */
export function map(parts, steps, node, stateOf = () => undefined) {
  const groups = stages(steps);
  const rows = Math.max(1, ...groups.map((group) => group.length));
  const drawn = groups.length > 1 && groups.length <= MOST.stages && rows <= MOST.abreast;
  // A step is two rows high, so that a shorter stage can stand in the middle.
  const spots = groups.flatMap((group, x) => group.map((step, n) => ({ step, x, y: rows - group.length + 2 * n + 1 })));
  const edges = spots.flatMap((to) => spots.filter((from) => from.x < to.x && needs(to.step, steps).includes(from.step.id)).map((from) => ({ from, to })));
  const lines = drawn ? edges.map(({ from, to }) => ({ d: line(from, to, 2 * rows), done: stateOf(from.step.id) === "done" && stateOf(to.step.id) !== "unneeded" })) : [];
  const box = `0 0 ${groups.length * (WIDTH + 1) - 1} ${2 * rows}`;
  return parts.box(
    "map",
    { class: drawn ? "flow-map drawn" : "flow-map", role: "group", "aria-label": "Steps", "--stages": groups.length },
    drawn && parts.get("lines", [box, lines], () => h("div", "lines", drawing(box, lines))),
    spots.map(({ step, x, y }, n) => parts.box(`spot ${n}`, { class: "spot", "--x": 2 * x + 1, "--y": y }, node(step))),
  );
}

/**
 * A line that passes other stages runs along the bottom, clear of their steps.
 * @param {{x: number, y: number}} from
 * @param {{x: number, y: number}} to
 * @param {number} floor
 */
function line(from, to, floor) {
  const [start, end] = [from.x * (WIDTH + 1) + WIDTH, to.x * (WIDTH + 1)];
  const bend = (/** @type {number} */ x, /** @type {number} */ y1, /** @type {number} */ y2) => `C${x + 0.6} ${y1} ${x + 0.4} ${y2} ${x + 1} ${y2}`;
  if (to.x === from.x + 1) return `M${start} ${from.y}${bend(start, from.y, to.y)}`;
  return `M${start} ${from.y}${bend(start, from.y, floor)}H${end - 1}${bend(end - 1, floor, to.y)}`;
}

/**
 * @param {string} box
 * @param {{d: string, done: boolean}[]} lines
 */
function drawing(box, lines) {
  const svg = document.createElementNS("http://www.w3.org/2000/svg", "svg");
  svg.setAttribute("viewBox", box);
  svg.setAttribute("preserveAspectRatio", "none");
  svg.setAttribute("aria-hidden", "true");
  for (const { d, done } of lines) {
    const path = svg.appendChild(document.createElementNS(svg.namespaceURI, "path"));
    path.setAttribute("d", d);
    path.classList.toggle("done", done);
  }
  return svg;
}
