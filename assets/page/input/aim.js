// Before pointer input: bring the target into view, pick a painted point of it, and test the hit.
import {
  animationsOf,
  boxOf,
  boxesOf,
  elementAt,
  has,
  holds,
  isShown,
  matches,
  nearest,
  parentOf,
  rootOf,
  scrolls,
  styleOf,
  textOf,
  within,
} from "../dom/dom.js";
import { Refusal } from "../dom/refusal.js";
import { clip, squash } from "../dom/text.js";
import { nextPaint } from "../dom/timers.js";
import { changes } from "../verify/mutations.js";
import { lineOf, linesOf } from "../snapshot/lines.js";
import { labelsOf } from "../aria/accessible_names.js";
import { pointable } from "../snapshot/outline.js";
import { CELLS, CONTROLS, isDisabled, roleOf } from "../aria/roles.js";
import { faceOf, isField, isOwnCover, standIn } from "../widgets/widget_parts.js";

const SHARES = [0.5, 0.25, 0.75, 0.06, 0.94];
const MOST_BOXES = 12;
const RECENT_MILLIS = 60;
const STROKE_SHARES = [0.5, 0.3, 0.7, 0.1, 0.9, 0.4, 0.6, 0.2, 0.8];
const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog]";

/** The bounds of a part of an image map. */
function areaBox(area) {
  const picture = boxOf(standIn(area));
  const given = area.coords.split(/[\s,]+/).map(Number);
  if (area.shape === "default") return picture;
  const corners =
    given.length === 3 ? [-1, 1].flatMap((side) => [0, 1].map((at) => given[at] + side * given[2])) : given;
  const [xs, ys] = [0, 1].map((axis) => corners.filter((_, index) => index % 2 === axis));
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return new DOMRect(picture.x + left, picture.y + top, Math.max(...xs) - left, Math.max(...ys) - top);
}

function paintedBoxes(element) {
  const drawn = (boxes) => [...boxes].filter((box) => box.width >= 1 && box.height >= 1).slice(0, MOST_BOXES);
  const own = drawn(element instanceof HTMLAreaElement ? [areaBox(element)] : boxesOf(element));
  if (own.length) return own;
  const contents = document.createRange();
  contents.selectNodeContents(element);
  return drawn(contents.getClientRects());
}

/** The middle of a line's or a ring's box is empty. */
function* strokePoints(element) {
  const shapes =
    element instanceof SVGGeometryElement ? [element] : [...within(element, "path, line, polyline, polygon, circle")];
  for (const shape of shapes.slice(0, MOST_BOXES).filter(isShown)) {
    for (const share of STROKE_SHARES) {
      const { x, y } = shape.getPointAtLength(shape.getTotalLength() * share).matrixTransform(shape.getScreenCTM());
      if (x >= 0 && y >= 0 && x < innerWidth && y < innerHeight) yield { x: Math.round(x), y: Math.round(y) };
    }
  }
}

function* pointsIn(boxes, shares) {
  for (const across of shares) {
    for (const down of shares) {
      for (const box of boxes) {
        const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
        const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
        if (right - left < 1 || bottom - top < 1) continue;
        yield { x: Math.floor(left + (right - left) * across), y: Math.floor(top + (bottom - top) * down) };
      }
    }
  }
}

function wordBoxes(element) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const [range, boxes] = [document.createRange(), []];
  while (boxes.length < MOST_BOXES && texts.nextNode()) {
    range.selectNode(texts.currentNode);
    if (texts.currentNode.data.trim()) boxes.push(...range.getClientRects());
  }
  return boxes;
}

/** Where a person would try: the middle, then the words or the stroke, then the rest. */
function* pointsOf(element) {
  const boxes = paintedBoxes(element);
  yield* pointsIn(boxes, [0.5]);
  yield* element.ownerSVGElement ? strokePoints(element) : pointsIn(wordBoxes(element), [0.5]);
  yield* pointsIn(boxes, SHARES);
}

const takerOf = (hit, owner) =>
  nearest(hit, (node) => node === owner || CONTROLS.has(roleOf(node)) || pointable.has(node));
