// Words that style sheets draw before or after an element. Asking every element would double the walk's time, so
// the sheets say where to ask. One from another origin cannot be read.
import { attr, knownRoots, textOf } from "./dom.js";

const PSEUDO = /::?(?:before|after)\b/g;
// A lone letter or sign is an icon or a bullet.
const WORDS = /[\p{L}\p{N}].*[\p{L}\p{N}]|[\d$€£¥%]/u;
const selectorsBySheet = new WeakMap();

/** Icon fonts draw from the private-use area, which reads as nothing. No script can read a counter. */
function textIn({ content, display }, element) {
  if (!/["(]/.test(content) || /\bcounters?\(/.test(content)) return "";
  const parts = content.replace(/url\("[^"]*"\)/g, "").matchAll(/"((?:[^"\\]|\\.)*)"|attr\(([\w-]+)\)|\//g);
  let text = "";
  for (const [part, literal, name] of parts) {
    if (part === "/") text = ""; // What follows is the author's words for what came before.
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

function* selectorsIn(rules) {
  for (const rule of rules) {
    const content = rule.selectorText?.includes(":") && rule.style.content;
    const selector = content && rule.selectorText.replace(PSEUDO, ":is(*)");
    if (selector && selector !== rule.selectorText && WORDS.test(content) && !/^(none|normal)$/.test(content)) yield selector;
    if (rule.styleSheet) yield* selectorsOf(rule.styleSheet);
    else if (rule.cssRules?.length) yield* selectorsIn(rule.cssRules);
  }
}

function selectorsOf(sheet) {
  try {
    const { length } = sheet.cssRules;
    if (selectorsBySheet.get(sheet)?.length !== length) {
      selectorsBySheet.set(sheet, { length, selectors: [...selectorsIn(sheet.cssRules)] });
    }
    return selectorsBySheet.get(sheet).selectors;
  } catch {
    return [];
  }
}

let generating = null;

/** The elements that may have such words. A query walks thousands of elements in one go, and they share the answer. */
export function generators() {
  if (generating) return generating;
  generating = new Set();
  queueMicrotask(() => {
    generating = null;
  });
  for (const root of knownRoots()) {
    const selectors = [...root.styleSheets, ...(root.adoptedStyleSheets ?? [])].flatMap(selectorsOf);
    // Within :is(), a selector that cannot stand there spoils no other.
    for (const element of selectors.length ? root.querySelectorAll(`:is(${selectors})`) : []) generating.add(element);
  }
  return generating;
}
