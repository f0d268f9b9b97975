// Notes which nodes have listeners, shadow roots or ElementInternals, and sends them to the library when it asks.
import { INTERNALS, FLAG_OF_EVENT, ROOT } from "./node_flags.js";
import {
  apply,
  dispatch,
  emptyTable,
  getterOf,
  hub,
  listen,
  stopPropagation,
  tellLibrary,
  toJson,
  unbound,
  untracedTimeout,
  weakMapGet,
  weakMapSet,
  wrap,
  wrapBefore,
  wrapSetter,
} from "./builtins.js";
import { deliversData, noteArrivals, ownAction } from "./causality.js";
import { reportTypedSecrets } from "./typed_secrets.js";

/**
 * A linked list, which needs no array method.
 * @template T
 * @typedef {{ node: T, flag: number, next: FlagList<T> } | null} FlagList
 */

const { Element, FocusEvent, InputEvent, StaticRange, WeakRef } = window;
/** @type {(reference: WeakRef<Node>) => Node | undefined} */
const deref = unbound(WeakRef.prototype.deref);
const relatedTargetOf = getterOf(FocusEvent.prototype, "relatedTarget");
const isConnected = getterOf(Node.prototype, "isConnected");
const rootOf = unbound(Node.prototype.getRootNode);
const search = unbound(RegExp.prototype.exec);

const QUEUE_MILLIS = 2000;

/** @type {WeakMap<Node, number>} */
const knownFlags = new WeakMap();
/** Flags that may be known already. @type {FlagList<Node>} */
let queued = null;
/** New flags, of which the library has not heard. @type {FlagList<WeakRef<Node>>} */
let unsent = null;

/** Pages add listeners by the thousand as they start, so the slow part is put off. @param {Node} node @param {number} flag */
function queueFlag(node, flag) {
  if (!queued) untracedTimeout(emptyQueue, QUEUE_MILLIS);
  queued = { node, flag, next: queued };
}

function emptyQueue() {
  for (; queued; queued = queued.next) {
    const { node, flag } = queued;
    const known = weakMapGet(knownFlags, node) ?? 0;
    if (known & flag) continue;
    weakMapSet(knownFlags, node, known | flag);
    unsent = { node: new WeakRef(node), flag, next: unsent };
  }
}

// A node can pass between worlds only inside an event: as a range's container, or as the related target.
// For a node in a shadow tree, Chromium drops the range, and Firefox replaces the related target with the tree's host.
// So such a node is sent in both ways, and an event whose target was replaced is stopped.
/** @type {Node | null} */
let beingSent = null;
listen(hub, `${CHANNEL}:node`, (event) => {
  if (relatedTargetOf(event) !== beingSent) stopPropagation(event);
});

/** @param {Node} node @param {number} flag */
export function sendNode(node, flag) {
  unsent = { node: new WeakRef(node), flag, next: unsent };
  sendNewNodes();
}

export function sendNewNodes() {
  emptyQueue();
  /** @type {Record<string, StaticRange[]>} */
  const rangesByFlag = emptyTable();
  /** @type {FlagList<WeakRef<Node>>} */
  let withheld = null;
  for (; unsent; unsent = unsent.next) {
    const { flag } = unsent;
    const node = deref(unsent.node);
    if (!node) continue;
    // Chromium makes a live range of each, which slows every removal of a node until it is collected.
    // A virtual grid has listeners on thousands of nodes that have left the page.
    if (flag < INTERNALS && !isConnected(node)) {
      withheld = { node: unsent.node, flag, next: withheld };
      continue;
    }
    rangesByFlag[flag] ??= [];
    const ranges = rangesByFlag[flag];
    ranges[ranges.length] = new StaticRange({ startContainer: node, startOffset: 0, endContainer: node, endOffset: 0 });
    if (rootOf(node) === document) continue;
    beingSent = node;
    dispatch(hub, new FocusEvent(`${CHANNEL}:node`, { relatedTarget: node, detail: flag }));
  }
  unsent = withheld;
  beingSent = null;
  for (const flag in rangesByFlag) {
    dispatch(hub, new InputEvent(`${CHANNEL}:nodes`, { targetRanges: rangesByFlag[flag], detail: +flag }));
  }
}

wrapBefore(EventTarget.prototype, "addEventListener", (self, args) => {
  const flag = FLAG_OF_EVENT[args[0]];
  if (self instanceof Element) {
    if (flag) queueFlag(self, flag);
  } else if (deliversData(self)) {
    noteArrivals(self, args[0]);
  }
});
for (const type in FLAG_OF_EVENT) {
  for (const kind of [HTMLElement, SVGElement]) {
    wrapSetter(kind.prototype, `on${type}`, (element, handler) => handler && queueFlag(element, FLAG_OF_EVENT[type]));
  }
}

reportTypedSecrets(window);

wrap(Element.prototype, "attachShadow", (original, self, args) => {
  const root = apply(original, self, args);
  queueFlag(root, ROOT);
  const action = ownAction();
  if (action) action.attachedShadow = true;
  if (root.mode === "closed") reportTypedSecrets(root);
  return root;
});

/**
 * The parser makes shadow roots too, and shows a closed one to no script. The core must then search for them.
 * @param {unknown} _self @param {unknown[]} args
 */
function onParse(_self, args) {
  if (typeof args[0] !== "string" || search(/shadowrootmode/i, args[0])) tellLibrary("markup");
}
wrapBefore(Element.prototype, "setHTMLUnsafe", onParse);
wrapBefore(ShadowRoot.prototype, "setHTMLUnsafe", onParse);
wrapBefore(Document, "parseHTMLUnsafe", onParse);

wrap(HTMLElement.prototype, "attachInternals", (original, self, args) => {
  const internals = apply(original, self, args);
  queueFlag(self, INTERNALS);
  listen(self, `${CHANNEL}:internals`, ({ detail: name }) => tellLibrary("answer", toJson(internals[name] ?? null)));
  return internals;
});
