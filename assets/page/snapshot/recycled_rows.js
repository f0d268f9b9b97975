// Some lists keep their rows' nodes and write other data into them. A ref then follows its data, or goes stale.
import { attr, nearestMatching, textOf } from "../dom/dom.js";
import { giveId, newId } from "../dom/element_ids.js";
import { hasLetter, withoutDigits } from "../dom/text.js";
import { RECORDS, partsOf, rowAround } from "./like_rows.js";
import { hasRef } from "./line_details.js";
/** @import { ElementLine, Line } from "./line_details.js" */

/** @typedef {{ text: string, parts: string[], content: string }} Data */
/** @typedef {Data & { controls: { id: number, words: string }[] }} Row */

const MOST_CONTROLS = 5000;

/** Of the controls that only their rows tell apart. @type {WeakMap<Element, Element>} */
const rowsOfControls = new WeakMap();
/** As the last walk found them. @type {Map<Element, Row>} */
let known = new Map();

/** @param {Line} line */
const wordsOf = (line) => `${line.role} ${line.name}`;
/** A link with an address says by itself where it leads. @param {ElementLine} line */
const isCommand = ({ role, element }) => role !== "link" || /^(?:#?$|javascript:)/.test(attr(element, "href") ?? "");

/** @param {Line[]} lines */
function controlsByRow(lines) {
  const controls = lines.filter(hasRef).filter(isCommand).slice(0, MOST_CONTROLS);
  for (const namesakes of Map.groupBy(controls, wordsOf).values()) {
    for (const { element } of namesakes.length > 1 ? namesakes : []) {
      const row = rowsOfControls.get(element) ?? nearestMatching(element, RECORDS) ?? rowAround(element);
      if (row) rowsOfControls.set(element, row);
    }
  }
  const inRows = controls.filter(({ element }) => rowsOfControls.has(element));
  return Map.groupBy(inRows, ({ element }) => /** @type {Element} */ (rowsOfControls.get(element)));
}

/** @param {Element} row @returns {Data} */
function dataOf(row) {
  const [text, earlier] = [textOf(row), known.get(row)];
  if (earlier?.text === text) return earlier;
  const parts = partsOf(row, () => true).filter((part) => part.trim());
  // A number in the first column may only count the rows.
  return { text, parts, content: JSON.stringify(parts.length > 1 && !hasLetter(parts[0]) ? parts.slice(1) : parts) };
}

/** A new status or count leaves a row the same record. @param {Data} was @param {Data} now */
function isOtherRecord(was, now) {
  const changed = was.parts.filter((part) => !now.parts.includes(part));
  const words = now.parts.map(withoutDigits);
  return (
    changed.includes(was.parts[0]) &&
    changed.length >= was.parts.length / 2 &&
    changed.some((part) => !words.includes(withoutDigits(part)))
  );
}

/** Whether the control's row has other text than at the last walk. @param {Element} control */
export function isInChangedRow(control) {
  const row = rowsOfControls.get(control);
  return row !== undefined && known.get(row)?.text !== textOf(row);
}

/** @param {Line[]} lines */
export function followRecycledRows(lines) {
  const rows = [...controlsByRow(lines)].map(([row, own]) => ({ row, own, data: dataOf(row) }));
  const contents = new Map(rows.map(({ row, data }) => [row, data.content]));
  const left = Map.groupBy(
    [...known].filter(([row, was]) => contents.get(row) !== was.content),
    ([, was]) => was.content,
  );
  const arrived = new Set(
    rows.filter(({ row, data }) => known.get(row)?.content !== data.content).map(({ data }) => data.content),
  );
  for (const { row, own, data } of rows) {
    const was = known.get(row);
    if (!was || was.content === data.content) continue;
    const sources = left.get(data.content) ?? [];
    if (!sources.length && !arrived.has(was.content) && !isOtherRecord(was, data)) continue;
    const moved = sources.length === 1 ? sources[0][1].controls.splice(0) : [];
    for (const [index, line] of own.entries()) {
      line.id = moved[index]?.words === wordsOf(line) ? moved[index].id : newId();
      giveId(line.element, line.id);
    }
  }
  known = new Map(
    rows.map(({ row, own, data }) => [
      row,
      { ...data, controls: own.map((line) => ({ id: line.id, words: wordsOf(line) })) },
    ]),
  );
}
