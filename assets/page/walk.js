// The walk: one pass over the composed tree, giving a line for each thing that a person can read or use.
import {
  ELEMENT, TEXT, animationsOf, attr, boxOf, clip, eachChild, firstElementOf, has, hasAny, idOf, isRendered,
  isShown, matches, parentOf, quoted, rootOf, shadowOf, squash, styleOf, tagOf, textOf, typeOf,
} from "./dom.js";
import { generatedWords, generators } from "./generated.js";
import { listening } from "./link.js";
import { UNREAD_TAGS, labelsOf, nameOf, scriptMark } from "./names.js";
import { observeRoot } from "./changes.js";
import { CELLS, CHECKABLE, CONTROLS, GROUPS, isDisabled, isEditor, roleOf, statesOf, valueOf } from "./roles.js";

const LONGEST_NAME = 200;
const LONGEST_TEXT = 1500;
const LONGEST_NUMBER = 50;
const LISTED_OPTIONS = 40;
const LARGEST_CLICKABLE = 12;
const SEPARATORS = /^[\s,.;|·•()]*$/;
const OPAQUE_TAGS = new Set(["input", "textarea", "select", "iframe", "frame", "video", "audio", "img"]);
const NAMED_ONLY = new Set(["region", "form", "group", "figure"]);
const HANDLERS = ["onclick", "ondblclick", "onmousedown", "onmouseup", "onpointerdown", "onpointerup"];
const TEXT_TAGS = new Set("span code em strong b i u s small sub sup abbr cite kbd mark var time".split(" "));
const MEANINGFUL = new Set([...HANDLERS, "role", "contenteditable", "aria-disabled", "draggable", "tabindex"]);

export const hasListener = (element) =>
  listening.has(element) || (hasAny(element) && HANDLERS.some((name) => has(element, name)));

export function scrolls(element, style = getComputedStyle(element)) {
  const along = (overflow, extent, view) => (overflow === "auto" || overflow === "scroll") && extent > view + 1;
  return {
    x: along(style.overflowX, element.scrollWidth, element.clientWidth),
    y: along(style.overflowY, element.scrollHeight, element.clientHeight),
  };
}

function areasOf(image) {
  const maps = image.useMap ? [...rootOf(image).querySelectorAll("map")] : [];
  return [...(maps.find((map) => `#${map.name}` === image.useMap)?.querySelectorAll("area[href]") ?? [])];
}

/** The label or picture through which a person works a control that is not drawn itself. */
export function standIn(control) {
  if (control instanceof HTMLAreaElement) return [...document.images].find((image) => areasOf(image).includes(control)) ?? null;
  if (!(control instanceof HTMLInputElement) || !["checkbox", "radio", "file"].includes(control.type)) return null;
  const box = boxOf(control);
  const drawn = isRendered(control) && box.width > 2 && box.height > 2 && box.right + scrollX > 0;
  return drawn ? null : (labelsOf(control).find(isShown) ?? null);
}

function isFadedOut(element, style) {
  if (style.opacity !== "0" || animationsOf(element).some((animation) => animation.playState === "running")) return false;
  // Pages fade their sections in as these scroll into view.
  return style.transitionDuration === "0s" || boxOf(element).top < innerHeight;
}

/** What an element passes down to its children. */
function inherit(element, style, up) {
  // Spelled out, as a spread of `up` is slow on a path this hot.
  const here = {
    visible: style.visibility === "visible",
    faded: up.faded || isFadedOut(element, style),
    pointer: style.cursor === "pointer",
    disabled: up.disabled || attr(element, "aria-disabled") === "true",
    clipped: up.clipped,
    named: up.named,
    inControl: up.inControl,
    preformatted: up.preformatted,
    opens: true,
  };
  if (here.clipped && (style.position === "fixed" || (style.position === "absolute" && here.clipped === "static"))) {
    here.clipped = "";
  }
  return here;
}

class Walk {
  /** `reading` leaves controls in the running text; `subject` gets a ref whatever it is. */
  constructor({ reading = false, subject = null }) {
    Object.assign(this, { reading, subject, lines: [], run: "", keepsBreaks: false, depth: 0, generators: generators() });
  }

  add(role, name, element, id = 0, tail = "") {
    const line = { depth: this.depth, role, name, element, id, tail };
    this.lines.push(line);
    return line;
  }

