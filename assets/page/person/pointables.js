// What the person can step through by keyboard to pick an element: the controls, texts and pictures in view.
import { boxOf, boxesOf, eachChild, focused, hasText, isElement, isTextNode, matches } from "../dom/dom.js";
import { isFrame } from "../dom/frame.js";
import { sidesOf, textBoxesOf } from "../dom/boxes.js";
import { idOf } from "../dom/element_ids.js";
import { hasControlRole } from "../aria/roles.js";
import { elementMeant } from "./notes.js";
import { partInView } from "./shown_parts.js";

const MOST_FOUND = 500;
const THOROUGHLY_VISITED = 5000;
const MOST_VISITED = 200_000;

/** @param {{ left: number, right: number, top: number, bottom: number }} box */
const isOnScreen = ({ left, right, top, bottom }) => right > 0 && bottom > 0 && left < innerWidth && top < innerHeight;

export const pointableMethods = {
  /** In the order of the markup, each with a point at which a click would pick it. A frame stands for what is in it. */
  pointables() {
    /** @type {Map<Element, { frame: number } | { point: number[], box: number[], focused: boolean }>} */
    const found = new Map();
    let visited = 0;

    /** @param {Element} holder @param {Iterable<DOMRect>} boxes */
    function offer(holder, boxes) {
      for (const box of boxes) {
        const part = isOnScreen(box) && partInView(holder, box);
        if (!part) continue;
        const [x, y] = [part.x + part.width / 2, part.y + part.height / 2];
        const meant = elementMeant({ x, y, width: 0, height: 0 });
        if (meant !== holder) continue;
        if (!found.has(meant))
          found.set(meant, { point: [x, y], box: sidesOf(boxOf(meant)), focused: meant === focused() });
        return;
      }
    }

    /** @param {Element} element */
    function visit(element) {
      if (found.size >= MOST_FOUND || ++visited > MOST_VISITED) return;
      const box = boxOf(element);
      const inView = isOnScreen(box);
      // A box out of view may hold a fixed one, but a huge page has no time to look for those.
      if (!inView && box.height && visited > THOROUGHLY_VISITED) return;
      if (inView && isFrame(element)) found.set(element, { frame: idOf(element) });
      else if (inView && (hasControlRole(element) || matches(element, "img, svg, canvas, video")))
        offer(element, boxesOf(element));
      eachChild(element, (node) => {
        if (isElement(node)) visit(node);
        else if (inView && isTextNode(node) && hasText(node) && !found.has(element)) offer(element, textBoxesOf(node));
      });
    }

    if (document.body) visit(document.body);
    const all = [...found.values()];
    return { found: all, frames: all.flatMap((one) => ("frame" in one ? [one.frame] : [])) };
  },
};
