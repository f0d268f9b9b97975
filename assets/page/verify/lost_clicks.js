// A browser sends a click only if the press and the release land on the same element. This tells when a button got none.
import { boxOf, elementAt, holds, isConnected, isShown, nearest } from "../dom/dom.js";
import { nameOf } from "../aria/accessible_names.js";
import { detailsOf, roleOf } from "../aria/roles.js";

const WORKED_BY_CLICK = /^(?:button|link|menuitem)$/;

const lookOf = (element) =>
  [roleOf(element), nameOf(element, roleOf(element)), ...detailsOf(element, roleOf(element), false).states].join();

function liesAt(element, { clientX, clientY }) {
  const { left, right, top, bottom } = boxOf(element);
  return clientX >= left && clientX <= right && clientY >= top && clientY <= bottom;
}

export class Press {
  constructor(target) {
    this.target = target;
    this.look = WORKED_BY_CLICK.test(roleOf(target)) ? lookOf(target) : null;
    this.displaced = false;
    this.unclicked = null;
  }

  hear(event) {
    if (this.look === null || this.isDecided || event.button !== 0) return;
    if (event.type === "pointerup") this.onRelease(event);
    if (event.type !== "click") return;
    const isButton = (node) => node instanceof Element && lookOf(node) === this.look;
    if (!this.displaced || event.composedPath().some(isButton)) this.unclicked = null;
    this.isDecided = true; // By the first click of several.
  }

  /** A menu that opens or closes at the press has worked. A button that is as it was, but drawn anew or elsewhere, has not. */
  onRelease(event) {
    const { target, look } = this;
    const hit = elementAt(event.clientX, event.clientY);
    const isAsBefore = isConnected(target) && isShown(target) && lookOf(target) === look;
    const twin = isConnected(target) ? null : nearest(hit, (node) => lookOf(node) === look);
    const isUnder = isAsBefore && holds(target, hit);
    this.displaced = twin !== null || (isAsBefore && !isUnder && !liesAt(target, event));
    // One that stayed may still get no click, if the part that was pressed is gone. A page may answer a touch without one.
    if (this.displaced || (isUnder && event.pointerType === "mouse")) this.unclicked = twin ?? target;
  }

  /** An item that goes or changes at the release has worked, though it got no click. */
  get isLost() {
    const button = this.unclicked;
    return button !== null && isConnected(button) && isShown(button) && lookOf(button) === this.look;
  }
}
