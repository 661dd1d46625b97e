// What stands before a nest's first message.

import { documentsAddress } from "../documents/places.js";
import { emptyState } from "../frame.js";
import { button, toast } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { crowChip } from "../lib/who.js";
import { session } from "../session.js";

/** @type {{title: string, post: Post, next: string}[]} Each with what is left for the person to do. */
const JOBS = [
  { title: "Review a commit", post: { body: "Review this change.", mode: "workflow", workflow: "review" }, next: "Attach the diff, as git show writes it." },
  {
    title: "A sourced briefing in Word",
    post: { body: "A one-page briefing for a newcomer, with sources.", mode: "workflow", workflow: "write", inputs: { file: "briefing.docx" } },
    next: "Name its subject. The sources are this nest’s documents.",
  },
  { title: "Totals and a chart", post: { body: "Give the totals by month in this table, and chart them." }, next: "Attach a CSV or Excel file." },
  { title: "A translation", post: { body: "Translate this into German.", mode: "workflow", workflow: "rewrite" }, next: "Attach the text, however long." },
  {
    title: "A questionnaire",
    post: { body: "Answer the question in each row of this table from our documents, and join the answers into answers.xlsx.", mode: "workflow" },
    next: "Attach the questions as a CSV or Excel file.",
  },
];

const DIGEST = { cron: "0 9 * * 1", changes: true, post: { body: "Sum up what is new in the documents.", workflow: "read", fresh: true } };

/**
 * An empty nest suggests what to try.
 * @param {Room} room
 * @param {(post: Post) => void} suggest
 */
export function welcome(room, suggest) {
  const crows = room.members.slice(1).map(({ name }) => name);
  if (!crows.length) return emptyState("Only Quill is here", h("p", null, "Quill can answer by itself. With crows in the nest, it can hand work on."), stock(room));

  /**
   * @param {import("../lib/icons.js").IconName} symbol
   * @param {string} title
   * @param {string} about
   * @param {Post} post
   */
  const idea = (symbol, title, about, post) =>
    button("idea", [h("b", null, icon(symbol), title), h("span", null, about), h("q", null, post.body)], () => suggest(post));

  return emptyState(
    "The crows are listening",
    h("p", "roster", crows.slice(0, 12).map(crowChip), crows.length > 12 && `and ${crows.length - 12} more`),
    h(
      "div",
      "ideas",
      idea("feather", "Try a relay", "Quill hands your work to the right crow.", {
        body: `@Quill get ${crows[0]} to draft a tagline for a bakery that opens at midnight`,
      }),
      idea("conspiracy", "Try a conspiracy", "Several crows answer at once, none seeing the others.", {
        body: "Should a team of three rewrite its ten-year-old app, or mend it?",
        mode: "conspiracy",
        verdict: "vote",
        choices: ["rewrite", "mend"],
      }),
      idea("flow", "Try a workflow", "Crows research, draft and review, and hand back a file.", {
        body: "A welcome note for a new colleague’s first day, in 150 words",
        mode: "workflow",
        workflow: "write",
      }),
    ),
    h(
      "div",
      { class: "jobs", role: "group", "aria-label": "Jobs to try" },
      JOBS.map(({ title, post, next }) => button("small", title, () => [suggest(post), toast(next)])),
      session.me.owner && button("small", "A weekly digest", async () => (await import("../screens/unattended-forms.js")).editSchedule(room.nest, DIGEST)),
    ),
    stock(room),
  );
}

/** @param {Room} room */
const stock = (room) => h("p", null, h("a", { href: documentsAddress(room.nest) }, "Add documents"), ", and the crows answer from them, with sources.");

/** @param {Room} room */
export const beginning = (room) => h("p", "more", "This is the beginning of ", h("bdi", null, room.nest.name), ".");