  flush() {
    if (!/\S/.test(this.run)) {
      this.run = "";
      this.keepsBreaks = false;
      return;
    }
    let text = this.keepsBreaks ? this.run.replace(/^\n+|\s+$/g, "") : squash(this.run);
    this.run = "";
    this.keepsBreaks = false;
    if (!this.reading && text.length < 4 && SEPARATORS.test(text)) return;
    while (text) {
      let end = text.length <= LONGEST_TEXT ? text.length : text.lastIndexOf(" ", LONGEST_TEXT);
      // A number in groups stays on one line, or it could not be masked.
      while (end < text.length && end > LONGEST_TEXT - LONGEST_NUMBER && /\d/.test(text[end - 1])) end = text.lastIndexOf(" ", end - 1);
      if (end <= 0) end = LONGEST_TEXT - (text.codePointAt(LONGEST_TEXT - 1) > 0xffff ? 1 : 0);
      this.add("", text.slice(0, end), null);
      text = text.slice(text[end] === " " ? end + 1 : end);
    }
  }

  children(element, here) {
    const shadow = shadowOf(element);
    if (shadow) observeRoot(shadow);
    const folded = element instanceof HTMLDetailsElement && !element.open;
    const generates = this.generators.has(element);
    if (generates) this.text(generatedWords(element, "::before"), here);
    eachChild(element, (node) => {
      const type = typeOf(node);
      if (type === TEXT && !folded) this.text(node.data, here);
      else if (type === ELEMENT && (!folded || tagOf(node) === "summary")) this.visit(node, here);
    });
    if (generates) this.text(generatedWords(element, "::after"), here);
  }

  text(words, here) {
    if (!words || !here.visible || here.faded || here.clipped || here.named) return;
    this.run += words;
    this.keepsBreaks ||= here.preformatted;
  }

  mereText(element, tag, style, up) {
    const leaf = !firstElementOf(element) && !shadowOf(element) && !this.generators.has(element);
    const words = leaf || tag === "code" ? textOf(element) : "";
    const preformats = !up.preformatted && words.includes("\n") && style.whiteSpaceCollapse !== "collapse";
    const here = preformats ? { ...up, preformatted: true } : up;
    this.text(scriptMark(this.run, element, tag), here);
    if (leaf) this.text(words, here);
    else this.children(element, here);
  }

  /** Walk what an element holds, one level deeper, and take those lines out. */
  inner(element, here) {
    const start = this.lines.length;
    this.depth++;
    if (here.opens) this.children(element, here);
    this.flush();
    this.depth--;
    return this.lines.splice(start);
  }

  put(lines, shift = 0) {
    for (const line of lines) {
      line.depth += shift;
      this.lines.push(line);
    }
  }

  visit(element, up) {
    const tag = tagOf(element);
    if (UNREAD_TAGS.has(tag)) return;
    if (tag === "br") {
      this.run += "\n";
      return;
    }
    const style = styleOf(element);
    const { display } = style;
    if (display === "none") return;
    if (display === "inline" && this.isMereText(element, tag, style, up)) return this.mereText(element, tag, style, up);
    const here = inherit(element, style, up);
    const inline = display === "inline" || display === "contents";
    let scrollable = false;
    here.opens = !OPAQUE_TAGS.has(tag);
    if (!inline && here.opens) {
      here.preformatted = style.whiteSpaceCollapse !== "collapse";
      here.opens = style.contentVisibility !== "hidden";
      if (style.overflow !== "visible" && tag !== "html" && (tag !== "body" || element.clientHeight === innerHeight)) {
        if (element.clientHeight === 0 || element.clientWidth === 0) here.clipped = style.position;
        const { x, y } = scrolls(element, style);
        scrollable = x || y;
      }
    }
    const shown = here.visible && !here.clipped && !(here.faded && style.pointerEvents === "none");
    const role = shown ? roleOf(element, tag) : "";

    for (const area of tag === "img" && shown && !this.reading ? areasOf(element) : []) this.control(area, "link", here, true);
    if (tag === "label" && shown && !this.reading && this.label(element, here)) return;
    if (CONTROLS.has(role) && !(this.reading && role !== "iframe")) return this.control(element, role, here);
    if (this.reading && (tag === "input" || tag === "textarea" || tag === "select")) return;
    const usable = shown && !this.reading && (scrollable || this.seemsClickable(element, tag, here, up));
    if (usable || element === this.subject) return this.usable(element, role, here, scrollable);
    if (role && !CONTROLS.has(role) && !here.faded) return this.structure(element, role, here);

    const gap = inline ? "" : " ";
    const breaks = !inline && !display.startsWith("inline");
    if (breaks) this.flush();
    else this.run += gap;
    if (here.opens) this.children(element, here);
    if (breaks) this.flush();
    else this.run += gap;
  }

