// Keeps each cell of a table in its column, by finding the places in a row that no cell of that row starts in.
import {
  ELEMENT,
  attr,
  eachChild,
  everywhere,
  has,
  nearest,
  oncePerTask,
  parentOf,
  styleOf,
  tagOf,
  typeOf,
} from "../dom/dom.js";
import { CELLS, roleOf } from "../aria/roles.js";

const [FROM_ABOVE, FROM_BEFORE] = ["↑", "←"];
const PLACING = ["[colspan]", "[rowspan]", "[aria-colspan]", "[aria-rowspan]", "[aria-colindex]"];
const TABLES = new Set(["table", "grid", "treegrid"]);
const MOST_COLUMNS = 200;

const isTable = (element) => tagOf(element) === "table" || TABLES.has(roleOf(element));
const isRow = (element) => tagOf(element) === "tr" || roleOf(element) === "row";
const isCell = (element) => tagOf(element) === "td" || tagOf(element) === "th" || CELLS.has(roleOf(element));
const isDrawn = (element) => styleOf(element).display !== "none";
const numberIn = (element, name) => parseInt(attr(element, name), 10);

/** The outermost elements in `holder` that are wanted, but for those of another table. */
function partsOf(holder, isWanted, found = []) {
  eachChild(holder, (node) => {
    if (typeOf(node) !== ELEMENT) return;
    if (isWanted(node)) found.push(node);
    else if (!isTable(node)) partsOf(node, isWanted, found);
  });
  return found;
}

/** Along the axis "col" or "row". A span of no rows runs to the end of its group. */
function spanOf(cell, axis) {
  const span = numberIn(cell, has(cell, `${axis}span`) ? `${axis}span` : `aria-${axis}span`);
  return span === 0 && axis === "row" ? Infinity : Math.max(span || 1, 1);
}

/** A grid that reuses its rows leaves them in any order. */
function numberedRows(table) {
  const rows = partsOf(table, isRow).map((row) => ({ row, number: numberIn(row, "aria-rowindex") }));
  return rows.every(({ number }) => number > 0)
    ? rows.sort((a, b) => a.number - b.number)
    : rows.map(({ row }) => ({ row }));
}

const covers = ({ start, end }, column) => start <= column && column < end;

/** `above` are the cells of earlier rows that reach into this one. */
function placeCells(row, above) {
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

/** The rows that have or meet a span, and the columns in which any cell starts. No other column is shown. */
function layOut(table, placing) {
  const [laid, starts] = [[], new Set()];
  let [above, group, count, widest] = [[], null, 0, 0];
  for (const { row, number } of numberedRows(table)) {
    if (!placing.has(row) && !above.length) {
      widest = Math.max(widest, row.childElementCount);
    } else if (isDrawn(row)) {
      const at = number ?? count++;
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

function fillersOf({ cells, above }, columns) {
  const fillers = new Map();
  let next = 0;
  const upTo = (end, previous) => {
    const marks = [];
    for (; columns[next] < end; next++) {
      const column = columns[next];
      if (column === previous?.start) continue;
      marks.push(
        previous && covers(previous, column) ? FROM_BEFORE : above.some((one) => covers(one, column)) ? FROM_ABOVE : "",
      );
    }
    return marks;
  };
  cells.forEach(({ cell, start }, index) => {
    const before = upTo(start, cells[index - 1]);
    const after = index === cells.length - 1 ? upTo(Infinity, cells[index]) : [];
    // At a row's end no value can shift, so only one that comes from above is worth a mark.
    fillers.set(cell, { before, after: after.slice(0, after.lastIndexOf(FROM_ABOVE) + 1) });
  });
  return fillers;
}

/** For each row that has or meets a span: by cell, the marks that stand in the places `before` and `after` it. */
export const fillersByRow = oncePerTask(() => {
  const rows = new Set(everywhere(...PLACING).map((element) => nearest(element, isRow)));
  const tables = new Set([...rows].map((row) => nearest(row, isTable)));
  tables.delete(null);
  const found = new Map();
  for (const table of tables) {
    const { laid, columns } = layOut(table, rows);
    for (const one of laid) found.set(one.row, fillersOf(one, columns));
  }
  return found;
});
