// Finds editors and terminals, and reads their text. Some are edited in place, by `contenteditable`.
// Others take their keys through a hidden input, here called a funnel, and draw their text in a widget around it.
import {
  ancestorsOf,
  attr,
  boxOf,
  eachChild,
  everywhere,
  hasText,
  hears,
  isAriaHidden,
  isElement,
  isRendered,
  isTextNode,
  nextElementOf,
  oncePerTask,
  parentOf,
  styleOf,
  tagOf,
  textOf,
  withAncestors,
} from "../dom/dom.js";
import { isBlockLevel, isOutOfFlow } from "../dom/boxes.js";
import { wordSet } from "../dom/text.js";
import { COPY, CUT } from "../probe/node_flags.js";
import { childrenAsDrawn, hasLookalike } from "../dom/sibling_order.js";
/** @import { AnyElement } from "../dom/dom.js" */

// A funnel is about as large as the caret.
const WIDEST_FUNNEL = 16;
const SMALLEST_EDITOR = { width: 40, height: 12 };
const TERMINAL_WORDS = /terminal|console|shell/i;

/** Whether it is the outermost element of a region that is edited in place. @param {AnyElement} element */
export const isEditor = (element) =>
  element.isContentEditable === true &&
  (tagOf(element) === "body" || /** @type {AnyElement | null} */ (parentOf(element))?.isContentEditable !== true);

/** @param {AnyElement} element */
export const hasEditContext = (element) => Boolean(element.editContext);

/** @param {DOMRect} box */
const isRoomy = ({ width, height }) => width >= SMALLEST_EDITOR.width && height >= SMALLEST_EDITOR.height;

/** @param {Element} input */
function isTuckedAway(input) {
  const parent = /** @type {Element} */ (parentOf(input));
  const { width, height } = boxOf(input);
  const { opacity, zIndex } = styleOf(input);
  if (width <= WIDEST_FUNNEL || height < SMALLEST_EDITOR.height / 2 || opacity === "0" || Number(zIndex) < 0)
    return true;
  return styleOf(parent).overflow !== "visible" && !isRoomy(boxOf(parent));
}

/** Null if the input is no funnel. @param {AnyElement} input */
function widgetAround(input) {
  if (!isRendered(input)) return null;
  if (input.editContext && isRoomy(boxOf(input))) return input;
  const spare = /** @type {number} */ (input.tabIndex) < 0 && (input.readOnly || isAriaHidden(input));
  // A tag field's input starts out narrow too, but it draws its own text.
  const grows = !isOutOfFlow(styleOf(input).position);
  if (spare || grows || !isTuckedAway(input)) return null;
  return ancestorsOf(input, 4).find((node) => isRoomy(boxOf(node))) ?? null;
}

/** The widget of each funnel on the page, and the funnel of each widget. */
export const editors = oncePerTask(() => {
  /** @type {Map<Element, Element>} */
  const widgetOf = new Map();
  /** @type {Map<Element, Element>} */
  const funnelOf = new Map();
  for (const input of everywhere("textarea", "[role=textbox]", "div[tabindex]", "canvas")) {
    const widget = (hasEditContext(input) || input instanceof HTMLTextAreaElement) && widgetAround(input);
    if (!widget || funnelOf.has(widget)) continue;
    widgetOf.set(input, widget);
    funnelOf.set(widget, input);
  }
  return { widgetOf, funnelOf };
});

/** Whether it holds the line numbers beside an editor that is edited in place. @param {Element} element */
export function isGutter(element) {
  const next = isAriaHidden(element) ? nextElementOf(element) : null;
  return next !== null && isEditor(next) && /^\d/.test(textOf(element));
}

/** @param {Element} element */
export const isFunnel = (element) =>
  (element instanceof HTMLTextAreaElement || hasEditContext(element)) && editors().widgetOf.has(element);

/**
 * A terminal's text cannot be replaced, and the keys that select all would reach its shell.
 * @param {AnyElement} funnel
 */
export function isTerminal(funnel) {
  const around = withAncestors(funnel, 4);
  if (funnel.editContext || around.slice(0, 3).some((node) => hears(node, CUT))) return false;
  return (
    around.some((node) => hears(node, COPY) && !hears(node, CUT)) ||
    TERMINAL_WORDS.test(attr(funnel, "aria-label") ?? "")
  );
}

/**
 * The parts of a widget that show its text. The text cursor tells them from gutters and buttons.
 * @param {Element} widget
 */
