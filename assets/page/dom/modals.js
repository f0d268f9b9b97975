// Finds the modal dialog in front. Many have no role, and are known only by the veil that they lay over the page.
import { isOutOfFlow } from "./boxes.js";
import { backgroundOf } from "./colours.js";
import {
  boxOf,
  hasAny,
  hasText,
  hears,
  holds,
  innerTextOf,
  isShown,
  matches,
  oncePerTask,
  parentOf,
  styleOf,
  withAncestors,
  within,
} from "./dom.js";

export const MODALS = "dialog:modal, [aria-modal=true]";
const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog]";
const CONTROL = "button, a[href], input, select, textarea, iframe, [role=button]";
const MOST_PARTS = 300;
// Places in the viewport, as fractions of its sides. The middle comes first.
const SAMPLES = [0.5, 0.25, 0.75, 0.03, 0.08, 0.97].flatMap((down) =>
  [0.5, 0.25, 0.75, 0.02, 0.98].map((across) => [across, down]),
);

/** What lies at a place, the topmost first. @param {number[]} place */
const stackAt = ([across, down]) => document.elementsFromPoint(innerWidth * across, innerHeight * down);

/** @param {Element} element */
export function fillsViewport(element) {
  const { width, height } = boxOf(element);
  return width >= innerWidth * 0.95 && height >= innerHeight * 0.95;
}

/** @param {Element} element */
function isVeil(element) {
  const { position, opacity, backdropFilter } = styleOf(element);
  const isPinned = position === "fixed" || (position === "absolute" && parentOf(element) === document.body);
  if (!isPinned || !fillsViewport(element)) return false;
  const alpha = backgroundOf(element)[3] * Number(opacity);
  return (alpha > 0.05 && alpha < 1) || /blur/.test(backdropFilter);
}

/** A tint over a background picture covers no words. @param {Element} veil */
const coversWords = (veil) =>
  SAMPLES.map(stackAt).some(
    (stack) =>
      stack.includes(veil) && stack.slice(stack.indexOf(veil)).some((one) => !holds(one, veil) && hasText(one)),
  );

/** The box that lies on a veil which does not hold it. @param {Element} veil */
function boxOver(veil) {
  for (const place of SAMPLES) {
    const [top] = stackAt(place);
    const apart = top ? withAncestors(top).filter((node) => !holds(node, veil)) : [];
    const box = apart.findLast((node) => styleOf(node).position !== "static");
    if (box && hasText(box) && (isOutOfFlow(styleOf(box).position) || parentOf(box) === parentOf(veil))) return box;
  }
  return null;
}

/** A veil that only says "Loading" is no dialog. @param {Element} box */
const offersSomething = (box) =>
  [...within(box, "*")]
    .slice(0, MOST_PARTS)
    .some((part) => matches(part, CONTROL) || hears(part) || styleOf(part).cursor === "pointer");

const search = oncePerTask(() => {
  const veil = stackAt([0.5, 0.5]).find(isVeil);
  const box = veil && (innerTextOf(veil).trim() ? veil : boxOver(veil));
  if (!veil || !box || !offersSomething(box) || !coversWords(veil)) return { modal: null };
  const declared = matches(box, DIALOGS) ? box : [...within(box, DIALOGS)].findLast(isShown);
  return { modal: declared ?? box };
});

/** The dialog on the topmost veil, or null. */
export const veiledModal = () => search().modal;

/** @param {Element} element */
export const isModal = (element) => element === veiledModal() || (hasAny(element) && matches(element, MODALS));
