// Answers the core's request for a snapshot: the lines that changed since the last one, and facts about the page.
import { isInView } from "../dom/offscreen.js";
import { ancestorsOf, focused } from "../dom/dom.js";
import { DOCUMENT_ID, title } from "../dom/frame.js";
import { roleOf } from "../aria/roles.js";
import { withPartialGridsNoted } from "../tables/partial_grids.js";
import { announcements } from "../verify/announcements.js";
import { WAITING_WORDS } from "../verify/visible_changes.js";
import { hasWords, isSameRow, rowOf } from "./line_details.js";
import { placeholderAddress } from "./embedded_documents.js";
import { frontFirst } from "./front_layers.js";
import { rowAround } from "./like_rows.js";
import { linesOf, pageLines, shownLines } from "./lines.js";
import { withRowsJoined } from "./row_lines.js";
/** @import { Line, Row } from "./line_details.js" */
/** @import { Reading } from "./lines.js" */

const LONG_PAGE = 1500;

let walks = 0;
/** @type {{ name: string | null, rows: Row[] }} */
let lastWalk = { name: null, rows: [] };

/**
 * A step changes a few lines of thousands. So the unchanged rows at the start and the end are counted, not sent.
 * @param {Row[]} rows @param {string | undefined} known The name of the walk whose rows the core still has.
 */
function sinceLastWalk(rows, known) {
  if (known === undefined) return { lines: rows };
  const old = known === lastWalk.name ? lastWalk.rows : [];
  const most = Math.min(old.length, rows.length);
  let before = 0;
  let after = 0;
  while (before < most && isSameRow(old[before], rows[before])) before++;
  while (before + after < most && isSameRow(old[old.length - 1 - after], rows[rows.length - 1 - after])) after++;
  lastWalk = { name: `${DOCUMENT_ID}/${++walks}`, rows };
  return { name: lastWalk.name, before, after, lines: rows.slice(before, rows.length - after) };
}

/** The id of the line that has the focus, or 0. @param {Line[]} lines */
function focusedLine(lines) {
  const element = focused();
  if (!element) return 0;
  // The input inside a combobox has no line of its own.
  /** @type {(Element | null)[]} */
  const holders = [element, ...ancestorsOf(element, 4).filter((node) => roleOf(node) === "combobox")];
  return lines.findLast((line) => line.id && holders.includes(line.element))?.id ?? 0;
}

/** Whether the line is empty, or only says that the page is loading. @param {Line} line */
const isPlaceholder = (line) =>
  !line.id && !hasWords(line) && (!line.name || line.role === "progressbar" || WAITING_WORDS.test(line.name));

/** @param {Line} line */
function addAddress(line) {
  // The `href` of a link in an SVG is an object.
  const { href } = /** @type {{ href?: string & Partial<SVGAnimatedString> }} */ (line.element);
  line.details = { states: [], href: String(href?.baseVal ?? href ?? "") };
}

/**
 * For each line, `view` and `row` of `Details` in horizon/_page/lines.py.
 * @param {Line[]} lines @param {boolean} wantsAllRows If not, a long page is searched for rows only where it is in view.
 */
function marksOf(lines, wantsAllRows) {
  /** @type {Map<Element, number>} */
  const numbers = new Map();
  let mark = [0, 0];
  return lines.map(({ element, holder, inFront }) => {
    const box = element ?? holder;
    // A line with no box of its own, such as a list of options, goes with the one before.
    if (!box) return inFront ? [2, mark[1]] : mark;
    const view = inFront ? 2 : Number(isInView(box));
    const row = view || wantsAllRows || lines.length < LONG_PAGE ? rowAround(box) : null;
    if (row && !numbers.has(row)) numbers.set(row, numbers.size + 1);
    mark = [view, (row && numbers.get(row)) ?? 0];
    return mark;
  });
}

/** @param {Element | undefined} element @param {Reading} [reading] */
function linesFor(element, reading) {
  if (element) return withRowsJoined(linesOf(element, reading));
  return reading ? frontFirst(pageLines(reading)) : shownLines();
}

/** @param {{ element?: Element, reading?: Reading, links?: boolean, known?: string, mark?: "view" | "rows" }} request */
export function walk({ element, reading, links, known, mark }) {
  const lines = withPartialGridsNoted(linesFor(element, reading), Boolean(reading));
  if (links) lines.filter((line) => line.role === "link").forEach(addAddress);
  return {
    title: title(),
    pdf: placeholderAddress(),
    frames: lines.filter((line) => line.role === "iframe").map((line) => line.id),
    focus: focusedLine(lines),
    said: announcements(),
    marks: mark && marksOf(lines, mark === "rows"),
    // An application that has yet to draw itself.
    blank: !element && lines.every(isPlaceholder) && document.scripts.length > 0,
    ...sinceLastWalk(lines.map(rowOf), known),
  };
}
