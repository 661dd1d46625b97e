// Numbers, times and lists as words.

const lists = new Intl.ListFormat("en-GB");
const clocks = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const dates = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const compacts = new Intl.NumberFormat(undefined, { notation: "compact", maximumFractionDigits: 1 });

/** @param {string[]} names */
export const list = (names) => lists.format(names);

/** @param {number} n */
export const number = (n) => n.toLocaleString();

/** @param {number} n */
export const compact = (n) => compacts.format(n);

/**
 * @param {number} n
 * @param {string} noun
 */
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;

/**
 * Costs are in the currency of the owner's prices, which Crows does not know.
 * @param {number} amount
 */
export const cost = (amount) =>
  amount.toLocaleString(undefined, amount > 0 && amount < 0.1 ? { maximumSignificantDigits: 2 } : { minimumFractionDigits: 2, maximumFractionDigits: 2 });

/** @param {number} n */
export function bytes(n) {
  if (n < 1024) return count(n, "byte");
  return n < 2 ** 20 ? `${Math.round(n / 1024)} KiB` : `${+(n / 2 ** 20).toFixed(1)} MiB`;
}

/** @param {number} ms */
export const duration = (ms) => (ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`);

/** @param {string} time */
export const clock = (time) => clocks.format(new Date(time));

/** @param {string} time */
export function day(time) {
  const date = dates.format(new Date(time));
  const now = new Date();
  if (date === dates.format(now)) return "Today";
  return date === dates.format(now.setDate(now.getDate() - 1)) ? "Yesterday" : date;
}

/**
 * Gives a text's start on one line.
 * @param {string} text
 * @param {number} length
 */
export function excerpt(text, length) {
  const letters = [...text.slice(0, length * 4).replace(/\s+/g, " ").trim()];
  return letters.length > length ? `${letters.slice(0, length).join("").trimEnd()}…` : letters.join("");
}

/**
 * Gives the form in which texts that differ only in case or Unicode normal form are equal.
 * @param {string} text
 */
export const fold = (text) => text.normalize("NFKC").toLowerCase();

/**
 * Reads a list as people type one.
 * @param {string} text
 */
export const commaList = (text) => text.split(/[,，、\n]/).map((item) => item.trim()).filter(Boolean);

/**
 * Gives a pattern that matches any of these texts, the longest first.
 * @param {string[]} texts
 */
export const anyOf = (texts) =>
  texts.toSorted((a, b) => b.length - a.length).map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")).join("|");
