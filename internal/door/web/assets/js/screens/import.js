// Importing persona files: what would come of them, a choice, and what came. The rules are the server's.

import { api, path } from "../lib/api.js";
import { button, field, form, select, toast } from "../lib/controls.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { upload } from "../lib/files.js";
import { bytes, count, fold, list } from "../lib/format.js";
import { crowChip } from "../lib/who.js";
import { refresh, session } from "../session.js";

/**
 * @typedef {{name: string, file: string, created: boolean, notes: string[]}} Imported
 * @typedef {{crows: Imported[], failures: {file: string, reason: string}[], skipped: string[], kept: string[]}} Report
 */

/** Past this it is no folder of personas, and reading it would stall the browser. */
const ABSURD_BYTES = 256 * 2 ** 20;
/** No nest can have this name. */
const NEW_NEST = "/";

const pathOf = (/** @type {File} */ file) => file.webkitRelativePath || file.name;

/**
 * Ends when the owner has imported, or given up.
 * @param {File[]} files
 * @param {string} [nest] The one that is offered first.
 */
export async function importCrows(files, nest) {
  if (!files.length) return toast("There were no files in that.");
  /** @type {{parts: number[][]} & Report} */
  const sifted = await api("POST", "import/sift", { files: files.map((file) => ({ name: pathOf(file), size: file.size })) });
  const parts = sifted.parts.map((part) => part.map((i) => files[i]));
  const size = parts.flat().reduce((sum, file) => sum + file.size, 0);
  if (size > ABSURD_BYTES) return toast(`That is ${bytes(size)} of files. Pick just the persona files.`);

  /** @param {{preview?: boolean, nest?: string, replace?: string[]}} choices */
  async function send(choices) {
    /** @type {Report} */
    const whole = { crows: [], kept: [], failures: [...sifted.failures], skipped: [...sifted.skipped] };
    for (const part of parts) {
      const read = await Promise.all(part.map(async (file) => ({ ...(await upload(file)), name: pathOf(file), in_folder: !!file.webkitRelativePath })));
      const replace = choices.replace?.concat(whole.crows.map(({ name }) => name));
      const report = await api("POST", "import", { ...choices, replace, files: read });
      for (const key of /** @type {const} */ (["crows", "kept", "failures", "skipped"])) whole[key].push(...(report[key] ?? []));
    }
    return { ...whole, crows: onceEach(whole.crows), kept: [...new Set(whole.kept)] };
  }

  const preview = await send({ preview: true });
  if (!preview.crows.length) return void dialog("modal", "No personas found", leftOut(preview));
  const asking = dialog("modal", "Import crows", previewForm(preview, nest, () => asking.close(), async (choices) => {
    const report = await send(choices);
    await refresh();
    asking.close();
    showReport(report, choices.nest);
  }));
  await new Promise((closed) => asking.addEventListener("close", closed));
}

/**
 * Of two personas with one name, the later one wins.
 * @param {Imported[]} crows
 */
function onceEach(crows) {
  /** @type {Map<string, Imported>} */
  const byName = new Map();
  for (const crow of crows) byName.set(fold(crow.name), { ...crow, created: (byName.get(fold(crow.name)) ?? crow).created });
  return [...byName.values()];
}

/**
 * Nothing is replaced unless it is ticked, not even a crow that is made while this is open.
 * @param {Report} preview
 * @param {string | undefined} offered
 * @param {() => void} cancel
 * @param {(choices: {nest: string, replace: string[]}) => Promise<void>} confirm
 */
function previewForm(preview, offered, cancel, confirm) {
  const added = preview.crows.filter(({ created }) => created);
  const rivals = preview.crows.filter(({ created }) => !created).map((crow) => ({ crow, tick: h("input", { type: "checkbox", "aria-label": `Replace ${crow.name}` }) }));
  const ticked = () => rivals.filter(({ tick }) => tick.checked).map(({ crow }) => crow.name);
  const nests = select({ "": "None for now" });
  nests.append(...session.nests.map(({ name }) => new Option(name, name)), new Option("A new nest…", NEW_NEST));
  nests.value = offered ?? "";
  const newName = h("input", { required: true });
  const naming = field("The new nest’s name", newName);
  const submit = h("button", "primary");

  function draw() {
    naming.hidden = newName.disabled = nests.value !== NEW_NEST;
    const total = added.length + ticked().length;
    submit.textContent = total || !nests.value ? `Import ${count(total, "crow")}` : "Add to the nest";
    submit.disabled = !total && !nests.value;
  }
  const tickAll = button("small", "Replace all", () => {
    for (const { tick } of rivals) tick.checked = true;
    draw();
  });

  const element = form(
    [
      field("Add them to the nest", nests, "A crow answers only in the nests that it is a member of."),
      naming,
      rivals.length > 0 && h(
        "section",
        "imports",
        h("h3", null, `${count(rivals.length, "crow")} here already`, rivals.length > 1 && tickAll),
        h("p", "hint", "Tick those to replace. The others stay as they are, and join the nest too."),
        h("ul", "rows", rivals.map(({ crow, tick }) => row(h("label", null, tick, crowChip(crow.name)), "From", crow))),
      ),
      added.length > 0 && h("section", "imports", h("h3", null, count(added.length, "new crow")), h("ul", "rows", added.map((crow) => row(crowChip(crow.name), "From", crow)))),
      leftOut(preview),
    ],
    [button("", "Cancel", cancel), submit],
    async () => {
      if (nests.value === NEW_NEST) {
        const { name } = await api("POST", "nests", { name: newName.value.trim(), members: [] });
        // If the import now fails, the next try must not make the nest again.
        nests.add(new Option(name, name, false, true), nests.length - 1);
        draw();
      }
      await confirm({ nest: nests.value, replace: ticked() });
    },
  );
  element.addEventListener("input", draw);
  draw();
  return element;
}

/**
 * @param {Report} report
 * @param {string} nest
 */
function showReport(report, nest) {
  const { crows, kept } = report;
  dialog(
    "modal",
    crows.length || !nest ? `${count(crows.length, "crow")} imported` : "Added to the nest",
    crows.length + kept.length > 0 && nest && h("p", null, "They answer in ", h("a", { href: path`nests/${nest}` }, nest), "."),
    crows.some(({ created }) => created) && !nest && h("p", "notice", "A new crow is in no nest yet. Add it in a nest’s settings, and it will answer there."),
    kept.length > 0 && h("p", "hint", `Not replaced: ${list(kept)}.`),
    leftOut(report),
    crows.length > 0 && h("ul", "rows imports", crows.map((crow) =>
      row(h("a", { href: path`personas/${crow.name}` }, crowChip(crow.name)), crow.created ? "Added from" : "Replaced from", crow))),
  );
}

/**
 * @param {Child} who
 * @param {string} verb
 * @param {Imported} crow
 */
const row = (who, verb, { file, notes }) => h("li", null, who, h("div", "hint", `${verb} ${file}`, notes.map((note) => h("p", null, note))));

/** @param {Report} report */
const leftOut = ({ failures, skipped }) => [
  failures.map(({ file, reason }) => h("p", "problem", h("b", null, file), `: ${reason}`)),
  skipped.length > 0 && h("details", null, h("summary", null, `${count(skipped.length, "file")} passed over`), h("p", "hint", skipped.toSorted().join(", "))),
];
