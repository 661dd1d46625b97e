// Which screen an address shows. Links within the page change the screen without a reload.

import { nestAddress, Problem, reason } from "./lib/api.js";
import { button } from "./lib/controls.js";
import { closest, h, place } from "./lib/dom.js";
import { connected, lastNest, session, unread, watch } from "./session.js";
import { emptyState, topBar } from "./frame.js";

/** @typedef {Record<string, () => Promise<{open: (visit: Visit) => Promise<void>}>>} Screens By the first part of their address. */

export const main = h("main", { tabindex: -1 });

/** @type {Screens} */
let screens = {};
let visit = new AbortController();
let title = "";
/** While the newest entry of the browser's history is a dialog's, the address of the entry before it. */
let beneath = "";

/** Gives the address's screen, and the name after it. */
export function here() {
  const [screen, name = ""] = location.pathname.slice(new URL(document.baseURI).pathname.length).split("/");
  return { screen, name: decodeURIComponent(name) };
}

/**
 * @param {string} address
 * @param {"push" | "replace"} [how] What it does to the browser's history.
 */
export function go(address, how = "push") {
  history[beneath ? "replaceState" : /** @type {const} */ (`${how}State`)](null, "", address);
  beneath = "";
  return draw();
}

/** Gives dialogs an entry in the history, so that Back closes one and does not leave the screen. */
function cover() {
  if (beneath) return;
  beneath = location.href;
  history.pushState(null, "", beneath);
}

function travel() {
  const uncovered = location.href === beneath;
  const top = [...document.querySelectorAll("dialog[open]")].at(-1);
  beneath = "";
  if (!uncovered) {
    dispatchEvent(new Event("travelled"));
    return draw();
  }
  // The dialog was closed in another way, and its entry must not cost a press.
  if (!top) return history.back();
  top.dispatchEvent(new Event("cancel"));
  if (document.querySelector("dialog[open]")) cover();
}

/** @param {Screens} all They are handed in, since they import this module. */
export function startRouter(all) {
  screens = all;
  addEventListener("popstate", travel);
  addEventListener("covered", cover);
  document.addEventListener("click", (event) => {
    const link = closest(event, "a[href]:not([target], [download])");
    if (!(link instanceof HTMLAnchorElement) || event.metaKey || event.ctrlKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    go(link.href, link.href === location.href ? "replace" : "push");
  });
  watch(drawTitle);
  draw();
}

/**
 * Follows a change of the open screen's name, without opening it again.
 * @param {string} heading
 * @param {string} address
 */
export function retitle(heading, address) {
  title = heading;
  history.replaceState(null, "", address);
  drawTitle();
  dispatchEvent(new Event("retitled"));
}

function drawTitle() {
  const waiting = session.nests.reduce((sum, nest) => sum + unread(nest), session.approvals.length);
  document.title = `${waiting ? `(${waiting}) ` : ""}${title && `${title} · `}Crows`;
}

/** Gives where the bare address leads: to connecting a model, or to the nest that was open last. */
function home() {
  const { me, nests } = session;
  if (me.owner && !me.has_model && !me.dry_run) return "model";
  const nest = lastNest() ?? nests[0];
  return nest && nestAddress(nest);
}

/** @returns {Promise<void>} */
async function draw() {
  const { screen, name } = here();
  if (!screen && home()) return go(home(), "replace");
  visit.abort();
  const { signal } = (visit = new AbortController());
  dispatchEvent(new Event("navigated"));

  /** @type {Visit["show"]} */
  const show = (heading, ...content) => {
    signal.throwIfAborted();
    title = heading;
    drawTitle();
    place(main, content).focus();
  };
  /** @type {(heading: string, ...advice: Child[]) => void} */
  const notice = (heading, ...advice) => show(heading, topBar("Crows"), emptyState(heading, advice));

  if (!screen) {
    watch(() => home() && draw(), signal);
    return notice("No nests yet", h("p", null, session.me.owner ? "Make one with the + beside Nests." : "Ask the owner to add you to one."));
  }
  if (!["nests", "documents"].includes(screen) && !session.me.owner) {
    return notice("This is the owner’s page", h("p", null, "Your nests are in the list."));
  }
  try {
    await (await screens[screen]()).open({ name, query: new URLSearchParams(location.search), signal, show });
  } catch (error) {
    if (signal.aborted) return;
    notice("That did not open", h("p", null, reason(error)), button("", "Try again", draw));
    if (!(error instanceof Problem && error.away)) return;
    connected("poll", false);
    watch(() => session.lost.has("poll") || draw(), signal);
  }
}
