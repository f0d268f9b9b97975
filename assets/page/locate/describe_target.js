// What a person would go by to find an element again. horizon/_flows/targets.py decides; this only describes.
import {
  ELEMENT,
  TEXT,
  ancestorsOf,
  attr,
  boxOf,
  eachChild,
  firstWithin,
  holds,
  isRendered,
  matches,
  previousElementOf,
  typeOf,
  within,
} from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { clip, squash } from "../dom/text.js";
import { hasState } from "../snapshot/line_details.js";
import { find, isVisible } from "./find.js";
import { hoveredToReveal } from "../dom/hover_rules.js";
import { lastLines, lineOf, pageLines } from "../snapshot/lines.js";
import { nameOf } from "../aria/accessible_names.js";
import { CONTROLS, FIELDS, roleOf } from "../aria/roles.js";
import { holdsCredential } from "../secrets/secret_fields.js";
import { selectorOf } from "../dom/css_selectors.js";
import { faceOf } from "../widgets/widget_parts.js";

const ROWS = "li, tr, [role=row], [role=listitem], [role=treeitem]";
const BUTTONS = "button, [role=button], a[href^='#']";
const UNSAID = `${BUTTONS}, select, textarea, [role=listbox], [role=menu], [role=tooltip]`;
const HEADINGS = "h1, h2, h3, h4, h5, h6, legend, caption, [role=heading]";
const HOLDERS =
  /^(?:dialog|alertdialog|form|region|group|radiogroup|navigation|banner|contentinfo|complementary|search|tabpanel|menu|listbox|toolbar|table|grid)$/;
const TEST_IDS = ["data-testid", "data-test-id", "data-test", "data-cy", "data-qa"];
const [MOST_TEXTS, LONGEST_TEXT, MOST_LEVELS, MOST_TWINS, MOST_CANDIDATES] = [40, 120, 10, 30, 3000];
const MOST_CARD_TEXTS = 4;

const folded = (text) => text.toLowerCase().replace(/\(\d+\)|[^\p{L}\p{N}]/gu, "");
const short = (text) => clip(squash(text), LONGEST_TEXT).toWellFormed();
const kinOf = (role) => (FIELDS.has(role) ? "field" : /checkbox|radio|switch/.test(role) ? "choice" : "other");

/** The runs of text in `scope`, but for those of `element` and of buttons. Null if they are too many for a row. */
function textsIn(scope, element, isRow) {
  const texts = [];
  // Text that stands with a button of its own is another row's.
  const isOther = (node) =>
    !holds(node, element) && (matches(node, ROWS) || (!isRow && within(node, BUTTONS).length > 0));
  const visit = (node) => {
    let run = "";
    const flush = () => {
      if (/[\p{L}\p{N}]/u.test(run)) texts.push(short(run));
      run = "";
    };
    eachChild(node, (child) => {
      if (typeOf(child) === TEXT) run += child.data;
      if (typeOf(child) !== ELEMENT || texts.length > MOST_TEXTS) return;
      flush();
      if (child === element || !isRendered(child) || matches(child, UNSAID) || isOther(child)) return;
      visit(child);
    });
    flush();
  };
  visit(scope);
  return texts.length > MOST_TEXTS ? null : texts;
}

/** `shared` counts the look-alikes in each element. `kind` says how sure it is that these texts are the element's row. */
function rowOf(element, shared) {
  const height = Math.max(boxOf(faceOf(element)).height, 20);
  let found = { kind: "", texts: [] };
  for (const scope of ancestorsOf(element, MOST_LEVELS)) {
    if (shared.get(scope) > 1)
      return { ...found, kind: found.kind || "part", texts: found.widest ?? [], widest: undefined };
    const texts = textsIn(scope, element, matches(scope, ROWS));
    if (!texts) break;
    if (matches(scope, ROWS)) return { kind: "row", texts };
    found.widest = texts;
    const isSmall = boxOf(scope).height < 2.5 * height || texts.length <= MOST_CARD_TEXTS;
    const isLine = isSmall && !within(scope, `input, textarea, ${HEADINGS}`).length;
    if (!found.texts.length) found = { kind: isLine && texts.length ? "line" : "", texts, widest: texts };
  }
  return { ...found, widest: undefined };
}

/** At each level above the element, the last heading before it. The nearest comes first. */
function headingsOver(element) {
  const found = [];
  for (const node of [element, ...ancestorsOf(element)]) {
    for (
      let [earlier, steps] = [previousElementOf(node), 0];
      earlier && steps < 200;
      earlier = previousElementOf(earlier), steps++
    ) {
      // A header may wrap its heading. What holds much else is a section of its own.
      const heading = matches(earlier, HEADINGS)
        ? earlier
        : matches(earlier, "section, article, form, aside, li")
          ? null
          : soleHeading(earlier);
      if (!heading || !isRendered(heading)) continue;
      found.push(short(heading.innerText ?? ""));
      break;
    }
  }
  return found.filter(Boolean);
}

function soleHeading(holder) {
  const headings = firstWithin(holder, "p, input, select, textarea, li, tr") ? [] : within(holder, HEADINGS);
  return headings.length === 1 ? headings[0] : null;
}

