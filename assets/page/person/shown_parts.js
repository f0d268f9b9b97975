// What the person can see of an element, past the boxes that scroll it and whatever lies over it.
import { boxOf, elementAt, holds, isShown } from "../dom/dom.js";
import { overlap, viewportBox } from "../dom/boxes.js";
import { unclipped } from "../dom/offscreen.js";
import { isInChangedRow } from "../snapshot/recycled_rows.js";
import { faceOf } from "../widgets/widget_parts.js";
/** @import { Edges } from "../dom/boxes.js" */

/** The part of `box` that no edge cuts off, or null. @param {Element} element @param {Edges} box */
export function partInView(element, box) {
  const { left, top, right, bottom } = overlap(unclipped(element, box), viewportBox());
  return right > left && bottom > top ? new DOMRect(left, top, right - left, bottom - top) : null;
}

/** An ancestor is hit between the lines of a link, and is no cover. @param {Element} element @param {DOMRect} part */
function isCovered(element, { x, y, width, height }) {
  const hit = elementAt(x + width / 2, y + height / 2);
  return !hit || !(holds(element, hit) || holds(hit, element) || hit.closest("label")?.control === element);
}

export const shownPartMethods = {
  /** For a frame's element, `inner` is the box of something in it. @param {{ element: Element, inner?: number[] }} _ */
  shownPart({ element, inner }) {
    const face = faceOf(element);
    // A long list answers a scroll by giving its nodes to other rows.
    if (!isShown(face) || isInChangedRow(element)) return null;
    const part = partInView(face, inner ? overlap(new DOMRect(...inner), boxOf(face)) : boxOf(face));
    return part && !isCovered(face, part) ? [part.x, part.y, part.width, part.height] : null;
  },
};
