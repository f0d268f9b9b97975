// Adds a line to a grid that draws only a part, so that the rows in a snapshot or a reading are not taken for all.
import { attr, firstWithin, hasText, nextElementOf, tagOf, withAncestors, within } from "../dom/dom.js";
import { TABLES } from "../snapshot/table_columns.js";
import { blankRoom, declared } from "./scrollers.js";
/** @import { Line } from "../snapshot/line_details.js" */

// A wrapper holds the rows, and perhaps two scrollbars.
const MOST_WRAPPED = 3;
const CELLS = "td, th, [role=cell], [role=gridcell], [role=rowheader], [role=columnheader]";

/** Some grids keep a row in several elements with one index. @param {Element[]} rows */
const byIndex = (rows) => [...Map.groupBy(rows, (row) => attr(row, "aria-rowindex") ?? row).values()];

/** @param {Element} table @param {Element[]} rows */
function lacksColumns(table, rows) {
  if (tagOf(table) === "table" && !declared(table, "colcount")) return false;
  if (firstWithin(table, "[role=gridcell][aria-colspan], [role=cell][aria-colspan], td[colspan]")) return false;
  const widths = byIndex(rows.filter(hasText)).map((parts) => parts.flatMap((part) => [...within(part, CELLS)]).length);
  return widths.length > 2 && Math.max(...widths.slice(1)) < Math.max(declared(table, "colcount"), widths[0]);
}

/** Whether it is only the header of plain elements that are drawn in part. @param {Element} table */
function headsPartialList(table) {
  let holder = withAncestors(table, 2)
    .map((node) => nextElementOf(node))
    .find(Boolean);
  if (firstWithin(table, "td") || tagOf(table) !== "table" || !holder || firstWithin(holder, "table")) return false;
  while (holder.firstElementChild && holder.childElementCount <= MOST_WRAPPED) holder = holder.firstElementChild;
  const { above, below } = blankRoom(holder, [...holder.children]);
  return above + below > 0;
}

/** Empty if it is whole. @param {Element} table */
function shownPart(table) {
  const rows = [...within(table, "tr, [role=row]")];
  const count = declared(table, "rowcount");
  if (count > 0 && count > byIndex(rows).length) {
    const headers = byIndex(rows.filter((row) => firstWithin(row, "thead > tr > *, [role=columnheader]"))).length;
    return `a part of its ${count - headers} rows`;
  }
  const { above, below } = blankRoom(table, rows);
  if (count < 0 || above + below > 0 || headsPartialList(table)) return "a part of its rows";
  return lacksColumns(table, rows) ? "a part of its columns" : "";
}

/** @param {Line[]} lines @param {boolean} isReading Running text has it before the grid, a snapshot inside. */
export function withPartialGridsNoted(lines, isReading) {
  /** @type {Line[]} */
  const noted = [];
  for (const line of lines) {
    const part = TABLES.has(line.role) && line.element ? shownPart(line.element) : "";
    if (!part) {
      noted.push(line);
      continue;
    }
    const details = { states: [`not read: this grid shows only ${part}; browser_table reads all`] };
    const note = { depth: line.depth + Number(!isReading), role: "generic", name: "", element: null, id: 0, details };
    noted.push(...(isReading ? [note, line] : [line, note]));
  }
  return noted;
}
