// Finds a field by the words that stand before it or head its column, where the markup does not tie them to it.
import { FIELDS } from "../aria/roles.js";
import { holds, parentOf } from "../dom/dom.js";
import { columnTitleOf } from "../aria/fallback_names.js";
import { hasRef } from "../snapshot/line_details.js";
/** @import { ElementLine, Line } from "../snapshot/line_details.js" */

/** What may be a drop-down that has no role. */
const TRIGGERS = new Set(["clickable", "button"]);

/** The fields and possible drop-downs, each under its caption in the place of its name. @param {Line[]} lines @returns {ElementLine[]} */
export function byCaptions(lines) {
  return lines.flatMap((line, index) => {
    if (!hasRef(line) || !(FIELDS.has(line.role) || TRIGGERS.has(line.role))) return [];
    const before = lines[index - 1];
    const isCaption = before?.holder && !before.role && holds(parentOf(before.holder), line.element);
    const name = columnTitleOf(line.element) || (isCaption ? before.name : "");
    return name ? [{ ...line, name }] : [];
  });
}
