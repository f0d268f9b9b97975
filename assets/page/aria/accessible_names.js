// Accessible names, after the W3C's name computation.
import { concealed } from "../secrets/conceal.js";
import { isInlineOrContents } from "../dom/boxes.js";
import {
  aria,
  attr,
  eachChild,
  elementsWithIds,
  has,
  hasText,
  isAriaHidden,
  isElement,
  isRendered,
  isTextNode,
  nearest,
  rootOf,
  styleOf,
  tagOf,
  textOf,
  within,
} from "../dom/dom.js";
import { squash, wordSet } from "../dom/text.js";
import { preventCaching } from "../snapshot/cache/dependencies.js";
import { generatedText, generators } from "../dom/generated_content.js";
import { FIELDS, roleOf, valueOf } from "./roles.js";
import { isSecret } from "../secrets/secret_fields.js";
import { strikeAt, struck, unmarked } from "../snapshot/strikethrough.js";
/** @import { AnyElement } from "../dom/dom.js" */

/**
 * The state of one name's computation.
 * @typedef {object} Search
 * @property {Element | null} subject The element being named. Null while `aria-labelledby` is followed.
 * @property {boolean} branch It is a tree item or a menu item, which its sub-items do not name.
 * @property {boolean} marks Struck words are marked.
 * @property {boolean} generated The text of `::before` and `::after` counts.
 * @property {boolean} [hidden] Hidden text counts, because the label that holds it is hidden itself.
 * @property {boolean} [referenced] `aria-labelledby` has been followed, which is done only once.
 * @property {Set<Element>} [used] The elements that `aria-labelledby` has already put in the name.
 */

const LABELS = document.getElementsByTagName("label");
const NAMED_BY_CONTENT = wordSet(
  "button link checkbox radio switch option tab menuitem menuitemcheckbox menuitemradio treeitem heading",
);
/** @type {Record<string, string>} */
const CAPTIONS = { fieldset: "legend", table: "caption", figure: "figcaption", svg: "title" };
/** @type {Record<string, string>} */
const DEFAULT_LABELS = { submit: "Submit", reset: "Reset" };
export const UNREAD_TAGS = wordSet("script style noscript template head title desc defs");

/** Whether its text is no part of the page's, as a script's is not. @param {Element} element */
export const isUnread = (element) => UNREAD_TAGS.has(tagOf(element));

/** @param {AnyElement} element @returns {HTMLLabelElement[]} */
export function labelsOf(element) {
  // A browser searches the whole page for each button's labels.
  if (rootOf(element) === document && !LABELS.length) return [];
  if (element.labels instanceof NodeList) return [...element.labels];
  if (!tagOf(element).includes("-")) return [];
  // A custom element has no `labels`, even if it is associated with a form.
  const id = attr(element, "id");
  /** @type {HTMLLabelElement[]} */
  const named = id
    ? [...rootOf(element).querySelectorAll(/** @type {"label"} */ (`label[for="${CSS.escape(id)}"]`))]
    : [];
  /** @type {HTMLLabelElement | null} */
  const around = element.closest("label:not([for])");
  return around && (around.control ?? element) === element ? [around, ...named] : named;
}

const SCRIPT_MARKS = new Map([
  ["sup", "^"],
  ["sub", "_"],
]);

/**
 * The sign to put before a superscript or a subscript, so that 10² does not read as 102.
 * @param {string} before @param {Element} element @param {string} tag
 */
export function scriptMark(before, element, tag) {
  const sign = SCRIPT_MARKS.get(tag);
  return sign && /^\d/.test(textOf(element)) && /\d$/.test(unmarked(before.slice(-2))) ? sign : "";
}

/** @param {Element} element @param {Search} search @returns {string} */
function contentText(element, search) {
  let text = search.generated ? generatedText(element, "::before") : "";
  const shown = search.hidden || styleOf(element).visibility === "visible";
  eachChild(element, (node) => {
    if (isElement(node)) {
      text += scriptMark(text, node, tagOf(node)) + partText(node, search);
    } else if (shown && isTextNode(node)) {
      const isStruck = search.marks && hasText(node) && strikeAt(element);
      text += isStruck ? struck(node.data) : node.data;
    }
  });
  return search.generated ? text + generatedText(element, "::after") : text;
}

