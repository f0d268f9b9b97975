// CSS selectors for elements.
import { attr, everywhere, matches, parentOf, rootOf, tagOf } from "./dom.js";

/** The shortest that matches nothing else. Ids and classes with digits in them are often made anew by each build. */
export function selectorOf(element) {
  let below = "";
  for (let node = element; node && rootOf(node) === rootOf(element); node = parentOf(node)) {
    const [tag, id, testId] = [CSS.escape(tagOf(node)), attr(node, "id"), attr(node, "data-testid")];
    const classes = [...node.classList]
      .filter((name) => /^[a-z_-]+$/i.test(name))
      .slice(0, 2)
      .map((name) => `.${name}`)
      .join("");
    const place = [...node.parentNode.children].filter((other) => tagOf(other) === tagOf(node)).indexOf(node) + 1;
    const isAlone = [...node.parentNode.children].filter((other) => matches(other, tag + classes)).length === 1;
    const byPlace = tag + classes + (isAlone ? "" : `:nth-of-type(${place})`);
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
