// Talks to the probe, which runs in the page's own world, by events. Without a probe every answer is null.
import { ACTIVATED, INTERNALS, ROOT } from "../probe/node_flags.js";
/** @import { Root } from "./dom.js" */

/** The object on which both worlds send their events. See probe/builtins.js. */
const hub = /** @type {VisualViewport} */ (window.visualViewport);

/** The bits of probe/node_flags.js that the probe has reported. @type {WeakMap<Node, number>} */
export const noted = new WeakMap();
/** By host. @type {WeakMap<Element, ShadowRoot>} */
export const closedRoots = new WeakMap();
/** @type {Set<WeakRef<Root>>} */
export const metRoots = new Set();

const MOST_UNOBSERVED = 1000;
/** @type {Element[] | null} */
let unobserved = null;

/** Elements that changed in a way that no MutationObserver reports, such as by gaining a listener or a shadow root. */
export const unobservedChanges = {
  /** @param {Element} element */
  add(element) {
    if (unobserved && unobserved.push(element) > MOST_UNOBSERVED) unobserved = null;
  },
  /** Those since the last call, or null if there were too many to keep. */
  take() {
    const found = unobserved;
    unobserved = [];
    return found;
  },
};

/** @type {WeakSet<Root>} */
const notedRoots = new WeakSet();
/** The probe's reply to the latest question, as JSON. */
let answer = "null";

/** @param {Root & Partial<Pick<ShadowRoot, "host" | "mode">>} root */
export function noteRoot(root) {
  if (notedRoots.has(root)) return;
  notedRoots.add(root);
  metRoots.add(new WeakRef(root));
  if (root.host) unobservedChanges.add(root.host);
  if (root.mode === "closed") closedRoots.set(/** @type {Element} */ (root.host), /** @type {ShadowRoot} */ (root));
}

/** @template {Event} [E=CustomEvent<string>] @param {string} topic @param {(event: E) => unknown} handler */
export const onProbe = (topic, handler) =>
  hub.addEventListener(`${CHANNEL}:${topic}`, /** @type {(event: Event) => unknown} */ (handler));

/** @type {Element | null} */
let activated = null;
/** The element that an agent's script was last about to click or submit. */
export function takeActivated() {
  const found = activated;
  activated = null;
  return found;
}

/** @param {Node} node @param {number} bit */
function receive(node, bit) {
  if (bit === ACTIVATED) {
    activated = /** @type {Element} */ (node);
    return;
  }
  if (node instanceof Element) unobservedChanges.add(node);
  if (bit !== ROOT) noted.set(node, /** @type {number} */ (noted.get(node)) | bit);
  else if (node instanceof ShadowRoot) noteRoot(node);
}

/** How often a script has parsed markup that may hold a closed root. */
export const markup = { count: 0 };

onProbe("markup", () => markup.count++);
onProbe("answer", (event) => {
  answer = event.detail;
});
onProbe("node", (/** @type {FocusEvent & { relatedTarget: Node }} */ event) =>
  receive(event.relatedTarget, event.detail),
);
onProbe("nodes", (/** @type {InputEvent} */ event) => {
  for (const range of event.getTargetRanges()) receive(range.startContainer, event.detail);
});

/**
 * The probe answers while the event is dispatched.
 * @param {EventTarget} to @param {string} topic @param {string} [detail]
 */
function send(to, topic, detail) {
  answer = "null";
  to.dispatchEvent(new CustomEvent(`${CHANNEL}:${topic}`, { detail, composed: true }));
  try {
    return JSON.parse(answer);
  } catch {
    return null;
  }
}

/** @param {string} topic @param {string} [text] */
export const tellProbe = (topic, text) => send(hub, topic, text);
/** The answer's shape depends on the question: see probe/index.js. @param {string} question */
export const ask = (question) => send(hub, "ask", question);

/** What a framework's development build says of the component that drew the element. @param {Element} element */
export const componentOf = (element) => send(element, "component");

/**
 * A property of a custom element's ElementInternals, such as `ariaChecked`.
 * @param {Element} element @param {string} property
 */
export function internal(element, property) {
  const value = /** @type {number} */ (noted.get(element)) & INTERNALS ? send(element, "internals", property) : null;
  return typeof value === "string" ? value : null;
}

/** Whether a cause that the probe named is the page's own activity, and no action's. @param {unknown} cause */
export const isBackground = (cause) => cause === "background" || cause === "loop";
