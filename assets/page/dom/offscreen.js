// What a page has put where no scrolling reaches it: closed drawers, traps for bots, rulers.
import { boxOf, has, isPage, matches, nearest, oncePerTask, parentOf, styleOf, within } from "./dom.js";
import { hasLookalike } from "./sibling_order.js";

const AXES = [
  { start: "left", end: "right", overflow: "overflowX", offset: "scrollLeft", extent: "scrollWidth" },
  { start: "top", end: "bottom", overflow: "overflowY", offset: "scrollTop", extent: "scrollHeight" },
];

const screenBox = oncePerTask(() => new DOMRect(0, 0, innerWidth, innerHeight));
const isMoved = (style) => style.transform !== "none" || style.translate !== "none";
const misses = (box, { start, end }, from, to) => box[end] <= from || box[start] >= to;

function isBeyondScrolling(box, axis, scroller, frame) {
  const { direction, flexDirection } = styleOf(scroller);
  // Such a scroller grows towards its start.
  const backwards =
    axis.start === "left" ? direction === "rtl" || flexDirection === "row-reverse" : flexDirection === "column-reverse";
  const from = (backwards ? frame[axis.end] - scroller[axis.extent] : frame[axis.start]) - scroller[axis.offset];
  return misses(box, axis, from, from + scroller[axis.extent]);
}

const framings = oncePerTask(() => new Map());

/** What the styles of an element's ancestors mean for its box, the nearest first. Many boxes share their ancestors. */
function framingsAround(element) {
  const known = framings();
  const unknown = [];
  let node = parentOf(element);
  for (; node && !known.has(node) && !isPage(node); node = parentOf(node)) unknown.push(node);
  return unknown.reduceRight((outer, node) => {
    const style = styleOf(node);
    const { position, overflowX, overflowY, display } = style;
    const clips = display !== "inline" && display !== "contents";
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

function isAwayAlong(element, box, axis) {
  const screen = screenBox();
  const offScreen = misses(box, axis, 0, screen[axis.end]);
  let placed = styleOf(element).position;
  for (let framing = framingsAround(element); framing; framing = framing.outer) {
    if (placed === "fixed") return offScreen;
    const { node } = framing;
    // An absolute box is not clipped by what lies between it and its containing block.
    if (placed === "absolute" && !framing.contains) continue;
    placed = framing.position;
    const overflow = framing[axis.overflow];
    if (overflow === "visible" || !framing.clips) continue;
    const frame = boxOf(node);
    if (overflow === "auto" || overflow === "scroll") return isBeyondScrolling(box, axis, node, frame);
    // Scripts scroll rows and slides through such a frame.
    if (misses(box, axis, frame[axis.start], frame[axis.end]))
      return !hasLookalike(element) && !moves(box, frame, axis);
  }
  if (placed === "fixed" || !offScreen) return offScreen;
  const locked = [document.documentElement, document.body].some(
    (node) => node && /hidden|clip/.test(styleOf(node).overflowX),
  );
  return (
    (axis.start === "left" && locked) ||
    isBeyondScrolling(box, axis, document.scrollingElement ?? document.documentElement, screen)
  );
}

/** A drawer waits right at the edge of its frame. Further out lies content that a script's own scroller brings in. */
const moves = (box, frame, { start, end }) => start === "top" && box[start] > frame[end] + 1;

/** Is the element itself put out of reach? */
export function isAway(element, style = styleOf(element)) {
  const { position } = style;
  const placed = position === "absolute" || position === "fixed";
  const box = boxOf(element);
  const across = box.right <= 0 || box.left >= screenBox().right;
  if (!(placed || across) || box.width + box.height === 0) return false;
  if (
    !placed &&
    !isMoved(style) &&
    position !== "relative" &&
    !(parseFloat(style.marginLeft) < 0 || parseFloat(style.marginRight) < 0)
  )
    return false;
  // A box with no width or height only places what it holds.
  return AXES.some((axis) => box[axis.end] > box[axis.start] && isAwayAlong(element, box, axis));
}

export const isInert = (element) =>
  has(element, "inert") && within(element, "dialog:modal").length === 0 && !matches(element, "dialog:modal");

/** The same for any element, by its ancestors too. */
export function isOutOfReach(element) {
  if (nearest(element, isInert)) return true;
  for (let node = element; node; node = parentOf(node)) {
    if (isAway(node)) return node === element || !isOnScreen(element);
    if (styleOf(node).position === "fixed") return false;
  }
  return false;
}

/** A drawer's handle sticks out of it. */
export function isOnScreen(element) {
  const box = boxOf(element);
  const hit = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
  return hit !== null && nearest(hit, (node) => node === element) !== null;
}
