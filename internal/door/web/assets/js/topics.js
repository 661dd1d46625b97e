// The open nest's topics: beginning one, and their list in the sidebar.

import { api, nestAddress, nestRoute } from "./lib/api.js";
import { button } from "./lib/controls.js";
import { h, Parts } from "./lib/dom.js";
import { icon } from "./lib/icons.js";
import { go } from "./router.js";
import { refresh, session, unread } from "./session.js";

/** How many are listed until all are asked for, besides those that are open or unread. */
const LISTED = 8;

/** @param {Topic} topic */
export const titleOf = ({ title, from, last_seq: last }) => title || (last ? "Untitled" : `Empty ${from ? "branch" : "topic"}`);

/** @type {Set<string>} The topics that this tab has begun. */
const begun = new Set();

/**
 * Opens a new topic, or a branch. One like it that was begun here and never written in will do: another
 * may be one that someone is about to write in.
 * @param {Nest} nest
 * @param {string} [from] The id of the message that a branch leaves from.
 */
export async function newTopic(nest, from) {
  const route = `${nestRoute(nest.id)}/topics`;
  /** @type {Topic[]} */
  const topics = (await api("GET", route)).topics;
  const { id } = topics.find((topic) => begun.has(topic.id) && !topic.title && !topic.last_seq && topic.from === from) ?? (await api("POST", route, { from }));
  begun.add(id);
  await refresh();
  await go(nestAddress(nest, id));
}

/** @param {number} n */
export const unreadBadge = (n) => n > 0 && h("span", "badge", n > 99 ? "99+" : n, h("span", "unseen", " unread"));

/**
 * Gives the function that draws the list under a nest.
 * @param {() => void} redraw
 */
export function topicList(redraw) {
  const parts = new Parts();
  /** The nest whose topics are all listed. */
  let whole = 0;

  return (/** @type {Nest} */ nest) => {
    const { open, topics } = session;
    const listed = topics.filter(({ id }, n) => whole === nest.id || n < LISTED || id === open?.topic || unread(nest, id) > 0);
    const more = topics.length - listed.length;
    const showAll = () => {
      whole = nest.id;
      redraw();
    };
    const keys = h("kbd", { "aria-hidden": "true" }, /Mac|iP/.test(navigator.platform) ? "⇧⌘O" : "Ctrl ⇧ O");
    return parts.box(
      "topics",
      { class: "links topics", role: "group", "aria-label": "Topics" },
      parts.get("new", [nest.id, nest.name], () => button("quiet", [icon("plus"), "New topic", keys], () => newTopic(nest))),
      listed.map((topic) => {
        const [title, current, n] = [titleOf(topic), topic.id === open?.topic, unread(nest, topic.id)];
        return parts.get(topic.id, [nest.name, title, current, n], () =>
          h("a", { href: nestAddress(nest, topic.id), title, class: n > 0 && "unread", "aria-current": current && "page" },
            topic.from && icon("branch"), h("bdi", "clip", title), unreadBadge(n)));
      }),
      more > 0 && parts.get("more", [nest.id, more], () => button("quiet", `Show ${more} more`, showAll)),
    );
  };
}
