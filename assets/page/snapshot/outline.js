// Makes the lines of a walk: what gets a line and a ref, what names it, and what is merged into another line.
// Throughout, `inner` is the lines of an element's content, which have not been added yet.
import {
  attr,
  boxOf,
  hasAny,
  hears,
  isAriaTrue,
  isShown,
  nearestMatching,
  previousElementOf,
  styleOf,
  tagOf,
  textOf,
} from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { clip, hasLetter, hasLetterOrDigit, hasTwoLetters, squash, startOf, wordSet } from "../dom/text.js";
import { preventCaching } from "./cache/dependencies.js";
import { hoverRules } from "../dom/hover_rules.js";
import { isModal } from "../dom/modals.js";
import { concealed } from "../secrets/conceal.js";
import { columnTitleOf, guessedName, hasIcon, hintFor, tickOf, tipOf } from "../aria/fallback_names.js";
import { NO_DETAILS, hasDetails, hasRef, hasState, hasWords, statesAmong } from "./line_details.js";
import { isEditor, isFunnel } from "../widgets/editors.js";
import { hasItemSigns } from "./clickables.js";
import { nameOf } from "../aria/accessible_names.js";
import { HOVER } from "../probe/node_flags.js";
import { CELLS, CHECKABLE, CONTROLS, FIELDS, GROUPS, detailsOf, valueOf } from "../aria/roles.js";
import { rowAsText } from "./table_rows.js";
import { isMarked, mark, markedOf, struck, unmarked } from "./strikethrough.js";
import { isBare } from "../widgets/widget_parts.js";
/** @import { Details, ElementLine, Layer, Line } from "./line_details.js" */
/** @import { Context } from "./walk.js" */

export const LONGEST_NAME = 200;
const LONGEST_TEXT = 1500;
const LONGEST_NUMBER = 50;
const LISTED_OPTIONS = 40;
const LARGEST_CLICKABLE = 12;
// An editor's text of more lines than this is listed below it, line by line, so that a diff shows only what changed.
const MOST_VALUE_LINES = 5;
const SMALLEST_BOARD = 150;
const SEPARATORS = /^[\s,.;|·•()/]*$/;
// These get a line only if they have a name.
const NAMED_ONLY = new Set(["region", "form", "group", "figure"]);
// A listener on one of these is for its content or for the keyboard, so it does not make it clickable.
const HOLDERS = wordSet(`banner navigation main complementary contentinfo search form region dialog alertdialog group
  radiogroup list table grid treegrid tablist tabpanel menu menubar toolbar tree`);
const LONGEST_GUESS = 100;
const TICKABLE = new Set(["link", "menuitem", "option", "clickable", "listitem"]);

/**
 * The elements that have had a ref for answering the pointer, though they have no control's role.
 * @type {WeakSet<Element>}
 */
export const pointable = new WeakSet();

/** A cell keeps its words, or the later ones would seem to stand in its column. @param {Element | null} [element] */
const cellOf = (element) => nearestMatching(element, "td, th");

/** @param {Line} line */
const isText = (line) => !line.role;
/** @param {Line[]} inner */
const isRowOfCells = (inner) => inner.length > 0 && inner.every((line) => CELLS.has(line.role) && !hasRef(line));

/** @param {Line[]} lines */
const markedWords = (lines) => lines.map(markedOf).join(" ");

/** Gives a row's line the marks of the cells that it lists. @param {Line} line @param {Line[]} cells */
function withCellMarks(line, cells) {
  if (cells.some(isMarked)) line.markedCells = cells.map(markedOf);
  return line;
}

/**
 * Whether `line` can stand for `part`. A name such as an `aria-label` cannot show that words are struck.
 * @param {Line | null} line @param {Line} part
 */
const isSaidBy = (line, part) => !isMarked(part) || (line !== null && isMarked(line));

