// A view is what a table, a grid or a run of cards has drawn at one moment.
import { WAITING_WORDS } from "../verify/visible_changes.js";
import { viewOfCards } from "./cards.js";
import { isGrid, viewOfGrid } from "./grids.js";
import { blankRoom } from "./scrollers.js";

/** @typedef {Map<string, string>} Texts A row's cells, by their columns' keys. */
/**
 * @typedef {object} Column
 * @property {string} key Tells it from the others, in every view of the table.
 * @property {string} title Empty if it has none.
 * @property {number} place
 * @property {boolean} [selectsRows] It holds the checkboxes that select rows, and no data.
 */
/**
 * @typedef {object} Row
 * @property {Element} element
 * @property {number} index Its `aria-rowindex`, or 0.
 * @property {Element[]} cells
 * @property {() => Texts} texts
 */
/**
 * @typedef {object} View
 * @property {Element} scroller What moves the rows up and down.
 * @property {Row[]} rows
 * @property {Row[]} footer The rows that are no records, such as totals.
 * @property {Element[]} header
 * @property {() => Column[]} columns Those of the header, and of the rows whose texts have been read.
 * @property {() => boolean} isMisplaced A cell that has been read stood under no column.
 * @property {() => boolean} [hasGuessed] A card that has been read lacks a part, and nothing says which.
 */

/** @param {Element} table A table, a grid, or the element that holds the cards. @returns {View} */
export const viewOf = (table) => (isGrid(table) ? viewOfGrid(table) : viewOfCards(table));

/** A row that is still loading is empty but for its checkbox, or says so. @param {Texts} texts */
export const isPlaceholder = (texts) =>
  [...texts.values()].every((text) => !text || text === "false" || WAITING_WORDS.test(text));

/** @param {Element} table @param {View} view */
export const blankRoomIn = (table, { header, rows }) =>
  blankRoom(table, [...header, ...rows.map((row) => row.element)]);
