// Writes a table's row as running text, with a bar between its columns, for reading.
import { hasDetails } from "./line_details.js";
import { CELLS } from "../aria/roles.js";
import { mark, markedOf, unmarked } from "./strikethrough.js";
/** @import { Line } from "./line_details.js" */

// A cell that holds one of these is a part of the page's layout.
const STRUCTURE = new Set(["row", "heading", "iframe", "generic"]);

/** @param {Line} line @param {string} marked */
const lineLike = (line, marked) =>
  mark({ ...line, name: unmarked(marked), marked: undefined, joint: undefined }, marked);

/** The lines of each column. Null if the row holds more than cells. @param {Line[]} inner */
function columnsOf(inner) {
  /** @type {Line[][]} */
  const columns = [];
  for (const line of inner) {
    if (line.depth > inner[0].depth) columns[columns.length - 1].push(line);
    else if (CELLS.has(line.role)) columns.push([line]);
    else return null;
  }
  return columns;
}

/** @param {Line[]} lines */
function wordsOf(lines) {
  /** @param {Line} line */
  const said = (line) => (line.role === "img" ? "Image: " : "") + markedOf(line);
  return lines
    .filter((line) => line.name)
    .map((line, index) => (index ? (line.joint ?? "; ") : "") + said(line))
    .join("");
}

/**
 * One line, unless that would exceed `longest` or lose structure. Then the row keeps its lines, with a bar before each
 * column but the first.
 * @param {Line} row @param {Line[]} inner @param {number} longest
 */
export function rowAsText(row, inner, longest) {
  const columns = columnsOf(inner);
  if (!columns?.length) return null;
  const cells = columns.map(wordsOf);
  const isAlone = cells.filter(Boolean).length < 2;
  const words = cells.map((cell) => (isAlone ? cell : cell.replaceAll("|", "\\|"))).join(" | ");
  const isLayout = inner.some((line) => STRUCTURE.has(line.role)) || (columns.length === 1 && inner.length > 1);
  if (!isLayout && words.length <= longest) return [lineLike(row, words)];
  const lastFilled = columns.findLastIndex((lines) => lines.some((line) => line.name || hasDetails(line)));
  return columns.slice(0, lastFilled + 1).flatMap((lines, index) => {
    if (!index) return lines;
    const first = lines.findIndex((line) => line.name);
    if (first < 0 || (lines[first].role && !CELLS.has(lines[first].role))) return [lineLike(row, "|"), ...lines];
    return lines.with(first, lineLike(lines[first], `| ${markedOf(lines[first])}`));
  });
}
