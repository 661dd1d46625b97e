// The list of nests, and the way to everything else.

import { alertsButton } from "./alerts.js";
import { approvalLink } from "./approval.js";
import { nestAddress, signOut } from "./lib/api.js";
import { button, iconButton, toast } from "./lib/controls.js";
import { confirmThen } from "./lib/dialog.js";
import { h, Parts, place } from "./lib/dom.js";
import { count } from "./lib/format.js";
import { icon } from "./lib/icons.js";
import { forgetAll } from "./lib/storage.js";
import { personAvatar } from "./lib/who.js";
import { outbox, unsent } from "./outbox.js";
import { here, main } from "./router.js";
import { mentions, session, unread, watch } from "./session.js";
import { topicList, unreadBadge } from "./topics.js";

/** @type {[string, import("./lib/icons.js").IconName, string][]} */
const ownersScreens = [
  ["personas", "feather", "Crows"],
  ["workflows", "flow", "Workflows"],
  ["people", "people", "People"],
  ["about", "bookmark", "About the team"],
  ["usage", "chart", "Usage"],
  ["model", "plug", "Model"],
  ["limits", "scales", "Limits"],
];

export const openSearch = async () => (await import("./screens/search.js")).openSearch();
const openNotices = async () => (await import("./screens/notices.js")).openNotices();
const newNest = async () => (await import("./screens/nest-settings.js")).editNest();

export function sidebar() {
  const { me } = session;
  const nests = h("div", "links nests");
  const approvals = h("div", "links approvals");
  const screens = h("div", "links");
  const parts = new Parts();
  const topics = topicList(draw);

  function draw() {
    const { screen, name } = here();
    place(nests, session.nests.map((nest) => {
      const open = screen === "nests" && nest.name === name && nest.id === session.open?.nest;
      const current = open && !session.open?.topic;
      const n = open ? unread(nest, "") : unread(nest);
      return [parts.get(`nest ${nest.id}`, [nest.name, current, n, mentions(nest), refused(nest)], () => nestLink(nest, current, n)), open && topics(nest)];
    }));
    const failed = session.me.failed_notices;
    place(approvals, !!failed && parts.get("notices", failed, () => button("asking quiet", [icon("warning"), h("span", "grow", h("span", "clip", count(failed, "failed notice")))], openNotices)),
      session.approvals.map((approval) => parts.get(approval.id, approval.nest, () => approvalLink(approval))));
    place(
      screens,
      me.owner && ownersScreens.map(([address, symbol, label]) =>
        parts.get(address, screen === address, () => h("a", { href: address, "aria-current": screen === address && "page" }, icon(symbol), label))),
    );
    // On a phone the list is out of sight, so the button that opens it says what waits there.
    const elsewhere = session.nests.filter((nest) => screen !== "nests" || nest.name !== name);
    if (session.approvals.length || elsewhere.some(mentions)) main.dataset.waiting = "mention";
    else main.dataset.waiting = elsewhere.some((nest) => unread(nest)) || session.nests.some(unreadBeside) ? "unread" : "";
  }
  watch(draw);
  outbox.addEventListener("change", draw);
  addEventListener("retitled", draw);
  addEventListener("navigated", draw);

  const element = h(
    "nav",
    { class: "sidebar", "aria-label": "Crows" },
    h("a", { class: "brand", href: "./", title: `Crows ${me.version}` }, h("img", { src: new URL("../crow.svg", import.meta.url), alt: "" }), "Crows"),
    button("find", [icon("search"), "Search", h("kbd", { "aria-hidden": "true" }, /Mac|iP/.test(navigator.platform) ? "⌘K" : "Ctrl K")], openSearch),
    h("div", "sidebar-heading", h("h2", null, "Nests"), me.owner && iconButton("plus", "New nest", newNest)),
    nests,
    approvals,
    screens,
    h(
      "div",
      "account",
      personAvatar(me.name),
      h("bdi", "clip", me.name),
      alertsButton(),
      iconButton("theme", "Change theme", nextTheme),
      iconButton("leave", "Sign out", leave),
    ),
  );
  return [element, slideIn(element)];
}

/** Forgets what the browser keeps only once the server has ended the session. */
async function leave() {
  async function now() {
    await signOut();
    await forgetAll();
    location.assign("./");
  }
  const waiting = unsent().length;
  if (waiting) confirmThen("Sign out?", `${count(waiting, "message")} not yet sent will be lost.`, "Sign out", now);
  else await now();
}

/** @param {Nest} nest Whether it is open, with something unread in another of its topics. */
const unreadBeside = (nest) => nest.id === session.open?.nest && unread(nest) > unread(nest, session.open.topic);

/** @param {Nest} nest */
const refused = (nest) => unsent(nest.id).some((letter) => letter.refusal);

/**
 * @param {Nest} nest
 * @param {boolean} current
 * @param {number} n Its unread messages.
 */
function nestLink(nest, current, n) {
  return h(
    "a",
    { href: nestAddress(nest), class: n > 0 && "unread", "aria-current": current && "page" },
    icon("nest"),
    h("bdi", "clip", nest.name),
    refused(nest) && [icon("warning"), h("span", "unseen", " A message was not sent. ")],
    mentions(nest) > 0 && h("span", "badge mentions", `@${mentions(nest)}`, h("span", "unseen", " for you, ")),
    unreadBadge(n),
  );
}

/**
 * On a narrow screen the sidebar slides in over the page. Gives the shade behind it.
 * @param {HTMLElement} element
 */
function slideIn(element) {
  const set = (/** @type {boolean} */ open) => {
    if (open === element.classList.contains("open")) return;
    element.classList.toggle("open", open);
    main.inert = open;
    /** @type {HTMLElement | null} */ (open ? element.querySelector("[aria-current], a") : main.querySelector(".menu"))?.focus();
  };
  addEventListener("menu", () => set(true));
  addEventListener("navigated", () => set(false));
  matchMedia("(width < 52rem)").addEventListener("change", () => set(false));
  element.addEventListener("keydown", (event) => event.key === "Escape" && set(false));
  return h("div", { class: "shade", onclick: () => set(false) });
}

/** Switches between the system's theme and the other one. */
function nextTheme() {
  const { dataset } = document.documentElement;
  const other = matchMedia("(prefers-color-scheme: dark)").matches ? "light" : "dark";
  dataset.theme = dataset.theme === other ? "" : other;
  document.cookie = `crows_theme=${dataset.theme}; path=${new URL(document.baseURI).pathname}; max-age=31536000; samesite=lax`;
  toast(dataset.theme ? `Always ${other}.` : "Following the system’s theme.");
}
