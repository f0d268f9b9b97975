// Decides whether an element that has no control's role may still be clicked: by its own listener, or by an ancestor's.
import {
  aria,
  attr,
  has,
  hasAny,
  hears,
  isRendered,
  matches,
  nextElementOf,
  parentOf,
  previousElementOf,
  tagOf,
  textOf,
  within,
} from "../dom/dom.js";
import { preventCaching } from "./cache/dependencies.js";
import { DROP, EVERYTHING, HOVER, POINTER } from "../probe/node_flags.js";
/** @import { Context } from "./walk.js" */

/**
 * Why an element may answer the pointer. Whether it gets a ref also depends on its content: see `Outline.earnsRef`.
 * - "own": it has a listener, a hand cursor or the like of its own.
 * - "item": it is a row, a cell or a list item that an ancestor's listener serves.
 * - "guess": it is one of several alike below a listener.
 * - "hover": it reacts only to hovering.
 * @typedef {"own" | "item" | "guess" | "hover" | ""} Use
 */

const HAND_CURSORS = new Set(["pointer", "move", "grab"]);
/** @param {CSSStyleDeclaration} style */
export const handOf = ({ cursor }) => (HAND_CURSORS.has(cursor) ? cursor : "");

/** How many levels below a listener an item counts as clickable. Further down it needs some other sign. */
const NEAR = 4;
const ITEM_ROLES = new Set(["listitem", "row"]);
const NEVER_ITEMS =
  /^(?:p|h[1-6]|pre|blockquote|section|article|main|nav|aside|header|footer|form|fieldset|label|ul|ol|dl|dd|table|thead|tbody|tfoot|td|th|hr|img|svg|slot)$/;

/**
 * How many levels the element's children lie below a listener that may serve them, or Infinity.
 * @param {Element} element @param {Context} here @param {Context} up
 */
export function delegation(element, here, up) {
  if (hears(element, EVERYTHING)) return Infinity;
  return here.use === "own" && (hears(element) || here.hand === "pointer") ? 1 : up.delegated + 1;
}

/**
 * Pages keep a double click on an item from selecting its words, and let the arrow keys reach it.
 * @param {Element} element @param {CSSStyleDeclaration} style
 */
export const hasItemSigns = (element, style) =>
  has(element, "tabindex") ||
  aria(element, "Selected") !== null ||
  (style.userSelect ?? style.webkitUserSelect) === "none";

/** @param {Element} element */
const kindOf = (element) => `${tagOf(element)} ${element.classList[0]}`;

/** Whether a near sibling is of the same kind. Handles and dividers may stand between them. @param {Element} element */
function hasPeer(element) {
  return [previousElementOf, nextElementOf].some((step) => {
    for (let other = step(element), hops = 0; other && hops < 4; other = step(other), hops++) {
      if (kindOf(other) === kindOf(element) && isRendered(other)) return true;
    }
    return false;
  });
}

/** A row of a calendar. @param {Element & { cells?: HTMLCollection }} row */
const isWeek = (row) =>
  row.cells && row.cells.length > 1 && [...row.cells].every((cell) => /^\d{0,2}$/.test(textOf(cell).trim()));

/** @param {Element} cell @param {string} role @param {Context} up */
function isCellItem(cell, role, up) {
  if (role === "gridcell" || has(cell, "aria-sort")) return true;
  return role === "cell"
    ? up.delegated <= NEAR + 1 && isWeek(/** @type {Element} */ (parentOf(cell)))
    : has(cell, "tabindex");
}

/** @param {Element} element */
function isOneOfMany(element) {
  if (!has(element, "class")) return false;
  const selector = `.${CSS.escape(element.classList[0] ?? "-")}`;
  const { children } = /** @type {Element} */ (parentOf(element));
  return [...children].filter((one) => matches(one, selector)).length > 2;
}

/**
 * The use of an element below an ancestor's listener.
 * @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style @param {Context} here
 * @param {Context} up
 * @returns {Use}
 */
function delegatedUse(element, tag, style, { role, hand }, up) {
  const near = up.delegated <= NEAR;
  if (near || hand) preventCaching();
  if (tag === "text") return "item";
  if (ITEM_ROLES.has(role) || tag === "li") {
    const isHeader = role === "row" && within(element, "td, [role=cell], [role=gridcell]").length === 0;
    return !isHeader && (near || hand || hasItemSigns(element, style)) ? "item" : "";
  }
  if (role || up.whole || NEVER_ITEMS.test(tag) || style.display === "inline") return "";
  if (tag === "span" && !hand && up.delegated > 1) return "";
  // The lines of a card are alike too, and inherit its hand cursor, but they are few or have no class.
  const mayBeItem = hand ? up.delegated <= 2 && isOneOfMany(element) : up.delegated < NEAR || has(element, "tabindex");
  return mayBeItem && hasPeer(element) ? "guess" : "";
}

/**
 * @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style @param {Context} here
 * @param {Context} up
 * @param {WeakSet<Element>} hovers The triggers of `:hover` rules.
 * @returns {Use}
 */
export function useOf(element, tag, style, here, up, hovers) {
  if (tag === "html" || tag === "body" || up.inCanvas) return "";
  const listens = hears(element, POINTER | DROP) && !hears(element, EVERYTHING);
  if (element instanceof SVGGeometryElement && style.cursor.endsWith("resize")) return "";
  // Diagrams lay a wide, transparent copy over a thin line, to take the pointer.
  if (here.faded) return listens && !up.faded && element instanceof SVGGeometryElement ? "own" : "";
  if (listens || (here.hand && here.hand !== up.hand && !up.inControl))
    return tag === "img" && style.pointerEvents === "none" ? "" : "own";
  if (hasAny(element) && (attr(element, "draggable") === "true" || attr(element, "tabindex") === "0")) return "own";
  const { role } = here;
  if (role === "gridcell" || role === "cell" || role === "columnheader") {
    if (isCellItem(element, role, up)) return "item";
  } else if (up.delegated < Infinity) {
    const use = delegatedUse(element, tag, style, here, up);
    if (use) return use;
  }
  if (up.inControl) return "";
  return hovers.has(element) || (hears(element, HOVER) && !hears(element, EVERYTHING)) ? "hover" : "";
}
