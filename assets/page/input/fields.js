// Fields: checks before text goes in, reading it back, and the values that have no real input.
import {
  ELEMENT,
  TEXT,
  aria,
  attr,
  eachChild,
  focused,
  hears,
  holds,
  isConnected,
  isPage,
  isRendered,
  matches,
  nearest,
  parentOf,
  rootOf,
  styleOf,
  tagOf,
  typeOf,
  within,
} from "../dom/dom.js";
import { Refusal } from "../dom/refusal.js";
import { squash } from "../dom/text.js";
import { nextPaint, pause } from "../dom/timers.js";
import { concealed } from "../secrets/conceal.js";
import { tickOf } from "../aria/fallback_names.js";
import { editors, isEditor, isFunnel, isTerminal } from "../widgets/editors.js";
import { ask } from "../dom/probe_channel.js";
import { UNREAD_TAGS } from "../aria/accessible_names.js";
import { PASTE, TYPING } from "../probe/node_flags.js";
import {
  CHECKABLE,
  CONTROLS,
  PICKED_TYPES,
  checkedState,
  isDisabled,
  isReadOnly,
  roleOf,
  valueOf,
} from "../aria/roles.js";
import { isSecret } from "../secrets/secret_fields.js";
import { fieldsIn, isBare } from "../widgets/widget_parts.js";

const TYPED_TYPES = new Set(["text", "search", "email", "url", "tel", "password", "number"]);
// What these say of the text is a suggestion or a complaint, not the text itself.
const ASIDES = new Set(["listbox", "option", "menu", "menuitem", "alert", "status", "tooltip"]);
const LARGEST_SURROUNDINGS = 400;

let original = null;
let surroundings = { area: null, runs: [] };

/** A label stands for its control, an editor's text for its input, and a wrapper for the one field inside. */
export function controlOf(element) {
  if (element instanceof HTMLLabelElement) return element.control ?? element;
  if (element.isContentEditable === true) return nearest(element, isEditor) ?? element;
  const role = roleOf(element);
  if (matches(element, "input, textarea, select") || (CONTROLS.has(role) && !/box$/.test(role)) || role === "checkbox")
    return element;
  const widget = nearest(element, (node) => editors().funnelOf.has(node));
  if (widget) return editors().funnelOf.get(widget);
  const inner = /^(?:combo|text|search)box$/.test(role) ? fieldsIn(element) : [];
  return inner.length === 1 ? inner[0] : element;
}

/** For text, any wrapper will do. */
export function fieldOf(element) {
  const control = controlOf(element);
  const inner =
    control === element && !isPage(element) && !kindOf(element) ? fieldsIn(element.shadowRoot ?? element) : [];
  return inner.length === 1 ? inner[0] : control;
}

function kindOf(field) {
  if (isFunnel(field)) return isTerminal(field) ? "terminal" : "code";
  if (isEditor(field)) return "rich";
  if (field instanceof HTMLTextAreaElement) return "lines";
  if (field instanceof HTMLInputElement && TYPED_TYPES.has(field.type))
    return field.type === "number" ? "number" : "line";
  return field instanceof HTMLInputElement && PICKED_TYPES.has(field.type) ? "picked" : null;
}

export const takesText = (field) => ![null, "picked"].includes(kindOf(field)) && !isReadOnly(field);

/** By the language that the page states for it. Empty if it states none. */
function decimalSignOf(field) {
  const marked = nearest(field, (node) => attr(node, "lang"));
  try {
    return marked ? ((0.5).toLocaleString(attr(marked, "lang")).match(/[.,]/)?.[0] ?? "") : "";
  } catch {
    return ""; // It is no language's tag.
  }
}

/** A field may stop being read-only once it has the focus, so that is checked only then. */
export function describeField(field, anyKind) {
  if (isDisabled(field)) throw new Refusal("element_disabled");
  // A grid's cell or a canvas takes keys too. On a button they would press it.
  const takesKeys = anyKind && !isPage(field) && (!CONTROLS.has(roleOf(field)) || roleOf(field) === "canvas");
  const kind = kindOf(field) ?? (takesKeys ? "keys" : null);
  if (!kind) throw new Refusal(anyKind !== undefined && isPage(field) ? "nothing_focused" : "element_not_editable");
  return {
    kind,
    decimalSign: kind === "number" ? "." : decimalSignOf(field),
    exact: kind === "code" || (kind === "rich" && /mono/i.test(styleOf(field).fontFamily)),
    opensOnClick: isReadOnly(field) && hears(field),
    command: /^(?:Mac|iP)/.test(navigator.platform) ? "Meta" : "Control",
  };
}

/** Let the handlers that the page has queued run: microtasks, tasks, and an animation frame if it asked for one. */
export async function drain() {
  await pause(0);
  if (ask("report")?.soon !== 0) await nextPaint();
}

export const hasFocus = (element) => focused() !== null && holds(element, focused());

