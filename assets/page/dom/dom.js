// Reads the tree as it is drawn, through shadow roots and slots.
// Properties are read through the prototypes, because a form's fields shadow its properties by name.
import { closedRoots, internal, metRoots, noteRoot, noted } from "./probe_channel.js";
import { FLAG_OF_EVENT, POINTER } from "../probe/node_flags.js";

/** @typedef {Document | ShadowRoot} Root */
/**
 * An element, with the properties that only some kinds have. Every `Element` is one, so it needs no cast.
 * @typedef {Element & Partial<
 *   Pick<HTMLElement, "innerText" | "isContentEditable" | "tabIndex"> &
 *   Pick<HTMLInputElement, "type" | "value" | "readOnly" | "required" | "multiple" | "labels" | "list"> &
 *   Pick<HTMLLabelElement, "control"> &
 *   Pick<HTMLDetailsElement, "open"> &
 *   Pick<HTMLMediaElement, "paused" | "src"> &
 *   Pick<SVGElement, "ownerSVGElement"> &
 *   { editContext: { text: string } | null }
 * >} AnyElement
 */

/** Makes a method take its `this` as the first argument. Its callers state the type. @param {unknown} method */
const withReceiver = (method) => /** @type {never} */ (Function.prototype.call.bind(/** @type {Function} */ (method)));
/** @type {<T, K extends keyof T>(kind: { prototype: T }, name: K) => (self: T) => T[K]} */
const getter = (kind, name) => withReceiver(Object.getOwnPropertyDescriptor(kind.prototype, name)?.get);
/**
 * @type {<T, K extends keyof T>(kind: { prototype: T }, name: K) =>
 *   T[K] extends (...args: infer A) => infer R ? (self: T, ...args: A) => R : never}
 */
const unbound = (kind, name) => withReceiver(kind.prototype[name]);

const typeOf = getter(Node, "nodeType");
const firstOf = getter(Node, "firstChild");
const nextOf = getter(Node, "nextSibling");
export const firstElementOf = getter(Element, "firstElementChild");
export const childrenOf = getter(Element, "children");
export const nextElementOf = getter(Element, "nextElementSibling");
export const previousElementOf = getter(Element, "previousElementSibling");
export const textOf = /** @type {(node: Node) => string} */ (getter(Node, "textContent"));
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
/** Of a node that is in the page. */
export const rootOf = /** @type {(node: Node, options?: GetRootNodeOptions) => Root & { host?: Element }} */ (
  unbound(Node, "getRootNode")
);
export const animationsOf = unbound(Element, "getAnimations");
export const isConnected = getter(Node, "isConnected");
export const parentElementOf = getter(Node, "parentElement");
const parentNodeOf = getter(Node, "parentNode");
const openRootOf = getter(Element, "shadowRoot");
const checkVisibility = unbound(Element, "checkVisibility");

const ELEMENT = 1;
const TEXT = 3;

/** @param {Node} node @returns {node is Element} */
export const isElement = (node) => typeOf(node) === ELEMENT;
/** @param {Node} node @returns {node is Text} */
export const isTextNode = (node) => typeOf(node) === TEXT;

/** Whether its text is more than white space. @param {Node} node */
export const hasText = (node) => textOf(node).trim() !== "";

/** Empty for an element that has no `innerText`, as in an SVG. @param {AnyElement} element */
export const innerTextOf = (element) => element.innerText ?? "";

/**
 * An ARIA state by its property's name, such as "ValueNow". An attribute wins over a custom element's own default.
 * @param {Element} element @param {string} name
 */
export const aria = (element, name) => attr(element, `aria-${name.toLowerCase()}`) ?? internal(element, `aria${name}`);

/** @param {Element} element @param {string} name */
export const isAriaTrue = (element, name) => aria(element, name) === "true";

/** For a state with more values than "true", as "Current" has "page". @param {Element} element @param {string} name */
export const isAriaSet = (element, name) => (aria(element, name) ?? "false") !== "false";

/** By its own attribute alone. @param {Element} element */
export const isAriaHidden = (element) => attr(element, "aria-hidden") === "true";

/**
 * The elements that an attribute such as `aria-labelledby` names, in the root of the element that has it.
 * @param {Element} element @param {string} ids
 */
