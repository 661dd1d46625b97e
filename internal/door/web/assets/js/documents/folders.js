// The folders that the server follows for a nest.

import { api, nestRoute, reason } from "../lib/api.js";
import { moment } from "../lib/cron.js";
import { h, Parts, place } from "../lib/dom.js";
import { count, number } from "../lib/format.js";
import { session, watch } from "../session.js";

/** @typedef {{path: string, read_at?: string, files: number, media?: number, failed?: number, errors?: string[]}} Folder */

/**
 * Shows the owner each folder, and keeps that current.
 * @param {Nest} nest
 * @param {AbortSignal} signal
 */
export function followedFolders(nest, signal) {
  if (!session.me.owner) return null;
  const [rows, parts] = [h("ul", "rows card"), new Parts()];
  const note = h("p", "hint", "They are set in crows.yaml. Change their files in the folder, since what is replaced or deleted here comes back.");
  const section = h("section", { class: "unattended followed", hidden: true }, h("h2", null, "Followed folders"), rows, note);
  async function load() {
    /** @type {{folders: Folder[]}} */
    const { folders } = await api("GET", `${nestRoute(nest.id)}/folders`, null, { signal });
    section.hidden = !folders.length;
    place(rows, folders.map((folder) => parts.get(folder.path, [{ ...folder, read_at: lastRead(folder) }], () => row(folder))));
  }
  // The page itself says when the server is away.
  watch(() => load().catch(() => {}), signal);
  return section;
}

/** @param {Folder} folder */
const lastRead = ({ read_at: at }) => (at ? `Last read ${moment(at)}` : "Not read yet");

/** @param {Folder} folder */
function row(folder) {
  const { path, files, media = 0, failed = 0, errors = [] } = folder;
  return h("li", null, h(
    "div",
    "grow",
    h("bdi", "author", path),
    h("p", "hint", lastRead(folder), files > 0 && ` · ${count(files, "file")}`, media > 0 && `, ${number(media)} passed over as pictures or recordings`),
    errors.map((error) => h("p", "problem", reason(error))),
    failed > errors.length && h("p", "hint", `And ${number(failed - errors.length)} more could not be read.`),
  ));
}
