// Judges the mutations of an action: which would a person see, and which only say "wait"?
import {
  addedBy,
  attr,
  everywhere,
  firstWithin,
  hasText,
  holderOf,
  holds,
  innerTextOf,
  isConnected,
  isElement,
  isOrHolds,
  isPainted,
  isRendered,
  isShown,
  isTextNode,
  knownRoots,
  matches,
  nearest,
  parentOf,
  textOf,
  within,
} from "../dom/dom.js";
import { squash } from "../dom/text.js";
import { withGenerated } from "../dom/generated_content.js";
import { isUnread } from "../aria/accessible_names.js";

// These show something even with no text in them.
const PICTURES = "img, svg, canvas, video, iframe, input, select, textarea, button, a[href]";
const SPINNERS = `[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]), [class*=spinner i],
  [class*=skeleton i], [class~=loading i], [class~=loader i], [class~=is-loading i], [class~=busy i]`;
export const WAITING_WORDS =
  /^(?:loading|please wait|one moment)\W*$|^(?:\S+ing|please wait|loading)\b.{0,40}(?:…|\.\.\.)$/i;
const SHOWING_ATTRIBUTES = new Set(["class", "style", "hidden", "open"]);
const REVEALING = /opacity|visibility|height|display/i;
const SLIDING = /^(?:transform|translate|left|right|top|bottom|width|margin\w*)$/;
const LONGEST_REVEAL_MILLIS = 600;
const MOST_NEIGHBOURS = 400;

/** Not a comment, a script or mere white space. @param {Node} node @returns {node is Element | Text} */
const isContent = (node) => (isTextNode(node) ? hasText(node) : isElement(node) && !isUnread(node));
/** @param {Set<Element | Text>} nodes */
const markupOf = (nodes) => [...nodes].map((node) => (isTextNode(node) ? node.data : node.outerHTML)).join("");
/** Whether it holds any text or picture. @param {Element | Text} node */
const hasSubstance = (node) => isTextNode(node) || hasText(node) || isOrHolds(node, PICTURES);
/** Of a node whose parent is rendered. @param {Element | Text} node */
const isDrawn = (node) => isTextNode(node) || isShown(node);

/** @param {MutationRecord} record */
const changesTitle = ({ type, target, removedNodes }) =>
  type === "childList" && target instanceof HTMLTitleElement && removedNodes[0]?.nodeValue !== textOf(target);

/** Whether a rendered text node ends with other text than it began with. @param {MutationRecord[]} records */
function textChanged(records) {
  const seen = new Set();
  return records.some(({ type, target, oldValue }) => {
    if (type !== "characterData" || seen.has(target)) return false;
    seen.add(target);
    const parent = isTextNode(target) && target.data !== oldValue && parentOf(target);
    return parent && isRendered(parent);
  });
}

/**
 * The children that each element has gained and lost. One that came and went again is in neither.
 * @param {MutationRecord[]} records
 */
function childChanges(records) {
  /** @type {Map<Element, { added: Set<Element | Text>, removed: Set<Element | Text>, moved: boolean }>} */
  const byHolder = new Map();
  for (const record of records) {
    if (record.type !== "childList") continue;
    const holder = holderOf(record) ?? document.documentElement;
    const change = byHolder.get(holder) ?? { added: new Set(), removed: new Set(), moved: false };
    byHolder.set(holder, change);
    for (const node of record.removedNodes) {
      if (isContent(node) && !change.added.delete(node)) change.removed.add(node);
    }
    for (const node of record.addedNodes) {
      if (!isContent(node)) continue;
      change.moved ||= change.removed.has(node);
      change.added.add(node);
    }
  }
  return byHolder;
}

/**
 * Did text or elements visibly come, go or move? Drawing the same thing again is no change.
 * @param {MutationRecord[]} records @param {Element | null} target
 */
export function contentChanged(records, target) {
  if (records.some(changesTitle) || textChanged(records)) return true;
  for (const [holder, { added, removed, moved }] of childChanges(records)) {
    if (!isConnected(holder) || !isRendered(holder)) continue;
    /** An empty element inside the target is only a click's ripple. @param {Element | Text} node */
    const counts = (node) => hasSubstance(node) || !holds(target, holder);
    const isSeen = [...added].some((node) => counts(node) && isDrawn(node)) || [...removed].some(counts);
    if (isSeen && (moved || markupOf(added) !== markupOf(removed))) return true;
  }
  return false;
}

/**
 * Is one of these roots drawn, in a host that was there before? One in a new host is judged with that host.
 * @param {ShadowRoot[]} roots @param {MutationRecord[]} records
 */
export function showsNewRoot(roots, records) {
  const added = addedBy(records);
  /** @param {Node} node */
  const isSeen = (node) => isContent(node) && hasSubstance(node) && isDrawn(node);
  return roots.some(
    ({ host, childNodes }) =>
      isRendered(host) && !nearest(host, (node) => added.has(node)) && [...childNodes].some(isSeen),
  );
}

