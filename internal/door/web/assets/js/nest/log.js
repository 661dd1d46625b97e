// The part of a nest's main log, or of one topic, that the page holds, by thread, with the turns that are still open.

import { api, nestRoute, path, rendered } from "../lib/api.js";

const PAGE = 50;
/** How many messages are kept while the reader follows a busy nest. */
const KEPT = 400;

/**
 * @typedef {TurnStatus & {blocks: string[], reasoning?: string, tools: string[]}} Turn With its text and reasoning so far, and the tools it has used.
 * @typedef {{root: Message, replies: Message[]}} Thread
 */

export class Log {
  /** The id of its topic, or "" for the main log. */
  topic = "";
  /** Each of its messages from seq `low` to `high` is held, and the rest of their threads. */
  low = 1;
  high = 0;
  /** The nest's newest seq that is known of, and that of the newest message that was held. */
  latest = 0;
  newest = 0;
  /** @type {Map<string, Message>} */
  messages = new Map();
  /** @type {Map<string, Thread>} */
  threads = new Map();
  /** @type {Message[]} In a branch, the newest of the messages that its crows remember from before it. */
  inherited = [];
  /** @type {Map<string, Turn>} */
  turns = new Map();
  /** @type {(thread?: string) => void} Hears of each change, with the thread that it touched. */
  onchange = () => {};

  /** @type {() => void} Hears that a message which `original` was asked for has come or changed. */
  onoriginal = () => {};

  #nest;
  /** @type {Map<string, Message | undefined>} Messages that are replied to, and are too old to be held. */
  #distant = new Map();
  /** @type {Map<string, string>} The ids of the messages that replace others, by those others' ids. */
  #replacements = new Map();
  /** @type {Set<string>} The messages that `hold` is fetching. */
  #wanted = new Set();
  #signal;
  /** Counts jumps, so that a page which was asked for before one is not added after it. */
  #jumps = 0;
  /** The ids of the turns whose state, and whose text, a new stream has yet to confirm. */
  #doubted = { turns: new Set(), drafts: new Set() };

  /**
   * @param {number} nest
   * @param {AbortSignal} signal
   */
  constructor(nest, signal) {
    this.#nest = nestRoute(nest);
    this.#signal = signal;
  }

  get atEnd() {
    return this.high >= this.latest;
  }

