// Guesses a control's name or state where the markup gives none: from the words beside it, its icon or its tick.
import {
  attr,
  attributeNamesOf,
  boxOf,
  eachChild,
  firstElementOf,
  hasText,
  innerTextOf,
  isElement,
  isOrHolds,
  isPainted,
  isRendered,
  isTextNode,
  matches,
  parentOf,
  rootOf,
  shadowOf,
  styleOf,
  tagOf,
  textOf,
  withAncestors,
  within,
} from "../dom/dom.js";
import { middleOf, rangeAround } from "../dom/boxes.js";
import { clip, hasLetter, hasLetterOrDigit, squash } from "../dom/text.js";
import { preventCaching } from "../snapshot/cache/dependencies.js";
import { hoverRules } from "../dom/hover_rules.js";
import { isUnread, labelsOf } from "./accessible_names.js";
import { CHECKABLE, FIELDS } from "./roles.js";
import { fieldsIn } from "../widgets/widget_parts.js";
/** @import { AnyElement } from "../dom/dom.js" */

const LONGEST_LABEL = 100;
const LONGEST_HINT = 40;
const FARTHEST_LABEL = 120;
const LARGEST_ICON = 64;
const MOST_ICON_PARTS = 30;
const CONTROL =
  "a[href], button, input:not([type=hidden]), select, textarea, [role=button], [role=combobox], [role=textbox]";
const NO_LABEL = `${CONTROL}, li, table, [role=option], [role=menuitem], [role=tab], [role=alert]`;
const LISTS = "[role=menu], [role=listbox]";
const TOOLTIP_ATTRIBUTE = /^data-(?:.*-)?(?:tooltip|tip|title|label)(?:-content|-text)?$/;
const ICON_ATTRIBUTES = ["data-icon", "icon", "name", "data-testid", "data-lucide"];
const TICK =
  /(?:^|[\W_])(?:check|checked|checkmark|tick|done)(?:$|[\W_](?:lg|small|mark|bold|solid|outlined?|\d+)$)|^[✓✔]$/i;
// Parts of class names that give an icon's kind, weight or size, but not what it shows.
const GENERIC_ICON_WORDS =
  /^(?:icons?|svg|img|image|glyph|symbols?|material|solid|regular|outlined?|rounded|light|fw|[a-z]|xs|sm|md|lg|xl|small|medium|large|root|default|notranslate)$/i;

/** Null if it cannot be a label, as it holds a control or several lines. @param {Node} node */
function wordsOf(node) {
  if (isTextNode(node)) return squash(node.data);
  if (!isElement(node) || isUnread(node) || !isRendered(node)) return "";
  const element = /** @type {AnyElement} */ (node);
  if (element.control || isOrHolds(element, NO_LABEL)) return null;
  const words = innerTextOf(element).trim();
  return words.includes("\n") ? null : squash(words);
}

/**
 * The nearest words on one side. Another control ends the search.
 * @param {Element} start @param {"previousSibling" | "nextSibling"} side
 */
function wordsBeside(start, side) {
  for (let node = start[side]; node; node = node[side]) {
    const words = wordsOf(node);
    if (side === "nextSibling" && isElement(node) && /^h\d$/.test(tagOf(node)) && start.localName !== "input")
      return null;
    if (words === null || words.length > LONGEST_LABEL) return null;
    if (hasLetterOrDigit(words)) return { words, node, isLabel: node instanceof HTMLLabelElement };
  }
  return null;
}

/** A custom element's label names the control in its shadow root. @param {Element} field @returns {string} */
function labelOfHost(field) {
  const { host } = rootOf(field);
  if (!host || rootOf(field).querySelectorAll(CONTROL).length > 2) return "";
  const labels = labelsOf(host).map((label) => label.innerText);
  return (
    attr(host, "aria-label") ||
    squash(labels.join(" ")) ||
    attr(host, "label") ||
    attr(host, "title") ||
    labelOfHost(host)
  );
}

/**
 * The words beside a field, or beside an ancestor that holds no other field.
 * @param {Element} field @param {string} role @param {boolean} takesPlainText Words that are no `<label>` count too.
 */
function labelBeside(field, role, takesPlainText) {
  const isCheckable = CHECKABLE.has(role);
  let plainText = "";
  for (const node of withAncestors(field, 5)) {
    if (node !== field && !fieldsIn(node).every((one) => one === field || field.contains(one))) break;
    const before = wordsBeside(node, "previousSibling");
    const after = wordsBeside(node, "nextSibling");
    // At the other end of a toolbar, or past its buttons, words belong to something else.
    if (isCheckable && after && !after.isLabel && isApart(field, node, after.node)) break;
    const found = isCheckable ? (after ?? before) : before;
    if (found && (found.isLabel || isCheckable)) return found.words;
    if (after?.isLabel) return after.words;
    // A custom widget often follows the hidden input that it replaces, and that input has the label.
    const replaced = node.previousElementSibling;
    const label = replaced && labelsOf(replaced).find(isRendered);
    if (label && !fieldsIn(/** @type {Element} */ (parentOf(node))).includes(replaced)) return squash(label.innerText);
    // Plain text may be the widget's own value, so the search goes on for a real label further out.
    if (found && takesPlainText && !plainText && hasLetter(found.words) && mayBeLabelled(node, field))
      plainText = found.words;
  }
  return plainText;
}

