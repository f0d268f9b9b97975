// Pages rebuild parts of themselves with the same content. Where it is certain which new element stands in the place of
// an old one, it takes over the old one's id, so that the ref goes on working and the diff stays empty.
import { isConnected } from "../dom/dom.js";
import { giveId } from "../dom/element_ids.js";
import { hasRef } from "./line_details.js";
import { dataOf, noteTitles, rebuiltInRows } from "./rebuilt_rows.js";
/** @import { ElementLine, Line } from "./line_details.js" */

const RECORDS = new Set(["row", "listitem", "article", "treeitem", "option"]);
const MOST_NEIGHBOURS = 6;
const LARGEST_RECORD = 60;

/** @param {Line} line */
const wordsOf = (line) => `${line.depth} ${line.role} ${line.name}${line.id ? "" : JSON.stringify(line.details)}`;

/**
 * The running text next to a run, up to the next control or the end of what holds them.
 * @param {Line[]} lines @param {number} from @param {1 | -1} step @param {number} depth
 */
function neighbours(lines, from, step, depth) {
  const found = [];
  for (let at = from; lines[at] && lines[at].depth >= depth && found.length < MOST_NEIGHBOURS; at += step) {
    found.push(wordsOf(lines[at]));
    if (lines[at].id || step > 0) break;
  }
  return found;
}

/** What a row or a list item says, with all its content. @param {Line[]} lines @param {number} start */
function recordAt(lines, start) {
  const record = [lines[start]];
  for (let at = start + 1; lines[at]?.depth > lines[start].depth && record.length < LARGEST_RECORD; at++)
    record.push(lines[at]);
  return [record.map(wordsOf), dataOf(/** @type {Element} */ (lines[start].element))];
}

/**
 * The runs of neighbouring refs that only one of two walks has. Each is keyed by its content and its surroundings.
 * Null stands for a run that could be mistaken for another.
 * @param {Line[]} lines @param {(line: Line) => boolean} isUnmatched
 */
function runsByPlace(lines, isUnmatched) {
  /** @type {Map<string, ElementLine[] | null>} */
  const runs = new Map();
  /** The indexes of the lines that hold the current one. @type {number[]} */
  const above = [];
  /** The latest id that both walks have. */
  let anchor = 0;
  /** @type {Line | null} */
  let heading = null;
  let end = 0;
  for (let at = 0; at < lines.length; at++) {
    const line = lines[at];
    while (above.length && lines[above[above.length - 1]].depth >= line.depth) above.pop();
    if (heading && heading.depth > line.depth) heading = null;
    if (line.id && isUnmatched(line) && at >= end) {
      end = at + 1;
      /** @param {Line} next */
      const continues = (next) => next.depth > line.depth || (next.depth === line.depth && !RECORDS.has(line.role));
      while (lines[end]?.id && isUnmatched(lines[end]) && continues(lines[end])) end++;
      const run = /** @type {ElementLine[]} */ (lines.slice(at, end));
      const around = [neighbours(lines, at - 1, -1, line.depth), neighbours(lines, end, 1, line.depth)];
      const holders = above.map((index) =>
        RECORDS.has(lines[index].role) ? recordAt(lines, index) : wordsOf(lines[index]),
      );
      const place = JSON.stringify([
        anchor,
        heading?.name,
        holders,
        around,
        run.map(wordsOf),
        run.map(({ element }) => dataOf(element)),
        RECORDS.has(line.role) && recordAt(lines, at),
      ]);
      const hasDouble = around.flat().some((words) => run.some((one) => wordsOf(one) === words));
      runs.set(place, runs.has(place) || hasDouble ? null : run);
    }
    if (line.id && !isUnmatched(line)) anchor = line.id;
    if (line.role === "heading") heading = line;
    above.push(at);
  }
  return runs;
}

/** @param {Line[]} before The lines of the previous walk. @param {Line[]} lines */
export function keepRebuiltRefs(before, lines) {
  noteTitles(lines);
  if (!before.some((line) => hasRef(line) && !isConnected(line.element))) return;
  const oldIds = new Set(before.map((line) => line.id));
  const newIds = new Set(lines.map((line) => line.id));
  /** @param {Line} line */
  const isGone = (line) => !newIds.has(line.id);
  /** @param {Line} line */
  const isNew = (line) => !oldIds.has(line.id);
  /** @param {ElementLine} gone @param {ElementLine} line */
  function inherit(gone, line) {
    line.id = gone.id;
    giveId(line.element, line.id);
    newIds.add(line.id);
  }
  const goneRuns = runsByPlace(before, isGone);
  for (const [place, run] of runsByPlace(lines, isNew)) {
    const gone = goneRuns.get(place);
    if (!run || !gone || gone.some((line) => isConnected(line.element) || line.role === "iframe")) continue;
    for (const [index, line] of run.entries()) inherit(gone[index], line);
  }
  /** @param {Line} line */
  const isRemoved = (line) => isGone(line) && !isConnected(/** @type {Element} */ (line.element));
  for (const [gone, line] of rebuiltInRows(before, isRemoved, lines, isNew)) inherit(gone, line);
}
