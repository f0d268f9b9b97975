// Traces what caused the code that is running: the action that is being watched, or the page's background work.
// A timer, a request or a message passes the cause of the code that started it on to its callback.
import {
  apply,
  emptyTable,
  getterOf,
  listen,
  now,
  promiseThen,
  weakMapGet,
  wrap,
  wrapBefore,
  wrapSetter,
} from "./builtins.js";
import { applyForScript, isScriptOnStack } from "./call_stack.js";

/** @typedef {object} Cause An `Action`, its `unknownCause`, or one of the constants below. Compared by identity. */
/** @typedef {"soon" | "later" | "requests"} PendingKind A short timer, a long timer, or a request. */
/**
 * What the probe has seen of the action that is being watched.
 * @typedef {object} Action
 * @property {boolean} isSendingInput While it is, code with no traced cause counts as the action's.
 * @property {Cause} unknownCause The cause of such code afterwards.
 * @property {Record<string, { kind: PendingKind, until: number }>} pending Its timers and requests that have yet to end.
 * @property {number} answered How many of its requests have ended.
 * @property {string} ownUrls The addresses that it requested, as the items of a JSON array.
 * @property {string} backgroundUrls The same for the background's requests.
 * @property {number} urlCount
 * @property {boolean} [setValue] It changed a field's value.
 * @property {boolean} [attachedShadow]
 * @property {boolean} [handedOn] It began work that goes on in another task, and is not counted in `pending`.
 * @property {boolean} [printed]
 * @property {boolean} [scrolled]
 * @property {boolean} [sentOnSocket]
 * @property {number} socketHeardAt When a socket on which it sent last had a message, or 0.
 * @property {number} drewAt When it last drew on a canvas, or 0.
 */

const { EventSource, MessagePort, WebSocket, XMLHttpRequest } = window;
const currentEvent = getterOf(window, "event");

const SOON_MILLIS = 500;
const LATER_MILLIS = 10000;
const SLOWEST_LOOP_MILLIS = 250;
const MICROTASK_HOPS = 24;
// Between actions a cause only serves to tell the page's loops from its other changes, so fewer hops will do.
const IDLE_HOPS = 4;

/** @type {Cause} */
export const BACKGROUND = {};
/** Background work by a timer that fires several times a second. @type {Cause} */
export const LOOP = {};
/** Background work that descends from an agent's script. @type {Cause} */
export const SCRIPT = {};
/** The state of agents' scripts. `timers` has the short timers that one set while it was awaited, until they fire. */
export const script = { hasRun: false, isAwaited: false, timers: emptyTable() };
/** By XMLHttpRequest or WebSocket. @type {WeakMap<EventTarget, Cause>} */
export const causeOfRequest = new WeakMap();
/** `running` is the cause of the callback that runs now, if it is known. @type {{ action: Action | null, running: Cause | null }} */
export const trace = { action: null, running: null };

let causeOfLastPost = BACKGROUND;

// While the library asks for the cause, `window.event` is its question. So events that deliver data are noted as they
// arrive, ahead of the page's listeners.
/** @type {Event | null} */
let arriving = null;
/** @param {Event} event */
const onArrival = (event) => {
  arriving = event;
};
/** @param {EventTarget} source @param {string} type */
export const noteArrivals = (source, type) => listen(source, type, onArrival, true);
/** @param {unknown} source */
export const deliversData = (source) =>
  source instanceof WebSocket ||
  source instanceof EventSource ||
  source instanceof MessagePort ||
  source instanceof XMLHttpRequest;
for (const kind of [WebSocket, EventSource, MessagePort]) {
  wrapSetter(kind.prototype, "onmessage", (source) => noteArrivals(source, "message"));
}
for (const type of ["load", "loadend", "error", "readystatechange"]) {
  const kind = type === "readystatechange" ? XMLHttpRequest : XMLHttpRequestEventTarget;
  wrapSetter(kind.prototype, `on${type}`, (source) => noteArrivals(source, type));
}

/** The cause of the running code, or null if it could not be traced. @returns {Cause | null} */
export function tracedCause() {
  const { action, running } = trace;
  if (running) return running;
  const source = (arriving?.eventPhase ? arriving : currentEvent(window))?.target;
  // A probe that came late has missed the page's first timers, so it credits no action with untraced work.
  if (!source) return LATE ? BACKGROUND : null;
  if (source instanceof MessagePort) return causeOfLastPost;
  if (source instanceof WebSocket || source instanceof EventSource) {
    return action && weakMapGet(causeOfRequest, source) === action ? action : BACKGROUND;
  }
  return weakMapGet(causeOfRequest, source) || null;
}

export const isUntraced = () => !tracedCause() && !currentEvent(window);

/** The cause of the running code, with the best guess where it could not be traced. @returns {Cause} */
export function currentCause() {
  const { action } = trace;
  if (action) return tracedCause() || (action.isSendingInput ? action : action.unknownCause);
  // A script that has wrapped a function of the page is on the stack during real input too, but is not its cause.
  if (script.hasRun && !currentEvent(window)?.isTrusted && isScriptOnStack()) return SCRIPT;
  return tracedCause() || BACKGROUND;
}

/** The action that is being watched, if it caused the running code. */
export const ownAction = () => (trace.action && currentCause() === trace.action ? trace.action : null);

let lastHold = 0;

