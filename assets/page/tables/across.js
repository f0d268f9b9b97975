// Reads all the cells of some rows. It scrolls across a grid that draws only the columns in view.
import { pageScroller } from "../dom/boxes.js";
import { boxOf, styleOf } from "../dom/dom.js";
import { WAITING_WORDS } from "../verify/visible_changes.js";
import { declared, isPinned, scrollerOf, windowOf } from "./scrollers.js";
/** @import { ScrolledTable } from "./scrolled_table.js" */
/** @import { Column, Row, Texts } from "./view.js" */

const DRAWING_MILLIS = 300;
const MOST_STOPS = 500;
const NEAR_PIXELS = 2;

/** @param {(Row | undefined)[]} rows */
const widestCells = (rows) =>
  rows.reduce((most, row) => (row && row.cells.length > most.length ? row.cells : most), /** @type {Element[]} */ ([]));

/** A cell that has loaded since has not changed. @param {string | undefined} before @param {string} now */
const differ = (before, now) => Boolean(before && now) && before !== now && !WAITING_WORDS.test(before ?? "");

/** @param {Element} scroller @param {Element[]} cells */
function fillWindow(scroller, cells) {
  const { left, right } = windowOf(scroller);
  const widths = cells.map(boxOf).map((box) => Math.max(0, Math.min(box.right, right) - Math.max(box.left, left)));
  return widths.reduce((sum, width) => sum + width, 0) >= 0.9 * (right - left);
}

/** How far to scroll to the first column that is not drawn. @param {Element} scroller @param {Element[]} cells @param {number} way */
function stepPast(scroller, cells, way) {
  const { left, right } = windowOf(scroller);
  const [pinned, moving] = [true, false].map((kind) =>
    cells.filter((cell) => isPinned(cell, scroller, "x") === kind).map(boxOf),
  );
  const from = Math.max(left, ...pinned.filter((box) => box.left < (left + right) / 2).map((box) => box.right));
  const to = Math.min(right, ...pinned.filter((box) => box.left >= (left + right) / 2).map((box) => box.left));
  const drawn =
    way > 0 ? Math.max(...moving.map((box) => box.right)) - from : to - Math.min(...moving.map((box) => box.left));
  return way * Math.max(drawn - NEAR_PIXELS, (to - from) / 2, 20);
}

export class CellReader {
  /** All that have been seen, by their keys, in order. @type {Map<string, Column>} */
  columns = new Map();
  /** A cell stood under no column. */
  isMisplaced = false;
  hasGuessed = false;
  /** Most rows changed on the way across, so their cells may be those of different records. */
  hasChanged = false;
  hasCrossed = false;

  /** @param {ScrolledTable} table */
  constructor(table) {
    this.table = table;
    this.declared = declared(table.element, "colcount");
  }

  noteColumns() {
    const now = this.table.view.columns();
    this.isMisplaced ||= this.table.view.isMisplaced();
    this.hasGuessed ||= Boolean(this.table.view.hasGuessed?.());
    if (now.every(({ key, title }) => this.columns.get(key)?.title === title)) return;
    const all = [...this.columns.values()];
    let place = 0;
    for (const column of now) {
      const known = all.findIndex(({ key }) => key === column.key);
      if (known < 0) all.splice(place, 0, column);
      // The header of a column may be drawn later than its cells, and that of its group later still.
      else if (column.title.length > all[known].title.length) all[known] = column;
      place = known < 0 ? place + 1 : known + 1;
    }
    const isNumbered = all.every(({ key, place }) => key === String(place));
    if (isNumbered) all.sort((a, b) => a.place - b.place);
    this.columns = new Map(all.map((column) => [column.key, column]));
  }

  /** What scrolls the cells across, if some of them are not drawn. @param {Row[]} rows */
  scrollerFor(rows) {
    const cells = widestCells(rows);
    if (!cells.length) return null;
    const scroller = scrollerOf(cells[cells.length >> 1], "x");
    const width = cells.reduce((sum, cell) => sum + boxOf(cell).width, 0);
    const isShort = cells.length < Math.max(this.declared, this.table.view.columns().length);
    const hasRoom = scroller !== pageScroller() && scroller.scrollWidth - width > width / cells.length;
    return scroller.scrollWidth > scroller.clientWidth + 1 && (isShort || hasRoom) ? scroller : null;
  }

  /** How many of the rows, from the first on, have all their cells. One that has a single cell heads a group. @param {Texts[]} all */
  countWhole(all) {
    if (this.columns.size < this.declared) return 0;
    const wanted = [...this.columns.values()].filter((column) => !column.selectsRows).length;
    const short = all.findIndex(({ size }) => size !== 1 && size < wanted);
    return short < 0 ? all.length : short;
  }

  /** Adds to `all` the cells from one side of the grid to the other. @param {Row[]} rows @param {Element} scroller @param {Texts[]} all */
  async *cross(rows, scroller, all) {
    const { table } = this;
    const room = scroller.scrollWidth - scroller.clientWidth;
    const leftmost = styleOf(scroller).direction === "rtl" ? -room : 0;
    // It goes back and forth, which spares a scroll for each view.
    const way = scroller.scrollLeft - leftmost > room / 2 ? -1 : 1;
    if (!this.hasCrossed) await table.scroll(scroller, { left: way > 0 ? leftmost : leftmost + room });
    const drawn = () => {
      const byKey = new Map(table.view.rows.map((row) => [row.index || row.element, row]));
      return rows.map((row) => byKey.get(row.index || row.element));
    };
    for (let stops = 0; stops < MOST_STOPS; stops++) {
      yield* table.until(() => fillWindow(scroller, widestCells(drawn())), DRAWING_MILLIS);
      const now = drawn().map((row) => [...(row?.texts() ?? [])]);
      const changed = now.filter((cells, place) => cells.some(([key, text]) => differ(all[place].get(key), text)));
      this.hasChanged ||= changed.length > Math.max(2, rows.length / 2);
      for (const [place, cells] of now.entries()) for (const cell of cells) all[place].set(...cell);
      this.noteColumns();
      // The header too may be drawn in part, so only a declared count, or an earlier pass, says what all columns are.
      if ((this.hasCrossed || this.declared > 0) && this.countWhole(all) === all.length) break;
      const cells = widestCells(drawn());
      const left = scroller.scrollLeft + (cells.length ? stepPast(scroller, cells, way) : 0);
      if (!(await table.scroll(scroller, { left }))) break;
    }
    this.hasCrossed = true;
  }

  /**
   * The texts of the rows, and how many of them, from the first on, are whole.
   * @param {Row[]} rows @returns {AsyncGenerator<null, { all: Texts[], whole: number }>}
   */
  async *read(rows) {
    const scroller = this.scrollerFor(rows);
    if (!scroller) {
      const all = rows.map((row) => row.texts());
      this.noteColumns();
      return { all, whole: this.columns.size < this.declared ? 0 : all.length };
    }
    const all = rows.map(() => /** @type {Texts} */ (new Map()));
    yield* this.cross(rows, scroller, all);
    if (!this.countWhole(all)) {
      this.hasCrossed = false;
      yield* this.cross(rows, scroller, all);
    }
    return { all, whole: this.countWhole(all) };
  }
}
