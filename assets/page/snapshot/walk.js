// The walk: one pass over the tree, which decides what each element is and whether a person can see and use it.
// outline.js makes the lines of what it finds.
import {
  attr,
  attributeNamesOf,
  boxOf,
  firstElementOf,
  focused,
  has,
  hasAny,
  hasText,
  isAnimating,
  isAriaHidden,
  isAriaTrue,
  isClosedDetails,
  isElement,
  isPainted,
  isShown,
  isTextNode,
  matches,
  scrolls,
  shadowOf,
  styleOf,
  tagOf,
  textOf,
} from "../dom/dom.js";
import { isBlockLevel, isInlineOrContents, isOutOfFlow } from "../dom/boxes.js";
import { clip, hasLetter, squash, wordSet } from "../dom/text.js";
import { observeRoot } from "../verify/mutations.js";
import { fillersByRow } from "./table_columns.js";
import { isLigature } from "../aria/fallback_names.js";
import { preventCaching, measured } from "./cache/dependencies.js";
import { displaysOf, drawnText, editors, hasEditContext, isGutter } from "../widgets/editors.js";
import { generatedWords, generators } from "../dom/generated_content.js";
import { delegation, handOf, useOf } from "./clickables.js";
import { idOf } from "../dom/element_ids.js";
import { embedsDocument, mayBePdf, shownAddress } from "./embedded_documents.js";
import { veiledModal } from "../dom/modals.js";
import { noted } from "../dom/probe_channel.js";
import { UNREAD_TAGS, nameOf, scriptMark } from "../aria/accessible_names.js";
import { isAway, isInert, isOnScreen } from "../dom/offscreen.js";
import { childrenAsDrawn } from "../dom/sibling_order.js";
import { LONGEST_NAME, Outline, without } from "./outline.js";
import { MEANINGFUL_ATTRIBUTES, TEXT_TAGS } from "./cache/inline_text.js";
import { BLOCKS, CACHEABLE_TAGS, visitCached } from "./cache/text_blocks.js";
import { CONTROLS, roleOf } from "../aria/roles.js";
import { strikeOf } from "./strikethrough.js";
import { areasOf, faceOf, isBare, isSpare, standIn } from "../widgets/widget_parts.js";
/** @import { AnyElement } from "../dom/dom.js" */
/** @import { InlineText } from "./cache/inline_text.js" */
/** @import { Use } from "./clickables.js" */
/** @import { Line } from "./line_details.js" */
/** @import { Strike } from "./strikethrough.js" */
/** @import { Fillers } from "./table_columns.js" */

// Much deeper, the walk would run out of stack.
const DEEPEST = 1000;
// Caching a block takes more stack, and a copy of its lines for each block around it.
const DEEPEST_CACHED = 50;
const INPUT_TAGS = new Set(["input", "textarea", "select"]);
const OPAQUE_TAGS = new Set([...INPUT_TAGS, "iframe", "frame", "video", "audio", "img", "embed"]);
// With these displays, inline children stay inline. In a flex or grid container they become blocks.
const FLOWING = wordSet("block flow-root list-item table-cell inline-block");

/**
 * What the walk knows of an element. By convention `here` is the element's own, and `up` is its parent's.
 * @typedef {object} Context
 *
 * These are passed down to its children:
 * @property {boolean} visible By its `visibility`.
 * @property {string} clipped "away" if it is out of reach, or the `position` of an ancestor that leaves it no room.
 * @property {string} hand Its cursor, if that invites a click or a drag.
 * @property {number} delegated See `delegation` in clickables.js.
 * @property {Strike} struck
 * @property {boolean} [faded] It or an ancestor is fully transparent.
 * @property {boolean} [disabled]
 * @property {boolean} [named] Its text is a control's name or value, and so gets no line.
 * @property {boolean} [inControl]
 * @property {boolean} [inCanvas]
 * @property {boolean} [preformatted]
 * @property {boolean} [whole] It is clicked as a whole, so its parts are not guessed to be items.
 * @property {Fillers} [fillers] Of the row that it is in.
 *
 * These are its own:
 * @property {Element} [element]
 * @property {string} role Empty unless it is shown.
 * @property {boolean} [shown]
 * @property {Use} [use]
 * @property {boolean} [opens] Its content is walked.
 * @property {boolean} [flows] Its display is one of `FLOWING`.
 * @property {boolean} [isRow] It is a flex row.
 * @property {boolean} [scrollable]
 */

