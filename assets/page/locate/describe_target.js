// Describes an element and its look-alikes, so that a flow can find it again on a later visit.
// horizon/_flows/target_builder.py writes the target, and horizon/_page/locating/recorded_targets.py matches it.
import { CONTROLS, FIELDS } from "../aria/roles.js";
import { hasLetter, hasLetterOrDigit } from "../dom/text.js";
import { selectorOf } from "../dom/css_selectors.js";
import {
  ancestorsOf,
  attr,
  boxOf,
  eachChild,
  everywhere,
  oncePerTask,
  holds,
  isElement,
  isRendered,
  isTextNode,
  matches,
  nearestMatching,
  textOf,
  within,
} from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { hoveredToReveal } from "../dom/hover_rules.js";
import { holdsCredential } from "../secrets/secret_fields.js";
import { hasRef, hasState } from "../snapshot/line_details.js";
import { lastLines, lineOf, pageLines } from "../snapshot/lines.js";
import { faceOf } from "../widgets/widget_parts.js";
import { find, isVisible } from "./find.js";
import {
  HEADINGS,
  MOST_LEVELS,
  ROWS,
  columnOf,
  countHolders,
  frameName,
  short,
  surroundingsIn,
} from "./surroundings.js";
/** @import { ElementLine, Line } from "../snapshot/line_details.js" */

const BUTTONS = "button, [role=button], a[href^='#']";
const NAMING_CONTROLS = `${BUTTONS}, input[readonly]:not([type=password])`;
const CELLS = "td, th, [role=gridcell], [role=cell], [role=rowheader]";
const UNSAID = `${BUTTONS}, select, textarea, [role=listbox], [role=menu], [role=tooltip]`;
const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
const MOST_TEXTS = 40;
const MOST_CARD_TEXTS = 4;
const MOST_TWINS = 30;
const MOST_CANDIDATES = 3000;

/** @param {string} text */
const folded = (text) => text.toLowerCase().replace(/\(\d+\)|[^\p{L}\p{N}]/gu, "");

/** @param {string} role */
function kinOf(role) {
  if (FIELDS.has(role)) return "field";
  return /checkbox|radio|switch/.test(role) ? "choice" : "other";
}

/**
 * The runs of text in `scope`, but for those of `element` and of buttons. Null if they are too many for a row.
 * Stored flows hold these very texts, so the way in which they are cut must not change.
 * @param {Element} scope @param {Element} element
 */
export function textsIn(scope, element) {
  const isRow = matches(scope, ROWS);
  /** @type {string[]} */
  const texts = [];
  /** Text that stands with a button of its own is another row's. @param {Element} node */
  const isOther = (node) =>
    !holds(node, element) && (matches(node, ROWS) || (!isRow && within(node, BUTTONS).length > 0));
  /** @param {Element} node */
  function visit(node) {
    let run = "";
    function flush() {
      if (hasLetterOrDigit(run)) texts.push(short(run));
      run = "";
    }
    eachChild(node, (child) => {
      if (isTextNode(child)) run += child.data;
      if (!isElement(child) || texts.length > MOST_TEXTS) return;
      flush();
      if (child !== element && isRendered(child) && !matches(child, UNSAID) && !isOther(child)) visit(child);
    });
    flush();
  }
  visit(scope);
  return texts.length > MOST_TEXTS ? null : texts;
}

/** @param {Element} holder @param {(control: Element) => boolean} counts */
function controlWordsIn(holder, counts = () => true) {
  const controls = [...within(holder, NAMING_CONTROLS)].filter((one) => counts(one) && isRendered(one));
  const words = controls.slice(0, MOST_TEXTS).map((one) => (one instanceof HTMLInputElement ? one.value : textOf(one)));
  return words.map(short).filter(hasLetterOrDigit);
}

/**
 * The names of the other buttons in the element's row, and its read-only fields' values. A record's number may be either.
 * @param {Element} element
 */
