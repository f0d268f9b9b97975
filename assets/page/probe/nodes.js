// Listeners, shadow roots and ElementInternals, kept until the private world asks for them.
import { INTERNALS, NOTE_OF_EVENT, ROOT } from "./node_flags.js";
import {
  apply,
  describe,
  dispatch,
  hub,
  listen,
  method,
  plainTimeout,
  quote,
  recall,
  remember,
  stop,
  tell,
  wrap,
  wrapSetter,
} from "./builtins.js";
import { hear, isLine, ownAction } from "./causality.js";
import { onTyping } from "./typed_secrets.js";
/* global CHANNEL */

const { Element, FocusEvent, InputEvent, StaticRange, WeakRef } = window;
const deref = method(WeakRef.prototype.deref);
const relatedOf = method(describe(FocusEvent.prototype, "relatedTarget").get);
const rootOf = method(Node.prototype.getRootNode);
const search = method(RegExp.prototype.exec);

const HELD_MILLIS = 2000;

const notes = new WeakMap();
let [unsorted, fresh] = [null, null];

/** Pages add listeners by the thousand as they start, so the slow part is put off. */
function note(node, bit) {
  if (!unsorted) plainTimeout(sort, HELD_MILLIS);
  unsorted = { node, bit, next: unsorted };
}

function sort() {
  for (; unsorted; unsorted = unsorted.next) {
    const { node, bit } = unsorted;
    const known = recall(notes, node) ?? 0;
    if (known & bit) continue;
    remember(notes, node, known | bit);
    fresh = { node: new WeakRef(node), bit, next: fresh };
  }
}

// A node passes between worlds only in an event. For one in a shadow tree, Firefox puts its host in the place of
// a related target, and Chromium drops a range. So it goes both ways, and a host in its place is stopped.
let passing = null;
listen(hub, `${CHANNEL}:node`, (event) => relatedOf(event) === passing || stop(event));

export function pointOut(node, bit) {
  fresh = { node: new WeakRef(node), bit, next: fresh };
  handOver();
}

export function handOver() {
  sort();
  const byBit = { __proto__: null };
  for (; fresh; fresh = fresh.next) {
    const { bit } = fresh;
    const node = deref(fresh.node);
    if (!node) continue;
    byBit[bit] ??= [];
    byBit[bit][byBit[bit].length] = new StaticRange({
      startContainer: node,
      startOffset: 0,
      endContainer: node,
      endOffset: 0,
    });
    if (rootOf(node) === document) continue;
    passing = node;
    dispatch(hub, new FocusEvent(`${CHANNEL}:node`, { relatedTarget: node, detail: bit }));
  }
  passing = null;
  for (const bit in byBit)
    dispatch(hub, new InputEvent(`${CHANNEL}:nodes`, { targetRanges: byBit[bit], detail: +bit }));
}

wrap(EventTarget.prototype, "addEventListener", (call, self, args) => {
  const bit = NOTE_OF_EVENT[args[0]];
  if (!(self instanceof Element)) {
    if (isLine(self)) hear(self, args[0]);
  } else if (bit) note(self, bit);
  return apply(call, self, args);
});
for (const type in NOTE_OF_EVENT) {
  for (const kind of [HTMLElement, SVGElement]) {
    wrapSetter(kind.prototype, `on${type}`, (element, handler) => handler && note(element, NOTE_OF_EVENT[type]));
  }
}

function hearTyping(root) {
  listen(root, "focusin", onTyping, true);
  listen(root, "input", onTyping, true);
}
hearTyping(window);

wrap(Element.prototype, "attachShadow", (call, self, args) => {
  const root = apply(call, self, args);
  note(root, ROOT);
  const action = ownAction();
  if (action) action.attached = true;
  if (root.mode === "closed") hearTyping(root);
  return root;
});

// The parser makes roots too, and gives no script a closed one. The core must search for those.
for (const [owner, name] of [
  [Element.prototype, "setHTMLUnsafe"],
  [ShadowRoot.prototype, "setHTMLUnsafe"],
  [Document, "parseHTMLUnsafe"],
]) {
  wrap(owner, name, (call, self, args) => {
    if (typeof args[0] !== "string" || search(/shadowrootmode/i, args[0])) tell("markup");
    return apply(call, self, args);
  });
}

wrap(HTMLElement.prototype, "attachInternals", (call, self, args) => {
  const internals = apply(call, self, args);
  note(self, INTERNALS);
  listen(self, `${CHANNEL}:internals`, ({ detail: property }) => tell("answer", quote(internals[property] ?? null)));
  return internals;
});
