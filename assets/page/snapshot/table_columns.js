// Keeps each cell of a table in its column, by putting a filler in each gap that a span or `aria-colindex` leaves.
import {
  attr,
  eachChild,
  everywhere,
  has,
  isElement,
  nearest,
  oncePerTask,
  parentOf,
  styleOf,
  tagOf,
} from "../dom/dom.js";
import { CELLS, roleOf } from "../aria/roles.js";

/**
 * A cell takes the columns from `start` to before `end`.
 * @typedef {{ cell: Element, start: number, end: number, rows: number }} Cell
 */
/**
 * `above` are the cells of earlier rows that reach into this one.
 * @typedef {{ row: Element, cells: Cell[], above: Cell[] }} PlacedRow
 */
/** @typedef {Map<Element, { before: string[], after: string[] }>} Fillers By cell, the signs in the gaps beside it. */

const FROM_ABOVE = "↑";
const FROM_BEFORE = "←";
const PLACING = ["[colspan]", "[rowspan]", "[aria-colspan]", "[aria-rowspan]", "[aria-colindex]"];
export const TABLES = new Set(["table", "grid", "treegrid"]);
const MOST_COLUMNS = 200;

/** @param {Element} element */
export const isTable = (element) => tagOf(element) === "table" || TABLES.has(roleOf(element));
/** @param {Element} element */
export const isRow = (element) => tagOf(element) === "tr" || roleOf(element) === "row";
/** @param {Element} element */
export const isCell = (element) => tagOf(element) === "td" || tagOf(element) === "th" || CELLS.has(roleOf(element));
/** @param {Element} element */
const isDrawn = (element) => styleOf(element).display !== "none";
/** @param {Element} element @param {string} name */
const numberIn = (element, name) => parseInt(attr(element, name) ?? "", 10);

/**
 * The outermost elements in `holder` that are wanted, but for those of another table.
 * @param {Element} holder @param {(element: Element) => boolean} isWanted @param {Element[]} found
 */
export function partsOf(holder, isWanted, found = []) {
  eachChild(holder, (node) => {
    if (!isElement(node)) return;
    if (isWanted(node)) found.push(node);
    else if (!isTable(node)) partsOf(node, isWanted, found);
  });
  return found;
}

/** A `rowspan` of 0 runs to the end of its row group. @param {Element} cell @param {"col" | "row"} axis */
function spanOf(cell, axis) {
  const span = numberIn(cell, has(cell, `${axis}span`) ? `${axis}span` : `aria-${axis}span`);
  return span === 0 && axis === "row" ? Infinity : Math.max(span || 1, 1);
}

/**
 * A grid that reuses its rows leaves them in any order.
 * @param {Element} table @returns {{ row: Element, number?: number }[]}
 */
function numberedRows(table) {
  const rows = partsOf(table, isRow).map((row) => ({ row, number: numberIn(row, "aria-rowindex") }));
  return rows.every(({ number }) => number > 0)
    ? rows.sort((a, b) => a.number - b.number)
    : rows.map(({ row }) => ({ row }));
}

/** @param {Cell} cell @param {number} column */
const covers = ({ start, end }, column) => start <= column && column < end;

/** @param {Element} row @param {Cell[]} above @returns {Cell[]} */
export function placeCells(row, above) {
  let next = numberIn(row, "aria-colindex") - 1 || 0;
  const spanned = above.toSorted((a, b) => a.start - b.start);
  const cells = partsOf(row, isCell)
    .filter(isDrawn)
    .map((cell) => {
      for (const taken of spanned) if (covers(taken, next)) next = taken.end;
      const given = numberIn(cell, "aria-colindex");
      const start = given > 0 ? given - 1 : next;
      next = start + spanOf(cell, "col");
      return { cell, start, end: next, rows: spanOf(cell, "row") };
    });
  return cells.sort((a, b) => a.start - b.start);
}

/**
 * The rows that have or meet a span, and the columns in which any cell starts. No other column is shown.
 * @param {Element} table @param {Set<Element | null>} placing The rows that use an attribute of `PLACING`.
 */
function layOut(table, placing) {
  /** @type {PlacedRow[]} */
  const laid = [];
  /** @type {Set<number>} */
  const starts = new Set();
  /** @type {(Cell & { until: number })[]} */
  let above = [];
  let group = null;
  let count = 0;
  let widest = 0;
  for (const { row, number } of numberedRows(table)) {
    if (!placing.has(row) && !above.length) {
      widest = Math.max(widest, row.childElementCount);
    } else if (isDrawn(row)) {
      const at = number ?? count++;
      // A span ends with its <thead> or <tbody>.
      above = tagOf(row) === "tr" && parentOf(row) !== group ? [] : above.filter(({ until }) => at < until);
      group = parentOf(row);
      const cells = placeCells(row, above);
      for (const { start } of cells) starts.add(start);
      laid.push({ row, cells, above });
      above = [...above, ...cells.filter(({ rows }) => rows > 1).map((one) => ({ ...one, until: at + one.rows }))];
    }
  }
  for (let column = 0; column < widest; column++) starts.add(column);
  return { laid, columns: [...starts].sort((a, b) => a - b).slice(0, MOST_COLUMNS) };
}

/** @param {PlacedRow} row @param {number[]} columns */
function fillersOf({ cells, above }, columns) {
  /** @type {Fillers} */
  const fillers = new Map();
  let next = 0;
  /** The signs for the columns that are left before `end`. @param {number} end @param {Cell | undefined} previous */
  const upTo = (end, previous) => {
    const marks = [];
    for (; columns[next] < end; next++) {
      const column = columns[next];
      if (column === previous?.start) continue;
      if (previous && covers(previous, column)) marks.push(FROM_BEFORE);
      else marks.push(above.some((one) => covers(one, column)) ? FROM_ABOVE : "");
    }
    return marks;
  };
  cells.forEach(({ cell, start }, index) => {
    const before = upTo(start, cells[index - 1]);
    const after = index === cells.length - 1 ? upTo(Infinity, cells[index]) : [];
    // At a row's end no value can shift, so only a span from above is worth a sign.
    fillers.set(cell, { before, after: after.slice(0, after.lastIndexOf(FROM_ABOVE) + 1) });
  });
  return fillers;
}

/** The fillers of each row that has or meets a span. */
export const fillersByRow = oncePerTask(() => {
  const rows = new Set(everywhere(...PLACING).map((element) => nearest(element, isRow)));
  const tables = new Set([...rows].map((row) => nearest(row, isTable)));
  /** @type {Map<Element, Fillers>} */
  const found = new Map();
  for (const table of tables) {
    if (!table) continue;
    const { laid, columns } = layOut(table, rows);
    for (const one of laid) found.set(one.row, fillersOf(one, columns));
  }
  return found;
});
