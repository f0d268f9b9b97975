// Marks text that is struck through. A line's `name` stays plain, because targets match it; `marked` is what is shown.
import { pathToRoot, styleOf, tagOf } from "../dom/dom.js";
import { isOutOfFlow } from "../dom/boxes.js";
/** @import { Line } from "./line_details.js" */

/** @typedef {"deleted" | "lined" | ""} Strike Struck by a <del>, by `text-decoration`, or not at all. */

// Noncharacters, which stand around struck words until a line is sent.
const OPEN = "\ufdd0";
const CLOSE = "\ufdd1";
const SIGNS = /[\ufdd0\ufdd1]/g;
const SHOWN_SIGN = "~~";
const CLEAR = /^rgba\(.*, 0\)$|\/ 0\)$/;

/**
 * A line is not drawn across an inline block, a float or what is out of the flow.
 * @param {CSSStyleDeclaration} style
 */
const takesLineFromAbove = ({ display, float, position }) =>
  !display.startsWith("inline-") && float === "none" && !isOutOfFlow(position);

/**
 * A computed style does not show a line that an ancestor draws, so the parent's strike is passed in as `above`.
 * @param {string} tag @param {CSSStyleDeclaration} style @param {Strike} above @returns {Strike}
 */
export function strikeOf(tag, style, above) {
  if (tag === "del" || above === "deleted") return "deleted";
  if (style.textDecorationLine.includes("line-through") && !CLEAR.test(style.textDecorationColor)) return "lined";
  return above && takesLineFromAbove(style) ? above : "";
}

/** @param {Element} element */
export function strikeAt(element) {
  const chain = pathToRoot(element);
  return chain.reduceRight((above, node) => strikeOf(tagOf(node), styleOf(node), above), /** @type {Strike} */ (""));
}

/** Puts the marks around words, inside any spaces and icons at their ends. @param {string} words */
export const struck = (words) =>
  words.replace(/[^\s\x85\ue000-\uf8ff](?:.*[^\s\x85\ue000-\uf8ff])?/s, `${OPEN}$&${CLOSE}`);
/** @param {string} marked */
export const unmarked = (marked) => marked.replace(SIGNS, "");
/** @param {Line} line */
export const markedOf = (line) => line.marked ?? line.name;
/** @param {Line} line */
export const isMarked = (line) => line.marked !== undefined;

/**
 * Copies the marks of `text` to the line, whose name is the part of that text which starts at `from`.
 * @param {Line} line @param {string} text
 */
export function mark(line, text, from = 0) {
  if (!text.includes(OPEN)) return line;
  const whole = unmarked(text);
  // A name that was cut ends in an ellipsis.
  const words = whole.startsWith(line.name, from) ? line.name : line.name.replace(/…$/, "");
  if (!whole.startsWith(words, from)) return line;
  // Plain and struck parts alternate. Struck parts with only spaces between them are joined.
  const parts = text.replace(/\ufdd1(\s*)\ufdd0/g, "$1").split(SIGNS);
  let marked = "";
  let at = -from;
  for (const [index, part] of parts.entries()) {
    const piece = words.slice(Math.max(at, 0), Math.max(at + part.length, 0));
    marked += index % 2 ? struck(piece) : piece;
    at += part.length;
  }
  if (marked.includes(OPEN)) line.marked = marked + line.name.slice(words.length);
  return line;
}

/** @param {Line} line */
export const isWhollyStruck = (line) => /^\ufdd0[^\ufdd1]*\ufdd1…?$/.test(line.marked ?? "");
/** @param {string} marked */
export const shown = (marked) => marked.replace(SIGNS, SHOWN_SIGN);

/** A name as an agent may have copied it from a snapshot. @param {string} name */
export const withoutShownSigns = (name) => name.replaceAll(SHOWN_SIGN, "");