/** A person finds an empty element only by what it paints, or by the cursor. @param {Element} element */
function leavesAMark(element) {
  const { backgroundColor, backgroundImage, borderWidth, outlineStyle, cursor } = styleOf(element);
  const isClear =
    backgroundColor === "rgba(0, 0, 0, 0)" &&
    backgroundImage === "none" &&
    borderWidth === "0px" &&
    outlineStyle === "none";
  return !isClear || !/^(?:auto|default)$/.test(cursor) || element instanceof SVGElement || hasIcon(element);
}

/**
 * A drawing or a map, on which things are dropped and which is dragged about.
 * @param {Element} element @param {Context} here
 */
const isBoard = (element, here) =>
  (tagOf(element) === "svg" || (here.hand === "grab" && attr(element, "draggable") !== "true")) &&
  Math.min(boxOf(element).width, boxOf(element).height) >= SMALLEST_BOARD;

/** The lines that do not lie within a line that has a ref. @param {Line[]} inner */
function outsideRefs(inner) {
  let inside = Infinity;
  return inner.filter((line) => {
    if (line.depth <= inside) inside = hasRef(line) ? line.depth : Infinity;
    return inside === Infinity;
  });
}

/**
 * Drops lines. What a dropped line held moves up into its place.
 * @param {Line[]} lines @param {(line: Line) => unknown} isDropped
 */
export function without(lines, isDropped) {
  /** The depths of the dropped lines that hold the current one. @type {number[]} */
  const dropped = [];
  return lines.filter((line) => {
    while (dropped.length && dropped[dropped.length - 1] >= line.depth) dropped.pop();
    if (isDropped(line)) {
      dropped.push(line.depth);
      return false;
    }
    line.depth -= dropped.length;
    return true;
  });
}

/**
 * Whether a ref within a control is only a part of how that control is drawn.
 * @param {ElementLine} part @param {Line} control
 * @param {boolean} isWorded The control has words besides guessed names.
 */
function isOwnFace(part, control, isWorded) {
  if (hasState(part, "scrollable") || !isSaidBy(control, part)) return false;
  if (CONTROLS.has(part.role)) {
    if (CHECKABLE.has(control.role)) return CHECKABLE.has(part.role);
    return part.role === "button" && part.name === control.name;
  }
  if (!part.name || part.name === control.name || part.role === "heading" || (part.guessed && !isWorded)) return true;
  const words = squash(textOf(part.element));
  if (words !== "" && words === control.name) return true;
  return hasTwoLetters(words) && control.name.includes(words) && hears(part.element, HOVER);
}

/**
 * Whether an element with no content is a thing to use.
 * @param {Element} element @param {string} role @param {Context} here
 */
function earnsRefWhenEmpty(element, role, here) {
  // It only draws the hidden input before it.
  const input = previousElementOf(element);
  if (input instanceof HTMLInputElement && !isBare(input)) return false;
  const isDecoration = /^(?:none|presentation|separator)$/.test(attr(element, "role") ?? "");
  if (!isShown(element) || (isDecoration && !hears(element) && !here.hand)) return false;
  if (here.use === "own" && (here.hand || leavesAMark(element))) return true;
  if (nameOf(element, "") || guessedName(element, "")) return true;
  return role === "gridcell" && hasItemSigns(element, styleOf(element));
}

/**
 * The line that best names an element with several: the text after its checkbox, or else the first real name.
 * @param {Line[]} inner @param {string} role
 */
function namerAmong(inner, role) {
  const all = inner.filter((line) => line.name && !line.filler);
  // In a table the first checkbox is "Select row" or the like, whatever the row holds.
  const selects = role === "row" && CHECKABLE.has(all[0]?.role) && all.some((line) => CELLS.has(line.role));
  const named = selects ? all.slice(1) : all;
  const label = named.find((line) => isText(line) && hasTwoLetters(line.name) && named[0].labelled);
  const real = named.filter((line) => !line.guessed);
  // A star or an arrow at the start of a row says nothing of it.
  const worded = real.filter((line) => hasLetterOrDigit(line.name));
  return label ?? worded.at(0) ?? real.at(0) ?? named.at(0);
}

