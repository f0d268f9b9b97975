// The cells of the row or card that an element is in, for a call's `row`. Text of any other row must stay out.
import {
  ancestorsOf,
  boxOf,
  eachChild,
  holds,
  isElement,
  isRendered,
  isTextNode,
  matches,
  nextElementOf,
  parentOf,
  previousElementOf,
  styleOf,
  tagOf,
  textOf,
  within,
} from "../dom/dom.js";
import { squash } from "../dom/text.js";
import { lineOf } from "../snapshot/lines.js";
import { HEADINGS, MOST_LEVELS, ROWS, countHolders } from "./surroundings.js";

const ITEMS = `${ROWS}, article`;
/** These style a part of a word too, as a search's highlight does. */
const WORD_STYLES = "mark, b, strong, em, i, u, sub, sup, wbr";
const MOST_CELLS = 60;
const MOST_CELLS_OF_A_LONE_CARD = 12;
const TALLEST_LINE = 64;

/** @param {string} text */
const folded = (text) => text.replace(/\s+/g, "").toLowerCase();

/** The rows of one list have the same tag and first class, and begin with the same kind of node. @param {Element} element */
function shapeOf(element) {
  const first = [...element.childNodes].find((node) => isElement(node) || (isTextNode(node) && node.data.trim()));
  return `${tagOf(element)} ${element.classList[0]} ${first?.nodeName}`;
}

/** Its neighbours of the same shape, unless they are cells beside it on one line. @param {Element} element */
function repeatsOf(element) {
  const box = boxOf(element);
  const neighbours = [previousElementOf(element), nextElementOf(element)].filter((other) => other !== null);
  return neighbours.filter((other) => {
    const its = boxOf(other);
    const isBeside = its.top < box.bottom && box.top < its.bottom && Math.max(box.height, its.height) < TALLEST_LINE;
    return !isBeside && shapeOf(other) === shapeOf(element);
  });
}

/** @param {Element} element */
function runsOn(element) {
  const { display, marginLeft, marginRight, paddingLeft } = styleOf(element);
  const isTight = [marginLeft, marginRight, paddingLeft].every((room) => Number.parseFloat(room) === 0);
  return display === "inline" && (matches(element, WORD_STYLES) || (isTight && matches(element, "span")));
}

/** @param {Element} scope @param {(node: Element) => boolean} isLeftOut */
function cellsIn(scope, isLeftOut) {
  const cells = [""];
  /** @param {Node} node */
  function visit(node) {
    if (isTextNode(node)) cells[cells.length - 1] += node.data;
    if (!isElement(node) || cells.length > MOST_CELLS || !isRendered(node) || isLeftOut(node)) return;
    const isCell = !runsOn(node);
    if (isCell && cells[cells.length - 1].trim()) cells.push("");
    // A field's line has its value, unless that is secret.
    if (matches(node, "input, textarea, select")) cells[cells.length - 1] += lineOf(node).details.value ?? "";
    else eachChild(node, visit);
    if (isCell && cells[cells.length - 1].trim()) cells.push("");
  }
  eachChild(scope, visit);
  return cells.map(squash).filter(Boolean);
}

/** @param {Element} scope @param {Element} element */
const saysMoreThan = (scope, element) => cellsIn(scope, (node) => node === element).length > 0;

/** @param {Element} element @param {Map<Element | null, number>} lookAlikes How many each ancestor holds. */
function rowAround(element, lookAlikes) {
  if (matches(element, ITEMS)) return element;
  const scopes = ancestorsOf(element, MOST_LEVELS);
  /** @param {Element} scope */
  const hasRival = (scope) => (lookAlikes.get(parentOf(scope)) ?? 0) > (lookAlikes.get(scope) ?? 0);
  /** @param {Element} scope */
  const isSmall = (scope) =>
    lookAlikes.get(scope) === 1 &&
    within(scope, HEADINGS).length <= 1 &&
    cellsIn(scope, () => false).length <= MOST_CELLS_OF_A_LONE_CARD;
  return (
    scopes.find((scope) => (matches(scope, ITEMS) || hasRival(scope)) && saysMoreThan(scope, element)) ??
    scopes.find((scope) => repeatsOf(scope).length && saysMoreThan(scope, element)) ??
    scopes.findLast(isSmall) ??
    element
  );
}

/** @param {Element} row @param {Element} element */
function ownCells(row, element) {
  const isItem = matches(row, ITEMS) || repeatsOf(row).length > 0;
  const branch = [element, ...ancestorsOf(element, MOST_LEVELS)];
  /** A card's paragraphs repeat too. But what repeats the element's own line, or stands in no card, is a list. @param {Element} node */
  function isOtherRow(node) {
    if (holds(node, element) || matches(node, "td, th, [role$=cell]")) return false;
    if (matches(node, ITEMS)) return true;
    if (!isItem) return repeatsOf(node).length > 0;
    const own = branch.find((one) => parentOf(one) === parentOf(node));
    return Boolean(own && repeatsOf(own).length && shapeOf(own) === shapeOf(node) && saysMoreThan(own, element));
  }
  return cellsIn(row, isOtherRow);
}

/** For one search. `narrow` drops the elements whose rows lack one of the texts even as a part. @param {string[]} texts */
export function rowsOf(texts) {
  const wanted = texts.map(folded);
  /** @type {Map<Element, { row: Element, cells: string[] }>} */
  const known = new Map();
  /** @param {string} text */
  const hasAny = (text) => wanted.some((one) => folded(text).includes(one));
  /** @type {Map<Element | null, string[]>} */
  const cellsOfLists = new Map();

  /** @param {Element[]} elements */
  function narrow(elements) {
    if (!wanted.length) return elements;
    const lookAlikes = countHolders(elements);
    return elements.filter((element) => {
      const row = known.get(element)?.row ?? rowAround(element, lookAlikes);
      const cells = known.get(element)?.cells ?? ownCells(row, element);
      known.set(element, { row, cells });
      return wanted.every((one) => folded(cells.join("")).includes(one));
    });
  }

  /** `other_cells` has the cells of the whole list that are one of the texts. @param {Element} element */
  function cellsOf(element) {
    const { row, cells } = known.get(element) ?? { row: null, cells: [] };
    const list = row && parentOf(row);
    if (list && !cellsOfLists.has(list)) {
      const rows = [...within(list, ":scope > *")].filter((one) => tagOf(one) === tagOf(row) && hasAny(textOf(one)));
      cellsOfLists.set(
        list,
        rows.flatMap((one) => cellsIn(one, () => false)).filter((cell) => wanted.includes(folded(cell))),
      );
    }
    return { row: cells, other_cells: [...new Set(cellsOfLists.get(list))] };
  }

  return { narrow, cellsOf };
}
