// Finds the last row that was taken, the anchor, among those that are drawn now.
import { boxOf } from "../dom/dom.js";
import { isPlaceholder } from "./view.js";
/** @import { ScrolledTable } from "./scrolled_table.js" */
/** @import { Row, Texts } from "./view.js" */

/** @typedef {{ element: Element, index: number, top: number, texts: Texts }} Anchor `top` is within the scroller's content. */

const SEARCHED_ROWS = 200;
const NEAR_PIXELS = 2;

/** The share of the cells in both that are the same. @param {Texts} one @param {Texts} other */
function likeness(one, other) {
  const shared = [...one].filter(([key]) => other.has(key));
  return shared.length ? shared.filter(([key, text]) => other.get(key) === text).length / shared.length : 0;
}

/**
 * The place of the last row that no other equals, or -1. A grid may move its rows by one as it scrolls, so only such
 * a row is surely found again. The very last does not count, as its like may follow.
 * @param {Texts[]} all
 */
export function lastDistinct(all) {
  const texts = all.map((one) => JSON.stringify([...one].sort()));
  return texts.slice(0, -1).findLastIndex((text) => texts.indexOf(text) === texts.lastIndexOf(text));
}

/** Whether the row before this one, which is the anchor, stands elsewhere than it did. @param {ScrolledTable} table @param {Anchor} anchor @param {Row} next */
export function hasShifted(table, anchor, next) {
  const { rows } = table.view;
  return Math.abs(table.topOf(rows[rows.indexOf(next) - 1].element) - anchor.top) > NEAR_PIXELS;
}

/** Whether its index now belongs to another record, as after a new row or a new order. @param {Row[]} rows @param {Anchor} anchor */
export function isReplaced(rows, { index, texts }) {
  const now = index ? rows.find((row) => row.index === index)?.texts() : undefined;
  if (!now || isPlaceholder(now) || isPlaceholder(texts)) return false;
  const shared = [...now.keys()].filter((key) => texts.has(key));
  const share = likeness(now, texts);
  if (!shared.length || share === 1) return false;
  // Live values, such as prices, may have changed meanwhile.
  return share < 0.5 || rows.some((row) => likeness(row.texts(), texts) === 1);
}

/** -1 if it is not drawn. @param {ScrolledTable} table @param {Anchor} anchor @param {boolean} isVirtual */
function placeOf(table, anchor, isVirtual) {
  const { element, top, texts } = anchor;
  const { rows } = table.view;
  if (anchor.index) return isReplaced(rows, anchor) ? -1 : rows.findIndex((row) => row.index === anchor.index);
  // A virtual grid may give the same element to another row, and that may read the same.
  const same = isVirtual ? -1 : rows.findLastIndex((row) => row.element === element);
  if (same >= 0 && likeness(rows[same].texts(), texts) > 0.5) return same;
  const nearest = rows
    .map((row, place) => ({ row, place, distance: Math.abs(table.topOf(row.element) - top) }))
    .sort((a, b) => a.distance - b.distance || b.place - a.place)
    .slice(0, SEARCHED_ROWS);
  const found = nearest.find(({ row }) => likeness(row.texts(), texts) === 1);
  const isInPlace = nearest[0]?.distance <= NEAR_PIXELS && likeness(nearest[0].row.texts(), texts) >= 0.5;
  return (found ?? (isInPlace ? nearest[0] : null))?.place ?? -1;
}

/**
 * The rows that follow the anchor without a gap. Null if the anchor is not drawn.
 * @param {ScrolledTable} table @param {Anchor | null} anchor @param {boolean} isVirtual
 */
export function rowsAfter(table, anchor, isVirtual) {
  const { rows, scroller } = table.view;
  const start = anchor ? placeOf(table, anchor, isVirtual) + 1 : 0;
  if (anchor && !start) return null;
  /** @param {Row} row @param {number} place */
  const isAfterGap = (row, place) => {
    const last = rows[place - 1];
    if (place < start || !last || (row.index && row.index === last.index + 1)) return false;
    const gap = boxOf(row.element).top - boxOf(last.element).bottom;
    return gap > (row.index ? boxOf(row.element).height / 2 : scroller.clientHeight);
  };
  const end = isVirtual ? rows.findIndex(isAfterGap) : -1;
  return rows.slice(start, end < 0 ? undefined : end);
}