export class Outline {
  /** @type {Line[]} */
  lines = [];
  depth = 0;
  /** The running text that has no line yet. `flush` gives it one. */
  run = "";
  keepsBreaks = false;
  hasStruck = false;
  /** The element that the running text begins in. @type {Element | undefined} */
  holder = undefined;
  /** @type {Layer | undefined} */
  layer = undefined;
  hovers = hoverRules().triggers;

  /**
   * `reading` leaves controls in the running text; `subject` gets a ref whatever it is.
   * @param {{ reading: boolean, subject?: Element | null }} options
   */
  constructor({ reading, subject = null }) {
    this.reading = reading;
    this.subject = subject;
  }

  /** @param {string} role @param {string} name @param {Element | null} element @returns {Line} */
  add(role, name, element, id = 0, details = NO_DETAILS) {
    const line = { depth: this.depth, role, name, element, id, details, layer: this.layer };
    this.lines.push(line);
    return line;
  }

  /** Takes out the lines from `start` on, but for those that have become a name. */
  take(start = 0) {
    this.flush();
    return this.lines.splice(start).filter((line) => !line.taken);
  }

  /** @param {Line[]} lines */
  put(lines, shift = 0) {
    for (const line of lines) {
      line.depth += shift;
      this.lines.push(line);
    }
  }

  /** @param {string} words @param {Context} here */
  text(words, here) {
    if (!words || !here.visible || here.faded || here.clipped || here.named) return;
    if (!this.holder && /\S/.test(words)) this.holder = here.element;
    this.run += here.struck ? struck(words) : words;
    this.hasStruck ||= Boolean(here.struck);
    this.keepsBreaks ||= here.preformatted === true;
  }

  /** Adds fillers: see table_columns.js. @param {string[]} marks */
  fill(marks) {
    this.flush();
    for (const sign of marks) this.add("cell", sign, null).filler = true;
  }

  /** @returns {void} */
  flush() {
    // Icon fonts draw from the private-use area, which reads as nothing.
    const run = this.run.replace(/[\ue000-\uf8ff]/g, "");
    const { keepsBreaks, hasStruck, holder } = this;
    this.run = "";
    this.holder = undefined;
    this.keepsBreaks = false;
    this.hasStruck = false;
    if (!/\S/.test(run)) return;
    const marked = keepsBreaks ? run.replace(/^\n+|\s+$/g, "") : squash(run);
    const text = hasStruck ? unmarked(marked) : marked;
    // The words that have just named the control before them get no line.
    const last = this.lines.at(-1);
    if (last?.labelled && last.name === text && cellOf(holder) === cellOf(last.element)) return void mark(last, marked);
    const start = this.lines.length;
    if (this.reading || text.length >= 4 || !SEPARATORS.test(text)) this.addText(text, hasStruck ? marked : "");
    for (const line of this.lines.slice(start)) line.holder = holder;
  }

  /**
   * A long text takes several lines. Each keeps its `joint` to the line before, so that the core can mask them as one.
   * @param {string} whole @param {string} [joint]
   */
  addText(whole, marked = "", joint) {
    let text = whole;
    while (text) {
      let end = text.length <= LONGEST_TEXT ? text.length : text.lastIndexOf(" ", LONGEST_TEXT);
      // A number in groups stays on one line.
      while (end < text.length && end > LONGEST_TEXT - LONGEST_NUMBER && /\d/.test(text[end - 1]))
        end = text.lastIndexOf(" ", end - 1);
      if (end <= 0) end = startOf(text, LONGEST_TEXT).length;
      const line = this.add("", text.slice(0, end), null);
      if (marked) mark(line, marked, whole.length - text.length);
      if (joint !== undefined) line.joint = joint;
      joint = text[end] === " " ? " " : "";
      text = text.slice(end + joint.length);
    }
  }

