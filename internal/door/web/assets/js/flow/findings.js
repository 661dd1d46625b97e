// The report of a review of code: its findings by file, each with its lines.

import { h } from "../lib/dom.js";
import { count } from "../lib/format.js";
import { icon } from "../lib/icons.js";

/**
 * Gives the report that a closing message carries, if it does.
 * @param {Message | undefined} closing
 */
export const reportOf = (closing) => (closing && !closing.erased && closing.data && "findings" in closing.data ? /** @type {Review} */ (closing.data) : undefined);

/** @param {Review} review */
export function report({ findings, dismissed, unchecked, passed_over: passed, files }) {
  const serious = findings.filter(({ severity }) => severity === "serious").length;
  const fails = serious > 0 || !!unchecked;
  const found = findings.length ? `${serious} serious and ${count(findings.length - serious, "minor finding")}` : "no finding";
  return h(
    "div",
    "review",
    h("p", fails ? "ruling fails" : "ruling", h("b", null, icon(fails ? "close" : "check"), fails ? "Not approved" : "Approved"), ` with ${found} in ${count(files, "file")}`),
    unchecked && h("div", { class: "flaws", role: "note" }, h("b", null, icon("warning"), "Not checked"), leftOut(unchecked)),
    byFile(findings),
    dismissed && h("details", null, h("summary", null, `${count(dismissed.length, "finding")} not upheld`), byFile(dismissed)),
    passed && h("details", null, h("summary", null, `${count(passed.length, "file")} passed over`), leftOut(passed)),
  );
}

/** @param {{name: string, reason: string}[]} items */
const leftOut = (items) => h("ul", null, items.map(({ name, reason }) => h("li", null, h("code", null, name), `: ${reason}`)));

/** @param {Finding[]} findings */
const byFile = (findings) =>
  [...Map.groupBy(findings, ({ path }) => path)].map(([path, own]) => h("div", "reviewed", h("p", "path", icon("file"), h("code", null, path)), own.map(finding)));

/** @param {Finding} one */
function finding({ line, severity, problem, fix, upheld, reason, code = [] }) {
  /** @type {(label: string, text?: string) => Child} */
  const remark = (label, text) => !!text && h("p", { dir: "auto" }, h("b", null, label), " ", text);
  return h(
    "div",
    `finding ${upheld === false ? "dismissed" : severity}`,
    h("p", { dir: "auto" }, h("b", "severity", `Line ${line}, ${severity}`), " ", problem),
    h("pre", { tabindex: 0, dir: "ltr" }, code.map(({ n, mark = " ", text }) =>
      h("span", [n === line && "at", mark === "-" && "removed"].filter(Boolean).join(" "), h("small", null, `${n} ${mark} `), text))),
    remark("Fix:", fix),
    remark(upheld ? "Upheld:" : "Not upheld:", reason),
  );
}
