// Gets a field ready for text: the focus, the caret and the selection. Remembers its old text, to restore it.
import {
  focused,
  hasText,
  hears,
  holds,
  isConnected,
  isRendered,
  matches,
  rootOf,
  styleOf,
  tagOf,
} from "../dom/dom.js";
import { Refusal } from "../dom/refusal.js";
import { squash, wordSet } from "../dom/text.js";
import { nextPaint, pause } from "../dom/timers.js";
import { ask } from "../dom/probe_channel.js";
import { isReadOnly, roleOf } from "../aria/roles.js";
import { isVisible } from "../locate/find.js";
import { PASTE, TYPING } from "../probe/node_flags.js";
import { areaAround } from "../verify/visible_changes.js";
import { isEditor, isFunnel } from "../widgets/editors.js";
import { clipboardEvent, selectedText } from "./clipboard.js";
import { announce, kindOf, readField, requireEnabled, runsIn } from "./fields.js";
/** @import { AnyElement } from "../dom/dom.js" */
/** @import { Field } from "./fields.js" */

// Where these repeat the typed text, they suggest it or complain of it. They do not hold it.
const ASIDE_ROLES = wordSet("listbox option menu menuitem alert status tooltip");

/** What the last field held before it was entered: its value, or an editor's nodes. @type {string | Node[]} */
let original;
/** The part of the page around that field, and its texts at that time. @type {{ area: Element, runs: string[] }} */
let surroundings;

/** Lets the page's queued handlers run: microtasks, tasks, and an animation frame if it asked for one. */
export async function letHandlersRun() {
  await pause(0);
  if (ask("report")?.soon !== 0) await nextPaint();
}

/** @param {Element | null} element */
export const hasFocus = (element) => holds(element, focused());

/** Refuses a field that text would not reach. @param {Element} field */
async function requireReady(field) {
  await letHandlersRun();
  if (!isConnected(field)) throw new Refusal("stale_reference");
  requireEnabled(field);
  if (kindOf(field) && isReadOnly(field)) throw new Refusal("element_not_editable");
  if (!hasFocus(field)) throw new Refusal("element_not_focused");
}

/**
 * The last place for the caret inside an editor's last block. Left to itself, Firefox puts text after that block.
 * @param {Element} block @returns {[Element, number]}
 */
function endOf(block) {
  const nodes = [...block.childNodes];
  const last = /** @type {AnyElement | undefined} */ (
    nodes.findLast((node) => node instanceof Element || (node instanceof Text && hasText(node)))
  );
  if (last instanceof HTMLBRElement) return [block, nodes.indexOf(last)];
  const isBlock = last?.isContentEditable && !matches(last, "hr, img") && !styleOf(last).display.startsWith("inline");
  return isBlock ? endOf(last) : [block, nodes.length];
}

/** @param {Field} input */
function moveCaretToEnd(input) {
  const { value } = input;
  if (input.selectionStart !== null) input.setSelectionRange(value.length, value.length);
  else if (value) {
    // E-mail and number fields have no selection range, but a new value puts the caret at its end.
    input.value = "";
    input.value = value;
  }
}

/** Selects `all` the text, or else puts the caret at its end. @param {Field} field @param {boolean} all */
export function select(field, all) {
  const kind = kindOf(field);
  if (field.editContext) {
    // For an editor that keeps no selection of its own.
    if (all) field.editContext.updateSelection(0, field.editContext.text.length);
  } else if (kind === "rich") {
    // Only Chromium gives a shadow root a selection of its own.
    const root = /** @type {Partial<Document>} */ (rootOf(field));
    const selection = /** @type {Selection} */ (root.getSelection?.() ?? getSelection());
    if (all) selection.selectAllChildren(field);
    else selection.collapse(...endOf(field));
  } else if (kind === "line" || kind === "lines" || kind === "number") {
    if (all) field.select();
    else moveCaretToEnd(field);
  }
}

/** A page that listens only for pastes would miss text that comes any other way. @param {Element} field */
export const hearsOnlyPastes = (field) =>
  kindOf(field)?.startsWith("line") && hears(field, PASTE) && !hears(field, TYPING);

/** Focuses the field, and returns what it held. @param {Field} field @param {boolean} all Select its text. */
export async function enterField(field, all) {
  original = isEditor(field) ? [...field.childNodes].map((node) => node.cloneNode(true)) : field.value;
  const before = readField(field);
  const hadFocus = hasFocus(field);
  if (!isRendered(field)) throw new Refusal("element_not_visible");
  // In design mode, Firefox lets no element take the focus: only the window can.
  if (document.designMode === "on") window.focus();
  field.focus({ preventScroll: true });
  await requireReady(field);
  if (all || !hadFocus) select(field, all);
  const area = areaAround(field, 4, document.body);
  surroundings = { area, runs: runsIn(area) };
  return { ...before, hadFocus };
}

/** @param {Element} element */
const isAside = (element) => ASIDE_ROLES.has(roleOf(element)) || tagOf(element) === "select" || !isRendered(element);

export const typingMethods = {
  /** @param {{ element: HTMLElement }} request */
  async focus({ element }) {
    requireEnabled(element);
    if (!isVisible(element)) throw new Refusal("element_not_visible");
    if (!hasFocus(element)) element.focus();
    await letHandlersRun();
    if (!hasFocus(element) && element !== document.body) throw new Refusal("element_not_focused");
  },

  /** @param {{ element: Field }} request */
  async recheckField({ element }) {
    await requireReady(element);
    select(element, true);
  },

  /** @param {{ element: Field }} request */
  restoreField({ element: field }) {
    if (isFunnel(field)) return;
    if (isEditor(field)) field.replaceChildren(...original);
    else field.value = /** @type {string} */ (original);
    announce(field);
  },

  /**
   * Offers text as a paste, to which an editor adds no indentation or bracket. Returns whether it was taken.
   * @param {{ element: Element, text: string }} request
   */
  async paste({ element, text }) {
    await requireReady(element);
    return clipboardEvent("paste", text) !== null;
  },

  /** What is selected in an editor, as it would be copied. That includes the lines that are not drawn. */
  async selectionText() {
    await letHandlersRun();
    return clipboardEvent("copy") ?? /** @type {Field} */ (focused()).editContext?.text ?? selectedText();
  },

  /** The text that has come up around the field since it was entered: tags, or more of a prompt's line. */
  gainedText() {
    const unmatched = [...surroundings.runs];
    const fresh = [];
    for (const run of runsIn(surroundings.area, isAside)) {
      if (unmatched.includes(run)) unmatched.splice(unmatched.indexOf(run), 1);
      else fresh.push(run);
    }
    return fresh.map((run) => {
      const oldStart = unmatched.find((old) => run.startsWith(old)) ?? "";
      return squash(run.slice(oldStart.length));
    });
  },
};
