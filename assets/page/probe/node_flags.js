// The flags that the probe sets on a node, as bits. Both the probe and the library load this module.

// The node has a listener for such events.
export const POINTER = 1;
export const HOVER = 2;
export const COPY = 4;
export const CUT = 8;
export const PASTE = 16;
export const TYPING = 32;
export const DROP = 64;
/** A framework's root listens for every event that there is, which says nothing of what it holds. */
export const EVERYTHING = 128;
/** The element has ElementInternals. */
export const INTERNALS = 256;
/** The node is a shadow root. */
export const ROOT = 512;
/** An agent's script is about to click or submit this element. This flag is sent, but never stored. */
export const ACTIVATED = 1024;

/** The flag for a listener, by its event's type. @type {Record<string, number>} */
export const FLAG_OF_EVENT = {
  // @ts-expect-error: this sets the prototype, and is no entry.
  __proto__: null,
  click: POINTER,
  dblclick: POINTER,
  mousedown: POINTER,
  mouseup: POINTER,
  pointerdown: POINTER,
  pointerup: POINTER,
  mouseenter: HOVER,
  mouseover: HOVER,
  pointerenter: HOVER,
  copy: COPY,
  cut: CUT,
  paste: PASTE,
  input: TYPING,
  keyup: TYPING,
  drop: DROP,
  ratechange: EVERYTHING,
};
