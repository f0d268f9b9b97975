// The text that style sheets draw in `::before` and `::after`.
import { attr, oncePerTask, textOf } from "./dom.js";
import { unescapeCss } from "./text.js";
import { matchingAny, sheetSearch } from "./style_sheets.js";

/** @typedef {"::before" | "::after"} Pseudo */

const PSEUDO = /::?(?:before|after)\b/g;
// A lone letter or sign is an icon or a bullet.
const WORDS = /[\p{L}\p{N}].*[\p{L}\p{N}]|[\d$€£¥%]/u;

/**
 * The text of a `content` property. A counter's value cannot be read.
 * @param {CSSStyleDeclaration} style @param {Element} element
 */
function textIn({ content, display }, element) {
  if (!/["(]/.test(content) || /\bcounters?\(/.test(content)) return "";
  const parts = content.replace(/url\("[^"]*"\)/g, "").matchAll(/"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)\)|\//g);
  let text = "";
  for (const [part, literal, name] of parts) {
    // After a slash comes the alternative text, which replaces what came before.
    if (part === "/") text = "";
    else if (name) text += attr(element, name) ?? "";
    else text += unescapeCss(literal.replace(/\\a ?/g, " "));
  }
  // Icon fonts draw from the private-use area, which reads as nothing.
  text = text.replace(/\p{Co}/gu, "");
  return text && display !== "inline" ? ` ${text} ` : text;
}

/** @param {Element} element @param {Pseudo} pseudo */
export const generatedText = (element, pseudo) => textIn(getComputedStyle(element, pseudo), element);

/** The generated text, if it is visible and more than an icon. @param {Element} element @param {Pseudo} pseudo */
export function generatedWords(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const text = textIn(style, element);
  if (!WORDS.test(text) || style.display === "none" || style.visibility !== "visible") return "";
  return style.opacity === "0" || style.fontSize === "0px" || style.transform.startsWith("matrix(0, 0,") ? "" : text;
}

/** @param {Element} element */
export const withGenerated = (element, text = textOf(element)) =>
  generators().has(element) ? generatedWords(element, "::before") + text + generatedWords(element, "::after") : text;

const generatingRules = sheetSearch(({ selectorText, style: { content } }) => {
  const selector = content && selectorText.replace(PSEUDO, ":is(*)");
  if (!selector || selector === selectorText) return [];
  return WORDS.test(content) && !/^(none|normal)$/.test(content) ? [selector] : [];
});

/** The elements that may have generated words. */
export const generators = oncePerTask(
  () => new Set(generatingRules().flatMap(([root, selectors]) => matchingAny(root, selectors))),
);
