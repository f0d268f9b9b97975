// Ranks the elements that a step's `role` and `name` could mean.
import { holds } from "../dom/dom.js";
import { runsIn } from "../input/fields.js";
import { byCaptions } from "./captions.js";
import { squash } from "../dom/text.js";
import { comparable, find, isVisible, linesWithRole } from "./find.js";
/** @import { ElementLine, Line } from "../snapshot/line_details.js" */

/** @typedef {{ elements: () => Element[], isPartial: boolean }} Rank */

const MOST_COMPARED = 20;

/** A widget's wrapper, its list and its checkbox often have its name too. @param {ElementLine[]} lines */
function oneEach(lines) {
  if (lines.length > MOST_COMPARED) return lines;
  const lesser = new Set(lines.filter(({ role }) => role === "clickable" || role === "listbox"));
  const controls = lines.filter((line) => !lesser.has(line));
  const main = lines.filter(
    (line) =>
      !lesser.has(line) || !controls.some((other) => line.role === "listbox" || holds(line.element, other.element)),
  );
  return main.filter(
    (line) => !main.some((other) => other !== line && other.name === line.name && holds(other.element, line.element)),
  );
}

/**
 * A name without the signs at its ends, and without a count that stands in brackets or in a badge of its own.
 * @param {ElementLine} line
 */
function bareName({ name, element }) {
  const count = name.match(/\s(\d+\+?)$/)?.[1];
  const hasBadge = count && runsIn(element).length > 1 && runsIn(element).at(-1)?.trim() === count;
  const words = hasBadge ? name.slice(0, -count.length) : name.replace(/\(\d+\)$/, "");
  return words.replace(/^(?:[^\p{L}\p{N}\s]+\s)+|(?:\s[^\p{L}\p{N}\s]+|[\s:*…]|\.\.\.)+$/gu, "");
}

/**
 * The best rank first. `roles` is a regular expression for the roles that the action is meant for.
 * @param {{ role?: string, name?: string, roles: string }} target
 * @param {(elements: Element[]) => Element[]} narrow Drops elements before look-alikes are compared.
 * @param {Line[]} pageLines
 * @returns {Rank[]}
 */
export function ranksOf({ role, name = "", roles }, narrow, pageLines) {
  const wanted = comparable(squash(name)) || squash(name);
  const lowered = wanted.toLowerCase();
  const all = linesWithRole("", pageLines).filter(
    (line) => !role || line.role === role || (role === "checkbox" && line.isTick),
  );
  const withRefs = all.filter((line) => line.id);
  const meantFor = new RegExp(roles);
  const fitting = roles ? withRefs.filter((line) => meantFor.test(line.isTick ? "checkbox" : line.role)) : [];
  const captioned = () => (roles && !role && meantFor.test("combobox") ? byCaptions(pageLines) : []);

  /**
   * @param {ElementLine[] | (() => ElementLine[])} lines @param {(name: string, line: ElementLine) => unknown} test
   * @returns {Rank}
   */
  function rank(lines, test, isPartial = false) {
    function elements() {
      const named = (Array.isArray(lines) ? lines : lines()).filter((line) =>
        test(comparable(line.name) || line.name, line),
      );
      const kept = new Set(narrow(named.map((line) => line.element)));
      return oneEach(named.filter((line) => kept.has(line.element))).map((line) => line.element);
    }
    return { elements, isPartial };
  }
  /** @param {ElementLine[]} lines */
  const whole = (lines) => [
    rank(lines, (its) => its === wanted || !wanted),
    rank(lines, (its) => its.toLowerCase() === lowered),
  ];
  /** @param {ElementLine[]} lines */
  const partial = (lines) => rank(lines, (its) => its.toLowerCase().includes(lowered), true);
  /** @param {Parameters<typeof rank>[0]} lines */
  const bare = (lines) =>
    rank(lines, (its, line) => its.toLowerCase().includes(lowered) && bareName(line).toLowerCase() === lowered);
  const byCell = rank(withRefs, (_, line) => line.details.cells?.some((cell) => cell.toLowerCase() === lowered));
  const unlisted = () => narrow(find(role ? { role, name } : { text: wanted }).filter(isVisible));

  // The whole name of a heading or a cell comes before a part of a control's.
  return [
    ...whole(fitting),
    bare(fitting),
    bare(captioned),
    // A hint is markup, so it counts only as it is spelled: "Saved" does not mean a button of the class "saved".
    rank(withRefs, (its, line) => !its && line.details.hint === wanted),
    partial(fitting),
    ...whole(withRefs),
    bare(withRefs),
    ...whole(all),
    byCell,
    partial(withRefs),
    partial(all),
    { elements: unlisted, isPartial: true },
  ];
}
