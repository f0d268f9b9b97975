// The text that a cell shows: its words and its fields' values, or else the state of its tick or the name of its icon.
import { UNREAD_TAGS, nameOf, scriptMark } from "../aria/accessible_names.js";
import { guessedName, isLigature } from "../aria/fallback_names.js";
import { CHECKABLE, checkedState, roleOf, valueOf } from "../aria/roles.js";
import { isInlineOrContents, isOutOfFlow } from "../dom/boxes.js";
import {
  attr,
  boxOf,
  eachChild,
  firstElementOf,
  has,
  hasAny,
  isClosedDetails,
  isElement,
  isTextNode,
  shadowOf,
  styleOf,
  tagOf,
  textOf,
} from "../dom/dom.js";
import { generatedWords, generators } from "../dom/generated_content.js";
import { ask } from "../dom/probe_channel.js";
import { hasLetter, squash } from "../dom/text.js";
import { concealed } from "../secrets/conceal.js";
import { isSecret } from "../secrets/secret_fields.js";
import { shown, strikeOf, struck, unmarked } from "../snapshot/strikethrough.js";
/** @import { Strike } from "../snapshot/strikethrough.js" */

const FIELD_TAGS = new Set(["input", "select", "textarea", "progress", "meter"]);
const GAUGES = new Set(["progressbar", "meter", "slider"]);
const SORT_SIGNS = /^[▲▼△▽▴▾↑↓⇅↕⬆⬇\s]+|[▲▼△▽▴▾↑↓⇅↕⬆⬇\s]+$/g;
// Stands for a space that `white-space: pre` keeps, until the others have been collapsed.
const KEPT_SPACE = "\ufdd2";

/** Text for screen readers has a box of one pixel. @param {Element} element @param {CSSStyleDeclaration} style */
function isOnlySpoken(element, style) {
  if (!isOutOfFlow(style.position)) return false;
  const { width, height } = boxOf(element);
  return (style.overflow !== "visible" && Math.min(width, height) <= 1) || parseFloat(style.left) < -999;
}

/** @param {Element} field @param {string} role */
function shownValue(field, role) {
  if (isSecret(field)) return "";
  return concealed.get(field) ?? (role === "button" ? nameOf(field, role) : (valueOf(field, role) ?? ""));
}

/** Whether its children stand side by side, though each is a block. @param {CSSStyleDeclaration} style */
const isAcross = (style) => style.display.endsWith("flex") && style.flexDirection.startsWith("row");

class CellContent {
  words = "";
  /** What only a screen reader or a picture's description gives. @type {string[]} */
  described = [];
  /** @type {string[]} */
  ticks = [];

  /** @param {boolean} isTitle A column's title has no value, whatever filter it holds. */
  constructor(isTitle) {
    this.isTitle = isTitle;
  }

  /** Returns whether that is all of the element. @param {Element} element @param {string} tag */
  readControl(element, tag) {
    const role = hasAny(element) || FIELD_TAGS.has(tag) ? roleOf(element, tag) : "";
    if (CHECKABLE.has(role) || has(element, "aria-checked")) {
      const state = checkedState(element) ?? "false";
      // A drawn box and its hidden input are one tick.
      if (!this.ticks.length || state === "true") this.ticks = [state];
      return tag === "input";
    }
    if (FIELD_TAGS.has(tag) || (GAUGES.has(role) && !textOf(element).trim())) {
      if (!this.isTitle) this.words += ` ${shownValue(element, role)} `;
      return true;
    }
    if (tag !== "img" && !(role === "img" && !textOf(element).trim()) && tag !== "svg") return false;
    this.described.push(role === "img" ? nameOf(element, role) : "");
    return true;
  }

