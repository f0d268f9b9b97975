// Why an element with no control's role may still answer the pointer: by its own listener, or by an ancestor's.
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
import { doubt } from "./cache/dependencies.js";
import { DROP, EVERYTHING, HOVER, POINTER } from "../probe/node_flags.js";

const HAND_CURSORS = new Set(["pointer", "move", "grab"]);
export const handOf = ({ cursor }) => (HAND_CURSORS.has(cursor) ? cursor : "");

/** How many levels below a listener an item is taken for granted. Further down it needs a sign. */
const NEAR = 4;
const ITEM_ROLES = new Set(["listitem", "row"]);
const NEVER_ITEMS =
  /^(?:p|h[1-6]|pre|blockquote|section|article|main|nav|aside|header|footer|form|fieldset|label|ul|ol|dl|dd|table|thead|tbody|tfoot|td|th|hr|img|svg|slot)$/;

/** Levels since the nearest ancestor that may work its descendants; Infinity if there is none. */
export function delegation(element, use, here, up) {
  if (hears(element, EVERYTHING)) return Infinity;
  return use === "own" && (hears(element) || here.hand === "pointer") ? 1 : up.delegated + 1;
}

/** Pages keep a double click on an item from selecting its words, and let the arrow keys reach it. */
export const hasItemSigns = (element, style) =>
  has(element, "tabindex") ||
  aria(element, "Selected") !== null ||
  (style.userSelect ?? style.webkitUserSelect) === "none";

const kindOf = (element) => `${tagOf(element)} ${element.classList[0]}`;

/** Handles and rules may stand between them. */
function hasPeer(element) {
  return [previousElementOf, nextElementOf].some((step) => {
    for (let other = step(element), hops = 0; other && hops < 4; other = step(other), hops++) {
      if (kindOf(other) === kindOf(element) && isRendered(other)) return true;
    }
    return false;
  });
}

const isWeek = (row) => row.cells?.length > 1 && [...row.cells].every((cell) => /^\d{0,2}$/.test(textOf(cell).trim()));

function isCellItem(cell, role, up) {
  if (role === "gridcell" || has(cell, "aria-sort")) return true;
  return role === "cell" ? up.delegated <= NEAR + 1 && isWeek(parentOf(cell)) : has(cell, "tabindex");
}

/** "own", "item", "guess" (it is one of several alike), "hover", or "". The walk has the last word, by what it holds. */
export function useOf(element, tag, role, style, here, up, hovers) {
  if (tag === "html" || tag === "body" || up.inCanvas) return "";
  const listens = hears(element, POINTER | DROP) && !hears(element, EVERYTHING);
  if (element instanceof SVGGeometryElement && style.cursor.endsWith("resize")) return "";
  // A thin line is given a wide, clear twin that takes the pointer.
  if (here.faded) return listens && !up.faded && element instanceof SVGGeometryElement ? "own" : "";
  if (listens || (here.hand && here.hand !== up.hand && !up.inControl))
    return tag === "img" && style.pointerEvents === "none" ? "" : "own";
  if (hasAny(element) && (attr(element, "draggable") === "true" || attr(element, "tabindex") === "0")) return "own";
  if (role === "gridcell" || role === "cell" || role === "columnheader") {
    if (isCellItem(element, role, up)) return "item";
  } else if (up.delegated < Infinity) {
    const near = up.delegated <= NEAR;
    if (near || here.hand) doubt();
    if (tag === "text") return "item";
    if (ITEM_ROLES.has(role) || tag === "li") {
      const heads = role === "row" && within(element, "td, [role=cell], [role=gridcell]").length === 0;
      if (!heads && (near || here.hand || hasItemSigns(element, style))) return "item";
    } else if (
      !role &&
      !up.whole &&
      !NEVER_ITEMS.test(tag) &&
      style.display !== "inline" &&
      (tag !== "span" || here.hand || up.delegated <= 1)
    ) {
      // The lines of a card are alike too, but they are few and bare.
      if (
        (here.hand ? up.delegated <= 2 && isOneOfMany(element) : up.delegated < NEAR || has(element, "tabindex")) &&
        hasPeer(element)
      )
        return "guess";
    }
  }
  if (up.inControl) return "";
  return hovers.has(element) || (hears(element, HOVER) && !hears(element, EVERYTHING)) ? "hover" : "";
}

const isOneOfMany = (element) =>
  has(element, "class") &&
  [...parentOf(element).children].filter((one) => matches(one, `.${CSS.escape(element.classList[0] ?? "-")}`)).length >
    2;