export const elementsWithIds = (element, ids) =>
  ids.split(/\s+/).flatMap((id) => rootOf(element).getElementById(id) ?? []);

/** Whether the element itself listens for any of these bits of probe/node_flags.js. @param {Element} element */
export function hears(element, bits = POINTER) {
  if (/** @type {number} */ (noted.get(element)) & bits) return true;
  return (
    hasAny(element) &&
    attributeNamesOf(element).some(
      (name) => name.startsWith("on") && FLAG_OF_EVENT[/** @type {"click"} */ (name.slice(2))] & bits,
    )
  );
}

/** @param {Node | null} element */
export const isPage = (element) => element === document.documentElement || element === document.body;

/** @param {Node} node */
export const isClosedDetails = (node) => node instanceof HTMLDetailsElement && !node.open;

/** @param {Element} element */
export const isAnimating = (element) => animationsOf(element).some((animation) => animation.playState === "running");

/** Whether the element or a descendant matches. @param {Element} element @param {string} selector */
export const isOrHolds = (element, selector) => matches(element, selector) || firstWithin(element, selector) !== null;

/** Its shadow root, open or closed. @param {Element} element */
export const shadowOf = (element) => openRootOf(element) ?? closedRoots.get(element);

/** @type {WeakMap<Element, CSSStyleDeclaration>} */
const styles = new WeakMap();

/**
 * The computed style. It is live, and making one costs more than reading it, so it is kept.
 * @param {Element} element
 */
export function styleOf(element) {
  let style = styles.get(element);
  if (!style) {
    style = getComputedStyle(element);
    styles.set(element, style);
  }
  return style;
}

/**
 * Visits the nodes that are drawn directly in the element.
 * @param {Element} element @param {(node: Node) => unknown} visit
 */
export function eachChild(element, visit) {
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : null;
  if (assigned?.length) for (const node of assigned) visit(node);
  else for (let node = firstOf(shadowOf(element) ?? element); node; node = nextOf(node)) visit(node);
}

/** Of its children in the markup. @param {Node} parent @param {(node: Node) => unknown} test */
export function someChild(parent, test) {
  for (let node = firstOf(parent); node; node = nextOf(node)) if (test(node)) return true;
  return false;
}

/**
 * The element that a node is drawn in: its slot, its parent, or its root's host.
 * @param {Node} node @returns {Element | null}
 */
export function parentOf(node) {
  const parent = parentNodeOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!parent || !isElement(parent)) return null;
  const slots = shadowOf(parent)?.querySelectorAll("slot") ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/**
 * The element in which a mutation took place.
 * @param {{ target: Node & { host?: Element } }} record @returns {Element | null}
 */
export const holderOf = ({ target }) => (isElement(target) ? target : (target.host ?? parentOf(target)));

/** @param {MutationRecord[]} records */
export const addedBy = (records) => new Set(records.flatMap((record) => [...record.addedNodes]));

/** The options with which a MutationObserver reports every kind of change. */
export const ALL_MUTATIONS = { subtree: true, childList: true, characterData: true, attributes: true };

/** The element that an event began at, inside any open shadow root. @param {Event} event */
export const targetOf = (event) => /** @type {Element} */ (event.composedPath()[0]);

/**
 * The element itself or its nearest ancestor that passes the test.
 * @param {Element | null | undefined} element @param {(node: Element) => unknown} test
 */
export function nearest(element, test) {
  for (let node = element; node; node = parentOf(node)) if (test(node)) return node;
  return null;
}

/**
 * Like `closest`, through shadow roots and slots.
 * @param {Element | null | undefined} element @param {string} selector
 */
export const nearestMatching = (element, selector) => nearest(element, (node) => matches(node, selector));

/** The nearest value that is not empty, of an attribute such as `lang`. @param {Element} element @param {string} name */
export function inheritedAttr(element, name) {
  const holder = nearest(element, (node) => attr(node, name));
  return holder ? /** @type {string} */ (attr(holder, name)) : "";
}

/** The ancestors below the body, the nearest first. @param {Node} element */
export function ancestorsOf(element, most = Infinity) {
  const found = [];
  for (let node = parentOf(element); node && !isPage(node) && found.length < most; node = parentOf(node))
    found.push(node);
  return found;
}

