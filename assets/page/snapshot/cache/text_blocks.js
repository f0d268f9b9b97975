// Caches the lines of blocks that hold only text and links. These make up most of a long page, and seldom change.
import { ALL_MUTATIONS, holderOf, isElement, isPage, parentElementOf, within } from "../../dom/dom.js";
import { idOf } from "../../dom/element_ids.js";
import { wordSet } from "../../dom/text.js";
import { dependencies } from "./dependencies.js";
import { unobservedChanges } from "../../dom/probe_channel.js";
import { TEXT_TAGS } from "./inline_text.js";
import { inlineTextNow, restyled } from "./style_changes.js";
/** @import { Line } from "../line_details.js" */
/** @import { Context, Walk } from "../walk.js" */
/** @import { Check } from "./dependencies.js" */

export const BLOCKS = wordSet("section article div dl dt dd ul ol li table tbody tr p pre blockquote");
export const CACHEABLE_TAGS = new Set([...BLOCKS, ...TEXT_TAGS, ...wordSet("thead td th h1 h2 h3 h4 h5 h6 a br hr")]);
const LEAST_ELEMENTS = 2000;
const MOST_RECORDS = 1000;
const elements = document.getElementsByTagName("*");

/**
 * The key stands for what the block inherited.
 * @type {WeakMap<Element, { key: string, lines: Line[], checks: Check[] }>}
 */
let cache = new WeakMap();
/** The mutations since the last walk. @type {MutationRecord[]} */
let records = [];
let isEmpty = true;
// Without the probe, a new listener or shadow root would go unnoticed.
let isDisabled = LATE;

function forgetAll() {
  cache = new WeakMap();
  records = [];
  isEmpty = true;
  observer.disconnect();
}

const observer = new MutationObserver((more) =>
  records.length + more.length > MOST_RECORDS ? forgetAll() : records.push(...more),
);

/** @param {Element | null} element */
function forgetAbove(element) {
  for (let node = element; node; node = parentElementOf(node)) cache.delete(node);
}

/** Forgets its ancestors and its descendants. @param {Element} element */
function forgetAround(element) {
  if (isPage(element)) return forgetAll();
  forgetAbove(element);
  for (const inner of within(element, "*")) cache.delete(inner);
}

/** @param {Element[]} restyledElements */
function forgetChanged(restyledElements) {
  const around = new Set(restyledElements);
  for (const record of [...records.splice(0), ...observer.takeRecords()]) {
    forgetAbove(holderOf(record));
    if (record.type === "attributes") around.add(/** @type {Element} */ (record.target));
    for (const node of record.addedNodes) if (isElement(node)) around.add(node);
  }
  around.forEach(forgetAround);
}

/** @param {Line} line @param {number} shift @returns {Line} */
const copied = (line, shift) => ({
  ...line,
  depth: line.depth + shift,
  id: line.id && idOf(/** @type {Element} */ (line.element)),
});
/** Beyond a few levels, the distance from an ancestor's listener makes no difference. @param {Context} up */
const keyOf = (up) =>
  `${up.visible}${up.hand}${!up.disabled}${!up.named}${!up.preformatted}${!up.whole}${!up.inCanvas}${up.struck}${Math.min(up.delegated, 9)}${up.delegated < Infinity}`;

/**
 * Adds a block's lines from the cache, or else calls `visit` and caches those that it adds.
 * @param {Walk} walk @param {Element} block @param {Context} up @param {() => void} visit
 */
export function visitCached(walk, block, up, visit) {
  walk.flush();
  // The block's first words may be dropped as the label of the field before it.
  if (walk.lines.at(-1)?.labelled) return visit();
  const checks = /** @type {Check[]} */ (dependencies.checks);
  const key = keyOf(up);
  const known = cache.get(block);
  if (known?.key === key && known.checks.every(({ measure, subject, value }) => measure(subject) === value)) {
    for (const line of known.lines) walk.lines.push(copied(line, walk.depth));
    for (const check of known.checks) checks.push(check);
    return;
  }
  const { uncacheable } = dependencies;
  const firstLine = walk.lines.length;
  const firstCheck = checks.length;
  cache.delete(block);
  visit();
  if (dependencies.uncacheable !== uncacheable) return;
  const lines = walk.lines.slice(firstLine).map((line) => copied(line, -walk.depth));
  cache.set(block, { key, lines, checks: checks.slice(firstCheck) });
}

/**
 * Drops what is out of date, and calls `walkPage` with the cache turned on, if this page gains by it.
 * @param {Walk} walk @param {() => void} walkPage
 */
export function withCache(walk, walkPage) {
  const unobserved = unobservedChanges.take();
  const restyledElements = !isDisabled && elements.length >= LEAST_ELEMENTS ? restyled() : undefined;
  isDisabled ||= restyledElements === null;
  if (!restyledElements || !unobserved) forgetAll();
  if (!restyledElements) return walkPage();
  forgetChanged(restyledElements);
  for (const element of [...(unobserved ?? []), ...walk.generators, ...walk.funnelOf.keys()]) forgetAbove(element);
  // This search of the whole page pays off only when the whole page will be walked.
  if (isEmpty) walk.inlineText = inlineTextNow((element) => walk.generators.has(element) || walk.hovers.has(element));
  isEmpty = false;
  observer.observe(document, ALL_MUTATIONS);
  walk.caches = true;
  dependencies.checks = [];
  try {
    walkPage();
  } finally {
    dependencies.checks = null;
  }
}
