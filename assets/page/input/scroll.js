// Chooses what a scroll should move, and measures how far it went.
import { everyElement, isShown, nearest, scrolls, styleOf } from "../dom/dom.js";
import { isModal } from "../dom/modals.js";
import { areaOf, extent, pageScroller } from "../dom/boxes.js";
import { idOf } from "../dom/element_ids.js";
import { nextPaint } from "../dom/timers.js";
import { aim } from "./aim.js";

/** @typedef {"x" | "y"} Axis */
/**
 * @typedef {{ x: number, y: number, roomX: number, roomY: number, page: number }} Position `page` is the height in
 *   view.
 */

const MOST_PAINTS = 60;
const PAINTS_TO_START = 8;

/** @param {Element} element @param {Axis} axis */
function canScroll(element, axis) {
  if (element !== document.documentElement) {
    // The body's overflow belongs to the viewport unless the root has its own.
    const isViewports = element === document.body && styleOf(document.documentElement).overflow === "visible";
    return !isViewports && scrolls(element)[axis];
  }
  const page = pageScroller();
  return axis === "y" ? page.scrollHeight > page.clientHeight + 1 : page.scrollWidth > page.clientWidth + 1;
}

/**
 * For a scroll with no target: the largest scroller in a modal dialog, or the page, or the largest in it.
 * @param {Axis} axis
 */
function mainScroller(axis) {
  const found = everyElement("*").filter((one) => canScroll(one, axis) && isShown(one));
  const inModal = found.filter((one) => nearest(one, isModal));
  if (!inModal.length && found.includes(document.documentElement)) return document.documentElement;
  return (inModal.length ? inModal : found).sort((a, b) => areaOf(b) - areaOf(a))[0];
}

/** @param {Element} element @returns {Position} */
function positionOf(element) {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } =
    element === document.documentElement ? pageScroller() : element;
  const roomX = scrollWidth - clientWidth;
  const roomY = scrollHeight - clientHeight;
  // Right-to-left and reversed scrollers count from zero downwards.
  const { direction, flexDirection } = styleOf(element);
  const x = scrollLeft + (direction === "rtl" || flexDirection === "row-reverse" ? roomX : 0);
  const y = scrollTop + (flexDirection === "column-reverse" ? roomY : 0);
  return { x, y, roomX, roomY, page: clientHeight };
}

/**
 * A point where the wheel moves `scroller`, and not something inside it.
 * @param {Element} scroller @param {Element | undefined} target @param {Axis} axis
 */
function wheelPoint(scroller, target, axis) {
  const root = document.documentElement;
  /** @param {Element} hit */
  const accept = (hit) =>
    hit.localName !== "iframe" && (nearest(hit, (node) => canScroll(node, axis)) ?? root) === scroller;
  if (target || scroller !== root) {
    /** @param {Element} element */
    const pointOn = (element) => aim(element, { enabled: false, accept, scroll: element === scroller });
    try {
      return pointOn(target ?? scroller);
    } catch (refusal) {
      if (!target || !isShown(target)) throw refusal;
      // A row that has scrolled out of its list still stands for the list.
      if (scroller !== root) return pointOn(scroller);
    }
  }
  const points = [0.5, 0.9, 0.1, 0.005].flatMap((across) =>
    [0.5, 0.1, 0.9].map((down) => ({ x: Math.floor(innerWidth * across), y: Math.floor(innerHeight * down) })),
  );
  return points.find(({ x, y }) => accept(document.elementFromPoint(x, y) ?? root)) ?? points[0];
}

export const scrollMethods = {
  /** @param {{ element: Element }} request */
  position: ({ element }) => positionOf(element),

  metrics: () => ({ x: scrollX, y: scrollY, ...extent() }),

  /** The element to scroll, and where to turn the wheel. @param {{ element?: Element, axis: Axis }} request */
  planScroll({ element, axis }) {
    const found = element ? nearest(element, (node) => canScroll(node, axis)) : mainScroller(axis);
    const scroller = found ?? document.documentElement;
    return {
      point: wheelPoint(scroller, element, axis),
      id: idOf(scroller),
      position: positionOf(scroller),
      inner: scroller !== document.documentElement || window !== top,
    };
  },

  /** Waits for a smooth scroll to start and to end. @param {{ element: Element, start: Position }} request */
  async restingPosition({ element, start }) {
    let last = start;
    for (let paints = 0; paints < MOST_PAINTS; paints++) {
      await nextPaint();
      const now = positionOf(element);
      const started = now.x !== start.x || now.y !== start.y || paints >= PAINTS_TO_START;
      if (started && now.x === last.x && now.y === last.y) break;
      last = now;
    }
    return last;
  },
};
