// Many fields reformat their text only when the focus leaves them, which is after the fill has been read back.
import { focused, isConnected, rootOf } from "../dom/dom.js";
import { clip } from "../dom/text.js";
import { nextPaint, pause } from "../dom/timers.js";
import { submitterOf } from "./submission_feedback.js";
import { lineOf } from "../snapshot/lines.js";
import { roleOf } from "../aria/roles.js";

const DATE = /\d[-./]\d+[-./]\d/;

let last = null;

/** A date picker closes first, and writes its field in a later frame. */
async function formatting(text) {
  await (DATE.test(text) ? nextPaint().then(nextPaint) : pause(0));
}

export function watchLeaving(field) {
  last?.stopper.abort();
  const watched = { field, filled: field.value, stopper: new AbortController(), left: null, isSubmitted: false };
  // `change` comes before `blur`, and a page may reformat at either. What else edits the field is no reformatting.
  const onLeave = (event) => {
    if (!event.isTrusted || event.target !== field) return;
    watched.stopper.abort();
    // A picker may read its field at a press elsewhere, before the focus goes. A press on a submit button edits nothing.
    const isUnedited = field.value === watched.filled || watched.isSubmitted;
    watched.left = isUnedited ? formatting(watched.filled).then(() => field.value) : null;
  };
  const onPress = (event) => {
    watched.isSubmitted = field.value === watched.filled && submitterOf(event.composedPath()[0]).kind === "form";
  };
  const options = { capture: true, signal: watched.stopper.signal };
  for (const type of ["change", "blur"]) rootOf(field).addEventListener(type, onLeave, options);
  addEventListener("pointerdown", onPress, options);
  last = watched;
}

/** A search box forgets its text, and a field for tags or new entries hands it on. */
function isMeantToEmpty(field, text) {
  const isHandedOn = () => document.body.innerText.split(/[\n\t×✕]/).some((line) => line.trim() === text);
  return /^(?:search|combo)box$/.test(roleOf(field)) || isHandedOn();
}

/** The last filled field's text before and after the focus left it, if that changed it and nothing else has since. */
export async function leftField() {
  const { field, filled, left } = last;
  const shown = await left;
  if (shown === filled || shown !== field.value || focused() === field || !isConnected(field)) return null;
  if (!shown && isMeantToEmpty(field, filled)) return null;
  return { name: clip(lineOf(field).name, 100).toWellFormed(), filled, shown: shown.toWellFormed() };
}
