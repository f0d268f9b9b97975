// Shapes the lines of a walk: what gets a line and a ref, what names it, and what is folded into another.
import {
  aria,
  attr,
  boxOf,
  hasAny,
  hears,
  isShown,
  matches,
  previousElementOf,
  styleOf,
  tagOf,
  textOf,
} from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { clip, squash, startOf } from "../dom/text.js";
import { doubt } from "./cache/dependencies.js";
import { concealed } from "../secrets/conceal.js";
import { guessedName, hasIcon, hintFor, tickOf, tipOf } from "../aria/fallback_names.js";
import { NO_DETAILS, hasDetails, hasState, hasWords, statesAmong } from "./line_details.js";
import { isEditor, isFunnel } from "../widgets/editors.js";
import { hasItemSigns } from "./clickables.js";
import { nameOf } from "../aria/accessible_names.js";
import { HOVER } from "../probe/node_flags.js";
import { CELLS, CHECKABLE, CONTROLS, FIELDS, GROUPS, detailsOf, valueOf } from "../aria/roles.js";
import { rowAsText } from "./table_rows.js";
import { isMarked, mark, markedOf, struck, unmarked } from "./strikethrough.js";
import { isBare } from "../widgets/widget_parts.js";

export const LONGEST_NAME = 200;
const LONGEST_TEXT = 1500;
const LONGEST_NUMBER = 50;
const LISTED_OPTIONS = 40;
const LARGEST_CLICKABLE = 12;
// An editor's text of more lines stands below it, a line each, so that a diff has only those that changed.
const MOST_VALUE_LINES = 5;
const SMALLEST_BOARD = 150;
const SEPARATORS = /^[\s,.;|·•()/]*$/;
const NAMED_ONLY = new Set(["region", "form", "group", "figure"]);
// These only hold things. Their listeners serve what they hold, or the keyboard.
const HOLDERS = new Set(
  "banner navigation main complementary contentinfo search form region dialog alertdialog group radiogroup list table grid treegrid tablist tabpanel menu menubar toolbar tree".split(
    " ",
  ),
);
const LONGEST_GUESS = 100;
const TICKABLE = new Set(["link", "menuitem", "option", "clickable", "listitem"]);
const MODALS = "dialog:modal, [aria-modal=true]";

export const isModal = (element) => hasAny(element) && matches(element, MODALS);

/** The elements that have had a ref for answering the pointer, though they have no control's role. */
export const pointable = new WeakSet();

const isText = (line) => !line.role;
const hasRef = (line) => line.id !== 0;
const isRowOfCells = (inner) => inner.length > 0 && inner.every((line) => CELLS.has(line.role) && !hasRef(line));

const markedWords = (lines) => lines.map(markedOf).join(" ");

/** Gives a row's line the marks of the cells that it lists. */
function withCellMarks(line, cells) {
  if (cells.some(isMarked)) line.markedCells = cells.map(markedOf);
  return line;
}

/** A name that is no text of the page's, such as an `aria-label`, cannot show what is struck. */
const isSaidBy = (line, part) => !isMarked(part) || isMarked(line);

/** A person finds an empty element only by what it paints, or by the cursor. */
function leavesAMark(element) {
  const { backgroundColor, backgroundImage, borderWidth, outlineStyle, cursor } = styleOf(element);
  const isClear =
    backgroundColor === "rgba(0, 0, 0, 0)" &&
    backgroundImage === "none" &&
    borderWidth === "0px" &&
    outlineStyle === "none";
  return !isClear || !/^(?:auto|default)$/.test(cursor) || element instanceof SVGElement || hasIcon(element);
}

/** A drawing or a map, on which things are dropped and which is dragged about. */
const isBoard = (element, here) =>
  (tagOf(element) === "svg" || here.hand === "grab") &&
  Math.min(boxOf(element).width, boxOf(element).height) >= SMALLEST_BOARD;

/** The lines that do not lie within a line that has a ref. */
function outsideRefs(inner) {
  let inside = Infinity;
  return inner.filter((line) => {
    if (line.depth <= inside) inside = hasRef(line) ? line.depth : Infinity;
    return inside === Infinity;
  });
}

