// Find in page, for the person. The window draws the matches, so nothing here changes the page but a scroll.
import { eachChild, isElement, isRendered, isShown, isTextNode, matches, parentOf, styleOf } from "../dom/dom.js";
import { isFrame } from "../dom/frame.js";
import { isInlineOrContents, sidesOf } from "../dom/boxes.js";
import { idOf } from "../dom/element_ids.js";

const MOST_MATCHES = 2000;
/** Stands at each edge of a block, so that no match runs from one block into the next. */
const BLOCK_EDGE = "\0";

/** The matches of the last search. @type {Range[]} */
let ranges = [];

/** The drawn text as one string, its nodes with where each starts in it, and the ids of the frames. */
function drawnText() {
  /** @type {{ text: string, starts: number[], nodes: Text[], frames: number[] }} */
  const found = { text: "", starts: [], nodes: [], frames: [] };
  /** @param {Node} node */
  const visit = (node) => {
    if (isTextNode(node)) {
      found.starts.push(found.text.length);
      found.nodes.push(node);
      found.text += node.data;
    } else if (isElement(node) && isRendered(node) && !matches(node, "textarea, select")) {
      const edge = isInlineOrContents(styleOf(node).display) ? "" : BLOCK_EDGE;
      found.text += matches(node, "br") ? " " : edge;
      if (!isFrame(node)) eachChild(node, visit);
      else if (isShown(node)) found.frames.push(idOf(node));
      found.text += edge;
    }
  };
  visit(document.documentElement);
  return found;
}

export const findInPageMethods = {
  /** Ignores case, and how much white space there is. `first` is the first match not above the viewport. @param {{ text: string }} _ */
  findText({ text: wanted }) {
    const { text, starts, nodes, frames } = drawnText();
    const escaped = wanted.replace(/[$()*+.?[\\\]^{|}/]/g, "\\$&");
    const pattern = new RegExp(escaped.replace(/\s+/g, "\\s+"), "giu");
    ranges = [];
    let at = 0;
    for (const found of wanted ? text.matchAll(pattern) : []) {
      const range = new Range();
      const end = found.index + found[0].length;
      while (starts[at + 1] <= found.index) at++;
      range.setStart(nodes[at], Math.min(found.index - starts[at], nodes[at].length));
      while (starts[at + 1] < end) at++;
      range.setEnd(nodes[at], Math.min(end - starts[at], nodes[at].length));
      if (range.getClientRects().length) ranges.push(range);
      if (ranges.length >= MOST_MATCHES) break;
    }
    const first = ranges.findIndex((range) => range.getBoundingClientRect().top >= 0);
    return { count: ranges.length, first: Math.max(0, first), frames };
  },
  /** @param {{ index: number }} _ */
  revealMatch({ index }) {
    const range = ranges[index];
    const holder = range && parentOf(range.startContainer);
    if (!holder) return;
    const box = () => range.getBoundingClientRect();
    const isInView = () => box().top >= 0 && box().bottom <= innerHeight;
    holder.scrollIntoView({ block: isInView() ? "nearest" : "center", inline: "nearest", behavior: "instant" });
    // The element may be taller than the viewport.
    if (!isInView()) scrollBy({ top: box().top - innerHeight / 2, behavior: "instant" });
  },
  /** The boxes of the matches in the viewport, each with its match's index. */
  matchBoxes: () =>
    ranges.flatMap((range, index) =>
      [...range.getClientRects()]
        .filter((box) => box.bottom > 0 && box.top < innerHeight)
        .map((box) => [index, sidesOf(box)]),
    ),
};
