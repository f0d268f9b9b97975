// Finds elements by selector, role, name or text, in every shadow root.
import { allRoots, everyElement, isClosedDetails, isShown, tagOf, textOf, within } from "../dom/dom.js";
import { Refusal } from "../dom/refusal.js";
import { foldText, squash } from "../dom/text.js";
import { generators, withGenerated } from "../dom/generated_content.js";
import { isUnread } from "../aria/accessible_names.js";
import { CONTROLS, nearestWithRole, roleOf } from "../aria/roles.js";
import { lineOf, shownLines } from "../snapshot/lines.js";
import { isOutOfReach } from "../dom/offscreen.js";
import { withoutShownSigns } from "../snapshot/strikethrough.js";
import { faceOf } from "../widgets/widget_parts.js";
/** @import { ElementLine } from "../snapshot/line_details.js" */

/** @typedef {{ selector?: string, role?: string, name?: string, text?: string }} Query */

/** A name may be given as a snapshot shows it, with its struck words marked. @param {string} name */
export const comparable = (name) => withoutShownSigns(name).toWellFormed();

/** What stands in a canvas describes its picture. @param {Element} element */
const canvasAround = (element) => element.parentElement?.closest("canvas");

/** @param {Element} element */
export function isVisible(element) {
  const face = canvasAround(element) ?? faceOf(element);
  return isShown(face) && !isOutOfReach(face);
}

/** @param {string} selector */
function bySelector(selector) {
  try {
    return everyElement(selector);
  } catch {
    throw new Refusal("invalid_selector");
  }
}

/** The innermost elements that hold the text, or the controls that these label. @param {string} text */
function byText(text) {
  const wanted = foldText(text);
  const has = (/** @type {string} */ whole) => foldText(whole).includes(wanted);
  /** @type {Set<Element>} */
  const found = new Set();
  /** @param {Element | ShadowRoot} parent @returns {boolean} */
  const search = (parent) => {
    if (!has(textOf(parent))) return false;
    if (parent instanceof Element && (isUnread(parent) || tagOf(parent) === "textarea")) return true;
    const inner = parent instanceof Element ? within(parent, ":scope > *") : parent.children;
    const deeper = [...inner].filter(search).length > 0;
    const own = [...parent.childNodes].some((node) => node instanceof Text && has(node.data));
    if ((own || !deeper) && !isClosedDetails(parent)) found.add(parent instanceof ShadowRoot ? parent.host : parent);
    return true;
  };
  for (const root of allRoots()) search(root instanceof Document ? document.documentElement : root);
  for (const element of generators()) {
    if (!has(textOf(element)) && has(withGenerated(element))) found.add(element);
  }
  const controls = [...found].map((element) => nearestWithRole(element, "button", "link") ?? element);
  return [...new Set(controls)];
}

/** With no role, all that stand for an element. @param {string} [role] */
export const linesWithRole = (role, lines = shownLines()) =>
  /** @type {ElementLine[]} */ (lines.filter((line) => line.element && (!role || line.role === role)));

/** @param {string} [role] */
function byRole(role) {
  if (!role || CONTROLS.has(role) || role === "clickable") {
    return linesWithRole(role).map((line) => line.element);
  }
  // The snapshot folds some structure away, so this asks the elements themselves.
  return bySelector("*").filter((element) => roleOf(element) === role && isShown(element));
}

/** @param {Query} query @returns {Element[]} */
export function find({ selector, role, name, text }) {
  let found;
  if (selector) found = bySelector(selector).filter((element) => !role || lineOf(element).role === role);
  else if (role || name) found = byRole(role);
  else return byText(text ?? "");
  if (text) found = found.filter((element) => foldText(textOf(element)).includes(foldText(text)));
  if (!name) return found;
  const wanted = comparable(squash(name)).toLowerCase();
  const named = found.map((element) => ({ element, its: comparable(lineOf(element).name).toLowerCase() }));
  const whole = named.filter(({ its }) => its === wanted);
  const partial = named.filter(({ its }) => its !== wanted && its.includes(wanted));
  return [...whole, ...partial].map(({ element }) => element);
}
