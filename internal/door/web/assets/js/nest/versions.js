// An edited message, or an answer that was asked for again, folds into one with a switch.

import { api, messageRoute } from "../lib/api.js";
import { button, iconButton } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { isMine, session } from "../session.js";

/** @import {Log, Thread} from "./log.js" */

/** @type {WeakMap<Message, "switch" | "link">} The versions that are shown in place of those that the crows get, and how the reader came to them. */
const picked = new WeakMap();

/**
 * Gives a message's versions, oldest first. Older ones that are not held are fetched.
 * @param {Log} log
 * @param {Message} message
 */
export function versionsOf(log, message) {
  const versions = [message];
  // A verdict that replaces another is shown by its conspiracy.
  if (message.thread && log.messages.get(message.refers_to ?? "")?.mode !== "direct") return versions;
  for (let id = message.replaces; id; id = versions[0].replaces) {
    const older = log.hold(id);
    if (!older) break;
    versions.unshift(older);
  }
  for (let newer = log.replacement(message); newer; newer = log.replacement(newer)) versions.push(newer);
  return versions;
}

/** @param {Message[]} versions Gives the one that the crows get. */
const standing = (versions) => versions.findLast(({ replaced }) => !replaced) ?? versions[versions.length - 1];

/**
 * Gives the version of a message that is shown.
 * @param {Log} log
 * @param {Message} message
 */
export function shownVersion(log, message) {
  const versions = versionsOf(log, message);
  return versions.find((version) => picked.has(version)) ?? standing(versions);
}

/**
 * Has this version shown or, with no way of coming to it, the one that the crows get.
 * @param {Log} log
 * @param {Message} message
 * @param {"switch" | "link"} [way]
 */
export function pick(log, message, way) {
  const versions = versionsOf(log, message);
  for (const version of versions) picked.delete(version);
  if (way && message !== standing(versions)) picked.set(message, way);
  log.onchange(message.thread ?? message.msg_id);
}

/** @type {(log: Log, message: Message) => boolean} Whether later prompts leave it out. */
export const isReplaced = (log, message) => !!(message.replaced || log.messages.get(message.thread ?? "")?.replaced);

/**
 * @param {Log} log
 * @param {Message} message
 */
function mayKeep(log, message) {
  const root = log.messages.get(message.thread ?? message.msg_id);
  const answersDirectly = message.kind === "deliver" && log.messages.get(message.refers_to ?? "")?.mode === "direct";
  return !!root && !!message.replaced && !message.erased && (session.me.owner || isMine(root)) && (message === root || (answersDirectly && !root.replaced));
}

/**
 * Makes the log show what the crows will get with the reader's next message. Gives the ids of the versions
 * to keep for that; from all others it goes back.
 * @param {Log} log
 */
export function writeOn(log) {
  const shown = new Set(foldedThreads(log).flatMap(({ root, replies }) => [root, ...replies]));
  return [...shown].filter((message) => picked.has(message)).flatMap((message) => {
    if (picked.get(message) === "switch" && mayKeep(log, message)) return message.msg_id;
    pick(log, message);
    return [];
  });
}

/**
 * Gives the threads to show, in order. An edited message stands where the crows get it.
 * @param {Log} log
 * @returns {Thread[]}
 */
export const foldedThreads = (log) =>
  [...log.threads.values()]
    .filter(({ root }) => !log.replacement(root))
    .map(({ root }) => standing(versionsOf(log, root)))
    .sort((a, b) => a.seq - b.seq)
    .flatMap((root) => log.threads.get(shownVersion(log, root).msg_id) ?? []);

/** @type {(log: Log, message: Message) => unknown} All that `versionSwitch` depends on. */
export const versionState = (log, message) => [versionsOf(log, message).length, message.replaced, picked.get(message)];

/**
 * @param {Room} room
 * @param {Message} message
 */
export function versionSwitch(room, message) {
  const { log } = room;
  const versions = versionsOf(log, message);
  const at = versions.indexOf(message);

  /** @type {(symbol: "back" | "on", label: string, version: Message | undefined) => HTMLElement} */
  const step = (symbol, label, version) => Object.assign(iconButton(symbol, label, () => version && show(version, label)), { ariaDisabled: String(!version) });

  /** @type {(version: Message, label: string) => void} The focus goes with the switch. */
  function show(version, label) {
    pick(log, version, "switch");
    room.draw();
    /** @type {HTMLElement | null} */ (document.querySelector(`article[data-id="${version.msg_id}"] [aria-label="${label}"]`))?.focus();
  }

  async function keep() {
    const thread = await api("POST", `${messageRoute(message)}/keep`);
    for (const version of versionsOf(log, message)) version.replaced = true;
    for (const one of [thread.message, ...thread.replies]) log.change(one);
    pick(log, message);
    room.reveal(message.msg_id);
  }

  return [
    versions.length > 1 && h(
      "p",
      "versions",
      step("back", "Earlier version", versions[at - 1]),
      h("span", null, `${at + 1} of ${versions.length}`),
      step("on", "Later version", versions[at + 1]),
      button("quiet small", "Compare", () => room.compare(versions)),
      message.model && h("bdi", "clip", message.model),
    ),
    mayKeep(log, message) && h("p", "notice", `The crows get another version, unless you keep this one${picked.get(message) === "switch" ? " or write on" : ""}.`, button("small", "Keep this version", keep)),
  ];
}
