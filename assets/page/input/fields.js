// Form fields: which one an element stands for, what kind it is and what it holds. Also sets pickers and sliders.
import {
  aria,
  eachChild,
  hasText,
  hears,
  inheritedAttr,
  isElement,
  isPage,
  isTextNode,
  matches,
  nearest,
  styleOf,
  tagOf,
} from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { isFrame } from "../dom/frame.js";
import { Refusal } from "../dom/refusal.js";
import { wordSet } from "../dom/text.js";
import { concealed } from "../secrets/conceal.js";
import { editors, isEditor, isFunnel, isTerminal } from "../widgets/editors.js";
import { isUnread } from "../aria/accessible_names.js";
import { CONTROLS, PICKED_TYPES, hasControlRole, isDisabled, isReadOnly, roleOf, valueOf } from "../aria/roles.js";
import { isSecret } from "../secrets/secret_fields.js";
import { fieldsIn, isBare } from "../widgets/widget_parts.js";
/** @import { AnyElement } from "../dom/dom.js" */

/**
 * An input, a text area or an editor. Only its kind says which of an input's properties it really has.
 * @typedef {HTMLInputElement & {
 *   editContext?: { text: string, updateSelection(start: number, end: number): void } | null
 * }} Field
 */
/** @typedef {"line" | "lines" | "number" | "picked" | "rich" | "code" | "terminal"} FieldKind */

const LINE_TYPES = wordSet("text search email url tel password");

/**
 * A label stands for its control, an editor's text for its input, and a wrapper for the one field inside.
 * @param {AnyElement} element @returns {Element}
 */
export function controlOf(element) {
  if (element instanceof HTMLLabelElement) return element.control ?? element;
  if (element.isContentEditable === true) return nearest(element, isEditor) ?? element;
  const role = roleOf(element);
  // The other roles that end in "box" may wrap the real input.
  const standsForItself = role === "checkbox" || (CONTROLS.has(role) && !role.endsWith("box"));
  if (standsForItself || matches(element, "input, textarea, select")) return element;
  const { funnelOf } = editors();
  const editor = nearest(element, (node) => funnelOf.has(node));
  if (editor) return /** @type {Element} */ (funnelOf.get(editor));
  const inner = /^(?:combo|text|search)box$/.test(role) ? fieldsIn(element) : [];
  return inner.length === 1 ? inner[0] : element;
}

/** Like `controlOf`, but for text any element will do that has just one field inside. @param {Element} element */
function fieldOf(element) {
  const control = controlOf(element);
  if (control !== element || isPage(element) || kindOf(element)) return control;
  const inner = fieldsIn(element.shadowRoot ?? element);
  return inner.length === 1 ? inner[0] : element;
}

/** @param {Element} field @returns {FieldKind | null} */
export function kindOf(field) {
  if (isFunnel(field)) return isTerminal(field) ? "terminal" : "code";
  if (isEditor(field)) return "rich";
  if (field instanceof HTMLTextAreaElement) return "lines";
  if (!(field instanceof HTMLInputElement)) return null;
  if (field.type === "number") return "number";
  if (LINE_TYPES.has(field.type)) return "line";
  return PICKED_TYPES.has(field.type) ? "picked" : null;
}

/** @param {Element} field */
export const takesText = (field) => ![null, "picked"].includes(kindOf(field)) && !isReadOnly(field);

/** @param {Element} element */
export function requireEnabled(element) {
  if (isDisabled(element)) throw new Refusal("element_disabled");
}

/** By the language that the page states for the field. Empty if it states none. @param {Element} field */
function decimalSignOf(field) {
  const language = inheritedAttr(field, "lang");
  if (!language) return "";
  try {
    return (0.5).toLocaleString(language).match(/[.,]/)?.[0] ?? "";
  } catch {
    return ""; // The language tag is malformed.
  }
}

/**
 * The texts of the text nodes in an element.
 * @param {Element} element @param {(element: Element) => boolean} skips @param {string[]} runs
 */
export function runsIn(element, skips = () => false, runs = []) {
  if (isUnread(element) || tagOf(element) === "textarea" || skips(element)) return runs;
  eachChild(element, (node) => {
    if (isElement(node)) runsIn(node, skips, runs);
    else if (isTextNode(node) && hasText(node)) runs.push(node.data);
  });
  return runs;
}

