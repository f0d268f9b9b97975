// Keeps what alerts, status lines and live regions say, as much of it is gone before an agent looks.
import {
  holderOf,
  innerTextOf,
  isAriaTrue,
  isConnected,
  isElement,
  isPainted,
  isRendered,
  matches,
  nearestMatching,
  rootOf,
  textOf,
  within,
} from "../dom/dom.js";
import { LONGEST_SECRET, clip, hasLetterOrDigit, squash, withoutDigits } from "../dom/text.js";
import { WAITING_WORDS } from "./visible_changes.js";
import { isOutOfReach } from "../dom/offscreen.js";

/**
 * @typedef {object} Announcement
 * @property {number} serial
 * @property {string} words
 * @property {WeakRef<Node>} node What held the words.
 * @property {WeakRef<Element>} region The live region around that.
 * @property {boolean} [gone] The node has said something else since, so the same words would be news again.
 */

// A screen reader reads these in full at any change. Of other live regions it reads only what was added.
const WHOLE = "[role=alert], [role=status], output";
const LIVE = `${WHOLE}, [role=log], [aria-live=polite], [aria-live=assertive]`;
const MOST_KEPT = 10;
const LONGEST = 300;
const MOST_RECORDS = 200;

/** @type {Announcement[]} */
let said = [];
let serial = 0;

/** @param {Node} node */
function wordsOf(node) {
  const text = (isElement(node) && innerTextOf(node)) || textOf(node);
  // The extra length lets `clip` see a secret that its cut would split.
  return squash(text).slice(0, LONGEST + LONGEST_SECRET);
}

/** @param {Element} region @param {Node} node */
function keep(region, node) {
  const words = wordsOf(node);
  if (!hasLetterOrDigit(words) || WAITING_WORDS.test(words) || !isRendered(region)) return;
  if (said.some((one) => one.words === words && one.node.deref() === node && !one.gone)) return;
  // Of a running count, only the last is kept.
  said = said.filter((one) => one.region.deref() !== region || withoutDigits(one.words) !== withoutDigits(words));
  said.push({ serial: ++serial, words, node: new WeakRef(node), region: new WeakRef(region) });
  said = said.slice(-MOST_KEPT);
}

/** The nodes that a screen reader would read out, each with its live region. @param {MutationRecord[]} records */
function spokenIn(records) {
  /** @type {Map<Node, Element>} */
  const spoken = new Map();
  for (const record of records) {
    const holder = holderOf(record);
    if (!holder || !isConnected(holder)) continue;
    const region = holder.closest(LIVE) ?? nearestMatching(rootOf(holder).host, LIVE);
    const added = [...record.addedNodes].filter(isConnected);
    if (!region) {
      for (const node of added.filter(isElement)) {
        for (const inner of matches(node, LIVE) ? [node] : within(node, "[role=alert]")) spoken.set(inner, inner);
      }
    } else if (matches(region, WHOLE) || isAriaTrue(region, "Atomic")) {
      spoken.set(region, region);
    } else {
      for (const node of record.type === "characterData" ? [record.target] : added) spoken.set(node, region);
    }
  }
  return spoken;
}

/** @param {MutationRecord[]} records */
export function hearAnnouncements(records) {
  const spoken = spokenIn(records.slice(0, MOST_RECORDS));
  for (const one of said) one.gone ||= spoken.has(/** @type {Node} */ (one.node.deref())) && !isShowing(one);
  for (const [node, region] of spoken) keep(region, node);
}

/** @param {Announcement} one */
function isShowing(one) {
  const node = one.node.deref();
  if (!node || !isConnected(node) || wordsOf(node) !== one.words) return false;
  const element = isElement(node) ? node : /** @type {Element} */ (one.region.deref());
  return isPainted(element) && !isOutOfReach(element);
}

/** The latest ones, each as its serial number, its words, and whether it can still be seen. */
export const announcements = () =>
  said.map((one) => [one.serial, clip(one.words, LONGEST).toWellFormed(), !one.gone && isShowing(one)]);
