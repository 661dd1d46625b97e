// A nest's screen: its log, its composer and the stream between them.

import { documentsAddress } from "../documents/places.js";
import { addDocuments } from "../documents/uploads.js";
import { topBar } from "../frame.js";
import { api, nestAddress, nestOf, nestRoute, path, permalink, Problem } from "../lib/api.js";
import { complain, iconButton, toast } from "../lib/controls.js";
import { h, Parts, place } from "../lib/dom.js";
import { dropSheet } from "../lib/files.js";
import { excerpt, fold } from "../lib/format.js";
import { remember } from "../lib/storage.js";
import { crowAvatar, OWNER, personAvatar } from "../lib/who.js";
import { outbox, send } from "../outbox.js";
import { go, retitle } from "../router.js";
import { enter, poll, refresh, resumeAfter, session, topicsOf, watch } from "../session.js";
import { titleOf } from "../topics.js";
import { Composer } from "./composer.js";
import { follow } from "./feed.js";
import { addKeys, focusNewest } from "./keys.js";
import { Log } from "./log.js";
import { Scroller } from "./scroller.js";
import { editTopic, headingOf, opening } from "./topic.js";
import { pick, writeOn } from "./versions.js";
import { beginning, welcome } from "./welcome.js";

/**
 * Finds the nest that an address leads to. An id counts before the name, which may have changed hands.
 * @param {string} name
 * @param {URLSearchParams} query
 */
export async function findNest(name, query) {
  const id = Number(query.get("id")) || nestOf(query.get("at"));
  const known = () => session.nests.find((nest) => (id ? nest.id === id : fold(nest.name) === fold(name)));
  if (!known()) await refresh();
  if (!known() && id) throw new Error(`The nest that was called ${name} has been deleted, or is closed to you.`);
  // The server says which name may have been meant.
  return known() ?? /** @type {Promise<Nest>} */ (api("GET", path`nests/${name}`));
}

/** @param {Visit} visit */
export async function open({ name: asked, query, signal, show }) {
  let nest = await findNest(asked, query);
  const { id } = nest;
  const log = new Log(id, signal);
  const members = async () => (await api("GET", `${nestRoute(id)}/members`, null, { signal })).members;
  const target = query.get("at");
  log.topic = query.get("topic") ?? "";
  const [crows, topics] = await Promise.all([members(), topicsOf(id, signal), openAt(log, target, resumeAfter(nest, log.topic))]);
  enter({ nest: id, topic: log.topic }, topics, signal);
  const topic = () => session.topics.find((one) => one.id === log.topic);
  if (topic()?.from) await log.inherit();

  /** @type {Room} */
  const room = {
    id,
    log,
    get nest() {
      return nest;
    },
    get people() {
      return [OWNER, ...(room.nest.people ?? [])];
    },
    members: crows,
    replyTo: (message) => composer.replyTo(message),
    // On a phone the focus would bring up the keyboard, over what is being read.
    focusComposer: () => matchMedia("(pointer: coarse)").matches || composer.box.focus(),
    rewrite: (post, files) => composer.rewrite(post, files),
    post(post, files) {
      send(id, log.latest, { ...post, topic: log.topic || undefined }, files, writeOn(log));
      scroller.showOwn();
    },
    draw: () => scroller.draw(),
    reveal: (message) => scroller.reveal(message),
    compare: async (versions) => (await import("../screens/compare.js")).compare(room, versions),
    showNewest(message) {
      pick(log, message);
      // What had the focus is about to be folded away.
      scroller.element.focus();
      room.focusComposer();
      if (!message.thread) scroller.showOwn();
    },
  };

  const parts = new Parts();
  const composer = new Composer(room, () => focusNewest(scroller.element));
  function first() {
    const [shown, begun] = [topic(), log.messages.size > 0];
    const fork = shown?.from && log.original(shown.from);
    return parts.get("first", [begun, room.members, nest.name, !!fork, fork && fork.erased, log.inherited.map(({ seq, erased }) => [seq, erased])], () => {
      if (shown) return opening(room, shown);
      return begun ? beginning(room) : welcome(room, (post) => composer.suggest(post));
    });
  }
  const scroller = new Scroller(room, first, resumeAfter(nest, log.topic), signal);
  const about = h("div", "about");
  const heading = h("span");
  const notice = h("div");
  addKeys(room, scroller.element, signal);
  // A post may give its topic a title, and moves it up the list.
  outbox.addEventListener("stored", () => log.topic && poll(), { signal });

  show(
    nest.name,
    topBar(
      heading,
      about,
      log.topic && iconButton("edit", "Rename or delete this topic", () => editTopic(nest, /** @type {Topic} */ (topic()))),
      iconButton("file", "Documents", () => go(documentsAddress(nest))),
      iconButton("pin", "Pins", async () => (await import("../screens/pins.js")).openPins(id)),
      session.me.owner
        ? iconButton("settings", "Nest settings", async () => (await import("../screens/nest-settings.js")).editNest(room.nest))
        : iconButton("people", "About this nest", async () => (await import("../screens/nest-about.js")).aboutNest(room)),
    ),
    notice,
    h("div", { class: "log-frame", "data-nest": id }, scroller.element, scroller.toLatest),
    composer.element,
    dropSheet(dropZones(room, composer), signal),
  );
  remember("nest", id);
  composer.restore(signal);
  const linked = log.messages.has(target ?? "");
  scroller.open(linked ? target : null);
  if (!linked) room.focusComposer();
  follow(room, signal);

  /** All that the members and the plan depend on. */
  const circumstances = () => JSON.stringify([{ ...nest, last_seq: 0 }, session.lost.size > 0]);
  let known = circumstances();
  let titled = "";
  watch(() => {
    const current = session.nests.find((one) => one.id === id);
    if (!current) {
      toast(`The nest ${nest.name} is gone, or closed to you.`);
      return go("./", "replace");
    }
    nest = current;
    const shown = topic();
    if (log.topic && !shown) {
      toast("The topic has been deleted.");
      return go(nestAddress(nest), "replace");
    }
    const title = shown ? `${titleOf(shown)} · ${nest.name}` : nest.name;
    if (titled !== title) {
      titled = title;
      place(heading, headingOf(nest, shown));
      const at = new URLSearchParams(location.search).get("at");
      retitle(title, at && nestOf(at) === id ? permalink(nest.name, at) : nestAddress(nest, log.topic));
    }
    place(about, parts.get("about", [nest.brief, nest.members, nest.people], () => summary(room)));
    place(notice, parts.get("notice", [session.me.has_model, session.me.dry_run], modelNotice));
    if (known === circumstances()) return;
    known = circumstances();
    if (session.lost.size) return;
    composer.nestChanged();
    members().then((now) => {
      room.members = now;
      log.onchange();
    }, complain);
  }, signal);
}

