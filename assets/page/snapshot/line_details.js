// What a line says besides its role and name. `Details` in horizon/_page/lines.py lists the parts, and writes them out.
import { isMarked, isWhollyStruck, shown } from "./strikethrough.js";

export const NO_DETAILS = Object.freeze({ states: Object.freeze([]) });

export const hasState = (line, state) => line.details.states.includes(state);

export const hasDetails = ({ details }) =>
  details !== NO_DETAILS && (details.states.length > 0 || Object.keys(details).length > 1);

/** Whether they hold text of the page's. */
export const hasWords = ({ details }) => ["value", "hint", "cells", "options", "url"].some((part) => part in details);

/** The names of those that hold. */
export const statesAmong = (states) => Object.keys(states).filter((name) => states[name]);

const wellFormed = (part) =>
  typeof part === "string" ? part.toWellFormed() : Array.isArray(part) ? part.map(wellFormed) : part;

/** A line as the core is sent it. */
export function rowOf(line) {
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

export const isSameRow = (one, other) =>
  one.every(
    (part, index) => part === other[index] || (index === 4 && JSON.stringify(part) === JSON.stringify(other[4])),
  );
