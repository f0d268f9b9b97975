// The elements that style sheets make show something more while the pointer is on them.
import {
  ancestorsOf,
  attr,
  isRendered,
  matches,
  nearest,
  oncePerTask,
  previousElementOf,
  textOf,
  within,
} from "./dom.js";
import { lately } from "./probe_channel.js";
import { anyOf, sheetSearch } from "./style_sheets.js";

// The hovered element, a combinator, and what is revealed.
const HOVERING = /^([^(]*(?:\([^()]*\)[^(]*)*?):hover([^\s>+~]*)(\s*[\s>+~]\s*\S.*)$/;
const CONTROL = "button, a[href], input, select, [role=button], [role=menuitem]";
const MOST_REVEALED = 2000;

const revealingRules = sheetSearch(function* ({ selectorText, style }) {
  if (
    !selectorText.includes(":hover") ||
    !((style.display && style.display !== "none") || style.visibility === "visible")
  )
    return;
  for (const selector of selectorText.split(/,(?![^(]*\))/)) {
    const [, before, after, rest] = selector.trim().match(HOVERING) ?? [];
    if (rest && before && !rest.includes("::")) yield { trigger: before + after, revealed: before + after + rest };
  }
});

// Once hovered, what a trigger reveals no longer looks hidden.
const known = new WeakSet();

function isWorthAHover(element) {
  // A heading's link to itself is a sign with no word.
  if (/^#./.test(attr(element, "href") ?? "")) return /\p{L}{2}/u.test(textOf(element));
  return /\p{L}{2}/u.test(textOf(element)) || matches(element, CONTROL) || within(element, CONTROL).length > 0;
}

function triggerOf(element, selector) {
  const isTrigger = (node) => node && node !== element && matches(node, selector);
  const found = nearest(element, (node) => isTrigger(node) || isTrigger(previousElementOf(node)));
  return found && (isTrigger(found) ? found : previousElementOf(found));
}

export const hoverRules = oncePerTask(() => {
  const revealed = new Set();
  for (const [root, rules] of revealingRules()) {
    const found = rules.length ? [...root.querySelectorAll(anyOf(rules.map((rule) => rule.revealed)))] : [];
    for (const element of found.slice(0, MOST_REVEALED)) {
      revealed.add(element);
      if (!isWorthAHover(element) || isRendered(element)) continue;
      const trigger = triggerOf(
        element,
        anyOf(rules.filter((rule) => matches(element, anyOf(rule.revealed))).map((rule) => rule.trigger)),
      );
      if (trigger && !known.has(trigger)) lately.add(trigger);
      if (trigger) known.add(trigger);
    }
  }
  return { triggers: known, revealed };
});

/** The ancestor that shows the element while the pointer is on it, as of the last walk. */
export function hoveredToReveal(element) {
  const trigger = ancestorsOf(element).find((node) => known.has(node));
  return trigger && nearest(element, (node) => hoverRules().revealed.has(node)) ? trigger : null;
}
