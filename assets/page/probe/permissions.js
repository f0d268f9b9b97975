// Holds a page's request for a permission while the window asks the person. A headless browser would refuse it at once.
import { apply, emptyTable, promiseThen, untracedTimeout, wrap } from "./builtins.js";
import { trace } from "./causality.js";
import { tellCore } from "./signals.js";

const { Promise } = window;
/** How long the core has to say that a window is asking. */
const PATIENCE_MILLIS = 700;

/** @type {PromiseWithResolvers<void> | null} */
let waiting = null;
let isHeld = false;

export function holdRequests() {
  isHeld = waiting !== null;
}

export function releaseRequests() {
  waiting?.resolve();
  waiting = null;
  isHeld = false;
}

/**
 * Makes the request once the person has answered. It is not held during an agent's action, or if no window asks.
 * @param {string} permissions Their names, with spaces between. @param {() => unknown} request
 */
function afterAsking(permissions, request) {
  if (trace.action) return request();
  tellCore("permission", permissions);
  waiting ??= Promise.withResolvers();
  untracedTimeout(() => isHeld || releaseRequests(), PATIENCE_MILLIS);
  return promiseThen(waiting.promise, request);
}

wrap(window.Notification, "requestPermission", (original, self, args) =>
  afterAsking("notifications", () => apply(original, self, args)),
);
wrap(window.MediaDevices?.prototype, "getUserMedia", (original, self, args) => {
  const devices = `${args[0]?.video ? "camera" : ""} ${args[0]?.audio ? "microphone" : ""}`;
  return afterAsking(devices, () => apply(original, self, args));
});
wrap(Geolocation.prototype, "getCurrentPosition", (original, self, args) => {
  afterAsking("geolocation", () => apply(original, self, args));
});

/** `watchPosition` must return an id at once, so the page gets one of ours. This has the browser's id for each. */
const watchIds = emptyTable();
let lastWatchId = 0;
wrap(Geolocation.prototype, "watchPosition", (original, self, args) => {
  const id = ++lastWatchId;
  watchIds[id] = 0;
  afterAsking("geolocation", () => {
    if (id in watchIds) watchIds[id] = apply(original, self, args);
  });
  return id;
});
wrap(Geolocation.prototype, "clearWatch", (original, self, args) => {
  apply(original, self, [watchIds[args[0]] ?? 0]);
  delete watchIds[args[0]];
});
