// A view is what a table, a grid or a run of cards has drawn at one moment.
import { isTable } from "../snapshot/table_columns.js";
import { viewOfCards } from "./cards.js";
import { viewOfGrid } from "./grids.js";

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
 * @property {() => Map<string, string>} texts By their columns' keys.
 */
/**
 * @typedef {object} View
 * @property {Element} scroller What moves the rows up and down.
 * @property {Row[]} rows
 * @property {Row[]} footer The rows that are no records, such as totals.
 * @property {Element[]} header
 * @property {() => Column[]} columns Those of the header, and of the rows whose texts have been read.
 * @property {() => boolean} isMisplaced A cell that has been read stood under no column.
 */

/** @param {Element} table A table, a grid, or the element that holds the cards. @returns {View} */
export const viewOf = (table) => (isTable(table) ? viewOfGrid(table) : viewOfCards(table));