  /** @param {Element} element @param {Strike} above @param {boolean} besideOthers */
  read(element, above, besideOthers, isCell = false) {
    const tag = tagOf(element);
    const style = styleOf(element);
    if (UNREAD_TAGS.has(tag) || style.display === "none") return;
    if (tag === "br") this.words += "\n";
    if (this.readControl(element, tag)) return;
    // Only the probe knows of a closed shadow root.
    if (tag.includes("-") && !element.firstChild && !shadowOf(element)) ask("nodes");
    const isLeaf = !firstElementOf(element) && !shadowOf(element);
    if (!isCell && isLeaf && isLigature(textOf(element), element)) return;
    if (!isCell && isOnlySpoken(element, style)) return void this.described.push(squash(textOf(element)));
    const isBlock = !style.display.startsWith("inline") && !besideOthers && style.float === "none";
    const gap = isInlineOrContents(style.display) ? "" : isBlock && style.display !== "table-cell" ? "\n" : " ";
    const strike = strikeOf(tag, style, above);
    this.words += gap + scriptMark(this.words, element, tag) + this.generated(element, "::before", isCell);
    eachChild(element, (node) => {
      if (isClosedDetails(element) && !(isElement(node) && tagOf(node) === "summary")) return;
      if (isElement(node)) this.read(node, strike, isAcross(style));
      else if (isTextNode(node) && style.visibility === "visible") this.write(node.data, style, strike);
    });
    this.words += this.generated(element, "::after", false) + gap;
  }

  /**
   * On a narrow screen a style sheet writes the column's title before each cell. That is no part of its value.
   * @param {Element} element @param {"::before" | "::after"} pseudo @param {boolean} mayBeTitle
   */
  generated(element, pseudo, mayBeTitle) {
    const words = generators().has(element) ? generatedWords(element, pseudo) : "";
    return mayBeTitle && hasLetter(words) ? "" : words;
  }

  /** @param {string} text @param {CSSStyleDeclaration} style @param {Strike} strike */
  write(text, { whiteSpaceCollapse }, strike) {
    let kept = whiteSpaceCollapse === "collapse" ? text.replace(/\s+/g, " ") : text;
    if (whiteSpaceCollapse === "preserve") kept = kept.replaceAll(" ", KEPT_SPACE);
    this.words += strike ? struck(kept) : kept;
  }

  /** Struck words are marked only beside plain ones, as an old price is beside the new. */
  get text() {
    const lines = this.words.replace(/\p{Co}/gu, "").split("\n");
    const text = lines.map(squash).filter(Boolean).join("\n").replaceAll(KEPT_SPACE, " ").trim();
    return /\S/.test(text.replace(/\ufdd0[^\ufdd1]*\ufdd1/g, "")) ? shown(text) : unmarked(text);
  }
}

/** @param {Element} cell @param {boolean} isTitle */
function contentOf(cell, isTitle) {
  const content = new CellContent(isTitle);
  content.read(cell, "", false, true);
  return content;
}

/** @param {Element} cell */
export function cellText(cell) {
  const { text, ticks, described } = contentOf(cell, false);
  if (text) return (ticks[0] === "true" ? `[x] ${text}` : text).toWellFormed();
  if (ticks.length) return ticks[0];
  const description = described.filter(Boolean).join(" ");
  if (description || !firstElementOf(cell) || cell.querySelector("input, select, textarea"))
    return description.toWellFormed();
  const labelled = [...cell.querySelectorAll("[aria-label]")].map((part) => attr(part, "aria-label"));
  return (squash(labelled.join(" ")) || guessedName(cell, "")).toWellFormed();
}

/**
 * `selectsAll` is true for a header that holds only a checkbox.
 * @param {Element} header
 */
export function titleOf(header) {
  const { text, ticks, described } = contentOf(header, true);
  const selectsAll = !text && ticks.length > 0;
  const words = text || described.filter(Boolean).join(" ") || attr(header, "aria-label") || attr(header, "title");
  return { title: squash((words ?? "").replace(SORT_SIGNS, "")).toWellFormed(), selectsAll };
}
