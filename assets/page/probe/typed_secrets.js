// Tells the core what is typed into password and one-time-code fields, whoever types it, so that records can mask it.
import { holdsCredential } from "../secrets/secret_fields.js";
import { listen } from "./builtins.js";
import { tellCore } from "./signals.js";

const { HTMLInputElement } = window;
const LONGEST_SECRET = 1000;

/**
 * A code may be spread over boxes of one character each, of which only one says what they are for.
 * @param {HTMLInputElement} field @returns {Iterable<HTMLInputElement>}
 */
function boxesOf(field) {
  if (field.maxLength !== 1) return [field];
  let ancestor = field.parentNode;
  for (let hops = 0; ancestor && hops < 3; hops++) {
    /** @type {NodeListOf<HTMLInputElement>} */
    const boxes = ancestor.querySelectorAll('input[maxlength="1"]');
    if (boxes.length >= 4) return boxes;
    ancestor = ancestor.parentNode;
  }
  return [field];
}

/** @param {Event} event */
function onFocusOrInput(event) {
  const field = event.composedPath()[0];
  if (!(field instanceof HTMLInputElement)) return;
  const boxes = [...boxesOf(field)];
  // Asked on focus too, so that a field is known before a "show password" button changes its type.
  if (!boxes.some(holdsCredential) || event.type !== "input") return;
  const text = boxes.map((box) => box.value).join("");
  if (text) tellCore("typed", text.slice(0, LONGEST_SECRET));
}

/** @param {Window | ShadowRoot} root The window cannot see into a closed shadow root, so each needs its own listeners. */
export function reportTypedSecrets(root) {
  listen(root, "focusin", onFocusOrInput, true);
  listen(root, "input", onFocusOrInput, true);
}
