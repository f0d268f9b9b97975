// Accessible names, after the W3C's name computation.
import { concealed } from "../secrets/conceal.js";
import {
  ELEMENT,
  TEXT,
  aria,
  attr,
  eachChild,
  has,
  isRendered,
  nearest,
  rootOf,
  styleOf,
  tagOf,
  textOf,
  typeOf,
  within,
} from "../dom/dom.js";
import { squash } from "../dom/text.js";
import { doubt } from "../snapshot/cache/dependencies.js";
import { generatedText, generators } from "../dom/generated_content.js";
import { FIELDS, roleOf, valueOf } from "./roles.js";
import { isSecret } from "../secrets/secret_fields.js";
import { strikeAt, struck, unmarked } from "../snapshot/strikethrough.js";

const NAMED_BY_CONTENT = new Set(
  "button link checkbox radio switch option tab menuitem menuitemcheckbox menuitemradio treeitem heading".split(" "),
);
const CAPTIONS = { fieldset: "legend", table: "caption", figure: "figcaption", svg: "title" };
const DEFAULT_LABELS = { submit: "Submit", reset: "Reset" };
export const UNREAD_TAGS = new Set(["script", "style", "noscript", "template", "head", "title", "desc", "defs"]);

export function labelsOf(element) {
  if (element.labels instanceof NodeList) return [...element.labels];
  if (!tagOf(element).includes("-")) return [];
  // A custom element has no such list, whether or not a form knows it.
  const id = attr(element, "id");
  const named = id ? [...rootOf(element).querySelectorAll(`label[for="${CSS.escape(id)}"]`)] : [];
  const around = element.closest("label:not([for])");
  return around && (around.control ?? element) === element ? [around, ...named] : named;
}

const SCRIPT_MARKS = new Map([
  ["sup", "^"],
  ["sub", "_"],
]);

/** Raised or lowered digits would run into the number before them, and make another. */
export const scriptMark = (before, element, tag) =>
  SCRIPT_MARKS.has(tag) && /^\d/.test(textOf(element)) && /\d$/.test(unmarked(before.slice(-2)))
    ? SCRIPT_MARKS.get(tag)
    : "";

function contentText(element, search) {
  let text = search.generated ? generatedText(element, "::before") : "";
  const shown = search.hidden || styleOf(element).visibility === "visible";
  eachChild(element, (node) => {
    if (typeOf(node) === TEXT)
      text += !shown ? "" : search.marks && /\S/.test(node.data) && strikeAt(element) ? struck(node.data) : node.data;
    else if (typeOf(node) === ELEMENT) text += scriptMark(text, node, tagOf(node)) + partText(node, search);
  });
  return search.generated ? text + generatedText(element, "::after") : text;
}

function embeddedValue(field, role, search) {
  if (isSecret(field) || concealed.has(field)) return "";
  if (role === "listbox" && tagOf(field) !== "select")
    return [...within(field, "[aria-selected=true]")].map(textOf).join(" ");
  return valueOf(field, role) ?? (role === "combobox" ? contentText(field, search) : "");
}

/** What one element adds to the name of another. */
function partText(element, search) {
  const tag = tagOf(element);
  if (
    element === search.subject ||
    UNREAD_TAGS.has(tag) ||
    (!search.referenced && search.used?.has(element) && !has(element, "aria-labelledby"))
  )
    return "";
  const { display } = styleOf(element);
  if (!search.hidden && (display === "none" || attr(element, "aria-hidden") === "true")) return "";
  const role = roleOf(element, tag);
  // A branch is not named by its twigs.
  if ((role === "group" || role === "menu") && search.branch) return "";
  if (FIELDS.has(role)) return ` ${embeddedValue(element, role, search)} `;
  const given = tag !== "slot" && givenName(element, tag, search);
  if (given) return ` ${given} `;
  const text = contentText(element, search) || (attr(element, "title") ?? "");
  return (display === "inline" || display === "contents") && tag !== "br" ? text : ` ${text} `;
}

function referencedText(element, search) {
  const ids = search.referenced ? null : attr(element, "aria-labelledby");
  if (!ids) return "";
  doubt();
  const sources = ids.split(/\s+/).map((id) => rootOf(element).getElementById(id));
  const texts = sources.filter(Boolean).map((source) => {
    const hidden = !isRendered(source) || nearest(source, (node) => attr(node, "aria-hidden") === "true") !== null;
    search.used ??= new Set();
    search.used.add(source);
    return partText(source, { ...search, subject: null, referenced: true, hidden });
  });
  return squash(texts.join(" "));
}

function givenName(element, tag, search) {
  const given = referencedText(element, search) || aria(element, "Label")?.trim();
  if (given) return given;
  if (element === search.subject) {
    const texts = labelsOf(element).map((label) => contentText(label, { ...search, hidden: !isRendered(label) }));
    const labelled = squash(texts.join(" "));
    if (labelled) return labelled;
  }
  if (tag === "img" || tag === "area" || (tag === "input" && element.type === "image")) return attr(element, "alt");
  if (tag === "input" && ["button", "submit", "reset"].includes(element.type)) {
    return has(element, "value") ? element.value : DEFAULT_LABELS[element.type];
  }
  const caption = Object.hasOwn(CAPTIONS, tag) && element.querySelector(`:scope > ${CAPTIONS[tag]}`);
  return caption ? contentText(caption, search) : "";
}

/** With `marks`, its struck words have the marks of snapshot/strikethrough.js. */
export function nameOf(element, role, marks = false) {
  // Generated content is costly to look up, and on a link that has text it is nearly always decoration.
  const branch = role === "treeitem" || role.startsWith("menuitem");
  const search = {
    subject: element,
    branch,
    marks,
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
