// Most of a long page is text and links that no step touches. A walk reuses their lines while nothing that made them has changed.
import { ELEMENT, holderOf, isPage, parentElementOf, typeOf, within } from "../../dom/dom.js";
import { idOf } from "../../dom/element_ids.js";
import { wordSet } from "../../dom/text.js";
import { doubts } from "./dependencies.js";
import { unobservedChanges } from "../../dom/probe_channel.js";
import { TEXT_TAGS } from "./inline_text.js";
import { plainnessNow, restyled } from "./style_changes.js";
/* global LATE */

export const BLOCKS = wordSet("section article div dl dt dd ul ol li table tbody tr p pre blockquote");
export const PROSE = new Set([...BLOCKS, ...TEXT_TAGS, ...wordSet("thead td th h1 h2 h3 h4 h5 h6 a br hr")]);
const LEAST_ELEMENTS = 2000;
const MOST_RECORDS = 1000;
const elements = document.getElementsByTagName("*");

let kept = new WeakMap();
let records = [];
let knowsNothing = true;
// Without the probe, a new listener or shadow root would go unheard.
let hopeless = LATE;

function forgetAll() {
  [kept, records, knowsNothing] = [new WeakMap(), [], true];
  observer.disconnect();
}

const observer = new MutationObserver((more) =>
  records.length + more.length > MOST_RECORDS ? forgetAll() : records.push(...more),
);

function forgetAbove(element) {
  for (let node = element; node; node = parentElementOf(node)) kept.delete(node);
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
const keyOf = (up) =>
  `${up.visible}${up.hand}${!up.disabled}${!up.named}${!up.preformatted}${!up.whole}${!up.inCanvas}${up.struck}${Math.min(up.delegated, 9)}${up.delegated < Infinity}`;

/** Calls `walkAll` with what visits a block of `walk`, or with null if this page gains nothing by it. */
export function withProse(walk, walkAll) {
  const noticed = unobservedChanges.take();
  const styled = !hopeless && elements.length >= LEAST_ELEMENTS ? restyled() : undefined;
  hopeless ||= styled === null;
  if (!styled || !noticed) forgetAll();
  if (!styled) return walkAll(null);
  forgetChanged(styled);
  for (const element of [...(noticed ?? []), ...walk.generators, ...walk.funnelOf.keys()]) forgetAbove(element);
  if (knowsNothing) walk.plain = plainnessNow((element) => walk.generators.has(element) || walk.hovers.has(element));
  knowsNothing = false;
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
        return;
      }
      const [count, firstLine, firstCheck] = [doubts.count, walk.lines.length, checks.length];
      kept.delete(element);
      visit();
      if (doubts.count !== count) return;
      kept.set(element, {
        key,
        lines: walk.lines.slice(firstLine).map((line) => copied(line, -walk.depth)),
        checks: checks.slice(firstCheck),
      });
    });
  } finally {
    doubts.checks = null;
  }
}
