// Pairs the controls of a list that was drawn again with those that it had, row by row, wherever each row now stands.
import {
  attr,
  attributeNamesOf,
  firstElementOf,
  isOrHolds,
  matches,
  nearestMatching,
  parentOf,
  pathToRoot,
  tagOf,
} from "../dom/dom.js";
import { hasLookalike } from "../dom/sibling_order.js";
import { hasLetter, hasLetterOrDigit } from "../dom/text.js";
import { RECORDS, partsOf, rowAround } from "./like_rows.js";
import { hasRef } from "./line_details.js";
/** @import { ElementLine, Line } from "./line_details.js" */

/** @typedef {{ line: ElementLine, place: string, caption: string }} Placed `caption` is the last text before it. */
/** @typedef {[gone: ElementLine, come: ElementLine]} Pair */

const IDENTIFYING = /^(?:href|value|name|data-(?:.*-)?(?:id|key|value))$/;
const CONTROL = "button, input, select, textarea, a[href]";
const LEAST_MENU = 4;

/** The attributes that tell apart two rows which look the same. @param {Element} element */
export const dataOf = (element) =>
  attributeNamesOf(element)
    .filter((name) => IDENTIFYING.test(name))
    .map((name) => attr(element, name));

/** "3 open" and "Open (3)" count their rows. The number in "Invoice 3" names a record. @param {string} title */
const withoutCount = (title) => title.replace(/^\s*\d+\s|\(\d+\)/g, "").trim();

/** The lines that pass the test, each with its role and name, its heading and what holds it. @param {Line[]} lines @param {(line: Line) => boolean} isWanted */
function placed(lines, isWanted) {
  /** @type {Placed[]} */
  const found = [];
  /** @type {Line[]} */
  const above = [];
  /** @type {Line | null} */
  let heading = null;
  let caption = "";
  for (const line of lines) {
    while (above.length && above[above.length - 1].depth >= line.depth) above.pop();
    if (heading && heading.depth > line.depth) heading = null;
    if (hasRef(line) && line.role !== "iframe" && isWanted(line)) {
      const holders = above.map((one) =>
        hasRef(one) && !one.details.states.includes("scrollable") ? one.role : `${one.role} ${withoutCount(one.name)}`,
      );
      const place = JSON.stringify([
        line.role,
        line.name,
        dataOf(line.element),
        withoutCount(heading?.name ?? ""),
        holders,
      ]);
      found.push({ line, place, caption });
    }
    if (line.role === "heading") heading = line;
    if (!line.role) caption = line.name;
    above.push(line);
  }
  return found;
}

/**
 * The first sibling of each control and of its ancestors. A removed element no longer knows the title that stood over it.
 * @type {WeakMap<Element, Element | null>}
 */
const firstSiblings = new WeakMap();

/** @param {Line[]} lines */
export function noteTitles(lines) {
  for (const line of lines) {
    let branch = hasRef(line) ? line.element : null;
    while (branch && !firstSiblings.has(branch)) {
      const holder = parentOf(branch);
      firstSiblings.set(branch, holder && firstElementOf(holder));
      branch = holder;
    }
  }
}

/** The title of the box that holds `branch`: its first child, unless that is a toolbar or another row. @param {Element} branch */
function titleOver(branch) {
  const holder = parentOf(branch);
  const first = holder ? firstElementOf(holder) : firstSiblings.get(branch);
  if (!first || first === branch || isOrHolds(first, CONTROL)) return "";
  if (
    tagOf(first) === tagOf(branch) &&
    first.classList[0] === branch.classList[0] &&
    first.childElementCount === branch.childElementCount
  )
    return "";
  return withoutCount(partsOf(first, () => true).find(hasLetter) ?? "");
}

/** Whether two rows stand under the same titles, as far up as the page was rebuilt. @param {Element} gone @param {Element} come */
function haveSameTitles(gone, come) {
  const path = pathToRoot(come);
  return pathToRoot(gone).every((branch, level) => path[level] && titleOver(branch) === titleOver(path[level]));
}

