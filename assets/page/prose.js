// Most of a long page is text and links that no step touches. A walk reuses their lines while nothing that made them has changed.
import { ELEMENT, holderOf, idOf, isPage, typeOf, within } from "./dom.js";
import { doubts } from "./doubts.js";
import { lately } from "./link.js";
import { restyled } from "./restyles.js";
/* global LATE */

const words = (text) => new Set(text.split(" "));
export const BLOCKS = words("section article div dl dt dd ul ol li table tbody tr p pre blockquote");
export const PROSE = words(`${[...BLOCKS].join(" ")} thead td th h1 h2 h3 h4 h5 h6 a br hr span code em strong b i u s small sub sup abbr cite kbd mark var time`);
const LEAST_ELEMENTS = 2000;
const SMALLEST_KEPT = 4;
const MOST_RECORDS = 1000;
const elements = document.getElementsByTagName("*");

let kept = new WeakMap();
let records = [];
let walks = 0;
// Without the probe, a new listener or shadow root would go unheard.
let hopeless = LATE;

function forgetAll() {
  [kept, records] = [new WeakMap(), []];
  observer.disconnect();
}

const observer = new MutationObserver((more) => (records.length + more.length > MOST_RECORDS ? forgetAll() : records.push(...more)));

function forgetAbove(element) {
  for (let node = element; node; node = Reflect.get(Node.prototype, "parentElement", node)) kept.delete(node);
}

function forgetAround(element) {
  if (isPage(element)) return forgetAll();
  forgetAbove(element);
  for (const inner of within(element, "*")) kept.delete(inner);
}

function forgetChanged(styled) {
  const around = new Set(styled);
  for (const record of [...records.splice(0), ...observer.takeRecords()]) {
    forgetAbove(holderOf(record));
    if (record.type === "attributes") around.add(record.target);
    for (const node of record.addedNodes) if (typeOf(node) === ELEMENT) around.add(node);
  }
  around.forEach(forgetAround);
}

const copied = (line, shift) => ({ ...line, depth: line.depth + shift, id: line.id && idOf(line.element) });
// Beyond a few levels, the distance from an ancestor's listener makes no difference.
const keyOf = (up) => `${up.visible}${up.hand}${!up.disabled}${!up.named}${!up.preformatted}${!up.whole}${!up.inCanvas}${Math.min(up.delegated, 9)}${up.delegated < Infinity}`;

/** Calls `walkAll` with what visits a block of `walk`, or with null if this page gains nothing by it. */
export function withProse(walk, walkAll) {
  const noticed = lately.take();
  // A page that is read only once pays nothing.
  const styled = walks++ && !hopeless && elements.length >= LEAST_ELEMENTS ? restyled() : undefined;
  hopeless ||= styled === null;
  if (!styled || !noticed) forgetAll();
  if (!styled) return walkAll(null);
  forgetChanged(styled);
  for (const element of [...(noticed ?? []), ...walk.generators, ...walk.funnelOf.keys()]) forgetAbove(element);
  observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
  const checks = [];
  doubts.checks = checks;
  try {
    walkAll((element, up, visit) => {
      walk.flush();
      if (walk.lines.at(-1)?.labelled) return visit();
      const [key, known] = [keyOf(up), kept.get(element)];
      if (known?.key === key && known.checks.every(({ ask, element: one, value }) => ask(one) === value)) {
        for (const line of known.lines) walk.lines.push(copied(line, walk.depth));
        for (const check of known.checks) checks.push(check);
        walk.visits += SMALLEST_KEPT;
        return;
      }
      const [count, visits, firstLine, firstCheck] = [doubts.count, walk.visits, walk.lines.length, checks.length];
      kept.delete(element);
      visit();
      if (doubts.count !== count || walk.visits - visits < SMALLEST_KEPT) return;
      kept.set(element, { key, lines: walk.lines.slice(firstLine).map((line) => copied(line, -walk.depth)), checks: checks.slice(firstCheck) });
    });
  } finally {
    doubts.checks = null;
  }
}
