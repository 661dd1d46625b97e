// The saved workflows.

import { outline } from "../flow/graph.js";
import { sheet, topBar } from "../frame.js";
import { api, path } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { confirmThen } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { excerpt } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { go } from "../router.js";
import { neededBy } from "./dependents.js";
import { editWorkflow } from "./workflow-editor.js";

/** @param {Visit} visit */
export async function open(visit) {
  if (visit.name || visit.query.has("new")) return editWorkflow(visit);
  const { workflows, restorable = [] } = await api("GET", "workflows", null, { signal: visit.signal });
  const restore = async (/** @type {string} */ name) => {
    await api("POST", path`workflows/${name}/restore`);
    await go("workflows", "replace");
  };
  const restorer = (/** @type {string} */ name) => button("small", `Bring back the built-in ${name}`, async () =>
    (workflows.some((/** @type {Workflow} */ saved) => saved.name === name)
      ? confirmThen(`Replace your ${name}?`, `Your changes to it go for good.${await neededBy({ workflow: name })}`, "Replace", () => restore(name))
      : restore(name)));
  visit.show(
    "Workflows",
    topBar("Workflows", h("a", { class: "button primary", href: "workflows?new" }, icon("plus"), "New workflow")),
    sheet(h("div", "cards", workflows.map(card)), restorable.length > 0 && h("div", "choices", restorable.map(restorer)),
      h("p", "hint", "Anyone can run these: turn on Workflow under a nest’s composer, and pick one.")),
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
