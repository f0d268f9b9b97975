// Finds what scrolls a table's rows, and tells whether it draws only some of them.
import { pageScroller } from "../dom/boxes.js";
import {
  ancestorsOf,
  attr,
  boxOf,
  firstWithin,
  hasText,
  holds,
  isElement,
  isTextNode,
  parentElementOf,
  scrolls,
  someChild,
  styleOf,
  withAncestors,
} from "../dom/dom.js";

/** @typedef {"x" | "y"} Axis */

const SMALLEST_BLANK = 3;
const LEAST_HIDDEN_PIXELS = 60;
// A grid that draws more rows than this draws them all.
export const MOST_VIRTUAL_ROWS = 500;
const FEWEST_VIRTUAL_ROWS = 4;

/** A grid that draws its own scrollbar hides its overflow, and yet follows `scrollTop`. @param {Element} element */
const hidesRows = (element) =>
  styleOf(element).overflowY === "hidden" &&
  element.clientHeight > 0 &&
  element.scrollHeight > element.clientHeight + LEAST_HIDDEN_PIXELS;

/** The nearest ancestor that scrolls, or the page. @param {Element} element @param {Axis} axis */
export function scrollerOf(element, axis) {
  const own = ancestorsOf(element).find((node) => scrolls(node)[axis] || (axis === "y" && hidesRows(node)));
  const ownsOverflow = styleOf(document.documentElement).overflow !== "visible";
  return own ?? (ownsOverflow && scrolls(document.body)[axis] ? document.body : pageScroller());
}

/** The part of the viewport in which its content shows. @param {Element} scroller */
export function windowOf(scroller) {
  const { left, top } = scroller === pageScroller() ? { left: 0, top: 0 } : boxOf(scroller);
  return new DOMRect(left + scroller.clientLeft, top + scroller.clientTop, scroller.clientWidth, scroller.clientHeight);
}

/** Whether it stays where it is while the others scroll. @param {Element} element @param {Element} scroller @param {Axis} axis */
export function isPinned(element, scroller, axis) {
  if (!holds(scroller, element)) return true;
  return withAncestors(element, 4).some((node) => {
    const { position, top, bottom, left, right } = styleOf(node);
    const insets = axis === "x" ? [left, right] : [top, bottom];
    return position === "sticky" && !holds(node, scroller) && insets.some((inset) => inset !== "auto");
  });
}

/** @param {Element} outer @param {Element} inner */
function holdsNoOtherText(outer, inner) {
  for (let node = inner; node !== outer; ) {
    const parent = parentElementOf(node);
    if (!parent) return false;
    /** @param {Node} other */
    const isOtherText = (other) => other !== node && (isElement(other) || isTextNode(other)) && hasText(other);
    if (someChild(parent, isOtherText)) return false;
    node = parent;
  }
  return true;
}

/**
 * The room that is left for rows which are not drawn, above and below those that are.
 * @param {Element} table @param {Element[]} rows With the header's.
 */
export function blankRoom(table, rows) {
  const none = { above: 0, below: 0 };
  if (rows.length < FEWEST_VIRTUAL_ROWS || rows.length > MOST_VIRTUAL_ROWS) return none;
  const middle = rows[rows.length >> 1];
  const scroller = scrollerOf(middle, "y");
  if (scroller.scrollHeight <= scroller.clientHeight + 1) return none;
  // The scroller's whole length is the table's, unless it holds other things too.
  const isOwn = holds(table, scroller) || holdsNoOtherText(scroller, table);
  const top = isOwn ? windowOf(scroller).top - scroller.scrollTop : boxOf(table).top;
  const bottom = isOwn ? top + scroller.scrollHeight : boxOf(table).bottom;
  const rowHeight = boxOf(middle).height;
  /** A row of fields or pictures has no text either. @param {Element} row */
  const isSpacer = (row) =>
    !hasText(row) &&
    !firstWithin(row, "input, img, svg") &&
    (row.childElementCount < 2 || boxOf(row).height > 2 * rowHeight);
  const boxes = rows.filter((row) => !isSpacer(row) && !isPinned(row, scroller, "y")).map(boxOf);
  if (!boxes.length || !rowHeight) return none;
  // A row that has the focus stays drawn, far from the others. So every long gap counts.
  const edges = [...boxes.sort((a, b) => a.top - b.top), { top: bottom, bottom }];
  let reached = top;
  const gaps = edges.map((box) => {
    const size = box.top - reached;
    reached = Math.max(reached, box.bottom);
    return { at: box.top, size };
  });
  const least = SMALLEST_BLANK * rowHeight;
  /** The header may take room at the top. @param {{ size: number }} gap @param {number} place */
  const isBlank = ({ size }, place) => size > (place === gaps.length - 1 ? least : 2 * least);
  const blanks = gaps.filter(isBlank);
  const from = boxOf(middle).top;
  /** @param {{ size: number }[]} some */
  const total = (some) => some.reduce((sum, { size }) => sum + size, 0);
  const above = total(blanks.filter(({ at }) => at <= from));
  return { above, below: total(blanks) - above };
}

/** A count that a grid declares, such as "rowcount". -1 if it says that it does not know, and 0 if it says nothing. @param {Element} table @param {string} name */
export const declared = (table, name) => Number(attr(table, `aria-${name}`)) || 0;