/**
 * Makes this the running cause for the rest of the task. Nothing marks a task's end, so it lasts for a bounded chain of microtasks.
 * @param {Cause} cause
 */
export async function holdCause(cause) {
  trace.running = cause;
  const hold = ++lastHold;
  for (let hops = trace.action ? MICROTASK_HOPS : IDLE_HOPS; hops > 0; hops--) await null;
  if (hold === lastHold) trace.running = null;
}

/**
 * If the cause is the watched action, its watch waits for this work, for `millis` at most.
 * @param {Cause} cause @param {string} key @param {PendingKind} kind @param {number} millis
 */
export function addPending(cause, key, kind, millis) {
  if (cause === trace.action) trace.action.pending[key] = { kind, until: now() + millis };
}

/** @param {string} key */
export function endPending(key) {
  const { action } = trace;
  if (!action) return;
  if (action.pending[key]?.kind === "requests") action.answered++;
  delete action.pending[key];
}

let requestCount = 0;
export const newRequestKey = () => `request${++requestCount}`;

/**
 * A promise with the same outcome, whose callbacks run with this cause. It is pending work for `millis` at most.
 * @param {Promise<unknown>} promise @param {Cause} cause @param {number} millis
 */
export function tracePromise(promise, cause, millis) {
  const key = newRequestKey();
  addPending(cause, key, "requests", millis);
  const resume = () => {
    endPending(key);
    holdCause(cause);
  };
  return promiseThen(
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
const hasLoop = () => now() - slowestLoop.at < 2 * SLOWEST_LOOP_MILLIS;

/** The longest period of the page's own loops, or null if none is running. */
export const loopMillis = () => (hasLoop() ? slowestLoop.millis : null);

/** The kind and delay of the timer whose callback is running. @type {string | null} */
let firingPace = null;

/** The cause with which a timer's callback runs. @param {Cause} setBy @param {boolean} isLoop */
function causeOfCallback(setBy, isLoop) {
  if (isLoop && setBy !== SCRIPT) return LOOP;
  // What a loop sets off later, such as a poll's answer, is plain background.
  return setBy === LOOP ? BACKGROUND : setBy;
}

/** @param {string} setter @param {string} canceller @param {string} prefix Timers with one prefix share their ids. */
function traceTimers(setter, canceller, prefix) {
  wrap(window, setter, (original, self, args) => {
    const callback = args[0];
    const cause = currentCause();
    const delay = +args[1] || 0;
    if (typeof callback !== "function") {
      if (cause === SCRIPT && typeof callback === "string") args[0] = `${callback}\n//# sourceURL=${SCRIPT_NAME}`;
      return apply(original, self, args);
    }
    // A loop may pass a new function each time, so it is recognised by setting a timer like the one that is firing.
    const pace = prefix + delay;
    const repeatsFast = (setter === "setInterval" || pace === firingPace) && delay <= SLOWEST_LOOP_MILLIS;
    /** @this {unknown} @param {unknown[]} given */
    args[0] = function (...given) {
      if (trace.action) endPending(prefix + id);
      const isLoop = repeatsFast && cause !== trace.action && cause !== trace.action?.unknownCause;
      if (isLoop && (delay >= slowestLoop.millis || !hasLoop())) slowestLoop = { millis: delay, at: now() };
      const running = causeOfCallback(cause, isLoop);
      trace.running = running;
      firingPace = pace;
      try {
        return (cause === SCRIPT ? applyForScript : apply)(callback, this, given);
      } finally {
        firingPace = null;
        if (cause === SCRIPT) delete script.timers[prefix + id];
        holdCause(running);
      }
    };
    const id = apply(original, self, args);
    if (cause === SCRIPT && script.isAwaited && delay <= SOON_MILLIS) script.timers[prefix + id] = true;
    if (cause === trace.action && delay <= LATER_MILLIS) {
      addPending(cause, prefix + id, delay <= SOON_MILLIS ? "soon" : "later", delay + SOON_MILLIS);
    }
    return id;
  });
  wrapBefore(window, canceller, (_self, args) => {
    endPending(prefix + args[0]);
    if (script.hasRun) delete script.timers[prefix + args[0]];
  });
}

traceTimers("setTimeout", "clearTimeout", "timer");
traceTimers("setInterval", "clearInterval", "timer");
traceTimers("requestAnimationFrame", "cancelAnimationFrame", "frame");
wrapBefore(MessagePort.prototype, "postMessage", () => {
  causeOfLastPost = currentCause();
  if (causeOfLastPost === trace.action) trace.action.handedOn = true;
});

function noteHandingOn() {
  const action = ownAction();
  if (action) action.handedOn = true;
}
/** @type {[object | undefined, string[]][]} */
const UNTRACED = [
  [window, ["requestIdleCallback", "createImageBitmap"]],
  [IDBFactory.prototype, ["open"]],
  [IDBDatabase.prototype, ["transaction"]],
  [Worker.prototype, ["postMessage"]],
  [FileReader.prototype, ["readAsText", "readAsDataURL", "readAsArrayBuffer"]],
  [window.CacheStorage?.prototype, ["open", "match"]],
  [window.Scheduler?.prototype, ["postTask", "yield"]],
  [window.SubtleCrypto?.prototype, ["digest", "importKey", "encrypt", "decrypt", "sign", "verify"]],
];
for (const [owner, names] of UNTRACED) {
  for (const name of names) wrapBefore(/** @type {object} */ (owner), name, noteHandingOn);
}
