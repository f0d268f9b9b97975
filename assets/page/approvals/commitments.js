// Says which controls a click or a key would set off, and describes them for the core to judge.
import {
  aria,
  attr,
  hears,
  isRendered,
  nearestMatching,
  parentOf,
  pathToRoot,
  rootOf,
  styleOf,
  tagOf,
  textOf,
  within,
} from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { focusHolder, isFrame, requireElementAt } from "../dom/frame.js";
import { clip, hasTwoLetters, squash } from "../dom/text.js";
import { nameOf } from "../aria/accessible_names.js";
import { childrenAsDrawn } from "../dom/sibling_order.js";
import { CONTROLS, nearestWithRole, roleOf } from "../aria/roles.js";
/** @import { AnyElement } from "../dom/dom.js" */

/** @typedef {Element & Partial<Pick<HTMLInputElement, "form" | "type">>} FormPart */

const COMMAND_ROLES = new Set(["button", "link", "menuitem"]);
const LONGEST_LABEL = 300;
const LONGEST_SURROUNDINGS = 1500;
const MOST_NODES = 2000;
const CARD_FIELD = /\bcc\b|card|cv[cv]|kort|kart|carte|carta|cart[aã]o|tarjeta/i;
const MENUS = "nav, footer, h1, h2, h3, h4, h5, h6, [role=navigation], [role=contentinfo], [role=heading]";

/**
 * The texts in an element in the order in which they are drawn, with a line break around each block.
 * @param {Element} element @param {(node: Element) => boolean} isLeftOut
 */
function textsIn(element, isLeftOut) {
  const texts = [];
  /** @type {Node[]} */
  const waiting = [element];
  for (let count = 0; waiting.length && count < MOST_NODES; count++) {
    const node = waiting.pop();
    if (node instanceof Text) texts.push(node.data);
    else if (node instanceof Element && isRendered(node) && !isLeftOut(node)) {
      if (!styleOf(node).display.startsWith("inline")) {
        texts.push("\n");
        waiting.push(new Text("\n"));
      }
      waiting.push(...childrenAsDrawn(node).slice(0, MOST_NODES).reverse());
    }
  }
  return texts;
}

/** An icon font's ligature is one word in lower case, alone in its element. @param {Element} node */
const isLigature = (node) => !node.firstElementChild && /^[a-z][a-z\d_]+$/.test(textOf(node).trim());

/** @param {AnyElement} element */
const drawnText = (element) => squash(element.innerText ?? textOf(element));

/** @param {Element} element */
const wordsOf = (element) => clip(nameOf(element) || drawnText(element), LONGEST_LABEL);

/** Each way in which the control's label can be read, the likeliest first. @param {AnyElement} element */
function readingsOf(element) {
  /** A person sees a gap between two elements' texts. @param {(node: Element) => boolean} isLeftOut */
  const spaced = (isLeftOut) => squash(textsIn(element, isLeftOut).join(" "));
  const withoutIcons = spaced((node) => node !== element && isLigature(node));
  const withIcons = spaced(() => false);
  const drawn = drawnText(element);
  const names = [wordsOf(element), element.type === "submit" ? attr(element, "value") : null];
  // A name that only runs the drawn texts together would fuse an icon with its label.
  const otherNames = names.filter((name) => name?.replaceAll(" ", "") !== drawn.replaceAll(" ", ""));
  const labels = /** @type {string[]} */ ([withoutIcons, withIcons, drawn, ...otherNames].filter(Boolean));
  return [...new Set(labels.map((label) => clip(label, LONGEST_LABEL)))];
}

/**
 * A "reference" only leads to or shows something, such as a link in a menu or a column's header.
 * @param {Element} element
 */
