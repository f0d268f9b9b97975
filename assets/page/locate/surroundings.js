// Where an element stands: its dialog, landmarks, headings and neighbours. Each key is that of a step's target.
import { nameOf } from "../aria/accessible_names.js";
import { columnTitleOf } from "../aria/fallback_names.js";
import { middleOf } from "../dom/boxes.js";
import { roleOf } from "../aria/roles.js";
import { MODALS, isModal, veiledModal } from "../dom/modals.js";
import { isInPopup } from "../snapshot/front_layers.js";
import {
  ancestorsOf,
  attr,
  boxOf,
  elementAt,
  everywhere,
  firstWithin,
  holds,
  innerTextOf,
  isRendered,
  isShown,
  matches,
  nearest,
  nearestMatching,
  oncePerTask,
  previousElementOf,
  tagOf,
  withAncestors,
  within,
} from "../dom/dom.js";
import { clip, hasLetter, squash, wordSet } from "../dom/text.js";
/** @import { Line } from "../snapshot/line_details.js" */

/** @typedef {{ element: Element, isBeside: boolean }} Heading */

export const ROWS = "li, tr, [role=row], [role=listitem], [role=treeitem]";
export const HEADINGS = "h1, h2, h3, h4, h5, h6, legend, caption, [role=heading]";
export const MOST_LEVELS = 10;
const HOLDERS = wordSet(`dialog alertdialog form region group radiogroup navigation banner contentinfo complementary
  search tabpanel menu listbox toolbar table grid`);
const LONGEST_TEXT = 120;
const MOST_SIBLINGS = 200;
const FARTHEST_NEIGHBOUR = 7;
const LOWEST_LEVEL = 7;

/** @param {string} text */
export const short = (text) => clip(squash(text), LONGEST_TEXT).toWellFormed();
export const frameName = () => (window === top ? "" : short(document.title || location.pathname));

/** How many of the elements each of their ancestors holds. @param {Element[]} elements */
export function countHolders(elements) {
  /** @type {Map<Element | null, number>} */
  const counts = new Map();
  for (const node of elements.flatMap((element) => ancestorsOf(element, MOST_LEVELS))) {
    counts.set(node, (counts.get(node) ?? 0) + 1);
  }
  return counts;
}

/** A header may wrap its heading. What holds much else is a section of its own. @param {Element} element */
function headingIn(element) {
  if (matches(element, HEADINGS)) return element;
  if (matches(element, "section, article, form, aside, li")) return null;
  const headings = firstWithin(element, "p, input, select, textarea, li, tr") ? [] : within(element, HEADINGS);
  return headings.length === 1 ? headings[0] : null;
}

/** At each level above the element, the last heading before it. The nearest comes first. @param {Element} element */
function headingsOver(element) {
  return withAncestors(element).flatMap((node) => {
    let earlier = previousElementOf(node);
    for (let steps = 0; earlier && steps < MOST_SIBLINGS; steps++) {
      const heading = headingIn(earlier);
      if (heading && isRendered(heading)) {
        // A card of the same class, a table or a fieldset is a section beside this one, and not its header.
        const isPeer = node.classList.length > 0 && earlier.classList[0] === node.classList[0];
        const isBeside = earlier !== heading && (isPeer || matches(heading, "caption, legend"));
        return [{ element: heading, isBeside }];
      }
      earlier = previousElementOf(earlier);
    }
    return [];
  });
}

/** As in an outline: a heading ends the section of an earlier one, unless that is of a higher level. @param {Heading[]} headings */
function enclosing(headings) {
  let level = Infinity;
  return headings.filter(({ element, isBeside }) => {
    const its = Number(attr(element, "aria-level") ?? tagOf(element)[1]) || LOWEST_LEVEL;
    if (isBeside || its >= level) return false;
    level = its;
    return true;
  });
}

/** @param {Element | null} element */
const dialogOf = (element) => nearest(element, (node) => node === veiledModal() || /dialog$/.test(roleOf(node)));

/** @param {Element} element */
function dialogAtMiddleOf(element) {
  const { x, y } = middleOf(element);
  return dialogOf(elementAt(x, Math.min(y, innerHeight - 1)));
}

/** Whether it is in a dialog that no other covers. @param {Element} element @param {Element} dialog The one around it. */
function isInFront(element, dialog) {
  // A cookie bar may be a dialog too, and lie uncovered beside a modal one.
  const isBesideModal = (veiledModal() || everywhere(MODALS).some(isShown)) && !nearest(dialog, isModal);
  return !isBesideModal && (dialogAtMiddleOf(dialog) ?? dialogAtMiddleOf(element)) === dialog;
}

/** @param {Line[]} lines @param {number | undefined} index @param {1 | -1} direction */
function neighbour(lines, index, direction) {
  for (let distance = 1; index !== undefined && distance <= FARTHEST_NEIGHBOUR; distance++) {
    const name = lines[index + distance * direction]?.name ?? "";
    if (hasLetter(name)) return short(name);
  }
  return "";
}

/** By grid, as finding them takes a look at every row. @type {() => Map<Element, Element[]>} */
const knownTitles = oncePerTask(() => new Map());

/** The title of the table's or the grid's column that it stands in, or empty. @param {Element} element */
export function columnOf(element) {
  const cell = nearestMatching(element, "td, tbody th, [role=gridcell], [role=cell], [role=rowheader]");
  if (!cell || (tagOf(cell) === "td" && !attr(cell, "aria-colindex"))) return cell ? columnTitleOf(cell) : "";
  const grid = nearestMatching(cell, "table, [role=grid], [role=treegrid], [role=table]");
  if (!grid) return "";
  const titles = knownTitles().get(grid) ?? [...within(grid, "thead th, tr:first-child > th, [role=columnheader]")];
  knownTitles().set(grid, titles);
  const index = attr(cell, "aria-colindex");
  const { left } = boxOf(cell);
  const over = titles.filter((one) =>
    index ? attr(one, "aria-colindex") === index : Math.abs(boxOf(one).left - left) < 2,
  );
  // A row's own title is no column's.
  const title =
    over.findLast((one) => matches(one, "thead *, [role=columnheader]")) ?? over.find((one) => one !== cell);
  return title ? short(innerTextOf(title)) : "";
}

/** Makes the function that describes an element of this page. @param {Line[]} lines */
export function surroundingsIn(lines) {
  const indexes = new Map(lines.map((line, index) => [line.element, index]));
  /** @param {Heading[]} headings */
  const textsOf = (headings) => headings.map(({ element }) => short(innerTextOf(element))).filter(Boolean);
  return (/** @type {Element} */ element) => {
    const ancestors = ancestorsOf(element);
    const holders = ancestors.filter((node) => HOLDERS.has(roleOf(node)));
    const headings = headingsOver(element);
    const dialog = dialogOf(element);
    const own = headings.filter((heading) => !dialog || holds(dialog, heading.element));
    const main = ancestors.some((node) => matches(node, "main, [role=main]")) ? ["main"] : [];
    return {
      within: holders.map((node) => squash(`${roleOf(node).replace("alert", "")} ${short(nameOf(node))}`)),
      sections: [...textsOf(enclosing(own)), ...main],
      in_front: dialog ? isInFront(element, dialog) : isInPopup(element),
      column: columnOf(element),
      under: textsOf(headings),
      after: neighbour(lines, indexes.get(element), -1),
      before: neighbour(lines, indexes.get(element), 1),
    };
  };
}
