// Tells the core what is typed into fields for passwords, codes and cards, by anyone, so that records can mask it.
import { boxesOf, isPrivate } from "../secrets/secret_fields.js";
import { listen } from "./builtins.js";
import { tellCore } from "./signals.js";

const { HTMLInputElement } = window;
const LONGEST_SECRET = 1000;

/** @param {Event} event */
function onFocusOrInput(event) {
  const field = event.composedPath()[0];
  if (!(field instanceof HTMLInputElement)) return;
  // Asked on focus too, so that a field is known before a "show password" button changes its type.
  if (!isPrivate(field) || event.type !== "input") return;
  const text = boxesOf(field)
    .map((box) => box.value)
    .join("");
  if (text) tellCore("typed", text.slice(0, LONGEST_SECRET));
}

/** @param {Window | ShadowRoot} root The window cannot see into a closed shadow root, so each needs its own listeners. */
export function reportTypedSecrets(root) {
  listen(root, "focusin", onFocusOrInput, true);
  listen(root, "input", onFocusOrInput, true);
}
