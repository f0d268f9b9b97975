// Finds what the page says of a table's length, such as "1–25 of 300" or "Page 2 of 12".
import { isUnread } from "../aria/accessible_names.js";
import { isBlockLevel } from "../dom/boxes.js";
import { eachChild, holds, isElement, isTextNode, matches, styleOf } from "../dom/dom.js";
import { squash } from "../dom/text.js";

/**
 * @typedef {object} Stated
 * @property {string} words
 * @property {number} [rows]
 * @property {number} [from] The number of the first row that is shown.
 * @property {number} [to] That of the last.
 * @property {number} [page]
 * @property {number} [pages]
 */

const NUMBER = String.raw`(\d{1,3}(?:[.,' ]\d{3})+|\d+)(?![.,]?\d)`;
const OF = "(?:of|out of|from|von|sur|de|di|van|av|af|z|из|/)";
const RECORDS = "(?:results?|rows?|records?|entries|entry|items?|matches|hits)";
/** Only its source: every document loads this module, and these are slow to compile. @param {string} source */
const pattern = (source) => source.replaceAll("#", NUMBER);
const PAGES = pattern(String.raw`\b(?:page|seite|página|pagina|side|sida|strona) # ?${OF} ?#`);
const RANGE = pattern(
  String.raw`(?<![\d./-])# ?(?:[-–—]|to|through|bis|à|a|al|tot|til) ?# (?:\p{L}+ )?${OF} #(?![+/])`,
);
const SHOWN = pattern(String.raw`^\d[\d.,]* ${OF} # ${RECORDS}\W*$`);
const SHOWING = pattern(String.raw`^(?:showing|displaying) (?:\p{L}+ )?\d[\d.,]* ${OF} #(?: [\p{L} ]+)?\W*$`);
const COUNTED = pattern(String.raw`^(?:(?:total|found|showing|all):? )?# ${RECORDS}\b(?! selected| per| a page| ?/)`);
const LABELLED = pattern(`^(?:total )?${RECORDS}: #$`);
// Beside the page numbers any noun will do, as in "300 orders".
const BESIDE_PAGES = pattern(String.raw`^# (?!per\b|selected\b)\p{L}[\p{L} ]*$`);
const CONTROLS = "a[href], button, select, [role=button], [role=tab], [role=combobox]";
const LONGEST_LINE = 150;

/** @param {string} digits */
const numberOf = (digits) => Number(digits.replace(/\D/g, ""));

/**
 * The lines of text in an element, but for those in controls and in what is `skipped`.
 * @param {Element} holder @param {Set<Element>} skipped
 */
function linesIn(holder, skipped) {
  let text = "";
  /** @param {Element} element @param {boolean} besideOthers */
  const read = (element, besideOthers) => {
    const { display, visibility } = styleOf(element);
    if (display === "none" || isUnread(element)) return;
    const isApart = skipped.has(element) || matches(element, CONTROLS);
    const gap = isApart || (isBlockLevel(display) && !besideOthers) ? "\n" : display === "inline" ? "" : " ";
    text += gap;
    if (element instanceof HTMLInputElement && /^\d+$/.test(element.value)) text += element.value;
    if (isApart) return;
    eachChild(element, (node) => {
      if (isElement(node)) read(node, display.endsWith("flex") && !node.firstElementChild);
      else if (isTextNode(node) && visibility === "visible") text += node.data.replace(/\s+/g, " ");
    });
    text += gap;
  };
  read(holder, false);
  return text
    .split("\n")
    .map(squash)
    .filter((line) => /\d/.test(line) && line.length <= LONGEST_LINE);
}

/** @param {string[]} lines @param {string} sought */
const firstMatch = (lines, sought) => lines.map((line) => line.match(new RegExp(sought, "iu"))).find(Boolean);

/**
 * @param {Element[]} regions The table and its ancestors, the nearest first.
 * @param {Set<Element>} rows @param {Element[]} numbers The pager's. @returns {Stated}
 */
export function statedCounts(regions, rows, numbers) {
  const skipped = new Set([...rows, ...numbers]);
  /** @type {string[]} */
  const lines = [];
  /** @type {string[]} */
  let besidePages = [];
  for (const region of regions) {
    lines.push(...linesIn(region, skipped));
    skipped.add(region);
  }
  for (let holder = numbers[0]?.parentElement, up = 0; holder && up < 4; holder = holder.parentElement, up++) {
    if (besidePages.length || holds(holder, regions[0])) break;
    besidePages = linesIn(holder, new Set(numbers));
  }
  const range = firstMatch(lines, RANGE);
  const total =
    firstMatch(besidePages, BESIDE_PAGES) ??
    [SHOWN, SHOWING, COUNTED, LABELLED].map((sought) => firstMatch(lines, sought)).find(Boolean);
  const pages = firstMatch(lines, PAGES);
  const words = [(range ?? total)?.[0], pages?.[0]].filter(Boolean).join(", ");
  return {
    words,
    ...(total && { rows: numberOf(total[1]) }),
    ...(range && { from: numberOf(range[1]), to: numberOf(range[2]), rows: numberOf(range[3]) }),
    ...(pages && { page: numberOf(pages[1]), pages: numberOf(pages[2]) }),
  };
}
