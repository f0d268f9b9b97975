// Says which controls a click or a key would set off, so that the core can judge their words.
import { attr, clip, hears, idOf, nearest, parentOf, rootOf, squash, textOf } from "./dom.js";
import { nameOf } from "./names.js";
import { CONTROLS, roleOf } from "./roles.js";

const DOERS = new Set(["button", "link", "menuitem"]);
const LONGEST_LABEL = 300;
// More words than this are a sentence or an article's title, not a command.
const MOST_LOOSE_WORDS = 8;

const drawnText = (element) => squash(element.innerText ?? textOf(element));

export const wordsOf = (element) => clip(nameOf(element, roleOf(element)) || drawnText(element), LONGEST_LABEL);

function described(element) {
  const name = wordsOf(element);
  // A label for screen readers may differ from what is drawn, and either can say what happens.
  const said = [name, clip(drawnText(element), LONGEST_LABEL), element.type === "submit" && attr(element, "value")];
  const strict = roleOf(element) === "button" || roleOf(element) === "form";
  const words = said.filter((text) => text && (strict || text.split(" ").length <= MOST_LOOSE_WORDS));
  return { id: idOf(element), name: said[1] || name, words: [...new Set(words)].join(" | ") };
}

function clicked(hit) {
  const found = [];
  for (let node = hit; node && node !== document.body; node = parentOf(node)) {
    const subject = node instanceof HTMLLabelElement ? (node.control ?? node) : node;
    const role = roleOf(subject);
    // Choosing an option or entering a field commits nobody, whatever its label says.
    if (CONTROLS.has(role) && !DOERS.has(role)) return [];
    if (DOERS.has(role)) return [subject, ...found];
    const edge = getComputedStyle(node).cursor === "pointer" && getComputedStyle(parentOf(node) ?? node).cursor !== "pointer";
    if (node === hit || edge || hears(node)) found.push(node);
  }
  return found;
}

/** Enter presses a form's first submit button. Without one, a script may do what any of its buttons does. */
function submitted(field) {
  const form = field.form ?? nearest(field, (node) => ["form", "dialog"].includes(roleOf(node)));
  if (!form) return [];
  const buttons = [...rootOf(form).querySelectorAll("button, input, [role=button]")].filter(
    (one) => roleOf(one) === "button" && (one.form === form || Node.prototype.contains.call(form, one)),
  );
  const submit = buttons.find((one) => one.form && (one.type === "submit" || one.type === "image"));
  return submit ? [submit] : buttons;
}

export function activated(element, key, held = []) {
  if (!key) return clicked(element).map(described);
  const keyed = [...document.querySelectorAll("[accesskey]")].filter((one) => one.accessKey.toLowerCase() === key.toLowerCase());
  const found = held.includes("Alt") ? keyed.flatMap(clicked) : [];
  if (key === "Enter" || key === " ") found.push(...clicked(element));
  const inLines = element instanceof HTMLTextAreaElement || element.isContentEditable === true;
  if (key === "Enter" && !DOERS.has(roleOf(element)) && (held.length || !inLines)) found.push(...submitted(element));
  return found.map(described);
}
