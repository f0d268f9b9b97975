// Stops an agent's script from clicking or submitting a control that would commit the user, such as a Pay button.
// The core decides. The script cannot be made to await that, so the question is a `confirm`, which the core answers unseen.
import { ACTIVATED } from "./node_flags.js";
import {
  dispatch,
  emptyTable,
  getterOf,
  hub,
  listen,
  preventDefault,
  stopPropagation,
  tellLibrary,
  toJson,
  unbound,
  wrapBefore,
} from "./builtins.js";
import { SCRIPT, isUntraced, script, tracedCause } from "./causality.js";
import { sendNode } from "./nodes.js";
import { isScriptOnStack } from "./call_stack.js";

/** @typedef {{ key?: string, submits?: boolean }} How By a key, by submitting the form itself, or else by a click. */
/** @typedef {{ element: Element, how: How }} Activation */

const { CustomEvent, DOMException } = window;
const confirmIn = unbound(window.confirm);
const typeOf = getterOf(Event.prototype, "type");
const documentOf = getterOf(Node.prototype, "ownerDocument");

/** @type {Record<string, "click" | "key" | "submit" | null>} */
const KIND_OF_EVENT = {
  __proto__: null,
  click: "click",
  dblclick: "click",
  mousedown: "click",
  mouseup: "click",
  pointerdown: "click",
  pointerup: "click",
  touchstart: "click",
  touchend: "click",
  keydown: "key",
  keypress: "key",
  keyup: "key",
  submit: "submit",
};
/** @type {Record<string, string | null>} */
const KEY_OF_CODE = { __proto__: null, 13: "Enter", 32: " " };
const UNDESCRIBED = "null";

/** The descriptions of the controls that the core has allowed this script, as asking by a dialog is slow. */
let allowed = emptyTable();

export function beginScript() {
  allowed = emptyTable();
  script.hasRun = true;
  script.timers = emptyTable();
  script.isAwaited = window === top;
}

/** Answers whether one of the script's short timers has yet to fire. */
export function endScript() {
  script.isAwaited = false;
  for (const _ in script.timers) return "true";
  return "false";
}

// A promise's callback has no traced cause. While the script is awaited, such code counts as the script's.
const isScriptRunning = () => tracedCause() === SCRIPT || (script.isAwaited && isUntraced()) || isScriptOnStack();

/** @type {string[]} */
let descriptions = [];
listen(hub, `${CHANNEL}:control`, ({ detail }) => {
  descriptions[descriptions.length] = detail;
});

/**
 * Has the library describe the controls that this would set off. A new frame has no library yet.
 * @param {Element} element @param {How} how
 */
function describeControls(element, how) {
  descriptions = [];
  sendNode(element, ACTIVATED);
  const isUnanswered = tellLibrary("activating", toJson(how));
  return isUnanswered ? [UNDESCRIBED] : descriptions;
}

/** The outermost window of this origin. A sandbox may forbid a frame its own dialogs. */
function outermostWindow() {
  /** @type {Window} */
  let found = window;
  while (found.frameElement) found = /** @type {Window} */ (found.frameElement.ownerDocument.defaultView);
  return found;
}

/** @param {Element} element @param {How} how */
function coreAllows(element, how) {
  const controls = describeControls(element, how);
  for (let index = 0; index < controls.length; index++) {
    const control = controls[index];
    if (!allowed[control] && !confirmIn(outermostWindow(), `${CHANNEL}:${control}`)) return false;
    allowed[control] = true;
  }
  return true;
}

listen(hub, `${CHANNEL}:vet`, ({ detail: question }) => {
  question.answer = coreAllows(question.element, question.how);
});

/**
 * One frame's method can be called on another frame's element, so the question goes to the probe of the element's frame.
 * @param {Element} element @param {How} how
 */
function mayActivate(element, how) {
  if (!element?.tagName || !isScriptRunning()) return true;
  const question = { element, how, answer: null };
  const itsWindow = /** @type {Document} */ (documentOf(element)).defaultView ?? window;
  dispatch(itsWindow.visualViewport, new CustomEvent(`${CHANNEL}:vet`, { detail: question }));
  return question.answer ?? coreAllows(element, how);
}

/**
 * Makes a method throw if it would set off a control that the script may not.
 * @param {EventTarget} owner @param {string} name @param {(self: Element, argument: any) => Activation | null} activationOf
 */
function guard(owner, name, activationOf) {
  wrapBefore(owner, name, (self, args) => {
    const activation = activationOf(/** @type {Element} */ (self), args[0]);
    if (activation && !mayActivate(activation.element, activation.how)) {
      throw new DOMException("A script may not set off this control. Use browser_act.", "NotAllowedError");
    }
  });
}

/** @param {Element} element */
const byClick = (element) => ({ element, how: {} });

/** @param {Element} form @param {Element | null} [submitter] */
const bySubmit = (form, submitter) => (submitter ? byClick(submitter) : { element: form, how: { submits: true } });

/** @param {Element} element @param {SubmitEvent & KeyboardEvent} event */
function byEvent(element, event) {
  const kind = event && KIND_OF_EVENT[typeOf(event)];
  if (kind === "submit") return bySubmit(element, event.submitter);
  if (kind === "click") return byClick(element);
  const key = kind && (event.key || KEY_OF_CODE[event.keyCode]);
  return key === "Enter" || key === " " ? { element, how: { key } } : null;
}

guard(HTMLElement.prototype, "click", byClick);
guard(HTMLFormElement.prototype, "submit", (form) => bySubmit(form));
guard(HTMLFormElement.prototype, "requestSubmit", bySubmit);
guard(EventTarget.prototype, "dispatchEvent", byEvent);

/** A frame that may run no scripts has no probe, so a script could borrow an unguarded `click` from it. @param {Event} event */
function onClick(event) {
  if (event.isTrusted || mayActivate(/** @type {Element} */ (event.composedPath()[0]), {})) return;
  preventDefault(event);
  stopPropagation(event);
}
listen(window, "click", onClick, true);
