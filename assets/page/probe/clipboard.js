// All the panels of a browser share its clipboard, so the private world vets each paste before the page can hear it.
import { apply, listen, method, stop, tell, afterwards, wrap } from "./builtins.js";
import { follow, lineage } from "./lineage.js";

const getData = method(DataTransfer.prototype.getData);
const prevent = method(Event.prototype.preventDefault);
const WRITE_MILLIS = 1000;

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
    return follow(afterwards(apply(call, self, args), async () => void tell("copied", await read(args[0]))), line, WRITE_MILLIS);
  };
}
wrap(window.Clipboard?.prototype, "writeText", reporting((text) => `${text}`));
wrap(window.Clipboard?.prototype, "write", reporting(textOf));
