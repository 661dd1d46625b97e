// Adding files to a nest's documents, one after another. It goes on while other screens are open.

import { api, Problem, reason } from "../lib/api.js";
import { bytes } from "../lib/format.js";
import { session } from "../session.js";
import { documentRoute } from "./places.js";

/** @typedef {{name: string, file: File}} Waiting */

/** Statuses that are about one file. After any other, the rest would fail too. */
const OWN_FAULT = [400, 413, 422];

/** What Office and LibreOffice keep beside a file while it is open. */
const LOCK_FILE = /^(~\$|\.~lock\.|~wr[a-z]\d+\.tmp$)/i;

export class Uploads extends EventTarget {
  /** @type {Map<number, Uploads>} */
  static #byNest = new Map();

  /** @param {number} nest */
  static of(nest) {
    const uploads = Uploads.#byNest.get(nest) ?? new Uploads(nest);
    Uploads.#byNest.set(nest, uploads);
    return uploads;
  }

  /** @type {Waiting[]} The first is on its way, if running. */
  waiting = [];
  /** @type {string[]} */
  failures = [];
  added = 0;
  running = false;
  /** Why the waiting files are not being sent. */
  halted = "";

  /** @param {number} nest */
  constructor(nest) {
    super();
    this.nest = nest;
    addEventListener("beforeunload", (event) => this.running && event.preventDefault());
  }

  /** @param {File[]} files */
  add(files) {
    if (!this.waiting.length) [this.added, this.failures] = [0, []];
    for (const file of files) {
      const name = file.webkitRelativePath || file.name;
      if (!/\/(\.|node_modules\/)/.test(name) && !LOCK_FILE.test(file.name)) this.waiting.push({ name, file });
    }
    if (!this.waiting.length) this.failures.push("There were no files in that, other than hidden ones.");
    return this.run();
  }

  /** Drops the files that have not left yet. */
  stop() {
    this.waiting.length = this.running ? 1 : 0;
    this.halted = "";
    this.#changed();
  }

  async run() {
    if (this.running) return this.#changed();
    [this.running, this.halted] = [true, ""];
    while (this.waiting.length && !this.halted) {
      this.#changed();
      await this.#send(this.waiting[0]);
      if (!this.halted) this.waiting.shift();
    }
    this.running = false;
    this.#changed();
  }

  /** @param {Waiting} waiting */
  async #send({ name, file }) {
    const limit = session.me.limits.max_document_bytes;
    if (file.size > limit) return void this.failures.push(`${name} has ${bytes(file.size)}, and a document may have ${bytes(limit)}. Split it, or raise that limit.`);
    try {
      // Reading it first tells a file that has gone from a server that has.
      await api("PUT", documentRoute(this.nest, name), new Blob([await file.arrayBuffer()]));
      this.added++;
    } catch (error) {
      if (!(error instanceof Problem)) this.failures.push(`${name} could not be read. Check that it is still there, and add it again.`);
      else if (!OWN_FAULT.includes(error.status)) this.halted = reason(error);
      else this.failures.push(error.message.includes(name) ? reason(error) : `${name}: ${reason(error)}`);
    }
  }

  #changed() {
    this.dispatchEvent(new Event("change"));
  }
}
