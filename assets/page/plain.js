// Most elements of a long page only style their words. The sheets tell which, at far less cost than asking each element.
import { parentElementOf, shadowOf, tagOf, wordSet } from "./dom.js";
import { noted } from "./link.js";
import { NOTE_OF_EVENT } from "./notes.js";
import { anyOf } from "./sheets.js";

export const TEXT_TAGS = wordSet("span code em strong b i u s small sub sup abbr cite kbd mark var time");
/** With one of these attributes, an element is more than its words. */
export const MEANINGFUL = new Set([
  ...Object.keys(NOTE_OF_EVENT).map((type) => `on${type}`),
  ...wordSet("role contenteditable aria-disabled draggable tabindex inert"),
]);
const UNLEVELLED = [...TEXT_TAGS].filter((tag) => tag !== "sub" && tag !== "sup");
const STYLED_BY_MARKUP = ["[style]", "[hidden]", "[popover]", "[dir]", "dialog", "[align]", "svg *"];

// The properties that make an element more than a part of its line, each with the values that do not.
const UNSETTLING = new Map(
  Object.entries({
    display: /^inline$/, position: /^(?:static|relative)$/, float: /^none$/, "white-space-collapse": /^collapse$/, opacity: /^(?:1|0?\.\d*[1-9])$/,
    visibility: /^inherit$/, cursor: /^inherit$/, "writing-mode": /^inherit$/, all: /^unset$/,
  }),
);
// The same for those that can put a block out of reach: see `isAway`.
const MOVING = /^(?:position|transform|translate|all|margin-(?:left|right|inline-.*|block-.*))$/;
const STAYS = /^(?:static|none|unset|\d[\w.%]*)$/;
// Its last part names an element that is no text tag.
const NAMES_ANOTHER = new RegExp(`(?:^|[\\s>+~])(?!(?:${UNLEVELLED.join("|")})(?![\\w-]))[a-z][a-z\\d]*(?:[.#][\\w-]+)*$`);

/** Notes in `found` what the rule of this selector may do. */
export function notePlainness(found, selector, style) {
  const names = [...style];
  if (names.some((name) => MOVING.test(name) && !STAYS.test(style.getPropertyValue(name)))) found.moving.add(selector);
  if (!names.some((name) => UNSETTLING.get(name)?.test(style.getPropertyValue(name)) === false)) return;
  for (const one of /["(\\]/.test(selector) ? [selector] : selector.split(",")) if (!NAMES_ANOTHER.test(one)) found.unsettling.add(one);
}

/** It holds for the document's own tree, outside any shadow root. `isMarked` says what else is more than its words. */
export function plainness({ moving, unsettling }, animated, isMarked) {
  const matching = (selector) => document.querySelectorAll(selector);
  const attributes = [...MEANINGFUL].map((name) => `[${name}]`);
  const singled = new Set([...animated, ...matching(`${anyOf(UNLEVELLED)}${anyOf([...STYLED_BY_MARKUP, ...attributes, ...unsettling])}`)]);
  const [plainTags, holders, all] = [new Set(UNLEVELLED), new Set(), matching("*")];
  for (let index = 0; index < all.length; index++) {
    const element = all[index];
    if (plainTags.has(tagOf(element)) && !singled.has(element) && !noted.has(element) && !shadowOf(element) && !isMarked(element)) continue;
    singled.add(element);
    for (let node = parentElementOf(element); node && !holders.has(node); node = parentElementOf(node)) holders.add(node);
  }
  const movable = new Set([...animated, ...matching(anyOf([...STYLED_BY_MARKUP, ...moving]))]);
  return {
    holdsOnlyWords: (element) => !holders.has(element),
    isOnlyWords: (element) => !singled.has(element) && !holders.has(element),
    staysInPlace: (element) => !movable.has(element),
  };
}