/** @type {Context} */
export const TOP = { visible: true, clipped: "", hand: "", delegated: Infinity, struck: "", role: "" };

/** @param {Element} element @param {CSSStyleDeclaration} style */
function isFadedOut(element, style) {
  if (style.opacity !== "0") return false;
  preventCaching();
  if (isAnimating(element)) return false;
  // Pages fade their sections in as these scroll into view.
  return style.transitionDuration === "0s" || boxOf(element).top < innerHeight;
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {string} clipped */
function escapesClipping(element, { position }, clipped) {
  if (position !== "absolute") return position === "fixed";
  return clipped === "static" || (clipped === "away" && isOnScreen(element));
}

/**
 * The start of an element's context, from its parent's.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {Context} up @returns {Context}
 */
function inherit(element, style, up) {
  // Spelled out, as a spread of `up` is slow on a path this hot.
  /** @type {Context} */
  const here = {
    visible: style.visibility === "visible",
    faded: up.faded || isFadedOut(element, style),
    hand: handOf(style),
    disabled: up.disabled || isAriaTrue(element, "Disabled"),
    clipped: up.clipped,
    named: up.named,
    inControl: up.inControl,
    inCanvas: up.inCanvas,
    preformatted: up.preformatted,
    delegated: up.delegated,
    whole: up.whole,
    struck: up.struck,
    fillers: up.fillers,
    element,
    opens: true,
    role: "",
  };
  if (here.clipped && escapesClipping(element, style, here.clipped)) here.clipped = "";
  return here;
}

/**
 * Of an element that clips its overflow: "shut" if it has no room for content, followed by "scrolls" if it scrolls.
 * It is one string because `measured` needs a primitive.
 * @param {Element} element
 */
function roomIn(element) {
  if (tagOf(element) === "body" && element.clientHeight !== innerHeight) return "";
  // Text for screen readers has a box of one pixel, and is listed unless it is hidden from them too.
  const least = Math.min(element.clientHeight, element.clientWidth);
  const isShut = least === 0 || (least === 1 && isAriaHidden(element));
  const { x, y } = scrolls(element);
  return (isShut ? "shut" : "") + (x || y ? "scrolls" : "");
}

/**
 * Whether its line follows from its own markup and style alone.
 * @param {Element} element @param {string} tag @param {Context} here
 */
function isCacheable(element, tag, here) {
  if (here.clipped || here.scrollable || has(element, "role") || has(element, "tabindex")) return false;
  if (!here.use) return here.role === "link" || !CONTROLS.has(here.role);
  // A word that can be clicked is named by itself, as a link is.
  const isClickable = here.use === "own" && here.hand === "pointer";
  return isClickable && TEXT_TAGS.has(tag) && !firstElementOf(element) && hasText(element);
}

export class Walk extends Outline {
  generators = generators();
  funnelOf = editors().funnelOf;
  modal = veiledModal();
  /** The parts of editors, which their editor's line already covers. @type {Set<Element>} */
  listed = new Set();
  /** How deep it is in the tree. */
  nesting = 0;
  deepest = DEEPEST;
  /** How many shadow roots and editors it is in. Nothing in those is cached. */
  enclosed = 0;
  /** This and `inlineText` are set by `withCache`. */
  caches = false;
  /** @type {InlineText | null} */
  inlineText = null;

  /** @param {Element} element @param {Context} here */
  children(element, here, flows = here.flows) {
    const shadow = shadowOf(element);
    if (shadow) observeRoot(shadow);
    const folded = isClosedDetails(element);
    const generates = this.generators.has(element);
    if (shadow || generates) preventCaching();
    if (shadow) this.enclosed++;
    if (generates) this.text(generatedWords(element, "::before"), here);
    const inlineText = flows && !(this.enclosed || folded || here.inControl) ? this.inlineText : null;
    if (++this.nesting > this.deepest) this.leaveOut();
    else if (inlineText?.holdsOnlyWords(element)) this.text(textOf(element), here);
    else {
      for (const node of childrenAsDrawn(element)) {
        if (isTextNode(node) && !folded) this.text(node.data, here);
        else if (!isElement(node) || (folded && tagOf(node) !== "summary")) continue;
        else if (inlineText?.isOnlyWords(node)) this.text(textOf(node), here);
        else this.visit(node, here);
      }
    }
    this.nesting--;
    if (shadow) this.enclosed--;
    if (generates) this.text(generatedWords(element, "::after"), here);
  }

  leaveOut() {
    preventCaching();
    this.flush();
    this.add("generic", "", null, 0, { states: [`not read: nested more than ${this.deepest} deep`] });
  }

  /**
   * Adds an element that only styles its words to the running text.
   * @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style @param {Context} up
   */
  inlineWords(element, tag, style, up) {
    const leaf = !firstElementOf(element) && !shadowOf(element) && !this.generators.has(element);
    const words = leaf || tag === "code" ? textOf(element) : "";
    const preformats = !up.preformatted && words.includes("\n") && style.whiteSpaceCollapse !== "collapse";
    const struck = this.strikeOf(element, tag, style, up);
    const here =
      preformats || struck !== up.struck ? { ...up, preformatted: up.preformatted || preformats, struck } : up;
    this.text(scriptMark(this.run, element, tag), here);
    if (leaf) this.text(words, here);
    else this.children(element, here, false);
  }

  /** @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style @param {Context} up */
  strikeOf(element, tag, style, up) {
    return !up.struck && !this.enclosed && this.inlineText?.isNeverStruck(element)
      ? ""
      : strikeOf(tag, style, up.struck);
  }

  /**
   * Whether it only styles its words. This asks the browser far less than `enter` does.
   * @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style @param {Context} up
   */
  isInlineWords(element, tag, style, up) {
    if (!TEXT_TAGS.has(tag) || !up.visible || up.clipped || element === this.subject) return false;
    if (noted.has(element) || this.hovers.has(element)) return false;
    if (attributeNamesOf(element).some((name) => MEANINGFUL_ATTRIBUTES.has(name))) return false;
    return style.visibility === "visible" && style.opacity !== "0" && handOf(style) === up.hand;
  }

  /**
   * Walks the content one level deeper, and returns its lines without adding them.
   * @param {Element} element @param {Context} here
   */
  inner(element, here) {
    const start = this.lines.length;
    this.depth++;
    if (here.opens) this.children(element, here);
    const lines = this.take(start);
    this.depth--;
    return lines;
  }

  /**
   * What is known of an element before its content is walked.
   * @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style @param {Context} up
   * @returns {Context}
   */
  enter(element, tag, style, up) {
    const here = inherit(element, style, up);
    const { display } = style;
    here.opens = !OPAQUE_TAGS.has(tag);
    here.struck = this.strikeOf(element, tag, style, up);
    if (!isInlineOrContents(display)) {
      const stays = !this.enclosed && this.inlineText?.staysInPlace(element);
      if (!here.clipped && !stays && tag !== "html" && !INPUT_TAGS.has(tag) && measured(isAway, element))
        here.clipped = "away";
      here.flows = FLOWING.has(display);
      here.isRow = display.endsWith("flex") && style.flexDirection === "row";
      if (here.opens) this.measure(element, tag, style, here);
    }
    here.shown =
      here.visible &&
      !here.clipped &&
      (INPUT_TAGS.has(tag) ? this.isUsable(element, style, here) : !(here.faded && style.pointerEvents === "none"));
    here.role = here.shown ? roleOf(element, tag) : "";
    if (element === this.modal && here.shown) {
      preventCaching();
      here.role ||= "dialog";
    }
    if (CONTROLS.has(here.role)) {
      // A list is a control, but its options may have no role, and then count as items.
      const lists = here.role === "listbox" || here.role === "combobox";
      return Object.assign(here, {
        inControl: true,
        named: false,
        inCanvas: tag === "canvas",
        delegated: lists ? 1 : Infinity,
        whole: true,
      });
    }
    here.use = here.shown && !this.reading ? useOf(element, tag, style, here, up, this.hovers) : "";
    here.delegated = delegation(element, here, up);
    if (here.use) {
      here.inControl ||= here.hand === "pointer";
      here.whole =
        here.use === "item" ||
        (here.use === "own" && (tag === "li" || tag === "tr" || /^(listitem|row|gridcell)$/.test(here.role)));
    }
    return here;
  }

  /** @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style @param {Context} here */
  measure(element, tag, style, here) {
    here.preformatted = style.whiteSpaceCollapse !== "collapse";
    here.opens = style.contentVisibility !== "hidden";
    if (style.overflow === "visible" || tag === "html") return;
    const room = measured(roomIn, element);
    if (room.startsWith("shut")) here.clipped ||= style.position;
    here.scrollable = room.endsWith("scrolls");
  }

  /**
   * An input that the pointer cannot hit is still used through its face.
   * @param {AnyElement} input @param {CSSStyleDeclaration} style @param {Context} here
   */
  isUsable(input, style, here) {
    const isIdle = here.faded ? input.type !== "file" : input.readOnly && !input.value && isAriaHidden(input);
    if (isBare(input)) return !(isIdle && isSpare(input)) || input === focused();
    if (isSpare(input)) return false;
    const face = faceOf(input);
    return face === input ? !here.faded && style.pointerEvents === "none" && !isAway(input, style) : isPainted(face);
  }

  /** @param {Element} element @param {Context} up */
  visit(element, up) {
    const tag = tagOf(element);
    if (!CACHEABLE_TAGS.has(tag)) preventCaching();
    if (UNREAD_TAGS.has(tag) || this.listed.has(element)) return;
    if (tag === "br") {
      this.run += "\n";
      return;
    }
    const style = styleOf(element);
    const { display } = style;
    if (display === "none") return;
    const isLeafOfControl = up.inControl && !firstElementOf(element) && !noted.has(element);
    if (isLeafOfControl && isLigature(textOf(element), element) && element !== this.subject) return;
    if (display === "inline" && this.isInlineWords(element, tag, style, up))
      return this.inlineWords(element, tag, style, up);
    if (hasAny(element) && ((!this.reading && isInert(element)) || isGutter(element))) return;
    const isPlainBlock = BLOCKS.has(tag) && isBlockLevel(display) && !(up.inControl || up.faded || up.clipped);
    // A row with fillers depends on other rows.
    const isCached =
      this.caches &&
      isPlainBlock &&
      !this.enclosed &&
      this.nesting < DEEPEST_CACHED &&
      !(tag === "tr" && fillersByRow().has(element));
    const fillers = up.fillers?.get(element);
    if (fillers) this.fill(fillers.before);
    const outer = this.layer;
    if (isBlockLevel(display) && this.floats(element, tag, style, up)) {
      this.flush();
      this.layer = { element, outer };
    }
    if (isCached) visitCached(this, element, up, () => this.open(element, tag, style, up));
    else this.open(element, tag, style, up);
    this.layer = outer;
    if (fillers) this.fill(fillers.after);
  }

  /**
   * Whether it is a box that may lie over the page, as a menu does.
   * @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style @param {Context} up
   */
  floats(element, tag, style, up) {
    if (up.inControl || TEXT_TAGS.has(tag) || OPAQUE_TAGS.has(tag)) return false;
    return (this.enclosed > 0 || !this.inlineText?.staysInPlace(element)) && isOutOfFlow(style.position);
  }

  /**
   * Adds the lines of an element that is more than inline text.
   * @param {Element} element @param {string} tag @param {CSSStyleDeclaration} style @param {Context} up
   */
  open(element, tag, style, up) {
    const { display } = style;
    const here = this.enter(element, tag, style, up);
    const { role, shown } = here;
    if (!isCacheable(element, tag, here)) preventCaching();
    if (tag === "div") measured(hasEditContext, element);
    if (role === "row") here.fillers = fillersByRow().get(element);
    if (role === "row" && here.fillers) preventCaching();
    if ((tag === "td" || tag === "th") && !here.visible && up.role === "row" && style.visibility === "hidden")
      return this.hiddenCell(element, here);

    const funnel = shown && this.funnelOf.get(element);
    if (funnel && !(here.faded && up.faded)) return this.editor(element, funnel, here);
    if (shown && (tag === "embed" || tag === "object" || tag === "iframe") && embedsDocument(element, tag))
      return this.embedded(element);
    if (tag === "img" && shown && !this.reading) {
      for (const area of areasOf(element)) this.control(area, "link", here, []);
    }
    if (tag === "label" && shown && !this.reading && this.label(element, here)) return;
    if (CONTROLS.has(role) && !(this.reading && role !== "iframe")) {
      if (standIn(element) || (role === "iframe" && (element.clientWidth < 2 || element.clientHeight < 2))) return;
      this.flush();
      return this.control(element, role, here, this.inner(element, here));
    }
    if (INPUT_TAGS.has(tag)) return;
    const usable = here.use || (shown && here.scrollable && !this.reading) || element === this.subject;
    if (usable || (role && !CONTROLS.has(role) && !here.faded)) {
      this.flush();
      const inner = role === "img" ? [] : this.inner(element, here);
      return usable ? this.usable(element, role, here, inner) : this.structure(element, role, inner);
    }

    const gap = isInlineOrContents(display) ? "" : " ";
    // A flex row makes a block of each styled word, yet they read as one line.
    const breaks = gap && !display.startsWith("inline") && !(up.isRow && TEXT_TAGS.has(tag) && !here.isRow);
    if (breaks) this.flush();
    else this.run += gap;
    if (here.opens) this.children(element, here);
    if (breaks) this.flush();
    else this.run += gap;
  }

  /**
   * A hidden cell keeps its column, and its content may be visible again.
   * @param {Element} cell @param {Context} here
   */
  hiddenCell(cell, here) {
    this.flush();
    this.structure(cell, "cell", this.inner(cell, here));
  }

  /**
   * A label's words are its control's name, so they get no line. Returns false if it is only text.
   * @param {AnyElement} label @param {Context} here
   */
  label(label, here) {
    const { control } = label;
    if (!control || label === this.subject) return false;
    const hidden = standIn(control) === label;
    const isListed =
      hidden ||
      (isShown(control) && (!matches(control, "input, select, textarea") || isBare(control) || !isSpare(control)));
    if (!isListed) return false;
    this.flush();
    if (hidden) this.control(control, roleOf(control), here, []);
    const named = !has(control, "aria-label") && !has(control, "aria-labelledby");
    this.children(label, {
      ...here,
      named: named && label.textContent.length <= LONGEST_NAME,
      inControl: true,
      delegated: Infinity,
    });
    this.flush();
    return true;
  }

  /**
   * An editor is one control with its text, then whatever else it has open, such as a search box or a message.
   * @param {Element} widget @param {Element} funnel @param {Context} here
   */
  editor(widget, funnel, here) {
    this.flush();
    if (this.reading) return this.addText(drawnText(funnel));
    const displays = displaysOf(widget);
    for (const part of [funnel, ...displays]) this.listed.add(part);
    preventCaching();
    this.enclosed++;
    const rest = this.inner(widget, { ...here, opens: true, named: displays[0] === widget, delegated: Infinity });
    this.enclosed--;
    /** @param {Line} line */
    const isTrim = (line) => !hasLetter(line.name) || line.role === "clickable" || line.role === "canvas";
    this.control(funnel, "textbox", here, without(rest, isTrim));
  }

  /** One that may be a PDF gets a ref, by which it is read. @param {Element} element */
  embedded(element) {
    this.flush();
    const id = mayBePdf(element) ? idOf(element) : 0;
    const name = nameOf(element, "") || squash(attr(element, "name") ?? "");
    this.add("document", clip(name, LONGEST_NAME), element, id, { states: [], url: shownAddress(element) });
  }
}
