// A headless browser refuses at once what it would ask a person. So the page's request waits here while the window asks.
import { afterwards, apply, plainTimeout, wrap } from "./builtins.js";
import { trace } from "./causality.js";
import { signal } from "./signals.js";

const { Promise } = window;
const PATIENCE_MILLIS = 700;

let waiting = null;
let isHeld = false;

export function holdRequests() {
  isHeld = waiting !== null;
}

export function releaseRequests() {
  waiting?.resolve();
  [waiting, isHeld] = [null, false];
}

/** An agent's action is not held up, and neither is a page that no window answers for. */
function asked(names, request) {
  if (trace.action) return request();
  signal("permission", names);
  waiting ??= Promise.withResolvers();
  plainTimeout(() => isHeld || releaseRequests(), PATIENCE_MILLIS);
  return afterwards(waiting.promise, request);
}

const asking = (namesOf) => (call, self, args) => asked(namesOf(args[0]), () => apply(call, self, args));
const devices = (wanted) => `${wanted?.video ? "camera" : ""} ${wanted?.audio ? "microphone" : ""}`;

wrap(
  window.Notification,
  "requestPermission",
  asking(() => "notifications"),
);
wrap(window.MediaDevices?.prototype, "getUserMedia", asking(devices));
wrap(Geolocation.prototype, "getCurrentPosition", (...given) => void asking(() => "geolocation")(...given));

// A watch needs its id at once, so the page gets one that stands for the browser's.
const watches = { __proto__: null };
let lastWatch = 0;
wrap(Geolocation.prototype, "watchPosition", (call, self, args) => {
  const id = ++lastWatch;
  watches[id] = 0;
  asked("geolocation", () => {
    if (id in watches) watches[id] = apply(call, self, args);
  });
  return id;
});
wrap(Geolocation.prototype, "clearWatch", (call, self, args) => {
  apply(call, self, [watches[args[0]] ?? 0]);
  delete watches[args[0]];
});
