// Tells the core what is typed into password and one-time-code fields, whoever types it, so that records can mask it.
import { holdsCredential } from "../secrets/secret_fields.js";
import { signal } from "./signals.js";

const { HTMLInputElement } = window;
const LONGEST_SECRET = 1000;

// A code may be spread over boxes of one character each, of which only one says what they are for.
function boxesOf(field) {
  for (let up = field.parentNode, hops = 0; field.maxLength === 1 && up && hops < 3; up = up.parentNode, hops++) {
    const boxes = up.querySelectorAll('input[maxlength="1"]');
    if (boxes.length >= 4) return boxes;
  }
  return [field];
}

export function onTyping(event) {
  const field = event.composedPath()[0];
  if (!(field instanceof HTMLInputElement)) return;
  const boxes = [...boxesOf(field)];
  // Asked at each event, so that a field is known before a "show password" button changes its type.
  if (!boxes.some(holdsCredential) || event.type !== "input") return;
  const text = boxes.map((box) => box.value).join("");
  if (text) signal("typed", text.slice(0, LONGEST_SECRET));
}
