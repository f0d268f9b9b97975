// For the person's notes: which element they mean, how to name it to an agent, and where its pin goes.
import { allRoots, ancestorsOf, attr, boxOf, elementAt, idOf, isShown, matches, nearest, parentOf, rootOf, sidesOf, squash, clip, tagOf } from "./dom.js";
import { rowOf } from "./details.js";
import { lineOf } from "./lines.js";
import { componentOf } from "./link.js";
import { CONTROLS, roleOf } from "./roles.js";
import { sourceOf } from "./sourcemaps.js";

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
  return [hit, ...ancestorsOf(hit)].reduce((best, node) => (overlapOf(node, place) > overlapOf(best, place) ? node : best));
}

const allMatching = (selector) => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);

/** The shortest that matches nothing else. Ids and classes with digits in them are often made anew by each build. */
function selectorOf(element) {
  let below = "";
  for (let node = element; node && rootOf(node) === rootOf(element); node = parentOf(node)) {
    const [tag, id, testId] = [CSS.escape(tagOf(node)), attr(node, "id"), attr(node, "data-testid")];
    const classes = [...node.classList].filter((name) => /^[a-z_-]+$/i.test(name)).slice(0, 2).map((name) => `.${name}`).join("");
    const place = [...node.parentNode.children].filter((other) => tagOf(other) === tagOf(node)).indexOf(node) + 1;
    const isAlone = [...node.parentNode.children].filter((other) => matches(other, tag + classes)).length === 1;
    const byPlace = tag + classes + (isAlone ? "" : `:nth-of-type(${place})`);
    const names = [testId && `[data-testid=${JSON.stringify(testId)}]`, id && !/\d{3}|:/.test(id) && `#${CSS.escape(id)}`, byPlace];
    const found = names.find((name) => name && allMatching(name + below).length === 1);
    if (found) return found + below;
    below = ` > ${byPlace}${below}`;
  }
  return below.slice(3);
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
    return matches(element, "iframe, frame") ? { frame: idOf(element) } : { id: idOf(element), box: sidesOf(boxOf(element)) };
  },
  async introduce({ element }) {
    const line = lineOf(element);
    const text = line.name ? "" : clip(squash(element.innerText ?? ""), LONGEST_TEXT);
    return { line: rowOf(line), text, selector: selectorOf(element), ...(await builtFrom(element)) };
  },
  shownBox: ({ element }) => (isShown(element) ? sidesOf(boxOf(element)) : null),
  /** After the page was drawn anew. */
  sole({ selector }) {
    const found = allMatching(selector);
    return found.length === 1 ? idOf(found[0]) : null;
  },
};
