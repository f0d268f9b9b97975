// Finds the elements that only style their words, such as <b> and most <span>s, so that the walk can take them as text.
// It works from the style sheets, which costs far less than asking each element for its computed style.
import { attr, attributeNamesOf, parentElementOf, shadowOf, tagOf } from "../../dom/dom.js";
import { wordSet } from "../../dom/text.js";
import { noted } from "../../dom/probe_channel.js";
import { FLAG_OF_EVENT } from "../../probe/node_flags.js";
import { anyOf } from "../../dom/style_sheets.js";

/**
 * The selectors of the rules that may have each effect.
 * @typedef {{ moving: Set<string>, nonInline: Set<string>, striking: Set<string> }} RuleEffects
 */
/** @typedef {ReturnType<typeof findInlineText>} InlineText */

export const TEXT_TAGS = wordSet("span code em strong b i u s small sub sup abbr cite kbd mark var time");
/** With one of these attributes, an element is more than its words. */
export const MEANINGFUL_ATTRIBUTES = new Set([
  ...Object.keys(FLAG_OF_EVENT).map((type) => `on${type}`),
  ...wordSet("role contenteditable aria-disabled draggable tabindex inert"),
]);
// Digits in <sub> and <sup> need a sign before them.
const PLAIN_TAGS = [...TEXT_TAGS].filter((tag) => tag !== "sub" && tag !== "sup");
const UNSTRUCK = /^(?:none|initial|unset|underline|overline)$/;
const STYLING_ATTRIBUTES = wordSet("style hidden popover dir align");

// The properties that can make an element more than inline text, each with the values that do not.
const HARMLESS_VALUES = new Map(
  Object.entries({
    display: /^inline$/,
    position: /^(?:static|relative)$/,
    float: /^none$/,
    "white-space-collapse": /^collapse$/,
    opacity: /^(?:1|0?\.\d*[1-9])$/,
    visibility: /^inherit$/,
    cursor: /^inherit$/,
    "writing-mode": /^inherit$/,
    all: /^unset$/,
  }),
);
// The properties that can put a block out of reach (see `isAway`), and the values that do not.
const MOVING = /^(?:position|transform|translate|all|margin-(?:left|right|inline-.*|block-.*))$/;
const STAYS = /^(?:static|none|unset|\d[\w.%]*)$/;
// A selector that ends in another tag cannot match an element with a plain tag.
const ENDS_IN_OTHER_TAG = new RegExp(
  `(?:^|[\\s>+~])(?!(?:${PLAIN_TAGS.join("|")})(?![\\w-]))[a-z][a-z\\d]*(?:[.#][\\w-]+)*$`,
);

/** It has no string, bracket or escape, so it can be split without parsing. @param {string} selector */
const isSimple = (selector) => !/["(\\]/.test(selector);
/** @param {string} selector */
export const partsOf = (selector) => (isSimple(selector) ? selector.split(",") : [selector]);

/** @param {string} name A property that the rule sets. @param {CSSStyleDeclaration} style */
export const mayStrike = (name, style) =>
  (name === "text-decoration-line" || name === "all") && !UNSTRUCK.test(style.getPropertyValue(name));

/**
 * Adds a rule's selector to `found`, under each effect that it may have.
 * @param {RuleEffects} found @param {string} selector @param {CSSStyleDeclaration} style
 */
export function classifyRule(found, selector, style) {
  const names = [...style];
  const moves = names.some((name) => MOVING.test(name) && !STAYS.test(style.getPropertyValue(name)));
  const leavesLine = names.some((name) => HARMLESS_VALUES.get(name)?.test(style.getPropertyValue(name)) === false);
  const strikes = names.some((name) => mayStrike(name, style));
  for (const part of partsOf(selector)) {
    if (strikes) found.striking.add(part);
    if (moves) found.moving.add(part);
    if (leavesLine && !ENDS_IN_OTHER_TAG.test(part)) found.nonInline.add(part);
  }
}

/**
 * Makes a `querySelectorAll` that skips the many selectors which name a class that the page lacks.
 * @param {Element[]} all
 */
function matcherAmong(all) {
  const lists = new Set(all.map((element) => attr(element, "class")));
  // A page in quirks mode ignores a class's case.
  const classes = wordSet([...lists].join(" ").toLowerCase());
  /** @param {string} selector */
  const mayMatch = (selector) =>
    !isSimple(selector) ||
    [...selector.toLowerCase().matchAll(/\.([^\s.#:[>+~]+)/g)].every(([, name]) => classes.has(name));
  return (/** @type {Iterable<string>} */ selectors) =>
    document.querySelectorAll(anyOf([...selectors].filter(mayMatch)));
}

/**
 * The answers hold only outside shadow roots.
 * @param {RuleEffects} effects @param {Element[]} animated
 * @param {(element: Element) => boolean} isSpecial Whether it is more than its words for some other reason.
 */
export function findInlineText({ moving, nonInline, striking }, animated, isSpecial) {
  const all = Array.from(document.querySelectorAll("*"));
  const matching = matcherAmong(all);
  const inSvg = document.querySelectorAll("svg *");
  const mayBeStruck = new Set([...animated, ...inSvg, ...matching(["del", "s", "strike", ...striking])]);
  const special = new Set([...mayBeStruck, ...matching(nonInline)]);
  const movable = new Set([...animated, ...inSvg, ...matching(["dialog", ...moving])]);
  const plainTags = new Set(PLAIN_TAGS);
  /** The ancestors of special elements. @type {Set<Element>} */
  const holders = new Set();
  for (const element of all) {
    for (const name of attributeNamesOf(element)) {
      if (STYLING_ATTRIBUTES.has(name)) movable.add(element);
      if (name === "style") mayBeStruck.add(element);
      if (STYLING_ATTRIBUTES.has(name) || MEANINGFUL_ATTRIBUTES.has(name)) special.add(element);
    }
    const isPlain = plainTags.has(tagOf(element)) && !special.has(element) && !noted.has(element);
    if (isPlain && !shadowOf(element) && !isSpecial(element)) continue;
    special.add(element);
    for (let node = parentElementOf(element); node && !holders.has(node); node = parentElementOf(node))
      holders.add(node);
  }
  return {
    /** @param {Element} element */
    holdsOnlyWords: (element) => !holders.has(element),
    /** @param {Element} element */
    isOnlyWords: (element) => !special.has(element) && !holders.has(element),
    /** @param {Element} element */
    staysInPlace: (element) => !movable.has(element),
    /** @param {Element} element */
    isNeverStruck: (element) => !mayBeStruck.has(element),
  };
}
