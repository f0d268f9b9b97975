// Refuses a ref whose element is no longer what the agent saw. Pages reuse their nodes for other things.
import { boxOf, isConnected, nearestMatching, parentOf, textOf } from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { withoutDigits } from "../dom/text.js";
import { Refusal } from "../dom/refusal.js";
import { nextPaint } from "../dom/timers.js";
import { aim } from "../input/aim.js";
import { nextChange, ticksOf } from "../verify/mutations.js";
import { isEditor, isFunnel } from "../widgets/editors.js";
import { isInTransition } from "../verify/visible_changes.js";
import { lineOf, pageLines } from "../snapshot/lines.js";
import { isInChangedRow } from "../snapshot/recycled_rows.js";
import { linesWithRole } from "./find.js";
import { faceOf } from "../widgets/widget_parts.js";

const TICK_MILLIS = 1300;
const LEAST_CUT_NAME = 99;
const LONGEST_TRANSITION_MILLIS = 3000;
const ROWS = "li, tr, [role=row], [role=listitem], [role=option], [role=treeitem]";

/** @param {Element} element */
const rowText = (element) => textOf(nearestMatching(element, ROWS) ?? parentOf(element) ?? element);
/** @param {{ x: number, y: number }} from @param {{ x: number, y: number }} to */
const hasMoved = (from, to) => Math.abs(from.x - to.x) >= 1 || Math.abs(from.y - to.y) >= 1;

/**
 * Throws if the element has another role, name or record now, unless only a running count in its name differs.
 * @param {Element} element @param {{ role: string, name: string }} seenAs
 */
export async function recognise(element, { role, name }) {
  if (isInChangedRow(element)) {
    const id = idOf(element);
    pageLines();
    if (idOf(element) !== id) throw new Refusal("stale_reference");
  }
  const line = lineOf(element);
  const now = line.name.toWellFormed();
  const seen = name.toWellFormed();
  // The core cuts a name shorter still where it would end within a secret.
  const isSame =
    now === seen ||
    (now.endsWith("…") && seen.endsWith("…") && now.length > LEAST_CUT_NAME && now.startsWith(seen.slice(0, -1)));
  if (line.details.hidden || (line.role === role && isSame)) return;
  if (line.role === role && withoutDigits(now) === withoutDigits(seen)) {
    // Some editors are named by where their caret is.
    if (isFunnel(element) || isEditor(element)) return;
    const until = performance.now() + TICK_MILLIS;
    while (ticksOf(element) === 1 && performance.now() < until) await nextChange(until - performance.now());
    if (ticksOf(element) > 1) return;
  }
  throw new Refusal("renamed", { now: `${line.role} ${JSON.stringify(now)}` });
}

/**
 * A long list answers a scroll by giving its nodes to other rows, so a target that was scrolled to is looked at again.
 * @param {{ element: Element, byKeys?: boolean } & Parameters<typeof aim>[1]} request
 */
export async function aimAtSame({ element, ...options }) {
  // A view transition lays a picture over the page, which takes no input.
  const until = performance.now() + LONGEST_TRANSITION_MILLIS;
  while (isInTransition() && performance.now() < until) await nextPaint();
  const surface = faceOf(element);
  const start = boxOf(surface);
  let spot;
  try {
    spot = aim(element, options);
  } catch (refusal) {
    if (!(refusal instanceof Refusal)) throw refusal;
    if (options.byKeys && "shuts" in refusal && refusal.shuts === false) return null;
    if (hasMoved(start, boxOf(surface))) Object.assign(refusal.details, { scrolled: true });
    throw refusal;
  }
  if (!hasMoved(start, spot.box)) return spot;
  // The page hears of the scroll with the next frame, and may draw its answer in the one after.
  const line = lineOf(element);
  const row = rowText(element);
  await nextPaint();
  await nextPaint();
  if (!isConnected(element)) throw new Refusal("stale_reference", { scrolled: true });
  await recognise(element, line);
  if (hasMoved(spot.box, boxOf(surface)) && rowText(element) !== row)
    throw new Refusal("stale_reference", { scrolled: true });
  return { ...spot, scrolled: true };
}

/** @type {{ role: string, name: string, row: string, others: WeakSet<Element> }} */
let remembered;

/** For a control that the page may draw again as it answers the action. @param {Element} element */
export function rememberControl(element) {
  const { role, name } = lineOf(element);
  const others = new WeakSet([...document.querySelectorAll(element.localName)]);
  remembered = { role, name, row: rowText(element), others };
}

/** The new control of the same name in a row of the same words, if there is just one. */
export function successor() {
  const { role, name, row, others } = remembered;
  const found = linesWithRole(role).filter(
    (line) => line.id && line.name === name && !others.has(line.element) && rowText(line.element) === row,
  );
  return found.length === 1 ? found[0].element : null;
}
