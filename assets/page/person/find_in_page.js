// Find in page. The window draws the matches, so nothing here changes the page but a scroll.
import {
  ELEMENT,
  TEXT,
  eachChild,
  isRendered,
  isShown,
  matches,
  parentOf,
  sidesOf,
  styleOf,
  typeOf,
} from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";

const MOST_MATCHES = 2000;
let ranges = [];

/** The drawn text as one string, with where each of its nodes starts in it. */
function drawnText() {
  const found = { text: "", starts: [], nodes: [], frames: [] };
  const visit = (node) => {
    if (typeOf(node) === TEXT) {
      found.starts.push(found.text.length);
      found.nodes.push(node);
      found.text += node.data;
    } else if (typeOf(node) === ELEMENT && isRendered(node) && !matches(node, "textarea, select")) {
      const edge = /^(?:inline|contents)$/.test(styleOf(node).display) ? "" : "\0";
      found.text += matches(node, "br") ? " " : edge;
      if (matches(node, "iframe, frame")) found.frames.push(...[node].filter(isShown).map(idOf));
      else eachChild(node, visit);
      found.text += edge;
    }
  };
  visit(document.documentElement);
  return found;
}

export const matchMethods = {
  findText({ text: wanted }) {
    const { text, starts, nodes, frames } = drawnText();
    const pattern = new RegExp(wanted.replace(/[$()*+.?[\\\]^{|}/]/g, "\\$&").replace(/\s+/g, "\\s+"), "giu");
    ranges = [];
    let node = 0;
    for (const found of wanted ? text.matchAll(pattern) : []) {
      const range = document.createRange();
      const end = found.index + found[0].length;
      while (starts[node + 1] <= found.index) node++;
      range.setStart(nodes[node], Math.min(found.index - starts[node], nodes[node].length));
      while (starts[node + 1] < end) node++;
      range.setEnd(nodes[node], Math.min(end - starts[node], nodes[node].length));
      if (range.getClientRects().length && ranges.push(range) >= MOST_MATCHES) break;
    }
    return {
      count: ranges.length,
      first: Math.max(
        0,
        ranges.findIndex((range) => range.getBoundingClientRect().top >= 0),
      ),
      frames,
    };
  },
  revealMatch({ index }) {
    const range = ranges[index];
    const isInView = () =>
      range.getBoundingClientRect().top >= 0 && range.getBoundingClientRect().bottom <= innerHeight;
    const holder = range && parentOf(range.startContainer);
    holder?.scrollIntoView({ block: isInView() ? "nearest" : "center", inline: "nearest", behavior: "instant" });
    // The element may be taller than the viewport.
    if (holder && !isInView())
      scrollBy({ top: range.getBoundingClientRect().top - innerHeight / 2, behavior: "instant" });
  },
  /** Of those in the viewport, each with its match's index. */
  matchBoxes: () =>
    ranges.flatMap((range, index) =>
      [...range.getClientRects()]
        .filter((box) => box.bottom > 0 && box.top < innerHeight)
        .map((box) => [index, sidesOf(box)]),
    ),
};
