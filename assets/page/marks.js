// Draws refs over the page for one screenshot.
import { boxOf, elementOf } from "./dom.js";
import { standIn } from "./walk.js";

const COLOUR = "#d6246e";
let overlay = null;

export function unmark() {
  overlay?.remove();
  overlay = null;
}

export function mark(refs) {
  unmark();
  overlay = document.createElement("div");
  // Styles set through the object model pass any content security policy; a popover lies above open modals.
  overlay.style.cssText = "all:initial;position:absolute;top:0;left:0;overflow:visible;pointer-events:none";
  overlay.popover = "manual";
  const root = overlay.attachShadow({ mode: "closed" });
  for (const [id, ref] of refs) {
    const element = elementOf(id);
    const { left, top, width, height } = boxOf(standIn(element) ?? element);
    const outline = root.appendChild(document.createElement("div"));
    outline.style.cssText = `position:absolute;left:${left + scrollX}px;top:${top + scrollY}px;width:${width}px;
      height:${height}px;outline:1px solid ${COLOUR}`;
    const tag = outline.appendChild(document.createElement("span"));
    tag.style.cssText = `position:absolute;left:-1px;top:${top + scrollY < 13 ? 0 : -13}px;padding:0 3px;
      font:bold 11px/13px sans-serif;color:#fff;background:${COLOUR}`;
    tag.textContent = ref;
  }
  document.documentElement.append(overlay);
  overlay.showPopover();
}
