// Before pointer input: bring the target into view, pick a painted point of it, and test the hit.
import {
  Refusal, animationsOf, boxOf, boxesOf, clip, elementAt, has, holds, isShown, matches, nearest, nextFrame, parentOf,
  quoted, rootOf, squash, tagOf,
} from "./dom.js";
import { changes } from "./changes.js";
import { labelsOf } from "./names.js";
import { CONTROLS, isDisabled, roleOf } from "./roles.js";
import { scrolls, standIn } from "./walk.js";

const SHARES = [0.5, 0.25, 0.75, 0.06, 0.94];
const MOST_BOXES = 12;
const RECENT_MILLIS = 60;

/** The bounds of a part of an image map. */
function areaBox(area) {
  const picture = boxOf(standIn(area));
  const given = area.coords.split(/[\s,]+/).map(Number);
  if (area.shape === "default") return picture;
  const corners = given.length === 3 ? [-1, 1].flatMap((side) => [0, 1].map((at) => given[at] + side * given[2])) : given;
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

function* pointsOf(element) {
  const boxes = paintedBoxes(element);
  for (const across of SHARES) {
    for (const down of SHARES) {
      for (const box of boxes) {
        const [left, right] = [Math.max(box.left, 0), Math.min(box.right, innerWidth)];
        const [top, bottom] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
        if (right - left < 1 || bottom - top < 1) continue;
        yield { x: Math.floor(left + (right - left) * across), y: Math.floor(top + (bottom - top) * down) };
      }
    }
  }
}

/** Would a click on `hit` work `element`? "nested" if a control inside would take it first. */
export function reach(element, hit) {
  // Some browsers hit an image map's picture, never its area.
  if (element instanceof HTMLAreaElement && hit === standIn(element)) return "direct";
  const owner = hit && [element, ...labelsOf(element)].find((candidate) => holds(candidate, hit));
  if (!owner) {
    // Slotted text is hit as its host.
    const slotted = hit && rootOf(element).host === hit && element.querySelector("slot");
    return slotted ? "direct" : null;
  }
  const taker = nearest(hit, (node) => node === owner || CONTROLS.has(roleOf(node)));
  return taker === owner || taker === element ? "direct" : "nested";
}

function pickPoint(element, surface, accept) {
  let fallback = null;
  let cover = null;
  for (const point of pointsOf(element instanceof HTMLAreaElement ? element : surface)) {
    const hit = elementAt(point.x, point.y);
    const how = reach(element, hit);
    if (how === "direct" && accept(hit)) return { point };
    if (how) fallback ??= point;
    else cover ??= hit;
  }
  return { point: fallback, cover };
}

export function obscuredBy(cover, element) {
  if (!cover || holds(cover, element)) {
    const modal = document.querySelector("dialog:modal");
    const inert = cover && nearest(element, (node) => has(node, "inert"));
    if (!modal || holds(modal, element)) return new Refusal(inert ? "element_disabled" : "element_not_visible");
    cover = modal;
  }
  const said = (node) => squash(node.innerText ?? "");
  const layer = nearest(cover, (node) => !holds(node, element) && ["fixed", "sticky"].includes(getComputedStyle(node).position));
  const worded = layer && said(layer) ? layer : nearest(cover, (node) => said(node) || holds(parentOf(node), element));
  // A bare backdrop is known by the dialog above it.
  const above = [...document.querySelectorAll("dialog[open], [role=dialog], [role=alertdialog]")].findLast(isShown);
  const named = worded && said(worded) ? worded : above && !holds(above, element) ? above : cover;
  const what = roleOf(named) || tagOf(named).replace(/[^\w-]/g, "");
  return new Refusal("element_obscured", { covered_by: `${what} ${quoted(clip(said(named), 200))}` });
}

const reveal = (element, block) =>
  Element.prototype.scrollIntoView.call(element, { block, inline: block, behavior: "instant" });

export function aim(element, { enabled = true, scroll = true, accept = () => true } = {}) {
  const surface = standIn(element) ?? element;
  if (!isShown(surface)) throw new Refusal("element_not_visible");
  if (enabled && isDisabled(element)) throw new Refusal("element_disabled");
  let { point, cover } = pickPoint(element, surface, accept);
  // The ends clear a bar that covers the middle.
  for (const block of scroll ? ["center", "end", "start"] : []) {
    if (point) break;
    reveal(surface, block);
    const tried = pickPoint(element, surface, accept);
    point = tried.point;
    cover = block === "center" ? tried.cover : (cover ?? tried.cover);
  }
  if (!point) throw obscuredBy(cover, element);
  return { ...point, box: boxOf(surface).toJSON() };
}

/** After the pointer has moved there: is the target still under it, at rest, and drawn? */
export async function confirm(element, { x, y, box }, enabled) {
  const surface = standIn(element) ?? element;
  const animated = nearest(surface, (node) => animationsOf(node).some((one) => one.playState === "running"));
  if (animated || performance.now() - changes.at < RECENT_MILLIS) await nextFrame();
  const now = boxOf(surface);
  const hit = elementAt(x, y);
  // Custom checkboxes and uploads lay a clear input over their picture.
  const clear = nearest(matches(surface, "input, select") ? parentOf(surface) : surface, (node) => getComputedStyle(node).opacity === "0");
  return {
    hit: reach(element, hit) !== null && !(enabled && isDisabled(element)),
    hovered: hit !== null && matches(hit, ":hover"),
    resting: ["x", "y", "width", "height"].every((side) => Math.abs(now[side] - box[side]) < 0.5),
    drawn: !clear,
  };
}

export function dropPoint(element) {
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
export function lift(frame, inner, scroll) {
  const outer = () => {
    const place = placeOf(frame);
    return { x: place.x + inner.x * place.scaleX, y: place.y + inner.y * place.scaleY };
  };
  const hit = () => elementAt(outer().x, outer().y);
  if (hit() !== frame && scroll) reveal(frame, "center");
  for (let node = parentOf(frame); node && scroll && hit() !== frame; node = parentOf(node)) {
    const page = node === document.documentElement;
    const view = page ? new DOMRect(0, 0, innerWidth, innerHeight) : boxOf(node);
    const by = { left: outer().x - view.x - view.width / 2, top: outer().y - view.y - view.height / 2, behavior: "instant" };
    if (page) window.scrollBy(by);
    else if (scrolls(node).x || scrolls(node).y) node.scrollBy(by);
  }
  if (hit() !== frame) throw obscuredBy(hit(), frame);
  return outer();
}
