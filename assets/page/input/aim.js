// Aims the pointer: scrolls the target into view, picks a point where a click reaches it, or says what covers it.
import {
  boxOf,
  boxesOf,
  elementAt,
  hasText,
  holds,
  innerTextOf,
  isAnimating,
  isShown,
  matches,
  nearest,
  nearestMatching,
  parentOf,
  rootOf,
  scrolls,
  styleOf,
  within,
} from "../dom/dom.js";
import { areaOf, boundsOf, edgesOfPolygon, overlap, textBoxesOf, viewportBox } from "../dom/boxes.js";
import { Refusal } from "../dom/refusal.js";
import { clip, foldText, squash } from "../dom/text.js";
import { nextPaint } from "../dom/timers.js";
import { changes } from "../verify/mutations.js";
import { lineOf, linesOf } from "../snapshot/lines.js";
import { labelsOf } from "../aria/accessible_names.js";
import { isVisible } from "../locate/find.js";
import { pointable } from "../snapshot/outline.js";
import { CELLS, CONTROLS, hasControlRole, isDisabled, roleOf } from "../aria/roles.js";
import { faceOf, isField, isOwnCover, standIn } from "../widgets/widget_parts.js";
import { drawnTickOf } from "../widgets/drawn_ticks.js";
import { requireEnabled } from "./fields.js";
/** @import { AnyElement } from "../dom/dom.js" */

/** @typedef {{ x: number, y: number }} Point In the viewport. */
/** @typedef {Point & { box: DOMRect }} Spot Where to put the pointer, and where the target lay then. */
/**
 * How a click at some point gets to a target: at once, by a part of its widget that lies over it, or only after
 * something inside it has taken the click.
 * @typedef {"direct" | "face" | "nested"} Reach
 */
/**
 * @typedef {object} AimOptions
 * @property {boolean} [enabled] Refuse a disabled target.
 * @property {boolean} [scroll] The page may be scrolled.
 * @property {boolean} [presses] A click follows, which must not fall on one of several items that the target holds.
 * @property {string} [words] Aim at these words of the element. Empty stands for those of its name.
 * @property {boolean} [ticks] Aim at the box or switch that is drawn in the element.
 * @property {(hit: Element) => boolean} [accept] Prefer a point whose element passes this test.
 */

// The places to try, as fractions of a box's side or of a stroke's length.
const BOX_SHARES = [0.5, 0.25, 0.75, 0.06, 0.94];
const STROKE_SHARES = [0.5, 0.3, 0.7, 0.1, 0.9, 0.4, 0.6, 0.2, 0.8];
const MOST_BOXES = 12;
const MOST_TEXTS = 60;
const RECENT_MILLIS = 60;
const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog]";

/** The bounds of an area of an image map. @param {HTMLAreaElement} area */
function mapAreaBox(area) {
  const picture = boxOf(/** @type {Element} */ (standIn(area)));
  if (area.shape === "default") return picture;
  let corners = area.coords.split(/[\s,]+/).map(Number);
  if (corners.length === 3) {
    const [x, y, radius] = corners;
    corners = [x - radius, y - radius, x + radius, y + radius];
  }
  const { left, right, top, bottom } = edgesOfPolygon(corners);
  return new DOMRect(picture.x + left, picture.y + top, right - left, bottom - top);
}

/** @param {Iterable<DOMRect>} boxes */
const withSize = (boxes) => [...boxes].filter((box) => box.width >= 1 && box.height >= 1).slice(0, MOST_BOXES);

/** Its own boxes, or if it has none, those of its content. @param {Element} element */
function paintedBoxes(element) {
  const own = withSize(element instanceof HTMLAreaElement ? [mapAreaBox(element)] : boxesOf(element));
  if (own.length) return own;
  const contents = document.createRange();
  contents.selectNodeContents(element);
  return withSize(contents.getClientRects());
}

/** Points along an SVG shape, since the middle of a line's or a ring's box is empty. @param {Element} element */
function* strokePoints(element) {
  const shapes = /** @type {SVGGeometryElement[]} */ (
    element instanceof SVGGeometryElement ? [element] : [...within(element, "path, line, polyline, polygon, circle")]
  );
  for (const shape of shapes.slice(0, MOST_BOXES).filter(isShown)) {
    for (const share of STROKE_SHARES) {
      const onShape = shape.getPointAtLength(shape.getTotalLength() * share);
      const { x, y } = onShape.matrixTransform(/** @type {DOMMatrix} */ (shape.getScreenCTM()));
      if (x >= 0 && y >= 0 && x < innerWidth && y < innerHeight) yield { x: Math.round(x), y: Math.round(y) };
    }
  }
}

