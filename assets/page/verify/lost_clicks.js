// Tells when a button got no click. A browser sends one only if the press and the release land on the same element.
import { boxOf, elementAt, holds, isConnected, isShown, nearest } from "../dom/dom.js";
import { isInBox } from "../dom/boxes.js";
import { nameOf } from "../aria/accessible_names.js";
import { detailsOf, roleOf } from "../aria/roles.js";

const WORKED_BY_CLICK = /^(?:button|link|menuitem)$/;

/** Its role, name and states, as text to compare. @param {Element} element */
const lookOf = (element) =>
  [roleOf(element), nameOf(element), ...detailsOf(element, roleOf(element), false).states].join();

export class LostClickDetector {
  /** Between the press and the release, the page drew the button anew or moved it. */
  isDisplaced = false;
  /** The button, from a release until its click comes. @type {Element | null} */
  unclicked = null;
  /** The first click of several decides. */
  isDecided = false;

  /** @param {Element} target */
  constructor(target) {
    this.target = target;
    this.look = WORKED_BY_CLICK.test(roleOf(target)) ? lookOf(target) : null;
  }

  /** @param {PointerEvent} event */
  hear(event) {
    if (this.look === null || this.isDecided || event.button !== 0) return;
    if (event.type === "pointerup") this.onRelease(event);
    if (event.type !== "click") return;
    /** @param {EventTarget} node */
    const isButton = (node) => node instanceof Element && lookOf(node) === this.look;
    if (!this.isDisplaced || event.composedPath().some(isButton)) this.unclicked = null;
    this.isDecided = true;
  }

  /**
   * A button that changed at the press or the release has worked, as one that opens a menu does.
   * @param {Element} button
   */
  isUnchanged(button) {
    return isConnected(button) && isShown(button) && lookOf(button) === this.look;
  }

  /** @param {PointerEvent} event */
  onRelease(event) {
    const { target } = this;
    const { clientX: x, clientY: y } = event;
    const hit = elementAt(x, y);
    const isAsBefore = this.isUnchanged(target);
    const replacement = isConnected(target) ? null : nearest(hit, (node) => lookOf(node) === this.look);
    const isUnderPointer = isAsBefore && holds(target, hit);
    this.isDisplaced = replacement !== null || (isAsBefore && !isUnderPointer && !isInBox(boxOf(target), x, y));
    // A button that stayed still gets no click if the part that was pressed is gone. A touch may work without a click.
    if (this.isDisplaced || (isUnderPointer && event.pointerType === "mouse")) this.unclicked = replacement ?? target;
  }

  get isLost() {
    return this.unclicked !== null && this.isUnchanged(this.unclicked);
  }
}