/** @param {Element} tick @param {Element} holder The tick or its ancestor. @param {Node} words Those after `holder`. */
function isApart(tick, holder, words) {
  // The next cell may hold the row's commands, such as "edit" and "remove".
  const command = isElement(words) && matches(words, "td") && firstElementOf(words);
  if (command && styleOf(command).cursor === "pointer" && styleOf(words).cursor !== "pointer") return true;
  if ([...within(holder, CONTROL)].some((one) => one !== tick && !tick.contains(one) && isRendered(one))) return true;
  return (
    rangeAround(words).getBoundingClientRect().left - boxOf(tick).right > FARTHEST_LABEL &&
    isPainted(tick) &&
    !matches(holder, "td")
  );
}

/** The heading of the table's column that it stands in. Empty if a cell that spans leaves that in doubt. @param {Element} element */
export function columnTitleOf(element) {
  const cell = element.closest("td");
  const head = cell?.closest("table")?.rows[0];
  if (!cell || !head || head.cells.length !== parentOf(cell)?.childElementCount) return "";
  const title = head.cells[cell.cellIndex];
  return tagOf(title) === "th" && !title.contains(element) && !head.contains(cell)
    ? clip(squash(innerTextOf(title)), LONGEST_LABEL)
    : "";
}

/** Whether words before `holder` can be the field's label. @param {Element} holder @param {Element} field */
function mayBeLabelled(holder, field) {
  const { width, height } = boxOf(field);
  // Words right before a narrow input are the tags or the value of its widget.
  if (holder === field) return width > 24;
  return boxOf(holder).height < 3 * Math.max(height, 20);
}

/**
 * An icon font draws a word such as "arrow_back" as one sign. Only the first font counts, as many lists of text
 * fonts end in one for symbols.
 * @param {string} words @param {Element} element
 */
export const isLigature = (words, element) =>
  /^\s*[a-z][a-z\d_]*\s*$/.test(words) && /icon|symbol|awesome/i.test(styleOf(element).fontFamily.split(",")[0]);

/** @param {Element} element @param {string} tag */
function isIcon(element, tag) {
  if (tag === "svg" || tag === "img") return true;
  if (firstElementOf(element) || shadowOf(element)) return tag.includes("icon");
  if (tag === "i" || tag.includes("icon") || /^\s*[✓✔]\s*$/.test(textOf(element))) return true;
  if (hasText(element)) return isLigature(textOf(element), element);
  preventCaching();
  const { backgroundImage, maskImage } = styleOf(element);
  const before = getComputedStyle(element, "::before");
  return backgroundImage.startsWith("url") || maskImage?.startsWith("url") || !/^(?:none|normal)$/.test(before.content);
}

/** Hidden icons are included. @param {Element} control */
function iconsIn(control) {
  /** @type {Element[]} */
  const icons = [];
  let met = 0;
  /** @param {Element} element */
  const search = (element) => {
    if (met++ > MOST_ICON_PARTS) return;
    if (isIcon(element, tagOf(element))) icons.push(element);
    else eachChild(element, (node) => isElement(node) && search(node));
  };
  search(control);
  return icons;
}

/** @param {Element} element */
export const hasIcon = (element) => iconsIn(element).length > 0;

