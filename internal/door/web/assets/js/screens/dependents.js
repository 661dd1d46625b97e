// Asking before a change that a schedule or a hook may not outlast.

import { api } from "../lib/api.js";
import { confirmThen } from "../lib/dialog.js";
import { list } from "../lib/format.js";
import { session } from "../session.js";

/**
 * Names the schedules and hooks that need a thing, in a sentence to add to a question; or gives "".
 * @param {{workflow: string} | {topic: string} | {crow: string}} need
 * @param {string[]} [nests] The only ones that the change touches.
 */
export async function neededBy(need, nests) {
  if (!session.me.owner) return "";
  /** @type {{dependents: {nest: string, kind: string, name: string}[]}} */
  const { dependents } = await api("GET", `dependents?${new URLSearchParams(need)}`);
  const names = dependents.filter(({ nest }) => nests?.includes(nest) ?? true).map(({ nest, kind, name }) => `the ${kind} ${name} in ${nest}`);
  return names.length ? ` ${"crow" in need ? need.crow : "It"} is needed by ${list(names)}, which may no longer be able to post.` : "";
}

/**
 * Saves at once if nothing needs what changes, and otherwise asks first.
 * @param {string} needed What neededBy gave.
 * @param {() => Promise<unknown>} save
 */
export const saveIfSure = (needed, save) => (needed ? confirmThen("Save this change?", needed.trim(), "Save anyway", save) : save());
