// Keeps a log current from the nest's stream, through lost connections and restarts.

import { nestRoute } from "../lib/api.js";
import { debounced } from "../lib/dom.js";
import { connected, poll } from "../session.js";
import { takeSeat } from "./seat.js";

/** The server pings every 15 s, so a longer silence is a dead connection. */
const SILENCE_MS = 40_000;
/** How often a tab without a seat looks in. */
const LOOK_MS = { visible: 3000, hidden: 20_000 };

/**
 * @param {Room} room
 * @param {AbortSignal} signal
 */
export function follow({ id, log }, signal) {
  if (signal.aborted) return;
  // A page of the log can be ahead of the stream, so the stream keeps its own place.
  let after = log.latest;
  let failures = 0;
  let missedChanges = false;
  let timer = 0;
  /** @type {EventSource | undefined} */
  let source;
  const seated = takeSeat(connect, signal);
  const recheckSources = debounced(300, () => log.recheckSources().catch(() => {}));

  function hangUp() {
    clearTimeout(timer);
    source?.close();
  }

  /** @param {number} ms */
  function reconnectIn(ms) {
    hangUp();
    missedChanges = true;
    timer = setTimeout(connect, ms);
  }

  function lost() {
    // A stream that works again at once, as after a proxy's timeout, is not worth a notice.
    if (failures > 0) connected("stream", false);
    // The reason may be a revoked token or a deleted nest, which the session then finds.
    poll();
    reconnectIn(Math.min(250 * 2 ** failures++, 3000));
  }

  /**
   * @param {string} event
   * @param {(data: any) => void} handle
   */
  function on(event, handle) {
    source?.addEventListener(event, ({ data }) => {
      clearTimeout(timer);
      timer = setTimeout(lost, SILENCE_MS);
      handle(JSON.parse(data));
    });
  }

  function connect() {
    hangUp();
    log.doubtTurns();
    source = new EventSource(`page/${nestRoute(id)}/events?after=${after}`);
    source.onerror = lost;
    timer = setTimeout(lost, SILENCE_MS);
    on("ping", () => {});
    on("changed", (message) => log.change(message));
    on("removed", recheckSources);
    on("draft", (patch) => log.draft(patch));
    on("reasoning", (delta) => log.reason(delta));
    on("message", (message) => {
      // The store was restored from a backup.
      if (message.seq <= after) return location.reload();
      after = message.seq;
      log.arrive(message);
    });
    on("turn", (status) => {
      if (status.state === "approval" || log.turns.get(status.id)?.state === "approval") poll();
      log.progress(status);
    });
    on("ready", () => {
      log.dropDoubted();
      if (failures > 0) poll();
      failures = 0;
      connected("stream", true);
      if (missedChanges && seated()) recheckSources();
      if (missedChanges && !document.hidden) log.recheck().then(() => (missedChanges = !seated()), () => {});
      if (!seated()) reconnectIn(LOOK_MS[document.visibilityState]);
    });
  }

  addEventListener("online", () => reconnectIn(0), { signal });
  document.addEventListener("visibilitychange", () => missedChanges && !document.hidden && reconnectIn(0), { signal });
  // A page that the browser keeps for its Back button would keep its connection too.
  addEventListener("pagehide", hangUp, { signal });
  addEventListener("pageshow", (event) => event.persisted && reconnectIn(0), { signal });
  signal.addEventListener("abort", () => {
    hangUp();
    connected("stream", true);
  });
  connect();
}
