// Which requests and socket messages descend from an action, and whether they have been answered.
import { afterwards, apply, listen, now, quote, recall, remember, wrap, wrapSetter } from "./builtins.js";
import { follow, lineage, linger, newKey, owe, repay, requestLines, trace } from "./causality.js";

const { Request, URL } = window;

const LONGEST_LIST = 200;
// A body that takes longer than this may be a stream that never ends.
const BODY_MILLIS = 1000;

function noteRequest(line, address) {
  const { action } = trace;
  if (!action || line === action.unknown || action.urlCount++ > LONGEST_LIST) return;
  const given = address instanceof Request ? address.url : address;
  if (!URL.canParse(given, document.baseURI)) return;
  const list = line === action ? "own" : "background";
  action[list] += `${action[list] && ","}${quote(new URL(given, document.baseURI).href)}`;
}

wrap(window, "fetch", (call, self, args) => {
  const line = lineage();
  noteRequest(line, args[0]);
  return follow(apply(call, self, args), line, Infinity);
});
for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
  wrap(Response.prototype, name, (call, self, args) => follow(apply(call, self, args), lineage(), BODY_MILLIS));
}
// The page gets the stream's own promise: one made from it would settle later than the reader's `closed`.
wrap(ReadableStreamDefaultReader.prototype, "read", (call, self, args) => {
  const [reading, line] = [apply(call, self, args), lineage()];
  const resume = () => linger(line);
  afterwards(reading, resume, resume);
  return reading;
});

const addresses = new WeakMap();
wrap(XMLHttpRequest.prototype, "open", (call, self, args) => {
  remember(addresses, self, `${args[1]}`);
  return apply(call, self, args);
});
wrap(XMLHttpRequest.prototype, "send", (call, self, args) => {
  const line = lineage();
  const key = newKey();
  remember(requestLines, self, line);
  noteRequest(line, recall(addresses, self));
  owe(line, key, "requests", Infinity);
  listen(self, "progress", () => owe(line, key, "requests", BODY_MILLIS), { once: true });
  listen(self, "loadend", () => repay(key), { once: true });
  return apply(call, self, args);
});

function onSocketMessage({ target }) {
  const { action } = trace;
  if (action && recall(requestLines, target) === action) action.socketHeardAt = now();
}

wrap(WebSocket.prototype, "send", (call, self, args) => {
  const line = lineage();
  if (line === trace.action) {
    remember(requestLines, self, line);
    noteRequest(line, self.url);
    line.socketSent = true;
    listen(self, "message", onSocketMessage, true);
  }
  return apply(call, self, args);
});
wrap(Navigator.prototype, "sendBeacon", (call, self, args) => {
  noteRequest(lineage(), args[0]);
  return apply(call, self, args);
});
wrapSetter(HTMLImageElement.prototype, "src", (_, address) => {
  if (trace.action && `${address}`.slice(0, 5) !== "data:") noteRequest(lineage(), address);
});
