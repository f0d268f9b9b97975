// Notes which requests and socket messages an action caused, and whether they have been answered.
import {
  apply,
  listen,
  now,
  promiseThen,
  toJson,
  weakMapGet,
  weakMapSet,
  wrap,
  wrapBefore,
  wrapSetter,
} from "./builtins.js";
import {
  addPending,
  causeOfRequest,
  currentCause,
  endPending,
  holdCause,
  newRequestKey,
  ownAction,
  trace,
  tracePromise,
} from "./causality.js";
/** @import { Cause } from "./causality.js" */

const { Request, URL } = window;

const MOST_URLS = 200;
// A body that takes longer than this may be a stream that never ends.
const BODY_MILLIS = 1000;

/** @param {Cause} cause @param {Request | URL | string} address */
function noteRequest(cause, address) {
  const { action } = trace;
  if (!action || cause === action.unknownCause || action.urlCount++ > MOST_URLS) return;
  const given = address instanceof Request ? address.url : address;
  if (!URL.canParse(given, document.baseURI)) return;
  const list = cause === action ? "ownUrls" : "backgroundUrls";
  if (action[list]) action[list] += ",";
  action[list] += toJson(new URL(given, document.baseURI).href);
}

wrap(window, "fetch", (original, self, args) => {
  const cause = currentCause();
  noteRequest(cause, args[0]);
  return tracePromise(apply(original, self, args), cause, Infinity);
});
for (const name of ["json", "text", "blob", "arrayBuffer", "formData"]) {
  wrap(Response.prototype, name, (original, self, args) =>
    tracePromise(apply(original, self, args), currentCause(), BODY_MILLIS),
  );
}
// The page gets the stream's own promise: one made from it would settle later than the reader's `closed`.
wrap(ReadableStreamDefaultReader.prototype, "read", (original, self, args) => {
  const reading = apply(original, self, args);
  const cause = currentCause();
  const resume = () => holdCause(cause);
  promiseThen(reading, resume, resume);
  return reading;
});

/** @type {WeakMap<XMLHttpRequest, string>} */
const addresses = new WeakMap();
wrapBefore(XMLHttpRequest.prototype, "open", (self, args) => {
  weakMapSet(addresses, self, `${args[1]}`);
});
wrapBefore(XMLHttpRequest.prototype, "send", (self) => {
  const cause = currentCause();
  const key = newRequestKey();
  weakMapSet(causeOfRequest, self, cause);
  noteRequest(cause, /** @type {string} */ (weakMapGet(addresses, self)));
  addPending(cause, key, "requests", Infinity);
  listen(self, "progress", () => addPending(cause, key, "requests", BODY_MILLIS), { once: true });
  listen(self, "loadend", () => endPending(key), { once: true });
});

/** @param {{ target: WebSocket }} event */
function onSocketMessage({ target }) {
  const { action } = trace;
  if (action && weakMapGet(causeOfRequest, target) === action) action.socketHeardAt = now();
}

wrapBefore(WebSocket.prototype, "send", (self) => {
  const action = ownAction();
  if (action) {
    weakMapSet(causeOfRequest, self, action);
    noteRequest(action, self.url);
    action.sentOnSocket = true;
    listen(self, "message", onSocketMessage, true);
  }
});
wrapBefore(Navigator.prototype, "sendBeacon", (_self, args) => {
  noteRequest(currentCause(), args[0]);
});
wrapSetter(HTMLImageElement.prototype, "src", (_, address) => {
  if (trace.action && `${address}`.slice(0, 5) !== "data:") noteRequest(currentCause(), address);
});