  /** Most elements of a long page only style their words. This tells so with few questions to the browser. */
  isMereText(element, tag, style, up) {
    if (!TEXT_TAGS.has(tag) || !up.visible || up.clipped || element === this.subject || listening.has(element)) return false;
    if (element.getAttributeNames().some((name) => MEANINGFUL.has(name))) return false;
    return style.visibility === "visible" && style.opacity !== "0" && (style.cursor === "pointer") === up.pointer;
  }

  seemsClickable(element, tag, here, up) {
    if (tag === "html" || tag === "body" || here.faded) return false;
    if (here.pointer && !up.pointer && !up.inControl) return true;
    if (hasListener(element)) return true;
    if (tag === "li" || tag === "tr") {
      // A list often has one listener for all its items.
      const list = parentOf(element);
      const delegated = hasListener(list) || (tag === "tr" && hasListener(parentOf(list)));
      if (delegated && !element.querySelector("a[href], button, input, select, textarea")) return true;
    }
    return hasAny(element) && (attr(element, "draggable") === "true" || attr(element, "tabindex") === "0");
  }

  /** A label's words are its control's name, so they are not said twice. */
  label(label, here) {
    const { control } = label;
    if (!control || label === this.subject) return false;
    const hidden = standIn(control) === label;
    if (!hidden && !isShown(control)) return false;
    this.flush();
    if (hidden) this.control(control, roleOf(control), { ...here, opens: false }, true);
    const named = !has(control, "aria-label") && !has(control, "aria-labelledby");
    this.children(label, { ...here, named: named && label.textContent.length <= LONGEST_NAME, inControl: true });
    this.flush();
    return true;
  }

  control(element, role, here, throughLabel = false) {
    if (!throughLabel && standIn(element)) return;
    if (role === "iframe" && (element.clientWidth < 2 || element.clientHeight < 2)) return;
    this.flush();
    const name = clip(nameOf(element, role), LONGEST_NAME);
    const line = this.add(role, name, element, idOf(element), statesOf(element, role, here.disabled));
    if (element instanceof HTMLSelectElement) return this.options(element);
    const said = `${name} ${(isEditor(element) || role === "textbox" ? valueOf(element, role) : null) ?? ""}`;
    const inner = this.inner(element, { ...here, inControl: true, named: false });
    const isOwnFace = (part) => part.role === "clickable" && part.name === name;
    const rest = inner.filter((part) => (part.id && !isOwnFace(part)) || !(squash(said).includes(part.name) && !part.tail.includes('"')));
    this.put(rest);
    if (!name && !rest.length && role !== "iframe") this.hint(line);
  }

  /** With no name to go by, the author's own word for the element is better than nothing. */
  hint(line) {
    const hint = ["name", "id", "class"].map((name) => attr(line.element, name)).find(Boolean);
    if (hint) line.tail += ` hint=${quoted(clip(squash(hint), 40))}`;
  }

  options(select) {
    const labels = [...select.options].filter((option) => !option.hidden).map((option) => squash(option.label));
    const listed = select === this.subject ? labels : labels.slice(0, LISTED_OPTIONS);
    for (let start = 0; start < listed.length; start += LISTED_OPTIONS) {
      const part = listed.slice(start, start + LISTED_OPTIONS).map((label) => quoted(clip(label, LONGEST_NAME)));
      const more = labels.length > listed.length ? ` [${labels.length - listed.length} more in a snapshot of its ref]` : "";
      this.add("options", "", null, 0, ` ${part.join(" ")}${more}`).depth++;
    }
  }

  /** No control by its role, yet it scrolls or answers the pointer. */
  usable(element, role, here, scrollable) {
    this.flush();
    const forced = element === this.subject;
    const inner = this.inner(element, { ...here, inControl: here.inControl || here.pointer });
    const controls = inner.filter((line) => line.id).length;
    const delegates = inner.length > LARGEST_CLICKABLE ? !here.pointer : controls && controls === inner.length;
    if (!forced && !scrollable && (delegates || (!inner.length && !isShown(element)))) {
      return role ? this.group(element, role, inner) : this.put(inner, -1);
    }
    let name = nameOf(element, "");
    const text = inner.map((line) => line.name).join(" ");
    const plain = !scrollable && text.length <= LONGEST_NAME && inner.every((line) => !line.id && !line.tail);
    const absorbed = plain && (!name || name === text);
    if (absorbed) name = text;
    const kind = role || (scrollable ? "region" : this.kindOf(element, here));
    const tail = (scrollable ? " [scrollable]" : "") + statesOf(element, kind, here.disabled);
    const line = this.add(kind, clip(name, LONGEST_NAME), element, idOf(element), tail);
    if (!absorbed) this.put(inner);
    if (!name && !inner.length) this.hint(line);
  }

