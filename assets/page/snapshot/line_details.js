// What a line says besides its role and name. `Details` in horizon/_page/lines.py lists the parts, and writes them out.
import { isMarked, isWhollyStruck, shown } from "./strikethrough.js";

/**
 * @typedef {object} Details
 * @property {string[]} states
 * @property {number} [level]
 * @property {boolean} [hidden]
 * @property {string} [value]
 * @property {string[]} [cells]
 * @property {boolean} [all_cells] The row's name is not its first cell.
 * @property {string} [hint]
 * @property {string[]} [options]
 * @property {number} [unlisted] How many more options there are.
 * @property {string} [url] An embedded document's.
 * @property {string} [href]
 */
/**
 * One line of a snapshot.
 * @typedef {object} Line
 * @property {number} depth
 * @property {string} role Empty for running text.
 * @property {string} name
 * @property {Element | null} element Null for running text, a list of options and a filler.
 * @property {number} id The element's id if the line has a ref, or else 0.
 * @property {Details} details
 * @property {string} [marked] The name with marks around its struck words: see strikethrough.js.
 * @property {string[]} [markedCells] The same for `details.cells`.
 * @property {string} [joint] Of text that continues the line before: what stood between the two.
 * @property {boolean} [guessed] The name is a fallback, not the accessible name.
 * @property {boolean} [labelled] It is a field or a checkbox, which the text beside it may name.
 * @property {boolean} [item] It is one of several alike that answer the pointer, such as a row or a card.
 * @property {boolean} [filler] It is a cell that stands in a column which another cell spans.
 * @property {boolean} [taken] Its text has become another line's name, so it will be dropped.
 */
/** @typedef {Line & { element: Element }} ElementLine A line that stands for an element, as each with a ref does. */
/** @typedef {Partial<Details> & { marked?: string, marked_cells?: string[], joint?: string }} SentDetails */
/** @typedef {[depth: number, role: string, name: string, id: number, details: SentDetails | null]} Row */

export const NO_DETAILS = /** @type {Details} */ (
  Object.freeze({ states: Object.freeze(/** @type {string[]} */ ([])) })
);

/** @param {Line} line @param {string} state */
export const hasState = (line, state) => line.details.states.includes(state);

/** @param {Line} line */
export const hasDetails = ({ details }) =>
  details !== NO_DETAILS && (details.states.length > 0 || Object.keys(details).length > 1);

/** Whether the details hold any of the page's text. @param {Line} line */
export const hasWords = ({ details }) => ["value", "hint", "cells", "options", "url"].some((part) => part in details);

/** The names of the states that are true. @param {Record<string, unknown>} states */
export const statesAmong = (states) => Object.keys(states).filter((name) => states[name]);

const wellFormed = (part) =>
  typeof part === "string" ? part.toWellFormed() : Array.isArray(part) ? part.map(wellFormed) : part;

/** A line as the core is sent it. @param {Line} line @returns {Row} */
export function rowOf(line) {
  /** @type {Row} */
  const row = [line.depth, line.role, line.name.toWellFormed(), line.id, null];
  if (hasDetails(line)) {
    row[4] = {};
    for (const part in line.details) row[4][part] = wellFormed(line.details[part]);
  }
  if (isMarked(line)) {
    const isState = line.id && isWhollyStruck(line) && !line.details.cells;
    row[4] = {
      ...row[4],
      ...(isState
        ? { states: [...new Set([...line.details.states, "struck"])] }
        : { marked: shown(line.marked).toWellFormed() }),
    };
  }
  if (line.markedCells) row[4].marked_cells = wellFormed(line.markedCells.map(shown));
  if (line.joint !== undefined) row[4] = { ...row[4], joint: line.joint };
  return row;
}

/** @param {Row} one @param {Row} other */
export const isSameRow = (one, other) =>
  one.every(
    (part, index) => part === other[index] || (index === 4 && JSON.stringify(part) === JSON.stringify(other[4])),
  );
