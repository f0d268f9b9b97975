// The numbers by which the core refers to elements. A ref in a snapshot stands for one of these.
import { isConnected, rootOf } from "./dom.js";
import { Refusal } from "./refusal.js";

/** @type {WeakMap<Element, number>} */
const ids = new WeakMap();
/** @type {Map<number, WeakRef<Element>>} */
const elementsById = new Map();
/** @type {FinalizationRegistry<number>} */
const collected = new FinalizationRegistry((id) => elementsById.get(id)?.deref() || elementsById.delete(id));
let lastId = 0;

export const newId = () => ++lastId;

/** Any element that had this id loses it, and the element's old id names nothing. @param {Element} element @param {number} id */
export function giveId(element, id) {
  elementsById.delete(ids.get(element) ?? 0);
  ids.delete(/** @type {Element} */ (elementsById.get(id)?.deref()));
  ids.set(element, id);
  elementsById.set(id, new WeakRef(element));
  collected.register(element, id);
}

/**
 * If the page rebuilds an element, or moves its row's data to another, that one inherits the id.
 * @param {Element} element
 */
export function idOf(element) {
  if (!ids.has(element)) giveId(element, newId());
  return /** @type {number} */ (ids.get(element));
}

/** @param {number} id */
export function elementOf(id) {
  const element = elementsById.get(id)?.deref();
  if (!element || !isConnected(element) || rootOf(element, { composed: true }) !== document) {
    throw new Refusal("stale_reference");
  }
  return element;
}
