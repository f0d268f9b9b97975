// For `check`: finds the checkbox, switch or choice that a target stands for, and reads its state.
import { tickOf } from "../aria/fallback_names.js";
import { CHECKABLE, checkedState, hasControlRole, roleOf } from "../aria/roles.js";
import { ancestorsOf, boxOf, holds } from "../dom/dom.js";
import { Refusal } from "../dom/refusal.js";
import { hasRef } from "../snapshot/line_details.js";
import { lastLines, pageLines } from "../snapshot/lines.js";
import { pointable } from "../snapshot/outline.js";
import { drawnChoiceOf, mayBeChoice } from "../widgets/drawn_choices.js";
import { drawnTickOf } from "../widgets/drawn_ticks.js";
import { faceOf } from "../widgets/widget_parts.js";
import { controlOf } from "./fields.js";

const TALLEST_ROW = 120;

/** Null if it shows no tick of any kind. @param {Element} element */
function tickedState(element) {
  const state = checkedState(element) ?? (CHECKABLE.has(roleOf(element)) ? false : tickOf(element));
  return state ?? drawnTickOf(element)?.isChecked ?? null;
}

/** A row, or the words on it, stands for its one checkbox or switch. @param {Element} element */
export function checkableFor(element) {
  const control = controlOf(element);
  if (tickedState(control) !== null || hasControlRole(control)) return control;
  const ticks = (lastLines() ?? pageLines()).filter(hasRef).filter((line) => line.isTick || CHECKABLE.has(line.role));
  const own = boxOf(control);
  for (const row of [control, ...ancestorsOf(control, 4)]) {
    const inside = ticks.filter((line) => holds(row, line.element));
    if (inside.length > 1 || boxOf(row).height > TALLEST_ROW) break;
    const box = inside.length ? boxOf(faceOf(inside[0].element)) : null;
    if (box) return box.top < own.bottom + 8 && own.top < box.bottom + 8 ? inside[0].element : control;
    if (pointable.has(row) && (drawnChoiceOf(row) || mayBeChoice(row))) return row;
  }
  return control;
}

/**
 * The state is "unknown" for an item that may be a choice, while none of its kind is shown as chosen.
 * @param {Element} element @param {boolean} [isUntouched] It has not been clicked yet.
 */
export function readChecked(element, isUntouched) {
  const ticked = tickedState(element);
  if (ticked !== null) return { state: String(ticked), radio: roleOf(element).endsWith("radio") };
  const choice = drawnChoiceOf(element);
  const isUsable = pointable.has(element) || hasControlRole(element);
  // Only a click shows that a row's highlight means that it is chosen.
  if (isUntouched && (choice === "highlighted" || !isUsable || !(choice || mayBeChoice(element))))
    throw new Refusal("not_checkable");
  return { state: choice ? String(choice !== "plain") : "unknown", radio: false };
}
