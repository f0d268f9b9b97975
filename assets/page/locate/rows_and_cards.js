// The cells of the row or card that an element is in, for a call's `row`. Text of any other row must stay out.
import {
  ancestorsOf,
  attr,
  boxOf,
  childrenOf,
  eachChild,
  hasText,
  holds,
  isElement,
  isRendered,
  isTextNode,
  matches,
  nearest,
  nearestMatching,
  nextElementOf,
  parentOf,
  previousElementOf,
  styleOf,
  tagOf,
  textOf,
  within,
} from "../dom/dom.js";
import { elementOf } from "../dom/element_ids.js";
import { rangeAround } from "../dom/boxes.js";
import { foldText, squash } from "../dom/text.js";
import { lineOf } from "../snapshot/lines.js";
import { pointable } from "../snapshot/outline.js";
import { find, isVisible } from "./find.js";
import { HEADINGS, MOST_LEVELS, ROWS, countHolders, short } from "./surroundings.js";

const ITEMS = `${ROWS}, article`;
/** These may style a part of a word, as a search's highlight does. */
const WORD_STYLES = "mark, b, strong, em, i, u, sub, sup, wbr, font";
const MOST_CELLS = 60;
const MOST_CELLS_OF_A_LONE_CARD = 12;

/** @param {Element} element */
const firstNodeOf = (element) => [...element.childNodes].find((node) => isElement(node) || hasText(node));
/** The items of one list have the same tag, and begin with the same kind of node. @param {Element} one @param {Element | null} other */
const isAlike = (one, other) =>
  other !== null && tagOf(one) === tagOf(other) && firstNodeOf(one)?.nodeName === firstNodeOf(other)?.nodeName;
/** @param {Element} element */
const isRepeated = (element) =>
  isAlike(element, previousElementOf(element)) || isAlike(element, nextElementOf(element));

/** @param {Node} node @param {Element} element */
function isOnLineOf(node, element) {
  const its = rangeAround(node).getBoundingClientRect();
  const own = boxOf(element);
  return its.top < own.bottom - 2 && own.top < its.bottom - 2;
}

/** Whether its text is drawn as one with the text beside it. @param {Element} element */
function runsOn(element) {
  const style = styleOf(element);
  if (style.display !== "inline" || !matches(element, `${WORD_STYLES}, span`)) return false;
  const isAmidText = [element.previousSibling, element.nextSibling].some((node) => node && isTextNode(node));
  const gaps = [style.marginLeft, style.marginRight, isAmidText ? "0" : style.paddingLeft];
  return matches(element, WORD_STYLES) || gaps.every((gap) => Number.parseFloat(gap) === 0);
}