  kindOf(element, here) {
    const usable = here.pointer || hasListener(element) || has(element, "tabindex") || has(element, "draggable");
    return usable ? "clickable" : "generic";
  }

  structure(element, role, here) {
    this.flush();
    const inner = role === "img" ? [] : this.inner(element, here);
    if (GROUPS.has(role)) return this.group(element, role, inner);
    const name = nameOf(element, role);
    if (role === "heading") {
      const level = parseInt(attr(element, "aria-level") ?? tagOf(element)[1], 10) || 2;
      if (name) this.add(role, clip(name, LONGEST_NAME), element, 0, ` [level=${level}]`);
      this.put(inner.filter((line) => line.id || !clip(name, LONGEST_NAME).includes(line.name)));
    } else if (name || role !== "img") {
      this.add(role, clip(name, LONGEST_TEXT), element, 0, statesOf(element, role, false));
    }
  }

  group(element, role, inner) {
    const name = hasAny(element) || role === "table" || NAMED_ONLY.has(role) ? nameOf(element, role) : "";
    if (name && inner[0] && !inner[0].role && inner[0].name === name) inner.shift();
    const tops = inner.filter((line) => line.depth === this.depth + 1);
    let tail = attr(element, "aria-selected") === "true" ? " [selected]" : "";
    if (attr(element, "aria-busy") === "true") tail += " [busy]";
    if (isModal(element)) tail += " [modal]";
    if (role === "row" && inner.length && inner.every((line) => CELLS.has(line.role))) {
      const header = inner.every((line) => line.role === "columnheader") ? " [header]" : "";
      const cells = inner.map((line) => (this.reading ? line.name : quoted(line.name))).join(" | ");
      if (cells.length <= LONGEST_TEXT) {
        if (this.reading) return void this.add(role, cells, element);
        return void this.add(role, "", element, 0, `${header}${tail} ${cells}`);
      }
    }
    const lone = inner.length === 1 && !inner[0].role;
    if (lone && !name && (CELLS.has(role) || ["listitem", "alert", "status"].includes(role))) {
      return void this.add(role, inner[0].name, element, 0, tail);
    }
    const wrapsOne = (role === "listitem" || CELLS.has(role)) && tops.length === 1 && !this.reading;
    if (!name && !tail && (NAMED_ONLY.has(role) || wrapsOne)) return this.put(inner, -1);
    if (!inner.length && !name && !CELLS.has(role)) return;
    this.add(role, clip(name || (role === "listitem" && !this.reading ? takeWords(inner) : ""), LONGEST_NAME), element, 0, tail);
    this.put(inner);
  }
}

/** An item of a to-do list or the like is named by its one run of text, which may follow its checkbox. */
function takeWords(inner) {
  const at = CHECKABLE.has(inner[0].role) ? 1 : 0;
  const words = inner[at];
  const names = words && !words.role && words.name.length <= LONGEST_NAME && words.depth === inner[0].depth;
  return names && inner.every((line) => line === words || line.id) ? inner.splice(at, 1)[0].name : "";
}

const MODALS = "dialog:modal, [aria-modal=true]";
const isModal = (element) => hasAny(element) && matches(element, MODALS);

function contextOf(element) {
  const parent = parentOf(element);
  const pointer = Boolean(parent) && getComputedStyle(parent).cursor === "pointer";
  return { pointer, disabled: Boolean(parent) && isDisabled(parent), clipped: "" };
}

/** The lines of one element, its own first. */
export function linesOf(element, reading = false) {
  const walk = new Walk({ reading, subject: reading ? null : element });
  if (standIn(element)) walk.control(element, roleOf(element), contextOf(element), true);
  else if (isRendered(element) || isShown(element)) walk.visit(element, contextOf(element));
  walk.flush();
  return walk.lines;
}

/** The line of any element, drawn or not. */
export function lineOf(element) {
  const own = linesOf(element).find((line) => line.element === element && line.id);
  if (own) return own;
  const role = roleOf(element) || "generic";
  return { depth: 0, role, name: clip(nameOf(element, role), LONGEST_NAME), element, id: idOf(element), tail: " [hidden]" };
}

export function pageLines(reading = false) {
  const top = document.documentElement;
  if (!top) return [];
  const walk = new Walk({ reading });
  walk.visit(top, contextOf(top));
  walk.flush();
  const { lines } = walk;
  const start = lines.findLastIndex((line) => line.element && isModal(line.element));
  if (start < 0) return lines;
  const { depth } = lines[start];
  const after = lines.findIndex((line, index) => index > start && line.depth <= depth);
  const modal = lines.splice(start, (after < 0 ? lines.length : after) - start);
  return modal.map((line) => ({ ...line, depth: line.depth - depth })).concat(lines);
}
