// The providers: adding, testing, choosing and removing them. None is contacted until a button says so.

import { sheet, topBar } from "../frame.js";
import { api, path } from "../lib/api.js";
import { button, toast } from "../lib/controls.js";
import { confirmThen, dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { list } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { go } from "../router.js";
import { refresh, session } from "../session.js";
import { defaultFixedBy, providerForm } from "./provider-form.js";
import { fileNotices, Trial } from "./settings.js";

/** @param {Visit} visit */
export async function open(visit) {
  const { signal, show } = visit;
  /** @type {[Providers, void]} */
  const [listing] = await Promise.all([api("GET", "providers", null, { signal }), refresh()]);
  const { providers, editable } = listing;
  const redraw = () => open(visit);

  if (!providers.length) {
    const first = session.nests[0];
    return show("Model", topBar("Model"), sheet(h(
      "div",
      "narrow",
      h("h2", "title", "Give the crows a voice"),
      h("p", "lede", "They need a model to think with: a vendor’s, or one that runs on your own computer."),
      fileNotices(listing),
      editable && h("div", "card", providerForm(listing, null, signal, () => refresh().then(() => go("./")))),
      first && h("a", { href: path`nests/${first.name}` }, "Look around first"),
    )));
  }

  /** @param {Provider | null} provider */
  function edit(provider) {
    const closed = new AbortController();
    const editing = dialog("modal", provider ? `Edit ${provider.name}` : "Add a provider", providerForm(listing, provider, closed.signal, async () => {
      editing.close();
      await redraw();
    }));
    editing.addEventListener("close", () => closed.abort());
  }

  const fixedBy = defaultFixedBy(listing);

  /**
   * @param {Provider} provider
   * @param {number} i
   */
  function row(provider, i) {
    const { name, model, base_url: url, has_key: hasKey } = provider;
    const route = path`providers/${name}`;
    const trial = new Trial(signal);
    const test = () => trial.run(async (stop) => {
      await api("POST", "providers/test", { name }, { signal: stop });
      return `${model || name} answered.`;
    });
    const choose = (/** @type {boolean} */ untested) => async (/** @type {AbortSignal} */ stop) => {
      await api("PATCH", `${route}?untested=${untested}`, { default: true }, { signal: stop });
      toast(`${name} is now the default${untested ? ", untested" : ""}.`);
      await redraw();
    };
    const remove = () => confirmThen(`Remove ${name}?`, "Its settings and its key are taken out of crows.yaml.", "Remove", async () => {
      await api("DELETE", route);
      await redraw();
    });
    const action = (/** @type {string} */ label, /** @type {() => unknown} */ work) => Object.assign(button("small", label, work), { ariaLabel: `${label}: ${name}` });
    return h(
      "li",
      "provider",
      h("h2", null, icon("plug"), h("bdi", "grow", name), i === 0 && h("span", "tag", "default")),
      h("p", "hint", [model || "no model", url, hasKey && "has a key"].filter(Boolean).join(" · ")),
      h("div", "buttons", action("Test", test), editable && [
        action("Edit", () => edit(provider)),
        i > 0 && !fixedBy.length && action("Make default", () => trial.run(choose(false), button("small", "Use it anyway", () => trial.run(choose(true))))),
        (i > 0 || (providers.length === 1 && !fixedBy.length)) && action("Remove", remove),
      ]),
      trial.element,
    );
  }

  show("Model", topBar("Model", editable && button("primary", [icon("plus"), "Add a provider"], () => edit(null))), sheet(h(
    "div",
    "narrow",
    fileNotices(listing),
    h("ul", "rows card", providers.map(row)),
    editable && fixedBy.length > 0 && h("p", "notice", `The default is fixed by ${list(fixedBy)}. To choose another, start Crows without that.`),
    h("p", "hint", "A crow thinks with the default provider, unless you give it another under Crows. Tool servers are set in crows.yaml."),
  )));
}
