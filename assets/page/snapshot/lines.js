// Where a snapshot starts: the lines of the whole page, or of one element.
import { isRendered, isShown, parentOf, pathToRoot, styleOf, tagOf, textOf } from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { clip, squash } from "../dom/text.js";
import { isFunnel } from "../widgets/editors.js";
import { nameOf } from "../aria/accessible_names.js";
import { addDrawnStates } from "./drawn_states.js";
import { frontFirst, noteLayers } from "./front_layers.js";
import { MarkdownWalk } from "./markdown_walk.js";
import { LONGEST_NAME } from "./outline.js";
import { withRowsJoined } from "./row_lines.js";
import { withCache } from "./cache/text_blocks.js";
import { roleOf } from "../aria/roles.js";
import { keepRebuiltRefs } from "./rebuilt_elements.js";
import { followRecycledRows } from "./recycled_rows.js";
import { TOP, Walk } from "./walk.js";
import { changes } from "../verify/mutations.js";
import { faceOf, standIn } from "../widgets/widget_parts.js";
/** @import { ElementLine, Line } from "./line_details.js" */
/** @typedef {boolean | "markdown"} Reading Whether controls are left in the running text. */

/**
 * What a walk from the top would know on reaching the element, so that it gets the same line either way.
 * @param {Walk} walk @param {Element} element
 */
function contextOf(walk, element) {
  const above = pathToRoot(parentOf(element));
  const here = above.reduceRight((up, node) => walk.enter(node, tagOf(node), styleOf(node), up), TOP);
  return { ...here, visible: true, faded: false, clipped: "" };
}

/** @param {Reading} reading @param {Element | null} start */
const walkFor = (reading, start) =>
  reading === "markdown" ? new MarkdownWalk(start) : new Walk({ reading, subject: reading ? null : start });

/** The lines of one element, its own first. @param {Element} element @param {Reading} reading @returns {Line[]} */
export function linesOf(element, reading = false) {
  const walk = walkFor(reading, element);
  const start = isFunnel(element) ? faceOf(element) : element;
  if (standIn(element)) walk.control(element, roleOf(element), contextOf(walk, element), []);
  else if (isRendered(start) || isShown(start)) walk.visit(start, contextOf(walk, start));
  return addDrawnStates(walk.take());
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

/** @type {Line[] | null} */
let last = null;
let lastVersion = 0;

/** The lines of the latest snapshot of the page. */
export const lastLines = () => last;

/** For a search that follows a walk at once. */
export const linesUnlessMutated = () => (last && lastVersion === changes.count ? last : pageLines());

/** In the order of the markup. @param {Reading} reading @returns {Line[]} */
export function pageLines(reading = false) {
  const top = document.documentElement;
  if (!top) return [];
  const walk = walkFor(reading, null);
  const walkPage = () => walk.visit(top, TOP);
  if (reading) walkPage();
  else withCache(walk, walkPage);
  const lines = walk.take();
  if (!reading) {
    followRecycledRows(lines);
    keepRebuiltRefs(last ?? [], lines);
    noteLayers(lines);
    last = addDrawnStates(lines);
    lastVersion = changes.count;
  }
  return lines;
}

/** As an agent reads them. Flows describe a target by `pageLines`, whose order no dialog or popup changes. */
export const shownLines = () => withRowsJoined(frontFirst(pageLines()));
