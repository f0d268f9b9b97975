// Tells which of several like items is chosen, where the page shows that only by a colour or a mark.
import { backgroundOf, chromaOf, colourOf, contrastOf, groundOf } from "../dom/colours.js";
import {
  attr,
  attributeNamesOf,
  childrenOf,
  firstElementOf,
  firstWithin,
  has,
  hasAny,
  isRendered,
  isTextNode,
  matches,
  nextElementOf,
  oncePerTask,
  parentOf,
  someChild,
  styleOf,
  tagOf,
  textOf,
  within,
} from "../dom/dom.js";
import { hasLetterOrDigit } from "../dom/text.js";
import { showsTick } from "./drawn_ticks.js";

/**
 * "plain" is an item that is not chosen while another is. A row that only stands out is "highlighted", since it may
 * as well be unread or overdue.
 * @typedef {"checked" | "selected" | "highlighted" | "plain"} Choice
 */

const ARIA_STATES = "[aria-selected], [aria-current], [aria-pressed], [aria-checked], [aria-expanded]";
const REAL_TICKS = "input[type=checkbox], input[type=radio], [role=checkbox], [role=radio], [role=switch]";
const PROSE = /^(?:p|dd|dt|td|h\d|span|em|code|blockquote)$/;
// The words of a class name, in any letter case and with any joint between them.
const SAYS_CHOSEN = /(?:^| )(?:selected|checked|chosen|picked)(?: |$)/;
const MAY_SAY_CHOSEN = /(?:^| )(?:active|current)(?: |$)|^(?:is )?(?:on|sel|cur)$/;
const SAYS_OTHERWISE = /(?:^| )(?:not|non|un|has|status)(?: |$)/;
const SAYS_KIND =
  /(?:^| )(?:primary|secondary|danger|success|warning|error|disabled|hover|hovered|focus|focused|odd|even|header|title|today)(?: |$)/;
const COMMAND = /^\W*(?:cancel|close|back|save|submit|ok|delete|next|continue)\b/i;
const MOST_ITEMS = 300;
const MOST_LOOKS = 8;
const LEAST_EMPHASIS = 12;

/** The markup of a group's chosen items, by the group's words. Once all are chosen, none stands out. @type {Map<string, string>} */
const chosenLooks = new Map();
const MOST_KNOWN_LOOKS = 1000;
/** @param {Element[]} items */
const wordsOfGroup = (items) => items.map(textOf).join();

/** @param {Element} element */
const hasOwnWords = (element) => someChild(element, (node) => isTextNode(node) && hasLetterOrDigit(node.data));

/** @type {() => Map<Element, Element[]>} */
const layersNow = oncePerTask(() => new Map());

/** A list's item and the one element that it wraps, beside any list of its own. Either may have the class. @param {Element} item */
function layersOf(item) {
  if (tagOf(item) !== "li") return [item];
  let layers = layersNow().get(item);
  if (!layers) {
    const inner = [];
    for (let one = firstElementOf(item); one; one = nextElementOf(one))
      if (tagOf(one) !== "ul" && tagOf(one) !== "ol") inner.push(one);
    layers = inner.length === 1 && !(tagOf(inner[0]) === "a" && hasOwnWords(item)) ? [item, inner[0]] : [item];
    layersNow().set(item, layers);
  }
  return layers;
}

/** @param {Element} element */
function itemOf(element) {
  const parent = parentOf(element);
  return parent && layersOf(parent)[1] === element ? parent : element;
}

/** @param {Element} item */
const classesOf = (item) => layersOf(item).flatMap((layer) => [...layer.classList]);
/** A name with a colon is a utility for a passing state, as `active:underline`. @param {string} name */
const wordsOf = (name) => (name.includes(":") ? "" : name.replace(/(?<=[a-z])(?=[A-Z])|[-_]+/g, " ").toLowerCase());

