// Hears every mutation, and learns which elements change by themselves.
import { holderOf, nearest, parentOf } from "../dom/dom.js";
import { later } from "../dom/timers.js";
import { hearAnnouncements } from "./announcements.js";
import { ask, isBackground, noteRoot } from "../dom/probe_channel.js";
import { oncePasswords } from "../secrets/secret_fields.js";

const OBSERVED = {
  subtree: true,
  childList: true,
  characterData: true,
  characterDataOldValue: true,
  attributes: true,
  attributeOldValue: true,
};
const LONGEST_BATCH = 2000;
const REST_MILLIS = 1200;

const observedRoots = new WeakSet();
const idleChanges = new WeakMap();
const timedChanges = new WeakMap();
const bursts = new WeakMap();
const waiting = new Set();

/** `claim` takes the records that an action caused, and returns the rest. `at` is when the last of the rest came. */
export const changes = { count: 0, at: -Infinity, claim: null };

export const isRestless = (element) => nearest(element, (node) => idleChanges.get(node) > (node === element ? 1 : 3));
/** When the element last began to change by itself after a rest, when it last changed, and how many such bursts it has had. */
export const burstOf = (element) => bursts.get(element);

/** Its changes have turned out to be an action's. */
export function forgive(element) {
  idleChanges.delete(element);
  bursts.delete(element);
}

export const ticksOf = (element) => timedChanges.get(element) ?? 0;

export function stir() {
  for (const wake of waiting) wake();
}

/** Resolves at the next change, or after `millis`. */
export function nextChange(millis) {
  return new Promise((resolve) => {
    const wake = () => {
      callOff();
      waiting.delete(wake);
      resolve();
    };
    const callOff = later(millis, wake);
    waiting.add(wake);
  });
}

function onMutations(records) {
  changes.count++;
  for (const { attributeName, oldValue, target } of records) {
    if (attributeName === "type" && oldValue?.toLowerCase() === "password") oncePasswords.add(target);
  }
  const cause = ask("cause") ?? "unknown";
  const idle = (changes.claim?.(records, cause) ?? records).slice(0, LONGEST_BATCH);
  if (idle.length) changes.at = performance.now();
  stir();
  // The parser's work says nothing of how the page will behave.
  if (document.readyState === "loading") return;
  hearAnnouncements(records);
  const ticked = new Set();
  for (const holder of new Set(idle.map(holderOf))) {
    if (!holder) continue;
    idleChanges.set(holder, (idleChanges.get(holder) ?? 0) + 1);
    const last = bursts.get(holder) ?? { count: 0, to: -Infinity };
    bursts.set(
      holder,
      changes.at - last.to > REST_MILLIS
        ? { count: last.count + 1, from: changes.at, to: changes.at }
        : { ...last, to: changes.at },
    );
    // The digits of a countdown may stand a little below its button.
    for (let node = holder, up = 0; isBackground(cause) && node && up < 3; node = parentOf(node), up++)
      ticked.add(node);
  }
  for (const node of ticked) timedChanges.set(node, ticksOf(node) + 1);
}

const observer = new MutationObserver(onMutations);

export function observeRoot(root) {
  if (observedRoots.has(root)) return;
  observedRoots.add(root);
  if (root !== document) noteRoot(root);
  observer.observe(root, OBSERVED);
}

observeRoot(document);