function kindOf(element) {
  const toggles =
    ["Expanded", "Pressed"].some((state) => aria(element, state) !== null) ||
    /^(?:true|menu|listbox)$/.test(aria(element, "HasPopup") ?? "");
  if (toggles || tagOf(element) === "summary" || element.closest("thead th, tr:first-child > th")) return "reference";
  const address = roleOf(element) === "link" ? attr(element, "href") : null;
  if (!address || /^(?:#$|javascript:)/.test(address)) return "button";
  const { display, backgroundColor } = styleOf(element);
  const isPlain = display === "inline" && backgroundColor === "rgba(0, 0, 0, 0)";
  const inText = [element.previousSibling, element.nextSibling].some(
    (node) => node instanceof Text && hasTwoLetters(node.data),
  );
  return isPlain && (inText || element.closest(MENUS)) ? "reference" : "link";
}

/** @param {Element} field */
const isForCard = (field) => CARD_FIELD.test(`${attr(field, "autocomplete")} ${attr(field, "name")} ${nameOf(field)}`);

/** What the control's form, dialog or section says about it. @param {FormPart} element */
function surroundingsOf(element) {
  const holder =
    element.form ??
    nearestMatching(element, "form, dialog, section, [role=dialog], [role=alertdialog]") ??
    parentOf(element);
  if (!holder) return { around: "", takes_card: false };
  const text = textsIn(holder, (node) => COMMAND_ROLES.has(roleOf(node))).join(" ");
  const buttons = [...within(holder, "button, input[type=submit], [role=button]")].filter(isRendered);
  return {
    around: text.replace(/[^\S\n]+/g, " ").slice(-LONGEST_SURROUNDINGS),
    takes_card: [...within(holder, "input, iframe")].slice(0, 50).some(isForCard),
    // No other button follows it.
    is_main: buttons.every(
      (other) => other === element || other.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING,
    ),
  };
}

/** `control` has the fields of `Control` in horizon/_guard/commitment_classifier.py. @param {Element} element */
function described(element) {
  const labels = readingsOf(element);
  const name = labels[0] ?? "";
  let kind = kindOf(element);
  // What merely lies under the pointer may be a whole paragraph.
  if (kind === "button" && !["button", "form"].includes(roleOf(element)) && name.split(" ").length > 12) kind = "link";
  return { id: idOf(element), name, control: { labels, kind, ...surroundingsOf(element) } };
}

/** Whether it is the outermost element with a hand for a cursor. @param {Element} node */
const beginsHandCursor = (node) =>
  styleOf(node).cursor === "pointer" && styleOf(parentOf(node) ?? node).cursor !== "pointer";

/** The button or link around `hit`, and whatever on the way up to it may handle a click. @param {Element} hit */
function setOffByClick(hit) {
  const found = [];
  for (const node of pathToRoot(hit)) {
    if (node === document.body) break;
    const subject = node instanceof HTMLLabelElement ? (node.control ?? node) : node;
    const role = roleOf(subject);
    if (COMMAND_ROLES.has(role)) return [subject, ...found];
    // Choosing an option or entering a field commits nobody, whatever its label says.
    if (CONTROLS.has(role)) return [];
    if (node === hit || beginsHandCursor(node) || hears(node)) found.push(node);
  }
  return found;
}

/** @param {Element} form @returns {FormPart[]} */
const buttonsOf = (form) =>
  [...rootOf(form).querySelectorAll("button, input, [role=button]")].filter(
    (/** @type {FormPart} */ one) =>
      roleOf(one) === "button" && (one.form === form || Node.prototype.contains.call(form, one)),
  );

/** A form that is sent with no button pressed may do what any of them does. @param {Element} form */
export const submittedBy = (form) => buttonsOf(form).map(described);

/**
 * Enter presses a form's first submit button. Without one, a script may do what any of its buttons does.
 * @param {FormPart} field
 */
function submittedByEnter(field) {
  const form = field.form ?? nearestWithRole(field, "form", "dialog");
  if (!form) return [];
  const buttons = buttonsOf(form);
  const submit = buttons.find((one) => one.form && (one.type === "submit" || one.type === "image"));
  return submit ? [submit] : buttons;
}

/**
 * The controls that a click on the element would set off, or a key while the element has the focus.
 * @param {AnyElement} element @param {string} [key] @param {string[]} held The modifier keys.
 */
export function activated(element, key, held = []) {
  if (!key) return setOffByClick(element).map(described);
  const found = [];
  if (held.includes("Alt")) {
    for (const one of /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[accesskey]"))) {
      if (one.accessKey.toLowerCase() === key.toLowerCase()) found.push(...setOffByClick(one));
    }
  }
  if (key === "Enter" || key === " ") found.push(...setOffByClick(element));
  const breaksLine = !held.length && (element instanceof HTMLTextAreaElement || element.isContentEditable === true);
  if (key === "Enter" && !COMMAND_ROLES.has(roleOf(element)) && !breaksLine) found.push(...submittedByEnter(element));
  return found.map(described);
}

export const commitmentMethods = {
  /** @param {{ element: Element }} request */
  words: ({ element }) => wordsOf(element),
  /**
   * For a click at a point, or for a key. If that goes to a frame, the core asks again inside.
   * @param {{ x: number, y: number, element?: Element, key?: string, held?: string[] }} request
   */
  activated({ x, y, key, held, element = key ? focusHolder() : requireElementAt({ x, y }) }) {
    return isFrame(element) ? { frame: idOf(element) } : { controls: activated(element, key, held) };
  },
};