  /**
   * A line with a ref. One that has no name gets the best that can be found.
   * @param {string} role @param {string} name @param {Element} element @param {Details} details
   */
  addWithRef(role, name, element, details) {
    const guess = name ? "" : guessedName(element, role);
    const labelled = FIELDS.has(role) || CHECKABLE.has(role);
    const label = labelled || (guess && element instanceof SVGElement) ? this.takeLabel(name || guess) : null;
    const ticked =
      name &&
      TICKABLE.has(role) &&
      !details.states.some((state) => state === "checked" || state === "selected") &&
      element.firstElementChild &&
      tickOf(element);
    if (ticked) details.states.unshift("checked");
    const line = this.add(role, clip(name || guess, LONGEST_NAME), element, idOf(element), details);
    if (label) mark(line, markedOf(label));
    return Object.assign(line, { guessed: guess !== "", labelled });
  }

  /** Takes out the line before, if it only says this name. @param {string} name */
  takeLabel(name) {
    const last = this.lines.at(-1);
    preventCaching();
    if (name && last?.name === name && (isText(last) || last.role === "clickable")) last.taken = true;
    return last?.taken ? last : null;
  }

  /** @param {Line} line */
  hint(line) {
    if (line.name) return;
    const element = /** @type {Element} */ (line.element);
    const hint = (FIELDS.has(line.role) && columnTitleOf(element)) || (line.details.value ? "" : hintFor(element));
    if (hint) line.details.hint = hint;
  }

  /**
   * A custom list's name and value, from the input or the words in it, which then need no lines of their own.
   * @param {Element} list @param {string} name @param {Line[]} inner
   */
  summarise(list, name, inner) {
    /** @param {Line} line */
    const take = (line) => inner.splice(0, inner.length, ...without(inner, (one) => one === line));
    const input = inner.find(
      (line) => line.role === "combobox" || (line.role === "textbox" && hasState(line, "readonly")),
    );
    if (input) take(input);
    const texts = inner.filter((line) => isText(line) && line.name !== input?.name);
    const words =
      (input && valueOf(/** @type {Element} */ (input.element))) || (texts.length === 1 ? texts[0].name : "");
    if (texts.length === 1 && texts[0].name === words) take(texts[0]);
    const field = inner.find((line) => FIELDS.has(line.role));
    const names = [name, input?.name, guessedName(list, "combobox", { loose: false }), field?.name];
    // A name often ends in the value.
    const label = names
      .map((one) => (one?.endsWith(` ${words}`) ? one.slice(0, -words.length - 1) : one))
      .find((one) => one && one !== words);
    return label ? [label, words] : [words, ""];
  }

  /** @param {Element} element @param {string} role @param {Context} here @param {Line[]} inner */
  control(element, role, here, inner) {
    this.flush();
    if (role === "listbox" && !inner.length && tagOf(element) !== "select" && element !== this.subject) return;
    const edited = isEditor(element) || isFunnel(element);
    let value = role === "link" ? null : valueOf(element, role);
    let name = nameOf(element, role);
    // A picture and its caption often say the same.
    if (role !== "link") name = name.replace(/^(.{6,}) \1$/, "$1");
    if (role === "combobox" && value === null) [name, value] = this.summarise(element, name, inner);
    const valueLines = edited && value && !concealed.has(element) ? value.split("\n") : [];
    const isLong = valueLines.length > MOST_VALUE_LINES;
    const line = this.addWithRef(role, name, element, detailsOf(element, role, here.disabled, isLong ? "" : value));
    if (line.labelled || here.struck || inner.some(isMarked) || (hasAny(element) && attr(element, "aria-labelledby")))
      mark(line, nameOf(element, role, true));
    if (here.struck && value) line.details.states.push("struck");
    if (element instanceof HTMLSelectElement) return this.options(element);
    if (isLong) this.addValueLines(valueLines);
    const said = squash(`${name || line.name} ${role === "textbox" ? (value ?? "") : ""}`);
    const isWorded = FIELDS.has(role) || inner.some((part) => part.name && !part.guessed);
    const rest = without(inner, (part) => {
      if (isEditor(element)) return !CONTROLS.has(part.role) && part.role !== "img";
      if (hasRef(part)) return isOwnFace(part, line, isWorded);
      if (part.role === "img" && line.name) return true;
      return said.includes(squash(part.name)) && !hasWords(part) && isSaidBy(line, part);
    });
    this.put(rest);
    if (!rest.length && role !== "iframe") this.hint(line);
  }

