// Drops files on an element.
// No script can open a file, so the browser first reads them into a hidden input, the carrier.
import { elementAt, hears, holds, rootOf, withAncestors } from "../dom/dom.js";
import { middleOf } from "../dom/boxes.js";
import { idOf } from "../dom/element_ids.js";
import { isFrame } from "../dom/frame.js";
import { nextPaint } from "../dom/timers.js";
import { isDisabled } from "../aria/roles.js";
import { DROP, EVERYTHING, POINTER } from "../probe/node_flags.js";

/** @type {HTMLInputElement} */
let carrier;
/** The files that were taken from the carrier, until they are dropped. @type {DataTransfer | null} */
let taken = null;

/** Whether it takes dropped files, but would not open a file chooser at a click. @param {Element} element */
function isOnlyDropZone(element) {
  const listeners = withAncestors(element, 2).filter((node) => !hears(node, EVERYTHING));
  return (
    listeners.some((node) => hears(node, DROP)) &&
    !listeners.some((node) => hears(node, POINTER)) &&
    !element.matches("button, a, label, [role=button]")
  );
}

export const dropMethods = {
  /**
   * How the element can be dragged, or be given files.
   * @param {{ element: Element & Partial<HTMLInputElement> }} request
   */
  traits: ({ element }) => ({
    frame: isFrame(element),
    draggable: element.closest("[draggable=true], a[href], img") !== null,
    dropZone: isOnlyDropZone(element),
    file: element.type === "file" && {
      multiple: element.multiple,
      folder: element.webkitdirectory,
      disabled: isDisabled(element),
    },
  }),

  makeCarrier() {
    carrier?.remove();
    carrier = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
    // The page must not see the carrier, nor hear its events.
    const host = document.createElement("div");
    for (const type of ["input", "change"]) carrier.addEventListener(type, (event) => event.stopPropagation());
    host.attachShadow({ mode: "closed" }).append(carrier);
    document.documentElement.append(host);
    return idOf(carrier);
  },

  takeFiles() {
    taken = new DataTransfer();
    for (const file of /** @type {FileList} */ (carrier.files)) taken.items.add(file);
    /** @type {ShadowRoot} */ (rootOf(carrier)).host.remove();
  },

  /** Returns whether the page took them. @param {{ element: Element }} request */
  async dropFiles({ element: zone }) {
    const dataTransfer = taken;
    taken = null;
    const { x: clientX, y: clientY } = middleOf(zone);
    /**
     * The page may lay a cover over the zone as the drag comes in, and that gets the later events.
     * @param {string} type
     */
    const isAccepted = (type, isArriving = false) => {
      const hit = elementAt(clientX, clientY);
      const target = hit && (!isArriving || holds(zone, hit)) ? hit : zone;
      const event = new DragEvent(type, {
        dataTransfer,
        clientX,
        clientY,
        bubbles: true,
        cancelable: true,
        composed: true,
      });
      return !target.dispatchEvent(event);
    };
    isAccepted("dragenter", true);
    isAccepted("dragover", true);
    await nextPaint();
    if (isAccepted("dragover")) return isAccepted("drop");
    isAccepted("dragleave");
    return false;
  },
};
