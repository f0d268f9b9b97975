// Reports what the page copies, and lets the library check each paste before the page hears of it.
// All the panels of a browser share its clipboard, so a paste could hold another workspace's text.
import { apply, listen, preventDefault, promiseThen, stopPropagation, tellLibrary, unbound, wrap } from "./builtins.js";
import { currentCause, trace, tracePromise } from "./causality.js";
import { tellCore } from "./signals.js";

const getData = unbound(DataTransfer.prototype.getData);
const WRITE_MILLIS = 1000;
const LONGEST_COPY = 1000000;

/** @param {ClipboardEvent} event */
function onPaste(event) {
  if (!event.isTrusted) return;
  const approved = !tellLibrary("pasting", getData(event.clipboardData, "text/plain"));
  if (approved) return;
  preventDefault(event);
  stopPropagation(event);
}
listen(window, "paste", onPaste, true);

/** @param {ClipboardItem[]} items */
async function textOfItems(items) {
  try {
    const blob = await items[0].getType("text/plain");
    return await blob.text();
  } catch {
    return "";
  }
}

/** @param {string} method @param {(written: any) => string | Promise<string>} textOf */
function reportCopies(method, textOf) {
  wrap(window.Clipboard?.prototype, method, (original, self, args) => {
    const cause = currentCause();
    const report = async () => {
      const text = await textOf(args[0]);
      // With no agent's action under way, the person may have copied it.
      if (trace.action) tellLibrary("copied", text);
      else tellCore("copied", text.slice(0, LONGEST_COPY));
    };
    return tracePromise(promiseThen(apply(original, self, args), report), cause, WRITE_MILLIS);
  });
}
reportCopies("writeText", (text) => `${text}`);
reportCopies("write", textOfItems);
