// Finds the controls that turn a table's pages.
import { isDisabled } from "../aria/roles.js";
import {
  ancestorsOf,
  attr,
  firstElementOf,
  holds,
  isAriaSet,
  isRendered,
  isShown,
  matches,
  nearest,
  styleOf,
  textOf,
  withAncestors,
  within,
} from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { foldText } from "../dom/text.js";
import { hasRef } from "../snapshot/line_details.js";
import { pageLines } from "../snapshot/lines.js";
/** @import { ElementLine } from "../snapshot/line_details.js" */

/** @typedef {{ id: number, role: string, name: string }} Control */

const NEXT_PAGE = /^(?:go to )?(?:the )?next page\W*$/i;
const NEXT =
  /^\W*(?:next|older(?: \w+)?|(?:load|show) (?:\d+ )?more(?: \w+)?|more results|weiter|suivant|siguiente|[›»>→❯])\W*$/i;
// These may as well open a menu or another view, so they are offered and never followed unasked.
const NEXT_WORDS = [
  "(?:view |see )?more|mehr(?: laden| anzeigen)?|nächste(?: seite)?|page suivante|(?:voir|afficher|charger) plus",
  "página siguiente|(?:ver|cargar|mostrar) (?:más|mais)|próxim[ao](?: página)?|seguinte|(?:pagina )?successiv[ao]",
  "avanti|volgende(?: pagina)?|meer laden|nästa(?: sida)?|neste|næste|seuraava|następna|dalej|další|sonraki",
  "далее|следующая|впер[её]д|показать ещ[её]|次へ|次のページ|もっと見る|下一[页頁]|加载更多|다음|더 ?보기",
  "التالي|הבא",
];
const PERHAPS_NEXT = new RegExp(`^\\P{L}*(?:${NEXT_WORDS.join("|")})\\P{L}*$`, "iu");
const NEXT_CLASS = /(?:^|[\s_-])(?:next(?:[_-]?(?:page|link|button))?|(?:load|show)[_-]?more)(?:$|\s)/i;
const PAGE_IN_ADDRESS = [/[?&](?:page|paged|pg|p)=(\d+)/i, /\/page\/(\d+)/];
const OFFSET_IN_ADDRESS = /[?&](?:offset|start|skip)=(\d+)/i;
const NEAR_REGIONS = 5;
const PREVIOUS = /^\W*(?:go to )?(?:prev|previous|newer)(?: page)?\W*$/i;
const PREVIOUS_PAGE = /^(?:go to )?(?:the )?prev(?:ious)? page\W*$/i;
const FIRST = /^\W*(?:go to )?first(?: page)?\W*$/i;
const CURRENT = /(?:^|[\s_-])(?:active|current|selected|this)(?:page|item)?(?:$|[\s_-])/i;
const DISABLED = /(?:^|[\s_-])disabled(?:$|\s)/i;
const PAGING = /pag(?:e|er|es|ing|inat\w*)(?![a-z])|[?&](?:p|offset|start)=\d/i;
const SHORTEST_PARAGRAPH = 60;
const MOST_PROSE = 500;
const CONTROLS = "a[href], button, [role=button], [role=link]";

/** The element, and the wrappers that hold nothing else. @param {Element} element */
const wrappersOf = (element) =>
  withAncestors(element, 3).filter((node) => textOf(node).trim() === textOf(element).trim());

/** @param {Element} element */
const isOff = (element) =>
  isDisabled(element) ||
  styleOf(element).pointerEvents === "none" ||
  (element instanceof HTMLAnchorElement &&
    !element.href &&
    !attr(element, "role") &&
    styleOf(element).cursor !== "pointer") ||
  withAncestors(element, 1).some((node) => DISABLED.test(attr(node, "class") ?? ""));

