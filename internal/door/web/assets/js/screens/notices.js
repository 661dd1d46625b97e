// The notices that have not reached their addresses.

import { api, path, permalink, reason } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { moment } from "../lib/cron.js";
import { dialog } from "../lib/dialog.js";
import { h, Parts, place } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { poll, watch } from "../session.js";

/** An address that is down for a day may have thousands, all with one cause. */
const SHOWN = 50;

export async function openNotices() {
  const [rows, rest, parts, open] = [h("ul", "rows unattended"), h("p", "hint"), new Parts(), new AbortController()];

  async function load() {
    /** @type {{notices: UnsentNotice[]}} */
    const { notices } = await api("GET", "notices");
    const failed = notices.filter((notice) => notice.failures > 0);
    place(rows, failed.slice(0, SHOWN).map((notice) => parts.get(notice.id, notice, () => row(notice))));
    place(rest, !failed.length && "No notice is failing.", failed.length > SHOWN && `And ${count(failed.length - SHOWN, "older one")}.`);
  }

  await load();
  watch(() => load().catch(() => {}), open.signal);
  dialog("modal", "Failed notices", h("p", "hint", "Their addresses are under notify in crows.yaml. A notice is tried for a day."), rows, rest)
    .addEventListener("close", () => open.abort());
}

/** @param {UnsentNotice} notice */
function row({ id, type, nest, thread, address, queued_at: queued, error, next_try: next }) {
  return h(
    "li",
    null,
    h(
      "div",
      "grow",
      h("a", { href: thread ? permalink(nest, thread) : path`nests/${nest}` }, `${{ settled: "Done", stalled: "Stalled", approval: "Waiting for approval" }[type]} in ${nest}`),
      h("p", "hint", `For ${address}, since ${moment(queued)}. ${next ? `Next try ${moment(next)}.` : "Given up."}`),
      h("p", "problem", reason(error)),
    ),
    h("div", "buttons",
      button("small", "Try now", () => api("POST", path`notices/${id}/retry`).finally(poll)),
      button("small", "Drop", () => api("DELETE", path`notices/${id}`).finally(poll))),
  );
}
