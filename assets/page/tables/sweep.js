// Reads all the rows of one page of a table. It scrolls down a grid that draws only those in view.
//
// Each view must hold the last row that was taken, the anchor. So no row is skipped or taken twice, alike or not.
import { pageScroller } from "../dom/boxes.js";
import { boxOf, isConnected } from "../dom/dom.js";
import { CellReader } from "./across.js";
import { hasShifted, isReplaced, lastDistinct, rowsAfter } from "./anchor.js";
import { hasColumnsApart } from "./find_table.js";
import { ScrolledTable } from "./scrolled_table.js";
import { blankRoomIn, isPlaceholder } from "./view.js";
/** @import { Anchor } from "./anchor.js" */
/** @import { Texts } from "./view.js" */

/** @typedef {"" | "lost_place" | "undrawn_rows" | "blank_rows" | "missing_cells" | "columns_apart" | "like_rows"} Fault */

const LOADING_MILLIS = 5000;
const DRAWING_MILLIS = 1000;
const MOST_TRIES = 4;
const BATCH_ROWS = 200;

export class Sweep {
  /** @type {Fault} */
  fault = "";
  /** @type {Anchor | null} */
  anchor = null;
  /** @type {string[][]} */
  footer = [];
  isVirtual = false;
  /** How far above its window the grid has been seen to draw. */
  overdrawn = 0;
  /** The grid has dropped rows that were out of its window, so the anchor is now kept well inside. */
  isWary = false;
  /** Only its position has told an anchor from the like rows around it. */
  hasCountedLikeRows = false;
  shiftsRows = false;

  /** @param {Element} element @param {boolean} mayScroll */
  constructor(element, mayScroll) {
    this.table = new ScrolledTable(element, mayScroll);
    this.cells = new CellReader(this.table);
  }

  get hasLostPlace() {
    return this.fault === "lost_place";
  }

  blank() {
    const room = blankRoomIn(this.table.element, this.table.view);
    this.isVirtual ||= room.above + room.below > 0;
    return room;
  }

  following() {
    return rowsAfter(this.table, this.anchor, this.isVirtual);
  }

  /** The scroll position at which a row is the first to be drawn. @param {number} top The row's. */
  positionFor(top) {
    return top + (this.isWary ? -this.table.view.scroller.clientHeight / 4 : this.overdrawn);
  }

  /** Takes the rows that are drawn after the anchor, once they have loaded. */
  async *take() {
    const { table } = this;
    const isLoaded = () => !this.following()?.some((row) => isPlaceholder(row.texts()));
    for (let rows = this.following(); rows?.length; rows = this.following()) {
      const batch = rows.slice(0, BATCH_ROWS);
      const tops = batch.map(({ element }) => table.topOf(element));
      const isUnnumbered = this.isVirtual && !batch[0].index;
      this.shiftsRows ||= isUnnumbered && this.anchor !== null && hasShifted(table, this.anchor, batch[0]);
      const { all, whole } = yield* this.cells.read(batch);
      if (this.cells.hasChanged || (this.isVirtual && this.anchor && isReplaced(table.view.rows, this.anchor))) {
        this.fault = "lost_place";
        return;
      }
      const hasBlanks =
        this.isVirtual && all.slice(0, whole || undefined).some((one) => one.size && isPlaceholder(one));
      // Rows that stay blank are waited for only once.
      const waits = this.isVirtual && !this.fault && (hasBlanks || !whole) && !isLoaded();
      if (waits && (yield* table.until(isLoaded, LOADING_MILLIS))) continue;
      if (waits || hasBlanks) this.fault ||= "blank_rows";
      // While it is scrolled across, a grid may drop the rows that are out of its window.
      if (!whole && this.isVirtual && !this.isWary) {
        this.isWary = true;
        if (await table.scroll(table.view.scroller, { top: this.positionFor(tops[0]) })) continue;
      }
      if (!whole || this.cells.isMisplaced) this.fault ||= "missing_cells";
      const count = whole || batch.length;
      const distinct = isUnnumbered ? lastDistinct(all.slice(0, count)) : -1;
      const last = distinct < 0 ? count - 1 : distinct;
      this.hasCountedLikeRows ||= isUnnumbered && distinct < 0 && count > 1 && this.blank().below > 0;
      if (this.hasCountedLikeRows && this.shiftsRows) this.fault ||= "like_rows";
      this.anchor = { ...batch[last], top: tops[last], texts: all[last] };
      yield* all.slice(0, last + 1);
      // A long plain table is taken in batches, from the same view.
      if (rows.length === batch.length) return;
    }
  }