const areaOf = (element) => boxOf(element).width * boxOf(element).height;

/** Would a click on `hit` work `element`? "nested" if something inside takes it first; "face" by its own cover. */
export function reach(element, hit) {
  // Some browsers hit an image map's picture, never its area.
  if (element instanceof HTMLAreaElement && hit === standIn(element)) return "direct";
  const owner = hit && [element, ...labelsOf(element), faceOf(element)].find((candidate) => holds(candidate, hit));
  if (!owner) {
    // Slotted text is hit as its host.
    if (hit && rootOf(element).host === hit && element.querySelector("slot")) return "direct";
    return hit && isOwnCover(element, hit) ? "face" : null;
  }
  const taker = takerOf(hit, owner);
  if (taker === owner || taker === element || CELLS.has(roleOf(taker))) return "direct";
  // A wrapper is clicked through what fills it, and a control's own parts have no line.
  const fills = areaOf(taker) > areaOf(owner) / 2 && (isField(taker) || !CONTROLS.has(roleOf(taker)));
  const isPart = !CONTROLS.has(roleOf(taker)) && !linesOf(element).some((line) => line.element === taker);
  return isPart || (fills && !isOneOfSeveral(taker, element)) ? "direct" : "nested";
}

const isOneOfSeveral = (item, element) =>
  !isField(item) &&
  linesOf(element).filter((line) => line.id && line.element !== element && line.role === lineOf(item).role).length > 1;

function pickPoint(element, surface, accept) {
  const tried = {};
  for (const point of pointsOf(element instanceof HTMLAreaElement ? element : surface)) {
    const hit = elementAt(point.x, point.y);
    const how = reach(element, hit);
    if (how === "direct" && accept(hit)) return { point };
    tried[how] ??= { point, hit };
  }
  const { direct, face, nested } = tried;
  return {
    point: (direct ?? face ?? nested)?.point,
    cover: tried.null?.hit,
    item: !direct && !face && nested && takerOf(nested.hit, element),
  };
}

function refusalNaming(code, element, words) {
  const { role, name, id } = lineOf(element);
  return new Refusal(code, { cover: [id, role, name.toWellFormed(), clip(words || name, 200).toWellFormed()] });
}

function obscuredBy(hit, element) {
  let cover = hit;
  if (!cover || holds(cover, element)) {
    const modal = document.querySelector("dialog:modal");
    const inert = cover && nearest(element, (node) => has(node, "inert"));
    if (!modal || holds(modal, element)) return new Refusal(inert ? "element_disabled" : "element_not_visible");
    cover = modal;
  }
  const said = (node) => squash(node.innerText ?? "");
  const layer = nearest(cover, (node) => !holds(node, element) && ["fixed", "sticky"].includes(styleOf(node).position));
  const worded = layer && said(layer) ? layer : nearest(cover, (node) => said(node) || holds(parentOf(node), element));
  // A bare backdrop is known by the dialog above it.
  const above = [...document.querySelectorAll(DIALOGS)].findLast(isShown);
  const named = worded && said(worded) ? worded : above && !holds(above, element) ? above : cover;
  const refusal = refusalNaming("element_obscured", named, said(named));
  // The keyboard gets past a list of suggestions, but not past what shuts off the page.
  const shuts = nearest(
    cover,
    (node) => !holds(node, element) && (matches(node, DIALOGS) || areaOf(node) > (innerWidth * innerHeight) / 2),
  );
  return Object.assign(refusal, { shuts: shuts !== null });
}

const reveal = (element, block) =>
  Element.prototype.scrollIntoView.call(element, { block, inline: block, behavior: "instant" });

