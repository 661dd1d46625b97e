// An edited message, or an answer that was asked for again, folds into one with a switch.

import { button, iconButton } from "../lib/controls.js";
import { h } from "../lib/dom.js";

/** @import {Log, Thread} from "./log.js" */

/** @type {WeakSet<Message>} The versions that the reader has switched to, other than the newest. */
const picked = new WeakSet();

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

/**
 * Gives the version of a message that is shown.
 * @param {Log} log
 * @param {Message} message
 */
export function shownVersion(log, message) {
  const versions = versionsOf(log, message);
  return versions.find((version) => picked.has(version)) ?? versions[versions.length - 1];
}

/**
 * Has this version shown.
 * @param {Log} log
 * @param {Message} message
 */
export function pick(log, message) {
  for (const version of versionsOf(log, message)) picked.delete(version);
  if (log.replacement(message)) picked.add(message);
  log.onchange(message.thread ?? message.msg_id);
}

/**
 * Gives the threads to show, in order. An edited message stands where its newest version does.
 * @param {Log} log
 * @returns {Thread[]}
 */
export const foldedThreads = (log) =>
  [...log.threads.values()]
    .filter(({ root }) => !log.replacement(root))
    .sort((a, b) => a.root.seq - b.root.seq)
    .flatMap(({ root }) => log.threads.get(shownVersion(log, root).msg_id) ?? []);

/**
 * @param {Room} room
 * @param {Message} message
 */
export function versionSwitch(room, message) {
  const versions = versionsOf(room.log, message);
  if (versions.length < 2) return false;
  const at = versions.indexOf(message);

  /** @type {(symbol: "back" | "on", label: string, version: Message | undefined) => HTMLElement} */
  const step = (symbol, label, version) => Object.assign(iconButton(symbol, label, () => version && show(version, label)), { ariaDisabled: String(!version) });

  /** @type {(version: Message, label: string) => void} The focus goes with the switch. */
  function show(version, label) {
    pick(room.log, version);
    room.draw();
    /** @type {HTMLElement | null} */ (document.querySelector(`article[data-id="${version.msg_id}"] [aria-label="${label}"]`))?.focus();
  }

  return h(
    "span",
    "versions",
    step("back", "Earlier version", versions[at - 1]),
    h("span", null, `${at + 1} of ${versions.length}`),
    step("on", "Later version", versions[at + 1]),
    button("quiet small", "Compare", () => room.compare(versions)),
    message.model && h("bdi", "clip", message.model),
  );
}