/** @param {Element} scope @param {(node: Node) => boolean} [isLeftOut] */
function cellsIn(scope, isLeftOut = () => false) {
  const cells = [""];
  /** @param {Node} node */
  function visit(node) {
    if (cells.length > MOST_CELLS || isLeftOut(node)) return;
    if (isTextNode(node)) cells[cells.length - 1] += node.data;
    if (!isElement(node) || !isRendered(node)) return;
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

/** A row with no role, which can be clicked. @param {Element} element */
const isRowItself = (element) => pointable.has(element) && isRepeated(element) && cellsIn(element).length > 2;

/** A grid draws a row in several pieces if some columns are pinned. @param {Element} element */
function piecesOfGridRow(element) {
  const row = nearestMatching(element, "[role=row][aria-rowindex]");
  const grid = nearestMatching(row, "[role=grid], [role=treegrid]");
  return row && grid ? [...within(grid, `[role=row][aria-rowindex="${Number(attr(row, "aria-rowindex"))}"]`)] : [];
}

/** A row may be a column of cards, or hold a list. The other items of those stay out. @param {Element} row @param {Element} element */
function cellsOfRow(row, element) {
  const branch = ancestorsOf(element, MOST_LEVELS);
  return cellsIn(row, (node) => {
    if (!isElement(node) || holds(node, element) || matches(node, "td, th, [role$=cell]")) return false;
    const own = branch.find((one) => parentOf(one) === parentOf(node));
    const isPeer = own && isAlike(own, node) && own.classList[0] === node.classList[0] && !isOnLineOf(node, own);
    return matches(node, ITEMS) || Boolean(isPeer && saysMoreThan(own, element));
  });
}

/**
 * With nothing to say where a row ends, only what stands on the element's own line counts, and the title of its box.
 * @param {Element} element @param {Map<Element | null, number>} lookAlikes
 */
function cellsOfLine(element, lookAlikes) {
  const card = ancestorsOf(element, MOST_LEVELS).findLast(
    (scope) =>
      lookAlikes.get(scope) === 1 &&
      within(scope, HEADINGS).length <= 1 &&
      cellsIn(scope).length <= MOST_CELLS_OF_A_LONE_CARD,
  );
  const scope = card ?? parentOf(element) ?? element;
  const [first, ...others] = card ? childrenOf(card) : [];
  const isTitle =
    first &&
    !matches(first, "ul, ol, dl, table") &&
    cellsIn(first).length === 1 &&
    !others.some((one) => tagOf(one) === tagOf(first) && one.className === first.className);
  const title = (card && within(card, HEADINGS)[0]) ?? (isTitle ? first : null);
  return cellsIn(scope, (node) => {
    const holder = isElement(node) ? node : parentOf(node);
    return !(holds(title, holder) || (node === holder && holds(holder, title)) || isOnLineOf(node, element));
  });
}

/** @param {Element} element @param {Map<Element | null, number>} lookAlikes How many each ancestor holds. */
function cellsAround(element, lookAlikes) {
  const pieces = piecesOfGridRow(element);
  if (pieces.length > 1) return pieces.flatMap((piece) => cellsIn(piece));
  if (matches(element, ITEMS) || isRowItself(element)) return cellsOfRow(element, element);
  const scopes = ancestorsOf(element, MOST_LEVELS);
  /** @param {Element} scope */
  const hasRival = (scope) => (lookAlikes.get(parentOf(scope)) ?? 0) > (lookAlikes.get(scope) ?? 0);
  const row =
    scopes.find(
      (scope) =>
        (matches(scope, ITEMS) || (hasRival(scope) && (isRepeated(scope) || matches(scope, "dd")))) &&
        saysMoreThan(scope, element),
    ) ?? scopes.find((scope) => isRepeated(scope) && saysMoreThan(scope, element));
  if (!row) return cellsOfLine(element, lookAlikes);
  const term = matches(row, "dt + dd") ? previousElementOf(row) : null;
  return [...(term ? cellsIn(term) : []), ...cellsOfRow(row, element)];
}

/** For one search. `narrow` drops the elements whose rows lack one of the texts. @param {string[]} texts */
export function rowsOf(texts) {
  const wanted = texts.map((text) => new RegExp(`(?<!\\w)${squash(text).replace(/\W/g, "\\$&")}(?!\\w)`, "i"));
  /** @type {Map<Element, string[]>} */
  const known = new Map();
  const wholeCells = texts.filter((text) =>
    find({ text }).some((one) => {
      const cell = nearest(one, (node) => !runsOn(node)) ?? one;
      return foldText(textOf(cell)) === foldText(text) && cellsIn(cell).length === 1 && isVisible(one);
    }),
  );

  /** @param {Element[]} elements */
  function narrow(elements) {
    if (!wanted.length) return elements;
    const lookAlikes = countHolders(elements);
    return elements.filter((element) => {
      const cells = known.get(element) ?? cellsAround(element, lookAlikes);
      known.set(element, cells);
      return wanted.every((one) => one.test(cells.join(" ")));
    });
  }

  /** `whole_cells` has those of the texts that stand by themselves anywhere on the page. @param {Element} element */
  const cellsOf = (element) => ({ row: known.get(element) ?? [], whole_cells: wholeCells });
  return { narrow, cellsOf };
}

/** The cells of each element's row, by which `row` would find it. @param {{ ids: number[] }} request */
export function rowCells({ ids }) {
  const elements = ids.map(elementOf);
  const lookAlikes = countHolders(elements);
  return elements.map((element) => {
    const cells = cellsAround(element, lookAlikes);
    const buttons = [...within(parentOf(element) ?? element, "button")].map((one) => squash(textOf(one)));
    // A bar of buttons is no row.
    return cells.every((cell) => buttons.includes(cell)) ? [] : cells.map(short);
  });
}
