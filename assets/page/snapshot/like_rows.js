// Finds the row or card around an element from the markup alone, also where no role or listener gives it a line.
import {
  attr,
  hasText,
  isElement,
  isTextNode,
  matches,
  oncePerTask,
  someChild,
  tagOf,
  textOf,
  withAncestors,
} from "../dom/dom.js";
import { hasLookalike } from "../dom/sibling_order.js";
import { hasLetterOrDigit } from "../dom/text.js";

export const RECORDS = "li, tr, article, [role=row], [role=listitem], [role=treeitem], [role=option]";
const FIELD_TAGS = new Set(["input", "textarea", "select"]);
const TICKS = "input[type=checkbox], input[type=radio]";
const MOST_LEVELS = 8;
const LONGEST_ROW = 1500;

/**
 * Tests the texts in an element, with its fields' values and its pictures' addresses. It works on removed elements too.
 * @param {Element} element @param {(button: Element) => boolean} isLeftOut @param {(part: string) => boolean} test
 * @returns {boolean}
 */
function somePart(element, isLeftOut, test) {
  const tag = tagOf(element);
  if (tag === "img") return test(/** @type {HTMLImageElement} */ (element).src);
  if (FIELD_TAGS.has(tag) && !matches(element, TICKS)) return test(/** @type {HTMLInputElement} */ (element).value);
  if ((tag === "button" || attr(element, "role") === "button") && isLeftOut(element)) return false;
  return someChild(element, (node) =>
    isElement(node) ? somePart(node, isLeftOut, test) : isTextNode(node) && hasText(node) && test(node.data),
  );
}

/** All that `somePart` tests. @param {Element} element @param {(button: Element) => boolean} isLeftOut */
export function partsOf(element, isLeftOut) {
  /** @type {string[]} */
  const parts = [];
  somePart(element, isLeftOut, (part) => {
    parts.push(part);
    return false;
  });
  return parts;
}

/** @param {Element} element */
function isRow(element) {
  const isRecord = matches(element, RECORDS);
  if (!(isRecord || hasLookalike(element))) return false;
  const text = textOf(element);
  if (text.length > LONGEST_ROW && text.replace(/\s+/g, "").length > LONGEST_ROW) return false;
  let count = 0;
  const isSecond = () => ++count > 1;
  return somePart(element, () => true, hasLetterOrDigit) && (isRecord || somePart(element, () => false, isSecond));
}

/** @type {() => Map<Element, boolean>} */
const verdicts = oncePerTask(() => new Map());

/** The element itself or its nearest ancestor that is one of several alike, and has words of its own. @param {Element} element */
export function rowAround(element) {
  const known = verdicts();
  /** @param {Element} node */
  function isKnownRow(node) {
    if (!known.has(node)) known.set(node, isRow(node));
    return known.get(node);
  }
  const around = withAncestors(element, MOST_LEVELS);
  // A table's cells are alike too, and so are the lines of a card.
  return around.find((node) => matches(node, RECORDS) && isKnownRow(node)) ?? around.find(isKnownRow);
}
