// Answers the core's requests about a table. horizon/_steps/table_reading.py asks them, and turns the pages.
import { attr, holds, innerTextOf, isAriaTrue, isShown, withAncestors, within } from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { Refusal } from "../dom/refusal.js";
import { WAITING_WORDS } from "../verify/visible_changes.js";
import { findTable } from "./find_table.js";
import { isGrid } from "./grids.js";
import { pagerOf, regionsOf } from "./pagers.js";
import { declared } from "./scrollers.js";
import { statedCounts } from "./stated_counts.js";
import { Sweep } from "./sweep.js";
import { blankRoomIn, isPlaceholder, viewOf } from "./view.js";
/** @import { View } from "./view.js" */

const SAMPLED_ROWS = 200;
const MOST_SENT_ROWS = 2000;
const NEAR_LEVELS = 3;

/** @type {{ sweep: Sweep, rows: ReturnType<Sweep["rows"]> } | null} */
let current = null;

/** @param {Element} table @param {View} view */
function isBusy(table, { rows, footer }) {
  const near = withAncestors(table, NEAR_LEVELS);
  if (near.some((node) => isAriaTrue(node, "Busy"))) return true;
  if (rows.length > 0 && rows.slice(0, SAMPLED_ROWS).every((row) => isPlaceholder(row.texts()))) return true;
  const inRows = rows.map(({ element }) => element);
  /** @param {Element} part */
  const saysSo = (part) =>
    (attr(part, "role") === "progressbar" && !attr(part, "aria-valuenow")) ||
    (!part.firstElementChild && WAITING_WORDS.test(innerTextOf(part).trim()));
  const parts = [...within(near[near.length - 1], ":not(tr *, [role=row] *)"), ...footer.flatMap((row) => row.cells)];
  return parts.some((part) => saysSo(part) && isShown(part) && !inRows.some((row) => holds(row, part)));
}

/** @param {string} text */
function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return hash;
}

/** @param {View} view */
function rowHashes({ rows }) {
  const half = SAMPLED_ROWS / 2;
  const sample = rows.length > SAMPLED_ROWS ? [...rows.slice(0, half), ...rows.slice(-half)] : rows;
  return sample.map((row) => hashOf(JSON.stringify([...row.texts().values()])));
}

export const tableMethods = {
  findTable,

  /** What the page shows around the table now. @param {{ element: Element, next: string }} request */
  tableFacts({ element: table, next }) {
    const view = viewOf(table);
    const rows = new Set([...view.rows.map(({ element }) => element), ...view.header]);
    /** A header that is kept in a table of its own is none. @param {Element} other */
    const isAnother = (other) =>
      !holds(table, other) && !holds(other, table) && isGrid(other) && isShown(other) && viewOf(other).rows.length > 1;
    const regions = regionsOf(table, (region) =>
      [...within(region, "table, [role=table], [role=grid]")].some(
        (other) => !other.closest("nav, aside") && isAnother(other),
      ),
    );
    const { numbers, ...pager } = pagerOf(regions, rows, next);
    const rowCount = declared(table, "rowcount");
    const others = new Set(
      [...view.header, ...view.footer.map(({ element }) => element)].map((row) => attr(row, "aria-rowindex") ?? row),
    );
    const { above, below } = blankRoomIn(table, view);
    return {
      hashes: rowHashes(view),
      drawing: `${performance.timeOrigin} ${view.rows.length && idOf(view.rows[0].element)}`,
      drawn: view.rows.length,
      isVirtual: above + below > 0,
      isBusy: isBusy(table, view),
      stated: statedCounts(regions, rows, numbers),
      // Grids differ in whether they count their header.
      declared: rowCount > 0 ? [Math.max(0, rowCount - others.size), rowCount] : [],
      pager,
    };
  },

  /**
   * With `goesOn` it takes only the rows that have come since the last sweep.
   * @param {{ element: Element, mayScroll: boolean, probes: boolean, goesOn: boolean }} request
   */
  beginSweep({ element, mayScroll, probes, goesOn }) {
    if (goesOn && current?.sweep.table.element !== element) throw new Refusal("stale_reference");
    if (!goesOn) current?.sweep.table.observer.disconnect();
    const sweep = goesOn && current ? current.sweep : new Sweep(element, mayScroll);
    current = { sweep, rows: sweep.rows(probes) };
  },

  /** The rows that it reads within about `millis`. @param {{ millis: number, most: number }} request */
  async sweepRows({ millis, most }) {
    if (!current) throw new Refusal("stale_reference");
    const { sweep, rows } = current;
    /** @type {Map<string, string>[]} */
    const taken = [];
    let isDone = false;
    for (const end = performance.now() + millis; !isDone && performance.now() < end; ) {
      const { done, value } = await rows.next();
      isDone = Boolean(done);
      if (value && taken.push(value) >= Math.min(most, MOST_SENT_ROWS)) break;
    }
    const columns = [...sweep.cells.columns.values()].filter((column) => !column.selectsRows);
    return {
      columns: columns.map(({ key, title }) => [key, title]),
      rows: taken.map((texts) => columns.map(({ key }) => texts.get(key) ?? "")),
      isDone,
      isVirtual: sweep.isVirtual,
      hasScrolled: sweep.table.hasScrolled,
      hasGuessed: sweep.cells.hasGuessed,
      fault: sweep.fault,
      footer: sweep.footer,
    };
  },

  /** Scrolls back to where the sweep began. */
  async endSweep() {
    const ended = current;
    current = null;
    await ended?.sweep.table.scrollBack();
  },
};
