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
  const find = (test, places = regions) =>
    places.map((region) => outside.find((line) => test(line) && holds(region, line.element))).find(Boolean);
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
    maybeNext: usable(maybeNext),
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
