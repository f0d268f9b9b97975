// The private world's end of the line to probe.js. Without a probe every answer is null.
/* global CHANNEL */

export const listening = new WeakSet();
export const closedRoots = new WeakMap();

let answer = null;

performance.addEventListener(`${CHANNEL}:answer`, (event) => {
  answer = event.detail;
});

performance.addEventListener(`${CHANNEL}:nodes`, (event) => {
  for (const { startContainer: node } of event.getTargetRanges()) {
    if (node instanceof ShadowRoot) closedRoots.set(node.host, node);
    else listening.add(node);
  }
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
