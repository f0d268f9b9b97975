// A workspace has a clipboard of its own, which the core keeps. The browser's is shared by all its panels.
import { concealed } from "../secrets/conceal.js";
import { focused, rootOf } from "../dom/dom.js";
import { startOf } from "../dom/text.js";
import { onProbe } from "../dom/probe_channel.js";

const LONGEST_COPY = 1000000;

/** While an action is watched: `text` is what its workspace last copied, and `copied` what it copies now. */
export const clipboard = { text: null, copied: null };

export function selectedText() {
  const field = focused();
  if (field?.type === "password" || concealed.has(field)) return "";
  if (typeof field?.selectionStart === "number") return field.value.slice(field.selectionStart, field.selectionEnd);
  return String((field && rootOf(field).getSelection?.()) || "") || String(getSelection() ?? "");
}

/** Lets the page's own handler have the clipboard first. Returns its data if it took the event. */
export function clipboardEvent(type, text) {
  const event = new ClipboardEvent(type, {
    clipboardData: new DataTransfer(),
    bubbles: true,
    cancelable: true,
    composed: true,
  });
  if (text !== undefined) event.clipboardData.setData("text/plain", text);
  return (focused() ?? document.documentElement).dispatchEvent(event)
    ? null
    : event.clipboardData.getData("text/plain");
}

function noteCopied(text) {
  if (text) clipboard.copied = startOf(text, LONGEST_COPY).toWellFormed();
}

/** For a real copy or cut, before the page's handlers. Any of them may put in other text and stop the event. */
export function hearCopy(event, signal) {
  noteCopied(selectedText());
  for (const node of event.composedPath()) {
    node.addEventListener(event.type, ({ clipboardData }) => noteCopied(clipboardData.getData("text/plain")), {
      once: true,
      signal,
    });
  }
}

onProbe("copied", ({ detail }) => noteCopied(detail));

// The browser's paste, with its formatting, goes through only if it is what this workspace copied.
onProbe("pasting", (event) => {
  const { text } = clipboard;
  if (!text) return;
  if (text.replaceAll("\r", "") === event.detail.replaceAll("\r", "")) event.preventDefault();
  else if (clipboardEvent("paste", text) === null) document.execCommand("insertText", false, text);
});
