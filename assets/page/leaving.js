// Many fields reformat their text only when the focus leaves them, which is after the fill has been read back.
import { clip, focused, isConnected, pause, rootOf } from "./dom.js";
import { lineOf } from "./lines.js";

let last = null;

export function watchLeaving(field) {
  last?.stopper.abort();
  const watched = { field, filled: field.value, stopper: new AbortController(), left: null };
  // `change` comes before `blur`, and a page may reformat at either. What else edits the field is no reformatting.
  const onLeave = (event) => {
    if (!event.isTrusted || event.target !== field) return;
    watched.stopper.abort();
    watched.left = field.value === watched.filled ? pause(0).then(() => field.value) : Promise.resolve(null);
  };
  for (const type of ["change", "blur"]) rootOf(field).addEventListener(type, onLeave, { capture: true, signal: watched.stopper.signal });
  last = watched;
}

/** Null while the last filled field has the focus. Then its text before and after, unless something else has changed it. */
export async function leftField() {
  const { field, filled, left } = last;
  const shown = await left;
  if (focused() === field) return null;
  const stands = isConnected(field) && shown === field.value;
  return { name: clip(lineOf(field).name, 100).toWellFormed(), filled, shown: stands ? shown : filled };
}
