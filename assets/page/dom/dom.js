// The composed tree, read through prototypes: a form's fields can shadow any of its properties by name.
import { measured } from "../snapshot/cache/dependencies.js";
import { closedRoots, internal, metRoots, noteRoot, noted } from "./probe_channel.js";
import { NOTE_OF_EVENT, POINTER } from "../probe/node_flags.js";

const getter = (kind, name) => Function.prototype.call.bind(Object.getOwnPropertyDescriptor(kind.prototype, name).get);
const unbound = (kind, name) => Function.prototype.call.bind(kind.prototype[name]);

export const typeOf = getter(Node, "nodeType");
const firstOf = getter(Node, "firstChild");
const nextOf = getter(Node, "nextSibling");
export const firstElementOf = getter(Element, "firstElementChild");
export const nextElementOf = getter(Element, "nextElementSibling");
export const previousElementOf = getter(Element, "previousElementSibling");
export const textOf = getter(Node, "textContent");
export const tagOf = getter(Element, "localName");
export const attr = unbound(Element, "getAttribute");
export const has = unbound(Element, "hasAttribute");
export const hasAny = unbound(Element, "hasAttributes");
export const attributeNamesOf = unbound(Element, "getAttributeNames");
export const matches = unbound(Element, "matches");
export const within = unbound(Element, "querySelectorAll");
export const firstWithin = unbound(Element, "querySelector");
export const boxOf = unbound(Element, "getBoundingClientRect");
export const boxesOf = unbound(Element, "getClientRects");
export const rootOf = unbound(Node, "getRootNode");
export const animationsOf = unbound(Element, "getAnimations");
export const isConnected = getter(Node, "isConnected");
export const parentElementOf = getter(Node, "parentElement");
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

/** An ARIA state by its property's name, such as "ValueNow". An attribute wins over a custom element's own default. */
export const aria = (element, name) => attr(element, `aria-${name.toLowerCase()}`) ?? internal(element, `aria${name}`);

/** Has the element a listener of its own for any of these bits of probe/node_flags.js? */
export function hears(element, bits = POINTER) {
  if (noted.get(element) & bits) return true;
  return (
    hasAny(element) &&
    attributeNamesOf(element).some((name) => name.startsWith("on") && NOTE_OF_EVENT[name.slice(2)] & bits)
  );
}

export const wordSet = (text) => new Set(text.trim().split(/\s+/));
export const sidesOf = ({ x, y, width, height }) => [x, y, width, height];
export const isPage = (element) => element === document.documentElement || element === document.body;
export const shadowOf = (element) => openRootOf(element) ?? closedRoots.get(element);
// Single spaces are not matched, as most text has no other kind.
export const squash = (text) => text.replace(/[\s\x85]{2,}|[^\S ]|\x85/g, " ").trim();

/** At most `length` units of it. Half of a surrogate pair is no text. */
export const startOf = (text, length) => text.slice(0, text.codePointAt(length - 1) > 0xffff ? length - 1 : length);

const LONGEST_WORD = 100;
/** As in capture/truncation.py. */
export const LONGEST_SECRET = 16000;

let cuts = new Map();
const noteCut = (cut) => void cuts.set(cut.join("…"), cut);

/** Those since the last call, each as what was kept and what followed. The core moves one that parts a secret. */
export function takeCuts() {
  const taken = [...cuts.values()];
  cuts = new Map();
  return taken;
}

/** All page text that the core is sent in part is cut here, if possible before a word or a number in groups. */
export function clip(text, length) {
  if (text.length <= length) return text;
  const floor = Math.max(0, length - LONGEST_WORD);
  let end = length;
  while (end > floor && /[!-~]$|\d\s$/.test(text.slice(Math.max(0, end - 2), end))) end--;
  const kept = startOf(text, end > floor ? end : length).trimEnd();
  measured(noteCut, [kept.toWellFormed(), text.slice(kept.length, kept.length + LONGEST_SECRET).toWellFormed()]);
  return `${kept}…`;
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

/** The element in which a mutation took place. */
export const holderOf = ({ target }) => (typeOf(target) === ELEMENT ? target : (target.host ?? parentOf(target)));

export function nearest(element, test) {
  for (let node = element; node; node = parentOf(node)) if (test(node)) return node;
  return null;
}

/** The element's ancestors below the body, the nearest first. */
export function ancestorsOf(element, most = Infinity) {
  const found = [];
  for (let node = parentOf(element); node && !isPage(node) && found.length < most; node = parentOf(node))
    found.push(node);
  return found;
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

/** What matches any of these in the known roots. A browser rules out one selector far sooner than a list of them. */
export function everywhere(...selectors) {
  return knownRoots().flatMap((root) => {
    const present =
      root === document && selectors.length > 1 ? selectors.filter((one) => document.querySelector(one)) : selectors;
    return present.length ? [...root.querySelectorAll(present.join())] : [];
  });
}

/** For a search of the whole page. A query walks thousands of elements in one go, and they share the answer. */
export function oncePerTask(search) {
  let found = null;
  return () => {
    if (!found) {
      found = search();
      queueMicrotask(() => {
        found = null;
      });
    }
    return found;
  };
}

export function scrolls(element, style = styleOf(element)) {
  const along = (overflow, extent, view) => (overflow === "auto" || overflow === "scroll") && extent > view + 1;
  return {
    x: along(style.overflowX, element.scrollWidth, element.clientWidth),
    y: along(style.overflowY, element.scrollHeight, element.clientHeight),
  };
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
  // The box of a straight line leaves its stroke out.
  if (element instanceof SVGGeometryElement ? width + height > 0 : width > 0 && height > 0) return true;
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
const collected = new FinalizationRegistry((id) => elementsById.get(id)?.deref() || elementsById.delete(id));
let lastId = 0;

export function giveId(element, id) {
  ids.delete(elementsById.get(id)?.deref());
  ids.set(element, id);
  elementsById.set(id, new WeakRef(element));
  collected.register(element, id);
}

/** A number that names this element for life, and then its twin, if it has one. */
export function idOf(element) {
  if (!ids.has(element)) giveId(element, ++lastId);
  return ids.get(element);
}

export function elementOf(id) {
  const element = elementsById.get(id)?.deref();
  if (!element || !isConnected(element) || rootOf(element, { composed: true }) !== document) {
    throw new Refusal("stale_reference");
  }
  return element;
}

const hasTimers = !matchMedia("(scripting: none)").matches;

/** Returns the function that calls it off. In a frame that may run no scripts, `setTimeout` never fires. */
export function later(millis, run) {
  if (hasTimers) return clearTimeout.bind(window, setTimeout(run, millis));
  const timeout = AbortSignal.timeout(Math.max(0, Math.ceil(millis)));
  timeout.addEventListener("abort", run);
  return () => timeout.removeEventListener("abort", run);
}

export const pause = (millis) => new Promise((resolve) => later(millis, resolve));

// A frame that is off screen gets no animation frames.
const LONGEST_FRAME_MILLIS = 50;

export async function nextPaint() {
  await Promise.race([new Promise((resolve) => requestAnimationFrame(resolve)), pause(LONGEST_FRAME_MILLIS)]);
  await pause(0);
}