function holdersOf(element) {
  const named = ancestorsOf(element).filter((node) => HOLDERS.test(roleOf(node)));
  return named.map((node) =>
    squash(`${roleOf(node).replace("alertdialog", "dialog")} ${short(nameOf(node, roleOf(node)))}`),
  );
}

function testIdOf(element) {
  const given = TEST_IDS.map((name) => attr(element, name)).find(Boolean);
  const id = attr(element, "id");
  return short(given ?? (id && /^[a-z_-]+$/i.test(id) ? `#${id}` : ""));
}

function neighbour(lines, index, by) {
  for (let at = index + by; index >= 0 && lines[at] && Math.abs(at - index) < 8; at += by) {
    if (/\p{L}/u.test(lines[at].name)) return short(lines[at].name);
  }
  return "";
}

/** One for each thing: a wrapper often has the name of the control in it. */
function described(some, lines, kept = null) {
  const groups = Map.groupBy(some, (line) => `${kinOf(line.role)} ${folded(line.name)}`);
  const places = new Map(lines.map((line, index) => [line.element, index]));
  return [...groups.values()].flatMap((group) => {
    const wrappers = new Set(group.flatMap(({ element }) => ancestorsOf(element, 4)));
    const rank = (line) => (line.element === kept ? 4 : 2 * CONTROLS.has(line.role) + places.has(line.element));
    const yields = (line, other) =>
      holds(line.element, other.element)
        ? rank(line) <= rank(other)
        : holds(other.element, line.element) && rank(line) < rank(other);
    const isNested = group.some(({ element }) => wrappers.has(element));
    const alike = isNested
      ? group.filter(
          (line) =>
            !group
              .slice(Math.max(0, group.indexOf(line) - 2), group.indexOf(line) + 3)
              .some((other) => other !== line && yields(line, other)),
        )
      : group;
    const shared = new Map();
    for (const { element } of alike)
      for (const node of ancestorsOf(element, MOST_LEVELS)) shared.set(node, (shared.get(node) ?? 0) + 1);
    const middle = alike.findIndex(({ element }) => element === kept);
    return alike.flatMap(({ element, role, name }, index) => {
      if (kept && Math.abs(index - middle) > MOST_TWINS / 2) return [];
      const [after, before] = [-1, 1].map((by) => neighbour(lines, places.get(element) ?? -1, by));
      const row = rowOf(element, shared);
      const around = {
        within: holdersOf(element),
        under: headingsOver(element),
        after,
        before,
        row: row.texts,
        row_kind: row.kind,
      };
      return {
        id: idOf(element),
        role,
        name: name.toWellFormed(),
        test_id: testIdOf(element),
        alike: alike.length,
        ...around,
      };
    });
  });
}

const frameName = () => (window === top ? "" : short(document.title || location.pathname));

/** The element and its look-alikes, as the last walk had them. */
export function describe(element) {
  const lines = lastLines() ?? pageLines();
  const own = lines.find((line) => line.element === element && line.id) ?? lineOf(element);
  const [kin, name] = [kinOf(own.role), folded(own.name)];
  const isAlike = (line) =>
    line.id && (line.name === own.name || (line.name.length <= own.name.length + 6 && folded(line.name) === name));
  const twins = lines.filter((line) => isAlike(line) && kinOf(line.role) === kin && line.element.isConnected);
  const all = described(twins.includes(own) ? twins : [own, ...twins], lines, element);
  const target = all.find(({ id }) => id === idOf(element));
  const isPlain =
    !own.details.hidden && !own.guessed && /\p{L}/u.test(own.name) && (all.length === 1 || target.row_kind === "row");
  const revealer =
    hoveredToReveal(element) ??
    lines.findLast(
      (line) => line.id && hasState(line, "hover") && line.element !== element && holds(line.element, element),
    )?.element;
  return {
    target,
    twins: all,
    css: isPlain ? "" : selectorOf(element),
    hidden: Boolean(own.details.hidden),
    secret: element instanceof HTMLInputElement && holdsCredential(element),
    declared: ["autocomplete", "name", "id", "placeholder"]
      .map((name) => short(attr(element, name) ?? ""))
      .filter(Boolean),
    revealer: revealer ? idOf(revealer) : 0,
    frame: frameName(),
  };
}

/** All that has one of these `stems` in its name, or no word at all, or the test id. */
export function candidates({ stems, name, testId, css }) {
  const lines = pageLines();
  const fits = (line) => {
    const words = folded(line.name);
    return (
      stems.some((stem) => (stem ? words.includes(stem) : !/\p{L}/u.test(words))) ||
      (testId && testIdOf(line.element) === testId)
    );
  };
  const some = lines.filter((line) => line.id && fits(line)).slice(0, MOST_CANDIDATES);
  // Plain text can be clicked too, and a file input is often hidden.
  const known = new Set(some.map((line) => line.element));
  const others = [
    ...(name ? find({ text: name }).filter(isVisible).slice(0, MOST_TWINS) : []),
    ...(css ? find({ selector: css }).slice(0, MOST_TWINS) : []),
  ];
  const more = [...new Set(others)].filter((element) => !known.has(element)).map(lineOf);
  return {
    found: described([...some, ...more.filter((line) => !line.details.hidden || line.element.type === "file")], lines),
    frame: frameName(),
  };
}
