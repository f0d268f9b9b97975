// Scrolls a table, waits for it to draw, and keeps a view of what it has drawn.
import { ALL_MUTATIONS, boxOf, tagOf } from "../dom/dom.js";
import { nextPaint, pause } from "../dom/timers.js";
import { windowOf } from "./scrollers.js";
import { viewOf } from "./view.js";

const MOST_PAINTS = 8;
const MANY_ROWS = 1000;

export class ScrolledTable {
  hasScrolled = false;
  mutations = 0;
  /** The count of mutations when the view was taken. */
  viewedAt = 0;
  observer = new MutationObserver(() => this.mutations++);
  /** Where each scroller stood at first. @type {Map<Element, ScrollToOptions>} */
  starts = new Map();

  /** @param {Element} element @param {boolean} mayScroll */
  constructor(element, mayScroll) {
    this.element = element;
    this.mayScroll = mayScroll;
    this.view = viewOf(element);
    this.observer.observe(element, ALL_MUTATIONS);
  }

  look() {
    // A view of thousands of rows takes a second, and scrolling alone does not change it.
    const isCostly = tagOf(this.element) === "table" && this.view.rows.length > MANY_ROWS;
    if (!isCostly || this.mutations !== this.viewedAt) this.view = viewOf(this.element);
    this.viewedAt = this.mutations;
  }

  async scrollBack() {
    for (const [scroller, start] of this.starts) scroller.scrollTo({ ...start, behavior: "instant" });
    if (this.hasScrolled) await this.drawn(this.mutations);
    this.observer.disconnect();
  }

  /** Resolves once a paint has passed with no change. @param {number} before The count of mutations at the scroll. */
  async drawn(before) {
    for (let paints = 0, last = -1; paints < MOST_PAINTS; paints++) {
      await nextPaint();
      if (this.mutations === last && (last > before || paints > 1)) break;
      last = this.mutations;
    }
  }

  /** Resolves to whether it moved, once the grid has drawn. @param {Element} scroller @param {ScrollToOptions} to */
  async scroll(scroller, to) {
    const { scrollLeft: left, scrollTop: top } = scroller;
    if (!this.mayScroll) return false;
    if (!this.starts.has(scroller)) this.starts.set(scroller, { left, top });
    const before = this.mutations;
    scroller.scrollTo({ ...to, behavior: "instant" });
    if (Math.abs(scroller.scrollLeft - left) + Math.abs(scroller.scrollTop - top) < 1) return false;
    this.hasScrolled = true;
    await this.drawn(before);
    this.look();
    return true;
  }

  /** Yields while it waits, so that no call lasts long. @param {() => unknown} test @param {number} millis */
  async *until(test, millis) {
    for (const end = performance.now() + millis; !test(); ) {
      if (performance.now() > end) return false;
      yield null;
      await pause(20);
      if (this.mutations !== this.viewedAt) this.look();
    }
    return true;
  }

  /** Within the scroller's content. @param {Element} row */
  topOf(row) {
    const { scroller } = this.view;
    return boxOf(row).top - windowOf(scroller).top + scroller.scrollTop;
  }
}
