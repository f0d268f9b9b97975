// The walk: one pass over the composed tree, giving a line for each thing that a person can read or use.
import {
  ELEMENT,
  TEXT,
  animationsOf,
  aria,
  attr,
  attributeNamesOf,
  boxOf,
  firstElementOf,
  focused,
  has,
  hasAny,
  isPainted,
  isShown,
  matches,
  scrolls,
  shadowOf,
  styleOf,
  tagOf,
  textOf,
  typeOf,
} from "../dom/dom.js";
import { clip, squash, wordSet } from "../dom/text.js";
import { observeRoot } from "../verify/mutations.js";
import { fillersByRow } from "./table_columns.js";
import { isLigature } from "../aria/fallback_names.js";
import { doubt, measured } from "./cache/dependencies.js";
import { displaysOf, editors, isGutter } from "../widgets/editors.js";
import { generatedWords, generators } from "../dom/generated_content.js";
import { hoverRules } from "../dom/hover_rules.js";
import { delegation, handOf, useOf } from "./clickables.js";
import { noted } from "../dom/probe_channel.js";
import { UNREAD_TAGS, nameOf, scriptMark } from "../aria/accessible_names.js";
import { isAway, isInert, isOnScreen } from "../dom/offscreen.js";
import { childrenAsDrawn } from "../dom/sibling_order.js";
import { LONGEST_NAME, Outline, without } from "./outline.js";
import { MEANINGFUL, TEXT_TAGS } from "./cache/inline_text.js";
import { BLOCKS, PROSE } from "./cache/text_blocks.js";
import { CONTROLS, roleOf, valueOf } from "../aria/roles.js";
import { strikeOf } from "./strikethrough.js";
import { areasOf, faceOf, isBare, isSpare, standIn } from "../widgets/widget_parts.js";

const LONGEST_ADDRESS = 2000;
// Much deeper, the walk would run out of stack.
const DEEPEST = 1000;
// Keeping a block takes more stack, and a copy of its lines for each block around it.
const DEEPEST_KEPT = 50;
const INPUT_TAGS = new Set(["input", "textarea", "select"]);
const OPAQUE_TAGS = new Set([...INPUT_TAGS, "iframe", "frame", "video", "audio", "img", "embed"]);
// What these hold stays inline, which it does not in a flexible row or a grid.
const FLOWING = wordSet("block flow-root list-item table-cell inline-block");

export const TOP = { visible: true, clipped: "", hand: "", delegated: Infinity, struck: "" };

function isFadedOut(element, style) {
  if (style.opacity !== "0") return false;
  doubt();
  if (animationsOf(element).some((animation) => animation.playState === "running")) return false;
  // Pages fade their sections in as these scroll into view.
  return style.transitionDuration === "0s" || boxOf(element).top < innerHeight;
}

/** What an element passes down to its children. */
function inherit(element, style, up) {
  // Spelled out, as a spread of `up` is slow on a path this hot.
  const here = {
    visible: style.visibility === "visible",
    faded: up.faded || isFadedOut(element, style),
    hand: handOf(style),
    disabled: up.disabled || aria(element, "Disabled") === "true",
    clipped: up.clipped,
    named: up.named,
    inControl: up.inControl,
    inCanvas: up.inCanvas,
    preformatted: up.preformatted,
    delegated: up.delegated,
    whole: up.whole,
    struck: up.struck,
    fillers: up.fillers,
    opens: true,
  };
  const position = here.clipped && style.position;
  if (
    position === "fixed" ||
    (position === "absolute" && (here.clipped === "static" || (here.clipped === "away" && isOnScreen(element))))
  ) {
    here.clipped = "";
  }
  return here;
}

