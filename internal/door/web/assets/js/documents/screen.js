// A nest's Documents screen.

import { sheet, topBar } from "../frame.js";
import { api, nestAddress, nestRoute, Problem, reason } from "../lib/api.js";
import { button, complain, iconButton, toast } from "../lib/controls.js";
import { confirmThen } from "../lib/dialog.js";
import { debounced, h, Parts, place } from "../lib/dom.js";
import { dropSheet, filePicker } from "../lib/files.js";
import { bytes, count, day, fold, number } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { findNest } from "../nest/nest.js";
import { go } from "../router.js";
import { called, session, watch } from "../session.js";
import { findPassages, summary } from "./found.js";
import { openTables } from "./grid.js";
import { documentRoute } from "./places.js";
import { openDocument } from "./reader.js";
import { Uploads } from "./uploads.js";

/** @import {Doc} from "./places.js" */

/** The list shows this many at a time. */
const ROWS = 200;

/** @param {Visit} visit */
export async function open({ name, query, signal, show }) {
  const nest = await findNest(name, query);
  const uploads = Uploads.of(nest.id);
  const load = async () => /** @type {Doc[]} */ ((await api("GET", `${nestRoute(nest.id)}/documents`, null, { signal })).documents);
  let [docs, most] = [await load(), ROWS];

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
    place(list, named.slice(0, most).map((doc) => parts.get(doc.path, doc.version, () => row(nest, doc, removed))));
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
    load().then((now) => {
      if (latest.aborted) return;
      docs = now;
      draw();
      search();
    }, complain));
  function removed() {
    reload();
    status.closest("main")?.focus();
  }
  box.addEventListener("input", () => {
    draw();
    search();
  });
  uploads.addEventListener("change", () => uploads.running || reload(), { signal });
  addEventListener("focus", reload, { signal });

  draw();
  const back = h("a", { class: "back", href: nestAddress(nest) }, icon("nest"), h("span", "clip", "Back to ", h("bdi", null, nest.name)));
  show(`Documents of ${nest.name}`, topBar("Documents", back), sheet(adder(uploads, signal), box, status, passages, list, more),
    dropSheet([{ label: `Add to the documents of ${nest.name}`, take: (files) => uploads.add(files) }], signal));
  watch(() => {
    if (session.nests.some(({ id }) => id === nest.id)) return;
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
 */
function row(nest, doc, removed) {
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
  return h("li", null, button("result", [h("bdi", null, doc.path), h("span", "source", facts)], read), iconButton("erase", `Delete ${doc.path}`, remove));
}

/**
 * Where files come in, with how far they have got and what became of each.
 * @param {Uploads} uploads
 * @param {AbortSignal} signal
 */
function adder(uploads, signal) {
  const [files, folder] = [filePicker((picked) => uploads.add(picked)), filePicker((picked) => uploads.add(picked))];
  folder.webkitdirectory = true;
  const [bar, said, failures] = [h("progress", { "aria-label": "Files added" }), h("p", { class: "hint", role: "status" }), h("ul", "failures")];
  const [again, stop] = [button("small", "Try again", () => void uploads.run()), button("quiet small", "Stop", () => uploads.stop())];
  function draw() {
    const { waiting, added, running, halted } = uploads;
    const done = added + uploads.failures.length;
    Object.assign(bar, { hidden: !running, max: done + waiting.length || 1, value: done });
    [again.hidden, stop.hidden] = [!halted, !halted && waiting.length < 2];
    if (running) said.textContent = `Adding ${number(done + 1)} of ${number(done + waiting.length)}: ${waiting[0].name}`;
    else if (halted) said.textContent = `${count(waiting.length, "file")} not added yet. ${halted}`;
    else said.textContent = done ? `Added ${count(added, "document")}.` : "";
    if (running && done > 0) failures.append(...uploads.failures.slice(failures.childElementCount).map(failure));
    else place(failures, uploads.failures.map(failure));
  }
  const failure = (/** @type {string} */ sentence) => h("li", "problem", sentence);
  uploads.addEventListener("change", draw, { signal });
  draw();
  return h(
    "section",
    { class: "adder", "aria-label": "Add documents" },
    h("p", null, "Drop files or folders here. The crows answer from them, and name their sources."),
    h("p", "hint", "Text, code, Markdown, CSV, HTML, PDF, Word, Excel and PowerPoint."),
    h("div", "choices", button("primary", [icon("plus"), "Add files"], () => files.click()), button("", "Add a folder", () => folder.click()), again, stop),
    files, folder, bar, said, failures,
  );
}