/**
 * A field within a label adds its value to the name.
 * @param {Element} field @param {string} role @param {Search} search
 */
function embeddedValue(field, role, search) {
  if (isSecret(field) || concealed.has(field)) return "";
  if (role === "listbox" && tagOf(field) !== "select")
    return [...within(field, "[aria-selected=true]")].map(textOf).join(" ");
  return valueOf(field, role) ?? (role === "combobox" ? contentText(field, search) : "");
}

/** What one element adds to the name of another. @param {Element} element @param {Search} search @returns {string} */
function partText(element, search) {
  const tag = tagOf(element);
  if (element === search.subject || UNREAD_TAGS.has(tag)) return "";
  if (!search.referenced && search.used?.has(element) && !has(element, "aria-labelledby")) return "";
  const { display } = styleOf(element);
  if (!search.hidden && (display === "none" || isAriaHidden(element))) return "";
  const role = roleOf(element, tag);
  if ((role === "group" || role === "menu") && search.branch) return "";
  if (FIELDS.has(role)) return ` ${embeddedValue(element, role, search)} `;
  const given = tag !== "slot" && givenName(element, tag, search);
  if (given) return ` ${given} `;
  const text = contentText(element, search) || (attr(element, "title") ?? "");
  return isInlineOrContents(display) && tag !== "br" ? text : ` ${text} `;
}

/** The text of the elements that `aria-labelledby` names. @param {Element} element @param {Search} search */
function referencedText(element, search) {
  const ids = search.referenced ? null : attr(element, "aria-labelledby");
  if (!ids) return "";
  preventCaching();
  const texts = elementsWithIds(element, ids).map((source) => {
    const hidden = !isRendered(source) || nearest(source, isAriaHidden) !== null;
    search.used ??= new Set();
    search.used.add(source);
    return partText(source, { ...search, subject: null, referenced: true, hidden });
  });
  return squash(texts.join(" "));
}

/**
 * A name from anything but the content or a tooltip.
 * @param {AnyElement} element @param {string} tag @param {Search} search
 */
function givenName(element, tag, search) {
  const given = referencedText(element, search) || aria(element, "Label")?.trim();
  if (given) return given;
  if (element === search.subject) {
    const texts = labelsOf(element).map((label) => contentText(label, { ...search, hidden: !isRendered(label) }));
    const labelled = squash(texts.join(" "));
    if (labelled) return labelled;
  }
  const type = tag === "input" && element.type;
  if (tag === "img" || tag === "area" || type === "image") return attr(element, "alt");
  if (type === "button" || type === "submit" || type === "reset") {
    return has(element, "value") ? element.value : DEFAULT_LABELS[type];
  }
  const caption = Object.hasOwn(CAPTIONS, tag) && element.querySelector(`:scope > ${CAPTIONS[tag]}`);
  return caption ? contentText(caption, search) : "";
}

/**
 * With `marks`, struck words are marked as in snapshot/strikethrough.js.
 * @param {Element} element @param {string} role
 */
export function nameOf(element, role = roleOf(element), marks = false) {
  const search = {
    subject: element,
    branch: role === "treeitem" || role.startsWith("menuitem"),
    marks,
    // Generated content is costly to look up, and on a link that has text it is nearly always decoration.
    generated: (role !== "link" && role !== "heading") || generators().has(element),
  };
  let name = squash(givenName(element, tagOf(element), search) ?? "");
  if (!name && NAMED_BY_CONTENT.has(role)) {
    name = squash(contentText(element, search)) || squash(contentText(element, { ...search, generated: true }));
  }
  return (
    name || squash(attr(element, "title") || attr(element, "placeholder") || attr(element, "aria-placeholder") || "")
  );
}
