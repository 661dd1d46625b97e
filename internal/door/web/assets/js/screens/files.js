// An answer as a file or on paper, and a look into a file that a crow has made.

import { messageRoute, rendered } from "../lib/api.js";
import { button } from "../lib/controls.js";
import { dialog } from "../lib/dialog.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { prose } from "../nest/prose.js";

const kinds = { docx: "Word", xlsx: "Excel", html: "Web page", md: "Markdown" };

/**
 * Gives a message's file n as it looks, or with "answer" the message itself as a document.
 * @param {Message} message
 * @param {number | "answer"} n
 */
async function sheet(message, n) {
  const route = messageRoute(message);
  const content = prose((await rendered(`${route}/preview/${n}`)).html);
  for (const picture of content.querySelectorAll("img")) {
    picture.src = `api/v1/${route}/attachments/${message.attachments?.findIndex(({ name }) => name === picture.dataset.file)}`;
  }
  return h("div", { class: "prose paper", dir: "auto" }, content);
}

/**
 * Prints one thing, and nothing of the page around it.
 * @param {HTMLElement} content
 */
async function printAlone(content) {
  document.querySelector(".printed")?.remove();
  const paper = document.body.appendChild(h("div", "printed", content));
  await Promise.allSettled([...paper.querySelectorAll("img")].map((picture) => picture.decode()));
  addEventListener("afterprint", () => paper.remove(), { once: true });
  print();
}

/** @param {Message} message */
export function downloadAs(message) {
  const choosing = dialog("finder", "Download as", h(
    "div",
    "kinds",
    Object.entries(kinds).map(([kind, label]) =>
      h("a", { class: "button", href: `api/v1/${messageRoute(message)}/as/${kind}`, download: "" }, label, h("small", null, `.${kind}`))),
    button("", ["Print", h("small", null, "or PDF")], async () => {
      const content = await sheet(message, "answer");
      choosing.close();
      await printAlone(content);
    }),
  ));
}

/**
 * @param {Message} message
 * @param {number} n
 */
export async function preview(message, n) {
  const { name = "" } = message.attachments?.[n] ?? {};
  const content = await sheet(message, n);
  dialog("drawer", name, h(
    "div",
    "buttons",
    h("a", { class: "button primary small", href: `api/v1/${messageRoute(message)}/attachments/${n}`, download: name }, icon("download"), "Download"),
    button("small", "Print", () => printAlone(/** @type {HTMLElement} */ (content.cloneNode(true)))),
  ), content);
}
