// Finds elements that are placed where no scrolling reaches them, such as closed drawers and traps for bots.
import { boxOf, has, holds, isOrHolds, isPage, oncePerTask, parentOf, pathToRoot, styleOf } from "./dom.js";
import { isInlineOrContents, isOutOfFlow, middleOf, overlap, pageScroller, viewportBox } from "./boxes.js";
import { hasLookalike } from "./sibling_order.js";

const AXES = /** @type {const} */ ([
  { start: "left", end: "right", overflow: "overflowX", offset: "scrollLeft", extent: "scrollWidth" },
  { start: "top", end: "bottom", overflow: "overflowY", offset: "scrollTop", extent: "scrollHeight" },
]);

/** @typedef {(typeof AXES)[number]} Axis */
/**
 * An ancestor, with those of its styles that can clip a descendant.
 * @typedef {object} Container
 * @property {Element} node
 * @property {Container | undefined} outer
 * @property {string} position
 * @property {string} overflowX
 * @property {string} overflowY
 * @property {boolean} clips It has a box that `overflow` applies to.
 * @property {boolean} contains It is the containing block of absolute descendants.
 */

const screenBox = oncePerTask(viewportBox);
/** @param {CSSStyleDeclaration} style */
const isMoved = (style) => style.transform !== "none" || style.translate !== "none";
/** @param {DOMRect} box @param {Axis} axis @param {number} from @param {number} to */
const misses = (box, { start, end }, from, to) => box[end] <= from || box[start] >= to;

/** @param {DOMRect} box @param {Axis} axis @param {Element} scroller @param {DOMRect} frame The scroller's box. */
function isBeyondScrolling(box, axis, scroller, frame) {
  const { direction, flexDirection } = styleOf(scroller);
  // The content of such a scroller overflows to the left or the top.
  const backwards =
    axis.start === "left" ? direction === "rtl" || flexDirection === "row-reverse" : flexDirection === "column-reverse";
  const from = (backwards ? frame[axis.end] - scroller[axis.extent] : frame[axis.start]) - scroller[axis.offset];
  return misses(box, axis, from, from + scroller[axis.extent]);
}

/** @type {() => Map<Element | null, Container>} */
const containers = oncePerTask(() => new Map());

/**
 * The parent, linked to the further ancestors. They are cached, as many elements share them.
 * @param {Element} element
 */
function containerOf(element) {
  const known = containers();
  const unknown = [];
  let node = parentOf(element);
  for (; node && !known.has(node) && !isPage(node); node = parentOf(node)) unknown.push(node);
  return unknown.reduceRight((outer, node) => {
    const style = styleOf(node);
    const { position, overflowX, overflowY, display } = style;
    const clips = !isInlineOrContents(display);
    known.set(node, {
      node,
      outer,
      position,
      overflowX,
      overflowY,
      clips,
      contains: position !== "static" || isMoved(style),
    });
    return known.get(node);
  }, known.get(node));
}

/** @param {Element} element @param {DOMRect} box @param {Axis} axis */
function isAwayAlong(element, box, axis) {
  const screen = screenBox();
  const offScreen = misses(box, axis, 0, screen[axis.end]);
  let placed = styleOf(element).position;
  for (let container = containerOf(element); container; container = container.outer) {
    if (placed === "fixed") return offScreen;
    const { node } = container;
    // An absolute box is not clipped by what lies between it and its containing block.
    if (placed === "absolute" && !container.contains) continue;
    placed = container.position;
    const overflow = container[axis.overflow];
    if (overflow === "visible" || !container.clips) continue;
    const frame = boxOf(node);
    if (overflow === "auto" || overflow === "scroll") return isBeyondScrolling(box, axis, node, frame);
    // A script may scroll rows or slides through a frame that hides its overflow.
    if (misses(box, axis, frame[axis.start], frame[axis.end]))
      return !hasLookalike(element) && !isFarBelow(box, frame, axis);
  }
  if (placed === "fixed" || !offScreen) return offScreen;
  const locked = [document.documentElement, document.body].some(
    (node) => node && /hidden|clip/.test(styleOf(node).overflowX),
  );
  return (axis.start === "left" && locked) || isBeyondScrolling(box, axis, pageScroller(), screen);
}

/**
 * A closed drawer touches the edge of its frame. What lies further below is content that a script scrolls into view.
 * @param {DOMRect} box @param {DOMRect} frame @param {Axis} axis
 */
const isFarBelow = (box, frame, { start, end }) => start === "top" && box[start] > frame[end] + 1;

/** Whether the element's own position puts it out of reach. @param {Element} element */
export function isAway(element, style = styleOf(element)) {
  const { position } = style;
  const placed = isOutOfFlow(position);
  const box = boxOf(element);
  const across = box.right <= 0 || box.left >= screenBox().right;
  if (!(placed || across) || box.width + box.height === 0) return false;
  const isShifted =
    placed ||
    isMoved(style) ||
    position === "relative" ||
    parseFloat(style.marginLeft) < 0 ||
    parseFloat(style.marginRight) < 0;
  if (!isShifted) return false;
  // A box with no width or height is only an anchor for its content.
  return AXES.some((axis) => box[axis.end] > box[axis.start] && isAwayAlong(element, box, axis));
}

/**
 * What is left of a box of the element once its ancestors have cut off their overflow.
 * @param {Element} element @param {import("./boxes.js").Edges} box
 */
export function unclipped(element, box) {
  let left = box;
  let placed = styleOf(element).position;
  for (let container = containerOf(element); container && placed !== "fixed"; container = container.outer) {
    if (placed === "absolute" && !container.contains) continue;
    placed = container.position;
    if (container.clips && container.overflowX !== "visible" && container.overflowY !== "visible")
      left = overlap(left, boxOf(container.node));
  }
  return left;
}

/** A modal dialog escapes an inert ancestor. @param {Element} element */
export const isInert = (element) => has(element, "inert") && !isOrHolds(element, "dialog:modal");

/** Whether the element or an ancestor is inert or placed out of reach. @param {Element} element */
export function isOutOfReach(element) {
  const path = pathToRoot(element);
  if (path.some(isInert)) return true;
  for (const node of path) {
    if (isAway(node)) return node === element || !isOnScreen(element);
    if (styleOf(node).position === "fixed") return false;
  }
  return false;
}

/**
 * Whether the pointer can hit its centre, as it can a handle that sticks out of a closed drawer.
 * @param {Element} element
 */
export function isOnScreen(element) {
  const { x, y } = middleOf(element);
  return holds(element, document.elementFromPoint(x, y));
}

/** Whether any of it shows now, in the viewport and in the regions that scroll it. @param {Element} element */
export function isInView(element) {
  const box = boxOf(element);
  /** @param {DOMRect} frame */
  const meets = (frame) => AXES.every(({ start, end }) => box[end] >= frame[start] && box[start] < frame[end]);
  if (!meets(screenBox())) return false;
  for (let container = containerOf(element); container; container = container.outer) {
    if (/auto|scroll/.test(container.overflowY) && !meets(boxOf(container.node))) return false;
    if (container.position === "fixed") break;
  }
  return true;
}
