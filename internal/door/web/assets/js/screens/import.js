// Importing persona files, and saying what came of each.

import { api, path } from "../lib/api.js";
import { toast } from "../lib/controls.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { upload } from "../lib/files.js";
import { bytes, count } from "../lib/format.js";
import { crowChip } from "../lib/who.js";
import { refresh } from "../session.js";

/** Past this the browser would stall on reading what the server is sure to refuse. */
const ABSURD_BYTES = 256 * 2 ** 20;

/**
 * @param {File[]} files
 * @param {string} [nest] The crows join it.
 */
export async function importCrows(files, nest) {
  if (!files.length) return toast("There were no files in that.");
  const size = files.reduce((sum, file) => sum + file.size, 0);
  if (size > ABSURD_BYTES) return toast(`That is ${bytes(size)} of files. Pick just the persona files.`);
  /** @type {Imported} */
  const { crows, failures } = await api("POST", "import", { files: await Promise.all(files.map(upload)), nest });
  await refresh();
  dialog(
    "modal",
    `${count(crows.length, "crow")} imported`,
    failures.map(({ file, reason }) => h("p", "problem", h("b", null, file), `: ${reason}`)),
    crows.length > 0 && h("ul", "rows", crows.map(({ name, file, created, notes }) => h(
      "li",
      null,
      h("a", { href: path`personas/${name}` }, crowChip(name)),
      h("div", "hint", `${created ? "Added" : "Updated"} from ${file}.`, notes.map((note) => h("p", null, note))),
    ))),
  );
}
