// Words that style sheets draw before or after an element.
import { attr, oncePerTask, textOf } from "./dom.js";
import { anyOf, sheetSearch } from "./style_sheets.js";

const PSEUDO = /::?(?:before|after)\b/g;
// A lone letter or sign is an icon or a bullet.
const WORDS = /[\p{L}\p{N}].*[\p{L}\p{N}]|[\d$€£¥%]/u;

/** Icon fonts draw from the private-use area, which reads as nothing. No script can read a counter. */
function textIn({ content, display }, element) {
  if (!/["(]/.test(content) || /\bcounters?\(/.test(content)) return "";
  const parts = content.replace(/url\("[^"]*"\)/g, "").matchAll(/"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)\)|\//g);
  let text = "";
  for (const [part, literal, name] of parts) {
    if (part === "/")
      text = ""; // What follows is the author's words for what came before.
    else text += name ? (attr(element, name) ?? "") : literal.replace(/\\a ?/g, " ").replace(/\\(.)/g, "$1");
  }
  text = text.replace(/\p{Co}/gu, "");
  return text && display !== "inline" ? ` ${text} ` : text;
}

export const generatedText = (element, pseudo) => textIn(getComputedStyle(element, pseudo), element);

/** The same, if it is drawn and says something. */
export function generatedWords(element, pseudo) {
  const style = getComputedStyle(element, pseudo);
  const text = textIn(style, element);
  if (!WORDS.test(text) || style.display === "none" || style.visibility !== "visible") return "";
  return style.opacity === "0" || style.fontSize === "0px" || style.transform.startsWith("matrix(0, 0,") ? "" : text;
}

export const withGenerated = (element, text = textOf(element)) =>
  generators().has(element) ? generatedWords(element, "::before") + text + generatedWords(element, "::after") : text;

const generatingRules = sheetSearch(({ selectorText, style: { content } }) => {
  const selector = content && selectorText.replace(PSEUDO, ":is(*)");
  return selector && selector !== selectorText && WORDS.test(content) && !/^(none|normal)$/.test(content)
    ? [selector]
    : [];
});

/** The elements that may have such words. */
export const generators = oncePerTask(
  () =>
    new Set(
      generatingRules().flatMap(([root, selectors]) =>
        selectors.length ? [...root.querySelectorAll(anyOf(selectors))] : [],
      ),
    ),
);
