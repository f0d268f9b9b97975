// Text that is struck through. A line's name stays plain, as targets and flows go by it; `marked` is how it is shown.
import { parentOf, styleOf, tagOf } from "../dom/dom.js";

// Noncharacters, which stand around struck words until a line is sent.
const [OPEN, CLOSE] = ["\ufdd0", "\ufdd1"];
const SIGNS = /[\ufdd0\ufdd1]/g;
const SHOWN_SIGN = "~~";
const CLEAR = /^rgba\(.*, 0\)$|\/ 0\)$/;

/** A line is not drawn across an inline block, a float or what is out of the flow. */
const takesLineFromAbove = ({ display, float, position }) =>
  !display.startsWith("inline-") && float === "none" && position !== "absolute" && position !== "fixed";

/** "deleted", "lined" or "". `above` is the same of its parent: no computed style tells of that. */
export function strikeOf(tag, style, above) {
  if (tag === "del" || above === "deleted") return "deleted";
  if (style.textDecorationLine.includes("line-through") && !CLEAR.test(style.textDecorationColor)) return "lined";
  return above && takesLineFromAbove(style) ? above : "";
}

export function strikeAt(element) {
  const chain = [];
  for (let node = element; node; node = parentOf(node)) chain.push(node);
  return chain.reduceRight((above, node) => strikeOf(tagOf(node), styleOf(node), above), "");
}

export const struck = (words) =>
  words.replace(/[^\s\x85\ue000-\uf8ff](?:.*[^\s\x85\ue000-\uf8ff])?/s, `${OPEN}$&${CLOSE}`);
export const unmarked = (marked) => marked.replace(SIGNS, "");
export const markedOf = (line) => line.marked ?? line.name;
export const isMarked = (line) => line.marked !== undefined;

/** Gives a line the marks of the text that its name is a part of, from `from` on. A cut name ends in an ellipsis. */
export function mark(line, text, from = 0) {
  if (!text.includes(OPEN)) return line;
  const whole = unmarked(text);
  const words = whole.startsWith(line.name, from) ? line.name : line.name.replace(/…$/, "");
  if (!whole.startsWith(words, from)) return line;
  let [marked, at] = ["", -from];
  for (const [index, part] of text
    .replace(/\ufdd1(\s*)\ufdd0/g, "$1")
    .split(SIGNS)
    .entries()) {
    const piece = words.slice(Math.max(at, 0), Math.max(at + part.length, 0));
    marked += index % 2 ? struck(piece) : piece;
    at += part.length;
  }
  if (marked.includes(OPEN)) line.marked = marked + line.name.slice(words.length);
  return line;
}

export const isWhollyStruck = (line) => isMarked(line) && /^\ufdd0[^\ufdd1]*\ufdd1…?$/.test(line.marked);
export const shown = (marked) => marked.replace(SIGNS, SHOWN_SIGN);

/** A name as an agent may have copied it from a snapshot. */
export const withoutShownSigns = (name) => name.replaceAll(SHOWN_SIGN, "");
