// Searches the rules of the page's style sheets. Asking every element for its style instead would double a walk's time.
import { knownRoots } from "./dom.js";
/** @import { Root } from "./dom.js" */

/**
 * @typedef {CSSRule & Partial<
 *   Pick<CSSStyleRule, "selectorText" | "style" | "cssRules"> & Pick<CSSImportRule, "styleSheet" | "media">
 * >} AnyRule
 */

/** @param {Root} root */
export const sheetsOf = (root) => [...root.styleSheets, ...(root.adoptedStyleSheets ?? [])];

/**
 * Makes a function that lists, for each root, what `pick` finds in its rules that have a pseudo-class or
 * pseudo-element.
 * @template T @param {(rule: CSSStyleRule) => Iterable<T>} pick @returns {() => [Root, T[]][]}
 */
export function sheetSearch(pick) {
  /** @type {WeakMap<CSSStyleSheet, { length: number, found: T[] }>} */
  const bySheet = new WeakMap();

  /** @param {Iterable<AnyRule>} rules @returns {Generator<T>} */
  function* inRules(rules) {
    for (const rule of rules) {
      if (rule.selectorText?.includes(":")) yield* pick(/** @type {CSSStyleRule} */ (rule));
      if (rule.styleSheet) yield* inSheet(rule.styleSheet);
      else if (rule.cssRules?.length) yield* inRules(rule.cssRules);
    }
  }

  /** @param {CSSStyleSheet} sheet @returns {T[]} */
  function inSheet(sheet) {
    try {
      const { length } = sheet.cssRules;
      let known = bySheet.get(sheet);
      if (known?.length !== length) known = { length, found: [...inRules(sheet.cssRules)] };
      bySheet.set(sheet, known);
      return known.found;
    } catch {
      return []; // A sheet from another origin cannot be read.
    }
  }

  return () => knownRoots().map((root) => [root, sheetsOf(root).flatMap(inSheet)]);
}

/**
 * Joins selectors in `:is()`, where an invalid one does not invalidate the rest.
 * @param {string | string[]} selectors
 */
export const anyOf = (selectors) => `:is(${selectors})`;

/** @param {Root} root @param {string[]} selectors */
export const matchingAny = (root, selectors) => (selectors.length ? [...root.querySelectorAll(anyOf(selectors))] : []);