/**
 * A grid of points over the part of each box that is in the viewport.
 * @param {DOMRect[]} boxes @param {number[]} shares
 */
function* pointsIn(boxes, shares) {
  for (const across of shares) {
    for (const down of shares) {
      for (const box of boxes) {
        const { left, right, top, bottom } = overlap(box, viewportBox());
        const width = right - left;
        const height = bottom - top;
        if (width < 1 || height < 1) continue;
        yield { x: Math.floor(left + width * across), y: Math.floor(top + height * down) };
      }
    }
  }
}

/** @param {Element} element */
function wordBoxes(element) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const range = document.createRange();
  const boxes = [];
  while (boxes.length < MOST_BOXES && texts.nextNode()) {
    range.selectNode(texts.currentNode);
    if (hasText(texts.currentNode)) boxes.push(...range.getClientRects());
  }
  return boxes;
}

/**
 * The run of text that a name means, if the element has several. In the middle of a row a badge may take the click.
 * @param {Element} element @param {string} words
 */
function namedText(element, words) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  /** @type {Text[]} */
  const texts = [];
  while (texts.length < MOST_TEXTS && walker.nextNode())
    if (hasText(walker.currentNode)) texts.push(/** @type {Text} */ (walker.currentNode));
  // A button acts the same wherever it is hit.
  if (texts.length < 2 || !(pointable.has(element) || roleOf(element) === "link")) return null;
  const wanted = foldText(words || lineOf(element).name);
  const folded = texts.map((text) => ({ text, its: foldText(text.data) }));
  const parts = folded.filter(({ its }) => wanted.includes(its)).sort((a, b) => b.its.length - a.its.length);
  return (folded.find(({ its }) => its === wanted) ?? folded.find(({ its }) => its.includes(wanted)) ?? parts.at(0))
    ?.text;
}

/** The points on the part that the step means, where that part itself is hit. @param {Element} element @param {AimOptions} options */
function* preferredPoints(element, { words, ticks }) {
  const tick = ticks ? drawnTickOf(element)?.element : null;
  if (tick) yield* pointsIn(paintedBoxes(tick), [0.5]);
  const text = words === undefined ? null : namedText(element, words);
  // Words that are cut short by an ellipsis reach under their neighbours.
  for (const point of text ? pointsIn(withSize(textBoxesOf(text)), BOX_SHARES) : [])
    if (elementAt(point.x, point.y) === text?.parentElement) yield point;
}

/** Where a person would try: the middle, then the words or the stroke, then the rest. @param {AnyElement} element */
function* pointsOf(element) {
  const boxes = paintedBoxes(element);
  yield* pointsIn(boxes, [0.5]);
  yield* element.ownerSVGElement ? strokePoints(element) : pointsIn(wordBoxes(element), [0.5]);
  yield* pointsIn(boxes, BOX_SHARES);
}

/** What takes a click on `hit` first, up to `owner`. @param {Element | null} hit @param {Element} owner */
const takerOf = (hit, owner) => nearest(hit, (node) => node === owner || hasControlRole(node) || pointable.has(node));

/** Whether `element` holds others like `item`, as a list holds rows. @param {Element} item @param {Element} element */
const isOneOfSeveral = (item, element) =>
  !isField(item) &&
  linesOf(element).filter((line) => line.id && line.element !== element && line.role === lineOf(item).role).length > 1;

/**
 * How a click on `hit` would get to `element`. Null if it would not.
 * @param {Element} element @param {Element | null} hit @returns {Reach | null}
 */
export function reach(element, hit) {
  // Some browsers hit an image map's picture, never its area.
  if (element instanceof HTMLAreaElement && hit === standIn(element)) return "direct";
  if (!hit) return null;
  const owner = [element, ...labelsOf(element), faceOf(element)].find((candidate) => holds(candidate, hit));
  if (!owner) {
    // A hit on slotted text is reported as a hit on the shadow host.
    if (rootOf(element).host === hit && element.querySelector("slot")) return "direct";
    return isOwnCover(element, hit) ? "face" : null;
  }
  const taker = /** @type {Element} */ (takerOf(hit, owner));
  const role = roleOf(taker);
  if (taker === owner || taker === element || CELLS.has(role)) return "direct";
  // What has no line in the snapshot is only a part of the element.
  if (!CONTROLS.has(role) && !linesOf(element).some((line) => line.element === taker)) return "direct";
  // A wrapper is clicked through the one thing that fills it.
  const fills = areaOf(taker) > areaOf(owner) / 2 && (isField(taker) || !CONTROLS.has(role));
  return fills && !isOneOfSeveral(taker, element) ? "direct" : "nested";
}

