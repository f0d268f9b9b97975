// The private world's end of the line to probe.js. Without a probe every answer is null.
/* global CHANNEL */

export const listening = new WeakSet();
export const closedRoots = new WeakMap();
export const metRoots = new Set();

const notedRoots = new WeakSet();
let answer = null;

export function noteRoot(root) {
  if (notedRoots.has(root)) return;
  notedRoots.add(root);
  metRoots.add(new WeakRef(root));
  if (root.mode === "closed") closedRoots.set(root.host, root);
}

performance.addEventListener(`${CHANNEL}:answer`, (event) => {
  answer = event.detail;
});

function receive(node) {
  if (node instanceof ShadowRoot) noteRoot(node);
  else listening.add(node);
}

performance.addEventListener(`${CHANNEL}:node`, (event) => receive(event.relatedTarget));
performance.addEventListener(`${CHANNEL}:nodes`, (event) => {
  for (const range of event.getTargetRanges()) receive(range.startContainer);
});

export function ask(question) {
  answer = null;
  performance.dispatchEvent(new CustomEvent(`${CHANNEL}:ask`, { detail: question }));
  try {
    return JSON.parse(answer);
  } catch {
    return null;
  }
}
