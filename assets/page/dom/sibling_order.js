// Siblings of one kind, and the order in which they are drawn.
import {
  attr,
  boxOf,
  eachChild,
  firstElementOf,
  nextElementOf,
  previousElementOf,
  styleOf,
  tagOf,
  typeOf,
  ELEMENT,
} from "./dom.js";
import { doubt } from "../snapshot/cache/dependencies.js";

const classesOf = (element) => attr(element, "class")?.trim().split(/\s+/) ?? [];

function areAlike(one, other) {
  if (!other || tagOf(one) !== tagOf(other)) return false;
  if (attr(one, "class") === attr(other, "class")) return attr(one, "role") === attr(other, "role");
  const [mine, its] = [classesOf(one), classesOf(other)];
  const role = attr(one, "role");
  return (
    role === attr(other, "role") &&
    (mine[0] === its[0] || !mine[0] || !its[0] || (role && mine.some((name) => its.includes(name))))
  );
}

export const hasLookalike = (element) =>
  areAlike(element, nextElementOf(element)) || areAlike(element, previousElementOf(element));

/** Grids and long lists move their rows by style, and leave them where they were in the markup. */
function isRearranged(element) {
  const first = firstElementOf(element);
  const second = first && nextElementOf(first);
  if (!second || !areAlike(first, second)) return false;
  const [one, other] = [styleOf(first), styleOf(second)];
  if (one.display === "inline") return false;
  if (one.position === "absolute") return other.position === "absolute";
  return one.order !== other.order || styleOf(element).flexDirection === "column-reverse";
}

export function childrenAsDrawn(element) {
  const nodes = [];
  eachChild(element, (node) => nodes.push(node));
  if (nodes.length < 2 || !isRearranged(element)) return nodes;
  doubt();
  const first = firstElementOf(element);
  const isRow = (node) => typeOf(node) === ELEMENT && (node === first || areAlike(first, node));
  const forwards = styleOf(element).direction === "rtl" ? -1 : 1;
  const rows = nodes.filter(isRow).map((node) => ({ node, box: boxOf(node) }));
  rows.sort((a, b) => Math.round(a.box.top) - Math.round(b.box.top) || (a.box.left - b.box.left) * forwards);
  let next = 0;
  return nodes.map((node) => (isRow(node) ? rows[next++].node : node));
}
