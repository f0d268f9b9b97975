// Draws over the page for one screenshot: a label with its ref on each element, and a black bar over each secret.
import { boxOf } from "../dom/dom.js";
import { elementOf } from "../dom/element_ids.js";
import { secretBoxes } from "../secrets/secrets_on_screen.js";
import { faceOf } from "../widgets/widget_parts.js";

const COLOUR = "#d6246e";
/** @type {HTMLElement | null} */
let overlay = null;

export function unmark() {
  overlay?.remove();
  overlay = null;
}

/** @param {DOMRect} box */
const placed = ({ left, top, width, height }) =>
  `position:absolute;left:${left + scrollX}px;top:${top + scrollY}px;width:${width}px;height:${height}px`;

/** @param {{ refs: [id: number, ref: string][], secrets: string[] | null }} request */
export function mark({ refs, secrets }) {
  unmark();
  overlay = document.createElement("div");
  // Styles set through the object model pass any content security policy; a popover lies above open modals.
  overlay.style.cssText = "all:initial;position:absolute;top:0;left:0;overflow:visible;pointer-events:none";
  overlay.popover = "manual";
  const root = overlay.attachShadow({ mode: "closed" });
  for (const box of secrets ? secretBoxes(secrets) : []) {
    root.appendChild(document.createElement("div")).style.cssText = `${placed(box)};background:#000`;
  }
  for (const [id, ref] of refs) {
    const box = boxOf(faceOf(elementOf(id)));
    const outline = root.appendChild(document.createElement("div"));
    outline.style.cssText = `${placed(box)};outline:1px solid ${COLOUR}`;
    const tag = outline.appendChild(document.createElement("span"));
    tag.style.cssText = `position:absolute;left:-1px;top:${box.top + scrollY < 13 ? 0 : -13}px;padding:0 3px;
      font:bold 11px/13px sans-serif;color:#fff;background:${COLOUR}`;
    tag.textContent = ref;
  }
  document.documentElement.append(overlay);
  overlay.showPopover();
}
