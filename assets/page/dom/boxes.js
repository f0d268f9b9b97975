// Boxes: where elements and text lie in the viewport, and what kind of box a style makes.
import { boxOf } from "./dom.js";

/** @typedef {{ left: number, right: number, top: number, bottom: number }} Edges */

/** @param {{ x: number, y: number, width: number, height: number }} box */
export const sidesOf = ({ x, y, width, height }) => [x, y, width, height];

/** The element's box as the core is sent it. @param {Element} element */
export const boundsOf = (element) => sidesOf(boxOf(element));

/** @param {Element} element */
export const areaOf = (element) => boxOf(element).width * boxOf(element).height;

/** @param {Element} element */
export function middleOf(element) {
  const { x, y, width, height } = boxOf(element);
  return { x: x + width / 2, y: y + height / 2 };
}

/** A point on its edge counts. @param {DOMRect} box @param {number} x @param {number} y */
export const isInBox = ({ left, right, top, bottom }, x, y) => x >= left && x <= right && y >= top && y <= bottom;

/** If the two do not meet, an edge lies beyond its opposite. @param {Edges} one @param {Edges} other */
export const overlap = (one, other) => ({
  left: Math.max(one.left, other.left),
  right: Math.min(one.right, other.right),
  top: Math.max(one.top, other.top),
  bottom: Math.min(one.bottom, other.bottom),
});

export const viewportBox = () => new DOMRect(0, 0, innerWidth, innerHeight);

/** @param {number[]} corners The x and the y of each in turn. */
export function edgesOfPolygon(corners) {
  const xs = corners.filter((_, index) => index % 2 === 0);
  const ys = corners.filter((_, index) => index % 2 === 1);
  return { left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) };
}

/** Text can be measured only through a range. @param {Node} node */
export function rangeAround(node) {
  const range = document.createRange();
  range.selectNode(node);
  return range;
}

/** One box for each line on which the text is drawn. @param {Node} node */
export const textBoxesOf = (node) => [...rangeAround(node).getClientRects()];

/** The element whose offsets and extent are the whole page's. */
export const pageScroller = () => document.scrollingElement ?? document.documentElement;

/** The size of the whole page, which is at least that of the viewport. */
export function extent() {
  const { scrollWidth, scrollHeight } = pageScroller();
  return { width: Math.max(scrollWidth, innerWidth), height: Math.max(scrollHeight, innerHeight) };
}

/** Its content runs on with the text around it. An inline block's does not. @param {string} display */
export const isInlineOrContents = (display) => display === "inline" || display === "contents";

/** It breaks the line before and after it. An inline block does not. @param {string} display */
export const isBlockLevel = (display) => !display.startsWith("inline") && display !== "contents";

/** @param {string} position */
export const isOutOfFlow = (position) => position === "absolute" || position === "fixed";
