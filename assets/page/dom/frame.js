// Facts about this frame as a whole: which document it holds, its title, and the frames inside it.
import { elementAt, everywhere, focused, isShown, matches } from "./dom.js";
import { idOf } from "./element_ids.js";
import { Refusal } from "./refusal.js";
import { clip } from "./text.js";

/** Tells this document from the next one in the same frame. */
export const DOCUMENT_ID = crypto.getRandomValues(new Uint32Array(2)).join("-");

/** The ids of the frames that are shown in this one. */
export const frames = () => everywhere("iframe", "frame").filter(isShown).map(idOf);
export const title = () => clip(document.title, 500).toWellFormed();
/** @param {Element} element */
export const isFrame = (element) => matches(element, "iframe, frame");

/** If it is a frame, the core goes on searching inside. @param {Element} element */
const hitOf = (element) => (isFrame(element) ? { frame: idOf(element) } : { id: idOf(element) });

export const focusHolder = () => focused() ?? document.documentElement;

/** @param {{ x: number, y: number }} point */
export function requireElementAt({ x, y }) {
  const element = elementAt(x, y);
  if (!element) throw new Refusal("outside_viewport");
  return element;
}

export const frameMethods = {
  identify: () => ({ title: title(), parsed: document.readyState !== "loading" }),
  origin: () => self.origin,
  whereabouts: () => ({ origin: self.origin, frames: frames() }),
  body: () => idOf(document.body ?? document.documentElement),
  focusHolder: () => hitOf(focusHolder()),
  /** @param {{ x: number, y: number }} point */
  at: (point) => hitOf(requireElementAt(point)),
};