export async function checkField(field) {
  await drain();
  if (!isConnected(field)) throw new Refusal("stale_reference");
  if (isDisabled(field)) throw new Refusal("element_disabled");
  if (kindOf(field) && isReadOnly(field)) throw new Refusal("element_not_editable");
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
  const kind = kindOf(field);
  if (field.editContext) {
    // For an editor that keeps no selection of its own.
    const { length } = field.editContext.text;
    if (all) field.editContext.updateSelection(0, length);
  } else if (kind === "rich") {
    const selection = rootOf(field).getSelection?.() ?? getSelection();
    if (all) selection.selectAllChildren(field);
    else selection.collapse(...endOf(field));
  } else if (!["line", "lines", "number"].includes(kind)) return;
  else if (all) field.select();
  else if (field.selectionStart !== null) field.setSelectionRange(field.value.length, field.value.length);
  else if (field.value) {
    // E-mail and number fields have no selection range, but a new value puts the caret at its end.
    const { value } = field;
    field.value = "";
    field.value = value;
  }
}

/** The runs of text in a part of the page. */
export function runsIn(element, skips = () => false, runs = []) {
  if (UNREAD_TAGS.has(tagOf(element)) || tagOf(element) === "textarea" || skips(element)) return runs;
  eachChild(element, (node) => {
    if (typeOf(node) === ELEMENT) runsIn(node, skips, runs);
    else if (typeOf(node) === TEXT && node.data.trim()) runs.push(node.data);
  });
  return runs;
}

function areaAround(field) {
  let area = field;
  for (let up = 0; up < 4 && area !== document.body && parentOf(area); up++) {
    if (within(parentOf(area), "*").length > LARGEST_SURROUNDINGS) break;
    area = parentOf(area);
  }
  return area;
}

/** The text that has come up around the field since it was entered: tags, or more of a prompt's line. */
export function gainedText() {
  const old = [...surroundings.runs];
  const isAside = (element) => ASIDES.has(roleOf(element)) || tagOf(element) === "select" || !isRendered(element);
  const fresh = runsIn(surroundings.area, isAside).filter(
    (run) => !(old.includes(run) && old.splice(old.indexOf(run), 1)),
  );
  return fresh.map((run) => squash(run.slice(old.find((was) => run.startsWith(was))?.length ?? 0)));
}

export function readField(field) {
  const value = (kindOf(field) && valueOf(field, "textbox")) || "";
  const selectsRest = field.selectionStart < field.selectionEnd && field.selectionEnd === value.length;
  const completes = selectsRest || /inline|both/.test(aria(field, "AutoComplete"));
  return { value, secret: isSecret(field), concealed: concealed.has(field), completes };
}

/** A page that hears only of pastes would miss text that comes any other way. */
export const hearsOnlyPastes = (field) => /^line/.test(kindOf(field)) && hears(field, PASTE) && !hears(field, TYPING);

export async function enterField(field, all) {
  original = isEditor(field) ? [...field.childNodes].map((node) => node.cloneNode(true)) : field.value;
  const [before, hadFocus] = [readField(field), hasFocus(field)];
  if (!isRendered(field)) throw new Refusal("element_not_visible");
  // In design mode, Firefox lets no element take the focus: only the window can.
  if (document.designMode === "on") window.focus();
  field.focus({ preventScroll: true });
  await checkField(field);
  if (all || !hadFocus) select(field, all);
  const area = areaAround(field);
  surroundings = { area, runs: runsIn(area) };
  return { ...before, hadFocus };
}

export function announce(field) {
  field.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  field.dispatchEvent(new Event("change", { bubbles: true }));
}

export function restoreField(field) {
  if (isFunnel(field)) return;
  if (isEditor(field)) field.replaceChildren(...original);
  else field.value = original;
  announce(field);
}

/** The browser's own reading of a value, tried on a copy so that a bad one never touches the field. */
export function normalValue(field, value) {
  const copy = field.cloneNode();
  copy.value = value;
  const wrong =
    field.type === "range"
      ? Number(copy.value) !== Number(value) || !value.trim()
      : field.type === "color"
        ? !/^#[0-9a-f]{6}$/i.test(value)
        : value !== "" && copy.value === "";
  if (wrong) throw new Refusal("invalid_value", { type: field.type, min: field.min, max: field.max, step: field.step });
  return copy.value;
}

export function setValue(field, value) {
  field.value = value;
  announce(field);
}

/**
 * A slider that is drawn by script may pass its value on only after a key or a drag. So this brings it within a step
 * of `value`, and names the key for the last one.
 */
export function approachValue(field, value) {
  if (field.type !== "range" || field.step === "any" || field.value === value || isBare(field)) return null;
  const near = Object.assign(field.cloneNode(), { value });
  near.stepDown();
  const key = near.value === value ? "ArrowDown" : "ArrowUp";
  if (key === "ArrowDown") near.stepUp();
  if (near.value !== field.value) setValue(field, near.value);
  return key;
}

export function readChecked(element) {
  const role = roleOf(element);
  const state = CHECKABLE.has(role) ? (checkedState(element) ?? "false") : (checkedState(element) ?? tickOf(element));
  if (state === null) throw new Refusal("not_checkable");
  return { state: String(state), radio: role.endsWith("radio") };
}
