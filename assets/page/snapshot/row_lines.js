// Joins the words of a row or card that can be clicked into its own line. Its controls keep their lines below it.
import { CELLS, CHECKABLE, FIELDS } from "../aria/roles.js";
import { hasDetails, hasRef, hasState } from "./line_details.js";
import { isMarked, markedOf } from "./strikethrough.js";
/** @import { Line } from "./line_details.js" */

const ROW_ROLES = new Set(["clickable", "listitem", "article", "row"]);
const MOST_LINES = 30;
const LONGEST_ROW = 600;

/** @param {Line} line */
const isPlain = (line) => (!line.role || CELLS.has(line.role)) && !hasRef(line) && !hasDetails(line);

/** Those that lie within the line at `index`. Null if they are too many for a row. @param {Line[]} lines @param {number} index */
function contentOf(lines, index) {
  const near = lines.slice(index + 1, index + MOST_LINES + 2);
  const end = near.findIndex((line) => line.depth <= lines[index].depth);
  if (end < 0) return near.length > MOST_LINES ? null : near;
  return near.slice(0, end);
}

/** Whether they are a "select all" box and the titles of columns. @param {Line[]} content */
const isHeader = ([first, ...titles]) =>
  titles.length > 0 &&
  CHECKABLE.has(first.role) &&
  titles.every((line) => line.role === "columnheader" && isPlain(line));

/** Whether its table's header has a checkbox in the first column. @param {Element} row */
function hasTickColumn(row) {
  const first = row.closest("table")?.rows[0]?.cells[0];
  return first !== undefined && first.querySelector("input[type=checkbox], [role=checkbox]") !== null;
}

/** @param {Line} row @param {Line[]} content @returns {Line[] | null} */
function joined(row, content) {
  // A field needs its label beside it, and a heading or a list is more than a row's words.
  const isForm = content.some((line) => FIELDS.has(line.role) || line.joint !== undefined);
  const tops = content.filter((line) => line.depth === row.depth + 1);
  const words = tops.filter((line) => isPlain(line) && !(content[content.indexOf(line) + 1]?.depth > line.depth));
  const rest = content.filter((line) => !words.includes(line));
  if (
    isForm ||
    words.length < (rest.length ? 1 : 2) ||
    rest.some((line) => !hasRef(line) && line.role !== "img" && (line.name || hasDetails(line)))
  )
    return null;
  // In a table every value keeps its column, so a control's name stands in its cell.
  const isTable = row.role === "row" && tops.every((line) => line.role);
  const cells = isTable ? tops : words;
  if (isTable && row.namedAt !== undefined) cells.splice(row.namedAt, 0, row);
  // The column of checkboxes that selects rows holds no value, in the header either.
  if (isTable && CHECKABLE.has(cells[0].role) && hasTickColumn(/** @type {Element} */ (row.element))) cells.shift();
  const isNamedFirst = !isTable || !hasRef(row) || cells[0] === row;
  if (cells[0] === row) cells.shift();
  if (cells.reduce((sum, line) => sum + line.name.length, 0) > LONGEST_ROW) return null;
  const details = {
    ...row.details,
    states: [...(isHeader(content) ? ["header"] : []), ...row.details.states],
    cells: cells.map((line) => line.name),
    ...(isNamedFirst ? {} : { all_cells: true }),
  };
  return [{ ...row, details, markedCells: cells.some(isMarked) ? cells.map(markedOf) : undefined }, ...rest];
}

/** @param {Line[]} lines */
export function withRowsJoined(lines) {
  /** @type {Line[]} */
  const done = [];
  for (let index = 0; index < lines.length; index++) {
    const line = lines[index];
    const isRow = ROW_ROLES.has(line.role) && !line.details.cells && !hasState(line, "scrollable");
    const isUsable = hasRef(line) && line.name !== "";
    const content = isRow && (isUsable || line.role === "row") ? contentOf(lines, index) : null;
    const row = content && (isUsable || isHeader(content)) && joined(line, content);
    done.push(...(row || [line]));
    if (content && row) index += content.length;
  }
  return done;
}