/**
 * Opens the log at a linked message or its unread part, or at the main log's end if there is no such message or topic.
 * @param {Log} log
 * @param {string | null} id
 * @param {number} unreadAfter
 */
async function openAt(log, id, unreadAfter) {
  try {
    await log.jump(id, unreadAfter);
  } catch (error) {
    const { topic } = log;
    if (!(id || topic) || !(error instanceof Problem) || error.status !== 404) throw error;
    log.topic = "";
    await log.jump();
    toast(topic ? "That topic has been deleted." : "The linked message is not in this nest.");
  }
}

/** @param {Room} room */
function summary({ nest: { brief = "", members }, people }) {
  return h(
    "div",
    null,
    h("p", { class: "clip", title: brief || null }, excerpt(brief, 200)),
    people.length > 1 && faces("People", people, personAvatar, 3),
    faces("Members", members, crowAvatar, people.length > 1 ? 6 : 8),
  );
}

/**
 * @param {string} title
 * @param {string[]} names
 * @param {(name: string) => Child} avatar
 * @param {number} most
 */
const faces = (title, names, avatar, most) =>
  h("span", { class: "flock", role: "img", "aria-label": `${title}: ${names.join(", ") || "none"}`, title: names.join(", ") },
    names.slice(0, most).map(avatar), names.length > most && h("small", null, `+${names.length - most}`));

function modelNotice() {
  const { me } = session;
  if (me.dry_run) return h("p", "notice", "Dry run: no model is called. Crows answer with the prompt that they would have sent.");
  if (me.has_model) return h("span");
  return h("p", "notice", "No model is connected, so the crows cannot answer yet. ", me.owner ? h("a", { href: "model" }, "Connect one") : "Ask the owner to connect one.");
}

/**
 * @param {Room} room
 * @param {Composer} composer
 */
function dropZones(room, composer) {
  const attach = { label: "Attach to your message", take: (/** @type {File[]} */ files) => composer.attach(files) };
  const adopt = {
    label: "Import as crows of this nest",
    take: (/** @type {File[]} */ files) => import("../screens/import.js").then(({ importCrows }) => importCrows(files, room.nest.name)).catch(complain),
  };
  const keep = {
    label: "Add to the nest’s documents",
    take(/** @type {File[]} */ files) {
      addDocuments(room.id, files);
      return go(documentsAddress(room.nest));
    },
  };
  return session.me.owner ? [attach, keep, adopt] : [attach, keep];
}
