// Finds the parts of a styled control. Its input may be tiny, transparent or covered, while its face takes the pointer.
import {
  ancestorsOf,
  attr,
  boxOf,
  hasText,
  hears,
  holds,
  isAriaHidden,
  isPage,
  isRendered,
  isShown,
  matches,
  nearest,
  rootOf,
  styleOf,
  withAncestors,
  within,
} from "../dom/dom.js";
import { editors, isEditor, isFunnel } from "./editors.js";
import { labelsOf } from "../aria/accessible_names.js";
import { isAway } from "../dom/offscreen.js";
import { FIELDS, hasControlRole, roleOf } from "../aria/roles.js";
/** @import { AnyElement } from "../dom/dom.js" */

const INPUTS = "input:not([type=hidden]), select, textarea";
const EDITED = `${INPUTS}, [contenteditable]`;
const FACED_TYPES = new Set(["checkbox", "radio", "file", "range"]);
const SMALLEST_FACE = 6;
const TALLEST_FACE = 160;
// The height, in pixels, that a field's frame, label and message may add to it.
const TRIM = 80;

/** The links of an image map. @param {Element & { useMap?: string }} image */
export function areasOf(image) {
  const maps = image.useMap ? [...rootOf(image).querySelectorAll("map")] : [];
  const used = maps.find((map) => `#${map.name}` === image.useMap);
  return used ? [...within(used, "area[href]")] : [];
}

/** Whether it is shrunk or clipped to almost nothing. @param {Element} element */
function isSpeck(element) {
  const { width, height } = boxOf(element);
  const { clip, clipPath } = styleOf(element);
  return width <= 4 || height <= 4 || /^rect\((?:[01]px,? ?){4}\)/.test(clip) || /^inset\((?:50|100)%/.test(clipPath);
}

/** @param {Element} element */
const hidesContent = (element) => styleOf(element).overflow !== "visible" && isSpeck(element);
/** @param {Element} element */
const isSunk = (element) => Number(styleOf(element).zIndex) < 0 && styleOf(element).opacity === "0";

/** Whether the pointer can hit the input itself. @param {Element} input */
export function isBare(input) {
  if (!isRendered(input) || isSpeck(input) || isAway(input)) return false;
  if (withAncestors(input, 1).some(isSunk)) return false;
  return styleOf(input).pointerEvents !== "none" && !ancestorsOf(input, 2).some(hidesContent);
}

/** An input that is kept for a form or a script, while something else is shown to people. @param {Element} input */
export const isSpare = (input) => attr(input, "tabindex") === "-1" || isAriaHidden(input);

/**
 * The label or picture that is listed in the place of a control that is not drawn itself.
 * @param {Element} control @returns {HTMLElement | null}
 */
export function standIn(control) {
  if (control instanceof HTMLAreaElement)
    return [...document.images].find((image) => areasOf(image).includes(control)) ?? null;
  const mayBeReplaced = control instanceof HTMLInputElement && ["checkbox", "radio", "file"].includes(control.type);
  if (!mayBeReplaced || isBare(control)) return null;
  return labelsOf(control).find(isShown) ?? null;
}

/** @param {Element} element */
function mayBeFace(element) {
  const { width, height } = boxOf(element);
  return Math.min(width, height) >= SMALLEST_FACE && !isSpeck(element) && styleOf(element).opacity !== "0";
}

/** The ancestor that is drawn for an input which the pointer cannot hit. @param {HTMLInputElement} input */
function wrapperOf(input) {
  if (!isRendered(input) || isBare(input)) return null;
  // A text field that is put off the screen is a trap for bots.
  if (!FACED_TYPES.has(input.type) && roleOf(input) !== "combobox" && isAway(input)) return null;
  const face = ancestorsOf(input, 4).find(mayBeFace);
  return face && boxOf(face).height <= TALLEST_FACE ? face : null;
}

/** What is painted for a control: mostly the control itself. @param {Element} control @returns {Element} */
export function faceOf(control) {
  if (isFunnel(control)) return /** @type {Element} */ (editors().widgetOf.get(control));
  return standIn(control) ?? (control instanceof HTMLInputElement ? wrapperOf(control) : null) ?? control;
}

/** @param {Element} element */
export const isField = (element) => matches(element, INPUTS) || isEditor(element) || FIELDS.has(roleOf(element));

/** The inputs that a person could use within an element. @param {Element | ShadowRoot} holder */
export function fieldsIn(holder) {
  const found = holder instanceof ShadowRoot ? holder.querySelectorAll(EDITED) : within(holder, EDITED);
  return [...found].filter(
    (one) => isRendered(one) && (matches(one, INPUTS) ? isBare(one) || !isSpare(one) : isEditor(one)),
  );
}

/**
 * Whether `outer` is at most `trim` pixels larger. A field's widget may be of any width.
 * @param {Element} outer @param {Element} inner @param {number} trim
 */
function fits(outer, inner, trim) {
  const big = boxOf(outer);
  const small = boxOf(inner);
  return big.height <= small.height + trim && (trim === TRIM || big.width <= small.width + trim);
}

/**
 * Whether `hit`, which lies over or under the element, is a part of the same widget.
 * @param {AnyElement} element @param {Element} hit
 */
export function isOwnCover(element, hit) {
  const widget = nearest(hit, (node) => holds(node, element));
  if (!widget || isPage(widget)) return false;
  const layers = withAncestors(hit).filter((node) => !holds(node, element));
  /** @param {Element} node */
  const isApart = (node) =>
    styleOf(node).position === "fixed" || hasControlRole(node) || /dialog|alert|menu/.test(roleOf(node));
  if (layers.some(isApart)) return false;
  if (isField(element))
    return fits(widget, faceOf(element), TRIM) && fieldsIn(widget).every((one) => holds(element, one));
  if (element.ownerSVGElement) return holds(element.ownerSVGElement, hit) && !hasControlRole(element);
  const outermost = layers.at(-1);
  if (outermost && hasText(outermost)) return false;
  if (element instanceof HTMLCanvasElement) return fits(widget, element, TRIM / 2);
  if (layers.some((node) => hears(node))) return false;
  if (hasControlRole(element)) return layers.length > 0 && hears(widget) && fits(widget, element, SMALLEST_FACE);
  return withAncestors(widget, 3).some((node) => hears(node));
}
