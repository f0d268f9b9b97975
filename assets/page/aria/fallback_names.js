// What a person goes by where the author gave no name or state: the words beside a control, its icon, a tick.
import {
  ELEMENT,
  TEXT,
  ancestorsOf,
  attr,
  attributeNamesOf,
  boxOf,
  eachChild,
  firstElementOf,
  isPainted,
  isRendered,
  matches,
  parentOf,
  rootOf,
  shadowOf,
  styleOf,
  tagOf,
  textOf,
  typeOf,
  within,
} from "../dom/dom.js";
import { clip, squash } from "../dom/text.js";
import { doubt } from "../snapshot/cache/dependencies.js";
import { hoverRules } from "../dom/hover_rules.js";
import { UNREAD_TAGS, labelsOf } from "./accessible_names.js";
import { CHECKABLE, FIELDS } from "./roles.js";
import { fieldsIn } from "../widgets/widget_parts.js";

const LONGEST_LABEL = 100;
const LONGEST_HINT = 40;
const LARGEST_ICON = 64;
const MOST_ICON_PARTS = 30;
const CONTROL =
  "a[href], button, input:not([type=hidden]), select, textarea, [role=button], [role=combobox], [role=textbox]";
const APART = `${CONTROL}, li, table, [role=option], [role=menuitem], [role=tab], [role=alert]`;
const LISTS = "[role=menu], [role=listbox]";
const TIP = /^data-(?:.*-)?(?:tooltip|tip|title|label)(?:-content|-text)?$/;
const TICK =
  /(?:^|[\W_])(?:check|checked|checkmark|tick|done)(?:$|[\W_](?:lg|small|mark|bold|solid|outlined?|\d+)$)|^[✓✔]$/i;
// These say that it is an icon, and how it is drawn, but not which.
const PLAIN_WORDS =
  /^(?:icons?|svg|img|image|glyph|symbols?|material|solid|regular|outlined?|rounded|light|fw|[a-z]|xs|sm|md|lg|xl|small|medium|large|root|default|notranslate)$/i;

function wordsOf(node) {
  if (typeOf(node) === TEXT) return squash(node.data);
  if (typeOf(node) !== ELEMENT || UNREAD_TAGS.has(tagOf(node)) || !isRendered(node)) return "";
  if (matches(node, APART) || node.control || within(node, APART).length) return null;
  const words = node.innerText?.trim() ?? "";
  return words.includes("\n") ? null : squash(words);
}

/** The nearest words on one side. Another control ends the search. */
function wordsBeside(start, side) {
  for (let node = start[side]; node; node = node[side]) {
    const words = wordsOf(node);
    if (side === "nextSibling" && typeOf(node) === ELEMENT && /^h\d$/.test(tagOf(node)) && start.localName !== "input")
      return null;
    if (words === null || words.length > LONGEST_LABEL) return null;
    if (/[\p{L}\p{N}]/u.test(words)) return { words, isLabel: node instanceof HTMLLabelElement };
  }
  return null;
}

function labelOfHost(field) {
  const { host } = rootOf(field);
  if (!host || rootOf(field).querySelectorAll(CONTROL).length > 2) return "";
  const labels = squash(
    labelsOf(host)
      .map((label) => label.innerText)
      .join(" "),
  );
  return attr(host, "aria-label") || labels || attr(host, "label") || attr(host, "title") || labelOfHost(host);
}

function labelBeside(field, role, takesLoose) {
  const boxes = CHECKABLE.has(role);
  const alone = (node) => fieldsIn(node).every((one) => one === field || field.contains(one));
  let loose = "";
  for (const node of [field, ...ancestorsOf(field, 5)]) {
    if (node !== field && !alone(node)) break;
    const [before, after] = [wordsBeside(node, "previousSibling"), wordsBeside(node, "nextSibling")];
    const found = boxes ? (after ?? before) : before;
    if (found?.isLabel || (found && boxes)) return found.words;
    if (after?.isLabel) return after.words;
    // Nearer words may be the widget's own value, so a real label further out wins.
    const hidden = labelsOf(node.previousElementSibling ?? node).find(isRendered);
    if (hidden && node.previousElementSibling && !fieldsIn(parentOf(node)).includes(node.previousElementSibling))
      return squash(hidden.innerText);
    if (
      found &&
      takesLoose &&
      !loose &&
      /\p{L}/u.test(found.words) &&
      boxOf(node).height < 3 * Math.max(boxOf(field).height, 20) &&
      fillsMostOf(node, field)
    )
      loose = found.words;
  }
  return loose;
}

/** Words before a narrow input are the tags or the value of its widget. */
const fillsMostOf = (node, field) => node !== field || boxOf(field).width > 24;

/** An icon font draws a word such as "arrow_back" as one sign. */
export const isLigature = (words, element) =>
  /^\s*[a-z][a-z\d_]*\s*$/.test(words) && /icon|symbol/i.test(styleOf(element).fontFamily);

function isIcon(element, tag) {
  if (tag === "svg" || tag === "img") return true;
  if (firstElementOf(element) || shadowOf(element)) return tag.includes("icon");
  if (tag === "i" || tag.includes("icon") || /^\s*[✓✔]\s*$/.test(textOf(element))) return true;
  if (textOf(element).trim()) return isLigature(textOf(element), element);
  doubt();
  const { backgroundImage, maskImage } = styleOf(element);
  const before = getComputedStyle(element, "::before");
  return backgroundImage.startsWith("url") || maskImage?.startsWith("url") || !/^(?:none|normal)$/.test(before.content);
}

