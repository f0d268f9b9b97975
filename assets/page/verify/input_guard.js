// Stops an agent's input that is about to land on something other than its target, as when the page has just moved.
import { elementAt } from "../dom/dom.js";
import { reach } from "../input/aim.js";
import { hasFocus } from "../input/typing.js";

/**
 * With "pointer" or "text", such input must land on the target. With "keys", this frame takes no text at all.
 * @typedef {"pointer" | "text" | "keys" | null} GuardKind
 */

export const PRESS_EVENTS = [
  "pointerdown",
  "mousedown",
  "pointerup",
  "mouseup",
  "click",
  "auxclick",
  "dblclick",
  "contextmenu",
];
export const TEXT_EVENTS = ["keydown", "keypress", "beforeinput"];

export class InputGuard {
  /** Some input was stopped. */
  missed = false;
  /** The first event of a click decides for all the rest. */
  isClickDecided = false;

  /** @param {GuardKind} kind @param {Element | null} target */
  constructor(kind, target) {
    this.kind = kind;
    this.target = target;
  }

  /** @param {Event & Partial<KeyboardEvent>} event */
  isStray(event) {
    if (event.key === "Unidentified") return false;
    if (TEXT_EVENTS.includes(event.type))
      return this.kind === "keys" || (this.kind === "text" && !hasFocus(this.target));
    if (this.kind !== "pointer" || !PRESS_EVENTS.includes(event.type)) return false;
    if (this.isClickDecided) return this.missed;
    this.isClickDecided = true;
    const { clientX, clientY } = /** @type {MouseEvent} */ (event);
    return reach(/** @type {Element} */ (this.target), elementAt(clientX, clientY)) === null;
  }

  /** Returns whether it stopped the event. @param {Event} event */
  stops(event) {
    if (!this.isStray(event)) return false;
    this.missed = true;
    event.preventDefault();
    event.stopImmediatePropagation();
    return true;
  }

  /** Stops the rest of a click, between its press and its release. */
  stopClick() {
    this.kind = "pointer";
    this.isClickDecided = true;
    this.missed = true;
  }
}
