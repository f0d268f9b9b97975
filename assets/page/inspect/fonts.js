// The fonts that a page declares, and samples of its text for the browser to say which fonts drew them.
import { ELEMENT, TEXT, eachChild, isRendered, tagOf, typeOf } from "../dom/dom.js";
import { clip } from "../dom/text.js";
import { UNREAD_TAGS } from "../aria/accessible_names.js";

const LONGEST_FAMILY = 200;
const MOST_LETTERS = 500;
// Spaces, joiners and emoji say nothing of whether a face drew the words.
const NO_LETTERS =
  /[#*0-9]\ufe0f?\u20e3|[\s\p{C}\p{Extended_Pictographic}\p{Emoji_Modifier}\p{Regional_Indicator}\p{Variation_Selector}]/gu;

let setAside = [];
export const nodesSetAside = () => setAside;

const unquoted = (family) => family.trim().replace(/^"(.*)"$/, (_, name) => name.replace(/\\(.)/g, "$1"));
const familiesOf = (list) => (list.match(/"(?:[^"\\]|\\.)*"|[^,\s][^,]*/g) ?? []).map(unquoted);

export const declaredFaces = () =>
  [...document.fonts].map(({ family, weight, style, status }) => ({
    family: clip(unquoted(family), LONGEST_FAMILY),
    weight,
    style,
    status,
  }));

function textRuns(element, runs) {
  if (UNREAD_TAGS.has(tagOf(element))) return runs;
  const style = getComputedStyle(element);
  if (style.display === "none") return runs;
  eachChild(element, (node) => {
    if (typeOf(node) === ELEMENT) textRuns(node, runs);
    else if (typeOf(node) === TEXT && node.data.trim() && isRendered(element)) {
      const range = new Range();
      range.selectNode(node);
      if (range.getClientRects().length) runs.push({ node, style });
    }
  });
  return runs;
}

/** Sets aside up to `most` runs of text: first one in each font, then those with new characters, then the rest. */
export function sampleText({ most }) {
  const seen = new Map();
  const ranks = [[], [], []];
  const runs = textRuns(document.documentElement, []);
  for (const run of runs) {
    const key = `${run.style.fontFamily}/${run.style.fontWeight}/${run.style.fontStyle}`;
    const characters = seen.get(key) ?? new Set();
    const known = characters.size;
    for (const character of run.node.data) characters.add(character);
    seen.set(key, characters);
    ranks[known === 0 ? 0 : characters.size > known ? 1 : 2].push(run);
  }
  const samples = ranks.flat().slice(0, most);
  setAside = samples.map(({ node }) => node);
  const items = samples.map(({ node, style }) => ({
    families: familiesOf(style.fontFamily),
    weight: Number(style.fontWeight),
    style: style.fontStyle,
    letters: [...new Set(cased(node.data, style).replace(NO_LETTERS, ""))].slice(0, MOST_LETTERS).join(""),
  }));
  return { items, total: runs.length };
}

const cased = (text, { textTransform }) =>
  textTransform === "uppercase" ? text.toUpperCase() : textTransform === "lowercase" ? text.toLowerCase() : text;

/** Sets aside `letters` in one family alone. The browser names fonts by their files, and this tells which are whose. */
export function trialOf({ family, weight, style, letters }) {
  const trial = document.createElementNS("http://www.w3.org/1999/xhtml", "span");
  const rules = {
    all: "initial",
    position: "fixed",
    opacity: "0",
    "font-family": `"${CSS.escape(family)}"`,
    "font-weight": weight,
    "font-style": style,
  };
  for (const [name, value] of Object.entries(rules)) trial.style.setProperty(name, value, "important");
  trial.textContent = letters;
  document.documentElement.append(trial);
  // Text has no font until it is laid out.
  trial.getBoundingClientRect();
  setAside = [trial.firstChild];
}
