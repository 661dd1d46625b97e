// Files from a picker, the clipboard or a drop.

import { api, messageRoute } from "./api.js";
import { h } from "./dom.js";

/**
 * Gives a file as the API takes it.
 * @param {File} file
 * @returns {Promise<{name: string, data: string}>}
 */
export function upload(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, data: String(reader.result).split(";base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`“${file.name}” could not be read. If it is a folder, pick the files in it.`));
    reader.readAsDataURL(file);
  });
}

/**
 * Fetches a message's n-th file.
 * @param {Message} message
 * @param {number} n
 */
export const fileOf = async (message, n) =>
  new File([await api("GET", `${messageRoute(message)}/attachments/${n}`, null, { bytes: true })], message.attachments?.[n].name ?? "");

/** @type {(message: Message, n: number) => ReturnType<typeof upload>} */
export const uploadAgain = async (message, n) => upload(await fileOf(message, n));

/**
 * Makes the hidden input that a button opens.
 * @param {(files: File[]) => unknown} take
 */
export function filePicker(take) {
  const picker = h("input", { type: "file", multiple: true, hidden: true });
  picker.addEventListener("change", () => {
    take([...(picker.files ?? [])]);
    picker.value = "";
  });
  return picker;
}

/**
 * Makes the sheet that covers the screen while files are dragged over it. A drop outside its zones
 * goes to the first.
 * @param {{label: string, take: (files: File[]) => unknown}[]} zones
 * @param {AbortSignal} signal
 */
export function dropSheet(zones, signal) {
  const targets = zones.map(({ label }) => h("div", null, label));
  const sheet = h("div", { class: "drop-sheet", hidden: true }, targets);
  const zoneOf = (/** @type {Event} */ event) => Math.max(0, targets.findIndex((target) => target === event.target));

  /**
   * @param {"dragover" | "dragleave" | "drop"} type
   * @param {(event: DragEvent, dragged: DataTransfer) => unknown} handle
   */
  function on(type, handle) {
    const listener = (/** @type {DragEvent} */ event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      handle(event, event.dataTransfer);
    };
    document.addEventListener(type, listener, { signal });
  }
  on("dragover", (event) => {
    sheet.hidden = false;
    targets.forEach((target, i) => target.classList.toggle("aimed", i === zoneOf(event)));
  });
  on("dragleave", (event) => (sheet.hidden = !event.relatedTarget));
  on("drop", async (event, dragged) => {
    sheet.hidden = true;
    const found = [...dragged.items].map((item) => {
      const entry = item.webkitGetAsEntry();
      return entry?.isDirectory ? filesIn(entry) : (item.getAsFile() ?? []);
    });
    zones[zoneOf(event)].take((await Promise.all(found)).flat());
  });
  return sheet;
}

/**
 * Gives the files at or under an entry, leaving out node_modules and hidden ones such as .git.
 * Each has its path, as the files of a picked folder do.
 * @param {FileSystemEntry} entry
 * @returns {Promise<File[]>}
 */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise((ok, fail) => /** @type {FileSystemFileEntry} */ (entry).file(ok, fail));
    return [Object.defineProperty(file, "webkitRelativePath", { value: entry.fullPath.slice(1) })];
  }
  const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
  const files = [];
  for (;;) {
    /** @type {FileSystemEntry[]} */
    const batch = await new Promise((ok, fail) => reader.readEntries(ok, fail));
    if (!batch.length) return files;
    for (const child of batch) if (!/^(\.|node_modules$)/.test(child.name)) files.push(...(await filesIn(child)));
  }
}
