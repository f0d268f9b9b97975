// Notices when a field changes its text as the focus leaves it, which is after the fill has been read back.
// horizon/_steps/actions/blur_check.py judges whether the new text means the same.
import { focused, isConnected, rootOf, targetOf } from "../dom/dom.js";
import { clip } from "../dom/text.js";
import { nextPaint, pause } from "../dom/timers.js";
import { submitterOf } from "./submission_feedback.js";
import { lineOf } from "../snapshot/lines.js";
import { roleOf } from "../aria/roles.js";
/** @import { Field } from "../input/fields.js" */

/**
 * @typedef {object} FilledField
 * @property {Field} field
 * @property {string} filled Its text after the fill.
 * @property {Promise<string>} [left] Its text after the focus left it.
 * @property {AbortController} stopper
 */

// Only says how long to wait, so it may match more than dates.
const MAYBE_DATE = /\d[-./]\d+[-./]\d/;

/** @type {FilledField} */
let last;

/**
 * Waits for the page to reformat a text. A date picker closes first, and writes its field a paint later.
 * @param {string} text
 */
async function reformatting(text) {
  await (MAYBE_DATE.test(text) ? nextPaint().then(nextPaint) : pause(0));
}

/** @param {Field} field */
export function watchLeaving(field) {
  last?.stopper.abort();
  const filled = field.value;
  /** @type {FilledField} */
  const watched = { field, filled, stopper: new AbortController() };
  let isSubmitted = false;
  /** A picker may rewrite its field at a press elsewhere, before the focus goes. @param {Event} event */
  const onPress = (event) => {
    isSubmitted = field.value === filled && submitterOf(targetOf(event)).kind === "form";
  };
  /** @param {Event} event */
  const onLeave = (event) => {
    if (!event.isTrusted || event.target !== field) return;
    watched.stopper.abort();
    // An earlier change is an edit, as by a stepper button, unless it came from a press on a submit button.
    if (field.value === filled || isSubmitted) watched.left = reformatting(filled).then(() => field.value);
  };
  const options = { capture: true, signal: watched.stopper.signal };
  // `change` comes before `blur`, and a page may reformat at either.
  for (const type of ["change", "blur"]) rootOf(field).addEventListener(type, onLeave, options);
  addEventListener("pointerdown", onPress, options);
  last = watched;
}

/**
 * A search box forgets its text, and a field for tags or new entries moves it into the page.
 * @param {Element} field @param {string} text
 */
function isMeantToEmpty(field, text) {
  if (/^(?:search|combo)box$/.test(roleOf(field))) return true;
  return document.body.innerText.split(/[\n\t×✕]/).some((line) => line.trim() === text);
}

/** The last filled field's text before and after the focus left it, if that changed it and nothing else has since. */
export async function leftField() {
  const { field, filled, left } = last;
  const shown = await left;
  if (shown === filled || shown !== field.value || focused() === field || !isConnected(field)) return null;
  if (!shown && isMeantToEmpty(field, filled)) return null;
  return { name: clip(lineOf(field).name, 100).toWellFormed(), filled, shown: shown.toWellFormed() };
}