/**
 * The best point that is in view. `cover` is the first thing that was in the way, and `item` is what would take the
 * click if only nested things can be hit.
 * @param {Element} element @param {Element} face @param {AimOptions} options
 * @returns {{ point?: Point, cover?: Element | null, item?: Element | null }}
 */
function pickPoint(element, face, options) {
  const { accept = () => true } = options;
  for (const point of preferredPoints(element, options))
    if (reach(element, elementAt(point.x, point.y)) === "direct") return { point };
  /** @type {Partial<Record<Reach | "covered", { point: Point, hit: Element | null }>>} */
  const first = {};
  for (const point of pointsOf(element instanceof HTMLAreaElement ? element : face)) {
    const hit = elementAt(point.x, point.y);
    const how = reach(element, hit) ?? "covered";
    if (how === "direct" && accept(/** @type {Element} */ (hit))) return { point };
    first[how] ??= { point, hit };
  }
  const best = first.direct ?? first.face ?? first.nested;
  const item = best && best === first.nested ? takerOf(best.hit, element) : null;
  return { point: best?.point, cover: first.covered?.hit, item };
}

/** @param {string} code @param {Element} element @param {string} [words] */
function refusalNaming(code, element, words) {
  const { role, name, id } = lineOf(element);
  return new Refusal(code, { cover: [id, role, name.toWellFormed(), clip(words || name, 200).toWellFormed()] });
}

/** @param {Element} element */
const wordsIn = (element) => squash(innerTextOf(element));

/** What a person would call the thing that covers `element`. @param {Element} cover @param {Element} element */
function recognisableCover(cover, element) {
  const layer = nearest(cover, (node) => !holds(node, element) && ["fixed", "sticky"].includes(styleOf(node).position));
  if (layer && wordsIn(layer)) return layer;
  const worded = nearest(cover, (node) => wordsIn(node) || holds(parentOf(node), element));
  if (worded && wordsIn(worded)) return worded;
  // A backdrop has no words, and is known by the dialog above it.
  const dialog = [...document.querySelectorAll(DIALOGS)].findLast(isShown);
  return dialog && !holds(dialog, element) ? dialog : cover;
}

/**
 * The refusal for an element in whose place `cover` was hit.
 * @param {Element | null | undefined} cover @param {Element} element
 */
function obscuredBy(cover, element) {
  if (!cover || holds(cover, element)) {
    const modal = document.querySelector("dialog:modal");
    const isInert = cover && nearestMatching(element, "[inert]");
    if (!modal || holds(modal, element)) return new Refusal(isInert ? "element_disabled" : "element_not_visible");
    cover = modal;
  }
  const named = recognisableCover(cover, element);
  // The keyboard gets past a list of suggestions, but not past a dialog or a cover over most of the page.
  const barrier = nearest(
    cover,
    (node) => !holds(node, element) && (matches(node, DIALOGS) || areaOf(node) > (innerWidth * innerHeight) / 2),
  );
  return Object.assign(refusalNaming("element_obscured", named, wordsIn(named)), { shuts: barrier !== null });
}

/** @param {Element} element @param {ScrollLogicalPosition} block */
const reveal = (element, block) =>
  Element.prototype.scrollIntoView.call(element, { block, inline: block, behavior: "instant" });

/** @param {Element} element @param {AimOptions} options @returns {Spot} */
export function aim(element, options = {}) {
  const { enabled = true, scroll = true, presses = false } = options;
  const face = faceOf(element);
  if (!isShown(face)) throw new Refusal("element_not_visible");
  if (enabled) requireEnabled(element);
  let { point, cover, item } = pickPoint(element, face, options);
  // If a fixed bar covers the middle of the viewport, one of its ends may be free.
  for (const block of /** @type {const} */ (["center", "end", "start"])) {
    if (point || !scroll) break;
    reveal(face, block);
    const tried = pickPoint(element, face, options);
    ({ point, item } = tried);
    if (block === "center" || !cover) cover = tried.cover;
  }
  if (!point) throw obscuredBy(cover, element);
  if (presses && item && isOneOfSeveral(item, element)) throw refusalNaming("holds_items", item);
  return { ...point, box: boxOf(face).toJSON() };
}

