// Finds elements by selector, role, name or text, in every shadow root.
import { allRoots, holds, isShown, nearest, tagOf, textOf } from "../dom/dom.js";
import { Refusal } from "../dom/refusal.js";
import { squash } from "../dom/text.js";
import { generators, withGenerated } from "../dom/generated_content.js";
import { UNREAD_TAGS } from "../aria/accessible_names.js";
import { CONTROLS, roleOf } from "../aria/roles.js";
import { lineOf, pageLines } from "../snapshot/lines.js";
import { isOutOfReach } from "../dom/offscreen.js";
import { withoutShownSigns } from "../snapshot/strikethrough.js";
import { faceOf } from "../widgets/widget_parts.js";

const fold = (text) => text.replace(/\s+/g, "").toLowerCase();

/** A name may be given as a snapshot shows it, with its struck words marked. */
const comparable = (name) => withoutShownSigns(name).toWellFormed();

/** What stands in a canvas describes its picture. */
const canvasAround = (element) => element.parentElement?.closest("canvas");

export function isVisible(element) {
  const face = canvasAround(element) ?? faceOf(element);
  return isShown(face) && !isOutOfReach(face);
}

function bySelector(selector) {
  try {
    return allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
  } catch {
    throw new Refusal("invalid_selector");
  }
}

/** The innermost elements that hold the text, or the controls that these label. */
function byText(text) {
  const wanted = fold(text);
  const found = new Set();
  const search = (parent) => {
    if (!fold(textOf(parent)).includes(wanted)) return false;
    if (parent instanceof Element && (UNREAD_TAGS.has(tagOf(parent)) || tagOf(parent) === "textarea")) return true;
    const children = (parent instanceof Element ? Element : DocumentFragment).prototype.querySelectorAll;
    const inner = parent instanceof Element ? children.call(parent, ":scope > *") : parent.children;
    const deeper = [...inner].filter(search).length > 0;
    const own = [...parent.childNodes].some((node) => node instanceof Text && fold(node.data).includes(wanted));
    const folded = parent instanceof HTMLDetailsElement && !parent.open;
    if ((own || !deeper) && !folded) found.add(parent instanceof ShadowRoot ? parent.host : parent);
    return true;
  };
  for (const root of allRoots()) search(root === document ? document.documentElement : root);
  for (const element of generators()) {
    if (!fold(textOf(element)).includes(wanted) && fold(withGenerated(element)).includes(wanted)) found.add(element);
  }
  const control = (element) => nearest(element, (node) => ["button", "link"].includes(roleOf(node)));
  return [...new Set([...found].map((element) => control(element) ?? element))];
}

function byRole(role) {
  if (!role || CONTROLS.has(role) || role === "clickable") {
    const lines = pageLines().filter((line) => line.element && (!role || line.role === role));
    return lines.map((line) => line.element);
  }
  // The snapshot folds some structure away, so this asks the elements themselves.
  return bySelector("*").filter((element) => roleOf(element) === role && isShown(element));
}

export function find({ selector, role, name, text }) {
  let found;
  if (selector) found = bySelector(selector).filter((element) => !role || lineOf(element).role === role);
  else if (role || name) found = byRole(role);
  else return byText(text);
  if (text) found = found.filter((element) => fold(textOf(element)).includes(fold(text)));
  if (!name) return found;
  const wanted = comparable(squash(name)).toLowerCase();
  const named = found.map((element) => [element, comparable(lineOf(element).name).toLowerCase()]);
  const exact = named.filter(([, its]) => its === wanted);
  return [...exact, ...named.filter(([, its]) => its !== wanted && its.includes(wanted))].map(([element]) => element);
}

const MOST_COMPARED = 20;
const TAKES_TEXT = /^(?:textbox|searchbox|combobox|spinbutton|slider)$/;
const FITS = {
  fill: TAKES_TEXT,
  type: TAKES_TEXT,
  select: /^(?:combo|list)box$/,
  check: /checkbox|radio|switch/,
  set_files: /button/,
};

/** A widget's wrapper, its list and its checkbox often have its name too. */
function oneEach(lines) {
  if (lines.length > MOST_COMPARED) return lines;
  const isLesser = (line) => line.role === "clickable" || line.role === "listbox";
  const main = lines.filter(
    (line) =>
      !isLesser(line) ||
      !lines.some((other) => !isLesser(other) && (line.role === "listbox" || holds(line.element, other.element))),
  );
  return main.filter(
    (line) => !main.some((other) => other !== line && other.name === line.name && holds(other.element, line.element)),
  );
}

/** The best matches for an action's `role` and `name`, and how good they are: the lower the rank, the better. */
export function findTarget({ role, name, action }) {
  const lines = pageLines().filter((line) => line.element && (!role || line.role === role));
  const wanted = comparable(squash(name ?? "")) || squash(name ?? "");
  const tests = [
    (its) => its === wanted || !wanted,
    (its) => its.toLowerCase() === wanted.toLowerCase(),
    (its) => its.toLowerCase().includes(wanted.toLowerCase()),
  ];
  const fitting = lines.filter((line) => line.id && FITS[action]?.test(line.role));
  const tiers = [fitting, lines.filter((line) => line.id), lines].flatMap((some) =>
    tests.map((test) => some.filter((line) => test(comparable(line.name) || line.name))),
  );
  // The whole name of a heading or a cell comes before a part of a control's.
  const order = [0, 1, 2, 3, 4, 6, 7, 5, 8];
  const rank = order.findIndex((index) => tiers[index].length);
  if (rank >= 0) return { rank, found: oneEach(tiers[order[rank]]).map((line) => line.element) };
  return { rank: order.length, found: (role ? find({ role, name }) : byText(wanted)).filter(isVisible) };
}