/** Whether it links to this same list, further on. @param {Element} control */
function linksFurther(control) {
  if (!(control instanceof HTMLAnchorElement)) return false;
  /** @param {{ pathname: string }} address */
  const listOf = ({ pathname }) => pathname.replace(/(?:\/page\/\d+)?\/?$/, "");
  /** @param {RegExp} pattern @param {number} first */
  const gain = (pattern, first) =>
    Number(pattern.exec(control.href)?.[1]) - Number(pattern.exec(location.href)?.[1] ?? first);
  const isFurther = PAGE_IN_ADDRESS.some((pattern) => gain(pattern, 1) === 1) || gain(OFFSET_IN_ADDRESS, 0) > 0;
  return isFurther && listOf(control) === listOf(location);
}

/** By its words in some language, or by its markup. @param {Element} table @param {ElementLine} line */
function looksLikeNext(table, { name, element }) {
  if (table.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_PRECEDING) return false;
  if (!name || matches(element, "[aria-haspopup], [aria-expanded], summary") || isOff(element)) return false;
  /** @param {Element} node */
  const isMarked = (node) => NEXT_CLASS.test(`${attr(node, "class") ?? ""} ${attr(node, "id") ?? ""}`);
  return PERHAPS_NEXT.test(name) || linksFurther(element) || wrappersOf(element).some(isMarked);
}

/**
 * The "Next" of a manual, or the page numbers of an article, lie beyond paragraphs from any table in it.
 * @param {Element} table @param {Element} control
 */
function isBeyondProse(table, control) {
  /** @param {Element} one @param {Element} other */
  const isBefore = (one, other) => one.compareDocumentPosition(other) === Node.DOCUMENT_POSITION_FOLLOWING;
  const [first, last] = isBefore(table, control) ? [table, control] : [control, table];
  const between = [...within(document.body, "p, pre")].filter(
    (part) =>
      isBefore(first, part) && isBefore(part, last) && textOf(part).length > SHORTEST_PARAGRAPH && isRendered(part),
  );
  return between.reduce((sum, part) => sum + textOf(part).length, 0) > MOST_PROSE;
}

/** @param {Element} number */
const valueOf = (number) => Number(textOf(number));

/** The number of the page that is shown, or undefined if these are no page numbers. @param {Element[]} numbers */
function currentAmong(numbers) {
  const values = numbers.map(valueOf);
  const isRising = values.every((value, place) => !place || value > values[place - 1]);
  if (!isRising || !values.some((value) => values.includes(value + 1))) return undefined;
  // The steps of a wizard and the days of a calendar are numbered too.
  const named = numbers.slice(0, 2).flatMap((number) => withAncestors(number, 4));
  const words = named.flatMap((node) => ["class", "id", "aria-label", "href"].map((name) => attr(node, name)));
  if (!words.some((word) => word !== "page" && PAGING.test(word ?? ""))) return undefined;
  /** @type {((number: Element) => boolean)[]} */
  const signs = [
    (number) => wrappersOf(number).some((node) => isAriaSet(node, "Current")),
    (number) => wrappersOf(number).some((node) => CURRENT.test(attr(node, "class") ?? "")),
    (number) => !wrappersOf(number).some((node) => matches(node, CONTROLS) && !isDisabled(node)),
  ];
  return signs.map((sign) => numbers.filter(sign)).find((marked) => marked.length === 1)?.[0];
}

/** @param {Element[]} regions @param {(element: Element) => boolean} isOutside */
function pageNumbers(regions, isOutside) {
  for (const region of regions) {
    const all = [...within(region, "a, button, span, li, div, b, strong, em")].filter(
      (one) => !firstElementOf(one) && /^\s*\d{1,7}\s*$/.test(textOf(one)) && isOutside(one) && isRendered(one),
    );
    for (const numbers of Map.groupBy(all, (one) => wrappersOf(one).at(-1)?.parentElement).values()) {
      const current = currentAmong(numbers);
      if (current && !isBeyondProse(regions[0], current)) return { numbers, current: valueOf(current) };
    }
  }
  return { numbers: [], current: 0 };
}