/** The address of a document that the browser draws with a viewer of its own, if at all. */
function embeddedAddress(element, tag) {
  const address = tag === "object" ? element.data : element.src;
  const isPdf = /pdf/i.test(element.type ?? "") || /\.pdf(?:$|[?#])/i.test(address ?? "");
  return address && (isPdf || tag !== "iframe") && !/^image\//.test(element.type ?? "") ? address : "";
}

const hasEditContext = (element) => Boolean(element.editContext);

/** Of an element that cuts off what overflows it. */
function roomIn(element) {
  if (tagOf(element) === "body" && element.clientHeight !== innerHeight) return "";
  // What is kept for screen readers has a box of one pixel. Hidden from those too, it is for nobody.
  const least = Math.min(element.clientHeight, element.clientWidth);
  const { x, y } = scrolls(element);
  return `${least === 0 || (least === 1 && attr(element, "aria-hidden") === "true") ? "shut" : ""}${x || y ? "scrolls" : ""}`;
}

export class Walk extends Outline {
  /** `reading` leaves controls in the running text; `subject` gets a ref whatever it is. */
  constructor({ reading = false, subject = null }) {
    super(reading, subject);
    Object.assign(this, {
      generators: generators(),
      hovers: hoverRules().triggers,
      ...editors(),
      told: new Set(),
      nesting: 0,
      enclosed: 0,
      visitBlock: null,
      plain: null,
    });
  }

  children(element, here, flows = here.flows) {
    const shadow = shadowOf(element);
    if (shadow) observeRoot(shadow);
    const folded = element instanceof HTMLDetailsElement && !element.open;
    const generates = this.generators.has(element);
    if (shadow || generates) doubt();
    if (shadow) this.enclosed++;
    if (generates) this.text(generatedWords(element, "::before"), here);
    const plain = flows && !(this.enclosed || folded || here.inControl) ? this.plain : null;
    if (++this.nesting > DEEPEST) this.leaveOut();
    else if (plain?.holdsOnlyWords(element)) this.text(textOf(element), here);
    else {
      for (const node of childrenAsDrawn(element)) {
        const type = typeOf(node);
        if (type === TEXT && !folded) this.text(node.data, here);
        else if (type !== ELEMENT || (folded && tagOf(node) !== "summary")) continue;
        else if (plain?.isOnlyWords(node)) this.text(textOf(node), here);
        else this.visit(node, here);
      }
    }
    this.nesting--;
    if (shadow) this.enclosed--;
    if (generates) this.text(generatedWords(element, "::after"), here);
  }

  leaveOut() {
    doubt();
    this.flush();
    this.add("generic", "", null, 0, { states: [`not read: nested more than ${DEEPEST} deep`] });
  }

  mereText(element, tag, style, up) {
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

  strikeOf(element, tag, style, up) {
    return !up.struck && !this.enclosed && this.plain?.drawsNoLine(element) ? "" : strikeOf(tag, style, up.struck);
  }

  /** Whether it only styles its words, with few questions to the browser. */
  isMereText(element, tag, style, up) {
    if (!TEXT_TAGS.has(tag) || !up.visible || up.clipped || element === this.subject) return false;
    if (
      noted.has(element) ||
      this.hovers.has(element) ||
      attributeNamesOf(element).some((name) => MEANINGFUL.has(name))
    )
      return false;
    return style.visibility === "visible" && style.opacity !== "0" && handOf(style) === up.hand;
  }

  /** Walk what an element holds, one level deeper, and take those lines out. */
  inner(element, here) {
    const start = this.lines.length;
    this.depth++;
    if (here.opens) this.children(element, here);
    const lines = this.take(start);
    this.depth--;
    return lines;
  }

  /** What is known of an element before its content is walked. */
  enter(element, tag, style, up) {
    const here = inherit(element, style, up);
    const { display } = style;
    here.opens = !OPAQUE_TAGS.has(tag);
    here.struck = this.strikeOf(element, tag, style, up);
    if (display !== "inline" && display !== "contents") {
      const stays = !this.enclosed && this.plain?.staysInPlace(element);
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
    if (CONTROLS.has(here.role)) {
      // A list or a tree is a control, and its items may still have no role.
      const lists = here.role === "listbox" || here.role === "combobox";
      return Object.assign(here, {
        inControl: true,
        named: false,
        inCanvas: tag === "canvas",
        delegated: lists ? 1 : Infinity,
        whole: true,
      });
    }
    here.use = here.shown && !this.reading ? useOf(element, tag, here.role, style, here, up, this.hovers) : "";
    here.delegated = delegation(element, here.use, here, up);
    if (here.use) {
      here.inControl ||= here.hand === "pointer";
      here.whole =
        here.use === "item" ||
        (here.use === "own" && (tag === "li" || tag === "tr" || /^(listitem|row|gridcell)$/.test(here.role)));
    }
    return here;
  }

  measure(element, tag, style, here) {
    here.preformatted = style.whiteSpaceCollapse !== "collapse";
    here.opens = style.contentVisibility !== "hidden";
    if (style.overflow === "visible" || tag === "html") return;
    const room = measured(roomIn, element);
    if (room.startsWith("shut")) here.clipped ||= style.position;
    here.scrollable = room.endsWith("scrolls");
  }

  /** An input that the pointer cannot find is still used through its face. */
  isUsable(input, style, here) {
    const isIdle = here.faded
      ? input.type !== "file"
      : input.readOnly && !input.value && attr(input, "aria-hidden") === "true";
    if (isBare(input)) return !(isIdle && isSpare(input)) || input === focused();
    if (isSpare(input)) return false;
    const face = faceOf(input);
    return face === input ? !here.faded && style.pointerEvents === "none" && !isAway(input, style) : isPainted(face);
  }

  visit(element, up) {
    const tag = tagOf(element);
    if (!PROSE.has(tag)) doubt();
    if (UNREAD_TAGS.has(tag) || this.told.has(element)) return;
    if (tag === "br") {
      this.run += "\n";
      return;
    }
    const style = styleOf(element);
    const { display } = style;
    if (display === "none") return;
    if (
      up.inControl &&
      !firstElementOf(element) &&
      !noted.has(element) &&
      isLigature(textOf(element), element) &&
      element !== this.subject
    )
      return;
    if (display === "inline" && this.isMereText(element, tag, style, up)) return this.mereText(element, tag, style, up);
    if (hasAny(element) && ((!this.reading && isInert(element)) || isGutter(element))) return;
    const isPlainBlock =
      BLOCKS.has(tag) &&
      !display.startsWith("inline") &&
      display !== "contents" &&
      !(up.inControl || up.faded || up.clipped);
    // The columns of such a row follow from other rows.
    const isKept =
      this.visitBlock &&
      isPlainBlock &&
      !this.enclosed &&
      this.nesting < DEEPEST_KEPT &&
      !(tag === "tr" && fillersByRow().has(element));
    const fillers = up.fillers?.get(element);
    if (fillers) this.fill(fillers.before);
    if (isKept) this.visitBlock(element, up, () => this.open(element, tag, style, up));
    else this.open(element, tag, style, up);
    if (fillers) this.fill(fillers.after);
  }

  open(element, tag, style, up) {
    const { display } = style;
    const here = this.enter(element, tag, style, up);
    const { role, shown } = here;
    // A word that can be clicked is named by itself, as a link is.
    const isWord =
      here.use === "own" &&
      here.hand === "pointer" &&
      TEXT_TAGS.has(tag) &&
      !firstElementOf(element) &&
      /\S/.test(textOf(element));
    if (
      (here.use && !isWord) ||
      here.clipped ||
      here.scrollable ||
      has(element, "role") ||
      has(element, "tabindex") ||
      (CONTROLS.has(role) && role !== "link")
    )
      doubt();
    if (tag === "div") measured(hasEditContext, element);
    if (role === "row") here.fillers = fillersByRow().get(element);
    if (role === "row" && here.fillers) doubt();
    if ((tag === "td" || tag === "th") && !here.visible && up.role === "row" && style.visibility === "hidden")
      return this.hiddenCell(element, here);

    if (shown && this.funnelOf.has(element) && !(here.faded && up.faded))
      return this.editor(this.funnelOf.get(element), here);
    const address = shown && (tag === "embed" || tag === "object" || tag === "iframe") && embeddedAddress(element, tag);
    if (address) return this.embedded(element, address);
    for (const area of tag === "img" && shown && !this.reading ? areasOf(element) : [])
      this.control(area, "link", here, []);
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

    const gap = display === "inline" || display === "contents" ? "" : " ";
    // A flexible row makes a block of each word that is styled.
    const breaks = gap && !display.startsWith("inline") && !(up.isRow && TEXT_TAGS.has(tag) && !here.isRow);
    if (breaks) this.flush();
    else this.run += gap;
    if (here.opens) this.children(element, here);
    if (breaks) this.flush();
    else this.run += gap;
  }

  /** It keeps its place, and what it holds may be visible again. */
  hiddenCell(cell, here) {
    this.flush();
    this.structure(cell, "cell", this.inner(cell, here));
  }

  /** A label's words are its control's name, so they are not said twice. */
  label(label, here) {
    const { control } = label;
    if (!control || label === this.subject) return false;
    const hidden = standIn(control) === label;
    if (
      !hidden &&
      !(isShown(control) && (!matches(control, "input, select, textarea") || isBare(control) || !isSpare(control)))
    )
      return false;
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

  /** An editor is one control with its text, then whatever else it has open, such as a search box or a message. */
  editor(funnel, here) {
    const widget = this.widgetOf.get(funnel);
    this.flush();
    if (this.reading) return this.preformatted(valueOf(funnel));
    const displays = displaysOf(widget);
    for (const part of [funnel, ...displays]) this.told.add(part);
    doubt();
    this.enclosed++;
    const rest = this.inner(widget, { ...here, opens: true, named: displays[0] === widget, delegated: Infinity });
    this.enclosed--;
    const isTrim = (line) => !/\p{L}/u.test(line.name) || line.role === "clickable" || line.role === "canvas";
    this.control(funnel, "textbox", here, without(rest, isTrim));
  }

  embedded(element, address) {
    this.flush();
    const shown = address.startsWith("data:") ? "data:" : clip(address, LONGEST_ADDRESS);
    this.add("document", clip(nameOf(element, "") || squash(attr(element, "name") ?? ""), LONGEST_NAME), element, 0, {
      states: [],
      url: shown,
    });
  }
}
