// Finds the row or card around an element from the markup alone, also where no role or listener gives it a line.
import { hasText, isElement, isTextNode, matches, oncePerTask, textOf, withAncestors } from "../dom/dom.js";
import { hasLookalike } from "../dom/sibling_order.js";
import { hasLetterOrDigit } from "../dom/text.js";

export const RECORDS = "li, tr, article, [role=row], [role=listitem], [role=treeitem], [role=option]";
const BUTTONS = "button, [role=button]";
const MOST_LEVELS = 8;
const LONGEST_ROW = 1500;

/**
 * The texts in an element, with its fields' values and its pictures' addresses. It works on removed elements too.
 * @param {Element} element @param {(button: Element) => boolean} isLeftOut @param {string[]} parts
 */
export function partsOf(element, isLeftOut, parts = []) {
  if (element instanceof HTMLImageElement) parts.push(element.src);
  else if (matches(element, "input:not([type=checkbox], [type=radio]), textarea, select"))
    parts.push(/** @type {HTMLInputElement} */ (element).value);
  else if (!(matches(element, BUTTONS) && isLeftOut(element))) {
    for (const node of element.childNodes) {
      if (isElement(node)) partsOf(node, isLeftOut, parts);
      else if (isTextNode(node) && hasText(node)) parts.push(node.data);
    }
  }
  return parts;
}

/** @param {Element} element */
function isRow(element) {
  const isRecord = matches(element, RECORDS);
  if (!(isRecord || hasLookalike(element)) || textOf(element).replace(/\s+/g, "").length > LONGEST_ROW) return false;
  const hasOwnWords = partsOf(element, () => true).some(hasLetterOrDigit);
  return hasOwnWords && (isRecord || partsOf(element, () => false).length > 1);
}

/** @type {() => Map<Element, boolean>} */
const verdicts = oncePerTask(() => new Map());

/** The element itself or its nearest ancestor that is one of several alike, and has words of its own. @param {Element} element */
export function rowAround(element) {
  const known = verdicts();
  const rows = withAncestors(element, MOST_LEVELS).filter((node) => {
    if (!known.has(node)) known.set(node, isRow(node));
    return known.get(node);
  });
  // A table's cells are alike too, and so are the lines of a card.
  return rows.find((node) => matches(node, RECORDS)) ?? rows.at(0);
}
