// Reads all the rows of one page of a table. It scrolls down and across a grid that draws only those in view.
//
// Each view must hold the last row that was taken, the anchor. So no row is skipped or taken twice, alike or not.
import { pageScroller } from "../dom/boxes.js";
import { ALL_MUTATIONS, boxOf, isConnected, styleOf } from "../dom/dom.js";
import { nextPaint, pause } from "../dom/timers.js";
import { WAITING_WORDS } from "../verify/visible_changes.js";
import { blankRoom, declared, isPinned, scrollerOf, windowOf } from "./scrollers.js";
import { viewOf } from "./view.js";
/** @import { Column, Row, View } from "./view.js" */

/** @typedef {Map<string, string>} Texts */
/** @typedef {{ element: Element, index: number, top: number, texts: Texts }} Anchor `top` is within the scroller's content. */
/** @typedef {"" | "lost_place" | "undrawn_rows" | "blank_rows" | "missing_cells"} Fault */

const LOADING_MILLIS = 5000;
const BRIEF_MILLIS = 300;
const MOST_PAINTS = 8;
const MOST_TRIES = 4;
const MOST_STOPS_ACROSS = 500;
const SEARCHED_ROWS = 200;
const NEAR_PIXELS = 2;

/** A row that is still loading is empty but for its checkbox, or says so. @param {Texts} texts */
export const isPlaceholder = (texts) =>
  [...texts.values()].every((text) => !text || text === "false" || WAITING_WORDS.test(text));

/** The share of the cells in both that are the same. @param {Texts} one @param {Texts} other */
function likeness(one, other) {
  const shared = [...one].filter(([key]) => other.has(key));
  return shared.length ? shared.filter(([key, text]) => other.get(key) === text).length / shared.length : 0;
}

export class Sweep {
  /** @type {Fault} */
  fault = "";
  /** @type {Anchor | null} */
  anchor = null;
  /** By their keys, in order. @type {Map<string, Column>} */
  columns = new Map();
  /** @type {string[][]} */
  footer = [];
  isVirtual = false;
  hasScrolled = false;
  hasCrossed = false;
  /** How far above its window the grid has been seen to draw. */
  overdrawn = 0;
  /** Rows that stay blank are waited for only once. */
  patience = LOADING_MILLIS;
  mutations = 0;
  observer = new MutationObserver(() => this.mutations++);
  /** Where each scroller stood at first. @type {Map<Element, ScrollToOptions>} */
  starts = new Map();

  /** @param {Element} table @param {boolean} mayScroll */
  constructor(table, mayScroll) {
    this.table = table;
    this.mayScroll = mayScroll;
    this.view = viewOf(table);
    this.observer.observe(table, ALL_MUTATIONS);
  }

  async end() {
    for (const [scroller, start] of this.starts) await this.scroll(scroller, start);
    this.observer.disconnect();
  }

  /** Resolves once the grid has drawn what the new position shows. @param {Element} scroller @param {ScrollToOptions} to */
  async scroll(scroller, to) {
    const { scrollLeft: left, scrollTop: top } = scroller;
    if (!this.mayScroll) return false;
    if (!this.starts.has(scroller)) this.starts.set(scroller, { left, top });
    const before = this.mutations;
    scroller.scrollTo({ ...to, behavior: "instant" });
    if (Math.abs(scroller.scrollLeft - left) + Math.abs(scroller.scrollTop - top) < 1) return false;
    this.hasScrolled = true;
    for (let paints = 0, last = -1; paints < MOST_PAINTS; paints++) {
      await nextPaint();
      if (this.mutations === last && (last > before || paints > 1)) break;
      last = this.mutations;
    }
    this.view = viewOf(this.table);
    return true;
  }

  /** Yields while it waits, so that no call lasts long. @param {() => unknown} test @param {number} millis */
  async *until(test, millis) {
    for (const end = performance.now() + millis; !test(); ) {
      if (performance.now() > end) return false;
      const before = this.mutations;
      await pause(20);
      if (this.mutations !== before) this.view = viewOf(this.table);
      yield null;
    }
    return true;
  }

  /** @param {Element} row */
  topOf(row) {
    const { scroller } = this.view;
    return boxOf(row).top - windowOf(scroller).top + scroller.scrollTop;
  }

  blank() {
    const { rows, header } = this.view;
    const room = blankRoom(this.table, [...header, ...rows.map(({ element }) => element)]);
    this.isVirtual ||= room.above + room.below > 0;
    return room;
  }

  /** The anchor's place among the rows that are drawn, or -1. */
  placeOfAnchor() {
    const { element, index, top, texts } = /** @type {Anchor} */ (this.anchor);
    const { rows } = this.view;
    if (index) return rows.findIndex((row) => row.index === index);
    // A virtual grid may give the same element to another row, and that may read the same.
    const same = this.isVirtual ? -1 : rows.findLastIndex((row) => row.element === element);
    if (same >= 0 && likeness(rows[same].texts(), texts) > 0.5) return same;
    const nearest = rows
      .map((row, place) => ({ row, place, distance: Math.abs(this.topOf(row.element) - top) }))
      .sort((a, b) => a.distance - b.distance || b.place - a.place)
      .slice(0, SEARCHED_ROWS);
    const found = nearest.find(({ row }) => likeness(row.texts(), texts) === 1);
    // Live values, such as prices, may have changed meanwhile.
    const isInPlace = nearest[0]?.distance <= NEAR_PIXELS && likeness(nearest[0].row.texts(), texts) >= 0.5;
    return (found ?? (isInPlace ? nearest[0] : null))?.place ?? -1;
  }

