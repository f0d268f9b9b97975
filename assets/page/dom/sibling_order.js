// Finds siblings that look alike, and puts them in the order in which they are drawn.
import {
  attr,
  boxOf,
  eachChild,
  firstElementOf,
  nextElementOf,
  previousElementOf,
  styleOf,
  tagOf,
  isElement,
} from "./dom.js";
import { preventCaching } from "../snapshot/cache/dependencies.js";

/** @param {Element} element */
const classesOf = (element) => attr(element, "class")?.trim().split(/\s+/) ?? [];

/** @param {Element} one @param {Element | null} other */
function areAlike(one, other) {
  if (!other || tagOf(one) !== tagOf(other)) return false;
  const role = attr(one, "role");
  if (role !== attr(other, "role")) return false;
  if (attr(one, "class") === attr(other, "class")) return true;
  const mine = classesOf(one);
  const its = classesOf(other);
  if (mine[0] === its[0] || !mine[0] || !its[0]) return true;
  return Boolean(role) && mine.some((name) => its.includes(name));
}

/** @param {Element} element */
export const hasLookalike = (element) =>
  areAlike(element, nextElementOf(element)) || areAlike(element, previousElementOf(element));

/**
 * Grids and long lists move their rows by style, and leave them where they were in the markup.
 * @param {Element} element
 */
function isRearranged(element) {
  const first = firstElementOf(element);
  const second = first && nextElementOf(first);
  if (!second || !areAlike(first, second)) return false;
  const one = styleOf(first);
  const other = styleOf(second);
  if (one.display === "inline") return false;
  if (one.position === "absolute") return other.position === "absolute";
  return one.order !== other.order || styleOf(element).flexDirection === "column-reverse";
}

/** @param {Element} element */
export function childrenAsDrawn(element) {
  /** @type {Node[]} */
  const nodes = [];
  eachChild(element, (node) => nodes.push(node));
  if (nodes.length < 2 || !isRearranged(element)) return nodes;
  preventCaching();
  const first = /** @type {Element} */ (firstElementOf(element));
  /** @param {Node} node @returns {node is Element} */
  const isRow = (node) => isElement(node) && (node === first || areAlike(first, node));
  const forwards = styleOf(element).direction === "rtl" ? -1 : 1;
  const rows = nodes.filter(isRow).map((node) => ({ node, box: boxOf(node) }));
  rows.sort((a, b) => Math.round(a.box.top) - Math.round(b.box.top) || (a.box.left - b.box.left) * forwards);
  let next = 0;
  return nodes.map((node) => (isRow(node) ? rows[next++].node : node));
}
