// What a message shows of schedules and hooks.

import { button } from "../lib/controls.js";
import { h } from "../lib/dom.js";
import { icon } from "../lib/icons.js";
import { session } from "../session.js";

/**
 * Says that nobody typed a message.
 * @param {Message} message
 */
export const sourceTag = ({ schedule, hook }) =>
  (schedule || hook) && h("p", null, h("span", "tag", icon(schedule ? "clock" : "plug"), schedule ? "Scheduled: " : "Hook: ", h("bdi", null, schedule ?? hook)));

/**
 * Offers the owner a schedule for a workflow that was started by hand.
 * @param {Room} room
 * @param {Message} message
 */
export const repeatButton = (room, message) =>
  session.me.owner && message.mode === "workflow" && !message.erased && !message.schedule && !message.hook &&
  button("quiet small repeat", [icon("clock"), "Repeat this"], async () => (await import("../screens/unattended-forms.js")).repeat(room.nest, message));