export function rowControlsOf(element) {
  const row = nearestMatching(element, ROWS);
  return row ? controlWordsIn(row, (one) => !holds(one, element) && nearestMatching(one, ROWS) === row) : [];
}

/** @type {() => Map<Element, [string, string[]][]>} */
const knownColumns = oncePerTask(() => new Map());

/** The texts of each cell of the element's row, with its column's title. @param {Element} element */
export function rowColumnsOf(element) {
  const row = nearestMatching(element, ROWS);
  if (row && !knownColumns().has(row)) {
    const cells = [...within(row, CELLS)].slice(0, MOST_TEXTS);
    /** @param {Element} cell */
    const textsOf = (cell) => [short(textOf(cell)), ...(textsIn(cell, row) ?? []), ...controlWordsIn(cell)];
    knownColumns().set(
      row,
      cells.map((cell) => [columnOf(cell), textsOf(cell)]),
    );
  }
  return (row && knownColumns().get(row)) ?? [];
}

/**
 * `row_kind` says how sure it is that these texts are the element's row.
 * @param {Element} element @param {Map<Element | null, number>} lookAlikes How many each ancestor holds.
 */
function recordedRow(element, lookAlikes) {
  const height = Math.max(boxOf(faceOf(element)).height, 20);
  let nearest = { row_kind: "", row: /** @type {string[]} */ ([]) };
  let widest = nearest.row;
  for (const scope of ancestorsOf(element, MOST_LEVELS)) {
    if ((lookAlikes.get(scope) ?? 0) > 1) return { row_kind: nearest.row_kind || "part", row: widest };
    const texts = textsIn(scope, element);
    if (!texts) break;
    if (matches(scope, ROWS)) return { row_kind: "row", row: texts };
    widest = texts;
    const isSmall = boxOf(scope).height < 2.5 * height || texts.length <= MOST_CARD_TEXTS;
    const isLine = isSmall && !within(scope, `input, textarea, ${HEADINGS}`).length;
    if (!nearest.row.length) nearest = { row_kind: isLine && texts.length ? "line" : "", row: texts };
  }
  return nearest;
}

/** @param {Element} element */
function testIdOf(element) {
  const given = TEST_IDS.map((name) => attr(element, name)).find(Boolean);
  const id = attr(element, "id");
  return short(given ?? (id && /^[a-z_-]+$/i.test(id) ? `#${id}` : ""));
}

/**
 * A wrapper often has the name of the control in it. Of two such, the one with more `weight` stays.
 * @param {ElementLine[]} group @param {(line: ElementLine) => number} weight
 */
function withoutWrappers(group, weight) {
  const wrappers = new Set(group.flatMap(({ element }) => ancestorsOf(element, 4)));
  if (!group.some(({ element }) => wrappers.has(element))) return group;
  /** @param {ElementLine} line @param {ElementLine} other */
  function yields(line, other) {
    if (holds(line.element, other.element)) return weight(line) <= weight(other);
    return holds(other.element, line.element) && weight(line) < weight(other);
  }
  return group.filter((line, index) => {
    const near = group.slice(Math.max(0, index - 2), index + 3);
    return !near.some((other) => other !== line && yields(line, other));
  });
}

/**
 * With `kept`, only the look-alikes around that one.
 * @param {ElementLine[]} some @param {Line[]} lines @param {boolean} withColumns @param {Element} [kept]
 */
function described(some, lines, withColumns, kept) {
  const listed = new Set(lines.map((line) => line.element));
  const surroundings = surroundingsIn(lines);
  /** @param {ElementLine} line */
  const weight = ({ element, role }) => (element === kept ? 4 : 2 * +CONTROLS.has(role) + +listed.has(element));
  const groups = Map.groupBy(some, (line) => `${kinOf(line.role)} ${folded(line.name)}`);
  return [...groups.values()].flatMap((group) => {
    const alike = withoutWrappers(group, weight);
    const lookAlikes = countHolders(alike.map((line) => line.element));
    const middle = alike.findIndex((line) => line.element === kept);
    const near = alike.filter((_, index) => !kept || Math.abs(index - middle) <= MOST_TWINS / 2);
    return near.map(({ element, role, name }) => ({
      id: idOf(element),
      role,
      name: name.toWellFormed(),
      test_id: testIdOf(element),
      alike: alike.length,
      ...surroundings(element),
      ...recordedRow(element, lookAlikes),
      row_controls: rowControlsOf(element),
      row_columns: withColumns && (!kept || element === kept) ? rowColumnsOf(element) : [],
    }));
  });
}

