// The fonts that a page declares, and samples of its text for the browser to say which fonts drew them.
import { eachChild, hasText, isElement, isRendered, isTextNode } from "../dom/dom.js";
import { textBoxesOf } from "../dom/boxes.js";
import { clip, unescapeCss } from "../dom/text.js";
import { isUnread } from "../aria/accessible_names.js";

/** @typedef {{ node: Text, style: CSSStyleDeclaration }} TextRun */

const LONGEST_FAMILY = 200;
const MOST_LETTERS = 500;
// Spaces, joiners and emoji say nothing of whether a font drew the words.
const NO_LETTERS =
  /[#*0-9]\ufe0f?\u20e3|[\s\p{C}\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\p{Variation_Selector}]/gu;

/** The text nodes that the core will next ask the browser about. @type {Node[]} */
let sampled = [];
export const sampledNodes = () => sampled;

/** @param {string} family */
const unquoted = (family) => family.trim().replace(/^"(.*)"$/, (_, name) => unescapeCss(name));
/** @param {string} list */
const familiesOf = (list) => (list.match(/"(?:[^"\\]|\\.)*"|[^,\s][^,]*/g) ?? []).map(unquoted);

export const declaredFonts = () =>
  [...document.fonts].map(({ family, weight, style, status }) => ({
    family: clip(unquoted(family), LONGEST_FAMILY),
    weight,
    style,
    status,
  }));

/** Adds the element's drawn text to `runs`. @param {Element} element @param {TextRun[]} runs */
function textRuns(element, runs) {
  if (isUnread(element)) return runs;
  const style = getComputedStyle(element);
  if (style.display === "none") return runs;
  eachChild(element, (node) => {
    if (isElement(node)) textRuns(node, runs);
    else if (isTextNode(node) && hasText(node) && isRendered(element)) {
      if (textBoxesOf(node).length) runs.push({ node, style });
    }
  });
  return runs;
}

/** Samples up to `most` runs of text: first one in each font, then those with new characters, then the rest. @param {{ most: number }} _ */
export function sampleText({ most }) {
  /** @type {Map<string, Set<string>>} */
  const charactersByFont = new Map();
  const firsts = [];
  const novel = [];
  const rest = [];
  const runs = textRuns(document.documentElement, []);
  for (const run of runs) {
    const font = `${run.style.fontFamily}/${run.style.fontWeight}/${run.style.fontStyle}`;
    const characters = charactersByFont.get(font) ?? new Set();
    const known = characters.size;
    for (const character of run.node.data) characters.add(character);
    charactersByFont.set(font, characters);
    if (known === 0) firsts.push(run);
    else if (characters.size > known) novel.push(run);
    else rest.push(run);
  }
  const samples = [...firsts, ...novel, ...rest].slice(0, most);
  sampled = samples.map(({ node }) => node);
  const items = samples.map(({ node, style }) => ({
    families: familiesOf(style.fontFamily),
    weight: Number(style.fontWeight),
    style: style.fontStyle,
    letters: [...new Set(cased(node.data, style).replace(NO_LETTERS, ""))].slice(0, MOST_LETTERS).join(""),
  }));
  return { items, total: runs.length };
}

/** @param {string} text @param {CSSStyleDeclaration} style */
function cased(text, { textTransform }) {
  if (textTransform === "uppercase") return text.toUpperCase();
  return textTransform === "lowercase" ? text.toLowerCase() : text;
}

/**
 * Samples `letters` drawn in one family alone. The browser names fonts by their files, and this shows which are that family's.
 * @param {{ family: string, weight: number, style: string, letters: string }} _
 */
export function sampleFamily({ family, weight, style, letters }) {
  const trial = document.createElementNS("http://www.w3.org/1999/xhtml", "span");
  const rules = {
    all: "initial",
    position: "fixed",
    opacity: "0",
    "font-family": `"${CSS.escape(family)}"`,
    "font-weight": `${weight}`,
    "font-style": style,
  };
  for (const [name, value] of Object.entries(rules)) trial.style.setProperty(name, value, "important");
  trial.textContent = letters;
  document.documentElement.append(trial);
  // Text has no font until it is laid out.
  trial.getBoundingClientRect();
  sampled = [/** @type {Node} */ (trial.firstChild)];
}
