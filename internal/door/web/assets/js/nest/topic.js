// What a nest's screen has of the topic that it shows.

import { emptyState } from "../frame.js";
import { api, nestAddress, nestRoute, permalink } from "../lib/api.js";
import { button, field, form } from "../lib/controls.js";
import { confirmThen, dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { go } from "../router.js";
import { called, refresh } from "../session.js";
import { titleOf } from "../topics.js";
import { gist } from "./prose.js";

/**
 * @param {Nest} nest
 * @param {Topic} [topic]
 */
export const headingOf = (nest, topic) =>
  topic ? [h("span", "crumb", h("a", { href: nestAddress(nest) }, nest.name), " / "), h("bdi", null, titleOf(topic))] : nest.name;

/**
 * What stands before a topic's first message.
 * @param {Room} room
 * @param {Topic} topic
 */
export function opening({ log, nest }, { from }) {
  if (from) {
    /** @type {(id: string, message: Message | undefined) => HTMLElement} */
    const line = (id, message) =>
      h("a", { class: "quotation", href: permalink(nest.name, id) }, id === from && icon("branch"),
        h("span", "clip", message ? [h("b", null, called(message)), " ", gist(message, 160)] : "An earlier message"));
    const before = log.inherited.filter(({ msg_id: id }) => id !== from);
    return h(
      "div",
      "fork",
      h("p", "more", "The crows remember the conversation up to here:"),
      h("div", "inherited", before.map((message) => line(message.msg_id, message)), line(from, log.original(from))),
    );
  }
  if (log.messages.size) return h("p", "more", "This is the beginning of the topic.");
  return emptyState("A clean slate", h("p", null, "The crows know the nest’s brief, pins and documents here, and nothing that was said elsewhere."));
}

/**
 * @param {Nest} nest
 * @param {Topic} topic
 */
export function editTopic(nest, topic) {
  const route = `${nestRoute(nest.id)}/topics/${topic.id}`;
  const title = h("input", { required: true, maxlength: 200, value: topic.title, autocomplete: "off", dir: "auto", autofocus: true });
  const neededBy = async () => (await import("../screens/dependents.js")).neededBy({ topic: topic.id });
  const remove = async () =>
    confirmThen(`Delete “${titleOf(topic)}”?`, `Its messages, files and traces are erased for good. Its branches stay, and forget it.${await neededBy()}`, "Delete", async () => {
      await api("DELETE", route);
      editing.close();
      await go(nestAddress(nest), "replace");
    });
  const editing = dialog("modal", "Topic", form(
    field("Title", title),
    [button("quiet destroy", "Delete topic", remove), button("", "Cancel", () => editing.close()), h("button", "primary", "Save")],
    async () => {
      await api("PATCH", route, { title: title.value });
      await refresh();
      editing.close();
    },
  ));
  title.select();
}
