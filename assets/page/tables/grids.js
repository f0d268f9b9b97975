// Reads a <table> or an ARIA grid as it is drawn now: its columns, its rows, and which column each cell is in.
import { nameOf } from "../aria/accessible_names.js";
import { roleOf } from "../aria/roles.js";
import {
  ancestorsOf,
  attr,
  boxOf,
  childrenOf,
  firstWithin,
  hasText,
  holds,
  innerTextOf,
  isRendered,
  matches,
  parentOf,
  styleOf,
  tagOf,
  within,
} from "../dom/dom.js";
import { squash } from "../dom/text.js";
import { isCell, isRow, isTable, partsOf, placeCells } from "../snapshot/table_columns.js";
import { cellText, titleOf } from "./cell_text.js";
import { isPinned, scrollerOf } from "./scrollers.js";
/** @import { Cell } from "../snapshot/table_columns.js" */
/** @import { Column, Row, View } from "./view.js" */

/** @typedef {{ element: Element, index: number, cells: Cell[], above: Cell[] }} LaidRow */
/** @typedef {{ cell: Element, start: number, titles: string[], selectsAll: boolean }} Heading */

const NEAR_PIXELS = 3;
const MOST_LEVELS = 6;

/** A grid may lay its rows out in <table>s that it marks as no tables. @param {Element} element */
export const isGrid = (element) => isTable(element) && !matches(element, "[role=presentation], [role=none]");

/** @param {Element} holder @returns {Element[]} */
const rowsIn = (holder) =>
  partsOf(holder, (part) => isRow(part) || (tagOf(part) === "table" && !isGrid(part))).flatMap((part) =>
    isRow(part) ? part : rowsIn(part),
  );

/** 0 if it has none. @param {Element} row */
const indexOf = (row) => Number(attr(row, "aria-rowindex")) || 0;
/** @param {Element} cell */
const isTitle = (cell) =>
  attr(cell, "role") ? roleOf(cell) === "columnheader" : tagOf(cell) === "th" && attr(cell, "scope") !== "row";

/** @param {Element} table @returns {LaidRow[]} */
function laidRows(table) {
  const rows = rowsIn(table).filter(isRendered);
  // A grid that reuses its rows leaves them in any order.
  if (rows.every(indexOf)) rows.sort((a, b) => indexOf(a) - indexOf(b));
  else if (rows.some((row) => styleOf(row).position === "absolute")) {
    const tops = new Map(rows.map((row) => [row, Math.round(boxOf(row).top)]));
    // Rows that have scrolled away may lie above the header.
    const heads = new Set(rows.filter((row) => firstWithin(row, "[role=columnheader]")));
    rows.sort((a, b) => Number(heads.has(b)) - Number(heads.has(a)) || Number(tops.get(a)) - Number(tops.get(b)));
  }
  /** @type {(Cell & { until: number })[]} */
  let reaching = [];
  return rows.map((element, place) => {
    const at = indexOf(element) || place;
    // A span ends with its <thead> or <tbody>.
    const isNewGroup = tagOf(element) === "tr" && place > 0 && parentOf(element) !== parentOf(rows[place - 1]);
    const above = isNewGroup ? [] : reaching.filter(({ until }) => at < until);
    const cells = placeCells(element, above);
    reaching = [...above, ...cells.filter((one) => one.rows > 1).map((one) => ({ ...one, until: at + one.rows }))];
    return { element, index: indexOf(element), cells, above };
  });
}

/** Its corner may be a plain, empty cell. @param {LaidRow} row */
const hasOnlyTitles = ({ cells }) =>
  cells.some(({ cell }) => isTitle(cell)) &&
  cells.every(({ cell }) => isTitle(cell) || !(hasText(cell) || cell.querySelector("img, input:not([type=checkbox])")));

/** The rows of titles at the top, and those that share their group, as a row of filters does. @param {LaidRow[]} rows */
function headerRows(rows) {
  const declared = rows.filter(({ element }) => matches(element, "thead > tr"));
  if (declared.length) return declared;
  const end = rows.findIndex((row, place) => !hasOnlyTitles(row) || (place > 0 && isSection(row, rows[place - 1])));
  const titled = end < 0 ? rows : rows.slice(0, end);
  const groups = new Set(titled.map(({ element }) => parentOf(element)));
  const isApart = rows.some(({ element }) => !groups.has(parentOf(element)));
  const isAria = titled.length > 0 && tagOf(titled[0].element) !== "tr";
  const sharing = rows.filter(({ element }) => groups.has(parentOf(element)));
  return isAria && isApart && sharing.length <= titled.length + 2 ? sharing : titled;
}

/** One title across all the columns heads a part of the rows. @param {LaidRow} row @param {LaidRow} above */
const isSection = ({ cells }, above) =>
  cells.length === 1 && cells[0].end - cells[0].start > 1 && above.cells.length > 1;