/** What a dropped line held moves up into its place. */
export function without(lines, isDropped) {
  const dropped = [];
  return lines.filter((line) => {
    while (dropped.at(-1) >= line.depth) dropped.pop();
    if (isDropped(line)) return !dropped.push(line.depth);
    line.depth -= dropped.length;
    return true;
  });
}

export class Outline {
  constructor(reading, subject) {
    Object.assign(this, { reading, subject, lines: [], run: "", keepsBreaks: false, hasStruck: false, depth: 0 });
  }

  add(role, name, element, id = 0, details = NO_DETAILS) {
    const line = { depth: this.depth, role, name, element, id, details };
    this.lines.push(line);
    return line;
  }

  /** Takes out the lines from `start` on, but for those that have become a name. */
  take(start = 0) {
    this.flush();
    return this.lines.splice(start).filter((line) => !line.taken);
  }

  put(lines, shift = 0) {
    for (const line of lines) {
      line.depth += shift;
      this.lines.push(line);
    }
  }

  text(words, here) {
    if (!words || !here.visible || here.faded || here.clipped || here.named) return;
    this.run += here.struck ? struck(words) : words;
    this.hasStruck ||= Boolean(here.struck);
    this.keepsBreaks ||= here.preformatted;
  }

  /** Cells that stand in the places which a span takes up. */
  fill(marks) {
    this.flush();
    for (const sign of marks) this.add("cell", sign, null).filler = true;
  }

  flush() {
    // Icon fonts draw from the private-use area, which reads as nothing.
    const [run, keepsBreaks, hasStruck] = [this.run.replace(/[\ue000-\uf8ff]/g, ""), this.keepsBreaks, this.hasStruck];
    this.run = "";
    this.keepsBreaks = false;
    this.hasStruck = false;
    if (!/\S/.test(run)) return;
    const marked = keepsBreaks ? run.replace(/^\n+|\s+$/g, "") : squash(run);
    const text = hasStruck ? unmarked(marked) : marked;
    // The words that have just named the control before them are not said again.
    const last = this.lines.at(-1);
    if (last?.labelled && last.name === text) return void mark(last, marked);
    if (this.reading || text.length >= 4 || !SEPARATORS.test(text)) this.preformatted(text, hasStruck ? marked : "");
  }