  /** @param {string[]} texts */
  addValueLines(texts) {
    this.depth++;
    for (const [index, text] of texts.entries()) {
      const joint = index ? "\n" : undefined;
      if (text) this.addText(text, "", joint);
      else this.add("", "", null).joint = joint;
    }
    this.depth--;
  }

  /** @param {HTMLSelectElement} select */
  options(select) {
    const labels = [...select.options].filter((option) => !option.hidden).map((option) => squash(option.label));
    const listed = select === this.subject ? labels : labels.slice(0, LISTED_OPTIONS);
    for (let start = 0; start < listed.length; start += LISTED_OPTIONS) {
      const options = listed.slice(start, start + LISTED_OPTIONS).map((label) => clip(label, LONGEST_NAME));
      this.add("options", "", null, 0, { states: [], options, unlisted: labels.length - listed.length }).depth++;
    }
  }

  /**
   * Whether an element that may answer the pointer is a thing to use, and not just what holds such things.
   * @param {Element} element @param {string} role @param {Context} here @param {Line[]} inner
   */
  earnsRef(element, role, here, inner) {
    const refs = inner.filter(hasRef);
    const ownWords = outsideRefs(inner).some(
      (line) => line.name && !(refs.length && (line.role === "img" || HOLDERS.has(line.role))),
    );
    const isItem = here.use === "item" || here.whole;
    const reveals = this.hovers.has(element);
    const isSmall = inner.length <= LARGEST_CLICKABLE;
    if (HOLDERS.has(role) && !here.hand && !(here.use === "hover" && reveals)) return false;
    if (!inner.length) return earnsRefWhenEmpty(element, role, here);
    if (here.use === "hover") {
      if (reveals) return isSmall ? ownWords : role === "listitem";
      // There is no need to hover for a tooltip whose text is known.
      return !nameOf(element, "") && !tipOf(element) && isSmall && ownWords && !refs.length;
    }
    if (here.use === "own" && isBoard(element, here)) return true;
    // A wrapper that only repeats the name of its one control.
    if (refs.length === 1 && !isItem && inner.every((line) => refs[0].name.includes(line.name))) return false;
    if (!ownWords && refs.length) return role === "gridcell" && refs.every((line) => line.role === "clickable");
    if (refs.some((line) => line.item)) return (isItem || here.use === "guess") && isText(inner[0]);
    if (here.use === "own") return here.hand || isItem || isSmall;
    if (here.use === "guess")
      return !refs.length && isSmall && inner.every((line) => line.name.length <= LONGEST_GUESS);
    return (
      refs.every((line) => CHECKABLE.has(line.role) || line.role === "clickable") ||
      here.hand ||
      hasItemSigns(element, styleOf(element))
    );
  }