/** @param {Element} item @param {RegExp} words */
const hasClassOf = (item, words) =>
  classesOf(item)
    .map(wordsOf)
    .some((one) => words.test(one) && !SAYS_OTHERWISE.test(one));

/** What in its markup could give it another look than its siblings. @param {Element} item */
const markupOf = (item) =>
  layersOf(item)
    .map((layer) => {
      if (!hasAny(layer)) return ",,";
      const painting = attr(layer, "style")?.match(/(?:color|background|border|outline|shadow|weight)[^;]*/g);
      const states = attributeNamesOf(layer).filter((name) => /^data-(?:state|selected|active|checked|on)$/.test(name));
      return [attr(layer, "class")?.trim(), painting, states.map((name) => attr(layer, name))];
    })
    .join();

/** How much it stands out from what it lies on. @param {Element} item */
function emphasisOf(item) {
  const ground = groundOf(parentOf(item));
  const scores = layersOf(item).map((layer) => {
    const style = styleOf(layer);
    const borders = /** @type {const} */ (["Bottom", "Left"]).map((side) => {
      const colour = colourOf(style[`border${side}Color`]);
      return style[`border${side}Width`] === "0px" ? 0 : chromaOf(colour) + contrastOf(colour, ground) / 4;
    });
    const fill = contrastOf(backgroundOf(layer), ground) + 2 * chromaOf(backgroundOf(layer));
    const trim = style.boxShadow !== "none" || (style.outlineStyle !== "none" && !matches(layer, ":focus")) ? 30 : 0;
    return fill + Math.max(...borders) + chromaOf(colourOf(style.color)) + Number(style.fontWeight) / 10 + trim;
  });
  return Math.round(scores.reduce((sum, score) => sum + score));
}

/** @param {Element} item */
const isRow = (item) =>
  matches(item, "tr, [role=row]") ||
  [...within(item, "*")].filter((part) => !part.childElementCount && hasLetterOrDigit(textOf(part))).length > 2;

/** @param {Element} item */
const signsIn = (item) => within(item, "svg, i, img").length + (textOf(item).match(/\p{So}/gu)?.length ?? 0);

/** One look at their parent spares one at each item. @param {Element} item */
const maySignsDiffer = (item) => !item.parentElement || signsIn(item.parentElement) > 0;

/** The items that are drawn more strongly than the others, if there are just two looks. @param {Element[]} items @param {Element[][]} kinds */
function emphasised(items, kinds) {
  if (kinds.length > MOST_LOOKS || items.some((item) => COMMAND.test(textOf(item)))) return [];
  // The pointer gives an item another look too.
  const looks = Map.groupBy(kinds, (alike) =>
    emphasisOf(alike.find((item) => !matches(item, ":is(:hover)")) ?? alike[0]),
  );
  const [low, high] = [...looks.keys()].sort((one, other) => one - other);
  if (looks.size !== 2 || high - low < LEAST_EMPHASIS) return [];
  const [weak, strong] = [low, high].map((score) => /** @type {Element[][]} */ (looks.get(score)).flat());
  // Among plain items, the ones that are links stand out too.
  if (layersOf(weak[0]).length !== layersOf(strong[0]).length) return [];
  const [weakClasses, strongClasses] = [weak[0], strong[0]].map(classesOf);
  const gained = strongClasses.filter((name) => !weakClasses.includes(name));
  const lost = weakClasses.filter((name) => !strongClasses.includes(name));
  const isStriped =
    items.length > 3 &&
    items.every((item, index) => strong.includes(item) === (strong.includes(items[0]) === (index % 2 === 0)));
  const isNamedKind = [...gained, ...lost].some(
    (name) => SAYS_KIND.test(wordsOf(name)) && !/^(?:bg|text|border)-/.test(name),
  );
  const onlyGains = gained.length > 0 && lost.length === 0;
  return !isStriped && !isNamedKind && (onlyGains || strong.length < weak.length) ? strong : [];
}

