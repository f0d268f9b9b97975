// Adds a line to a grid or a list that draws only a part, so that the rows in a snapshot or a reading are not taken for all.
import { attr, firstWithin, hasText, nextElementOf, tagOf, withAncestors, within } from "../dom/dom.js";
import { hasState } from "../snapshot/line_details.js";
import { TABLES } from "../snapshot/table_columns.js";
import { blankRoom, declared, MOST_VIRTUAL_ROWS } from "./scrollers.js";
/** @import { Line } from "../snapshot/line_details.js" */

// A wrapper holds the rows, and perhaps two scrollbars.
const MOST_WRAPPED = 3;
const NO_LISTS = "table, [role=table], [role=grid], [role=treegrid], [contenteditable]";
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

/** The element inside its wrappers. @param {Element} outer */
function holderIn(outer) {
  let holder = outer;
  while (holder.firstElementChild && holder.childElementCount <= MOST_WRAPPED) holder = holder.firstElementChild;
  return holder;
}

/** The holder of plain elements that are drawn in part, if it is only their header. @param {Element} table */
function partialListUnder(table) {
  const next = withAncestors(table, 2)
    .map((node) => nextElementOf(node))
    .find(Boolean);
  if (firstWithin(table, "td") || tagOf(table) !== "table" || !next || firstWithin(next, "table")) return null;
  const holder = holderIn(next);
  const { above, below } = blankRoom(holder, [...holder.children]);
  return above + below > 0 ? holder : null;
}

/**
 * Whether it has like items, and room for a window of others. A table's own note covers its rows.
 * @param {Element} scroller @param {Element | null} lastTable The last that has a note.
 */
function isPartialList(scroller, lastTable) {
  const holder = holderIn(scroller);
  if (holder.childElementCount > MOST_VIRTUAL_ROWS || scroller.closest(NO_LISTS)) return false;
  const items = [...holder.children];
  if (items.some((item) => tagOf(item) !== tagOf(items[0]))) return false;
  const { above, below } = blankRoom(scroller, items);
  if (above + below < scroller.clientHeight || !(above + below)) return false;
  return !firstWithin(scroller, NO_LISTS) && !(lastTable && partialListUnder(lastTable) === holder);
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
  if (count < 0 || above + below > 0 || partialListUnder(table)) return "a part of its rows";
  return lacksColumns(table, rows) ? "a part of its columns" : "";
}

/** @param {Line[]} lines @param {boolean} isReading Running text has it before the grid, a snapshot inside. */
export function withPartialGridsNoted(lines, isReading) {
  /** @type {Line[]} */
  const noted = [];
  /** @type {Element | null} */
  let lastTable = null;
  for (const line of lines) {
    const { element } = line;
    const part = element && TABLES.has(line.role) ? shownPart(element) : "";
    if (part) lastTable = element;
    else if (!(element && hasState(line, "scrollable") && isPartialList(element, lastTable))) {
      noted.push(line);
      continue;
    }
    const lack = part ? `grid shows only ${part}; browser_table reads all` : "list shows only a part; scroll for more";
    const details = { states: [`not read: this ${lack}`] };
    const note = { depth: line.depth + Number(!isReading), role: "generic", name: "", element: null, id: 0, details };
    noted.push(...(isReading ? [note, line] : [line, note]));
  }
  return noted;
}