/** @param {DOMRect} one @param {DOMRect} other */
const isSameBox = (one, other) =>
  /** @type {const} */ (["x", "y", "width", "height"]).every((side) => Math.abs(one[side] - other[side]) < 0.5);

/** @param {Element} element */
const isBlankButtonOverParent = (element) =>
  matches(element, "button") &&
  !hasText(element) &&
  areaOf(element) > 0.9 * areaOf(/** @type {Element} */ (parentOf(element)));

/** Where a frame's own viewport lies in this one, and its scale. @param {{ element: HTMLElement }} request */
function place({ element: frame }) {
  const box = boxOf(frame);
  const style = styleOf(frame);
  const scaleX = box.width / frame.offsetWidth || 1;
  const scaleY = box.height / frame.offsetHeight || 1;
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scaleX,
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scaleY,
    scaleX,
    scaleY,
  };
}

export const aimMethods = {
  place,
  /** @param {{ element: Element }} request */
  bounds: ({ element }) => boundsOf(faceOf(element)),

  /** Scrolls the element into view, for a screenshot. @param {{ element: Element }} request */
  async present({ element }) {
    if (!isVisible(element)) throw new Refusal("element_not_visible");
    reveal(faceOf(element), "nearest");
    await nextPaint();
    return boundsOf(faceOf(element));
  },

  /**
   * Where the element lies once the page has answered the pointer. Null while it moves.
   * @param {{ element: Element }} request
   */
  async restingBox({ element }) {
    await nextPaint();
    const box = boxOf(faceOf(element));
    await nextPaint();
    return isSameBox(box, boxOf(faceOf(element))) ? [box.x, box.y].map(Math.round) : null;
  },

  /**
   * After the pointer has moved to the spot: is the target still under it, at rest, and drawn?
   * @param {{ element: Element, spot: Spot, enabled: boolean }} request
   */
  async confirm({ element, spot, enabled }) {
    const face = faceOf(element);
    const animated = nearest(face, isAnimating);
    if (animated || performance.now() - changes.at < RECENT_MILLIS) await nextPaint();
    const hit = elementAt(spot.x, spot.y);
    // Custom controls lay a transparent input or button over their picture, and charts a wider copy over a thin line.
    const mayBeTransparent =
      matches(face, "input, select") ||
      face instanceof SVGGeometryElement ||
      (!animated && isBlankButtonOverParent(face));
    const painted = mayBeTransparent ? parentOf(face) : face;
    return {
      hit: reach(element, hit) !== null && !(enabled && isDisabled(element)),
      // A finger never hovers. On a page with no doctype, a bare ":hover" matches only links.
      hovered: hit !== null && (matches(hit, ":is(:hover)") || matchMedia("(pointer: coarse)").matches),
      resting: isSameBox(boxOf(face), spot.box),
      drawn: !nearest(painted, (node) => styleOf(node).opacity === "0"),
    };
  },

  /**
   * Where to end a drag. What is dragged may cover that point, so it is not tested.
   * @param {{ element: Element }} request
   */
  dropPoint({ element }) {
    const face = faceOf(element);
    if (pointsOf(face).next().done) reveal(face, "center");
    const [point] = pointsOf(face);
    if (!point) throw new Refusal("element_not_visible");
    return point;
  },

  /**
   * Converts a point inside a frame to this viewport, and scrolls until nothing covers it.
   * @param {{ element: HTMLElement, point: Point }} request
   */
  lift({ element: frame, point }) {
    const outer = () => {
      const { x, y, scaleX, scaleY } = place({ element: frame });
      return { x: x + point.x * scaleX, y: y + point.y * scaleY };
    };
    const hit = () => elementAt(outer().x, outer().y);
    if (hit() !== frame) reveal(frame, "center");
    for (let node = parentOf(frame); node && hit() !== frame; node = parentOf(node)) {
      const isRoot = node === document.documentElement;
      const view = isRoot ? viewportBox() : boxOf(node);
      /** @type {ScrollToOptions} */
      const toMiddle = {
        left: outer().x - view.x - view.width / 2,
        top: outer().y - view.y - view.height / 2,
        behavior: "instant",
      };
      if (isRoot) window.scrollBy(toMiddle);
      else if (scrolls(node).x || scrolls(node).y) node.scrollBy(toMiddle);
    }
    if (hit() !== frame) throw obscuredBy(hit(), frame);
    return outer();
  },
};
