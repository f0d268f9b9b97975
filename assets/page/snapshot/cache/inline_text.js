// Most elements of a long page only style their words. The sheets tell which, at far less cost than asking each element.
import { attr, attributeNamesOf, parentElementOf, shadowOf, tagOf } from "../../dom/dom.js";
import { wordSet } from "../../dom/text.js";
import { noted } from "../../dom/probe_channel.js";
import { NOTE_OF_EVENT } from "../../probe/node_flags.js";
import { anyOf } from "../../dom/style_sheets.js";

export const TEXT_TAGS = wordSet("span code em strong b i u s small sub sup abbr cite kbd mark var time");
/** With one of these attributes, an element is more than its words. */
export const MEANINGFUL = new Set([
  ...Object.keys(NOTE_OF_EVENT).map((type) => `on${type}`),
  ...wordSet("role contenteditable aria-disabled draggable tabindex inert"),
]);
const UNLEVELLED = [...TEXT_TAGS].filter((tag) => tag !== "sub" && tag !== "sup");
const UNSTRUCK = /^(?:none|initial|unset|underline|overline)$/;
const STYLING = wordSet("style hidden popover dir align");

// The properties that make an element more than a part of its line, each with the values that do not.
const UNSETTLING = new Map(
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
// The same for those that can put a block out of reach: see `isAway`.
const MOVING = /^(?:position|transform|translate|all|margin-(?:left|right|inline-.*|block-.*))$/;
const STAYS = /^(?:static|none|unset|\d[\w.%]*)$/;
// Its last part names an element that is no text tag.
const NAMES_ANOTHER = new RegExp(
  `(?:^|[\\s>+~])(?!(?:${UNLEVELLED.join("|")})(?![\\w-]))[a-z][a-z\\d]*(?:[.#][\\w-]+)*$`,
);

const isSimple = (selector) => !/["(\\]/.test(selector);
export const partsOf = (selector) => (isSimple(selector) ? selector.split(",") : [selector]);

export const mayStrike = (name, style) =>
  (name === "text-decoration-line" || name === "all") && !UNSTRUCK.test(style.getPropertyValue(name));

/** Notes in `found` what the rule of this selector may do. */
export function notePlainness(found, selector, style) {
  const names = [...style];
  const moves = names.some((name) => MOVING.test(name) && !STAYS.test(style.getPropertyValue(name)));
  const unsettles = names.some((name) => UNSETTLING.get(name)?.test(style.getPropertyValue(name)) === false);
  const strikes = names.some((name) => mayStrike(name, style));
  for (const part of partsOf(selector)) {
    if (strikes) found.striking.add(part);
    if (moves) found.moving.add(part);
    if (unsettles && !NAMES_ANOTHER.test(part)) found.unsettling.add(part);
  }
}

/** Most rules of a site's sheets name a class that its page does not have. */
function matcherAmong(all) {
  const lists = new Set(all.map((element) => attr(element, "class")));
  // A page in quirks mode ignores a class's case.
  const classes = wordSet([...lists].join(" ").toLowerCase());
  const mayMatch = (selector) =>
    !isSimple(selector) ||
    [...selector.toLowerCase().matchAll(/\.([^\s.#:[>+~]+)/g)].every(([, name]) => classes.has(name));
  return (selectors) => document.querySelectorAll(anyOf([...selectors].filter(mayMatch)));
}

/** It holds for the document's own tree, outside any shadow root. `isMarked` says what else is more than its words. */
export function plainness({ moving, unsettling, striking }, animated, isMarked) {
  const all = Array.from(document.querySelectorAll("*"));
  const matching = matcherAmong(all);
  const drawn = document.querySelectorAll("svg *");
  const lined = new Set([...animated, ...drawn, ...matching(["del", "s", "strike", ...striking])]);
  const singled = new Set([...lined, ...matching(unsettling)]);
  const movable = new Set([...animated, ...drawn, ...matching(["dialog", ...moving])]);
  const [plainTags, holders] = [new Set(UNLEVELLED), new Set()];
  for (const element of all) {
    for (const name of attributeNamesOf(element)) {
      if (STYLING.has(name)) movable.add(element);
      if (name === "style") lined.add(element);
      if (STYLING.has(name) || MEANINGFUL.has(name)) singled.add(element);
    }
    if (
      plainTags.has(tagOf(element)) &&
      !singled.has(element) &&
      !noted.has(element) &&
      !shadowOf(element) &&
      !isMarked(element)
    )
      continue;
    singled.add(element);
    for (let node = parentElementOf(element); node && !holders.has(node); node = parentElementOf(node))
      holders.add(node);
  }
  return {
    holdsOnlyWords: (element) => !holders.has(element),
    isOnlyWords: (element) => !singled.has(element) && !holders.has(element),
    staysInPlace: (element) => !movable.has(element),
    drawsNoLine: (element) => !lined.has(element),
  };
}
