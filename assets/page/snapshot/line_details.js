// The shape of a snapshot's line, and the row in which it is sent to the core. horizon/_page/lines.py writes it out.
import { isMarked, isWhollyStruck, markedOf, shown } from "./strikethrough.js";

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
 * @property {Piece[]} [pieces] This and the next two are for Markdown.
 * @property {number} [number] A list item's.
 * @property {string} [language] A code block's.
 */
/** @typedef {[words: string, href: string, isCode: boolean, isStruck: boolean]} Piece Of running text. */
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
 * @property {Element} [holder] Of running text: the element that it begins in.
 * @property {Layer} [layer] The nearest positioned element that it lies in.
 * @property {boolean} [inFront] It is in a modal dialog or a popup.
 * @property {boolean} [isTick] It is a checkbox or a switch that is only drawn.
 * @property {number} [namedAt] Of a table's row: the column whose cell became its name.
 * @property {boolean} [taken] Its text has become another line's name, so it will be dropped.
 */
/** @typedef {{ element: Element, outer: Layer | undefined }} Layer */
/** @typedef {Line & { element: Element }} ElementLine A line that stands for an element, as each with a ref does. */
/** @typedef {Partial<Details> & { marked?: string, marked_cells?: string[], joint?: string }} SentDetails */
/** @typedef {[depth: number, role: string, name: string, id: number, details: SentDetails | null]} Row */

export const NO_DETAILS = /** @type {Details} */ (
  Object.freeze({ states: Object.freeze(/** @type {string[]} */ ([])) })
);

/** @param {Line} line @returns {line is ElementLine} */
export const hasRef = (line) => line.id !== 0;

/** @param {Line} line @param {string} state */
export const hasState = (line, state) => line.details.states.includes(state);

/** @param {Line} line */
export const hasDetails = ({ details }) =>
  details !== NO_DETAILS && (details.states.length > 0 || Object.keys(details).length > 1);

/** Whether the details hold any of the page's text. @param {Line} line */
export const hasWords = ({ details }) => ["value", "hint", "cells", "options", "url"].some((part) => part in details);

/** The names of the states that are true. @param {Record<string, unknown>} states */
export const statesAmong = (states) => Object.keys(states).filter((name) => states[name]);

/** @template T @param {T} part @returns {T} */
function wellFormed(part) {
  if (typeof part === "string") return /** @type {T} */ (part.toWellFormed());
  return Array.isArray(part) ? /** @type {T} */ (part.map(wellFormed)) : part;
}

/** A line as the core is sent it. @param {Line} line @returns {Row} */
export function rowOf(line) {
  const { details } = line;
  /** @type {Record<string, unknown> | null} */
  let sent = null;
  if (hasDetails(line)) {
    sent = {};
    for (const part in details) sent[part] = wellFormed(details[/** @type {keyof Details} */ (part)]);
  }
  if (isMarked(line)) {
    sent ??= {};
    if (line.id && isWhollyStruck(line) && !details.cells) sent.states = [...new Set([...details.states, "struck"])];
    else sent.marked = shown(markedOf(line)).toWellFormed();
  }
  if (line.markedCells) sent = { ...sent, marked_cells: wellFormed(line.markedCells.map(shown)) };
  if (line.joint !== undefined) sent = { ...sent, joint: line.joint };
  return [line.depth, line.role, line.name.toWellFormed(), line.id, sent];
}

/** @param {Row} one @param {Row} other */
export const isSameRow = (one, other) =>
  one.every(
    (part, index) => part === other[index] || (index === 4 && JSON.stringify(part) === JSON.stringify(other[4])),
  );
