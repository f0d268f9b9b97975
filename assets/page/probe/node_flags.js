// What the probe notes of a node, as bits. Both worlds load this module.

export const POINTER = 1;
export const HOVER = 2;
export const COPY = 4;
export const CUT = 8;
export const PASTE = 16;
export const TYPING = 32;
export const DROP = 64;
/** A framework's root listens for every event that there is, which says nothing of what it holds. */
export const EVERYTHING = 128;
export const INTERNALS = 256;
export const ROOT = 512;
/** Never kept: an agent's script is about to click or submit this element. */
export const ACTIVATED = 1024;

export const NOTE_OF_EVENT = {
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
