// Editors and terminals. Many take their keys through a hidden input, a funnel, and draw their text elsewhere.
import {
  ELEMENT,
  TEXT,
  ancestorsOf,
  attr,
  boxOf,
  eachChild,
  everywhere,
  hears,
  isRendered,
  nextElementOf,
  oncePerTask,
  parentOf,
  styleOf,
  tagOf,
  textOf,
  typeOf,
} from "../dom/dom.js";
import { COPY, CUT } from "../probe/node_flags.js";
import { childrenAsDrawn, hasLookalike } from "../dom/sibling_order.js";

// A funnel is about as large as the caret.
const WIDEST_FUNNEL = 16;
const SMALLEST_EDITOR = { width: 40, height: 12 };
const TERMINAL_WORDS = /terminal|console|shell/i;

export const isEditor = (element) =>
  element.isContentEditable === true && (tagOf(element) === "body" || parentOf(element)?.isContentEditable !== true);

const isRoomy = ({ width, height }) => width >= SMALLEST_EDITOR.width && height >= SMALLEST_EDITOR.height;

function isTuckedAway(input) {
  const parent = parentOf(input);
  const [{ width, height }, { opacity, zIndex }] = [boxOf(input), styleOf(input)];
  if (width <= WIDEST_FUNNEL || height < SMALLEST_EDITOR.height / 2 || opacity === "0" || zIndex < 0) return true;
  return styleOf(parent).overflow !== "visible" && !isRoomy(boxOf(parent));
}

function widgetAround(input) {
  if (!isRendered(input)) return null;
  if (input.editContext && isRoomy(boxOf(input))) return input;
  const spare = input.tabIndex < 0 && (input.readOnly || attr(input, "aria-hidden") === "true");
  // A tag field's input starts out narrow too, but it draws its own text.
  const grows = styleOf(input).position !== "absolute" && styleOf(input).position !== "fixed";
  if (spare || grows || !isTuckedAway(input)) return null;
  return ancestorsOf(input, 4).find((node) => isRoomy(boxOf(node))) ?? null;
}

export const editors = oncePerTask(() => {
  const [widgetOf, funnelOf] = [new Map(), new Map()];
  for (const input of everywhere("textarea", "[role=textbox]", "div[tabindex]", "canvas")) {
    const widget = (input.editContext || input instanceof HTMLTextAreaElement) && widgetAround(input);
    if (!widget || funnelOf.has(widget)) continue;
    widgetOf.set(input, widget);
    funnelOf.set(widget, input);
  }
  return { widgetOf, funnelOf };
});

/** The line numbers beside an editor that is edited in place. */
export function isGutter(element) {
  const next = attr(element, "aria-hidden") === "true" && nextElementOf(element);
  return Boolean(next) && isEditor(next) && /^\d/.test(textOf(element));
}

export const isFunnel = (element) =>
  (element instanceof HTMLTextAreaElement || Boolean(element.editContext)) && editors().widgetOf.has(element);

/** Its text cannot be replaced, and the keys that select all would reach the shell. */
export function isTerminal(funnel) {
  const around = [funnel, ...ancestorsOf(funnel, 4)];
  if (funnel.editContext || around.slice(0, 3).some((node) => hears(node, CUT))) return false;
  return (
    around.some((node) => hears(node, COPY) && !hears(node, CUT)) ||
    TERMINAL_WORDS.test(attr(funnel, "aria-label") ?? "")
  );
}

/** The parts of a widget that show its text. The text cursor tells them from gutters and buttons. */
export function displaysOf(widget) {
  const found = [];
  const search = (element) => {
    if (tagOf(element) === "textarea" || tagOf(element) === "input" || styleOf(element).display === "none") return;
    if (styleOf(element).cursor === "text" && (element === widget || !element.editContext)) found.push(element);
    else eachChild(element, (node) => typeOf(node) === ELEMENT && search(node));
  };
  search(widget);
  return found.length ? found : [widget];
}

const UNTYPED_TAGS = new Set(["script", "style", "textarea", "input", "select", "canvas"]);

/** The lines of an editor, as its author would count them. `innerText` puts a blank line between paragraphs. */
class Lines {
  constructor(skips) {
    Object.assign(this, { skips, done: [], line: null, gap: false });
  }

  end() {
    if (this.line !== null) this.done.push(this.line);
    Object.assign(this, { line: null, gap: false });
  }

  break() {
    this.line ??= "";
    this.end();
  }

  write(text, { whiteSpaceCollapse: spaces }) {
    const keepsSpaces = spaces === "preserve" || spaces === "break-spaces";
    (spaces === "collapse" ? [text] : text.split("\n")).forEach((piece, index) => {
      if (index) this.break();
      for (const part of keepsSpaces ? [piece] : piece.split(/([ \t\r\n]+)/)) {
        if (!keepsSpaces && /^[ \t\r\n]/.test(part)) this.gap = this.line !== null;
        else if (part) Object.assign(this, { line: (this.line ?? "") + (this.gap ? " " : "") + part, gap: false });
      }
    });
  }

  read(element) {
    const style = styleOf(element);
    for (const node of childrenAsDrawn(element)) {
      if (typeOf(node) === TEXT && style.visibility === "visible") this.write(node.data, style);
      else if (typeOf(node) === ELEMENT) this.enter(node);
    }
  }

  enter(element) {
    const [tag, style] = [tagOf(element), styleOf(element)];
    if (style.display === "none" || UNTYPED_TAGS.has(tag)) return;
    if (tag === "br") return this.break();
    const block = !style.display.startsWith("inline") && style.display !== "contents";
    if (this.skips(element, style, block, this)) return;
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

/** The text of an element that is edited in place. A placeholder is drawn in it, but cannot be edited or pointed at. */
export function editedText(editor) {
  const isPlaceholder = (element, style) =>
    !element.isContentEditable && (attr(element, "aria-hidden") === "true" || style.pointerEvents === "none");
  const lines = new Lines(isPlaceholder);
  lines.read(editor);
  return lines.text;
}

/** The text that a funnel's widget draws. A long text is drawn only in part. */
export function drawnText(funnel) {
  const widget = editors().widgetOf.get(funnel);
  const displays = displaysOf(widget);
  const byCursor = styleOf(displays[0]).cursor === "text";
  const lines = new Lines((element, style, block, those) => {
    if (style.visibility !== "visible" || style.opacity === "0" || (block && byCursor && style.cursor !== "text"))
      return true;
    if (!block || /[^\s\u200b]/.test(textOf(element))) return false;
    // An empty line has its like beside it, or a space of no width to prop it up. Carets and selections are layers with no text.
    const { height } = boxOf(element);
    if (
      height > 0 &&
      height < 3 * parseFloat(style.fontSize) &&
      (hasLookalike(element) || textOf(element).includes("\u200b"))
    ) {
      those.end();
      those.break();
    }
    return true;
  });
  for (const display of displays) if (textOf(display).trim()) lines.read(display);
  return lines.text.replace(/ +$/gm, "").replace(/\n+$/, "") || (funnel.editContext?.text ?? "");
}
