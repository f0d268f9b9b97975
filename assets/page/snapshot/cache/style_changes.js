// Which elements may be styled otherwise than at the last walk, though no mutation says so.
import { mayStrike, notePlainness, partsOf, plainness } from "./inline_text.js";
import { anyOf } from "../../dom/style_sheets.js";

// What a walk reads of prose, and what that can follow from.
const TELLING =
  /^(?:--|all$|display|visibility|opacity|cursor|position|float|overflow|white-space|content|(?:-webkit-)?user-select|order$|flex-direction|transform$|translate|margin-(?:left|right|inline|block)|pointer-events|font-family|direction|writing-mode)/;
const PSEUDO_ELEMENT = /::[\w-]+(?:\([^()]*\))?|:(?:before|after)\b/g;
// These follow sizes or limits that no selector can be asked about.
const UNASKABLE = /@container|@scope|@namespace|@function|\bif\(|\bsibling-(?:index|count)\(/;
const BROWSERS_OWN = [":popover-open", ":modal"];
const MOST_RULES = 5000;
const MOST_SELECTORS = 300;

/** Throws for a sheet from another origin. */
function* sheetsUnder(sheets) {
  for (const sheet of sheets) {
    yield sheet;
    yield* sheetsUnder([...sheet.cssRules].flatMap((rule) => rule.styleSheet ?? []));
  }
}

/** `selectors` are those that go by a state or by siblings. Any other changes its mind only with a mutation above. */
function study(sheets) {
  const found = {
    selectors: new Set(BROWSERS_OWN),
    media: new Set(),
    variables: new Set(),
    moving: new Set(),
    unsettling: new Set(),
    striking: new Set(),
    decorating: new Set(),
    rules: 0,
  };
  const read = (rules, outer) => {
    for (const rule of rules) {
      found.rules++;
      if (rule instanceof CSSKeyframesRule) continue;
      if (rule.media) found.media.add(rule.media.mediaText);
      const selector = outer ? (rule.selectorText?.replaceAll("&", () => anyOf(outer)) ?? outer) : rule.selectorText;
      const names = selector && rule.style ? [...rule.style] : [];
      const telling = names.filter((name) => TELLING.test(name) || mayStrike(name, rule.style));
      const kind = telling.length
        ? found.selectors
        : names.some((name) => name.startsWith("text-decoration"))
          ? found.decorating
          : null;
      if (kind && /[:+~]/.test(selector.replace(PSEUDO_ELEMENT, "")))
        kind.add(selector.replace(PSEUDO_ELEMENT, ":is(*)"));
      if (telling.length) notePlainness(found, selector.replace(PSEUDO_ELEMENT, ":not(*)"), rule.style);
      for (const [name] of telling.length ? rule.style.cssText.matchAll(/(?<=var\(\s*)--[\w-]+/g) : [])
        found.variables.add(name);
      read(rule.cssRules ?? [], selector);
    }
  };
  for (const sheet of sheets) {
    found.media.add(sheet.media.mediaText);
    read(sheet.cssRules, "");
  }
  return { ...found, selectors: [...found.selectors], media: [...found.media].map((query) => matchMedia(query)) };
}

let last = { text: null, studied: null, setting: null, matching: [], animated: [] };

function survey() {
  const sheets = [...sheetsUnder([...document.styleSheets, ...(document.adoptedStyleSheets ?? [])])];
  const text = sheets
    .map((sheet) => [sheet.disabled, sheet.media.mediaText, ...[...sheet.cssRules].map((rule) => rule.cssText)].join())
    .join();
  const studied = text === last.text ? last.studied : study(sheets);
  if (studied.rules > MOST_RULES || (text !== last.text && UNASKABLE.test(text))) return null;
  const { media, variables } = studied;
  if (studied.selectors.length > MOST_SELECTORS) return null;
  // Most such rules only underline a link. They matter where they could take a strike away.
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
    animated: document.getAnimations().flatMap(({ effect }) => effect?.target ?? []),
  };
}

/** The elements at and below which styles may have changed since the last call. Null if this page's sheets cannot tell. */
export function restyled() {
  let now;
  try {
    now = survey();
  } catch {
    return null;
  }
  const before = last;
  if (!now) return null;
  last = now;
  if (now.text !== before.text || now.setting !== before.setting) return [document.documentElement];
  const differing = now.matching.flatMap((found, index) => {
    const earlier = before.matching[index];
    return [...[...found].filter((one) => !earlier.has(one)), ...[...earlier].filter((one) => !found.has(one))];
  });
  return [...differing, ...now.animated, ...before.animated];
}

/** As of the last call of `restyled`. */
export const plainnessNow = (isMarked) => plainness(last.studied, last.animated, isMarked);