/** The element and its look-alikes, as the last walk had them. @param {{ element: Element }} request */
export function describe({ element }) {
  const lines = lastLines() ?? pageLines();
  const withRefs = lines.filter(hasRef);
  const own = withRefs.find((line) => line.element === element) ?? lineOf(element);
  const name = folded(own.name);
  /** The length is compared first, as folding every name would be slow. @param {Line} line */
  const isAlike = (line) =>
    line.name === own.name || (line.name.length <= own.name.length + 6 && folded(line.name) === name);
  const twins = withRefs.filter(
    (line) => isAlike(line) && kinOf(line.role) === kinOf(own.role) && line.element.isConnected,
  );
  const all = described(twins.includes(own) ? twins : [own, ...twins], lines, true, element);
  const target = all.find(({ id }) => id === idOf(element));
  const hasOwnName = !own.details.hidden && !own.guessed && hasLetter(own.name);
  const revealer =
    hoveredToReveal(element) ??
    withRefs.findLast((line) => hasState(line, "hover") && line.element !== element && holds(line.element, element))
      ?.element;
  return {
    target,
    twins: all,
    css: hasOwnName && (all.length === 1 || target?.row_kind === "row") ? "" : selectorOf(element),
    hidden: Boolean(own.details.hidden),
    secret: element instanceof HTMLInputElement && holdsCredential(element),
    declared: ["autocomplete", "name", "id", "placeholder"]
      .map((name) => short(attr(element, name) ?? ""))
      .filter(Boolean),
    revealer: revealer ? idOf(revealer) : 0,
    frame: frameName(),
  };
}

/**
 * All that has one of these `stems` in its name, or the test id. An empty stem stands for a name with no letters.
 * With `anyInRow` the name may be anything, and all counts that stands in a row with this text.
 * @param {{ stems: string[], name: string, testId: string, css: string, anyInRow: string, withColumns: boolean }} wanted
 */
export function candidates({ stems, name, testId, css, anyInRow, withColumns }) {
  const lines = pageLines();
  /** @param {Element} row */
  const isMeant = (row) => folded([textOf(row), ...controlWordsIn(row)].join("")).includes(folded(anyInRow));
  const rows = new Set(anyInRow ? everywhere(ROWS).filter(isMeant) : []);
  /** @param {ElementLine} line */
  function fits(line) {
    if (anyInRow) return rows.has(/** @type {Element} */ (nearestMatching(line.element, ROWS)));
    const words = folded(line.name);
    const hasStem = stems.some((stem) => (stem ? words.includes(stem) : !hasLetter(words)));
    return hasStem || (testId && testIdOf(line.element) === testId);
  }
  const some = lines.filter(hasRef).filter(fits).slice(0, MOST_CANDIDATES);
  // Plain text can be clicked too, and a file input is often hidden.
  const known = new Set(some.map((line) => line.element));
  const others = [
    ...(name ? find({ text: name }).filter(isVisible).slice(0, MOST_TWINS) : []),
    ...[...rows].slice(0, MOST_TWINS).flatMap((row) => [...within(row, CELLS)]),
    ...(css ? find({ selector: css }).slice(0, MOST_TWINS) : []),
  ];
  const more = [...new Set(others)].filter((element) => !known.has(element)).map(lineOf);
  const usable = more.filter((line) => !line.details.hidden || matches(line.element, "input[type=file]"));
  return { found: described([...some, ...usable], lines, withColumns), frame: frameName() };
}
