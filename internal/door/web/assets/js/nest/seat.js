// A browser opens six connections to a host at most, for all its tabs together, and a stream holds
// one for as long as it lasts. So only the tabs that were used last have a seat, and may keep one.

import { newKey } from "../lib/api.js";

const SEATS = 3;

/**
 * Takes a seat, and takes it back whenever this tab is used.
 * @param {() => void} onchange
 * @param {AbortSignal} signal
 */
export function takeSeat(onchange, signal) {
  const me = newKey();
  const tabs = new BroadcastChannel("crows-seats");
  /** @type {Set<string>} The tabs that were used after this one. */
  const ahead = new Set();
  const seated = () => ahead.size < SEATS;

  /** @param {() => unknown} change */
  function update(change) {
    const before = seated();
    change();
    if (seated() !== before) onchange();
  }
  function sit() {
    if (document.hidden || !ahead.size) return;
    tabs.postMessage({ tab: me, sits: true });
    update(() => ahead.clear());
  }
  const leave = () => tabs.postMessage({ tab: me, sits: false });

  tabs.onmessage = ({ data }) => update(() => (data.sits ? ahead.add(data.tab) : ahead.delete(data.tab)));
  tabs.postMessage({ tab: me, sits: true });
  for (const use of ["focus", "visibilitychange", "pointerdown", "keydown"]) addEventListener(use, sit, { signal });
  addEventListener("pagehide", leave, { signal });
  signal.addEventListener("abort", () => {
    leave();
    tabs.close();
  });
  return seated;
}
