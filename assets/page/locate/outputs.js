// Describes an element whose text a flow returns. That text differs from run to run, so it is found by where it stands.
import { selectorOf } from "../dom/css_selectors.js";
import { firstWithin, innerTextOf, isElement, isTextNode, nearestMatching, parentOf, textOf } from "../dom/dom.js";
import { frames } from "../dom/frame.js";
import { clip, hasLetter } from "../dom/text.js";
import { cellText } from "../tables/cell_text.js";
import { rowColumnsOf, rowControlsOf, textsIn } from "./describe_target.js";
import { find, isVisible } from "./find.js";
import { ROWS, columnOf, frameName, short } from "./surroundings.js";

const LONGEST_OUTPUT = 100_000;
const LONGEST_LABEL = 40;
const MOST_CANDIDATES = 3000;

/** The words just before it, if they are a label: a term, a row's title, or words that end in a colon. @param {Element} element */
function labelOf(element) {
  for (let node = element, up = 0; up < 3; node = /** @type {Element} */ (parentOf(node)), up++) {
    let before = node.previousSibling;
    while (before && !((isElement(before) || isTextNode(before)) && textOf(before).trim()))
      before = before.previousSibling;
    if (!before) {
      if (parentOf(node)) continue;
      return "";
    }
    const words = short(isElement(before) ? innerTextOf(before) : textOf(before));
    const isLabel = words.endsWith(":") || (isElement(before) && /^(?:dt|th|label)$/.test(before.localName));
    return isLabel && hasLetter(words) && words.length <= LONGEST_LABEL ? words : "";
  }
  return "";
}

/** Selects the same place in every row. @param {Element} element @param {Element} row */
function selectorInRows(element, row) {
  const steps = [];
  for (let node = element; node !== row; node = /** @type {Element} */ (parentOf(node))) {
    const isCell = parentOf(node) === row && columnOf(node);
    const place = [.../** @type {ParentNode} */ (node.parentNode).children].indexOf(node) + 1;
    // A column is told by its title, wherever it has moved.
    steps.unshift(CSS.escape(node.localName) + (isCell ? "" : `:nth-child(${place})`));
  }
  const role = row.getAttribute("role");
  return [role ? `[role=${CSS.escape(role)}]` : row.localName, ...steps].join(" > ");
}

/** @param {Element} element */
function factsOf(element) {
  const row = nearestMatching(element, ROWS);
  return {
    text: clip(cellText(element), LONGEST_OUTPUT),
    row: (row && textsIn(row, element)) ?? [],
    row_controls: rowControlsOf(element),
    row_columns: rowColumnsOf(element),
    column: columnOf(element),
    after: labelOf(element),
    within: [],
    under: [],
    before: "",
  };
}

export const outputMethods = {
  /** @param {{ element: Element }} request */
  describeOutput({ element }) {
    const row = nearestMatching(element, ROWS);
    const isInRow = row && row !== element && !firstWithin(row, ROWS);
    const css = { css: selectorOf(element), css_in_rows: isInRow ? selectorInRows(element, row) : "" };
    return { ...factsOf(element), ...css, frame: frameName() };
  },

  /** @param {{ css: string }} request */
  outputCandidates({ css }) {
    /** An empty one may have no size. @param {Element} element */
    const isThere = (element) => isVisible(element) || (!textOf(element).trim() && element.checkVisibility());
    const found = find({ selector: css }).filter(isThere).slice(0, MOST_CANDIDATES);
    return { found: found.map(factsOf), frame: frameName(), frames: frames() };
  },
};
