// Drops files on an element. The browser reads them into an input of our own, as no script can open a file.
import { ancestorsOf, boxOf, elementAt, hears, holds } from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { nextPaint } from "../dom/timers.js";
import { DROP, EVERYTHING, POINTER } from "../probe/node_flags.js";

let carrier = null;

export const isOnlyDropZone = (element) => {
  const listeners = [element, ...ancestorsOf(element, 2)].filter((node) => !hears(node, EVERYTHING));
  return (
    listeners.some((node) => hears(node, DROP)) &&
    !listeners.some((node) => hears(node, POINTER)) &&
    !element.matches("button, a, label, [role=button]")
  );
};

export function makeCarrier() {
  carrier?.remove();
  carrier = Object.assign(document.createElement("input"), { type: "file", multiple: true, hidden: true });
  // Its events are no business of the page's, and do not leave a shadow root's host.
  const host = document.createElement("div");
  for (const type of ["input", "change"]) carrier.addEventListener(type, (event) => event.stopPropagation());
  host.attachShadow({ mode: "closed" }).append(carrier);
  document.documentElement.append(host);
  return idOf(carrier);
}

export function takeFiles() {
  const dataTransfer = new DataTransfer();
  for (const file of carrier.files) dataTransfer.items.add(file);
  carrier.getRootNode().host.remove();
  carrier = dataTransfer;
}

/** Whether the page took them. It may lay a cover over the zone as the drag comes in. */
export async function dropFiles(zone) {
  const [dataTransfer, box] = [carrier, boxOf(zone)];
  const [clientX, clientY] = [box.x + box.width / 2, box.y + box.height / 2];
  carrier = null;
  const isTaken = (type, first) => {
    const hit = elementAt(clientX, clientY);
    const target = hit && (!first || holds(zone, hit)) ? hit : zone;
    return !target.dispatchEvent(
      new DragEvent(type, { dataTransfer, clientX, clientY, bubbles: true, cancelable: true, composed: true }),
    );
  };
  isTaken("dragenter", true);
  isTaken("dragover", true);
  await nextPaint();
  if (isTaken("dragover")) return isTaken("drop");
  isTaken("dragleave");
  return false;
}
