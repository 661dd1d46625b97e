// A schedule's times as people choose them, and as cron.

export const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/**
 * @typedef {object} Choice
 * @property {string} repeat weekdays, daily, weekly, monthly, hourly, or cron for anything else.
 * @property {string} time As 09:00.
 * @property {string} weekday 0 to 6.
 * @property {string} day Of the month.
 * @property {string} cron
 */

/** @param {Choice} choice */
export function cronOf({ repeat, time, weekday, day, cron }) {
  const [hour, minute] = time.split(":").map(Number);
  const days = { weekdays: "* * 1-5", daily: "* * *", weekly: `* * ${weekday}`, monthly: `${day} * *` }[repeat];
  if (days) return `${minute} ${hour} ${days}`;
  return repeat === "hourly" ? "0 * * * *" : cron;
}

/**
 * Gives the choice that makes a cron.
 * @param {string} cron
 * @returns {Choice}
 */
export function choiceOf(cron) {
  const [, minute = "0", hour = "9", day = "1", weekday = "1"] = /^([1-5]?\d) (1?\d|2[0-3]) (?:\*|([1-9]|1\d|2[0-8])) \* (?:\*|1-5|([0-6]))$/.exec(cron) ?? [];
  const parts = { time: `${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`, weekday, day, cron };
  const repeat = ["weekdays", "daily", "weekly", "monthly", "hourly"].find((one) => cronOf({ ...parts, repeat: one }) === cron);
  return { ...parts, repeat: repeat ?? "cron" };
}

export const ownZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/**
 * Says when a schedule ticks, and names its zone unless that is the reader's.
 * @param {Schedule} schedule
 */
export function inWords({ cron, timezone }) {
  const { repeat, time, weekday, day } = choiceOf(cron);
  if (cron.startsWith("@every ")) return `Every ${cron.slice("@every ".length)}`;
  if (repeat === "hourly") return "Every hour";
  const days = { weekdays: "Weekdays", daily: "Every day", weekly: `${WEEKDAYS[Number(weekday)]}s`, monthly: `Day ${day} of each month` }[repeat];
  const at = new Date(`2000-01-01T${time}`).toLocaleTimeString(undefined, { timeStyle: "short" });
  return `${days ? `${days} at ${at}` : cron}${timezone === ownZone() ? "" : ` (${timezone})`}`;
}

/**
 * Gives a moment by the reader's clock: "tomorrow at 9:00".
 * @param {string} time
 */
export function moment(time) {
  const date = new Date(time);
  const days = Math.round((new Date(date).setHours(12, 0, 0, 0) - new Date().setHours(12, 0, 0, 0)) / 86_400_000);
  const day = ["yesterday", "today", "tomorrow"][days + 1] ??
    date.toLocaleDateString(undefined, { weekday: "short", day: "numeric", month: "short", year: Math.abs(days) > 180 ? "numeric" : undefined });
  return `${day} at ${date.toLocaleTimeString(undefined, { timeStyle: "short" })}`;
}
