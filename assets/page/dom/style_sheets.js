// Finds elements by what the style sheets say of them. Asking every element would double the walk's time.
// A sheet from another origin cannot be read.
import { knownRoots } from "./dom.js";

/** Makes a function that lists, for each root, what `pick` finds in its style rules. */
export function sheetSearch(pick) {
  const bySheet = new WeakMap();

  function* inRules(rules) {
    for (const rule of rules) {
      if (rule.selectorText?.includes(":")) yield* pick(rule);
      if (rule.styleSheet) yield* inSheet(rule.styleSheet);
      else if (rule.cssRules?.length) yield* inRules(rule.cssRules);
    }
  }

  function inSheet(sheet) {
    try {
      const { length } = sheet.cssRules;
      if (bySheet.get(sheet)?.length !== length) bySheet.set(sheet, { length, found: [...inRules(sheet.cssRules)] });
      return bySheet.get(sheet).found;
    } catch {
      return [];
    }
  }

  return () =>
    knownRoots().map((root) => [root, [...root.styleSheets, ...(root.adoptedStyleSheets ?? [])].flatMap(inSheet)]);
}

/** Within :is(), a selector that cannot stand there spoils no other. */
export const anyOf = (selectors) => `:is(${selectors})`;
