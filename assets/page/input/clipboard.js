// Copy and paste. The browser's clipboard is shared by all its panels, so the core keeps one for each workspace.
import { concealed } from "../secrets/conceal.js";
import { focused, rootOf, textOf } from "../dom/dom.js";
import { startOf } from "../dom/text.js";
import { onProbe } from "../dom/probe_channel.js";
/** @import { Field } from "./fields.js" */

const LONGEST_COPY = 1000000;

/**
 * While an action is watched, `text` is what its workspace last copied, and `copied` is what the action copies.
 * @type {{ text: string | null, copied: string | null }}
 */
export const clipboard = { text: null, copied: null };

export function selectedText() {
  const field = /** @type {Field | null} */ (focused());
  if (field && (field.type === "password" || concealed.has(field))) return "";
  if (typeof field?.selectionStart === "number")
    return field.value.slice(field.selectionStart, /** @type {number} */ (field.selectionEnd));
  // Only Chromium gives a shadow root a selection of its own.
  const inRoot = field && /** @type {Partial<Document>} */ (rootOf(field)).getSelection?.();
  return String(inRoot ?? "") || String(getSelection() ?? "");
}

/** @param {ClipboardEvent} event */
const dataOf = (event) => /** @type {DataTransfer} */ (event.clipboardData);

/**
 * Sends the page a clipboard event. Returns the event's text if the page handled it, or else null.
 * @param {"copy" | "cut" | "paste"} type @param {string} [text]
 */
export function clipboardEvent(type, text) {
  const event = new ClipboardEvent(type, {
    clipboardData: new DataTransfer(),
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  if (text !== undefined) dataOf(event).setData("text/plain", text);
  (focused() ?? document.documentElement).dispatchEvent(event);
  return event.defaultPrevented ? dataOf(event).getData("text/plain") : null;
}

/**
 * Whether the page took the text as a paste and showed it. One that only forbids pastes did not.
 * @param {string} text
 */
export function offerAsPaste(text) {
  const field = /** @type {Field} */ (focused());
  const { value } = field;
  const observer = new MutationObserver(() => {});
  observer.observe(document, { subtree: true, childList: true, characterData: true });
  const isHandled = clipboardEvent("paste", text) !== null;
  const [firstWord] = text.split(/[\s,;]/);
  const isShown = observer.takeRecords().some((record) => textOf(record.target).includes(firstWord));
  observer.disconnect();
  return isHandled && (isShown || field.value !== value || focused() !== field);
}

/** @param {string} text */
function noteCopied(text) {
  if (text) clipboard.copied = startOf(text, LONGEST_COPY).toWellFormed();
}

/**
 * Notes what a real copy or cut takes. Any of the page's handlers may put in other text and stop the event, so this
 * listens after each of them.
 * @param {Event} event @param {AbortSignal} signal
 */
export function hearCopy(event, signal) {
  noteCopied(selectedText());
  /** @param {Event} handled */
  const noteData = (handled) => noteCopied(dataOf(/** @type {ClipboardEvent} */ (handled)).getData("text/plain"));
  for (const node of event.composedPath()) node.addEventListener(event.type, noteData, { once: true, signal });
}

onProbe("copied", ({ detail }) => noteCopied(detail));

// The probe stops the browser's paste unless this event is cancelled. That paste keeps its formatting, so it is let
// through if it is what this workspace copied. Otherwise the workspace's own text is pasted.
onProbe("pasting", (event) => {
  const { text } = clipboard;
  if (!text) return;
  if (text.replaceAll("\r", "") === event.detail.replaceAll("\r", "")) event.preventDefault();
  else if (clipboardEvent("paste", text) === null) document.execCommand("insertText", false, text);
});
