// Writing and sending a message. What was written is kept until the server has stored it.

import { newKey, reason } from "../lib/api.js";
import { iconButton, toast } from "../lib/controls.js";
import { composing, h, place } from "../lib/dom.js";
import { filePicker, upload } from "../lib/files.js";
import { list } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { recall, remember } from "../lib/storage.js";
import { called, session } from "../session.js";
import { Completion } from "./completion.js";
import { conspiracyOptions } from "./options.js";
import { planLine } from "./plan.js";
import { gist } from "./prose.js";
import { Tray } from "./tray.js";

/**
 * @typedef {object} Draft
 * @property {Post} post Without its attachments.
 * @property {string[]} files Their names.
 * @property {{author: string, gist: string}} [quoted] What it replies to.
 * @property {string} [key] Its Idempotency-Key, once it has been sent. Sent again unchanged after a
 *   failure or a reload, it has the same key, and so is stored once.
 */

/** @type {Map<string, File[]>} The files of drafts, which last until the page is reloaded. */
const heldFiles = new Map();

export class Composer {
  box = h("textarea", { "aria-label": "Message", "aria-describedby": "plan", rows: 1, dir: "auto", enterkeyhint: "send" });
  element;

  #room;
  #completion;
  #options;
  #plan;
  #tray = new Tray(() => this.#edited(true));
  #replying = h("p", "replying");
  #problem = h("p", { class: "problem", role: "alert" });
  /** @type {{id: string, author: string, gist: string} | undefined} */
  #quoted;
  /** @type {string | undefined} */
  #key;
  /** @type {Draft[]} Sent, and not yet stored. */
  #unconfirmed = [];

  /**
   * @param {Room} room
   * @param {() => void} onup Hears the up arrow in an empty box.
   */
  constructor(room, onup) {
    const { box } = this;
    const picker = filePicker((files) => this.attach(files));
    this.#room = room;
    this.#completion = new Completion(room, box);
    this.#options = conspiracyOptions(room, () => this.#edited());
    this.#plan = planLine(room, () => (this.#completion.open ? null : this.#draft().post));
    this.element = h(
      "form",
      "composer",
      this.#problem,
      h("div", "writing", this.#completion.element, this.#replying, this.#tray.element, box, this.#options.panel, h(
        "div",
        "composer-bar",
        iconButton("attach", "Attach files", () => picker.click()),
        picker,
        this.#options.toggle,
        this.#plan.element,
        h("button", { class: "primary send", "aria-label": "Send", title: "Send (Enter)" }, icon("send")),
      )),
    );

    box.addEventListener("input", () => this.#edited());
    box.addEventListener("paste", (event) => {
      const pasted = event.clipboardData;
      // Office programs put a picture of copied text beside the text itself.
      if (!pasted?.files.length || (pasted.types.includes("text/html") && pasted.getData("text/plain"))) return;
      event.preventDefault();
      this.attach([...pasted.files]);
    });
    box.addEventListener("keydown", (event) => {
      if (composing(event)) return;
      if (this.#completion.takes(event)) this.#plan.update();
      else if (event.key === "Enter" && !event.shiftKey) this.#send();
      else if (event.key === "Escape" && this.#quoted) this.replyTo();
      else if (event.key === "ArrowUp" && !box.value) onup();
      else return;
      event.preventDefault();
    });
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#send();
    });
  }

  /** Brings back the nest's draft. Call it once the composer is on the page. */
  restore() {
    /** @type {Draft} */
    const draft = recall(this.#storageKey, { post: { body: "" }, files: [] });
    const files = heldFiles.get(this.#storageKey) ?? [];
    this.#fill(draft, files);
    this.nestChanged();
    if (draft.files.length > files.length) this.#problem.textContent = `Your draft is back, without its files. Attach ${list(draft.files)} again.`;
  }

  nestChanged() {
    this.box.placeholder = this.#room.nest.quiet ? "Say something, or @ a crow to ask it" : "Ask anything, or @ a crow";
    this.#plan.update();
  }

  /** @param {Post} post */
  suggest(post) {
    this.#fill({ post, files: [] }, this.#tray.files);
    this.box.focus();
  }

  /** @param {Message} [message] */
  replyTo(message) {
    this.#quoted = message && { id: message.msg_id, author: message.author, gist: gist(message, 120) };
    this.#edited(true);
  }

  /** @param {File[]} files */
  attach(files) {
    const refusal = this.#tray.add(files);
    this.#edited(true);
    this.#problem.textContent = refusal;
  }

  get #storageKey() {
    return `draft:${session.me.name}:${this.#room.name}`;
  }

  /** @returns {Draft} */
  #draft() {
    const post = { body: this.box.value, refers_to: this.#quoted?.id, ...this.#options.get() };
    return { post, files: this.#tray.files.map((file) => file.name), quoted: this.#quoted, key: this.#key };
  }

  /**
   * @param {Draft} draft
   * @param {File[]} files
   */
  #fill({ post, quoted, key }, files) {
    this.box.value = post.body;
    this.#quoted = quoted && post.refers_to ? { ...quoted, id: post.refers_to } : undefined;
    this.#options.set(post);
    this.#tray.set(files);
    this.#edited();
    this.#key = key;
    this.#save();
  }

  #edited(refocus = false) {
    const { box } = this;
    const quoted = this.#quoted;
    this.#key = undefined;
    this.#problem.textContent = "";
    place(this.#replying, quoted && [
      icon("reply"),
      h("span", "clip", "Replying to ", h("b", null, called(quoted.author)), " ", quoted.gist),
      iconButton("close", "Cancel the reply", () => this.replyTo()),
    ]);
    if (!CSS.supports("field-sizing", "content")) {
      box.style.height = "auto";
      box.style.height = `${box.scrollHeight}px`;
    }
    this.#plan.update();
    this.#save();
    if (refocus) box.focus();
  }

  #save() {
    const draft = [...this.#unconfirmed, this.#draft()].reduce(joined);
    heldFiles.set(this.#storageKey, this.#tray.files);
    remember(this.#storageKey, draft.post.body || draft.quoted || draft.post.mode ? draft : null);
  }

  async #send() {
    const { files } = this.#tray;
    const draft = { ...this.#draft(), key: this.#key ?? newKey() };
    if (!draft.post.body.trim()) {
      if (files.length) this.#problem.textContent = "Say what the crows should do with the files.";
      return;
    }
    // The box is emptied at once: the next message need not wait, and a second Enter finds nothing.
    this.#unconfirmed.push(draft);
    this.#fill({ post: { body: "" }, files: [] }, []);
    this.box.focus();
    let refusal;
    try {
      const attachments = files.length ? await Promise.all(files.map(upload)) : undefined;
      await this.#room.post({ ...draft.post, attachments }, draft.key);
    } catch (error) {
      refusal = reason(error);
    }
    this.#unconfirmed = this.#unconfirmed.filter((other) => other !== draft);
    if (!refusal) return this.#save();
    this.#fill(joined(draft, this.#draft()), [...files, ...this.#tray.files]);
    this.#problem.textContent = `Not sent. ${refusal}`;
    if (!this.element.isConnected) toast(`Your message to ${this.#room.name} was not sent, and is kept as its draft. ${refusal}`);
  }
}

/**
 * Gives an unsent draft with what was written after it.
 * @param {Draft} first
 * @param {Draft} second
 * @returns {Draft}
 */
function joined(first, second) {
  if (!second.post.body && !second.files.length) return first;
  const body = `${first.post.body}\n\n${second.post.body}`;
  return { ...first, post: { ...first.post, body }, files: [...first.files, ...second.files], key: undefined };
}
