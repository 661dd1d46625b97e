// A nest's Documents screen.

import { sheet, topBar } from "../frame.js";
import { api, nestAddress, Problem, reason } from "../lib/api.js";
import { button, complain, iconButton, toast } from "../lib/controls.js";
import { confirmThen } from "../lib/dialog.js";
import { debounced, h, Parts, place } from "../lib/dom.js";
import { dropSheet, filePicker } from "../lib/files.js";
import { bytes, count, day, fold } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { findNest } from "../nest/nest.js";
import { go } from "../router.js";
import { called, session, watch } from "../session.js";
import { followedFolders } from "./folders.js";
import { findPassages, summary } from "./found.js";
import { openTables } from "./grid.js";
import { documentRoute, documentsOf, isStale } from "./places.js";
import { uploadReport } from "./progress.js";
import { openDocument } from "./reader.js";
import { addDocuments, batchesOf, forgetFinished, uploads, waiting } from "./uploads.js";

/** @import {Doc} from "./places.js" */

/** The list shows this many at a time. */
const ROWS = 200;

/** @param {Visit} visit */
export async function open({ name, query, signal, show }) {
  const nest = await findNest(name, query);
  let listing = await documentsOf(nest.id, signal);
  let [docs, most] = [listing.documents, ROWS];
  /** @type {(files: File[], replace?: boolean) => void} */
  const add = (files, replace) => {
    forgetFinished(nest.id);
    addDocuments(nest.id, files, replace);
  };

  const box = h("input", { type: "search", "aria-label": "Search the documents", placeholder: "A question, some words or a file’s name" });
  const status = h("p", { class: "hint", role: "status" });
  const [passages, list, parts] = [h("div", "results"), h("ul", "rows card documents"), new Parts()];
  const more = button("quiet small", "Show more", () => {
    most += ROWS;
    draw();
  });

  function draw() {
    const typed = fold(box.value.trim());
    const named = docs.filter((doc) => fold(doc.path).includes(typed));
    place(list, named.slice(0, most).map((doc) => parts.get(doc.path, doc.version, () => row(nest, doc, removed, add))));
    [list.hidden, more.hidden, box.hidden] = [!named.length, named.length <= most, !docs.length];
    if (!typed || !docs.length) status.textContent = docs.length ? `${count(docs.length, "document")}, ${bytes(docs.reduce((sum, doc) => sum + doc.size, 0))}.` : "No documents yet.";
  }
  const search = debounced(150, async (latest) => {
    const typed = box.value;
    if (!typed.trim()) return place(passages);
    try {
      const found = await findPassages(nest, typed, 10, latest);
      place(passages, found.map((passage) => button("result", summary(passage, typed), () => openDocument(nest.id, passage.path, passage))));
      status.textContent = found.length ? `The ${found.length > 1 ? `${found.length} best passages` : "best passage"}.` : "No passage matches.";
    } catch (error) {
      if (!latest.aborted) status.textContent = reason(error);
    }
  });
  const reload = debounced(100, (latest) =>
    documentsOf(nest.id, latest).then((now) => {
      listing = now;
      if (signal.aborted || JSON.stringify(docs) === JSON.stringify(now.documents)) return;
      docs = now.documents;
      draw();
      search();
    }, () => {})); // the next poll tries again
  function removed() {
    reload();
    status.closest("main")?.focus();
  }
  box.addEventListener("input", () => {
    draw();
    search();
  });
  uploads.addEventListener("change", () => batchesOf(nest.id).some(waiting) || reload(), { signal });
  addEventListener("focus", reload, { signal });

  draw();
  const back = h("a", { class: "back", href: nestAddress(nest) }, icon("nest"), h("span", "clip", "Back to ", h("bdi", null, nest.name)));
  show(`Documents of ${nest.name}`, topBar("Documents", back), sheet(adder(add, uploadReport(nest.id, signal)), followedFolders(nest, signal), box, status, passages, list, more),
    dropSheet([{ label: `Add to the documents of ${nest.name}`, take: add }], signal));
  watch(() => {
    if (session.nests.some(({ id }) => id === nest.id)) return void (isStale(listing) && !session.lost.size && reload());
    toast(`The nest ${nest.name} is gone, or closed to you.`);
    go("./", "replace");
  }, signal);

  const linked = query.get("path");
  if (linked) openDocument(nest.id, linked, { n: Number(query.get("n")), version: Number(query.get("version")) }).catch(complain);
}

/**
 * @param {Nest} nest
 * @param {Doc} doc
 * @param {() => void} removed
 * @param {(files: File[], replace: boolean) => void} add
 */
function row(nest, doc, removed, add) {
  const picker = filePicker(([file]) => file && add([new File([file], doc.path)], true));
  Object.assign(picker, { multiple: false, accept: /\.\w+$/.exec(doc.path)?.[0] ?? "" });
  const remove = () => {
    const asking = confirmThen(`Delete ${doc.path}?`, "Its text leaves search, traces and later prompts for good. What answers have quoted stays.", "Delete", async () => {
      await api("DELETE", documentRoute(nest.id, doc.path)).catch((error) => {
        if (!(error instanceof Problem && error.status === 404)) throw error;
      });
      asking.addEventListener("close", removed);
    });
  };
  const facts = `${bytes(doc.size)} · ${count(doc.passages, "passage")} · ${called({ author: doc.added_by, created_at: doc.added_at })}, ${day(doc.added_at)}`;
  const read = () => (/\.(csv|tsv|xlsx)$/i.test(doc.path) ? openTables : openDocument)(nest.id, doc.path);
  return h("li", null, button("result", [h("bdi", null, doc.path), h("span", "source", facts)], read),
    iconButton("retry", `Replace ${doc.path}`, () => picker.click()), picker, iconButton("erase", `Delete ${doc.path}`, remove));
}

/**
 * Where files come in, with how far they have got and what became of each.
 * @param {(files: File[]) => void} add
 * @param {Child} report
 */
function adder(add, report) {
  const [files, folder] = [filePicker(add), filePicker(add)];
  folder.webkitdirectory = true;
  return h(
    "section",
    { class: "adder", "aria-label": "Add documents" },
    h("p", null, "Drop files or folders here. The crows answer from them, and name their sources."),
    h("p", "hint", "Text, code, Markdown, CSV, HTML, PDF, Word, Excel and PowerPoint."),
    h("div", "choices", button("primary", [icon("plus"), "Add files"], () => files.click()), button("", "Add a folder", () => folder.click())),
    files, folder, report,
  );
}
