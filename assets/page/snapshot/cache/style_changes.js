// Finds the elements whose style may have changed with no mutation, such as by `:hover` or a media query.
import { mayStrike, classifyRule, partsOf, findInlineText } from "./inline_text.js";
import { anyOf, sheetsOf } from "../../dom/style_sheets.js";
/** @import { RuleEffects } from "./inline_text.js" */
/** @import { AnyRule } from "../../dom/style_sheets.js" */

// The properties that a walk reads of a text block, and those that can affect them.
const READ_PROPERTIES =
  /^(?:--|all$|display|visibility|opacity|cursor|position|float|overflow|white-space|content|(?:-webkit-)?user-select|order$|flex-direction|transform$|translate|margin-(?:left|right|inline|block)|pointer-events|font-family|direction|writing-mode)/;
const PSEUDO_ELEMENT = /::[\w-]+(?:\([^()]*\))?|:(?:before|after)\b/g;
// With these, `querySelectorAll` cannot tell where a rule applies.
const UNSUPPORTED = /@container|@scope|@namespace|@function|\bif\(|\bsibling-(?:index|count)\(/;
// The browser's own style sheet has rules for these states.
const BUILT_IN_SELECTORS = [":popover-open", ":modal"];
const MOST_RULES = 5000;
const MOST_SELECTORS = 300;

/** Throws for a sheet from another origin. @param {CSSStyleSheet[]} sheets @returns {Generator<CSSStyleSheet>} */
function* sheetsUnder(sheets) {
  for (const sheet of sheets) {
    yield sheet;
    yield* sheetsUnder([...sheet.cssRules].flatMap((/** @type {AnyRule} */ rule) => rule.styleSheet ?? []));
  }
}

/**
 * What the sheets' rules depend on.
 * @typedef {object} Study
 * @property {Set<string>} selectors Those that depend on a state or on siblings. Other selectors can only start or stop
 *   matching when an ancestor mutates.
 * @property {Set<string>} decorating The same, of rules that matter only for their `text-decoration`.
 * @property {Set<string>} media
 * @property {Set<string>} variables
 * @property {number} rules
 */

/** @param {Study & RuleEffects} found @param {string} selector @param {CSSStyleDeclaration} style */
function studyRule(found, selector, style) {
  const names = [...style];
  const matters = names.some((name) => READ_PROPERTIES.test(name) || mayStrike(name, style));
  if (!matters && !names.some((name) => name.startsWith("text-decoration"))) return;
  if (/[:+~]/.test(selector.replace(PSEUDO_ELEMENT, "")))
    (matters ? found.selectors : found.decorating).add(selector.replace(PSEUDO_ELEMENT, ":is(*)"));
  if (!matters) return;
  classifyRule(found, selector.replace(PSEUDO_ELEMENT, ":not(*)"), style);
  for (const [name] of style.cssText.matchAll(/(?<=var\(\s*)--[\w-]+/g)) found.variables.add(name);
}

/** @param {CSSStyleSheet[]} sheets */
function study(sheets) {
  /** @type {Study & RuleEffects} */
  const found = {
    selectors: new Set(BUILT_IN_SELECTORS),
    media: new Set(),
    variables: new Set(),
    moving: new Set(),
    nonInline: new Set(),
    striking: new Set(),
    decorating: new Set(),
    rules: 0,
  };
  /** @param {Iterable<AnyRule>} rules @param {string} [outer] The selector that they are nested in. */
  const read = (rules, outer) => {
    for (const rule of rules) {
      found.rules++;
      if (rule.media) found.media.add(rule.media.mediaText);
      const selector = outer ? (rule.selectorText?.replaceAll("&", () => anyOf(outer)) ?? outer) : rule.selectorText;
      if (selector && rule.style) studyRule(found, selector, rule.style);
      if (!(rule instanceof CSSKeyframesRule)) read(rule.cssRules ?? [], selector);
    }
  };
  for (const sheet of sheets) {
    found.media.add(sheet.media.mediaText);
    read(sheet.cssRules);
  }
  return { ...found, selectors: [...found.selectors], media: [...found.media].map((query) => matchMedia(query)) };
}

/**
 * All that the page's styles depended on at one moment.
 * @typedef {object} Survey
 * @property {string} text Of all the sheets.
 * @property {ReturnType<typeof study>} studied
 * @property {string} setting What can restyle the whole page, such as its size.
 * @property {Set<Element>[]} matching For each selector, its elements.
 * @property {Element[]} animated
 */

/** @type {Survey | null} */
let last = null;

/** Null if the sheets are too large or cannot be followed. @returns {Survey | null} */
function survey() {
  const sheets = [...sheetsUnder(sheetsOf(document))];
  const text = sheets
    .map((sheet) => [sheet.disabled, sheet.media.mediaText, ...[...sheet.cssRules].map((rule) => rule.cssText)].join())
    .join();
  const studied = text === last?.text ? last.studied : study(sheets);
  if (studied.rules > MOST_RULES || (text !== last?.text && UNSUPPORTED.test(text))) return null;
  const { media, variables } = studied;
  if (studied.selectors.length > MOST_SELECTORS) return null;
  // Most such rules only underline a link. They matter only where they could undo a strikethrough.
  const hasStrikes =
    studied.decorating.size > 0 &&
    document.querySelector(anyOf(["s", "strike", "[style*=line-through]", ...studied.striking])) !== null;
  const selectors = hasStrikes ? [...studied.selectors, ...studied.decorating] : studied.selectors;
  // A script can register a variable, and so give it a value.
  const root = getComputedStyle(document.documentElement);
  const values = [...variables].map((name) => root.getPropertyValue(name));
  return {
    text,
    studied,
    setting: [
      innerWidth,
      innerHeight,
      document.designMode,
      hasStrikes,
      ...media.map((query) => query.matches),
      ...values,
    ].join(),
    matching: selectors.map(
      (selector) => new Set(partsOf(selector).flatMap((part) => [...document.querySelectorAll(part)])),
    ),
    animated: document
      .getAnimations()
      .flatMap(({ effect }) => /** @type {KeyframeEffect | null} */ (effect)?.target ?? []),
  };
}

/**
 * The elements at and below which styles may have changed since the last call. Null if this page's sheets cannot tell.
 */
export function restyled() {
  let now;
  try {
    now = survey();
  } catch {
    return null;
  }
  if (!now) return null;
  const before = last;
  last = now;
  if (now.text !== before?.text || now.setting !== before.setting) return [document.documentElement];
  const differing = now.matching.flatMap((found, index) => [...found.symmetricDifference(before.matching[index])]);
  return [...differing, ...now.animated, ...before.animated];
}

/** Only after a call of `restyled` that succeeded. @param {(element: Element) => boolean} isSpecial */
export function inlineTextNow(isSpecial) {
  const { studied, animated } = /** @type {Survey} */ (last);
  return findInlineText(studied, animated, isSpecial);
}
