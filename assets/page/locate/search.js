// Answers the core's search for a query or for a step's target. horizon/_page/locating/locator.py chooses among the matches.
import { CONTROLS } from "../aria/roles.js";
import { boundsOf } from "../dom/boxes.js";
import { runsIn } from "../input/fields.js";
import { rowOf } from "../snapshot/line_details.js";
import { lineOf, linesUnlessMutated, pageLines } from "../snapshot/lines.js";
import { frontFirst } from "../snapshot/front_layers.js";
import { withRowsJoined } from "../snapshot/row_lines.js";
import { everywhere, holds, isShown } from "../dom/dom.js";
import { MODALS, veiledModal } from "../dom/modals.js";
import { faceOf } from "../widgets/widget_parts.js";
import { ranksOf } from "./by_name.js";
import { find, isVisible } from "./find.js";
import { rowsOf } from "./rows_and_cards.js";
import { frameName, surroundingsIn } from "./surroundings.js";
/** @import { Line } from "../snapshot/line_details.js" */
/** @import { Query } from "./find.js" */
/** @import { Rank } from "./by_name.js" */

/**
 * `roles` makes it a step's. With `justWalked`, the core has done nothing to the page since its walk a moment ago.
 * @typedef {Query & { most: number, visible?: boolean, roles?: string, row?: string[], justWalked?: boolean }} Search
 */
/** @typedef {{ element: Element, description?: object }} Match */

/** @param {boolean} [justWalked] */
const linesNow = (justWalked) => (justWalked ? linesUnlessMutated() : pageLines());

/**
 * @param {Search} search @param {(elements: Element[]) => Element[]} [narrow]
 * @param {Line[]} [lines] The page's, if it has just been walked.
 * @returns {Rank[]}
 */
function ranked({ visible, roles, justWalked, ...query }, narrow = (elements) => elements, lines = undefined) {
  if (roles !== undefined)
    return ranksOf({ ...query, roles }, narrow, lines ?? withRowsJoined(frontFirst(linesNow(justWalked))));
  return [
    { elements: () => narrow(find(query).filter((element) => !visible || isVisible(element))), isPartial: false },
  ];
}

/** @param {Search} search @returns {{ rank: number, matches: Match[] }} */
function bestMatches(search) {
  const ranks = ranked(search);
  for (const [rank, { elements }] of ranks.entries()) {
    const found = elements();
    if (found.length) return { rank, matches: found.map((element) => ({ element })) };
  }
  return { rank: ranks.length, matches: [] };
}

/** Of every rank, each with where it stands. @param {Search} search @param {string[]} rowTexts */
function describedMatches(search, rowTexts) {
  const rows = rowsOf(rowTexts);
  /** @type {Map<Element, Match>} */
  const matches = new Map();
  const lines = linesNow(search.justWalked);
  const shown = withRowsJoined(frontFirst(lines));
  const ranks = ranked(search, rows.narrow, shown);
  const surroundings = surroundingsIn(lines);
  for (const [rank, { elements, isPartial }] of ranks.entries()) {
    for (const element of elements().filter((one) => !matches.has(one))) {
      const place = { ...surroundings(element), ...rows.cellsOf(element), frame: frameName() };
      const isControl = CONTROLS.has(lineOf(element).role);
      matches.set(element, { element, description: { rank, is_partial: isPartial, is_control: isControl, ...place } });
    }
  }
  return { rank: 0, matches: [...matches.values()] };
}

/** With `row`, even an empty one, the matches are described. @param {Search} search */
export function searchFrame(search) {
  const { rank, matches } = search.row ? describedMatches(search, search.row) : bestMatches(search);
  const modal = matches.length > 1 ? (everywhere(MODALS).findLast(isShown) ?? veiledModal()) : null;
  const found = matches.slice(0, search.most).map(({ element, description }) => ({
    line: rowOf(lineOf(element)),
    bounds: boundsOf(faceOf(element)),
    visible: isVisible(element),
    description,
    inModal: modal !== null && holds(modal, element),
    text: search.text && runsIn(element).join(" "),
  }));
  return { rank, total: matches.length, found };
}