/** Whether a class or a file name says what an icon shows. Hashes and utility classes do not. @param {string} word */
function isDescriptive(word) {
  if (/\d[a-z]|[a-z]\d.*\d|[:[]/i.test(word)) return false;
  const parts = word.split(/[-_]+|(?<=[a-z])(?=[A-Z])/);
  return parts.slice(-2).some((part) => /^[a-z]{2,}$/i.test(part) && !GENERIC_ICON_WORDS.test(part));
}

/** The fragment, or else the file's name without its extension. @param {string} address */
function fileName(address) {
  if (/^(?:data|blob):/.test(address)) return "";
  const parts = address.replace(/[?].*/, "").split(/[/#]/);
  return parts[parts.length - 1].replace(/\.\w+$/, "");
}

/** Of an element's classes, the one that the fewest other elements share says the most. @param {Element} element */
function rarestClass(element) {
  /** A name with a hyphen wins a tie. @param {string} name */
  const count = (name) => document.getElementsByClassName(name).length - (name.includes("-") ? 0.5 : 0);
  const names = [...element.classList].filter(isDescriptive);
  return names.reduce((best, name) => (best && count(best) < count(name) ? best : name), "");
}

/** @param {Element} icon */
function iconName(icon) {
  const linking = icon.querySelector("use") ?? icon;
  const given = ICON_ATTRIBUTES.map((name) => attr(icon, name)).find(Boolean);
  const linked = fileName(attr(linking, "href") ?? attr(linking, "xlink:href") ?? attr(icon, "src") ?? "");
  const words = squash(textOf(icon).replace(/\p{Co}/gu, ""));
  return words || given || (isDescriptive(linked) ? linked : rarestClass(icon));
}

/** The text of a tooltip, from `title` or an attribute such as `data-tooltip`. @param {Element} element */
export function tipOf(element) {
  const names = attributeNamesOf(element).filter((name) => name === "title" || TOOLTIP_ATTRIBUTE.test(name));
  const texts = names.map((name) => squash(/** @type {string} */ (attr(element, name))));
  return texts.find((words) => hasLetter(words) && words !== "true") ?? "";
}

/** The end of a long identifier is what tells it from its siblings. @param {string} words */
const lastPart = (words) => (words.length > LONGEST_HINT ? `…${[...words].slice(-LONGEST_HINT).join("")}` : words);

/**
 * A name for a control that has no accessible name. Without `loose`, tooltips and plain text beside a field do not
 * count.
 * @param {Element} control @param {string} role
 */
export function guessedName(control, role, { loose = true } = {}) {
  preventCaching();
  const field = FIELDS.has(role) || CHECKABLE.has(role) || control instanceof HTMLInputElement;
  const words =
    labelOfHost(control) ||
    (field && labelBeside(control, role, loose)) ||
    wordsOnShape(control) ||
    (loose ? tipOf(control) : "");
  if (words || field || role === "iframe" || role === "canvas") return clip(squash(words), LONGEST_LABEL);
  const tip = [...within(control, "*")].slice(0, MOST_ICON_PARTS).filter(isRendered).map(tipOf).find(Boolean);
  if (tip) return clip(tip, LONGEST_LABEL);
  /** @param {Element} icon */
  const isSmall = (icon) => isRendered(icon) && (tagOf(icon) === "img" || boxOf(icon).width <= LARGEST_ICON);
  return lastPart(iconsIn(control).filter(isSmall).map(iconName).find(Boolean) ?? "");
}

/** Classes come and go, so an element keeps its first hint. @type {WeakMap<Element, string>} */
const hints = new WeakMap();

/** For an element with no name at all: its `name`, its `id` or one of its classes. @param {Element} element */
export function hintFor(element) {
  if (!hints.has(element)) {
    const word = attr(element, "name") || attr(element, "id") || rarestClass(element) || element.classList[0] || "";
    hints.set(element, lastPart(squash(word)));
  }
  return hints.get(element);
}

/** In an SVG, a shape takes the pointer for the text that is drawn on it. @param {Element} shape */
function wordsOnShape(shape) {
  const group = shape instanceof SVGGeometryElement && parentOf(shape);
  const texts = group && tagOf(group) === "g" ? within(group, "text") : [];
  if (texts.length !== 1) return "";
  const { left, right, top, bottom } = boxOf(shape);
  const { x, y } = middleOf(texts[0]);
  return x > left && x < right && y > top && y < bottom ? textOf(texts[0]) : "";
}

/** An icon that kept its place while it was hidden is a tick, whatever its name. @type {WeakSet<Element>} */
const seenHidden = new WeakSet();

/** Whether the tick that marks a choice is drawn, or null if the choice has none. @param {Element} choice */
export function tickOf(choice) {
  const icons = iconsIn(choice).filter((icon) => icon !== choice);
  if (icons.length) preventCaching();
  const marks = icons.filter((icon) => !hoverRules().revealed.has(icon));
  for (const icon of marks) if (boxOf(icon).width > 0 && styleOf(icon).visibility === "hidden") seenHidden.add(icon);
  const ticks = marks.filter((icon) => seenHidden.has(icon) || isTick(icon, choice));
  return ticks.length ? ticks.some(isPainted) : null;
}

/** @param {Element} element */
export const iconNamesIn = (element) => iconsIn(element).map(iconName);

/** By its name. @param {Element} icon */
export const isTickIcon = (icon) => TICK.test(iconName(icon));

/** @param {Element} icon @param {Element} choice */
function isTick(icon, choice) {
  if (!isTickIcon(icon)) return false;
  if (!isPainted(icon) || choice.closest(LISTS)) return true;
  // Outside a list it may be the icon of a command such as "Approve", unless a sibling has the same icon hidden.
  const alike = /** @type {Element} */ (parentOf(choice)).getElementsByClassName(attr(icon, "class") ?? "");
  return [...alike].some((one) => !isPainted(one));
}
