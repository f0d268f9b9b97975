// Finds the triggers: elements whose `:hover` rules reveal something hidden, such as a menu.
import {
  ancestorsOf,
  attr,
  isOrHolds,
  isRendered,
  matches,
  nearest,
  oncePerTask,
  previousElementOf,
  textOf,
} from "./dom.js";
import { hasTwoLetters } from "./text.js";
import { unobservedChanges } from "./probe_channel.js";
import { anyOf, matchingAny, sheetSearch } from "./style_sheets.js";

// The hovered element, a combinator, and what is revealed.
const HOVERING = /^([^(]*(?:\([^()]*\)[^(]*)*?):hover([^\s>+~]*)(\s*[\s>+~]\s*\S.*)$/;
const CONTROL = "button, a[href], input, select, [role=button], [role=menuitem]";
const MOST_REVEALED = 2000;

const revealingRules = sheetSearch(function* ({ selectorText, style }) {
  if (!selectorText.includes(":hover")) return;
  const reveals = (style.display && style.display !== "none") || style.visibility === "visible";
  if (!reveals) return;
  for (const selector of selectorText.split(/,(?![^(]*\))/)) {
    const [, before, after, rest] = selector.trim().match(HOVERING) ?? [];
    if (rest && before && !rest.includes("::")) yield { trigger: before + after, revealed: before + after + rest };
  }
});

/**
 * Triggers are remembered, because while one is hovered its content no longer looks hidden.
 * @type {WeakSet<Element>}
 */
const known = new WeakSet();

/** @param {Element} element */
function isWorthAHover(element) {
  // Headings often reveal a link to themselves, drawn as a sign such as ¶.
  if (/^#./.test(attr(element, "href") ?? "")) return hasTwoLetters(textOf(element));
  return hasTwoLetters(textOf(element)) || isOrHolds(element, CONTROL);
}

/**
 * An ancestor of the revealed element, or the sibling before it or before an ancestor.
 * @param {Element} element @param {string} selector
 */
function triggerOf(element, selector) {
  /** @param {Element | null} node */
  const isTrigger = (node) => node && node !== element && matches(node, selector);
  const found = nearest(element, (node) => isTrigger(node) || isTrigger(previousElementOf(node)));
  return found && (isTrigger(found) ? found : previousElementOf(found));
}

export const hoverRules = oncePerTask(() => {
  /** @type {Set<Element>} */
  const revealed = new Set();
  for (const [root, rules] of revealingRules()) {
    const found = matchingAny(
      root,
      rules.map((rule) => rule.revealed),
    );
    for (const element of found.slice(0, MOST_REVEALED)) {
      revealed.add(element);
      if (!isWorthAHover(element) || isRendered(element)) continue;
      const applying = rules.filter((rule) => matches(element, anyOf(rule.revealed)));
      const trigger = triggerOf(element, anyOf(applying.map((rule) => rule.trigger)));
      if (!trigger || known.has(trigger)) continue;
      unobservedChanges.add(trigger);
      known.add(trigger);
    }
  }
  return { triggers: known, revealed };
});

/** The ancestor that shows the element while the pointer is on it, as of the last walk. @param {Element} element */
export function hoveredToReveal(element) {
  const trigger = ancestorsOf(element).find((node) => known.has(node));
  return trigger && nearest(element, (node) => hoverRules().revealed.has(node)) ? trigger : null;
}