/** @param {ElementLine | undefined} line @returns {Control | undefined} */
const controlOf = (line) => line && { id: idOf(line.element), role: line.role, name: line.name };

/**
 * @param {Element[]} regions The table and its ancestors, the nearest first.
 * @param {Set<Element>} rows @param {string} named The name that the call gave for the control.
 */
export function pagerOf(regions, rows, named) {
  /** @param {Element} element */
  const isOutside = (element) => !nearest(element, (node) => rows.has(node));
  const all = pageLines().filter(hasRef);
  const outside = all.filter(({ element }) => isOutside(element) && isShown(element));
  /** The nearest to the table. @param {(line: ElementLine) => unknown} test */
  const find = (test, places = regions) => {
    const fitting = outside.filter(test);
    return places.map((region) => fitting.find((line) => holds(region, line.element))).find(Boolean);
  };
  /** @param {(line: ElementLine) => unknown} test */
  const findNear = (test) => find((line) => test(line) && !isBeyondProse(regions[0], line.element));
  /** @param {ElementLine | undefined} line */
  const usable = (line) => (line && !isOff(line.element) ? controlOf(line) : undefined);
  const { numbers, current } = pageNumbers(regions, isOutside);
  /** @param {number} page */
  const numbered = (page) => {
    const number = numbers.find((one) => valueOf(one) === page);
    return number && outside.findLast(({ element }) => wrappersOf(number).includes(element));
  };

  const everywhere = [...withAncestors(regions[0]), document.documentElement];
  const wanted = /^\d+$/.test(named) ? "" : foldText(named);
  /** "Next" also names "Next ›" and "Next page". @param {string} name */
  const bare = (name) => foldText(name).replace(/^(?:goto)?[^\p{L}]*|(?:page)?[^\p{L}]*$/gu, "");
  const given =
    wanted &&
    (find((line) => foldText(line.name) === wanted, everywhere) ??
      find((line) => bare(wanted) && bare(line.name) === bare(wanted), everywhere));
  const nextPage = findNear(({ name }) => NEXT_PAGE.test(name));
  const maybeNext = findNear(({ name, element }) => NEXT.test(name) || matches(element, "[rel~=next]"));
  const previous = findNear(({ name }) => PREVIOUS.test(name));
  const isKnown = given || current || nextPage || maybeNext;
  const guess = isKnown
    ? undefined
    : find(
        (line) => looksLikeNext(regions[0], line) && !isBeyondProse(regions[0], line.element),
        regions.slice(0, NEAR_REGIONS),
      );
  // A lone "Next" may as well send a form, so only one that surely turns a page is followed unasked.
  const next =
    given || numbered(current + 1) || nextPage || (current && current < Math.max(...numbers.map(valueOf)) && maybeNext);
  return {
    numbers,
    page: current,
    lastPage: Math.max(0, ...numbers.map(valueOf)),
    isNamed: Boolean(given) || (/^\d+$/.test(named) && current > 0),
    next: usable(next || undefined),
    hasEnded: Boolean(next) && !usable(next || undefined),
    maybeNext: usable(maybeNext ?? guess),
    first: usable(findNear(({ name }) => FIRST.test(name))) ?? (current > 1 ? usable(numbered(1)) : undefined),
    previous: usable(
      numbered(current - 1) ?? (given || current || PREVIOUS_PAGE.test(previous?.name ?? "") ? previous : undefined),
    ),
    hasPrevious: Boolean(usable(previous)),
  };
}

/**
 * The table and those of its ancestors whose words may be about it, which ends where another table begins.
 * @param {Element} table @param {(region: Element) => boolean} holdsAnother
 */
export function regionsOf(table, holdsAnother) {
  const regions = [table, ...ancestorsOf(table), document.body];
  const end = regions.findIndex((region) => region !== table && holdsAnother(region));
  return end < 0 ? regions : regions.slice(0, end);
}
