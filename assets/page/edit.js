// Fields: checks before text goes in, and the values that have no real input.
import {
  Refusal, attr, clip, focused, holds, isConnected, matches, nearest, nextFrame, pause, rootOf, squash, styleOf,
} from "./dom.js";
import { concealed } from "./conceal.js";
import { ask } from "./link.js";
import {
  CHECKABLE, PICKED_TYPES, checkedState, isDisabled, isEditor, isReadOnly, isSecret, roleOf, valueOf,
} from "./roles.js";

const TYPED_TYPES = new Set(["text", "search", "email", "url", "tel", "password", "number"]);
const LISTED_CHOICES = 30;

let original = null;

/** A label stands for its control, and a wrapper with a field's role for the one field inside. */
export function controlOf(element) {
  if (element instanceof HTMLLabelElement) return element.control ?? element;
  if (element.isContentEditable === true) return nearest(element, isEditor);
  if (!["combobox", "textbox", "searchbox"].includes(roleOf(element))) return element;
  const inner = element.querySelectorAll("input:not([type=hidden]), textarea, [contenteditable=true]");
  return inner.length === 1 ? inner[0] : element;
}

export function fieldKind(field) {
  if (isDisabled(field)) throw new Refusal("element_disabled");
  if (!isReadOnly(field)) {
    if (field instanceof HTMLTextAreaElement || isEditor(field)) return "lines";
    if (field instanceof HTMLInputElement && TYPED_TYPES.has(field.type)) return field.type === "number" ? "number" : "line";
    if (field instanceof HTMLInputElement && PICKED_TYPES.has(field.type)) return "picked";
  }
  throw new Refusal("element_not_editable");
}

/** Let the handlers that the page has queued run: microtasks, tasks, and an animation frame if it asked for one. */
export async function drain() {
  await pause(0);
  if (ask("report")?.soon !== 0) await nextFrame();
}

export const hasFocus = (element) => focused() !== null && holds(element, focused());

export async function checkField(field) {
  await drain();
  if (!isConnected(field)) throw new Refusal("stale_reference");
  fieldKind(field);
  if (!hasFocus(field)) throw new Refusal("element_not_focused");
}

/** The place within an editor's last block. Firefox would put the text after that block. */
function endOf(block) {
  const nodes = [...block.childNodes];
  const last = nodes.findLast((node) => node instanceof Element || (node instanceof Text && node.data.trim()));
  if (last instanceof HTMLBRElement) return [block, nodes.indexOf(last)];
  const opens = last?.isContentEditable && !matches(last, "hr, img") && !styleOf(last).display.startsWith("inline");
  return opens ? endOf(last) : [block, nodes.length];
}

export function select(field, all) {
  if (isEditor(field)) {
    const selection = rootOf(field).getSelection?.() ?? getSelection();
    if (all) selection.selectAllChildren(field);
    else selection.collapse(...endOf(field));
  } else if (all) field.select();
  else if (field.selectionStart !== null) field.setSelectionRange(field.value.length, field.value.length);
  else if (field.value) {
    // E-mail and number fields have no selection range, but a new value puts the caret at its end.
    const { value } = field;
    field.value = "";
    field.value = value;
  }
}

export function readField(field) {
  return { value: valueOf(field, "textbox") ?? "", secret: isSecret(field), concealed: concealed.has(field) };
}

export async function enterField(field, all) {
  original = isEditor(field) ? [...field.childNodes].map((node) => node.cloneNode(true)) : field.value;
  const before = readField(field);
  const hadFocus = hasFocus(field);
  field.focus({ preventScroll: true });
  await checkField(field);
  if (fieldKind(field) !== "picked" && (all || !hadFocus)) select(field, all);
  return before;
}

function announce(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

export function restoreField(field) {
  if (isEditor(field)) field.replaceChildren(...original);
  else field.value = original;
  announce(field);
}

/** The browser's own reading of a value, tried on a copy so that a bad one never touches the field. */
export function normalValue(field, value) {
  const copy = field.cloneNode();
  copy.value = value;
  const wrong =
    field.type === "range" ? Number(copy.value) !== Number(value) || !value.trim()
    : field.type === "color" ? !/^#[0-9a-f]{6}$/i.test(value)
    : value !== "" && copy.value === "";
  if (wrong) throw new Refusal("invalid_value", { type: field.type, min: field.min, max: field.max, step: field.step });
  return copy.value;
}

export function setValue(field, value) {
  field.value = value;
  announce(field);
}

export function matchOptions(list, wanted) {
  if (!(list instanceof HTMLSelectElement)) throw new Refusal("not_a_select");
  if (wanted.length !== 1 && !list.multiple) throw new Refusal("single_select");
  const options = [...list.options];
  const listed = (some) => ({
    options: some.slice(0, LISTED_CHOICES).map((one) => ({ label: clip(squash(one.label), 100), value: clip(one.value, 100) })),
  });
  return wanted.map((text) => {
    const label = squash(text);
    const found = [
      options.filter((one) => squash(one.label) === label),
      options.filter((one) => one.value === text),
      options.filter((one) => squash(one.label).toLowerCase() === label.toLowerCase()),
    ].find((some) => some.length);
    if (!found) throw new Refusal("no_such_option", listed(options));
    if (new Set(found.map((one) => one.value)).size > 1) throw new Refusal("ambiguous_option", listed(found));
    if (matches(found[0], ":disabled")) throw new Refusal("element_disabled");
    return found[0].index;
  });
}

export function chooseOptions(list, indexes) {
  list.focus({ preventScroll: true });
  for (const option of list.options) option.selected = indexes.includes(option.index);
  announce(list);
}

export function readChecked(element) {
  const role = roleOf(element);
  if (!CHECKABLE.has(role) && attr(element, "aria-pressed") === null) throw new Refusal("not_checkable");
  return { state: checkedState(element) ?? "false", radio: role.endsWith("radio") };
}
