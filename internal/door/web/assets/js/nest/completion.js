// Completing an @name in the composer.

import { h, place } from "../lib/dom.js";
import { fold } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { crowAvatar, personAvatar, QUILL } from "../lib/who.js";
import { session } from "../session.js";

/** @typedef {{name: string, about: string, avatar: () => Node}} Candidate */

export class Completion {
  element = h("ul", { class: "completion", id: "completion", role: "listbox", "aria-label": "Who to mention", tabindex: -1, hidden: true });

  #room;
  #box;
  /** @type {Candidate[]} */
  #offered = [];
  #chosen = 0;
  /** Where the @ stands in the text. */
  #start = 0;

  /**
   * @param {Room} room
   * @param {HTMLTextAreaElement} box
   */
  constructor(room, box) {
    this.#room = room;
    this.#box = box;
    box.setAttribute("aria-autocomplete", "list");
    box.setAttribute("aria-controls", this.element.id);
    box.addEventListener("input", () => this.#offer());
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
    const match = /(?<![\w.`])@((?! )[^@\n]{0,64})$/.exec(this.#box.value.slice(0, this.#box.selectionStart));
    if (!match) return this.#show([]);
    this.#start = match.index;
    const typed = fold(match[1]);
    const all = this.#candidates();
    const byName = all.filter(({ name }) => fold(name).startsWith(typed));
    const byWord = all.filter((one) => !byName.includes(one) && ` ${fold(one.name).replace(/[-_]/g, " ")}`.includes(` ${typed}`));
    // A name that has been typed whole needs no completing, and Enter then sends.
    const done = all.some(({ name }) => fold(name) === typed.trimEnd()) && byName.every(({ name }) => fold(name) === typed);
    this.#show(done ? [] : [...byName, ...byWord].slice(0, 50));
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
      h("bdi", "author", one.name),
      h("span", "clip", one.about),
    )));
    if (offered.length) this.#box.setAttribute("aria-activedescendant", `completion-${chosen}`);
    else this.#box.removeAttribute("aria-activedescendant");
    this.element.children[chosen]?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Candidate} candidate */
  #accept({ name }) {
    this.#box.setRangeText(`@${name} `, this.#start, this.#box.selectionStart, "end");
    this.#box.dispatchEvent(new Event("input"));
    this.#show([]);
  }
}
