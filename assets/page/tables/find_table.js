// Chooses the table, grid or run of cards that a call means, and finds it again after the page has been turned.
import {
  ancestorsOf,
  boxOf,
  everyElement,
  firstWithin,
  holds,
  isRendered,
  nearest,
  nearestMatching,
  tagOf,
  textOf,
  within,
} from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { frames } from "../dom/frame.js";
import { isModal } from "../dom/modals.js";
import { hasLookalike } from "../dom/sibling_order.js";
import { withoutDigits } from "../dom/text.js";
import { cardsIn, fieldsOf } from "./cards.js";
import { isGrid } from "./grids.js";
import { declared } from "./scrollers.js";
import { viewOf } from "./view.js";
/** @import { View } from "./view.js" */

const TABLES = "table:not([role=presentation], [role=none]), [role=table], [role=grid], [role=treegrid]";
const ASIDE = `nav, aside, footer, header, select, [role=navigation], [role=complementary], [role=menu], [role=menubar],
  [role=tablist], [role=banner], [role=contentinfo]`;
const NEAR_LEVELS = 4;
const MOST_SEARCHED = 100;
const SAMPLED_CARDS = 5;
const MOST_CARD_FIELDS = 40;

/** About how many values it holds. A table that only lays others out holds none. @param {Element} table */
function sizeOfTable(table) {
  const { rows, header } = viewOf(table);
  const plain = rows.filter(({ element }) => !firstWithin(element, TABLES));
  const count = Math.max(plain.length, declared(table, "rowcount"));
  // A header makes sure that it is data, and lets it count while it is empty.
  return (count * (plain[0]?.cells.length ?? 0) + Number(header.length > 0)) * (header.length ? 4 : 2);
}

/** Sections of a page are alike too, but they are not built alike. @param {Element} holder */
function sizeOfCards(holder) {
  const cards = cardsIn(holder);
  if (cards.length < 2 || cards.some((card) => firstWithin(card, TABLES) || isGrid(card))) return 0;
  const paths = cards.slice(0, SAMPLED_CARDS).map((card) => new Set(fieldsOf(card).map(({ path }) => path)));
  const shared = [...paths[0]].filter((path) => paths.filter((others) => others.has(path)).length > paths.length / 2);
  const fields = fieldsOf(cards[0]).length;
  if (fields > MOST_CARD_FIELDS || !shared.length) return 0;
  // Paragraphs and plain lists come last.
  return fields > 1 ? cards.length * Math.min(fields, 2 * shared.length) : Math.min(cards.length, 100) / 100;
}

/** @param {Element | undefined} scope */
function candidates(scope) {
  /** @param {Element} element */
  const isInScope = (element) => (!scope || holds(scope, element)) && isRendered(element);
  const tables = everyElement(TABLES).filter(isInScope);
  const holders = everyElement("body, body *:not(table:not([role]) *), :host *").filter((element) => {
    const [first, second, third] = element.children;
    const isRun = second && [first, second, third].some((child) => child && hasLookalike(child));
    return isRun && isInScope(element) && !nearest(element, isGrid);
  });
  return [...tables, ...holders];
}

/** What stays the same from page to page. @param {Element} table */
function kindOf(table) {
  if (!isGrid(table)) return `${tagOf(table)}.${table.classList[0]} ${tagOf(cardsIn(table)[0] ?? table)}`;
  const head = table instanceof HTMLTableElement && table.tHead;
  const titles = (head ? [head] : viewOf(table).header).map((row) => textOf(row).replace(/\s+/g, ""));
  return `${tagOf(table)} ${withoutDigits(titles.join()).slice(0, 200)}`.toWellFormed();
}

/** @param {Element[]} found @param {Element | undefined} scope */
function largestOf(found, scope) {
  const sized = found.map((table) => {
    const size = isGrid(table) ? sizeOfTable(table) : sizeOfCards(table);
    // A table at the side comes last, and the links of a menu or a pager are no cards.
    const isAside = !scope && nearestMatching(table, ASIDE);
    const weight = isAside ? 0.01 * Number(isGrid(table)) : 1;
    return { table, size: size * weight * (nearest(table, isModal) ? 1e6 : 1) };
  });
  return sized.filter(({ size }) => size > 0).sort((a, b) => b.size - a.size)[0];
}

/** The table that the element is, holds or lies in. @param {Element} element @param {Element[]} found Those in it. */
function meantBy(element, found) {
  if (isGrid(element)) return { table: element, size: 1 };
  const around = nearest(element, isGrid);
  const inside = largestOf(found, element);
  // One card stands for its run.
  const holder = nearest(element, hasLookalike)?.parentElement;
  const isCard = holder && hasLookalike(element) && sizeOfCards(holder) > (inside?.size ?? 0);
  if (inside && !isCard && (!around || isGrid(inside.table))) return inside;
  const table = around ?? (holder && sizeOfCards(holder) ? holder : null);
  return table ? { table, size: 1 } : undefined;
}

/** A table that has only a header stands for the rows under it. @param {Element} table */
function withRows(table) {
  if (tagOf(table) !== "table" || firstWithin(table, "tbody td")) return table;
  const around = ancestorsOf(table, NEAR_LEVELS).at(-1) ?? document.body;
  /** @param {Element} other */
  const isUnder = (other) => {
    const view = isRendered(other) && !holds(other, table) && !holds(table, other) ? viewOf(other) : null;
    return view && (isGrid(other) || view.rows.length > 0) && view.header.some((row) => holds(table, row));
  };
  return [...within(around, "table, div:not(table *), ul:not(table *)")].slice(0, MOST_SEARCHED).find(isUnder) ?? table;
}

/**
 * Whether its pinned columns are a table of their own, which lies over it and has cells that it lacks.
 * @param {Element} table @param {View} view
 */
export function hasColumnsApart(table, { rows }) {
  if (!rows.length || !isGrid(table)) return false;
  const [whole, box] = [table, rows[0].element].map(boxOf);
  const others = everyElement(TABLES);
  return others.some((other) => {
    if (holds(table, other) || holds(other, table) || !isRendered(other)) return false;
    const { left, right, top, bottom } = boxOf(other);
    const liesOver =
      Math.min(right, box.right) - Math.max(left, box.left) > 2 && top < whole.bottom && bottom > whole.top;
    if (!liesOver || nearest(other, isModal) !== nearest(table, isModal)) return false;
    const twin = viewOf(other).rows.find(({ element }) => Math.abs(boxOf(element).top - box.top) < 2);
    const own = new Set(rows[0].texts().values());
    return [...(twin?.texts().values() ?? [])].some((text) => text && !own.has(text));
  });
}

/**
 * With `like`, the answer to an earlier call, it seeks the same table on another page.
 * @param {{ element?: Element, like?: { kind: string, nth: number } }} request
 */
export function findTable({ element, like }) {
  const found = candidates(element);
  /** @param {string} kind @param {Element[]} among */
  const ofKind = (kind, among) => among.filter((table) => kindOf(table) === kind);
  let best;
  if (like) {
    const same = ofKind(like.kind, found)[like.nth];
    best = same && { table: same, size: 1 };
  } else best = element ? meantBy(element, found) : largestOf(found, element);
  if (!best) return { size: 0, frames: frames() };
  const table = withRows(best.table);
  const kind = kindOf(table);
  const nth = like?.nth ?? ofKind(kind, element ? candidates(undefined) : found).indexOf(table);
  return { id: idOf(table), size: best.size, like: { kind, nth }, frames: frames() };
}
