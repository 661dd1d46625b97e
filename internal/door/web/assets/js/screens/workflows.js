// The saved workflows.

import { outline } from "../flow/graph.js";
import { sheet, topBar } from "../frame.js";
import { api, path } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { excerpt } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { editWorkflow } from "./workflow-editor.js";

/** @param {Visit} visit */
export async function open(visit) {
  if (visit.name || visit.query.has("new")) return editWorkflow(visit);
  const { workflows } = await api("GET", "workflows", null, { signal: visit.signal });
  visit.show(
    "Workflows",
    topBar("Workflows", h("a", { class: "button primary", href: "workflows?new" }, icon("plus"), "New workflow")),
    sheet(h("div", "cards", workflows.map(card)), h("p", "hint", "Anyone can run these: turn on Workflow under a nest’s composer, and pick one.")),
  );
}

/** @param {Workflow} workflow */
const card = ({ name, description = "", steps, built_in: builtIn }) =>
  h(
    "a",
    { class: "card crow saved", href: path`workflows/${name}` },
    h("h2", null, icon("flow"), h("bdi", null, name), builtIn && h("span", "tag", "built in")),
    h("p", { dir: "auto" }, excerpt(description, 160)),
    outline(steps),
  );
