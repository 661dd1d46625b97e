// Completing an @name or a #document in the composer.

import { Naming } from "../documents/naming.js";
import { h, place } from "../lib/dom.js";
import { fold } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { crowAvatar, personAvatar, QUILL } from "../lib/who.js";
import { session } from "../session.js";

/** @typedef {{name: string, about: string, avatar: () => Node, text?: string}} Candidate */

export class Completion {
  element = h("ul", { class: "completion", id: "completion", role: "listbox", tabindex: -1, hidden: true });
  documents;

  #room;
  #box;
  /** @type {Candidate[]} */
  #offered = [];
  #chosen = 0;
  /** Where the @ or the # stands in the text. */
  #start = 0;
  /** Whether the documents were read for the # that is being completed. */
  #loaded = false;

  /**
   * @param {Room} room
   * @param {HTMLTextAreaElement} box
   */
  constructor(room, box) {
    this.#room = room;
    this.#box = box;
    this.documents = new Naming(room.id);
    box.setAttribute("aria-autocomplete", "list");
    box.setAttribute("aria-controls", this.element.id);
    box.addEventListener("input", (event) => {
      if (event instanceof InputEvent && event.data === "#") this.#loaded = false;
      this.#offer();
    });
    box.addEventListener("click", () => this.#show([]));
    box.addEventListener("blur", () => this.#show([]));
    // The text box keeps the focus.
    this.element.addEventListener("mousedown", (event) => event.preventDefault());
  }

  get open() {
    return this.#offered.length > 0;
  }

  /**
   * Reports whether the key was the list's.
   * @param {KeyboardEvent} event
   */
  takes({ key, shiftKey }) {
    const n = this.#offered.length;
    if (!n || shiftKey) return false;
    if (key === "ArrowDown" || key === "ArrowUp") this.#show(this.#offered, (this.#chosen + (key === "ArrowUp" ? n - 1 : 1)) % n);
    else if (key === "Enter" || key === "Tab") this.#accept(this.#offered[this.#chosen]);
    else if (key === "Escape") this.#show([]);
    else {
      if (["ArrowLeft", "ArrowRight", "Home", "End"].includes(key)) this.#show([]);
      return false;
    }
    return true;
  }

  #offer() {
    // Names may hold spaces, so the list stays for as long as one fits.
    const before = this.#box.value.slice(0, this.#box.selectionStart);
    const match = /(?<![\w.`])@((?! )[^@\n]{0,64})$/.exec(before);
    const hash = /(?<![\w#&/`])#((?! )[^#\n]{0,200})$/.exec(before);
    if (hash && hash.index > (match?.index ?? -1)) return this.#offerDocuments(hash.index, fold(hash[1]));
    this.#loaded = false;
    if (!match) return this.#show([]);
    this.#start = match.index;
    this.element.ariaLabel = "Who to mention";
    const typed = fold(match[1]);
    const all = this.#candidates();
    const byName = all.filter(({ name }) => fold(name).startsWith(typed));
    const byWord = all.filter((one) => !byName.includes(one) && ` ${fold(one.name).replace(/[-_]/g, " ")}`.includes(` ${typed}`));
    // A name that has been typed whole needs no completing, and Enter then sends.
    const done = all.some(({ name }) => fold(name) === typed.trimEnd()) && byName.every(({ name }) => fold(name) === typed);
    this.#show(done ? [] : [...byName, ...byWord].slice(0, 50));
  }

  /**
   * @param {number} start
   * @param {string} typed
   */
  #offerDocuments(start, typed) {
    if (!this.#loaded) {
      this.#loaded = true;
      this.documents.load().then(() => {
        if (!this.open && document.activeElement === this.#box) this.#box.dispatchEvent(new Event("input"));
      });
    }
    this.#start = start;
    this.element.ariaLabel = "Which document to name";
    const paths = this.documents.like(typed);
    const done = paths.length === 1 && fold(paths[0]) === typed;
    this.#show(done ? [] : paths.slice(0, 50).map((path) => {
      const cut = path.lastIndexOf("/") + 1;
      return { name: path.slice(cut), about: path.slice(0, cut), avatar: () => icon("file"), text: `#${path}` };
    }));
  }

  /** @returns {Candidate[]} */
  #candidates() {
    const everyone = { name: "all", about: "a conspiracy: several independent readings", avatar: () => h("span", "avatar person", icon("conspiracy")) };
    return [
      ...this.#room.members.map(({ name, strengths }) => ({
        name,
        about: name === QUILL ? "answers, or hands the work to the right crow" : strengths.join(", "),
        avatar: () => crowAvatar(name),
      })),
      ...(this.#start === 0 ? [everyone] : []),
      ...this.#room.people.filter((name) => name !== session.me.name).map((name) => ({ name, about: "a person", avatar: () => personAvatar(name) })),
    ];
  }

  /** @param {Candidate[]} offered */
  #show(offered, chosen = 0) {
    this.#offered = offered;
    this.#chosen = chosen;
    this.element.hidden = !offered.length;
    place(this.element, offered.map((one, i) => h(
      "li",
      { id: `completion-${i}`, role: "option", "aria-selected": String(i === chosen), onclick: () => this.#accept(one) },
      one.avatar(),
      h("bdi", one.text ? "path" : "author", one.name),
      h("span", "clip", one.about),
    )));
    if (offered.length) this.#box.setAttribute("aria-activedescendant", `completion-${chosen}`);
    else this.#box.removeAttribute("aria-activedescendant");
    this.element.children[chosen]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Candidate} candidate */
  #accept({ name, text = `@${name}` }) {
    this.#box.setRangeText(`${text} `, this.#start, this.#box.selectionStart, "end");
    this.#box.dispatchEvent(new Event("input"));
    this.#show([]);
  }
}