/** Many tables with a fixed header keep that in a table of its own, just before. @param {Element} table */
function headerApart(table) {
  for (const holder of ancestorsOf(table, MOST_LEVELS)) {
    const before = [...within(holder, "table")].findLast(
      (other) => other.compareDocumentPosition(table) === Node.DOCUMENT_POSITION_FOLLOWING,
    );
    if (!before) continue;
    const rows = laidRows(before);
    const isAbove = Math.abs(boxOf(before).left - boxOf(table).left) < boxOf(before).width / 2;
    return isAbove && headerRows(rows).length === rows.length ? rows : [];
  }
  return [];
}

/**
 * In a <table> a title belongs to the cells under it, though a grid may number the titles that it has drawn from 1.
 * @param {LaidRow[]} header @param {LaidRow[]} laid
 */
function numberedAsBelow(header, laid) {
  return header.map((row) => {
    const { left, right } = boxOf(row.element);
    /** @param {LaidRow} other */
    const isBelow = (other) =>
      !header.includes(other) &&
      Math.abs(boxOf(other.element).left - left) + Math.abs(boxOf(other.element).right - right) <= NEAR_PIXELS;
    const below = tagOf(row.element) === "tr" && laid.find(isBelow);
    if (!below || below.cells.some(({ start, end }) => end - start > 1)) return row;
    const cells = row.cells.map((title) => {
      const { left, right } = boxOf(title.cell);
      const under = below.cells.filter(({ cell }) => boxOf(cell).left < right - 2 && boxOf(cell).right > left + 2);
      return under.length ? { ...title, start: under[0].start, end: under[under.length - 1].end } : title;
    });
    return { ...row, cells };
  });
}

/** The titles of the groups that hold a header in their markup, the outermost first. @param {Element} cell @param {Element} row */
function groupTitles(cell, row) {
  const groups = ancestorsOf(cell).filter((node) => node !== row && holds(row, node));
  /** @param {Element} part */
  const isCaption = (part) => !isCell(part) && !partsOf(part, isCell).length;
  return groups
    .map((group) => squash([...childrenOf(group)].filter(isCaption).map(innerTextOf).join(" ")))
    .filter(Boolean)
    .reverse();
}

/** One for each column in which a title starts, with the titles above it. @param {LaidRow[]} rows @returns {Heading[]} */
function headingsOf(rows) {
  const all = rows.flatMap(({ element, cells }) => {
    const titles = cells.filter(({ cell }) => isTitle(cell) || tagOf(cell) === "td");
    // In a <thead> a row of plain cells holds filters, unless it is the only one.
    const isFilters = rows.some(hasOnlyTitles) && !cells.some(({ cell }) => isTitle(cell));
    return isFilters ? [] : titles.map((one) => ({ ...one, ...titleOf(one.cell), row: element }));
  });
  const starts = [...new Set(all.flatMap(({ start, end }) => (end - start < 100 ? range(start, end) : [start])))];
  const widest = starts.length;
  return starts
    .sort((a, b) => a - b)
    .map((start) => {
      const over = all.filter((one) => one.start <= start && start < one.end);
      // A title across the whole table is its caption.
      const own = over.filter((one, place) => one.end - one.start < widest || place === over.length - 1);
      const last = own[own.length - 1];
      const titles = [...groupTitles(last.cell, last.row), ...own.map(({ title }) => title)].filter(Boolean);
      return { cell: last.cell, start, titles: [...new Set(titles)], selectsAll: last.selectsAll };
    });
}

/** The header over rows that are no table themselves. @param {Element} holder */
export function headerAbove(holder) {
  const rows = headerApart(holder);
  return { header: rows.map(({ element }) => element), headings: headingsOf(rows) };
}

/** @param {number} start @param {number} end */
const range = (start, end) => Array.from({ length: end - start }, (_, step) => start + step);

/**
 * A grid that draws only some columns, and numbers none, leaves a cell's column to be told by where it stands.
 * @param {Cell[]} cells @param {Heading[]} headings @param {DOMRect[]} boxes Those of the headings.
 */
function underHeadings(cells, headings, boxes) {
  let next = 0;
  return cells.map((one) => {
    const { left, right } = boxOf(one.cell);
    const place = boxes.findIndex(
      (box, at) =>
        at >= next && (Math.abs(box.left - left) <= NEAR_PIXELS || Math.abs(box.right - right) <= NEAR_PIXELS),
    );
    if (place >= 0) next = place + 1;
    return { ...one, start: place < 0 ? Number.NaN : headings[place].start, end: 0 };
  });
}