/** `completes` says that the field may have completed the text by itself. @param {Element} field */
export function readField(field) {
  const value = (kindOf(field) && valueOf(field, "textbox")) || "";
  const { selectionStart, selectionEnd } = /** @type {Field} */ (field);
  const selectsRest = selectionEnd === value.length && selectionStart !== selectionEnd;
  const completes = selectsRest || /inline|both/.test(aria(field, "AutoComplete") ?? "");
  return { value, secret: isSecret(field), concealed: concealed.has(field), completes };
}

/** Sends the events by which a page hears of a new value. @param {Element} field */
export function announce(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

/** @param {Element & { value: string }} field @param {string} value */
export function setValue(field, value) {
  field.value = value;
  announce(field);
}

/**
 * A value is tried on a copy, so that a bad one never touches the field.
 * @param {HTMLInputElement} field @param {string} value
 */
const copyWith = (field, value) => Object.assign(/** @type {HTMLInputElement} */ (field.cloneNode()), { value });

/**
 * Given a bad value, a slider takes the nearest good one, a colour turns black, and the others empty.
 * @param {HTMLInputElement} copy @param {string} value
 */
function hasTaken(copy, value) {
  if (copy.type === "range") return Number(copy.value) === Number(value) && value.trim() !== "";
  if (copy.type === "color") return /^#[0-9a-f]{6}$/i.test(value);
  return value === "" || copy.value !== "";
}

export const fieldMethods = {
  /** @param {{ element: Element }} request */
  control: ({ element }) => idOf(controlOf(element)),
  /** @param {{ element: Element }} request */
  requireEnabled: ({ element }) => requireEnabled(element),
  /** @param {{ element: Element }} request */
  fieldText: ({ element }) => readField(element),
  /** @param {{ element: HTMLInputElement, value: string }} request */
  setValue: ({ element, value }) => setValue(element, value),

  /**
   * Describes the field that an element stands for. A read-only one is not refused yet, as the focus may unlock it.
   * @param {{ element: Element, anyKind?: boolean }} request With `anyKind`, it need only take keys.
   */
  field({ element, anyKind }) {
    if (isFrame(element)) return { frame: true };
    const field = fieldOf(element);
    requireEnabled(field);
    // A grid's cell or a canvas takes keys too. On a button they would press it.
    const takesKeys = anyKind && !isPage(field) && (!hasControlRole(field) || roleOf(field) === "canvas");
    const kind = kindOf(field) ?? (takesKeys ? "keys" : null);
    if (!kind) throw new Refusal(anyKind !== undefined && isPage(field) ? "nothing_focused" : "element_not_editable");
    return {
      id: idOf(field),
      kind,
      decimalSign: kind === "number" ? "." : decimalSignOf(field),
      exact: kind === "code" || (kind === "rich" && /mono/i.test(styleOf(field).fontFamily)),
      opensOnClick: isReadOnly(field) && hears(field),
      command: /^(?:Mac|iP)/.test(navigator.platform) ? "Meta" : "Control",
    };
  },

  /**
   * The value as the browser would write it in this picker.
   * @param {{ element: HTMLInputElement, value: string }} request
   */
  normalValue({ element, value }) {
    const copy = copyWith(element, value);
    if (hasTaken(copy, value)) return copy.value;
    const { type, min, max, step } = element;
    throw new Refusal("invalid_value", { type, min, max, step });
  },

  /**
   * A slider that is drawn by script may pass its value on only after a key or a drag. So this brings it within a step
   * of `value`, and names the key for the last step.
   * @param {{ element: HTMLInputElement, value: string }} request
   */
  approachValue({ element: field, value }) {
    if (field.type !== "range" || field.step === "any" || field.value === value || isBare(field)) return null;
    const near = copyWith(field, value);
    near.stepDown();
    const isLowest = near.value === value;
    if (isLowest) near.stepUp();
    if (near.value !== field.value) setValue(field, near.value);
    return isLowest ? "ArrowDown" : "ArrowUp";
  },
};