  /** The rows that follow the anchor without a gap. Null if the anchor is not drawn. */
  following() {
    const { rows, scroller } = this.view;
    const start = this.anchor ? this.placeOfAnchor() + 1 : 0;
    if (this.anchor && !start) return null;
    /** @param {Row} row @param {number} place */
    const isAfterGap = (row, place) => {
      const last = rows[place - 1];
      if (place < start || !last || (row.index && row.index === last.index + 1)) return false;
      const gap = boxOf(row.element).top - boxOf(last.element).bottom;
      return gap > (row.index ? boxOf(row.element).height / 2 : scroller.clientHeight);
    };
    const end = this.isVirtual ? rows.findIndex(isAfterGap) : -1;
    return rows.slice(start, end < 0 ? undefined : end);
  }

  noteColumns() {
    const now = this.view.columns();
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
  scrollerAcross(rows) {
    const cells = rows.reduce((most, row) => (row.cells.length > most.length ? row.cells : most), rows[0].cells);
    if (!cells.length) return null;
    const scroller = scrollerOf(cells[cells.length >> 1], "x");
    const width = cells.reduce((sum, cell) => sum + boxOf(cell).width, 0);
    const isShort = cells.length < Math.max(declared(this.table, "colcount"), this.view.columns().length);
    const hasRoom = scroller !== pageScroller() && scroller.scrollWidth - width > width / cells.length;
    return scroller.scrollWidth > scroller.clientWidth + 1 && (isShort || hasRoom) ? scroller : null;
  }

  /** How far to scroll to the first column that is not drawn. @param {Element} scroller @param {Row} row @param {number} way */
  stepAcross(scroller, row, way) {
    const { left, right } = windowOf(scroller);
    const [pinned, moving] = [true, false].map((kind) =>
      row.cells.filter((cell) => isPinned(cell, scroller, "x") === kind).map(boxOf),
    );
    const from = Math.max(left, ...pinned.filter((box) => box.left < (left + right) / 2).map((box) => box.right));
    const to = Math.min(right, ...pinned.filter((box) => box.left >= (left + right) / 2).map((box) => box.left));
    const drawn =
      way > 0 ? Math.max(...moving.map((box) => box.right)) - from : to - Math.min(...moving.map((box) => box.left));
    return way * Math.max(drawn - NEAR_PIXELS, (to - from) / 2, 20);
  }

  /** Gathers the cells of the rows from one side of the grid to the other. @param {Row[]} rows @param {Element} scroller */
  async *readAcross(rows, scroller) {
    const all = rows.map(() => /** @type {Texts} */ (new Map()));
    const room = () => scroller.scrollWidth - scroller.clientWidth;
    const leftmost = styleOf(scroller).direction === "rtl" ? -room() : 0;
    // It goes back and forth, which spares a scroll for each view.
    const way = scroller.scrollLeft - leftmost > room() / 2 ? -1 : 1;
    const side = way > 0 ? leftmost : leftmost + room();
    if (!this.hasCrossed) await this.scroll(scroller, { left: side });
    const drawn = () => {
      const byKey = new Map(this.view.rows.map((row) => [row.index || row.element, row]));
      return rows.map((row) => byKey.get(row.index || row.element));
    };
    // The header too may be drawn in part, so only a declared count, or an earlier pass, says what all columns are.
    const isWhole = () => (this.hasCrossed || declared(this.table, "colcount") > 0) && !this.lacksCells(all);
    for (let stops = 0; stops < MOST_STOPS_ACROSS; stops++) {
      const widest = () =>
        drawn().reduce((most, row) => ((row?.cells.length ?? 0) > (most?.cells.length ?? 0) ? row : most));
      const isFilled = () => {
        const { left, right } = windowOf(scroller);
        const boxes = widest()?.cells.map(boxOf) ?? [];
        const covered = boxes.reduce(
          (sum, box) => sum + Math.max(0, Math.min(box.right, right) - Math.max(box.left, left)),
          0,
        );
        return covered >= 0.9 * (right - left);
      };
      yield* this.until(isFilled, BRIEF_MILLIS);
      for (const [place, row] of drawn().entries()) for (const cell of row?.texts() ?? []) all[place].set(...cell);
      this.noteColumns();
      if (this.view.isMisplaced()) this.fault ||= "missing_cells";
      if (isWhole()) break;
      const row = widest();
      const step = row ? this.stepAcross(scroller, row, way) : 0;
      if (!(await this.scroll(scroller, { left: scroller.scrollLeft + step }))) break;
    }
    this.hasCrossed = true;
    return all;
  }

  /** Whether a row of several cells lacks some that the others have. @param {Texts[]} all */
  lacksCells(all) {
    const columns = [...this.columns.values()];
    const wanted = columns.filter((column) => !column.selectsRows).length;
    return columns.length < declared(this.table, "colcount") || all.some(({ size }) => size > 1 && size < wanted);
  }

  /** @param {Row[]} rows @returns {AsyncGenerator<null, Texts[]>} */
  async *read(rows) {
    const scroller = this.scrollerAcross(rows);
    if (!scroller) {
      const all = rows.map((row) => row.texts());
      this.noteColumns();
      if (this.view.isMisplaced() || this.columns.size < declared(this.table, "colcount"))
        this.fault ||= "missing_cells";
      return all;
    }
    let all = yield* this.readAcross(rows, scroller);
    if (this.lacksCells(all) && !this.fault) {
      this.hasCrossed = false;
      const again = yield* this.readAcross(rows, scroller);
      all = all.map((texts, place) => new Map([...texts, ...again[place]]));
      if (this.lacksCells(all)) this.fault = "missing_cells";
    }
    return all;
  }

  /** Takes the rows that are drawn after the anchor, once they have loaded. Returns whether there were any. */
  async *take() {
    const isLoaded = () => !this.following()?.some((row) => isPlaceholder(row.texts()));
    for (let rows = this.following(); rows?.length; rows = this.following()) {
      const batch = rows.slice(0, SEARCHED_ROWS);
      const tops = batch.map(({ element }) => this.topOf(element));
      const all = yield* this.read(batch);
      const waits = this.isVirtual && all.some(isPlaceholder);
      if (waits && this.patience && !isLoaded()) {
        if (yield* this.until(isLoaded, this.patience)) continue;
        this.patience = 0;
      }
      if (waits) this.fault ||= "blank_rows";
      const last = batch.length - 1;
      this.anchor = { ...batch[last], top: tops[last], texts: all[last] };
      yield* all;
      // A long plain table is taken in batches, from the same view.
      if (rows.length === batch.length) return true;
    }
    return false;
  }

  /** Scrolls so that the anchor is the first row to be drawn, or less far if it is then lost. */
  async *advance() {
    const { scroller } = this.view;
    const from = scroller.scrollTop;
    let to = Math.max(from + 1, /** @type {Anchor} */ (this.anchor).top + this.overdrawn);
    for (let tries = 0; tries < MOST_TRIES; tries++, to = (from + scroller.scrollTop) / 2) {
      const hasMoved = await this.scroll(scroller, { top: to });
      if (this.following() || (yield* this.until(() => this.following(), tries ? LOADING_MILLIS / 5 : 0))) {
        const first = this.view.rows[Math.min(1, this.view.rows.length - 1)];
        const above = scroller.scrollTop - this.topOf(first.element);
        // A grid that has once lost the anchor is not trusted again.
        if (tries) this.overdrawn = Number.NEGATIVE_INFINITY;
        else if (this.isVirtual && this.overdrawn === 0 && above < 2 * scroller.clientHeight) this.overdrawn = above;
        if (this.overdrawn < -scroller.clientHeight) this.overdrawn = -scroller.clientHeight / 4;
        return hasMoved;
      }
    }
    this.fault = "lost_place";
    return false;
  }

  /**
   * The texts of each row, with null while it waits. Run again, it goes on with the rows that have come since.
   * @param {boolean} probes Whether to scroll to the end of a table that seems whole, since more may then load.
   * @returns {AsyncGenerator<Texts | null>}
   */
  async *rows(probes) {
    this.view = viewOf(this.table);
    const { scroller } = this.view;
    const isPage = scroller === pageScroller();
    if (this.blank().above > 0 || this.isVirtual || !isPage) {
      const top = isPage ? boxOf(this.table).top + scroller.scrollTop : 0;
      if (!this.anchor && (await this.scroll(scroller, { top: Math.min(top, scroller.scrollTop) })))
        yield* this.until(() => !this.blank().above, LOADING_MILLIS / 5);
      if (!this.anchor && this.blank().above > 0) this.fault = "undrawn_rows";
    }
    if (this.anchor && !this.following()) this.fault = "lost_place";
    while (isConnected(this.table) && this.fault !== "lost_place") {
      yield* this.take();
      if (!this.anchor || !(probes || this.isVirtual || !isPage)) break;
      const hasMoved = yield* this.advance();
      const hasMore = () => this.following()?.length;
      if (hasMore() || this.fault) {
        if (hasMore()) continue;
        break;
      }
      const hasRoom = this.blank().below > 0;
      if (hasRoom && this.mayScroll && (yield* this.until(hasMore, LOADING_MILLIS))) continue;
      if (hasRoom) this.fault = "undrawn_rows";
      if (hasRoom || this.isVirtual || !hasMoved) break;
      await this.scroll(scroller, { top: scroller.scrollHeight });
      if (!this.following()) yield* this.advance();
      if (!hasMore()) break;
    }
    if (!isConnected(this.table)) this.fault = "lost_place";
    const { footer } = this.view;
    const feet = footer.map((row) => row.texts());
    this.noteColumns();
    this.footer = feet.map((texts) => [...texts.values()].filter(Boolean));
  }
}