  /**
   * Adds an element that is no control by its role, yet scrolls or answers the pointer.
   * @param {Element} element @param {string} role @param {Context} here @param {Line[]} inner
   */
  usable(element, role, here, inner) {
    const last = this.lines.at(-1);
    // These words have just named the shape that they are drawn on.
    if (tagOf(element) === "text" && last?.guessed && last.name === inner[0]?.name) return;
    const earned = Boolean(here.use) && this.earnsRef(element, role, here, inner);
    if (!earned && !here.scrollable && element !== this.subject)
      return role ? this.structure(element, role, inner) : this.put(inner, -1);
    if (earned) pointable.add(element);
    let kind = role;
    if (here.scrollable) kind ||= "region";
    kind ||= earned ? "clickable" : "generic";
    const details = detailsOf(element, kind, here.disabled);
    if (here.scrollable) details.states.unshift("scrollable");
    details.states.push(...statesAmong({ hover: earned && this.hovers.has(element), modal: isModal(element) }));
    let name = nameOf(element, role === "heading" ? role : "");
    let marked = "";
    /** The lines that stay below it. */
    let rest = inner;
    /** @type {Line[]} */
    let cells = [];
    let namedAt;
    const hasMarks = inner.some(isMarked);
    const hasFillers = role === "row" && inner.some((line) => line.filler);
    const words = inner.map((line) => line.name).join(" ");
    // Its words name it better than its tooltip.
    const showsWords = earned && inner.some((line) => line.role !== "img" && hasLetter(line.name));
    if (showsWords && role !== "heading" && name === squash(attr(element, "title") ?? "")) name = "";
    /** @param {Line} line */
    const nameBy = (line) => {
      name = line.name;
      marked = markedOf(line);
    };
    if (role === "heading") {
      details.level = levelOf(element);
      rest = inner.filter(hasRef);
      if (hasMarks) marked = nameOf(element, role, true);
    } else if (role === "row" && isRowOfCells(inner) && words.length <= LONGEST_TEXT) {
      // A row of plain cells is one line, named by its first cell.
      const namer = name ? null : inner.find((line) => !line.filler);
      if (namer) nameBy(namer);
      cells = namer === inner[0] ? inner.slice(1) : inner;
      rest = [];
      if (cells.length) details.cells = cells.map((line) => line.name);
      if (namer !== inner[0]) details.all_cells = true;
    } else if (
      !here.scrollable &&
      !hasFillers &&
      words.length <= LONGEST_NAME &&
      inner.every((line) => !hasRef(line) && !hasDetails(line))
    ) {
      // Short, plain content becomes the name.
      if (hasMarks) marked = (name || words).replace(words, () => markedWords(inner));
      if (!name || name.includes(words) || inner.every((line) => line.role === "img")) rest = [];
      name ||= words;
    } else if (!name && !here.scrollable && !HOLDERS.has(role) && !isBoard(element, here)) {
      const namer = namerAmong(inner, role);
      if (namer) {
        nameBy(namer);
        const isOnlyWords = (isText(namer) || CELLS.has(namer.role)) && !hasRef(namer) && !hasDetails(namer);
        if (isOnlyWords && !hasFillers && name.length <= LONGEST_NAME) {
          if (namer.depth === this.depth + 1)
            namedAt = inner.filter((line) => line.depth === namer.depth).indexOf(namer);
          rest = without(inner, (line) => line === namer);
        }
      }
    }
    if (name && rest[0] && isText(rest[0]) && rest[0].name === name) {
      nameBy(rest[0]);
      rest = rest.slice(1);
    }
    const line =
      name || !rest.length
        ? this.addWithRef(kind, name, element, details)
        : this.add(kind, "", element, idOf(element), details);
    withCellMarks(mark(line, marked), cells);
    line.namedAt = namedAt;
    line.item = here.use === "item" || here.use === "guess" || CELLS.has(role);
    this.put(rest);
    if (!rest.length || isBoard(element, here)) this.hint(line);
  }

