// The reader's own messages, from the moment they are sent until the log has them.

import { button } from "../lib/controls.js";
import { h, Parts } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { personAvatar } from "../lib/who.js";
import { discard, filesOf, outbox, retry, unsent } from "../outbox.js";
import { session } from "../session.js";

/** @import {Letter} from "../outbox.js" */

/**
 * Gives the function that draws them.
 * @param {Room} room
 * @param {AbortSignal} signal
 */
export function outgoing(room, signal) {
  const { log } = room;
  const parts = new Parts();
  /** @type {Letter[]} Stored, and not yet brought by the stream. */
  let stored = [];
  outbox.addEventListener("change", () => log.onchange(), { signal });
  outbox.addEventListener("stored", (event) => stored.push(/** @type {CustomEvent} */ (event).detail), { signal });

  return () => {
    const here = (/** @type {Letter} */ { nest, post }) => nest === room.id && (post.topic ?? "") === log.topic;
    stored = stored.filter((letter) => here(letter) && (letter.seq ?? 0) > log.latest);
    // The stream may bring a message before its own reply comes, or though that never does.
    const mine = new Set([...log.threads.values()].map(({ root }) => root).filter((root) => root.author === session.me.name));
    const waiting = unsent(room.id).filter((letter) => here(letter) || letter.refusal).filter(({ after, post, refusal }) => {
      const twin = !refusal && [...mine].find((root) => root.seq > after && root.body === post.body);
      if (twin) mine.delete(twin);
      return !twin;
    });
    return [...stored, ...waiting].map((letter) => parts.get(letter.key, [letter.refusal, !letter.failedAt, letter.trouble], () => entry(room, letter)));
  };
}

/**
 * @param {Room} room
 * @param {Letter} letter
 */
function entry(room, letter) {
  const { post, files, refusal, failedAt, trouble } = letter;
  const act = (/** @type {string} */ label, /** @type {(letter: Letter) => unknown} */ work) =>
    button("small", label, async () => {
      await work(letter);
      room.focusComposer();
    });
  async function edit() {
    room.rewrite(post, await filesOf(letter));
    discard(letter);
  }
  return h(
    "div",
    "entry outgoing by-person",
    personAvatar(session.me.name),
    h("div", "byline", h("span", "author", "You"), !refusal && h("span", "doing busy", failedAt ? "not confirmed yet, trying again" : "sending")),
    h(
      "div",
      "content",
      h("p", { class: "plain", dir: "auto" }, post.body),
      files.length > 0 && h("div", "files", files.map((name) => h("span", "file", icon("file"), h("bdi", "clip", name)))),
      refusal && h("p", { class: "problem", role: "alert" }, `Not sent. ${refusal}`),
      !refusal && trouble && h("p", "note", icon("warning"), trouble),
      // One that may have been stored cannot be edited: it could then be posted twice.
      (refusal || !!failedAt) && h("div", "buttons", refusal && [act("Edit", edit), act("Try again", retry)], act("Discard", discard)),
    ),
  );
}
