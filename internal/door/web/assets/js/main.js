// Starts the page.

import { uploadLines } from "./documents/progress.js";
import { startUploads } from "./documents/uploads.js";
import { emptyState } from "./frame.js";
import { reason } from "./lib/api.js";
import { button, complain } from "./lib/controls.js";
import { h, place } from "./lib/dom.js";
import { startOutbox } from "./outbox.js";
import { main, startRouter } from "./router.js";
import { keepFresh, refresh, session, watch } from "./session.js";
import { openSearch, sidebar } from "./sidebar.js";

/** @type {import("./router.js").Screens} */
const screens = {
  nests: () => import("./nest/nest.js"),
  documents: () => import("./documents/screen.js"),
  personas: () => import("./screens/personas.js"),
  workflows: () => import("./screens/workflows.js"),
  people: () => import("./screens/people.js"),
  about: () => import("./screens/about.js"),
  usage: () => import("./screens/usage.js"),
  model: () => import("./screens/model.js"),
  limits: () => import("./screens/limits.js"),
};

function start() {
  const connection = h("p", { class: "connection", role: "status" });
  const mistake = h("p", { class: "problem settings-problem", role: "status" });
  const skip = button("skip", "Skip to the content", () => (main.querySelector("textarea") ?? main).focus());
  place(document.body, skip, sidebar(), h("div", "stage", connection, mistake, uploadLines(), main), h("div", { class: "toasts", role: "status" }));
  watch(() => {
    const text = session.lost.size ? "Connection lost. Reconnecting…" : "";
    if (connection.textContent !== text) connection.textContent = text;
    const problem = session.me.settings_problem ? `The settings stay as they were until this is mended: ${session.me.settings_problem}` : "";
    if (mistake.textContent !== problem) mistake.textContent = problem;
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "k" || !(event.ctrlKey || event.metaKey) || document.querySelector("dialog[open]")) return;
    event.preventDefault();
    openSearch().catch(complain);
  });
  startRouter(screens);
  startOutbox();
  startUploads();
  keepFresh();
}

const RETRY_MS = 3000;

function begin() {
  refresh().then(start, (error) => {
    place(document.body, place(main, emptyState("Crows did not start", h("p", null, reason(error)), h("p", null, "This page keeps trying."))));
    setTimeout(begin, RETRY_MS);
  });
}
begin();