/** Drawn or not. */
function iconsIn(control) {
  const icons = [];
  let met = 0;
  const search = (element) => {
    if (met++ > MOST_ICON_PARTS) return;
    if (isIcon(element, tagOf(element))) icons.push(element);
    else eachChild(element, (node) => typeOf(node) === ELEMENT && search(node));
  };
  search(control);
  return icons;
}

export const hasIcon = (element) => iconsIn(element).length > 0;

const isTelling = (word) =>
  !/\d[a-z]|[a-z]\d.*\d|[:[]/i.test(word) &&
  word
    .split(/[-_]+|(?<=[a-z])(?=[A-Z])/)
    .slice(-2)
    .some((part) => /^[a-z]{2,}$/i.test(part) && !PLAIN_WORDS.test(part));
const fileName = (address) =>
  /^(?:data|blob):/.test(address)
    ? ""
    : address
        .replace(/[?].*/, "")
        .split(/[/#]/)
        .at(-1)
        .replace(/\.\w+$/, "");

/** Of an element's classes, the one that the fewest other elements share says the most. */
function rarestClass(element) {
  const count = (name) => document.getElementsByClassName(name).length - (name.includes("-") ? 0.5 : 0);
  return [...element.classList]
    .filter(isTelling)
    .reduce((best, name) => (best && count(best) < count(name) ? best : name), "");
}

function iconName(icon) {
  const use = icon.querySelector("use");
  const given = ["data-icon", "icon", "name", "data-testid", "data-lucide"]
    .map((name) => attr(icon, name))
    .find(Boolean);
  const linked = fileName(attr(use ?? icon, "href") ?? attr(use ?? icon, "xlink:href") ?? attr(icon, "src") ?? "");
  return squash(textOf(icon).replace(/\p{Co}/gu, "")) || given || (isTelling(linked) && linked) || rarestClass(icon);
}

export function tipOf(element) {
  const names = attributeNamesOf(element).filter((name) => name === "title" || TIP.test(name));
  return (
    names.map((name) => squash(attr(element, name))).find((words) => /\p{L}/u.test(words) && words !== "true") ?? ""
  );
}

/** The end of a long identifier is what tells it from its siblings. */
const lastPart = (words) => (words.length > LONGEST_HINT ? `…${[...words].slice(-LONGEST_HINT).join("")}` : words);

/** A name for a control that has none by the rules. */
export function guessedName(control, role, { loose = true } = {}) {
  doubt();
  const field = FIELDS.has(role) || CHECKABLE.has(role) || control instanceof HTMLInputElement;
  const words =
    labelOfHost(control) ||
    (field && labelBeside(control, role, loose)) ||
    wordsUnder(control) ||
    (loose ? tipOf(control) : "");
  if (words || field || role === "iframe" || role === "canvas") return clip(squash(words), LONGEST_LABEL);
  const tip = [...within(control, "*")].slice(0, MOST_ICON_PARTS).filter(isRendered).map(tipOf).find(Boolean);
  const isSmall = (icon) => isRendered(icon) && (tagOf(icon) === "img" || boxOf(icon).width <= LARGEST_ICON);
  return tip ? clip(tip, LONGEST_LABEL) : lastPart(iconsIn(control).filter(isSmall).map(iconName).find(Boolean) ?? "");
}

const hints = new WeakMap();

/** With no name to go by, the author's own word for the element is better than nothing. Classes come and go, so the first stays. */
export function hintFor(element) {
  if (!hints.has(element))
    hints.set(
      element,
      lastPart(
        squash(attr(element, "name") || attr(element, "id") || rarestClass(element) || element.classList[0] || ""),
      ),
    );
  return hints.get(element);
}

/** A shape takes the pointer for the words that are drawn on it. */
function wordsUnder(shape) {
  const texts =
    shape instanceof SVGGeometryElement && tagOf(parentOf(shape)) === "g" ? within(parentOf(shape), "text") : [];
  if (texts.length !== 1) return "";
  const [box, { x, y, width, height }] = [boxOf(shape), boxOf(texts[0])];
  return x + width / 2 > box.left &&
    x + width / 2 < box.right &&
    y + height / 2 > box.top &&
    y + height / 2 < box.bottom
    ? textOf(texts[0])
    : "";
}

const seenHidden = new WeakSet();

/** Whether the tick that marks a choice is drawn; null if there is none. One with no name is known by having been hidden. */
export function tickOf(choice) {
  const icons = iconsIn(choice).filter((icon) => icon !== choice);
  if (icons.length) doubt();
  const marks = icons.filter((icon) => !hoverRules().revealed.has(icon));
  for (const icon of marks) if (boxOf(icon).width > 0 && styleOf(icon).visibility === "hidden") seenHidden.add(icon);
  // Elsewhere a tick is only the icon of a command, such as "Approve".
  const hasHiddenLike = (icon) =>
    icon.classList.length > 0 &&
    [...parentOf(choice).getElementsByClassName(attr(icon, "class"))].some((one) => !isPainted(one));
  const isMark = (icon) =>
    TICK.test(iconName(icon)) && (!isPainted(icon) || choice.closest(LISTS) || hasHiddenLike(icon));
  const ticks = marks.filter((icon) => seenHidden.has(icon) || isMark(icon));
  return ticks.length ? ticks.some(isPainted) : null;
}
