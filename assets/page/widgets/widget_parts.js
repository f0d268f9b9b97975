// A person uses a widget, not an element. Its face takes the pointer, while its input may be tiny, clear or covered.
import {
  ancestorsOf,
  attr,
  boxOf,
  hears,
  holds,
  isPage,
  isRendered,
  isShown,
  matches,
  nearest,
  rootOf,
  styleOf,
  textOf,
  within,
} from "../dom/dom.js";
import { editors, isEditor, isFunnel } from "./editors.js";
import { labelsOf } from "../aria/accessible_names.js";
import { isAway } from "../dom/offscreen.js";
import { CONTROLS, FIELDS, roleOf } from "../aria/roles.js";

const INPUTS = "input:not([type=hidden]), select, textarea";
const EDITED = `${INPUTS}, [contenteditable]`;
const FACED_TYPES = new Set(["checkbox", "radio", "file", "range"]);
const SMALLEST_FACE = 6;
const TALLEST_FACE = 160;
// What a field's frame, label and message may add to it.
const TRIM = 80;

export function areasOf(image) {
  const maps = image.useMap ? [...rootOf(image).querySelectorAll("map")] : [];
  return [...(maps.find((map) => `#${map.name}` === image.useMap)?.querySelectorAll("area[href]") ?? [])];
}

function isSpeck(element) {
  const [{ width, height }, { clip, clipPath }] = [boxOf(element), styleOf(element)];
  return width <= 4 || height <= 4 || /^rect\((?:[01]px,? ?){4}\)/.test(clip) || /^inset\((?:50|100)%/.test(clipPath);
}

/** Could the pointer find this input itself? */
export function isBare(input) {
  if (!isRendered(input) || isSpeck(input) || isAway(input)) return false;
  const hides = (node) => styleOf(node).overflow !== "visible" && isSpeck(node);
  const isSunk = (node) => styleOf(node).zIndex < 0 && styleOf(node).opacity === "0";
  if ([input, ...ancestorsOf(input, 1)].some(isSunk)) return false;
  return styleOf(input).pointerEvents !== "none" && !ancestorsOf(input, 2).some(hides);
}

/** An input that is kept for a form or a script, while something else is shown to people. */
export const isSpare = (input) => attr(input, "tabindex") === "-1" || attr(input, "aria-hidden") === "true";

/** The label or picture that is listed in the place of a control that is not drawn itself. */
export function standIn(control) {
  if (control instanceof HTMLAreaElement)
    return [...document.images].find((image) => areasOf(image).includes(control)) ?? null;
  if (
    !(control instanceof HTMLInputElement) ||
    !["checkbox", "radio", "file"].includes(control.type) ||
    isBare(control)
  )
    return null;
  return labelsOf(control).find(isShown) ?? null;
}

function wrapperOf(input) {
  // A text field that is put off the screen is a trap.
  if (
    !isRendered(input) ||
    isBare(input) ||
    (!FACED_TYPES.has(input.type) && roleOf(input) !== "combobox" && isAway(input))
  )
    return null;
  const isFace = (node) =>
    boxOf(node).width >= SMALLEST_FACE &&
    boxOf(node).height >= SMALLEST_FACE &&
    !isSpeck(node) &&
    styleOf(node).opacity !== "0";
  const face = ancestorsOf(input, 4).find(isFace);
  return face && boxOf(face).height <= TALLEST_FACE ? face : null;
}

/** What is painted for a control: mostly the control itself. */
export function faceOf(control) {
  if (isFunnel(control)) return editors().widgetOf.get(control);
  return standIn(control) ?? (control instanceof HTMLInputElement ? wrapperOf(control) : null) ?? control;
}

export const isField = (element) => matches(element, INPUTS) || isEditor(element) || FIELDS.has(roleOf(element));

/** The inputs that a person could use within an element. */
export const fieldsIn = (element) =>
  [...(element instanceof ShadowRoot ? element.querySelectorAll(EDITED) : within(element, EDITED))].filter(
    (one) => isRendered(one) && (matches(one, INPUTS) ? isBare(one) || !isSpare(one) : isEditor(one)),
  );

function fits(outer, inner, trim) {
  const [big, small] = [boxOf(outer), boxOf(inner)];
  return big.height <= small.height + trim && (trim === TRIM || big.width <= small.width + trim);
}

/** Is `hit`, which lies over or under the element, a part of the same widget? Any other cover is foreign. */
export function isOwnCover(element, hit) {
  const widget = nearest(hit, (node) => holds(node, element));
  if (!widget || isPage(widget)) return false;
  const layers = [hit, ...ancestorsOf(hit)].filter((node) => !holds(node, element));
  const isApart = (node) =>
    styleOf(node).position === "fixed" || CONTROLS.has(roleOf(node)) || /dialog|alert|menu/.test(roleOf(node));
  if (layers.some(isApart)) return false;
  if (isField(element))
    return fits(widget, faceOf(element), TRIM) && fieldsIn(widget).every((one) => holds(element, one));
  if (element.ownerSVGElement) return holds(element.ownerSVGElement, hit) && !CONTROLS.has(roleOf(element));
  if (layers.length && textOf(layers.at(-1)).trim()) return false;
  if (element instanceof HTMLCanvasElement) return fits(widget, element, TRIM / 2);
  if (layers.some((node) => hears(node))) return false;
  if (CONTROLS.has(roleOf(element))) return layers.length > 0 && hears(widget) && fits(widget, element, SMALLEST_FACE);
  return [widget, ...ancestorsOf(widget, 3)].some((node) => hears(node));
}
