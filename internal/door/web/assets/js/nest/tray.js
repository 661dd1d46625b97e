// The files that will go with the next message.

import { iconButton } from "../lib/controls.js";
import { h, place } from "../lib/dom.js";
import { bytes } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { session } from "../session.js";

export class Tray {
  element = h("div", "files tray");
  /** @type {File[]} */
  files = [];
  #onremove;

  /** @param {() => void} onremove */
  constructor(onremove) {
    this.#onremove = onremove;
  }

  /**
   * Adds the files that fit, and gives a sentence on those that do not.
   * @param {File[]} files
   */
  add(files) {
    const limit = session.me.limits.max_attachment_bytes;
    let room = this.files.reduce((left, file) => left - file.size, limit);
    const refused = [];
    for (const file of files) {
      if (file.size > room) {
        refused.push(`“${file.name}” (${bytes(file.size)})`);
      } else {
        room -= file.size;
        this.files.push(file);
      }
    }
    this.set(this.files);
    return refused.length ? `Not attached: ${refused.join(", ")}. A message’s files may be ${bytes(limit)} together; send less, or raise max_attachment_bytes.` : "";
  }

  /** @param {File[]} files */
  set(files) {
    this.files = files;
    place(this.element, files.map((file) => h(
      "span",
      "file",
      icon("file"),
      h("bdi", "clip", file.name),
      h("small", null, bytes(file.size)),
      iconButton("close", `Remove ${file.name}`, () => {
        this.set(this.files.filter((other) => other !== file));
        this.#onremove();
      }),
    )));
  }
}
