// The composed tree, read through prototypes: a form's fields can shadow any of its properties by name.
import { closedRoots, metRoots, noteRoot } from "./link.js";

const getter = (kind, name) => Function.prototype.call.bind(Object.getOwnPropertyDescriptor(kind.prototype, name).get);
const unbound = (kind, name) => Function.prototype.call.bind(kind.prototype[name]);

export const typeOf = getter(Node, "nodeType");
export const firstOf = getter(Node, "firstChild");
export const nextOf = getter(Node, "nextSibling");
export const firstElementOf = getter(Element, "firstElementChild");
export const textOf = getter(Node, "textContent");
export const tagOf = getter(Element, "localName");
export const attr = unbound(Element, "getAttribute");
export const has = unbound(Element, "hasAttribute");
export const hasAny = unbound(Element, "hasAttributes");
export const matches = unbound(Element, "matches");
export const boxOf = unbound(Element, "getBoundingClientRect");
export const boxesOf = unbound(Element, "getClientRects");
export const rootOf = unbound(Node, "getRootNode");
export const animationsOf = unbound(Element, "getAnimations");
export const isConnected = getter(Node, "isConnected");
const parentNodeOf = getter(Node, "parentNode");
const openRootOf = getter(Element, "shadowRoot");
const checkVisibility = unbound(Element, "checkVisibility");

export const ELEMENT = 1;
export const TEXT = 3;

export class Refusal extends Error {
  constructor(code, details = {}) {
    super(code);
    this.details = details;
  }
}

export const shadowOf = (element) => openRootOf(element) ?? closedRoots.get(element);
// Single spaces are not matched, as most text has no other kind.
export const squash = (text) => text.replace(/[\s\x85]{2,}|[^\S ]|\x85/g, " ").trim();
export const quoted = (text) => JSON.stringify(text.toWellFormed());

const LONGEST_WORD = 100;

/** A part of a secret or of a number in groups could not be masked, so the cut comes before the word or number. */
export function clip(text, length) {
  if (text.length <= length) return text;
  const floor = Math.max(0, length - LONGEST_WORD);
  let end = length;
  while (end > floor && /[!-~]$|\d\s$/.test(text.slice(Math.max(0, end - 2), end))) end--;
  return `${text.slice(0, end > floor ? end : length).trimEnd()}…`;
}

const styles = new WeakMap();

/** A computed style is live, and making one costs more than reading it. */
export function styleOf(element) {
  let style = styles.get(element);
  if (!style) {
    style = getComputedStyle(element);
    styles.set(element, style);
  }
  return style;
}

export function eachChild(element, visit) {
  const assigned = element instanceof HTMLSlotElement && element.assignedNodes();
  if (assigned?.length) for (const node of assigned) visit(node);
  else for (let node = firstOf(shadowOf(element) ?? element); node; node = nextOf(node)) visit(node);
}

/** The element that a node is drawn in: its slot, its parent, or its root's host. */
export function parentOf(node) {
  const parent = parentNodeOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!parent || typeOf(parent) !== ELEMENT) return null;
  const slots = shadowOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

export function nearest(element, test) {
  for (let node = element; node; node = parentOf(node)) if (test(node)) return node;
  return null;
}

export const holds = (outer, inner) => nearest(inner, (node) => node === outer) !== null;

/** The document and every shadow root in it. */
export function allRoots() {
  const roots = [document];
  for (const root of roots) {
    for (const element of root.querySelectorAll("*")) {
      const shadow = shadowOf(element);
      if (shadow) roots.push(shadow);
    }
  }
  roots.forEach(noteRoot);
  return roots;
}

/** The same without a search, as far as the probe, a walk or an earlier search has met them. */
export function knownRoots() {
  const roots = [...metRoots].map((kept) => kept.deref() ?? void metRoots.delete(kept));
  return roots.includes(document) ? roots.filter((root) => root && isConnected(root)) : allRoots();
}

const FULLY = { visibilityProperty: true, opacityProperty: true };
export const isPainted = (element) => checkVisibility(element, FULLY);

export function isRendered(element) {
  if (checkVisibility(element, { visibilityProperty: true })) return true;
  const parent = getComputedStyle(element).display === "contents" && parentOf(element);
  return Boolean(parent) && isRendered(parent);
}

export function isShown(element) {
  if (!isRendered(element)) return false;
  const { width, height } = boxOf(element);
  if (width > 0 && height > 0) return true;
  if (getComputedStyle(element).overflow !== "visible") return false;
  // An element with no box of its own shows through what it holds.
  let shown = false;
  eachChild(element, (node) => {
    shown ||= typeOf(node) === ELEMENT ? isShown(node) : typeOf(node) === TEXT && node.data.trim() !== "";
  });
  return shown;
}

export function focused() {
  let element = document.activeElement;
  while (element && shadowOf(element)?.activeElement) element = shadowOf(element).activeElement;
  return element;
}

export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const inner = element && shadowOf(element)?.elementFromPoint(x, y);
    if (!inner || inner === element || rootOf(inner) !== shadowOf(element)) return element;
    element = inner;
  }
}

const ids = new WeakMap();
const elementsById = new Map();
const collected = new FinalizationRegistry((id) => elementsById.delete(id));
let lastId = 0;

/** A number that names this element for life. */
export function idOf(element) {
  if (!ids.has(element)) {
    ids.set(element, ++lastId);
    elementsById.set(lastId, new WeakRef(element));
    collected.register(element, lastId);
  }
  return ids.get(element);
}

export function elementOf(id) {
  const element = elementsById.get(id)?.deref();
  if (!element || !isConnected(element) || rootOf(element, { composed: true }) !== document) {
    throw new Refusal("stale_reference");
  }
  return element;
}

export const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));

// A frame that is off screen gets no animation frames.
const LONGEST_FRAME_MILLIS = 50;

export async function nextFrame() {
  await Promise.race([new Promise((resolve) => requestAnimationFrame(resolve)), pause(LONGEST_FRAME_MILLIS)]);
  await pause(0);
}