  /** Scrolls so that the anchor is the first row to be drawn, or less far if it is then lost. */
  async *advance() {
    const { table } = this;
    const { scroller } = table.view;
    const from = scroller.scrollTop;
    let to = Math.max(from + 1, this.positionFor(/** @type {Anchor} */ (this.anchor).top));
    for (let tries = 0; tries < MOST_TRIES; tries++, to = (from + scroller.scrollTop) / 2) {
      const hasMoved = await table.scroll(scroller, { top: to });
      if (!(yield* table.until(() => this.following(), tries ? DRAWING_MILLIS : 0))) continue;
      const { rows } = table.view;
      const above = scroller.scrollTop - table.topOf((rows[1] ?? rows[0]).element);
      this.isWary ||= tries > 0;
      if (this.isVirtual && !this.overdrawn && above < 2 * scroller.clientHeight) this.overdrawn = above;
      return hasMoved;
    }
    this.fault = "lost_place";
    return false;
  }

  async *goToTop() {
    const { table } = this;
    const { scroller } = table.view;
    const isPage = scroller === pageScroller();
    this.blank();
    if (isPage && !this.isVirtual) return;
    const top = isPage ? boxOf(table.element).top + scroller.scrollTop : 0;
    if (await table.scroll(scroller, { top: Math.min(top, scroller.scrollTop) }))
      yield* table.until(() => !this.blank().above, LOADING_MILLIS);
    if (this.blank().above > 0) this.fault = "undrawn_rows";
  }

  /** The anchor may have been measured while it moved, or the grid may have missed the scroll. @param {() => boolean} hasMore */
  async *awaitMore(hasMore) {
    const { table } = this;
    if (yield* table.until(hasMore, DRAWING_MILLIS)) return true;
    const { scroller, rows } = table.view;
    const last = rows.at(-1)?.element;
    if (last) await table.scroll(scroller, { top: table.topOf(last) - scroller.clientHeight / 8 });
    return yield* table.until(hasMore, LOADING_MILLIS - DRAWING_MILLIS);
  }

  /** Scrolls on, and returns whether more rows are then drawn. */
  async *findMore() {
    const { table } = this;
    const { scroller } = table.view;
    const hasMore = () => Boolean(this.following()?.length);
    const hasMoved = yield* this.advance();
    if (hasMore() || this.fault) return hasMore();
    if (this.blank().below > 0) {
      if (table.mayScroll && (yield* this.awaitMore(hasMore))) return true;
      this.fault = "undrawn_rows";
    }
    if (this.isVirtual || !hasMoved) return false;
    // A list may load more only when its very end is seen.
    await table.scroll(scroller, { top: scroller.scrollHeight });
    if (!this.following()) yield* this.advance();
    return hasMore();
  }

  /**
   * The texts of each row, with null while it waits. Run again, it goes on with the rows that have come since.
   * @param {boolean} probes Whether to scroll to the end of a table that seems whole, since more may then load.
   * @returns {AsyncGenerator<Texts | null>}
   */
  async *rows(probes) {
    const { table } = this;
    if (this.anchor) {
      table.look();
      if (!this.following()) this.fault = "lost_place";
    } else {
      if (hasColumnsApart(table.element, table.view)) this.fault = "columns_apart";
      yield* this.goToTop();
    }
    while (isConnected(table.element) && !this.hasLostPlace) {
      yield* this.take();
      const scrollsOn = probes || this.isVirtual || table.view.scroller !== pageScroller();
      if (!this.anchor || !scrollsOn || this.hasLostPlace || !(yield* this.findMore())) break;
    }
    if (!isConnected(table.element)) this.fault = "lost_place";
    const feet = table.view.footer.map((row) => row.texts());
    this.cells.noteColumns();
    this.footer = feet.map((texts) => [...texts.values()].filter(Boolean));
  }
}
