// Where a snapshot starts: the lines of the whole page, or of one element.
import { isRendered, isShown, parentOf, pathToRoot, styleOf, tagOf, textOf } from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { clip, squash } from "../dom/text.js";
import { isFunnel } from "../widgets/editors.js";
import { nameOf } from "../aria/accessible_names.js";
import { LONGEST_NAME, isModal } from "./outline.js";
import { withCache } from "./cache/text_blocks.js";
import { roleOf } from "../aria/roles.js";
import { keepRebuiltRefs } from "./rebuilt_elements.js";
import { TOP, Walk } from "./walk.js";
import { faceOf, standIn } from "../widgets/widget_parts.js";
/** @import { ElementLine, Line } from "./line_details.js" */

/**
 * What a walk from the top would know on reaching the element, so that it gets the same line either way.
 * @param {Walk} walk @param {Element} element
 */
function contextOf(walk, element) {
  const above = pathToRoot(parentOf(element));
  const here = above.reduceRight((up, node) => walk.enter(node, tagOf(node), styleOf(node), up), TOP);
  return { ...here, visible: true, faded: false, clipped: "" };
}

/** The lines of one element, its own first. @param {Element} element @returns {Line[]} */
export function linesOf(element, reading = false) {
  const walk = new Walk({ reading, subject: reading ? null : element });
  const start = isFunnel(element) ? faceOf(element) : element;
  if (standIn(element)) walk.control(element, roleOf(element), contextOf(walk, element), []);
  else if (isRendered(start) || isShown(start)) walk.visit(start, contextOf(walk, start));
  return walk.take();
}

/** The line of any element, drawn or not. @param {Element} element @returns {ElementLine} */
export function lineOf(element) {
  const own = linesOf(element).find((line) => line.element === element && line.id);
  if (own) return /** @type {ElementLine} */ (own);
  const role = roleOf(element) || "generic";
  const name = nameOf(element, role) || (element.closest("canvas") ? squash(textOf(element)) : "");
  return {
    depth: 0,
    role,
    name: clip(name, LONGEST_NAME),
    element,
    id: idOf(element),
    details: { states: [], hidden: true },
  };
}

/** Moves the last modal dialog to the top, as nothing else can be used while it is open. @param {Line[]} lines */
function modalFirst(lines) {
  const start = lines.findLastIndex((line) => line.element && isModal(line.element));
  if (start < 0) return lines;
  const { depth } = lines[start];
  const after = lines.findIndex((line, index) => index > start && line.depth <= depth);
  const end = after < 0 ? lines.length : after;
  const modal = lines.slice(start, end).map((line) => ({ ...line, depth: line.depth - depth }));
  return modal.concat(lines.slice(0, start), lines.slice(end));
}

/** @type {Line[] | null} */
let last = null;

/** The lines of the latest snapshot of the page. */
export const lastLines = () => last;

/** `reading` leaves controls in the running text. @returns {Line[]} */
export function pageLines(reading = false) {
  const top = document.documentElement;
  if (!top) return [];
  const walk = new Walk({ reading });
  const walkPage = () => walk.visit(top, TOP);
  if (reading) walkPage();
  else withCache(walk, walkPage);
  const lines = walk.take();
  if (!reading) {
    keepRebuiltRefs(last ?? [], lines);
    last = lines;
  }
  return modalFirst(lines);
}
