// Reads a run of like cards as a table. A column is the part that has the same place in each card's markup.
import { isUnread } from "../aria/accessible_names.js";
import {
  attr,
  eachChild,
  firstWithin,
  hasText,
  isElement,
  isRendered,
  isTextNode,
  matches,
  previousElementOf,
  tagOf,
  textOf,
} from "../dom/dom.js";
import { childrenAsDrawn } from "../dom/sibling_order.js";
import { hasLetterOrDigit, withoutDigits } from "../dom/text.js";
import { cellText } from "./cell_text.js";
import { headerAbove } from "./grids.js";
import { scrollerOf } from "./scrollers.js";
/** @import { Column, Texts, View } from "./view.js" */

/** @typedef {{ element: Element, path: string, isGuessed: boolean }} Field */
/** @typedef {Map<string, (string | null)[]>} Layouts By path, the classes of the longest run of like parts in any card. */

const VALUES = "input:not([type=hidden]), select, textarea, progress, meter, [role=img], [aria-checked]";
const STUDIED_CARDS = 200;
const NAMING = ["itemprop", "data-field", "data-label", "name"];
// The classes of utility style sheets say how a part looks, not what it is.
const LOOKS =
  /\d|[:[]|^(?:text|font|flex|grid|items|justify|bg|border|rounded|btn|col|row|d|fw|is|has|css|sc|block|inline|truncate|small|muted|bold)(?:-|$)|^.{1,2}$/i;

/** @param {Element} element */
const kindOf = (element) => `${tagOf(element)}.${element.classList[0] ?? ""}`;

/** @param {Element} element */
const drawnChildren = (element) =>
  childrenAsDrawn(element)
    .filter(isElement)
    .filter((child) => !isUnread(child) && isRendered(child));

/** Whether words stand directly in it, and not only in its children. @param {Element} element */
function hasOwnWords(element) {
  let found = false;
  eachChild(element, (node) => {
    found ||= isTextNode(node) && hasLetterOrDigit(node.data);
  });
  return found;
}

/**
 * Which of the `usual` classes each part has, where a card leaves some parts of one kind out.
 * @param {Element[]} parts @param {(string | null)[]} usual
 */
function placesAmong(parts, usual) {
  let place = -1;
  const places = parts.map((part) => {
    place = usual.indexOf(attr(part, "class"), place + 1);
    return place;
  });
  return parts.length < usual.length && !places.includes(-1) ? places : parts.map((_, at) => at);
}

/** Whether their classes do not say which parts are left out. @param {Element[]} parts @param {(string | null)[]} usual */
const areAmbiguous = (parts, usual) =>
  parts.length < usual.length && parts.some((part) => usual.filter((one) => one === attr(part, "class")).length !== 1);

/**
 * @param {Element} element @param {Layouts} layouts It adds to them.
 * @param {string} path @param {Field[]} fields
 */
export function fieldsOf(element, layouts = new Map(), path = "", fields = [], isGuessed = false) {
  const children = drawnChildren(element).filter((child) => tagOf(child) !== "dt");
  if (hasOwnWords(element) || matches(element, `${VALUES}, pre, code`) || (!children.length && hasText(element))) {
    fields.push({ element, path, isGuessed });
    return fields;
  }
  const kinds = Map.groupBy(children, kindOf);
  for (const child of children) {
    const kind = `${path}>${kindOf(child)}`;
    const alike = kinds.get(kindOf(child)) ?? [];
    if (alike.length > (layouts.get(kind)?.length ?? 0))
      layouts.set(
        kind,
        alike.map((one) => attr(one, "class")),
      );
    const own = `${kind} ${placesAmong(alike, layouts.get(kind) ?? [])[alike.indexOf(child)]}`;
    const isUnsure = isGuessed || areAmbiguous(alike, layouts.get(kind) ?? []);
    // An empty part among others of its kind is an empty cell.
    if (!child.firstElementChild && !hasText(child) && alike.filter(hasOwnWords).length > 1)
      fields.push({ element: child, path: own, isGuessed: isUnsure });
    else fieldsOf(child, layouts, own, fields, isUnsure);
  }
  return fields;
}

/** @param {Element} element */
const isFilled = (element) => hasText(element) || firstWithin(element, VALUES) !== null;

/**
 * The largest set of its children that are alike. Cards that stand in lines of several are taken out of those.
 * @param {Element} holder @returns {Element[]}
 */
export function cardsIn(holder) {
  const children = drawnChildren(holder).filter(isFilled);
  const [largest = []] = [...Map.groupBy(children, kindOf).values()].sort((a, b) => b.length - a.length);
  if (!largest.length) return [];
  // Odd and even cards, or one on sale, may differ in their first class. They are built alike all the same.
  /** @param {Element} card */
  const buildOf = (card) => `${tagOf(card)} ${[...card.children].map(kindOf)}`;
  const builds = new Set(largest.filter((card) => card.firstElementChild).map(buildOf));
  const cards = children.filter((child) => kindOf(child) === kindOf(largest[0]) || builds.has(buildOf(child)));
  const inner = drawnChildren(cards[0]);
  /** @param {Element} card */
  const partsOf = (card) => fieldsOf(card).map(({ path }) => withoutDigits(path));
  const [first, second] = inner.slice(0, 2).map(partsOf);
  const isLine =
    inner.length > 1 &&
    inner.every((one) => one.className === inner[0].className && tagOf(one) === tagOf(inner[0])) &&
    first.length > 2 - Number(new Set(first).size > 1 && inner.length > 2) &&
    first.filter((path) => second.includes(path)).length > first.length / 2;
  return isLine ? cards.flatMap(drawnChildren).filter(isFilled) : cards;
}

/** @param {Element} field @param {Element} card */
function titleOf(field, card) {
  /** @type {Element[]} */
  const holders = [];
  for (let node = /** @type {Element | null} */ (field); node && node !== card; node = node.parentElement) {
    const term = tagOf(node) === "dd" ? previousElementOf(node) : null;
    if (term && tagOf(term) === "dt") return { title: cellText(term).replace(/\s*:$/, ""), isLabel: true };
    const given = NAMING.map((name) => attr(/** @type {Element} */ (node), name)).find(Boolean);
    if (given && !/\d/.test(given)) return { title: given, isLabel: true };
    if (textOf(node).trim() === textOf(field).trim()) holders.push(node);
  }
  const named = holders.flatMap((node) => [...node.classList]).find((name) => !LOOKS.test(name));
  const isHeading = holders.some((node) => /^h\d$/.test(tagOf(node)));
  return { title: named?.replace(/^.*__/, "") ?? (isHeading ? "title" : ""), isLabel: false };
}

/** So that the views of one list agree on its columns. @type {WeakMap<Element, Layouts>} */
const knownLayouts = new WeakMap();

/** @param {Element} holder @param {Element[]} cards @param {View["columns"]} columns @param {(card: Element) => Texts} textsOf */
const viewFrom = (holder, cards, columns, textsOf) => ({
  scroller: scrollerOf(cards[0] ?? holder, "y"),
  rows: cards.map((element) => ({ element, index: 0, cells: [], texts: () => textsOf(element) })),
  footer: [],
  header: [],
  columns,
  isMisplaced: () => false,
});

/** Plain elements under a table that has only a header are its rows. @param {Element} holder @param {Element[]} cards */
function viewUnderHeader(holder, cards) {
  const { header, headings } = headerAbove(holder);
  if (headings.length < 2 || cards.some((card) => drawnChildren(card).length !== headings.length)) return null;
  const columns = headings.map(({ titles, selectsAll }, place) => ({
    key: String(place),
    title: titles.join(" / "),
    place,
    selectsRows: selectsAll,
  }));
  /** @param {Element} card */
  const textsOf = (card) => new Map(drawnChildren(card).map((cell, place) => [String(place), cellText(cell)]));
  return { ...viewFrom(holder, cards, () => columns, textsOf), header };
}

/** @param {Element} holder @returns {View} */
export function viewOfCards(holder) {
  const cards = cardsIn(holder);
  const underHeader = viewUnderHeader(holder, cards);
  if (underHeader) return underHeader;
  const layouts = knownLayouts.get(holder) ?? new Map();
  knownLayouts.set(holder, layouts);
  for (const card of cards.slice(0, STUDIED_CARDS)) fieldsOf(card, layouts);
  /** @type {Column[]} */
  const columns = [];
  let hasGuessed = false;

  /** @param {Element} card */
  function textsOf(card) {
    /** @type {Texts} */
    const texts = new Map();
    let place = 0;
    for (const { element, path, isGuessed } of fieldsOf(card, layouts)) {
      const { title, isLabel } = titleOf(element, card);
      hasGuessed ||= isGuessed && !isLabel;
      let count = 1;
      while (texts.has(`${count} ${isLabel ? title : path}`)) count++;
      const key = `${count} ${isLabel ? title : path}`;
      texts.set(key, cellText(element));
      // A part that only some cards have goes after the one that it follows there.
      const known = columns.findIndex((column) => column.key === key);
      if (known < 0) columns.splice(place, 0, { key, title: title.toWellFormed(), place });
      place = known < 0 ? place + 1 : known + 1;
    }
    return texts;
  }

  return { ...viewFrom(holder, cards, () => columns, textsOf), hasGuessed: () => hasGuessed };
}
