// Sorts a page's mutations during one action: which of them did the action cause?
import { holderOf, isPage } from "../dom/dom.js";
import { ask, isBackground } from "../dom/probe_channel.js";
import { burstOf, forgetIdleChanges, isRestless } from "./mutations.js";
/** @import { Cause } from "./mutations.js" */

/**
 * What the input was doing when the mutations were made.
 * @typedef {object} Moment
 * @property {Event | undefined} event The one that is being handled, if any.
 * @property {boolean} isIncidental That event is the pointer's arrival or the focus.
 * @property {number} inputAt
 * @property {boolean} isUndrawn The page has not yet had its turns to draw the input.
 */

const MOST_RECORDS = 5000;
const NEXT_TURN_MILLIS = 100;

/** @param {MutationRecord[]} list @param {MutationRecord} record */
function keep(list, record) {
  if (list.length < MOST_RECORDS) list.push(record);
}

export class ClaimedMutations {
  /** Those that the action caused. @type {MutationRecord[]} */
  own = [];
  /** Those that only answer the pointer's arrival or the focus. @type {MutationRecord[]} */
  incidental = [];
  /** The action's that came after a socket answered it. @type {MutationRecord[]} */
  afterSocket = [];
  /** Those that a timer loop of the page made just after the input. @type {MutationRecord[]} */
  ofLoops = [];
  /** The lists have a limit, and this count has none. */
  count = 0;
  /** @type {WeakSet<Element>} */
  changedByThemselves = new WeakSet();
  /** The action was credited with a change whose cause is not known. */
  hasUntraced = false;

  /**
   * Keeps the mutations that the action caused, and returns the rest.
   * @param {MutationRecord[]} records @param {Cause} cause @param {Moment} moment
   */
  claim(records, cause, { event, isIncidental, inputAt, isUndrawn }) {
    const isSurelyOwn = cause === "own" || (event && !isBackground(cause));
    // A change with no known cause is the action's, unless its element keeps changing anyway.
    const mayBeOwn = !LATE && cause === "unknown" && document.readyState !== "loading";
    const report = cause === "background" ? null : ask("report");
    const socketAnswered = typeof report?.socket?.silence === "number";
    const isSoon = performance.now() - inputAt < 2 * report?.loopMillis + NEXT_TURN_MILLIS;
    const isNextTurn = cause === "loop" && (isSoon || isUndrawn);
    const isPress = event?.type === "mousedown" || event?.type === "pointerdown";
    const rest = [];
    for (const record of records) {
      const holder = holderOf(record);
      if (isNextTurn && holder) keep(this.ofLoops, record);
      if (isSurelyOwn || (mayBeOwn && !isRestless(holder))) {
        // At a press, many pages set a class on their root to note that a mouse is in use.
        keep(isIncidental || (isPress && isPage(holder)) ? this.incidental : this.own, record);
        if (socketAnswered) keep(this.afterSocket, record);
        this.count++;
        this.hasUntraced ||= !isSurelyOwn;
      } else {
        if (holder) this.changedByThemselves.add(holder);
        rest.push(record);
      }
    }
    return rest;
  }

  /**
   * Some pages draw only from a timer loop, which no action can be traced to. An element that was at rest, changed in
   * the loop's next turn and came to rest again within these times counts as the action's. Returns those changes.
   * @param {number} from @param {number} until
   */
  claimRedraws(from, until) {
    const redraws = this.ofLoops.filter((record) => {
      const burst = burstOf(/** @type {Element} */ (holderOf(record)));
      return burst && burst.count <= 2 && burst.from >= from && burst.to < until;
    });
    for (const record of redraws) forgetIdleChanges(/** @type {Element} */ (holderOf(record)));
    return redraws;
  }
}
