// Keeps what alerts, status lines and live regions say, as much of it is gone before an agent looks.
import {
  ELEMENT,
  aria,
  holderOf,
  isConnected,
  isPainted,
  isRendered,
  matches,
  nearest,
  textOf,
  typeOf,
  within,
} from "../dom/dom.js";
import { LONGEST_SECRET, clip, squash } from "../dom/text.js";
import { WAITING_WORDS } from "./visible_changes.js";
import { isOutOfReach } from "../dom/offscreen.js";

const WHOLE = "[role=alert], [role=status], output";
const LIVE = `${WHOLE}, [role=log], [aria-live=polite], [aria-live=assertive]`;
const MOST_KEPT = 10;
const LONGEST = 300;
const MOST_RECORDS = 200;

let said = [];
let serial = 0;

const wordsOf = (node) =>
  squash((typeOf(node) === ELEMENT && node.innerText) || textOf(node)).slice(0, LONGEST + LONGEST_SECRET);
const withoutDigits = (words) => words.replace(/\d+/g, "0");

function keep(region, node) {
  const words = wordsOf(node);
  if (!/[\p{L}\p{N}]/u.test(words) || WAITING_WORDS.test(words) || !isRendered(region)) return;
  if (said.some((one) => one.words === words && one.node.deref() === node && !one.gone)) return;
  // Of a running count, only the last is kept.
  const isRepeated = (one) => one.region.deref() === region && withoutDigits(one.words) === withoutDigits(words);
  said = [
    ...said.filter((one) => !isRepeated(one)),
    { serial: ++serial, words, node: new WeakRef(node), region: new WeakRef(region) },
  ].slice(-MOST_KEPT);
}

export function hearAnnouncements(records) {
  const spoken = new Map();
  for (const record of records.slice(0, MOST_RECORDS)) {
    const holder = holderOf(record);
    if (!holder || !isConnected(holder)) continue;
    const region = holder.closest?.(LIVE) ?? nearest(holder.getRootNode?.().host, (node) => matches(node, LIVE));
    const added = [...record.addedNodes].filter(isConnected);
    if (region && (matches(region, WHOLE) || aria(region, "Atomic") === "true")) spoken.set(region, region);
    else if (region)
      for (const node of record.type === "characterData" ? [record.target] : added) spoken.set(node, region);
    for (const node of region ? [] : added.filter((one) => typeOf(one) === ELEMENT)) {
      for (const inner of matches(node, LIVE) ? [node] : within(node, "[role=alert]")) spoken.set(inner, inner);
    }
  }
  for (const one of said) one.gone ||= spoken.has(one.node.deref()) && !isShowing(one);
  for (const [node, region] of spoken) keep(region, node);
}

function isShowing(one) {
  const node = one.node.deref();
  if (!node || !isConnected(node) || wordsOf(node) !== one.words) return false;
  const element = typeOf(node) === ELEMENT ? node : one.region.deref();
  return isPainted(element) && !isOutOfReach(element);
}

export const announcements = () =>
  said.map((one) => [one.serial, clip(one.words, LONGEST).toWellFormed(), !one.gone && isShowing(one)]);
