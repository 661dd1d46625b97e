// Writing a message, and handing it to the outbox.

import { workflowOptions } from "../flow/options.js";
import { iconButton } from "../lib/controls.js";
import { composing, h, place } from "../lib/dom.js";
import { filePicker, upload } from "../lib/files.js";
import { list } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { called } from "../session.js";
import { Completion } from "./completion.js";
import { Draft } from "./draft.js";
import { conspiracyOptions } from "./options.js";
import { planLine } from "./plan.js";
import { gist } from "./prose.js";
import { Tray } from "./tray.js";

/** A phone's keyboard has no Shift+Enter, so there Enter starts a line and the button sends. */
const touch = matchMedia("(pointer: coarse)");

export class Composer {
  box = h("textarea", { "aria-label": "Message", "aria-describedby": "plan", rows: 1, dir: "auto" });
  element;

  #room;
  #completion;
  #options;
  #workflow;
  #plan;
  #draft;
  #tray = new Tray(() => this.#filesChanged());
  #replying = h("p", "replying");
  #problem = h("p", { class: "problem", role: "alert" });
  /** @type {string | undefined} The id of the message that it replies to. */
  #repliesTo;

  /**
   * @param {Room} room
   * @param {() => void} onup Hears the up arrow in an empty box.
   */
  constructor(room, onup) {
    const { box } = this;
    const picker = filePicker((files) => this.attach(files));
    this.#room = room;
    this.#draft = new Draft(room.nest, room.log.topic);
    room.log.onoriginal = () => this.#drawReply();
    this.#completion = new Completion(room, box);
    this.#options = conspiracyOptions(room, () => this.#insteadOf(this.#workflow));
    this.#workflow = workflowOptions(() => this.#insteadOf(this.#options), () => this.#plan.update());
    this.#plan = planLine(room, () => (this.#completion.open ? null : this.#sketch()), () => Promise.all(this.#tray.files.map(upload)));
    this.#plan.element.id = "plan";
    this.element = h(
      "form",
      "composer",
      this.#problem,
      h("div", "writing", this.#completion.element, this.#replying, this.#tray.element, box, this.#options.panel, this.#workflow.panel, h(
        "div",
        "composer-bar",
        iconButton("attach", "Attach files", () => picker.click()),
        picker,
        this.#options.toggle,
        this.#workflow.toggle,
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
      else if (event.key === "Enter" && !event.shiftKey && (!touch.matches || event.ctrlKey || event.metaKey)) this.#send();
      else if (event.key === "Escape" && this.#repliesTo) this.replyTo();
      else if (event.key === "ArrowUp" && !box.value) onup();
      else return;
      event.preventDefault();
    });
    this.element.addEventListener("submit", (event) => {
      event.preventDefault();
      this.#send();
    });
  }

  /**
   * Brings back the nest's draft. Call it once the composer is on the page.
   * @param {AbortSignal} signal
   */
  restore(signal) {
    this.#draft.watch((post) => this.#fill(post), (files, names) => {
      this.#tray.set(files);
      if (files.length === names.length) return;
      this.#draft.keepFiles(files);
      this.#problem.textContent = `Your draft is back, without its files. Attach ${list(names)} again.`;
    }, signal);
    this.nestChanged();
  }

  nestChanged() {
    this.box.placeholder = this.#room.nest.quiet ? "Say something, or @ a crow to ask it" : "Ask anything, or @ a crow";
    this.#plan.update();
  }

  /** @param {Post} post */
  suggest(post) {
    this.#fill(post);
    this.#edited();
    this.box.focus();
  }

  /**
   * Takes back a message that was refused, before whatever has been written since.
   * @param {Post} post
   * @param {File[]} files
   */
  rewrite(post, files) {
    this.#fill({ ...this.#post(), ...post, body: [post.body, this.box.value].filter(Boolean).join("\n\n") });
    this.attach(files);
  }

  /** @param {Message} [message] */
  replyTo(message) {
    this.#repliesTo = message?.msg_id;
    this.#drawReply();
    this.#edited();
    this.box.focus();
  }

  /** @param {File[]} files */
  attach(files) {
    const refusal = this.#tray.add(files);
    this.#filesChanged();
    this.#problem.textContent = refusal;
  }

  /** @returns {Post} */
  #post() {
    const body = this.box.value;
    return { body, documents: this.#completion.documents.in(body), refers_to: this.#repliesTo, ...this.#options.get(), ...this.#workflow.get() };
  }

  /** Gives the post to plan with. A step for each file needs files, if only by name. */
  #sketch() {
    const post = this.#post();
    return post.workflow ? { ...post, attachments: this.#tray.files.map(({ name }) => ({ name, data: "" })) } : post;
  }

  /** @param {{set(terms: {}): void}} other A message is a conspiracy or a workflow, never both. */
  #insteadOf(other) {
    other.set({});
    this.#edited();
  }

  /** @param {Post} post */
  #fill(post) {
    this.box.value = post.body;
    this.#completion.documents.keep(post.documents);
    this.#repliesTo = post.refers_to;
    this.#options.set(post);
    this.#workflow.set(post);
    this.#drawReply();
    this.#draw();
  }

  /** The quotation is always taken from the log, so that none outlives an erased message. */
  #drawReply() {
    const original = this.#repliesTo ? this.#room.log.original(this.#repliesTo) : undefined;
    if (original?.erased) {
      this.#repliesTo = undefined;
      this.#edited();
    }
    place(this.#replying, this.#repliesTo && [
      icon("reply"),
      h("span", "clip", "Replying to ", original ? [h("b", null, called(original)), " ", gist(original, 120)] : "an earlier message"),
      iconButton("close", "Cancel the reply", () => this.replyTo()),
    ]);
  }

  #draw() {
    const { box } = this;
    if (!CSS.supports("field-sizing", "content")) {
      box.style.height = "auto";
      box.style.height = `${box.scrollHeight}px`;
    }
    this.#plan.update();
  }

  #edited() {
    this.#problem.textContent = "";
    this.#draw();
    this.#draft.keep(this.#post());
  }

  #filesChanged() {
    this.#draft.keepFiles(this.#tray.files);
    this.#edited();
    this.box.focus();
  }

  #send() {
    const { files } = this.#tray;
    const body = this.box.value.trim() ? this.box.value : this.#workflow.title(files.length > 0);
    if (!body) {
      if (files.length) this.#problem.textContent = "Say what the crows should do with the files.";
      else if (this.#workflow.get().mode) this.#problem.textContent = "Say what the job is.";
      return;
    }
    if (!this.element.reportValidity()) return;
    this.#room.post({ ...this.#post(), body }, files);
    this.#fill({ body: "" });
    this.#tray.set([]);
    this.#filesChanged();
  }
}