/** @param {Heading[]} headings @param {boolean} isNumbered @returns {Map<number, Column>} By where each starts. */
function columnsOf(headings, isNumbered) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  return new Map(
    headings.map(({ start, titles, selectsAll }) => {
      const title = titles.join(" / ");
      counts.set(title, (counts.get(title) ?? 0) + 1);
      // Its title tells a column again on the next page, and where the header too is drawn only in part.
      const key = isNumbered || !title ? String(start) : `${counts.get(title)} ${title}`;
      return [start, { key, title, place: start, selectsRows: selectsAll }];
    }),
  );
}

/** @param {Element} cell */
function selectsRow(cell) {
  const box = firstWithin(cell, "input[type=checkbox], [role=checkbox]");
  return box !== null && !hasText(cell) && /\bselect/i.test(nameOf(box, "checkbox"));
}

/** @param {Element} table @returns {View} */
export function viewOfGrid(table) {
  const laid = laidRows(table);
  const own = headerRows(laid);
  const header = own.length || tagOf(table) !== "table" ? own : headerApart(table);
  const isNumbered = header.some(({ cells }) => cells.some(({ cell }) => attr(cell, "aria-colindex")));
  const headings = headingsOf(isNumbered ? numberedAsBelow(header, laid) : header);
  const columns = columnsOf(headings, isNumbered);
  const titles = header.map(({ element }) => innerTextOf(element));
  /** @param {LaidRow} row */
  const isSpacer = ({ element, cells }) =>
    (cells.length < Math.max(1, Math.min(2, headings.length)) &&
      !hasText(element) &&
      !cells[0]?.cell.firstElementChild) ||
    // A row with no height only measures the columns.
    (cells.length > 0 && !boxOf(element).height && !boxOf(cells[0].cell).height);
  /** @param {LaidRow} row */
  const isHeader = (row) => own.includes(row) || (hasOnlyTitles(row) && titles.includes(innerTextOf(row.element)));
  const body = laid.filter((row) => !isHeader(row) && !isSpacer(row));
  // Some grids keep the pinned cells of a row in an element of their own, with the same index. The widest part leads.
  const records = [...Map.groupBy(body, (row) => row.index || row.element).values()];
  for (const parts of records) parts.sort((a, b) => b.cells.length - a.cells.length);
  const scroller = scrollerOf(records[records.length >> 1]?.[0].element ?? table, "y");
  // A column of checkboxes may have none that selects all. Their names then tell what they are for.
  for (const { cell, start } of records[0]?.flatMap(({ cells }) => cells) ?? []) {
    const column = columns.get(start);
    if (column && !column.title && selectsRow(cell)) column.selectsRows = true;
  }
  /** @type {DOMRect[] | undefined} */
  let boxes;
  let isMisplaced = false;

  /** @param {LaidRow} row */
  function textsOf({ element, cells, above }) {
    let placed = cells.length ? [...cells, ...above] : [{ cell: element, start: headings[0]?.start ?? 0, end: 0 }];
    const isShort = cells.reduce((sum, { start, end }) => sum + end - start, 0) < headings.length;
    if (isShort && cells.length > 1 && !isNumbered && tagOf(element) !== "tr") {
      boxes ??= headings.map(({ cell }) => boxOf(cell));
      placed = underHeadings(cells, headings, boxes);
    }
    /** @type {Map<string, string>} */
    const texts = new Map();
    for (const { cell, start, end } of placed) {
      isMisplaced ||= Number.isNaN(start);
      if (Number.isNaN(start)) continue;
      if (!columns.has(start)) columns.set(start, { key: String(start), title: "", place: start });
      const column = /** @type {Column} */ (columns.get(start));
      if (!column.selectsRows) texts.set(column.key, cellText(cell));
      if (end - start < 2) continue;
      for (const [at, { key }] of columns) if (start < at && at < end && !texts.has(key)) texts.set(key, "");
    }
    return texts;
  }

  /** @param {LaidRow[]} parts @returns {Row} */
  const joined = (parts) => ({
    element: parts[0].element,
    index: parts[0].index,
    cells: parts.flatMap(({ cells }) => cells.map(({ cell }) => cell)),
    texts: () => (parts.length > 1 ? new Map(parts.flatMap((part) => [...textsOf(part)])) : textsOf(parts[0])),
  });
  /** The only row of an empty table says so, across its columns. @param {LaidRow} row */
  const saysEmpty = ({ cells }) =>
    body.length === 1 && cells.length === 1 && cells[0].end - cells[0].start > 1 && headings.length > 1;
  /** @param {LaidRow} row */
  const isFoot = (row) => saysEmpty(row) || matches(row.element, "tfoot > tr") || isPinned(row.element, scroller, "y");
  const { rows = [], footer = [] } = Object.groupBy(records, (parts) => (parts.every(isFoot) ? "footer" : "rows"));
  return {
    scroller,
    rows: rows.map(joined),
    footer: footer.map(joined),
    header: header.map(({ element }) => element),
    columns: () => [...columns.values()].sort((a, b) => a.place - b.place),
    isMisplaced: () => isMisplaced,
  };
}
