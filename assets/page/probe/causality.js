// Each callback inherits the line of the code that scheduled it: an action's, or the background's.
import { apply, describe, listen, method, now, recall, afterwards, wrap, wrapSetter } from "./builtins.js";
import { applyForScript, isScriptOnStack } from "./call_stack.js";
/* global LATE, SCRIPT_NAME */

const { EventSource, MessagePort, WebSocket, XMLHttpRequest } = window;
const currentEvent = method(describe(window, "event").get);

const SOON_MILLIS = 500;
const LATER_MILLIS = 10000;
const SLOWEST_LOOP_MILLIS = 250;
const MICROTASK_HOPS = 24;
// Between actions all is the background, and a line only tells the clocks of a page from its other changes.
const IDLE_HOPS = 4;

export const BACKGROUND = {};
/** The background too: a timer that comes round several times a second. */
export const LOOP = {};
/** The background too: what descends from an agent's script. */
export const SCRIPT = {};
/** `timers` are the short ones that it set while it was awaited, until they have run. */
export const script = { hasRun: false, isAwaited: false, timers: { __proto__: null } };
export const requestLines = new WeakMap();
export const trace = { action: null, running: null };

let turn = 0;
let firing = null;
let lastPosted = BACKGROUND;

// While the private world asks, its own question is the current event, so these are heard ahead of the page.
let arriving = null;
const onArrival = (event) => {
  arriving = event;
};
export const hear = (source, type) => listen(source, type, onArrival, true);
export const isLine = (source) =>
  source instanceof WebSocket ||
  source instanceof EventSource ||
  source instanceof MessagePort ||
  source instanceof XMLHttpRequest;
for (const kind of [WebSocket, EventSource, MessagePort]) {
  wrapSetter(kind.prototype, "onmessage", (source) => hear(source, "message"));
}
for (const type of ["load", "loadend", "error", "readystatechange"]) {
  const kind = type === "readystatechange" ? XMLHttpRequest : XMLHttpRequestEventTarget;
  wrapSetter(kind.prototype, `on${type}`, (source) => hear(source, type));
}

export function traced() {
  const { action, running } = trace;
  if (running) return running;
  const source = (arriving?.eventPhase ? arriving : currentEvent(window))?.target;
  // A probe that came late has missed the page's first timers, so it credits no action with untraced work.
  if (!source) return LATE ? BACKGROUND : null;
  if (source instanceof MessagePort) return lastPosted;
  if (source instanceof WebSocket || source instanceof EventSource) {
    return action && recall(requestLines, source) === action ? action : BACKGROUND;
  }
  return recall(requestLines, source) || null;
}

export const isUntraced = () => !traced() && !currentEvent(window);

export function lineage() {
  const { action } = trace;
  // A script may have wrapped what the page calls, and real input is not the script's for that.
  if (script.hasRun && !action && !currentEvent(window)?.isTrusted && isScriptOnStack()) return SCRIPT;
  return traced() || (action ? (action.sending ? action : action.unknown) : BACKGROUND);
}

/** The action that is watched, if the running code descends from it. */
export const ownAction = () => (trace.action && lineage() === trace.action ? trace.action : null);

// Nothing marks the end of a task, so a line lasts for a bounded chain of the microtasks that follow it.
export async function linger(line) {
  trace.running = line;
  const mine = ++turn;
  for (let hops = trace.action ? MICROTASK_HOPS : IDLE_HOPS; hops > 0; hops--) await null;
  if (mine === turn) trace.running = null;
}

export function owe(line, key, kind, millis) {
  if (line === trace.action) line.owed[key] = { kind, until: now() + millis };
}

export function repay(key) {
  const { action } = trace;
  if (action?.owed[key]?.kind === "requests") action.answered++;
  if (action) delete action.owed[key];
}

let serial = 0;
export const newKey = () => `request${++serial}`;

/** Passes on a promise's outcome in the line of the code that asked for it, which waits `millis` for it at most. */
export function follow(promise, line, millis) {
  const key = newKey();
  owe(line, key, "requests", millis);
  const resume = () => {
    repay(key);
    linger(line);
  };
  return afterwards(
    promise,
    (value) => {
      resume();
      return value;
    },
    (error) => {
      resume();
      throw error;
    },
  );
}

let slowestLoop = { millis: 0, at: -Infinity };
const isTurning = () => now() - slowestLoop.at < 2 * SLOWEST_LOOP_MILLIS;

/** How long the page's own loops may take to come round, or null if it has none. */
export const loopMillis = () => (isTurning() ? slowestLoop.millis : null);

function traceTimer(start, stop, prefix) {
  wrap(window, start, (call, self, args) => {
    const callback = args[0];
    const line = lineage();
    const delay = +args[1] || 0;
    if (typeof callback !== "function") {
      if (line === SCRIPT && typeof callback === "string") args[0] = `${callback}\n//# sourceURL=${SCRIPT_NAME}`;
      return apply(call, self, args);
    }
    // A loop may pass a new function each time, so it is known by its pace.
    const pace = prefix + delay;
    const again = start === "setInterval" || pace === firing;
    args[0] = function (...given) {
      if (trace.action) repay(prefix + id);
      const loops = again && delay <= SLOWEST_LOOP_MILLIS && line !== trace.action && line !== trace.action?.unknown;
      if (loops && (delay >= slowestLoop.millis || !isTurning())) slowestLoop = { millis: delay, at: now() };
      // What a loop sets off later, such as a poll's answer, is plain background.
      const mine = loops && line !== SCRIPT ? LOOP : line === LOOP ? BACKGROUND : line;
      trace.running = mine;
      firing = pace;
      try {
        return (line === SCRIPT ? applyForScript : apply)(callback, this, given);
      } finally {
        firing = null;
        if (line === SCRIPT) delete script.timers[prefix + id];
        linger(mine);
      }
    };
    const id = apply(call, self, args);
    if (line === SCRIPT && script.isAwaited && delay <= SOON_MILLIS) script.timers[prefix + id] = true;
    if (line === trace.action && delay <= LATER_MILLIS)
      owe(line, prefix + id, delay <= SOON_MILLIS ? "soon" : "later", delay + SOON_MILLIS);
    return id;
  });
  wrap(window, stop, (call, self, args) => {
    repay(prefix + args[0]);
    if (script.hasRun) delete script.timers[prefix + args[0]];
    return apply(call, self, args);
  });
}

traceTimer("setTimeout", "clearTimeout", "timer");
traceTimer("setInterval", "clearInterval", "timer");
traceTimer("requestAnimationFrame", "cancelAnimationFrame", "frame");
wrap(MessagePort.prototype, "postMessage", (call, self, args) => {
  lastPosted = lineage();
  if (lastPosted === trace.action) lastPosted.posted = true;
  return apply(call, self, args);
});
