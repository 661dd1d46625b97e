// One stored message.

import { markCitations, sources } from "../documents/citations.js";
import { coverage } from "../documents/offers.js";
import { api, messageRoute, permalink } from "../lib/api.js";
import { button, copy, iconButton } from "../lib/controls.js";
import { confirmThen, dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { bytes, clock } from "../lib/format.js";
import { icon } from "../lib/icons.js";
import { crowAvatar, personAvatar, tint } from "../lib/who.js";
import { called, isMine, session } from "../session.js";
import { newTopic } from "../topics.js";
import { flaws, withData } from "./checks.js";
import { gist, prose } from "./prose.js";
import { isReplaced, versionSwitch } from "./versions.js";

/** A person's text beyond this many characters or lines is folded. */
const LONG = { characters: 2000, lines: 24 };

/**
 * A person's word on a draft is the one reply in a thread that no crow wrote.
 * @param {Message} message
 */
const isCrows = (message) => !!message.thread && !message.confirmation;

/**
 * The frame of every kind of message: who, when, what can be done with it.
 * @param {Room} room
 * @param {Message} message
 * @param {string} look
 * @param {...Child} content
 */
export function article(room, message, look, ...content) {
  const { author, created_at: time } = message;
  const [byCrow, replaced] = [isCrows(message), isReplaced(room.log, message)];
  return h(
    "article",
    {
      class: `entry ${look} ${byCrow ? "tinted" : "by-person"}${replaced ? " replaced" : ""}`,
      ...(byCrow && tint(author)),
      tabindex: -1,
      "data-id": message.msg_id,
      "data-seq": message.seq,
    },
    byCrow ? crowAvatar(author) : personAvatar(author),
    h(
      "div",
      "byline",
      h("bdi", "author", called(message)),
      h("a", { class: "when", href: permalink(message.nest, message.msg_id), tabindex: -1 },
        h("time", { datetime: time, title: new Date(time).toLocaleString() }, clock(time))),
      message.pinned && h("span", "tag pinned", icon("pin"), "Pinned"),
      message.kind === "claim" && h("span", "tag", "takes this on"),
      message.fresh && !byCrow && h("span", { class: "tag", title: "This thread sees no history, and later turns do not see it." }, "fresh"),
      replaced && h("span", { class: "tag", title: "Later prompts leave it out." }, "replaced"),
    ),
    h("div", "content", versionSwitch(room, message), content),
    actions(room, message),
  );
}

/**
 * A message's text and files.
 * @param {Room} room
 * @param {Message} message
 */
export function body(room, message) {
  if (message.erased) return h("p", "erased", "This message was erased.");
  const text = h("div", "prose", prose(message.html ?? "", message.thread ? undefined : room));
  markCitations(text, message);
  // A closing line that only casts the vote is shown as the ballot instead.
  const closing = text.lastElementChild;
  if (message.vote && /^answer:\s*(.*?)\.?$/i.exec(closing?.textContent ?? "")?.[1] === message.vote) closing?.remove();
  const long = message.body.length > LONG.characters || message.body.split("\n", LONG.lines + 1).length > LONG.lines;
  return [
    long && !message.thread ? folded(text) : withData(message, text),
    flaws(message),
    sources(message),
    coverage(room, message),
    message.truncated && h("p", "note", icon("warning"), "Cut off at the model’s length limit. Reply to have it go on, or raise max_reply_tokens."),
    message.notes?.map((note) => h("p", "note", icon("warning"), note)),
    message.attachments && h("div", "files", attachments(message)),
  ];
}

/** @param {Message} message */
export const attachments = (message) => message.attachments?.map((file, n) => {
  const shown = attachment(file, `api/v1/${messageRoute(message)}/attachments/${n}`);
  if (!isCrows(message) || file.type.startsWith("image/")) return shown;
  return h("span", "previewed", shown, iconButton("eye", `Preview ${file.name}`, async () => (await import("../screens/files.js")).preview(message, n)));
});

/** @param {HTMLElement} text */
function folded(text) {
  text.classList.add("folded");
  const toggle = button("quiet small", "Show all", () => (toggle.textContent = text.classList.toggle("folded") ? "Show all" : "Show less"));
  return [text, toggle];
}

/**
 * @param {{name: string, type: string, size: number, alt?: string}} file
 * @param {string} href
 */
function attachment({ name, type, size, alt }, href) {
  const download = h("a", { class: "file", href, download: name }, icon("file"), h("bdi", "clip", name), h("small", null, bytes(size)));
  if (!type.startsWith("image/")) return download;
  if (alt) return h("figure", "chart", h("img", { src: href, alt, loading: "lazy" }), download);
  const enlarge = () => dialog("finder", name, h("img", { class: "whole", src: href, alt: name }), h("div", "files", download));
  return button("picture", h("img", { src: href, alt: name, loading: "lazy" }), enlarge);
}

/**
 * The line above a reply that leads to what it answers.
 * @param {Message} reply
 * @param {Message | undefined} original
 */
export const quotation = (reply, original) =>
  h("a", { class: "quotation", href: permalink(reply.nest, reply.refers_to ?? "") }, icon("reply"),
    h("span", "clip", original ? [h("b", null, called(original)), " ", gist(original, 120)] : "An earlier message"));

/**
 * The one visible step from an answer to a follow-up. The styles show it in the newest thread.
 * @param {Room} room
 * @param {Message} message
 */
export const followUp = (room, message) =>
  !message.erased && button("quiet small follow-up", [icon("reply"), `Reply to ${message.author}`], () => room.replyTo(message));

/**
 * @param {Room} room
 * @param {Message} message
 */
function actions(room, message) {
  const { me } = session;
  const route = messageRoute(message);
  const link = new URL(permalink(message.nest, message.msg_id), document.baseURI).href;

  async function pin() {
    const pinned = !message.pinned;
    await api(pinned ? "PUT" : "DELETE", `${route}/pin`);
    room.log.change({ ...message, pinned });
  }
  const erase = () =>
    confirmThen("Erase this message?", "Its text and files leave the log, search, traces and later prompts for good. Others’ quotations of it stay.", "Erase", async () => {
      await api("DELETE", route);
      room.log.change({ ...message, erased: true, pinned: undefined });
      // The button that had the focus is gone, so the dialog cannot give it back.
    }).addEventListener("close", () => /** @type {HTMLElement | null} */ (document.querySelector(`article[data-id="${message.msg_id}"]`))?.focus());

  const { log } = room;
  const root = log.messages.get(message.thread ?? message.msg_id);
  const answersDirectly = message.kind === "deliver" && log.messages.get(message.refers_to ?? "")?.mode === "direct";
  const mayAskAgain = answersDirectly && root && !root.erased && !root.replaced && (me.owner || isMine(root));

  const buttons = [
    !message.erased && [
      iconButton("reply", "Reply", () => room.replyTo(message)),
      iconButton("copy", "Copy text", () => copy(message.body, "Text")),
      message.kind === "deliver" && iconButton("download", "Download as", async () => (await import("../screens/files.js")).downloadAs(message)),
      iconButton("pin", message.pinned ? "Unpin" : "Pin", pin),
      me.owner && iconButton("bookmark", "Remember", async () => (await import("../screens/about.js")).rememberMessage(message)),
      message === root && isMine(message) && iconButton("edit", "Edit", async () => (await import("../screens/edit.js")).editMessage(room, message)),
      mayAskAgain && iconButton("retry", "Again", async () => (await import("../screens/again.js")).askAgain(room, message)),
      iconButton("branch", "Branch from here", () => newTopic(room.nest, message.msg_id)),
    ],
    iconButton("link", "Copy link", () => copy(link, "Link")),
    isCrows(message) && iconButton("trace", "Trace", async () => (await import("../screens/trace.js")).openTrace(message)),
    !message.erased && (me.owner || isMine(message)) && iconButton("erase", "Erase", erase),
  ];
  const bar = h("div", "actions", buttons);
  // They join the Tab order only while their message has the focus; see keys.js.
  for (const action of bar.querySelectorAll("button")) action.tabIndex = -1;
  return h("div", "rail", bar);
}