/** A button that is only a sign, such as a star, shows a state of its row and does not identify it. @param {Element} row */
const contentOf = (row) =>
  JSON.stringify([tagOf(row), dataOf(row), partsOf(row, (button) => !hasLetterOrDigit(button.textContent))]);

/** @template T @param {T[]} some @param {(one: T) => string} keyOf Those whose key no other has. */
const byUniqueKey = (some, keyOf) =>
  new Map([...Map.groupBy(some, keyOf)].flatMap(([key, alike]) => (alike.length === 1 ? [[key, alike[0]]] : [])));

/** Each with its row, which is `level` elements up, and a key for its place in that. @param {Placed[]} some @param {number} level */
function inRows(some, level) {
  const byRow = Map.groupBy(some, ({ line }) => pathToRoot(line.element).at(level));
  return [...byRow].flatMap(([row, own]) => {
    const content = row && contentOf(row);
    return own.flatMap(({ line, place }, index) => {
      const twinsBefore = own.slice(0, index).filter((one) => one.place === place).length;
      return row ? [{ line, row, key: `${place}${twinsBefore}${content}` }] : [];
    });
  });
}

/** @param {Placed[]} gone @param {Placed[]} come @returns {Pair[]} */
function pairsInRows(gone, come) {
  const oldPlaces = new Set(gone.map(({ place }) => place));
  const byLevel = Map.groupBy(
    come.filter(({ place }) => oldPlaces.has(place)),
    ({ line }) => pathToRoot(line.element).indexOf(/** @type {Element} */ (rowAround(line.element))),
  );
  byLevel.delete(-1);
  return [...byLevel].flatMap(([level, own]) => {
    const places = new Set(own.map(({ place }) => place));
    const old = byUniqueKey(
      inRows(
        gone.filter(({ place }) => places.has(place)),
        level,
      ),
      ({ key }) => key,
    );
    return [...byUniqueKey(inRows(own, level), ({ key }) => key)].flatMap(([key, { line, row }]) => {
      const was = old.get(key);
      return was && haveSameTitles(was.row, row) ? [/** @type {Pair} */ ([was.line, line])] : [];
    });
  });
}

/** The items of a menu are their own rows, if most of them are back and each is the only one of its name. @param {Placed[]} gone @param {Placed[]} come @returns {Pair[]} */
function pairsInMenus(gone, come) {
  const old = byUniqueKey(gone, ({ place }) => place);
  const fresh = byUniqueKey(come, ({ place }) => place);
  const items = come.filter(
    ({ line }) =>
      hasLookalike(line.element) && !matches(line.element, "button, input") && !nearestMatching(line.element, RECORDS),
  );
  return [...Map.groupBy(items, ({ line }) => parentOf(line.element)).values()].flatMap((menu) => {
    const pairs = menu.flatMap(({ line, place, caption }) => {
      const was = fresh.has(place) && old.get(place);
      const isSame =
        was &&
        was.caption === caption &&
        contentOf(was.line.element) === contentOf(line.element) &&
        haveSameTitles(was.line.element, line.element);
      return isSame ? [/** @type {Pair} */ ([was.line, line])] : [];
    });
    return pairs.length >= Math.max(LEAST_MENU, menu.length * 0.6) ? pairs : [];
  });
}

/**
 * @param {Line[]} before @param {(line: Line) => boolean} isGone
 * @param {Line[]} lines @param {(line: Line) => boolean} isNew
 */
export function rebuiltInRows(before, isGone, lines, isNew) {
  const gone = placed(before, isGone);
  const come = placed(lines, isNew);
  const pairs = [...pairsInRows(gone, come), ...pairsInMenus(gone, come)];
  const taken = new Set();
  return pairs.filter((pair) => pair.every((line) => !taken.has(line)) && taken.add(pair[0]).add(pair[1]));
}