/** With `presses`, a click is to follow, and must not fall on one of the items that the element holds. */
export function aim(element, { enabled = true, scroll = true, presses = false, accept = () => true } = {}) {
  const surface = faceOf(element);
  if (!isShown(surface)) throw new Refusal("element_not_visible");
  if (enabled && isDisabled(element)) throw new Refusal("element_disabled");
  let { point, cover, item } = pickPoint(element, surface, accept);
  // The ends clear a bar that covers the middle.
  for (const block of scroll ? ["center", "end", "start"] : []) {
    if (point) break;
    reveal(surface, block);
    const tried = pickPoint(element, surface, accept);
    ({ point, item } = tried);
    cover = block === "center" ? tried.cover : (cover ?? tried.cover);
  }
  if (!point) throw obscuredBy(cover, element);
  if (presses && item && isOneOfSeveral(item, element)) throw refusalNaming("holds_items", item);
  return { ...point, box: boxOf(surface).toJSON() };
}

const isSameBox = (one, other) =>
  ["x", "y", "width", "height"].every((side) => Math.abs(one[side] - other[side]) < 0.5);

const fillsParent = (element) =>
  matches(element, "button") && !textOf(element).trim() && areaOf(element) > 0.9 * areaOf(parentOf(element));

/** Where the element lies once the page has answered the pointer; null while it moves by itself. */
export async function restingBox(element) {
  await nextPaint();
  const box = boxOf(faceOf(element));
  await nextPaint();
  return isSameBox(box, boxOf(faceOf(element))) ? [box.x, box.y].map(Math.round) : null;
}

/** After the pointer has moved there: is the target still under it, at rest, and drawn? */
export async function confirm(element, { x, y, box }, enabled) {
  const surface = faceOf(element);
  const animated = nearest(surface, (node) => animationsOf(node).some((one) => one.playState === "running"));
  if (animated || performance.now() - changes.at < RECENT_MILLIS) await nextPaint();
  const hit = elementAt(x, y);
  // Custom controls lay a clear input or button over their picture, and thin lines a clear twin.
  const overlays =
    matches(surface, "input, select") || surface instanceof SVGGeometryElement || (!animated && fillsParent(surface));
  const painted = overlays ? parentOf(surface) : surface;
  return {
    hit: reach(element, hit) !== null && !(enabled && isDisabled(element)),
    // A finger never hovers.
    hovered: hit !== null && (matches(hit, ":hover") || matchMedia("(pointer: coarse)").matches),
    resting: isSameBox(boxOf(surface), box),
    drawn: !nearest(painted, (node) => styleOf(node).opacity === "0"),
  };
}

export function dropPoint(goal) {
  const element = faceOf(goal);
  if (pointsOf(element).next().done) reveal(element, "center");
  const [point] = pointsOf(element);
  if (!point) throw new Refusal("element_not_visible");
  return point;
}

/** Where a frame's own viewport lies in this one, and its scale. */
export function placeOf(frame) {
  const box = boxOf(frame);
  const style = getComputedStyle(frame);
  const [scaleX, scaleY] = [box.width / frame.offsetWidth || 1, box.height / frame.offsetHeight || 1];
  return {
    x: box.left + (frame.clientLeft + parseFloat(style.paddingLeft)) * scaleX,
    y: box.top + (frame.clientTop + parseFloat(style.paddingTop)) * scaleY,
    scaleX,
    scaleY,
  };
}

/** Carry a point out of a frame, scrolling until nothing covers it. */
export function lift(frame, inner) {
  const outer = () => {
    const place = placeOf(frame);
    return { x: place.x + inner.x * place.scaleX, y: place.y + inner.y * place.scaleY };
  };
  const hit = () => elementAt(outer().x, outer().y);
  if (hit() !== frame) reveal(frame, "center");
  for (let node = parentOf(frame); node && hit() !== frame; node = parentOf(node)) {
    const page = node === document.documentElement;
    const view = page ? new DOMRect(0, 0, innerWidth, innerHeight) : boxOf(node);
    const by = {
      left: outer().x - view.x - view.width / 2,
      top: outer().y - view.y - view.height / 2,
      behavior: "instant",
    };
    if (page) window.scrollBy(by);
    else if (scrolls(node).x || scrolls(node).y) node.scrollBy(by);
  }
  if (hit() !== frame) throw obscuredBy(hit(), frame);
  return outer();
}
