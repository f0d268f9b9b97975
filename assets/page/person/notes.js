// For the person's notes: which element they mean, how to name it to an agent, and where its pin goes.
import { ancestorsOf, boxOf, elementAt, everywhere, isShown, matches, nearest, sidesOf } from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { clip, squash } from "../dom/text.js";
import { rowOf } from "../snapshot/line_details.js";
import { lastLines, lineOf } from "../snapshot/lines.js";
import { componentOf } from "../dom/probe_channel.js";
import { CONTROLS, roleOf } from "../aria/roles.js";
import { selectorOf } from "../dom/css_selectors.js";
import { sourceOf } from "./source_maps.js";

const LONGEST_TEXT = 120;

function overlapOf(element, { x, y, width, height }) {
  const box = boxOf(element);
  const across = Math.min(box.right, x + width / 2) - Math.max(box.left, x - width / 2);
  const down = Math.min(box.bottom, y + height / 2) - Math.max(box.top, y - height / 2);
  return (across * down) / (box.width * box.height + width * height - across * down);
}

/** The control at a point, or else the element there. For a box around that point, the element that fits it best. */
function meant(place) {
  const hit = elementAt(place.x, place.y) ?? document.documentElement;
  if (matches(hit, "iframe, frame")) return hit;
  if (!place.width) return nearest(hit, (node) => CONTROLS.has(roleOf(node))) ?? hit.closest("svg") ?? hit;
  return [hit, ...ancestorsOf(hit)].reduce((best, node) =>
    overlapOf(node, place) > overlapOf(best, place) ? node : best,
  );
}

async function builtFrom(element) {
  const { component, file, line, stack } = componentOf(element) ?? {};
  const source = file ? [file, line].filter(Boolean).join(":") : await sourceOf(`${stack}`);
  const name = component || /([^/]+)\.\w+$/.exec(file ?? "")?.[1];
  return { component: name ? clip(`${name}`, LONGEST_TEXT) : "", source: clip(source, 400) };
}

export const commentMethods = {
  meant(place) {
    const element = meant(place);
    return matches(element, "iframe, frame")
      ? { frame: idOf(element) }
      : { id: idOf(element), box: sidesOf(boxOf(element)) };
  },
  /** What an agent would name to click here: the nearest thing that has a ref, or a label's control. */
  actedAt(point) {
    const hit = meant(point);
    if (matches(hit, "iframe, frame")) return { frame: idOf(hit) };
    const listed = new Set(
      (lastLines() ?? [])
        .filter((line) => line.id && !line.details.states.includes("scrollable"))
        .map((line) => line.element),
    );
    const control = hit.closest("label")?.control;
    return { id: idOf(listed.has(control) ? control : (nearest(hit, (node) => listed.has(node)) ?? hit)) };
  },
  async introduce({ element }) {
    const line = lineOf(element);
    const text = line.name ? "" : clip(squash(element.innerText ?? ""), LONGEST_TEXT);
    return { line: rowOf(line), text, selector: selectorOf(element), ...(await builtFrom(element)) };
  },
  shownBox: ({ element }) => (isShown(element) ? sidesOf(boxOf(element)) : null),
  /** After the page was drawn anew. */
  sole({ selector }) {
    const found = everywhere(selector);
    return found.length === 1 ? idOf(found[0]) : null;
  },
};
