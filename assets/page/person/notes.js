// For the notes that the person pins on a page: which element they mean, how to describe it to an agent, and where its pin goes.
import { boxOf, elementAt, everywhere, innerTextOf, isShown, nearest, withAncestors } from "../dom/dom.js";
import { isFrame } from "../dom/frame.js";
import { boundsOf } from "../dom/boxes.js";
import { idOf } from "../dom/element_ids.js";
import { clip, squash } from "../dom/text.js";
import { rowOf } from "../snapshot/line_details.js";
import { lastLines, lineOf } from "../snapshot/lines.js";
import { componentOf } from "../dom/probe_channel.js";
import { hasControlRole } from "../aria/roles.js";
import { selectorOf } from "../dom/css_selectors.js";
import { sourceOf } from "./source_maps.js";

/** @typedef {{ x: number, y: number, width: number, height: number }} Place A point, or a box with its centre there. */

const LONGEST_TEXT = 120;

/** The area that the two share, as a part of the area that they cover. @param {Element} element @param {Place} place */
function overlapOf(element, { x, y, width, height }) {
  const box = boxOf(element);
  const across = Math.min(box.right, x + width / 2) - Math.max(box.left, x - width / 2);
  const down = Math.min(box.bottom, y + height / 2) - Math.max(box.top, y - height / 2);
  const shared = across * down;
  return shared / (box.width * box.height + width * height - shared);
}

/**
 * The control at a point, or else the element there. For a box around that point, the element that fits it best.
 * @param {Place} place
 */
export function elementMeant(place) {
  const hit = elementAt(place.x, place.y) ?? document.documentElement;
  if (isFrame(hit)) return hit;
  if (!place.width) return nearest(hit, hasControlRole) ?? hit.closest("svg") ?? hit;
  return withAncestors(hit).reduce((best, node) => (overlapOf(node, place) > overlapOf(best, place) ? node : best));
}

/** The component that drew the element, and the place in its source. @param {Element} element */
async function originOf(element) {
  const { component, file, line, stack } = componentOf(element) ?? {};
  const source = file ? [file, line].filter(Boolean).join(":") : await sourceOf(`${stack}`);
  const name = component || /([^/]+)\.\w+$/.exec(file ?? "")?.[1];
  return { component: name ? clip(`${name}`, LONGEST_TEXT) : "", source: clip(source, 400) };
}

export const noteMethods = {
  /** @param {Place} place */
  meant(place) {
    const element = elementMeant(place);
    if (isFrame(element)) return { frame: idOf(element) };
    return { id: idOf(element), box: boundsOf(element) };
  },
  /**
   * What an agent would name to click here: the nearest thing that has a ref, or a label's control.
   * @param {Place} point
   */
  actedAt(point) {
    const hit = elementMeant(point);
    if (isFrame(hit)) return { frame: idOf(hit) };
    const lines = (lastLines() ?? []).filter((line) => line.id && !line.details.states.includes("scrollable"));
    /** @type {Set<Element | null | undefined>} */
    const withRefs = new Set(lines.map((line) => line.element));
    const control = /** @type {Element} */ (hit.closest("label")?.control);
    if (withRefs.has(control)) return { id: idOf(control) };
    return { id: idOf(nearest(hit, (node) => withRefs.has(node)) ?? hit) };
  },
  /** How to describe the note's element to an agent. @param {{ element: Element }} _ */
  async introduce({ element }) {
    const line = lineOf(element);
    const text = line.name ? "" : clip(squash(innerTextOf(element)), LONGEST_TEXT);
    return { line: rowOf(line), text, selector: selectorOf(element), ...(await originOf(element)) };
  },
  /** @param {{ element: Element }} _ */
  shownBox: ({ element }) => (isShown(element) ? boundsOf(element) : null),
  /**
   * Finds a note's element again after the page was drawn anew, if the selector matches only one.
   * @param {{ selector: string }} _
   */
  sole({ selector }) {
    const found = everywhere(selector);
    return found.length === 1 ? idOf(found[0]) : null;
  },
};