  /** Adds an element that has a role but no ref. @param {Element} element @param {string} role @param {Line[]} inner */
  structure(element, role, inner) {
    if (GROUPS.has(role)) return this.group(element, role, inner);
    const name = nameOf(element, role);
    if (role === "heading") {
      // The buttons of a panel's header are no part of its title.
      const own = element !== this.subject && inner.filter(hasRef).length > 1 && markedWords(outsideRefs(inner));
      const title = clip(own ? unmarked(own) : name, LONGEST_NAME);
      const heading = title ? this.add(role, title, element, 0, { states: [], level: levelOf(element) }) : null;
      if (heading && inner.some(isMarked)) mark(heading, own || nameOf(element, role, true));
      this.put(without(inner, (line) => !hasRef(line) && title.includes(line.name) && isSaidBy(heading, line)));
    } else if (name || role !== "img") {
      this.add(role, clip(name, LONGEST_TEXT), element, 0, detailsOf(element, role, false));
    }
  }

  /** @param {Element} element @param {string} role @param {Line[]} inner */
  group(element, role, inner) {
    const name = hasAny(element) || role === "table" || NAMED_ONLY.has(role) ? nameOf(element, role) : "";
    if (name && !this.reading) this.takeLabel(name);
    const caption = name && inner[0] && isText(inner[0]) && inner[0].name === name ? inner.shift() : null;
    const tops = inner.filter((line) => line.depth === this.depth + 1);
    const states = statesAmong({
      selected: isAriaTrue(element, "Selected"),
      busy: isAriaTrue(element, "Busy"),
      modal: isModal(element),
    });
    const details = states.length ? { states } : NO_DETAILS;
    const asText =
      role === "row" &&
      this.reading &&
      rowAsText({ depth: this.depth, role, name: "", element, id: 0, details: NO_DETAILS }, inner, LONGEST_TEXT);
    if (asText) return this.put(asText);
    if (role === "row" && isRowOfCells(inner)) {
      const cells = inner.map((line) => line.name);
      if (cells.join(" | ").length <= LONGEST_TEXT) {
        if (inner.every((line) => line.role === "columnheader" || line.filler)) states.unshift("header");
        return void withCellMarks(this.add(role, "", element, 0, { states, cells }), inner);
      }
    }
    const lone = inner.length === 1 && isText(inner[0]);
    if (lone && CELLS.has(role) && name.includes(inner[0].name)) {
      return void mark(
        this.add(role, name, element, 0, details),
        name.replace(inner[0].name, () => markedOf(inner[0])),
      );
    }
    if (lone && !name && (CELLS.has(role) || ["listitem", "alert", "status"].includes(role))) {
      return void mark(this.add(role, inner[0].name, element, 0, details), markedOf(inner[0]));
    }
    // A landmark and the one widget in it often share their name.
    const only = tops.length === 1 && tops[0];
    if (name && !states.length && only && only.name === name && GROUPS.has(only.role) && !hasRef(only)) only.name = "";
    const wrapsOne = (role === "listitem" || CELLS.has(role)) && only && !this.reading;
    if (!name && !states.length && (NAMED_ONLY.has(role) || wrapsOne)) return this.put(inner, -1);
    if (!inner.length && !CELLS.has(role) && (!name || role === "toolbar" || role === "group")) return;
    const namer = caption ?? (!name && role === "listitem" && !this.reading ? takeWords(inner) : null);
    const line = this.add(role, clip(namer?.name ?? name, LONGEST_NAME), element, 0, details);
    if (namer) mark(line, markedOf(namer));
    this.put(inner);
  }
}

/** @param {Element} heading */
export const levelOf = (heading) => parseInt(attr(heading, "aria-level") ?? tagOf(heading)[1], 10) || 2;

/**
 * An item of a to-do list or the like is named by its one run of text, which may follow its checkbox.
 * @param {Line[]} inner
 */
function takeWords(inner) {
  const at = CHECKABLE.has(inner[0]?.role) ? 1 : 0;
  const words = inner[at];
  const names = words && isText(words) && words.name.length <= LONGEST_NAME && words.depth === inner[0].depth;
  return names && inner.every((line) => line === words || line.id) ? inner.splice(at, 1)[0] : null;
}