export function displaysOf(widget) {
  /** @type {Element[]} */
  const found = [];
  /** @param {AnyElement} element */
  const search = (element) => {
    if (tagOf(element) === "textarea" || tagOf(element) === "input" || styleOf(element).display === "none") return;
    if (styleOf(element).cursor === "text" && (element === widget || !element.editContext)) found.push(element);
    else eachChild(element, (node) => isElement(node) && search(node));
  };
  search(widget);
  return found.length ? found : [widget];
}

const UNTYPED_TAGS = wordSet("script style textarea input select canvas");

/** @typedef {(element: AnyElement, style: CSSStyleDeclaration, isBlock: boolean) => boolean} Skips */

/** Reads an editor's lines as a person would count them, where `innerText` puts a blank line between paragraphs. */
class LineReader {
  /** @type {string[]} */
  done = [];
  /** The line being read, or null between lines. @type {string | null} */
  line = null;
  /** Collapsed white space is waiting for the next word. */
  gap = false;

  /** @param {Skips} skips */
  constructor(skips) {
    this.skips = skips;
  }

  end() {
    if (this.line !== null) this.done.push(this.line);
    this.line = null;
    this.gap = false;
  }

  /** Ends a line, even an empty one. */
  break() {
    this.line ??= "";
    this.end();
  }

  /** @param {string} text @param {CSSStyleDeclaration} style */
  write(text, { whiteSpaceCollapse: spaces }) {
    const keepsSpaces = spaces === "preserve" || spaces === "break-spaces";
    const pieces = spaces === "collapse" ? [text] : text.split("\n");
    pieces.forEach((piece, index) => {
      if (index) this.break();
      for (const part of keepsSpaces ? [piece] : piece.split(/([ \t\r\n]+)/)) {
        if (!keepsSpaces && /^[ \t\r\n]/.test(part)) {
          this.gap = this.line !== null;
        } else if (part) {
          this.line = (this.line ?? "") + (this.gap ? " " : "") + part;
          this.gap = false;
        }
      }
    });
  }

  /** @param {Element} element */
  read(element) {
    const style = styleOf(element);
    for (const node of childrenAsDrawn(element)) {
      if (isTextNode(node) && style.visibility === "visible") this.write(node.data, style);
      else if (isElement(node)) this.enter(node);
    }
  }

  /** @param {Element} element */
  enter(element) {
    const tag = tagOf(element);
    const style = styleOf(element);
    if (style.display === "none" || UNTYPED_TAGS.has(tag)) return;
    if (tag === "br") return this.break();
    const block = isBlockLevel(style.display);
    if (this.skips(element, style, block)) return;
    if (block) this.end();
    this.read(element);
    if (block) this.end();
  }

  get text() {
    this.end();
    return this.done
      .join("\n")
      .replace(/\u00a0/g, " ")
      .replace(/[\u200b\ufeff]/g, "")
      .replace(/\n+$/, "");
  }
}

/**
 * The text of an element that is edited in place. A placeholder is drawn in it, but cannot be edited or pointed at.
 * @param {Element} editor
 */
export function editedText(editor) {
  /** @type {Skips} */
  const isPlaceholder = (element, style) =>
    !element.isContentEditable && (isAriaHidden(element) || style.pointerEvents === "none");
  const lines = new LineReader(isPlaceholder);
  lines.read(editor);
  return lines.text;
}

/** The text that a funnel's widget draws. A long text is drawn only in part. @param {AnyElement} funnel */
export function drawnText(funnel) {
  const displays = displaysOf(/** @type {Element} */ (editors().widgetOf.get(funnel)));
  const hasTextCursor = styleOf(displays[0]).cursor === "text";
  const lines = new LineReader((element, style, isBlock) => {
    if (style.visibility !== "visible" || style.opacity === "0") return true;
    if (!isBlock) return false;
    if (hasTextCursor && style.cursor !== "text") return true;
    if (/[^\s\u200b]/.test(textOf(element))) return false;
    if (isEmptyLine(element, style)) {
      lines.end();
      lines.break();
    }
    return true;
  });
  for (const display of displays) if (hasText(display)) lines.read(display);
  return lines.text.replace(/ +$/gm, "").replace(/\n+$/, "") || (funnel.editContext?.text ?? "");
}

/**
 * Carets and selections are blocks with no text too. A line has other lines beside it, or holds a zero-width space.
 * @param {Element} block @param {CSSStyleDeclaration} style
 */
function isEmptyLine(block, style) {
  const { height } = boxOf(block);
  const isOneLineHigh = height > 0 && height < 3 * parseFloat(style.fontSize);
  return isOneLineHigh && (hasLookalike(block) || textOf(block).includes("\u200b"));
}
