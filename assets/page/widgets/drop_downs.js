// Drop-downs that have no role: a box or a button that opens a list of plain items.
import { iconNamesIn } from "../aria/fallback_names.js";
import { roleOf } from "../aria/roles.js";
import {
  ancestorsOf,
  childrenOf,
  holds,
  isRendered,
  parentOf,
  styleOf,
  textOf,
  withAncestors,
  within,
} from "../dom/dom.js";
import { isOutOfFlow } from "../dom/boxes.js";
import { hasLookalike } from "../dom/sibling_order.js";
import { hasRef } from "../snapshot/line_details.js";
import { linesOf } from "../snapshot/lines.js";
import { pointable } from "../snapshot/outline.js";
import { fieldsIn } from "./widget_parts.js";
/** @import { ElementLine } from "../snapshot/line_details.js" */

const ARROW = /[▾▼▿▽⌄⏷⌵∨˅▴▲]/u;
const ARROW_ICON = /chevron|caret|(?:arrow|angle).?(?:drop.?)?down|expand|unfold/i;
const MOST_PARTS = 500;

/** Whether a list, open or closed, hangs in the element or right after it. @param {Element} trigger */
function hasListNearby(trigger) {
  const after = withAncestors(trigger, 1).flatMap((node) => node.nextElementSibling ?? []);
  const parts = [trigger, ...after].flatMap((node) => [node, ...within(node, "*")]).slice(0, MOST_PARTS);
  return parts.some(
    (part) =>
      part !== trigger &&
      (isOutOfFlow(styleOf(part).position) || (after.includes(part) && !isRendered(part))) &&
      [part, ...childrenOf(part)].some((list) => list.lastElementChild && hasLookalike(list.lastElementChild)),
  );
}

/** `select` clicks it, so it must not be a command such as "Delete". @param {Element} element */
function looksLikeDropDown(element) {
  const drawn = textOf(element) + getComputedStyle(element, "::after").content;
  if (ARROW.test(drawn) || iconNamesIn(element).some((name) => ARROW_ICON.test(name)) || hasListNearby(element))
    return true;
  // It is drawn as a field: a clear box with a border.
  const { borderBottomWidth, textAlign, justifyContent } = styleOf(element);
  return pointable.has(element) && borderBottomWidth !== "0px" && textAlign !== "center" && justifyContent !== "center";
}

/** The element itself, the one thing to click in it, or what its words stand in. Null if that is no drop-down. @param {Element} element */
export function dropDownAt(element) {
  const inner = linesOf(element)
    .filter(hasRef)
    .slice(1, 2)
    .map((line) => line.element);
  /** @param {Element} node */
  const isTrigger = (node) => pointable.has(node) || /^(?:button|link|textbox|searchbox)$/.test(roleOf(node));
  const trigger = [element, ...inner, ...ancestorsOf(element, 2)].find(isTrigger);
  return trigger && looksLikeDropDown(trigger) ? trigger : null;
}

/**
 * The items of its open list: those that float beside it, or else those that its click brought.
 * @param {Element} trigger @param {ElementLine[]} items @param {(line: ElementLine) => boolean} isFresh
 */
export function itemsOfDropDown(trigger, items, isFresh) {
  const near = withAncestors(trigger, 1).flatMap((node) => [node, node.nextElementSibling]);
  const own = parentOf(trigger);
  /** @param {ElementLine} line */
  const isNear = ({ element }) =>
    near.some((node) => holds(node, element) && (node !== own || fieldsIn(own ?? trigger).length < 3));
  /** @param {ElementLine} line */
  const floats = ({ element }) =>
    withAncestors(element, 4).some((node) => !holds(node, trigger) && isOutOfFlow(styleOf(node).position));
  const fresh = items.filter(isFresh);
  const tiers = [
    fresh.filter(floats),
    fresh.filter(isNear),
    items.filter((line) => isNear(line) && floats(line) && hasLookalike(line.element)),
  ];
  return tiers.find((some) => some.length) ?? [];
}
