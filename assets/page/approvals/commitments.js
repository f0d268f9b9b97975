// Says which controls a click or a key would set off, and describes them for the core to judge.
import {
  aria,
  attr,
  hears,
  isRendered,
  matches,
  nearest,
  parentOf,
  rootOf,
  styleOf,
  tagOf,
  textOf,
} from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { clip, squash } from "../dom/text.js";
import { nameOf } from "../aria/accessible_names.js";
import { childrenAsDrawn } from "../dom/sibling_order.js";
import { CONTROLS, roleOf } from "../aria/roles.js";

const DOERS = new Set(["button", "link", "menuitem"]);
const LONGEST_LABEL = 300;
const LONGEST_SURROUNDINGS = 1500;
const MOST_NODES = 2000;
const CARD_FIELD = /\bcc\b|card|cv[cv]|kort|kart|carte|carta|cart[aã]o|tarjeta/i;
const MENUS = "nav, footer, h1, h2, h3, h4, h5, h6, [role=navigation], [role=contentinfo], [role=heading]";

/** A person sees a gap between two elements' texts, and an icon in the place of its ligature. */
function textsIn(element, isLeftOut) {
  const [texts, waiting] = [[], [element]];
  for (let count = 0; waiting.length && count < MOST_NODES; count++) {
    const node = waiting.pop();
    if (node instanceof Text) texts.push(node.data);
    else if (node instanceof Element && isRendered(node) && !isLeftOut(node)) {
      if (!styleOf(node).display.startsWith("inline")) {
        texts.push("\n");
        waiting.push(new Text("\n"));
      }
      waiting.push(...[...childrenAsDrawn(node)].slice(0, MOST_NODES).reverse());
    }
  }
  return texts;
}

// An icon font's ligature is one word in lower case, alone in its element.
const isLigature = (node) => !node.firstElementChild && /^[a-z][a-z\d_]+$/.test(textOf(node).trim());

const drawnText = (element) => squash(element.innerText ?? textOf(element));

export const wordsOf = (element) => clip(nameOf(element, roleOf(element)) || drawnText(element), LONGEST_LABEL);

function labelsOf(element) {
  const apart = (isLeftOut) => squash(textsIn(element, isLeftOut).join(" "));
  const wordy = apart((node) => node !== element && isLigature(node));
  // A name that only runs the drawn texts together would fuse an icon with its label.
  const fused = drawnText(element).replaceAll(" ", "");
  const named = [wordsOf(element), element.type === "submit" && attr(element, "value")].filter(
    (name) => name && name.replaceAll(" ", "") !== fused,
  );
  const labels = [wordy, apart(() => false), drawnText(element), ...named];
  return [...new Set(labels.filter(Boolean).map((label) => clip(label, LONGEST_LABEL)))];
}

function kindOf(element) {
  const shows =
    ["Expanded", "Pressed"].some((state) => aria(element, state) !== null) ||
    /^(?:true|menu|listbox)$/.test(aria(element, "HasPopup"));
  if (shows || tagOf(element) === "summary" || element.closest("thead th, tr:first-child > th")) return "reference";
  const address = roleOf(element) === "link" ? attr(element, "href") : null;
  if (!address || /^(?:#$|javascript:)/.test(address)) return "button";
  const { display, backgroundColor } = styleOf(element);
  const isPlain = display === "inline" && backgroundColor === "rgba(0, 0, 0, 0)";
  const inText = [element.previousSibling, element.nextSibling].some(
    (node) => node instanceof Text && /\p{L}{2}/u.test(node.data),
  );
  return isPlain && (inText || element.closest(MENUS)) ? "reference" : "link";
}

function surroundingsOf(element) {
  const holder =
    element.form ??
    nearest(element, (node) => matches(node, "form, dialog, section, [role=dialog], [role=alertdialog]")) ??
    parentOf(element);
  if (!holder) return { around: "", takes_card: false };
  const around = textsIn(holder, (node) => DOERS.has(roleOf(node)))
    .join(" ")
    .replace(/[^\S\n]+/g, " ");
  const fields = [...Element.prototype.querySelectorAll.call(holder, "input, iframe")].slice(0, 50);
  const takesCard = fields.some((field) =>
    CARD_FIELD.test(`${attr(field, "autocomplete")} ${attr(field, "name")} ${nameOf(field, roleOf(field))}`),
  );
  const buttons = [
    ...Element.prototype.querySelectorAll.call(holder, "button, input[type=submit], [role=button]"),
  ].filter(isRendered);
  const isMain = buttons.every(
    (other) => other === element || other.compareDocumentPosition(element) & Node.DOCUMENT_POSITION_FOLLOWING,
  );
  return { around: around.slice(-LONGEST_SURROUNDINGS), takes_card: takesCard, is_main: isMain };
}

function described(element) {
  const labels = labelsOf(element);
  const isButton = roleOf(element) === "button" || roleOf(element) === "form";
  // What merely lies under the pointer may be a whole paragraph.
  const kind =
    kindOf(element) === "button" && !isButton && labels[0]?.split(" ").length > 12 ? "link" : kindOf(element);
  return { id: idOf(element), name: labels[0] ?? "", control: { labels, kind, ...surroundingsOf(element) } };
}

function clicked(hit) {
  const found = [];
  for (let node = hit; node && node !== document.body; node = parentOf(node)) {
    const subject = node instanceof HTMLLabelElement ? (node.control ?? node) : node;
    const role = roleOf(subject);
    // Choosing an option or entering a field commits nobody, whatever its label says.
    if (CONTROLS.has(role) && !DOERS.has(role)) return [];
    if (DOERS.has(role)) return [subject, ...found];
    const edge =
      getComputedStyle(node).cursor === "pointer" && getComputedStyle(parentOf(node) ?? node).cursor !== "pointer";
    if (node === hit || edge || hears(node)) found.push(node);
  }
  return found;
}

const buttonsOf = (form) =>
  [...rootOf(form).querySelectorAll("button, input, [role=button]")].filter(
    (one) => roleOf(one) === "button" && (one.form === form || Node.prototype.contains.call(form, one)),
  );

/** A form that is sent with no button pressed may do what any of them does. */
export const submittedBy = (form) => buttonsOf(form).map(described);

/** Enter presses a form's first submit button. Without one, a script may do what any of its buttons does. */
function submitted(field) {
  const form = field.form ?? nearest(field, (node) => ["form", "dialog"].includes(roleOf(node)));
  if (!form) return [];
  const buttons = buttonsOf(form);
  const submit = buttons.find((one) => one.form && (one.type === "submit" || one.type === "image"));
  return submit ? [submit] : buttons;
}

export function activated(element, key, held = []) {
  if (!key) return clicked(element).map(described);
  const keyed = [...document.querySelectorAll("[accesskey]")].filter(
    (one) => one.accessKey.toLowerCase() === key.toLowerCase(),
  );
  const found = held.includes("Alt") ? keyed.flatMap(clicked) : [];
  if (key === "Enter" || key === " ") found.push(...clicked(element));
  const inLines = element instanceof HTMLTextAreaElement || element.isContentEditable === true;
  if (key === "Enter" && !DOERS.has(roleOf(element)) && (held.length || !inLines)) found.push(...submitted(element));
  return found.map(described);
}