/** @param {Element} element @param {string} name @param {string | null} oldValue @param {Element | null} target */
function attributeChanged(element, name, oldValue, target) {
  const value = attr(element, name);
  if (value === oldValue || !isConnected(element) || name === "tabindex") return false;
  // An empty class or style is the same as none.
  if ((name === "class" || name === "style") && !value && !oldValue) return false;
  // Libraries note a press in the target's data attributes. That counts only if CSS draws the value as text.
  if (element === target && name.startsWith("data-") && !(value && withGenerated(element, "").includes(value)))
    return false;
  return SHOWING_ATTRIBUTES.has(name) || isRendered(element);
}

/**
 * Does an attribute end with another value than it began with, where that may be seen?
 * @param {MutationRecord[]} records @param {Element | null} target
 */
export function attributesChanged(records, target) {
  /** @type {Map<Node, Set<string>>} */
  const seen = new Map();
  return records.some(({ target: element, attributeName: name, oldValue }) => {
    if (!name || seen.get(element)?.has(name)) return false;
    seen.set(element, (seen.get(element) ?? new Set()).add(name));
    return attributeChanged(/** @type {Element} */ (element), name, oldValue, target);
  });
}

/** A progress bar's track often stays in the page, with nothing drawn in it. @param {Element} element */
const isIdleTrack = (element) =>
  attr(element, "role") === "progressbar" &&
  element.firstElementChild &&
  ![...element.children].some(isShown) &&
  !innerTextOf(element).trim();

export const openModals = () => everywhere("dialog:modal", "[aria-modal=true]", "[role=alertdialog]").filter(isShown);

/**
 * Does something that the action put up say that the result is still to come?
 * @param {MutationRecord[]} records @param {Set<Element>} oldModals
 */
export function showsSpinner(records, oldModals) {
  // A spinner behind a new dialog with buttons waits for the answer to that dialog.
  const question = openModals().findLast(
    (modal) => !oldModals.has(modal) && firstWithin(modal, "button, a[href], [role=button]"),
  );
  /** @param {Element} element */
  const counts = (element) => isShown(element) && !isIdleTrack(element) && (!question || holds(question, element));
  /** @type {Set<Element | null>} */
  const touched = new Set();
  for (const record of records) {
    if (record.type !== "childList") touched.add(holderOf(record));
    for (const node of record.addedNodes) touched.add(isElement(node) ? node : holderOf(record));
  }
  return [...touched].some((element) => {
    if (!element || !isConnected(element) || !isShown(element)) return false;
    if (matches(element, SPINNERS) || WAITING_WORDS.test(squash(textOf(element).slice(0, 200)))) return counts(element);
    return !matches(element, "html, body") && [...within(element, SPINNERS)].some(counts);
  });
}

/** @param {Animation} animation */
const effectOf = (animation) => /** @type {KeyframeEffect | null} */ (animation.effect);

/** Is a view transition running? */
export function isInTransition() {
  if (document.activeViewTransition !== undefined) return document.activeViewTransition !== null;
  return document.getAnimations().some((one) => effectOf(one)?.pseudoElement?.startsWith("::view-transition"));
}

export const allAnimations = () => knownRoots().flatMap((root) => root.getAnimations());

/**
 * Is something new still fading or sliding in or out?
 * @param {Set<Animation>} oldAnimations @param {Element | null} target
 */
export function isRevealing(oldAnimations, target) {
  if (isInTransition()) return true;
  return allAnimations().some((animation) => {
    const effect = effectOf(animation);
    if (oldAnimations.has(animation) || animation.playState !== "running" || !effect?.target) return false;
    if (effect.pseudoElement || holds(target, effect.target)) return false;
    // An animation that follows the scrolling ends at no time.
    const { endTime } = effect.getComputedTiming();
    if (typeof endTime !== "number" || endTime > LONGEST_REVEAL_MILLIS) return false;
    // Sliding changes the snapshot only if words slide, as in a drawer or a row. A switch's knob has none.
    const hasWords = hasText(effect.target) && !matches(effect.target, "label");
    const properties = effect.getKeyframes().flatMap(Object.keys);
    return properties.some((property) => REVEALING.test(property) || (hasWords && SLIDING.test(property)));
  });
}

/**
 * The highest ancestor, up to `levels` above the element and no higher than `top`, that is small enough to search.
 * @param {Element} element @param {number} levels @param {Element} [top]
 */
export function areaAround(element, levels, top) {
  let area = element;
  for (let up = 0; up < levels && area !== top; up++) {
    const parent = parentOf(area);
    if (!parent || within(parent, "*").length > MOST_NEIGHBOURS) break;
    area = parent;
  }
  return area;
}

/**
 * Whether each element around the target is painted. Style sheets alone can open a menu, with no mutation.
 * @param {Element} target
 */
export function paintedAround(target) {
  const neighbours = [...within(areaAround(target, 3), "*")].slice(0, MOST_NEIGHBOURS);
  return new Map(neighbours.map((element) => [element, isPainted(element)]));
}
