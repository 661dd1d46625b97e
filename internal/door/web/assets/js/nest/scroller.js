// The scrolling log. It follows new messages only while the reader is at the bottom, and otherwise
// keeps what they are reading where it is.

import { nestAddress } from "../lib/api.js";
import { button, complain } from "../lib/controls.js";
import { h, Parts, place } from "../lib/dom.js";
import { day } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { markRead, session, watch } from "../session.js";
import { outgoing } from "./outgoing.js";
import { ThreadView } from "./thread.js";
import { foldedThreads, pick } from "./versions.js";

/** More of the log is fetched when the reader is this many pixels from an end of what is held. */
const NEAR = 500;
/** Leaves room for the rule that marks the unread part. */
const ABOVE_UNREAD = 64;

export class Scroller {
  #content = h("div", "threads");
  element = h("div", { class: "log", role: "log", "aria-label": "Conversation", tabindex: 0 }, this.#content);
  toLatest = button("to-latest small", [icon("down"), "Jump to the latest"], () => this.showLatest());

  #room;
  #beginning;
  /** @type {WeakMap<import("./log.js").Thread, ThreadView>} */
  #views = new WeakMap();
  #parts = new Parts();
  /** @type {Set<string | undefined>} The threads that changed since the last drawing. */
  #changed = new Set();
  #outgoing;
  #following = true;
  #top = 0;
  #drawnLow = 0;
  #extending = false;
  /** While it is set, the reader has seen nothing yet. */
  #opening = false;
  /** The seq after which messages were unread on arrival, if any were. */
  #unreadAfter;

  /**
   * @param {Room} room
   * @param {() => Child} beginning What stands before the nest's first message.
   * @param {number} unreadAfter
   * @param {AbortSignal} signal
   */
  constructor(room, beginning, unreadAfter, signal) {
    const { log } = room;
    this.#room = room;
    this.#beginning = beginning;
    this.#outgoing = outgoing(room, signal);
    this.#unreadAfter = unreadAfter;

    log.onchange = (thread) => {
      if (!this.#changed.size) setTimeout(() => signal.aborted || this.draw(), 10);
      this.#changed.add(thread);
    };
    // An approval's details come with the session.
    watch(() => log.turns.forEach((turn) => log.onchange(turn.thread)), signal);
    this.element.addEventListener("scroll", () => this.#settle());
    document.addEventListener("visibilitychange", () => this.#settle(), { signal });
    const resizing = new ResizeObserver(() => this.#follow());
    resizing.observe(this.element);
    resizing.observe(this.#content);
    signal.addEventListener("abort", () => resizing.disconnect());
  }

  /** @param {string | null} id Shows that message, or else the first that is unread, or else the end. */
  open(id) {
    this.#opening = true;
    this.draw();
    const unread = [...this.#content.querySelectorAll("article")].find((message) => Number(message.dataset.seq) > this.#unreadAfter);
    if (id) this.reveal(id);
    else if (unread) this.#scrollTo(this.element.scrollTop + unread.getBoundingClientRect().top - this.element.getBoundingClientRect().top - ABOVE_UNREAD);
    this.#following = this.#below < 2;
    this.#opening = false;
    this.#settle();
  }

  draw() {
    const { log } = this.#room;
    this.#track();
    if (this.#following) log.trim();
    const anchor = this.#following ? undefined : this.#firstInView();
    const offset = anchor?.getBoundingClientRect().top ?? 0;

    place(
      this.#content,
      log.low <= 1 ? this.#beginning() : this.#parts.get("older", null, () => h("p", "more", "Fetching older messages…")),
      this.#threads(),
      this.#outgoing(),
    );
    this.#changed.clear();
    this.#drawnLow = log.low;

    if (anchor?.isConnected) this.#scrollTo(this.element.scrollTop + anchor.getBoundingClientRect().top - offset);
    this.#follow();
    this.#settle();
  }

  /**
   * Scrolls to a message that is held, and marks it.
   * @param {string} id
   */
  reveal(id) {
    const { log } = this.#room;
    for (const version of [id, log.messages.get(id)?.thread].flatMap((one) => log.messages.get(one ?? "") ?? [])) pick(log, version, "link");
    this.draw();
    const message = this.#content.querySelector(`[data-id="${CSS.escape(id)}"]`);
    if (!(message instanceof HTMLElement)) return;
    this.#following = false;
    message.classList.add("revealed");
    message.scrollIntoView({ block: message.offsetHeight > this.element.clientHeight ? "start" : "center" });
    message.focus({ preventScroll: true });
    this.#settle();
  }

  async showLatest() {
    const { log } = this.#room;
    if (!log.atEnd) await log.jump();
    // More may have been said while that page was on its way.
    if (!log.atEnd) await log.extend("newer");
    history.replaceState(null, "", nestAddress(this.#room.nest, log.topic));
    this.draw();
    this.#following = true;
    this.#follow();
    this.#settle();
  }

  /** Goes to where the reader's own message will be. */
  showOwn() {
    this.#unreadAfter = Infinity;
    this.showLatest().catch(complain);
  }

  /** Gives the threads in order, with a rule where a day or the unread part begins. */
  #threads() {
    const threads = foldedThreads(this.#room.log);
    const firstUnread = threads.find(({ root, replies }) => (replies.at(-1) ?? root).seq > this.#unreadAfter);
    let lastDate = "";
    return threads.map((thread) => {
      const { msg_id: id, created_at: time } = thread.root;
      const view = this.#views.get(thread) ?? new ThreadView(this.#room, thread);
      // One that was folded away has missed its changes.
      if (!view.element.isConnected || this.#changed.has(id)) view.draw();
      this.#views.set(thread, view);
      const date = new Date(time).toDateString();
      const newDay = lastDate !== date;
      lastDate = date;
      return [
        newDay && this.#parts.get(`day ${id}`, day(time), () => h("p", "rule", day(time))),
        thread === firstUnread && this.#parts.get("unread", null, () => h("p", "rule new", "New")),
        view.element,
      ];
    });
  }

  /** A thread from before `low` is no anchor: older pages are put in below it. */
  #firstInView() {
    const { top } = this.element.getBoundingClientRect();
    return [...this.#content.querySelectorAll("article")].find(
      (message) => Number(message.dataset.seq) >= this.#drawnLow && message.getBoundingClientRect().bottom > top,
    );
  }

  get #below() {
    return this.element.scrollHeight - this.element.scrollTop - this.element.clientHeight;
  }

  /** Scrolling up stops the following; content that grows does not. */
  #track() {
    const { scrollTop } = this.element;
    if (!this.#room.log.atEnd) this.#following = false;
    else if (this.#below < (scrollTop > this.#top ? 40 : 2)) this.#following = true;
    else if (scrollTop < this.#top) this.#following = false;
    this.#top = scrollTop;
  }

  #follow() {
    if (this.#following) this.#scrollTo(this.element.scrollHeight);
  }

  /** @param {number} top */
  #scrollTo(top) {
    // Setting it, even to the same value, would end a flick of the finger.
    if (Math.abs(top - this.element.scrollTop) >= 1) this.element.scrollTop = top;
    this.#top = this.element.scrollTop;
  }

  /** Acts on where the reader now is. */
  #settle() {
    const { id, log } = this.#room;
    if (this.#opening) return;
    this.#track();
    this.toLatest.hidden = this.#following;
    if (this.#following && !document.hidden) markRead(id, log.topic, log.newest);
    if (this.#changed.size || session.lost.size) return;
    if (log.low > 1 && this.element.scrollTop < NEAR) this.#extend("older");
    else if (!log.atEnd && this.#below < NEAR) this.#extend("newer");
  }

  /** @param {"older" | "newer"} side */
  async #extend(side) {
    if (this.#extending) return;
    this.#extending = true;
    this.element.ariaBusy = "true"; // so that a screen reader does not read the page out
    await this.#room.log.extend(side).catch(complain);
    this.#extending = false;
    setTimeout(() => (this.element.ariaBusy = null), 50);
  }
}