  /** A long text takes several lines. `joint` is what stood between a line and the one before, so the core can mask them as one. */
  preformatted(whole, marked = "", firstJoint = undefined) {
    for (let [text, joint] = [whole, firstJoint]; text; ) {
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

  /** A line with a ref. One that has no name gets the best that can be found. */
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

  takeLabel(name) {
    const last = this.lines.at(-1);
    doubt();
    if (name && last?.name === name && (isText(last) || last.role === "clickable")) last.taken = true;
    return last?.taken ? last : null;
  }

  hint(line) {
    const hint = line.name || line.details.value ? "" : hintFor(line.element);
    if (hint) line.details.hint = hint;
  }

  /** A custom list's name and value, from the input or the words in it, which then need no lines of their own. */
  summarise(list, name, inner) {
    const take = (line) => inner.splice(0, inner.length, ...without(inner, (one) => one === line));
    const input = inner.find(
      (line) => line.role === "combobox" || (line.role === "textbox" && hasState(line, "readonly")),
    );
    if (input) take(input);
    const texts = inner.filter((line) => isText(line) && line.name !== input?.name);
    const words = (input && valueOf(input.element)) || (texts.length === 1 ? texts[0].name : "");
    if (texts.length === 1 && texts[0].name === words) take(texts[0]);
    const label = [
      name,
      input?.name,
      guessedName(list, "combobox", { loose: false }),
      inner.find((line) => FIELDS.has(line.role))?.name,
    ]
      .map((one) => (one?.endsWith(` ${words}`) ? one.slice(0, -words.length - 1) : one))
      .find((one) => one && one !== words);
    return label ? [label, words] : [words, ""];
  }

  control(element, role, here, inner) {
    this.flush();
    if (role === "listbox" && !inner.length && tagOf(element) !== "select" && element !== this.subject) return;
    const edited = isEditor(element) || isFunnel(element);
    let value = role === "link" ? null : valueOf(element, role);
    let name = nameOf(element, role);
    // A picture and its caption often say the same.
    if (role !== "link") name = name.replace(/^(.{6,}) \1$/, "$1");
    if (role === "combobox" && value === null) [name, value] = this.summarise(element, name, inner);
    const below = edited && !concealed.has(element) && value.split("\n").length > MOST_VALUE_LINES;
    const line = this.addWithRef(role, name, element, detailsOf(element, role, here.disabled, below ? "" : value));
    if (line.labelled || here.struck || inner.some(isMarked) || (hasAny(element) && attr(element, "aria-labelledby")))
      mark(line, nameOf(element, role, true));
    if (here.struck && value) line.details.states.push("struck");
    if (element instanceof HTMLSelectElement) return this.options(element);
    this.depth++;
    for (const [index, text] of below ? value.split("\n").entries() : []) {
      const joint = index ? "\n" : undefined;
      if (text) this.preformatted(text, "", joint);
      else this.add("", "", null).joint = joint;
    }
    this.depth--;
    const said = squash(`${name || line.name} ${role === "textbox" ? (value ?? "") : ""}`);
    const isWorded = FIELDS.has(role) || inner.some((part) => part.name && !part.guessed);
    const isOwnFace = (part) => {
      if (!isSaidBy(line, part)) return false;
      if (CONTROLS.has(part.role))
        return CHECKABLE.has(role) ? CHECKABLE.has(part.role) : part.role === "button" && part.name === line.name;
      const words = squash(textOf(part.element));
      if (/\p{L}{2}/u.test(words) && line.name.includes(words) && hears(part.element, HOVER)) return true;
      return (
        !part.name ||
        part.name === line.name ||
        (part.guessed && !isWorded) ||
        (words !== "" && words === line.name) ||
        part.role === "heading"
      );
    };
    const isSaid = (part) =>
      (part.role === "img" && line.name !== "") ||
      (said.includes(squash(part.name)) && !hasWords(part) && isSaidBy(line, part));
    const isEdited = (part) => !CONTROLS.has(part.role) && part.role !== "img";
    const rest = without(
      inner,
      isEditor(element)
        ? isEdited
        : (part) => (hasRef(part) ? !hasState(part, "scrollable") && isOwnFace(part) : isSaid(part)),
    );
    this.put(rest);
    if (!rest.length && role !== "iframe") this.hint(line);
  }

  options(select) {
    const labels = [...select.options].filter((option) => !option.hidden).map((option) => squash(option.label));
    const listed = select === this.subject ? labels : labels.slice(0, LISTED_OPTIONS);
    for (let start = 0; start < listed.length; start += LISTED_OPTIONS) {
      const options = listed.slice(start, start + LISTED_OPTIONS).map((label) => clip(label, LONGEST_NAME));
      this.add("options", "", null, 0, { states: [], options, unlisted: labels.length - listed.length }).depth++;
    }
  }

  /** Whether an element that may answer the pointer is a thing to use, and not just what holds such things. */
  earnsRef(element, role, here, inner) {
    const refs = inner.filter(hasRef);
    const ownWords = outsideRefs(inner).some(
      (line) => line.name && !(refs.length && (line.role === "img" || HOLDERS.has(line.role))),
    );
    const isItem = here.use === "item" || here.whole;
    if (HOLDERS.has(role) && !here.hand && !(here.use === "hover" && this.hovers.has(element))) return false;
    if (!inner.length) {
      const input = previousElementOf(element);
      if (input instanceof HTMLInputElement && !isBare(input)) return false;
      if (
        !isShown(element) ||
        (/^(?:none|presentation|separator)$/.test(attr(element, "role")) && !hears(element) && !here.hand)
      )
        return false;
      return (
        (here.use === "own" && (here.hand || leavesAMark(element))) ||
        Boolean(nameOf(element, "") || guessedName(element, "")) ||
        (role === "gridcell" && hasItemSigns(element, styleOf(element)))
      );
    }
    // A tooltip that is known needs no hover.
    if (here.use === "hover" && !this.hovers.has(element) && (nameOf(element, "") || tipOf(element))) return false;
    if (here.use === "hover")
      return inner.length <= LARGEST_CLICKABLE
        ? ownWords && (this.hovers.has(element) || !refs.length)
        : this.hovers.has(element) && role === "listitem";
    if (here.use === "own" && isBoard(element, here)) return true;
    // A wrapper that only repeats the name of its one control.
    if (refs.length === 1 && !isItem && inner.every((line) => refs[0].name.includes(line.name))) return false;
    if (!ownWords && refs.length) return role === "gridcell" && refs.every((line) => line.role === "clickable");
    if (refs.some((line) => line.item)) return (isItem || here.use === "guess") && isText(inner[0]);
    if (here.use === "own") return here.hand || isItem || inner.length <= LARGEST_CLICKABLE;
    if (here.use === "guess")
      return (
        !refs.length && inner.length <= LARGEST_CLICKABLE && inner.every((line) => line.name.length <= LONGEST_GUESS)
      );
    return (
      refs.every((line) => CHECKABLE.has(line.role) || line.role === "clickable") ||
      here.hand ||
      hasItemSigns(element, styleOf(element))
    );
  }

  /** No control by its role, yet it scrolls or answers the pointer. */
  usable(element, role, here, inner) {
    const last = this.lines.at(-1);
    // These words have just named the shape that they are drawn on.
    if (tagOf(element) === "text" && last?.guessed && last.name === inner[0]?.name) return;
    const earned = Boolean(here.use) && this.earnsRef(element, role, here, inner);
    if (!earned && !here.scrollable && element !== this.subject)
      return role ? this.structure(element, role, inner) : this.put(inner, -1);
    if (earned) pointable.add(element);
    const kind = role || (here.scrollable ? "region" : earned ? "clickable" : "generic");
    const details = detailsOf(element, kind, here.disabled);
    if (here.scrollable) details.states.unshift("scrollable");
    details.states.push(...statesAmong({ hover: earned && this.hovers.has(element), modal: isModal(element) }));
    let [name, rest, marked, listed] = [nameOf(element, role === "heading" ? role : ""), inner, "", []];
    const hasMarks = inner.some(isMarked);
    const hasFillers = role === "row" && inner.some((line) => line.filler);
    const words = inner.map((line) => line.name).join(" ");
    // What is drawn names it better than its tooltip.
    if (
      earned &&
      inner.some((line) => line.role !== "img" && /\p{L}/u.test(line.name)) &&
      name === squash(attr(element, "title") ?? "") &&
      role !== "heading"
    )
      name = "";
    if (role === "heading") {
      details.level = levelOf(element);
      rest = inner.filter(hasRef);
      if (hasMarks) marked = nameOf(element, role, true);
    } else if (role === "row" && isRowOfCells(inner) && words.length <= LONGEST_TEXT) {
      const namer = name ? null : inner.find((line) => !line.filler);
      if (namer) [name, marked] = [namer.name, markedOf(namer)];
      [listed, rest] = [namer === inner[0] ? inner.slice(1) : inner, []];
      if (listed.length) details.cells = listed.map((line) => line.name);
      if (namer !== inner[0]) details.all_cells = true;
    } else if (
      !here.scrollable &&
      !hasFillers &&
      words.length <= LONGEST_NAME &&
      inner.every((line) => !hasRef(line) && !hasDetails(line))
    ) {
      if (hasMarks) marked = (name || words).replace(words, () => markedWords(inner));
      if (!name || name.includes(words) || inner.every((line) => line.role === "img"))
        [name, rest] = [name || words, []];
    } else if (!name && !here.scrollable && !isBoard(element, here)) {
      const named = inner.filter((line) => line.name && !line.filler);
      const namer =
        named.find((line) => isText(line) && /\p{L}{2}/u.test(line.name) && named[0].labelled) ??
        named.find((line) => !line.guessed) ??
        named[0];
      if (namer) [name, marked] = [namer.name, markedOf(namer)];
      rest = without(
        inner,
        (line) =>
          line === namer &&
          !hasFillers &&
          (isText(line) || CELLS.has(line.role)) &&
          !hasRef(line) &&
          !hasDetails(line) &&
          name.length <= LONGEST_NAME,
      );
    }
    if (name && rest[0] && isText(rest[0]) && rest[0].name === name)
      [marked, rest] = [markedOf(rest[0]), rest.slice(1)];
    const line =
      name || !rest.length
        ? this.addWithRef(kind, name, element, details)
        : this.add(kind, "", element, idOf(element), details);
    withCellMarks(mark(line, marked), listed);
    line.item = here.use === "item" || here.use === "guess" || CELLS.has(role);
    this.put(rest);
    if (!rest.length || isBoard(element, here)) this.hint(line);
  }

  structure(element, role, inner) {
    if (GROUPS.has(role)) return this.group(element, role, inner);
    const name = nameOf(element, role);
    if (role === "heading") {
      // The buttons of a panel's header are no part of its title.
      const own = element !== this.subject && inner.filter(hasRef).length > 1 && markedWords(outsideRefs(inner));
      const title = clip(own ? unmarked(own) : name, LONGEST_NAME);
      const heading = title && this.add(role, title, element, 0, { states: [], level: levelOf(element) });
      if (heading && inner.some(isMarked)) mark(heading, own || nameOf(element, role, true));
      this.put(without(inner, (line) => !hasRef(line) && title.includes(line.name) && isSaidBy(heading, line)));
    } else if (name || role !== "img") {
      this.add(role, clip(name, LONGEST_TEXT), element, 0, detailsOf(element, role, false));
    }
  }

  group(element, role, inner) {
    const name = hasAny(element) || role === "table" || NAMED_ONLY.has(role) ? nameOf(element, role) : "";
    if (name && !this.reading) this.takeLabel(name);
    const caption = name && inner[0] && !inner[0].role && inner[0].name === name ? inner.shift() : null;
    const tops = inner.filter((line) => line.depth === this.depth + 1);
    const states = statesAmong({
      selected: aria(element, "Selected") === "true",
      busy: aria(element, "Busy") === "true",
      modal: isModal(element),
    });
    const details = states.length ? { states } : NO_DETAILS;
    const asText =
      role === "row" &&
      this.reading &&
      rowAsText({ depth: this.depth, role, element, id: 0, details: NO_DETAILS }, inner, LONGEST_TEXT);
    if (asText) return this.put(asText);
    if (role === "row" && isRowOfCells(inner)) {
      const cells = inner.map((line) => line.name);
      if (cells.join(" | ").length <= LONGEST_TEXT) {
        if (inner.every((line) => line.role === "columnheader" || line.filler)) states.unshift("header");
        return void withCellMarks(this.add(role, "", element, 0, { states, cells }), inner);
      }
    }
    const lone = inner.length === 1 && !inner[0].role;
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
    if (
      name &&
      !states.length &&
      tops.length === 1 &&
      tops[0].name === name &&
      GROUPS.has(tops[0].role) &&
      !hasRef(tops[0])
    )
      tops[0].name = "";
    const wrapsOne = (role === "listitem" || CELLS.has(role)) && tops.length === 1 && !this.reading;
    if (!name && !states.length && (NAMED_ONLY.has(role) || wrapsOne)) return this.put(inner, -1);
    if (!inner.length && !CELLS.has(role) && (!name || role === "toolbar" || role === "group")) return;
    const namer = caption ?? (!name && role === "listitem" && !this.reading ? takeWords(inner) : null);
    const line = this.add(role, clip(namer?.name ?? name, LONGEST_NAME), element, 0, details);
    if (namer) mark(line, markedOf(namer));
    this.put(inner);
  }
}

const levelOf = (heading) => parseInt(attr(heading, "aria-level") ?? tagOf(heading)[1], 10) || 2;

/** An item of a to-do list or the like is named by its one run of text, which may follow its checkbox. */
function takeWords(inner) {
  const at = CHECKABLE.has(inner[0]?.role) ? 1 : 0;
  const words = inner[at];
  const names = words && !words.role && words.name.length <= LONGEST_NAME && words.depth === inner[0].depth;
  return names && inner.every((line) => line === words || line.id) ? inner.splice(at, 1)[0] : null;
}
