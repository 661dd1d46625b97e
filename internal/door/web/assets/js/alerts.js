// The browser's own notifications, for a page in the background: of a mention, a finished thread of
// the reader's, and an approval that waits. They follow the session's poll, so they cover every nest.

import { api, nestRoute, permalink } from "./lib/api.js";
import { iconButton, toast } from "./lib/controls.js";
import { excerpt } from "./lib/format.js";
import { recall, remember, whenChanged } from "./lib/storage.js";
import { go } from "./router.js";
import { isMine, readUpTo, session, watch } from "./session.js";

/** Of a nest's threads that have moved between two polls, the newest so many are looked at. */
const THREADS = 5;

// Plain HTTP has no notifications, except on this machine.
const possible = () => "Notification" in window && isSecureContext;
const wanted = () => possible() && Notification.permission === "granted" && recall("alerts", false);

/** Starts listening, and gives the switch. A browser lets a page ask for permission only on a click. */
export function alertsButton() {
  const control = iconButton("bell", "Notify me in the background", async () => {
    if (!possible()) return toast("This browser shows notifications only for a page on HTTPS.");
    const on = !wanted();
    if (on && (await Notification.requestPermission()) !== "granted") return toast("The browser blocks notifications for this site. Allow them in its settings.");
    remember("alerts", on || null);
    draw();
    toast(on ? "In the background, this page tells you of mentions, finished threads and approvals." : "No more notifications.");
  });
  const draw = () => (control.ariaPressed = String(wanted()));
  listen();
  whenChanged(draw);
  draw();
  return control;
}

function listen() {
  /** @type {Map<number, number>} Each nest's last seq, as of the last look. */
  const seqs = new Map();
  /** @type {Set<string>} The approvals and mentions of the last look. */
  let known = new Set();

  watch(() => {
    const [telling, before] = [seqs.size > 0 && document.hidden && wanted(), known];
    known = new Set();
    const isNews = (/** @type {string} */ key) => known.add(key) && telling && !before.has(key);
    for (const { id, crow, nest, thread, step, tool, aside } of session.approvals) {
      if (isNews(id)) tell(id, `${crow} needs approval in ${nest}`, step ?? tool, aside ? "./" : permalink(nest, thread));
    }
    // What cannot be read now is still marked as unread on the page.
    for (const { id, last_seq: last } of session.nests) {
      for (const seq of session.marks.get(id)?.mentions ?? []) if (isNews(`${id} ${seq}`)) tellOfMention(id, seq).catch(() => {});
      const after = seqs.get(id) ?? 0;
      if (telling && last > after) tellOfThreads(id, after, last).catch(() => {});
      seqs.set(id, last);
    }
  });
}

/**
 * @param {number} nest
 * @param {number} seq
 */
async function tellOfMention(nest, seq) {
  /** @type {{messages: Message[]}} */
  const { messages: [message] } = await api("GET", `${nestRoute(nest)}/messages?after=${seq - 1}&limit=1`);
  tell(message.msg_id, `${message.author} mentioned you in ${message.nest}`, message.body, permalink(message.nest, message.msg_id));
}

/**
 * Tells of the reader's threads whose last message has a seq in (after, last].
 * @param {number} nest
 * @param {number} after
 * @param {number} last
 */
async function tellOfThreads(nest, after, last) {
  /** @type {{messages: Message[]}} */
  const { messages } = await api("GET", `${nestRoute(nest)}/messages?before=${last + 1}&limit=${Math.min(last - after, 100)}`);
  for (const id of [...new Set(messages.flatMap((message) => message.thread ?? []))].slice(-THREADS)) {
    /** @type {{message: Message, replies: Message[], settled: boolean, retryable?: boolean}} */
    const { message, replies, settled, retryable } = await api("GET", `${nestRoute(nest)}/messages/${id}`);
    const end = replies[replies.length - 1];
    if (!settled || !isMine(message) || end.seq > last || end.seq <= readUpTo(nest, end.topic ?? "")) continue;
    const unapproved = Object.values(end.outcome ?? {}).includes("unapproved");
    const heading = retryable ? (end.stall === "cancelled" ? "Stopped" : "Stalled") : unapproved ? "Not approved" : "Done";
    tell(end.msg_id, `${heading} in ${message.nest}: ${excerpt(message.body, 60)}`, `${end.author}: ${end.body}`, permalink(message.nest, id));
  }
}

/**
 * @param {string} tag With it, several tabs show one notification.
 * @param {string} title
 * @param {string} text
 * @param {string} address
 */
function tell(tag, title, text, address) {
  try {
    const shown = new Notification(title, { tag, body: excerpt(text, 200) });
    shown.onclick = () => {
      shown.close();
      focus();
      go(address);
    };
  } catch {
    // A phone's browser shows them only for a service worker.
  }
}
