// Asking for an answer again. The owner is offered the connected models.

import { api, messageRoute } from "../lib/api.js";
import { button, field, form, select } from "../lib/controls.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { session } from "../session.js";

/**
 * @param {Room} room
 * @param {Message} answer
 */
export async function askAgain(room, answer) {
  const ask = async (/** @type {{provider?: string, model?: string}} */ choice) => {
    await api("POST", `${messageRoute(answer)}/again`, choice);
    // First, since a dialog hands the focus back as it closes.
    document.querySelector("dialog")?.close();
    room.showNewest(answer);
  };
  if (!session.me.owner) return ask({});

  /** @type {[Providers, {crows: Crow[]}]} */
  const [{ providers }, { crows }] = await Promise.all([api("GET", "providers"), api("GET", "crows")]);
  const offered = providers.flatMap(({ name, model }, n) => {
    const inUse = crows.filter((crow) => (crow.provider ? crow.provider === name : n === 0)).map((crow) => crow.model);
    return [...new Set([model, ...inUse])].filter(Boolean).map((one) => ({ provider: name, model: one }));
  });
  const own = button("", ["The crow’s own model"], () => ask({}));
  const provider = select(Object.fromEntries(providers.map(({ name }) => [name, name])));
  const model = h("input", { required: true, autocomplete: "off", spellcheck: "false" });
  dialog(
    "modal",
    `Ask ${answer.author} again`,
    h("div", "models", own, offered.map((choice) => button("", [h("bdi", "clip", choice.model), h("small", null, choice.provider)], () => ask(choice)))),
    providers.length > 0 && form(
      h("div", "row", field("Provider", provider), field("Another model", model)),
      h("button", null, "Ask it"),
      () => ask({ provider: provider.value, model: model.value }),
    ),
  );
  own.focus();
}
