// Observes every mutation of the page, and learns which elements change by themselves, with no action.
import { ALL_MUTATIONS, holderOf, nearest, parentOf } from "../dom/dom.js";
import { later, pause } from "../dom/timers.js";
import { hearAnnouncements } from "./announcements.js";
import { ask, isBackground, noteRoot } from "../dom/probe_channel.js";
import { oncePasswords } from "../secrets/secret_fields.js";
/** @import { Root } from "../dom/dom.js" */

/**
 * What the probe traced a mutation to: the action, a fast timer loop of the page, other work of the page, or nothing.
 * @typedef {"own" | "loop" | "background" | "unknown"} Cause
 */
/**
 * A run of changes to an element, with no rest between them.
 * @typedef {{ from: number, to: number, count: number }} Burst `count` is how many the element has had.
 */

const OBSERVED = { ...ALL_MUTATIONS, characterDataOldValue: true, attributeOldValue: true };
const LONGEST_BATCH = 2000;
const REST_MILLIS = 1200;
const CHANGE_PACE_MILLIS = 30;

/** @type {WeakSet<Root>} */
const observedRoots = new WeakSet();
/** How often each element has changed with no action. @type {WeakMap<Element, number>} */
const idleChanges = new WeakMap();
/**
 * How often the page's background work has changed each element, or something just inside it.
 * @type {WeakMap<Element, number>}
 */
const ticks = new WeakMap();
/** @type {WeakMap<Element, Burst>} */
const lastBursts = new WeakMap();
/** @type {Set<() => void>} */
const waiters = new Set();

export const changes = {
  /** How many batches of mutations there have been. */
  count: 0,
  /** When the page last changed by itself. */
  at: -Infinity,
  /**
   * Set by a watch. It takes the records that its action caused, and returns the rest.
   * @type {((records: MutationRecord[], cause: Cause) => MutationRecord[]) | null}
   */
  claim: null,
};

/** Whether the element or an ancestor keeps changing by itself. @param {Element | null} element */
export const isRestless = (element) =>
  nearest(element, (node) => (idleChanges.get(node) ?? 0) > (node === element ? 1 : 3));
/** @param {Element} element */
export const burstOf = (element) => lastBursts.get(element);
/** @param {Element} element */
export const ticksOf = (element) => ticks.get(element) ?? 0;

/** For an element whose changes have turned out to be an action's. @param {Element} element */
export function forgetIdleChanges(element) {
  idleChanges.delete(element);
  lastBursts.delete(element);
}

/** Ends every wait in `nextChange`. */
export function wakeWaiters() {
  for (const wake of waiters) wake();
}

/** Resolves at the next change, or after `millis`. @param {number} millis @returns {Promise<void>} */
export function nextChange(millis) {
  return new Promise((resolve) => {
    const wake = () => {
      cancel();
      waiters.delete(wake);
      resolve();
    };
    const cancel = later(millis, wake);
    waiters.add(wake);
  });
}

/** @param {Element} element */
function noteIdleChange(element) {
  idleChanges.set(element, (idleChanges.get(element) ?? 0) + 1);
  const last = lastBursts.get(element);
  const now = changes.at;
  if (last && now - last.to <= REST_MILLIS) last.to = now;
  else lastBursts.set(element, { count: (last?.count ?? 0) + 1, from: now, to: now });
}

/** @param {MutationRecord[]} records */
function onMutations(records) {
  changes.count++;
  for (const { attributeName, oldValue, target } of records) {
    if (attributeName === "type" && oldValue?.toLowerCase() === "password")
      oncePasswords.add(/** @type {Element} */ (target));
  }
  const cause = ask("cause") ?? "unknown";
  const idle = (changes.claim?.(records, cause) ?? records).slice(0, LONGEST_BATCH);
  if (idle.length) changes.at = performance.now();
  wakeWaiters();
  // The parser's work says nothing of how the page will behave.
  if (document.readyState === "loading") return;
  hearAnnouncements(records);
  const ticked = new Set();
  for (const holder of new Set(idle.map(holderOf))) {
    if (!holder) continue;
    noteIdleChange(holder);
    if (!isBackground(cause)) continue;
    // The digits of a countdown may stand up to two levels inside its button.
    /** @type {Element | null} */
    let node = holder;
    for (let up = 0; node && up < 3; up++) {
      ticked.add(node);
      node = parentOf(node);
    }
  }
  for (const node of ticked) ticks.set(node, ticksOf(node) + 1);
}

const observer = new MutationObserver(onMutations);

/** @param {Root} root */
export function observeRoot(root) {
  if (observedRoots.has(root)) return;
  observedRoots.add(root);
  if (root !== document) noteRoot(root);
  observer.observe(root, OBSERVED);
}

observeRoot(document);

export const mutationMethods = {
  /**
   * Waits until the page has changed since `version`, for `millis` at most.
   * @param {{ version?: number, millis: number }} request
   */
  async changed({ version = changes.count, millis }) {
    if (version === changes.count) await nextChange(millis);
    await pause(CHANGE_PACE_MILLIS);
  },

  /** @param {{ millis: number }} request */
  async isStill({ millis }) {
    const { count } = changes;
    await pause(millis);
    return count === changes.count;
  },
};
