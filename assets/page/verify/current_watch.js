// Holds the watch of the action that is under way in this frame, and answers the core's requests that need it.
import { focused } from "../dom/dom.js";
import { frames } from "../dom/frame.js";
import { readField } from "../input/fields.js";
import { enterField, hasFocus, hearsOnlyPastes, letHandlersRun, select } from "../input/typing.js";
import { conceal } from "../secrets/conceal.js";
import { noteAgentsEntry } from "../secrets/entries.js";
import { boxesOf } from "../secrets/secret_fields.js";
import { watchLeaving } from "./blur_changes.js";
import { feedback } from "./submission_feedback.js";
import { Watch } from "./watch.js";
/** @import { Field } from "../input/fields.js" */
/** @import { WatchOptions } from "./watch.js" */

/** @type {Watch | null} */
let watch = null;

/** For the requests that the core makes only during an action on a field. */
const fieldWatch = () => /** @type {Watch & { target: Field }} */ (watch);

export function unguard() {
  if (watch) watch.guard.kind = null;
}

export const watchMethods = {
  unguard,
  stopClick: () => /** @type {Watch} */ (watch).guard.stopClick(),
  creditRedraws: () => watch?.creditRedraws() ?? false,

  /** @param {WatchOptions} request */
  arm(request) {
    watch?.end();
    watch = new Watch(request);
    return { frames: frames(), submitter: watch.submitter };
  },

  disarm() {
    watch?.end();
    watch = null;
  },

  /**
   * @param {{ millis: number, adopt?: boolean }} request With `adopt`, a dialog was open, so no watch could be armed.
   */
  look({ millis, adopt }) {
    if (adopt) watch ??= new Watch({ action: "dialog" });
    return watch?.look(millis);
  },

  /**
   * A document with no watch is new. With `whole`, all of it is the page's answer.
   * @param {{ whole: boolean, sent: boolean }} request
   */
  feedback({ whole, sent }) {
    const found = watch ? watch.feedback(sent) : feedback(whole ? null : [], null);
    return { ...found, frames: frames() };
  },

  /** Only the first key must land on the target, as later ones follow the focus. Returns whether it was stopped. */
  async afterKey() {
    unguard();
    await letHandlersRun();
    return Boolean(watch?.guard.missed);
  },

  /** @param {{ element: Field, shown: string }} request */
  conceal({ element, shown }) {
    for (const box of boxesOf(element)) conceal(box, shown);
    fieldWatch().concealsAs = shown;
  },

  /** @param {{ element: Field, all: boolean, fills?: boolean }} request */
  enterField({ element, all, fills }) {
    fieldWatch().offersPaste = fills && hearsOnlyPastes(element);
    if (all || !element.value) noteAgentsEntry(element);
    return enterField(element, all);
  },

  /** Reads a fill back. */
  filledText() {
    const field = fieldWatch().target;
    // An editor that has rebuilt its blocks may leave the caret anywhere.
    if (field.isContentEditable && hasFocus(field)) select(field, false);
    // A page may swap a field for a new one as it is filled. Then the one with the focus holds the text.
    const now = focused();
    const holder = !field.isConnected && now?.localName === field.localName ? now : field;
    watchLeaving(field);
    return [{ ...readField(holder), connected: field.isConnected }];
  },

  /** Reads typed text back, from each field that got some. */
  typedText() {
    const { target, typedInto } = fieldWatch();
    watchLeaving(target);
    return [...new Set([target, ...typedInto])].map(readField);
  },
};
