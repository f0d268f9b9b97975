// Before an agent's script clicks or submits anything, the core says whether that would commit the user.
// The script cannot be made to await the answer, so the question is a `confirm`, which the core answers unseen.
import { ACTIVATED } from "./node_flags.js";
import { apply, describe, dispatch, hub, listen, method, quote, stop, tell, wrap } from "./builtins.js";
import { SCRIPT, isUntraced, script, traced } from "./causality.js";
import { pointOut } from "./nodes.js";
import { isScriptOnStack } from "./call_stack.js";
/* global CHANNEL */

const { CustomEvent, DOMException } = window;
const confirmIn = method(window.confirm);
const typeOf = method(describe(Event.prototype, "type").get);
const documentOf = method(describe(Node.prototype, "ownerDocument").get);
const cancel = method(Event.prototype.preventDefault);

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
const KEY_OF_CODE = { __proto__: null, 13: "Enter", 32: " " };
const UNDESCRIBED = "null";

/** The descriptions that the core has let pass. A dialog is slow. */
let harmless = { __proto__: null };

export function beginScript() {
  harmless = { __proto__: null };
  script.hasRun = true;
  script.timers = { __proto__: null };
  script.isAwaited = window === top;
}

/** Says whether one of the script's short timers has yet to run. */
export function endScript() {
  script.isAwaited = false;
  for (const _ in script.timers) return "true";
  return "false";
}

// A promise's callback has no line. While the script is awaited, such code is taken for the script's.
const isScript = () => traced() === SCRIPT || (script.isAwaited && isUntraced()) || isScriptOnStack();

let descriptions = [];
listen(hub, `${CHANNEL}:control`, ({ detail }) => {
  descriptions[descriptions.length] = detail;
});

/** Of the controls that this would set off. Only the private world can give them, and a new frame has none yet. */
function described(element, how) {
  descriptions = [];
  pointOut(element, ACTIVATED);
  return tell("activating", quote(how)) ? [UNDESCRIBED] : descriptions;
}

/** A sandbox may forbid a frame its own dialogs. */
function outermost() {
  let found = window;
  while (found.frameElement) found = found.frameElement.ownerDocument.defaultView;
  return found;
}

function isHarmless(element, how) {
  const found = described(element, how);
  for (let index = 0; index < found.length; index++) {
    if (!harmless[found[index]] && !confirmIn(outermost(), `${CHANNEL}:${found[index]}`)) return false;
    harmless[found[index]] = true;
  }
  return true;
}

listen(hub, `${CHANNEL}:vet`, ({ detail: question }) => {
  question.answer = isHarmless(question.element, question.how);
});

/** One frame's method can be called on another's element, which that frame's probe judges. */
function mayActivate(element, how) {
  if (!element?.tagName || !isScript()) return true;
  const question = { element, how, answer: null };
  dispatch(
    (documentOf(element).defaultView ?? window).visualViewport,
    new CustomEvent(`${CHANNEL}:vet`, { detail: question }),
  );
  return question.answer ?? isHarmless(element, how);
}

function vet(owner, name, activationOf) {
  wrap(owner, name, (call, self, args) => {
    const activation = activationOf(self, args[0]);
    if (activation && !mayActivate(activation.element, activation.how)) {
      throw new DOMException("A script may not set off this control. Use browser_act.", "NotAllowedError");
    }
    return apply(call, self, args);
  });
}

const submitting = (form, submitter) =>
  submitter ? { element: submitter, how: {} } : { element: form, how: { submits: true } };

function dispatching(element, event) {
  const kind = event && KIND_OF_EVENT[typeOf(event)];
  if (kind === "submit") return submitting(element, event.submitter);
  if (kind === "click") return { element, how: {} };
  const key = kind && (event.key || KEY_OF_CODE[event.keyCode]);
  return key === "Enter" || key === " " ? { element, how: { key } } : null;
}

vet(HTMLElement.prototype, "click", (element) => ({ element, how: {} }));
vet(HTMLFormElement.prototype, "submit", (form) => submitting(form));
vet(HTMLFormElement.prototype, "requestSubmit", submitting);
vet(EventTarget.prototype, "dispatchEvent", dispatching);

// A frame that may run no scripts has no probe, and so lends methods that are not wrapped.
listen(
  window,
  "click",
  (event) => {
    if (event.isTrusted || mayActivate(event.composedPath()[0], {})) return;
    cancel(event);
    stop(event);
  },
  true,
);
