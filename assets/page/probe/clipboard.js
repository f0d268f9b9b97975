// All the panels of a browser share its clipboard, so the private world vets each paste before the page can hear it.
import { apply, listen, method, stop, tell, afterwards, wrap } from "./builtins.js";
import { follow, lineage, trace } from "./causality.js";
import { signal } from "./signals.js";

const getData = method(DataTransfer.prototype.getData);
const prevent = method(Event.prototype.preventDefault);
const WRITE_MILLIS = 1000;
const LONGEST_COPY = 1000000;

function onPaste(event) {
  if (!event.isTrusted) return;
  const approved = !tell("pasting", getData(event.clipboardData, "text/plain"));
  if (approved) return;
  prevent(event);
  stop(event);
}
listen(window, "paste", onPaste, true);

async function textOf(items) {
  try {
    return await (await items[0].getType("text/plain")).text();
  } catch {
    return "";
  }
}

function reporting(read) {
  return (call, self, args) => {
    const line = lineage();
    const report = async () => {
      const text = await read(args[0]);
      // With no agent's action under way, it may be the person's.
      if (trace.action) tell("copied", text);
      else signal("copied", text.slice(0, LONGEST_COPY));
    };
    return follow(afterwards(apply(call, self, args), report), line, WRITE_MILLIS);
  };
}
wrap(
  window.Clipboard?.prototype,
  "writeText",
  reporting((text) => `${text}`),
);
wrap(window.Clipboard?.prototype, "write", reporting(textOf));
