// Writes a CSS selector for an element.
import { attr, everywhere, matches, pathToRoot, rootOf, tagOf } from "./dom.js";

/**
 * Selects the element among its siblings. Classes with digits in them often change with each build.
 * @param {Element} element
 */
function siblingSelector(element) {
  const classes = [...element.classList].filter((name) => /^[a-z_-]+$/i.test(name)).slice(0, 2);
  const selector = [CSS.escape(tagOf(element)), ...classes].join(".");
  const siblings = [.../** @type {ParentNode} */ (element.parentNode).children];
  if (siblings.filter((other) => matches(other, selector)).length === 1) return selector;
  const place = siblings.filter((other) => tagOf(other) === tagOf(element)).indexOf(element) + 1;
  return `${selector}:nth-of-type(${place})`;
}

/** The shortest selector that matches nothing else. It avoids ids that look generated. @param {Element} element */
export function selectorOf(element) {
  let below = "";
  for (const node of pathToRoot(element)) {
    if (rootOf(node) !== rootOf(element)) break;
    const id = attr(node, "id");
    const testId = attr(node, "data-testid");
    const byPlace = siblingSelector(node);
    const names = [
      testId && `[data-testid=${JSON.stringify(testId)}]`,
      id && !/\d{3}|:/.test(id) && `#${CSS.escape(id)}`,
      byPlace,
    ];
    const found = names.find((name) => name && everywhere(name + below).length === 1);
    if (found) return found + below;
    below = ` > ${byPlace}${below}`;
  }
  return below.slice(3);
}