/** @param {Element[]} items Siblings with the same tag. @returns {Map<Element, Choice>} */
function chosenAmong(items) {
  const kinds = [...Map.groupBy(items, markupOf).values()];
  if (kinds.length === 1 && chosenLooks.size && chosenLooks.get(wordsOfGroup(items)) === markupOf(items[0]))
    return new Map(items.map((item) => [item, "selected"]));
  const named = kinds.filter(([item]) => hasClassOf(item, SAYS_CHOSEN)).flat();
  const mayBeNamed = kinds.length > 1 ? items.filter((item) => hasClassOf(item, MAY_SAY_CHOSEN)) : [];
  const selected = named.length || mayBeNamed.length === items.length ? named : mayBeNamed;
  if (selected.length) return new Map(selected.map((item) => [item, "selected"]));
  if (kinds.length === 1 && (items.length === 1 || !maySignsDiffer(items[0]))) return new Map();
  const fewest = Math.min(...items.map(signsIn));
  const ticked = items.filter(
    (item) => (kinds.length > 1 || signsIn(item) > fewest) && !isRow(item) && showsTick(item),
  );
  const isIcon = kinds.length > 1 && fewest > 0 && items.every((item) => signsIn(item) === fewest);
  if (ticked.length && ticked.length < items.length && !isIcon) return new Map(ticked.map((item) => [item, "checked"]));
  const strong = kinds.length > 1 ? emphasised(items, kinds) : [];
  return new Map(strong.map((item) => [item, isRow(item) ? "highlighted" : "selected"]));
}

/** @type {() => Map<Element, Map<string, { items: Element[], chosen: Map<Element, Choice> }>>} */
const groupsNow = oncePerTask(() => new Map());

/**
 * The siblings of its own tag, and those of them that are chosen. Null for a link in running text.
 * @param {Element} item @returns {{ items: Element[], chosen: Map<Element, Choice> } | null}
 */
function groupOf(item) {
  const parent = parentOf(item);
  if (!parent || parent.childElementCount > MOST_ITEMS) return null;
  if (tagOf(item) === "a" && (PROSE.test(tagOf(parent)) || hasOwnWords(parent))) return null;
  const groups = groupsNow().get(parent) ?? new Map();
  groupsNow().set(parent, groups);
  if (!groups.has(tagOf(item))) {
    const items = [...childrenOf(parent)].filter((one) => tagOf(one) === tagOf(item) && isRendered(one));
    // A page that states its choices in ARIA may use a class for the item under the pointer.
    const isStated = items.some((one) => layersOf(one).some((layer) => matches(layer, ARIA_STATES)));
    const chosen = isStated || !items.includes(item) ? null : chosenAmong(items);
    const sample = items.find((one) => chosen?.get(one) === "selected");
    if (sample && chosenLooks.size < MOST_KNOWN_LOOKS) chosenLooks.set(wordsOfGroup(items), markupOf(sample));
    groups.set(tagOf(item), chosen && { items, chosen });
  }
  return groups.get(tagOf(item));
}

/** Null if nothing among its siblings is shown as chosen. @param {Element} element @returns {Choice | null} */
export function drawnChoiceOf(element) {
  const item = itemOf(element);
  const chosen = groupOf(item)?.chosen;
  if (!chosen?.size || firstWithin(element, REAL_TICKS)) return null;
  // In a menu "active" marks the item that the keys are on.
  if (
    has(element, "role") &&
    /^(?:option|menuitem)$/.test(attr(element, "role") ?? "") &&
    chosen.get(item) === "selected" &&
    !hasClassOf(item, SAYS_CHOSEN)
  )
    return null;
  return chosen.get(item) ?? "plain";
}

/** Whether it is one of several alike, of which a click may choose one. @param {Element} element */
export function mayBeChoice(element) {
  const items = groupOf(itemOf(element))?.items ?? [];
  const alike = items.filter((item) => item.classList[0] === itemOf(element).classList[0]);
  return alike.length > 1 && !matches(element, "a[href]") && !items.some((item) => COMMAND.test(textOf(item)));
}
