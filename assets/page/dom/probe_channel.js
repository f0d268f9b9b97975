// The private world's end of the line to the probe. Without a probe every answer is null.
import { ACTIVATED, INTERNALS, ROOT } from "../probe/node_flags.js";
/* global CHANNEL */

/** See probe/builtins.js. */
const hub = window.visualViewport;

/** The bits of probe/node_flags.js, by element. */
export const noted = new WeakMap();
export const closedRoots = new WeakMap();
export const metRoots = new Set();

const MOST_NOTICED = 1000;
let noticed = null;

/** The elements of which something was learnt that no mutation tells. `take` gives null if they were too many. */
export const lately = {
  add(element) {
    if (noticed?.push(element) > MOST_NOTICED) noticed = null;
  },
  take() {
    const found = noticed;
    noticed = [];
    return found;
  },
};

const notedRoots = new WeakSet();
let answer = null;

export function noteRoot(root) {
  if (notedRoots.has(root)) return;
  notedRoots.add(root);
  metRoots.add(new WeakRef(root));
  if (root.host) lately.add(root.host);
  if (root.mode === "closed") closedRoots.set(root.host, root);
}

export const onProbe = (topic, handler) => hub.addEventListener(`${CHANNEL}:${topic}`, handler);

let activated = null;
export const lastActivated = {
  take() {
    const found = activated;
    activated = null;
    return found;
  },
};

function receive(node, bit) {
  if (bit === ACTIVATED) {
    activated = node;
    return;
  }
  if (node instanceof Element) lately.add(node);
  if (bit !== ROOT) noted.set(node, noted.get(node) | bit);
  else if (node instanceof ShadowRoot) noteRoot(node);
}

/** How often a script has parsed markup that may hold a closed root. */
export const markup = { count: 0 };

onProbe("markup", () => markup.count++);
onProbe("answer", (event) => {
  answer = event.detail;
});
onProbe("node", (event) => receive(event.relatedTarget, event.detail));
onProbe("nodes", (event) => {
  for (const range of event.getTargetRanges()) receive(range.startContainer, event.detail);
});

function put(to, topic, detail) {
  answer = null;
  to.dispatchEvent(new CustomEvent(`${CHANNEL}:${topic}`, { detail, composed: true }));
  try {
    return JSON.parse(answer);
  } catch {
    return null;
  }
}

export const tellProbe = (topic, text) => put(hub, topic, text);
export const ask = (question) => put(hub, "ask", question);

/** What a development build says of the component that drew the element. */
export const componentOf = (element) => put(element, "component");

/** A property of a custom element's ElementInternals, such as `ariaChecked`. */
export function internal(element, property) {
  const value = noted.get(element) & INTERNALS ? put(element, "internals", property) : null;
  return typeof value === "string" ? value : null;
}

export const isBackground = (cause) => cause === "background" || cause === "loop";