/** The element, then its ancestors below the body. @param {Element} element @param {number} [most] How many ancestors. */
export const withAncestors = (element, most) => [element, ...ancestorsOf(element, most)];

/** The element, then all its ancestors, the body and `<html>` too. @param {Element | null} element */
export function pathToRoot(element) {
  const path = [];
  for (let node = element; node; node = parentOf(node)) path.push(node);
  return path;
}

/**
 * Like `contains`, through shadow roots and slots.
 * @param {Element | null} outer @param {Element | null | undefined} inner
 */
export const holds = (outer, inner) => nearest(inner, (node) => node === outer) !== null;

/** Searches for the document and every shadow root in it. */
export function allRoots() {
  /** @type {Root[]} */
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

/** The matches in the document and in all its shadow roots. @param {string} selector */
export const everyElement = (selector) => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);

/** The roots that the probe, a walk or an earlier search has met. This is far cheaper than `allRoots`. */
export function knownRoots() {
  const roots = [...metRoots].map((kept) => kept.deref() ?? void metRoots.delete(kept));
  if (!roots.includes(document)) return allRoots();
  return /** @type {Root[]} */ (roots.filter((root) => root && isConnected(root)));
}

/** The elements in the known roots that match any of the selectors. @param {string[]} selectors */
export function everywhere(...selectors) {
  return knownRoots().flatMap((root) => {
    // A browser rules out one selector far sooner than a list of them.
    const present =
      root === document && selectors.length > 1 ? selectors.filter((one) => document.querySelector(one)) : selectors;
    return present.length ? [...root.querySelectorAll(present.join())] : [];
  });
}

/**
 * Caches a search of the whole page until the running code yields, so the thousands of elements in one walk share it.
 * @template {object} T @param {() => T} search @returns {() => T}
 */
export function oncePerTask(search) {
  /** @type {T | null} */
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

/** The axes along which a person can scroll the element. @param {Element} element */
export function scrolls(element, style = styleOf(element)) {
  /** @param {string} overflow @param {number} extent @param {number} view */
  const along = (overflow, extent, view) => (overflow === "auto" || overflow === "scroll") && extent > view + 1;
  return {
    x: along(style.overflowX, element.scrollWidth, element.clientWidth),
    y: along(style.overflowY, element.scrollHeight, element.clientHeight),
  };
}

const FULLY = { visibilityProperty: true, opacityProperty: true };
/** Not hidden by `display`, `visibility` or `opacity`. @param {Element} element */
export const isPainted = (element) => checkVisibility(element, FULLY);

/**
 * Not hidden by `display` or `visibility`. It may be transparent, or have no size.
 * @param {Element} element @returns {boolean}
 */
export function isRendered(element) {
  if (checkVisibility(element, { visibilityProperty: true })) return true;
  const parent = getComputedStyle(element).display === "contents" && parentOf(element);
  return parent ? isRendered(parent) : false;
}

/** Rendered, and it or its content takes up room. @param {Element} element @returns {boolean} */
export function isShown(element) {
  if (!isRendered(element)) return false;
  const { width, height } = boxOf(element);
  // The box of a straight line leaves its stroke out.
  if (element instanceof SVGGeometryElement ? width + height > 0 : width > 0 && height > 0) return true;
  if (getComputedStyle(element).overflow !== "visible") return false;
  let shown = false;
  eachChild(element, (node) => {
    shown ||= isElement(node) ? isShown(node) : isTextNode(node) && hasText(node);
  });
  return shown;
}

/** The element that has the focus, inside any shadow root. */
export function focused() {
  let element = document.activeElement;
  for (let inner = element; inner; inner = shadowOf(inner)?.activeElement ?? null) element = inner;
  return element;
}

/**
 * The element at a point of the viewport, inside any shadow root.
 * @param {number} x @param {number} y @returns {Element | null}
 */
export function elementAt(x, y) {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const shadow = element && shadowOf(element);
    const inner = shadow?.elementFromPoint(x, y);
    if (!inner || inner === element || rootOf(inner) !== shadow) return element;
    element = inner;
  }
}
