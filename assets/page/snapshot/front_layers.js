// Puts what lies in front at the top of a snapshot, where a short reply cannot cut it off.
import { middleOf, overlap } from "../dom/boxes.js";
import { backgroundOf } from "../dom/colours.js";
import { boxOf, firstElementOf, hasText, holds, isConnected, isPage, styleOf } from "../dom/dom.js";
import { fillsViewport, isModal } from "../dom/modals.js";
import { hasLookalike } from "../dom/sibling_order.js";
import { NO_DETAILS, hasRef } from "./line_details.js";
/** @import { Line } from "./line_details.js" */

/** @typedef {{ start: number, end: number }} Range Of lines. */

const POPUP_ROLES = new Set(["menu", "listbox", "tooltip", "tree", "grid", "option", "menuitem"]);
const FARTHEST_TRIGGER = 40;

/**
 * The positioned elements of the last walk, each with its first words and whether it is a popup.
 * @type {Map<Element, { words: string, isPopup: boolean }> | null}
 */
let known = null;

/** The lines of each positioned element, the outer ones first. @param {Line[]} lines */
function rangesOf(lines) {
  /** @type {Map<Element, Range>} */
  const ranges = new Map();
  /** @param {Line["layer"]} layer @param {number} index */
  function extend(layer, index) {
    if (!layer) return;
    extend(layer.outer, index);
    ranges.set(layer.element, { start: ranges.get(layer.element)?.start ?? index, end: index + 1 });
  }
  for (const [index, line] of lines.entries()) extend(line.layer, index);
  return ranges;
}

/** A row's toolbar and a calendar's event stay inside their holder, and mean nothing away from it. @param {Element} element */
function leavesItsHolder(element) {
  const holder = /** @type {HTMLElement} */ (element).offsetParent;
  if (!holder || isPage(holder) || boxOf(holder).width * boxOf(holder).height > 0.8 * innerWidth * innerHeight)
    return true;
  const own = boxOf(element);
  const { left, right, top, bottom } = overlap(own, boxOf(holder));
  return Math.max(right - left, 0) * Math.max(bottom - top, 0) < (own.width * own.height) / 2;
}

/** @param {Element | null} element @returns {boolean} */
const isOpaque = (element, depth = 3) =>
  element !== null && (backgroundOf(element)[3] > 0.5 || (depth > 0 && isOpaque(firstElementOf(element), depth - 1)));

/** Whether it is on top, with some of the page beneath. @param {Element} element */
function coversPage(element) {
  const { x, y } = middleOf(element);
  const { top, bottom } = boxOf(element);
  return [y, top + 4, bottom - 4].some((down) => {
    const stack = document.elementsFromPoint(x, down);
    return (
      holds(element, stack[0]) && stack.some((one) => !holds(element, one) && !holds(one, element) && hasText(one))
    );
  });
}

/** A list with a role that follows its own trigger is best read there. @param {Element} element @param {Line} [before] */
function isAtItsTrigger(element, before) {
  if (!before?.element) return false;
  const { left, right, top, bottom } = overlap(boxOf(element), boxOf(before.element));
  return Math.max(left - right, top - bottom) < FARTHEST_TRIGGER;
}

/** @param {Element} element @param {Line[]} lines @param {Range} range */
function isPopup(element, lines, { start, end }) {
  const own = lines.slice(start, end);
  if (styleOf(element).position === "absolute") {
    const isOneOfMany = hasLookalike(element) && lines[start - 1]?.layer?.element === element.previousElementSibling;
    if (isOneOfMany || lines[end]?.layer?.element === element.nextElementSibling || !own.some(hasRef)) return false;
    if (!leavesItsHolder(element) || !isOpaque(element)) return false;
  }
  if (own.some((line) => POPUP_ROLES.has(line.role)) && isAtItsTrigger(element, lines[start - 1])) return false;
  return !fillsViewport(element) && coversPage(element);
}

/** Judges each layer once, when it appears. Those of a document's first walk belong to its layout. @param {Line[]} lines */
export function noteLayers(lines) {
  const earlier = known;
  const rebuilt = new Map(
    [...(earlier ?? [])].filter(([element]) => !isConnected(element)).map(([, layer]) => [layer.words, layer]),
  );
  known = new Map();
  for (const [element, range] of rangesOf(lines)) {
    const words = `${lines[range.start].role} ${lines[range.start].name}`;
    const old = earlier?.get(element) ?? rebuilt.get(words);
    known.set(element, { words, isPopup: old?.isPopup ?? (earlier !== null && isPopup(element, lines, range)) });
  }
}

/** @param {Element} element */
export const isInPopup = (element) =>
  [...(known ?? [])].some(([layer, { isPopup }]) => isPopup && holds(layer, element));

/** The last modal dialog, as nothing else can be used while it is open. @param {Line[]} lines @returns {Range | null} */
export function modalAmong(lines) {
  const start = lines.findLastIndex(
    (line) => line.details.states.includes("modal") && isModal(/** @type {Element} */ (line.element)),
  );
  if (start < 0) return null;
  const after = lines.findIndex((line, index) => index > start && line.depth <= lines[start].depth);
  return { start, end: after < 0 ? lines.length : after };
}

/** At the top level. Several lines get one above them, which tells them from the page's. @param {Line[]} own */
function lifted(own) {
  const depth = own.reduce((least, line) => Math.min(least, line.depth), Infinity);
  const isLoose = own.filter((line) => line.depth === depth).length > 1;
  const lines = own.map((line) => ({ ...line, depth: line.depth - depth + Number(isLoose), inFront: true }));
  const head = { depth: 0, role: "popup", name: "", element: null, id: 0, details: NO_DETAILS, inFront: true };
  return isLoose ? [head, ...lines] : lines;
}

/** The popups that have opened, then the modal dialog, then the page. @param {Line[]} lines @returns {Line[]} */
export function frontFirst(lines) {
  const modal = modalAmong(lines);
  const moved = modal ? [modal] : [];
  const hasPopup = [...(known?.values() ?? [])].some((layer) => layer.isPopup);
  for (const [element, range] of hasPopup ? rangesOf(lines) : []) {
    const isApart = moved.every(({ start, end }) => range.end <= start || range.start >= end);
    if (known?.get(element)?.isPopup && isApart) moved.unshift(range);
  }
  if (!moved.length) return lines;
  const rest = lines.filter((_, index) => moved.every(({ start, end }) => index < start || index >= end));
  return [...moved.flatMap(({ start, end }) => lifted(lines.slice(start, end))), ...rest];
}