  /**
   * Replaces what is held by the page around a message, in whichever topic that is, or by the newest page.
   * @param {string | null} [id]
   * @param {number} [after] The page after this seq is taken, if the newest does not reach back to it.
   */
  async jump(id, after = Infinity) {
    const jump = ++this.#jumps;
    const thread = id ? await this.#thread(id) : [];
    const target = thread.find((message) => message.msg_id === id);
    if (target) this.topic = target.topic ?? "";
    let page = await this.#page(target ? `upto=${target.seq + PAGE / 2}` : "");
    if (!target && after + 1 < page.low) page = await this.#page(`after=${after}`);
    if (jump !== this.#jumps) return;
    this.#jumps++;
    this.messages.clear();
    this.threads.clear();
    this.low = page.low;
    this.high = page.high;
    this.#add([...page.messages, ...thread]);
  }

  /**
   * Holds one more page.
   * @param {"older" | "newer"} side
   */
  async extend(side) {
    const jump = this.#jumps;
    const page = await this.#page(side === "older" ? `upto=${this.low - 1}` : `after=${this.high}`);
    if (jump !== this.#jumps) return;
    this.low = Math.min(this.low, page.low);
    this.high = Math.max(this.high, page.high);
    this.#add(page.messages);
  }

  async inherit() {
    this.inherited = (await rendered(this.#nest + path`/topics/${this.topic}/inherited`, this.#signal)).messages;
    this.onchange();
  }

  /**
   * Gives the message that a reply refers to. One that is not held is fetched, and its replies are drawn again.
   * @param {string} id
   */
  original(id) {
    if (!this.messages.has(id) && !this.#distant.has(id)) {
      this.#distant.set(id, undefined);
      this.#thread(id).then((thread) => {
        this.#distant.set(id, thread.find((message) => message.msg_id === id));
        this.#requote(id);
      }, () => this.#distant.delete(id));
    }
    return this.messages.get(id) ?? this.#distant.get(id);
  }

  /**
   * Gives a message, or has its thread fetched and held.
   * @param {string} id
   */
  hold(id) {
    if (!this.messages.has(id) && !this.#wanted.has(id)) {
      this.#wanted.add(id);
      this.#thread(id).then((thread) => this.#add(thread), () => {}).finally(() => this.#wanted.delete(id));
    }
    return this.messages.get(id);
  }

  /** @param {Message} message Gives its next version, if that is held. */
  replacement(message) {
    return this.messages.get(this.#replacements.get(message.msg_id) ?? "");
  }

  /** @param {string} id Replies quote it, in whichever thread they are. */
  #requote(id) {
    for (const { root } of this.threads.values()) if (root.refers_to === id) this.onchange(root.msg_id);
    this.onchange();
    this.onoriginal();
  }

  /** Lets go of the oldest threads, if there are many. */
  trim() {
    // A run's steps are folded away, so however many they are, they leave room on the screen for what came before.
    const seqs = [...this.messages.values()].filter(({ seq, step }) => seq >= this.low && !step).map(({ seq }) => seq);
    if (seqs.length <= KEPT + PAGE) return;
    this.#jumps++;
    this.low = seqs.sort((a, b) => b - a)[KEPT];
    for (const [id, { root, replies }] of this.threads) {
      if ((replies.at(-1) ?? root).seq >= this.low) continue;
      this.threads.delete(id);
      for (const message of [root, ...replies]) this.messages.delete(message.msg_id);
    }
  }

  /**
   * Takes a new message from the stream.
   * @param {Message} message
   */
  arrive(message) {
    const next = message.seq === this.high + 1;
    this.latest = Math.max(this.latest, message.seq);
    if (next) this.high = message.seq;
    for (const turn of this.turns.values()) if (turn.answer === message.msg_id) this.turns.delete(turn.id);

    if ((message.topic ?? "") !== this.topic) this.onchange();
    else if (message.thread ? this.threads.has(message.thread) : next) this.#add([message]);
    // A late answer to a question from before `low`. If this fails, scrolling back brings it.
    else if (next) this.#thread(message.msg_id).then((thread) => this.#add(thread), () => {});
    else this.onchange();
  }

  /**
   * Takes a message that was pinned, unpinned, erased, kept or set aside, or given what was written before a stop.
   * @param {Message} message
   */
  change(message) {
    if (message.erased && this.inherited.some(({ msg_id: id }) => id === message.msg_id)) this.inherit().catch(() => {});
    const held = this.messages.get(message.msg_id) ?? this.#distant.get(message.msg_id);
    if (!held) return;
    if (message.erased) Object.assign(held, { erased: true, body: "", html: "", tools: message.tools, vote: message.vote, tally: message.tally, steps: undefined, workflow: undefined });
    // A workflow's files go when its request is erased.
    Object.assign(held, { step: message.step, pinned: message.pinned, replaced: message.replaced, reasoned: message.reasoned, attachments: message.erased ? undefined : message.attachments });
    if (message.erased || message.partial_html) held.partial_html = message.erased ? "" : message.partial_html;
    this.#requote(held.msg_id);
    this.onchange(held.thread ?? held.msg_id);
  }

  /** Learns of the pins and erasures that a broken stream did not bring. */
  async recheck() {
    if (this.inherited.length) await this.inherit();
    for (const id of this.#distant.keys()) (await this.#thread(id)).filter((message) => message.erased).forEach((message) => this.change(message));
    for (let after = this.low - 1, more = true; more;) {
      const route = this.#nest + path`/messages?topic=${this.topic || "main"}&after=${after}&before=${this.high + 1}&limit=1000`;
      const page = await api("GET", route, null, { signal: this.#signal });
      more = page.more;
      for (const message of page.messages) {
        after = message.seq;
        const held = this.messages.get(message.msg_id);
        if (held?.pinned !== message.pinned || held?.replaced !== message.replaced || held?.erased !== message.erased || !held?.attachments !== !message.attachments) this.change(message);
      }
    }
  }

  /** Learns which of the held answers' sources have been replaced or deleted. */
  async recheckSources() {
    let high = 0;
    for (const { seq, citations } of [...this.messages.values()].sort((a, b) => a.seq - b.seq)) {
      if (!citations || seq <= high) continue;
      const page = await this.#page(`after=${seq - 1}`);
      high = page.high;
      for (const { msg_id: id, thread, lost } of page.messages) {
        const held = this.messages.get(id);
        if (!held || held.lost?.length === lost?.length) continue;
        held.lost = lost;
        this.onchange(thread ?? id);
      }
    }
  }

  /** @param {TurnStatus} status */
  progress(status) {
    const old = this.turns.get(status.id);
    this.#doubted.turns.delete(status.id);
    if (status.state !== "done") {
      const tools = [...(old?.tools ?? [])];
      if (old?.state === "tool" && old.detail && (status.state !== "tool" || status.detail !== old.detail)) tools.push(old.detail);
      this.turns.set(status.id, { ...status, blocks: old?.blocks ?? [], reasoning: old?.reasoning, tools });
    } else if (old && status.answer && !this.messages.has(status.answer) && this.threads.has(status.thread)) {
      old.answer = status.answer; // it stays until its message takes its place
    } else {
      this.turns.delete(status.id);
    }
    this.onchange(status.thread);
  }

  /** @param {DraftPatch} patch */
  draft({ turn: id, keep, blocks }) {
    const turn = this.turns.get(id);
    if (!turn) return;
    this.#doubted.drafts.delete(id);
    turn.blocks = [...turn.blocks.slice(0, keep), ...blocks];
    this.onchange(turn.thread);
  }

  /** @param {{turn: string, text: string, reset?: boolean}} delta */
  reason({ turn: id, text, reset }) {
    const turn = this.turns.get(id);
    if (!turn) return;
    turn.reasoning = (reset ? "" : (turn.reasoning ?? "")) + text;
    this.onchange(turn.thread);
  }

  /** A new stream starts by telling of every open turn, and of its text. */
  doubtTurns() {
    this.#doubted = { turns: new Set(this.turns.keys()), drafts: new Set(this.turns.keys()) };
  }

  /** What it did not tell of has ended meanwhile, or was lost in a restart. */
  dropDoubted() {
    for (const id of this.#doubted.drafts) this.draft({ turn: id, keep: 0, blocks: [] });
    for (const turn of this.turns.values()) if (this.#doubted.turns.has(turn.id)) this.progress({ ...turn, state: "done", answer: "" });
  }

  /** @param {Message[]} messages */
  #add(messages) {
    for (const message of messages.toSorted((a, b) => a.seq - b.seq)) {
      if (this.messages.has(message.msg_id)) continue;
      this.messages.set(message.msg_id, message);
      this.newest = Math.max(this.newest, message.seq);
      if (message.replaces) this.#replacements.set(message.replaces, message.msg_id);
      for (let old = this.messages.get(message.replaces ?? ""); old && !message.replaced; old = this.messages.get(old.replaces ?? "")) old.replaced = true;
      if (message.thread) {
        const replies = this.threads.get(message.thread)?.replies;
        replies?.splice(replies.findLastIndex((reply) => reply.seq < message.seq) + 1, 0, message);
      } else {
        this.threads.set(message.msg_id, { root: message, replies: [] });
      }
      this.onchange(message.thread ?? message.msg_id);
    }
    // The versions of an edited message are threads of their own, and each shows how many there are.
    for (const { root } of this.threads.values()) if (root.replaces || this.#replacements.has(root.msg_id)) this.onchange(root.msg_id);
    this.onchange();
  }

  /**
   * @param {string} where A query.
   * @returns {Promise<LogPage>}
   */
  async #page(where) {
    const page = await rendered(this.#nest + path`/log?topic=${this.topic}&` + where, this.#signal);
    this.latest = Math.max(this.latest, page.latest);
    return page;
  }

  /**
   * @param {string} id
   * @returns {Promise<Message[]>}
   */
  async #thread(id) {
    return (await rendered(this.#nest + path`/threads/${id}`, this.#signal)).messages;
  }
}
