// Chooses what a scroll should move, and measures how far it went.
import { allRoots, boxOf, isShown, nearest, scrolls } from "../dom/dom.js";
import { nextPaint } from "../dom/timers.js";
import { aim } from "./aim.js";

const MOST_FRAMES = 60;
const FRAMES_TO_START = 8;

const pageScroller = () => document.scrollingElement ?? document.documentElement;

function moves(element, axis) {
  if (element !== document.documentElement) {
    // The body's overflow belongs to the viewport unless the root has its own.
    const lent = element === document.body && getComputedStyle(document.documentElement).overflow === "visible";
    return !lent && scrolls(element)[axis];
  }
  const page = pageScroller();
  return axis === "y" ? page.scrollHeight > page.clientHeight + 1 : page.scrollWidth > page.clientWidth + 1;
}

function largestScroller(axis) {
  const area = (element) => boxOf(element).width * boxOf(element).height;
  const found = allRoots().flatMap((root) =>
    [...root.querySelectorAll("*")].filter((one) => moves(one, axis) && isShown(one)),
  );
  const modal = found.filter((one) => one.closest("dialog:modal, [aria-modal=true]"));
  if (!modal.length && found.includes(document.documentElement)) return document.documentElement;
  return (modal.length ? modal : found).sort((a, b) => area(b) - area(a))[0];
}

export function positionOf(element) {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } =
    element === document.documentElement ? pageScroller() : element;
  const [roomX, roomY] = [scrollWidth - clientWidth, scrollHeight - clientHeight];
  // Right-to-left and reversed scrollers count from zero downwards.
  const { direction, flexDirection } = getComputedStyle(element);
  const x = scrollLeft + (direction === "rtl" || flexDirection === "row-reverse" ? roomX : 0);
  const y = scrollTop + (flexDirection === "column-reverse" ? roomY : 0);
  return { x, y, roomX, roomY, page: clientHeight };
}

/** The element to scroll, and a point where the wheel reaches it rather than something inside. */
export function planScroll(target, axis) {
  const top = document.documentElement;
  const scroller = (target ? nearest(target, (node) => moves(node, axis)) : largestScroller(axis)) ?? top;
  const accept = (hit) => hit.localName !== "iframe" && (nearest(hit, (node) => moves(node, axis)) ?? top) === scroller;
  if (target || scroller !== top) {
    const inView = (element) => aim(element, { enabled: false, accept, scroll: element === scroller });
    try {
      return { scroller, point: inView(target ?? scroller) };
    } catch (refusal) {
      // A row that has scrolled out of its list still names the list.
      if (!target || !isShown(target)) throw refusal;
      if (scroller !== top) return { scroller, point: inView(scroller) };
    }
  }
  const points = [0.5, 0.9, 0.1, 0.005].flatMap((across) =>
    [0.5, 0.1, 0.9].map((down) => ({ x: Math.floor(innerWidth * across), y: Math.floor(innerHeight * down) })),
  );
  return { scroller, point: points.find(({ x, y }) => accept(document.elementFromPoint(x, y) ?? top)) ?? points[0] };
}

export async function restingPosition(element, from) {
  let last = from;
  for (let frame = 0; frame < MOST_FRAMES; frame++) {
    await nextPaint();
    const now = positionOf(element);
    const started = now.x !== from.x || now.y !== from.y || frame >= FRAMES_TO_START;
    if (started && now.x === last.x && now.y === last.y) break;
    last = now;
  }
  return last;
}
