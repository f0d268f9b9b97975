// Gives lines the states that the page only draws. They depend on siblings, so they are added after the walk and its cache.
import { guessedName } from "../aria/fallback_names.js";
import { hasText } from "../dom/dom.js";
import { drawnChoiceOf } from "../widgets/drawn_choices.js";
import { drawnTickOf } from "../widgets/drawn_ticks.js";
import { hasRef } from "./line_details.js";
/** @import { ElementLine, Line } from "./line_details.js" */

const ROLES = new Set([
  "clickable",
  "button",
  "link",
  "listitem",
  "row",
  "cell",
  "menuitem",
  "option",
  "tab",
  "treeitem",
]);
const STATED = new Set(["checked", "pressed", "selected", "current", "mixed", "scrollable"]);

/** @param {ElementLine} line @param {Set<Element>} told The ticks that other lines show. */
function drawnStateOf(line, told) {
  const tick = drawnTickOf(line.element);
  if (!tick) return drawnChoiceOf(line.element);
  if (told.has(tick.element)) return null;
  told.add(tick.element);
  line.isTick = true;
  const caption = hasText(line.element) ? "" : guessedName(line.element, "switch");
  if (caption && !line.name) line.details = { ...line.details, hint: caption };
  return tick.isChecked ? "checked" : null;
}

/** @param {Line[]} lines */
export function addDrawnStates(lines) {
  const told = new Set();
  // The innermost line comes first, so a box that has a line of its own does not tick its row too.
  for (const line of lines.toReversed()) {
    if (!hasRef(line) || !ROLES.has(line.role) || line.details.states.some((state) => STATED.has(state))) continue;
    const state = drawnStateOf(line, told);
    // The cache shares a line's details, so they are replaced and not changed.
    if (state && state !== "plain") line.details = { ...line.details, states: [state, ...line.details.states] };
  }
  return lines;
}
