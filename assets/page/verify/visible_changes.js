// Judges the mutations of an action: which would a person see, and which only say "wait"?
import {
  ELEMENT,
  TEXT,
  attr,
  everywhere,
  holderOf,
  holds,
  isConnected,
  isPainted,
  isRendered,
  isShown,
  knownRoots,
  matches,
  nearest,
  parentOf,
  textOf,
  typeOf,
  within,
} from "../dom/dom.js";
import { squash } from "../dom/text.js";
import { withGenerated } from "../dom/generated_content.js";
import { UNREAD_TAGS } from "../aria/accessible_names.js";

const PICTURES = "img, svg, canvas, video, iframe, input, select, textarea, button, a[href]";
const SPINNERS = `[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]), [class*=spinner i],
  [class*=skeleton i], [class~=loading i], [class~=loader i], [class~=is-loading i], [class~=busy i]`;
export const WAITING_WORDS =
  /^(?:loading|please wait|one moment)\W*$|^(?:\S+ing|please wait|loading)\b.{0,40}(?:…|\.\.\.)$/i;
const SHOWING_ATTRIBUTES = new Set(["class", "style", "hidden", "open"]);
const REVEALING = /opacity|visibility|height|display/i;
const SLIDING = /^(?:transform|translate|left|right|top|bottom|width|margin\w*)$/;
const LONGEST_REVEAL_MILLIS = 600;
const NEIGHBOURS = 400;

const isContent = (node) =>
  typeOf(node) === TEXT ? node.data.trim() !== "" : typeOf(node) === ELEMENT && !UNREAD_TAGS.has(node.localName);
const markupOf = (node) => (typeOf(node) === TEXT ? node.data : node.outerHTML);
const hasSubstance = (node) =>
  typeOf(node) === TEXT ||
  textOf(node).trim() !== "" ||
  matches(node, PICTURES) ||
  node.querySelector(PICTURES) !== null;

/** Did text or elements visibly come, go or move? Drawing the same thing again is no change. */
export function contentChanged(records, target) {
  const lists = new Map();
  const oldTexts = new Map();
  for (const record of records) {
    if (record.type === "characterData" && !oldTexts.has(record.target)) oldTexts.set(record.target, record.oldValue);
    if (record.type !== "childList") continue;
    if (record.target instanceof HTMLTitleElement && record.removedNodes[0]?.data !== textOf(record.target))
      return true;
    const holder = holderOf(record) ?? document.documentElement;
    if (!lists.has(holder)) lists.set(holder, { added: new Set(), removed: new Set(), moved: false });
    const list = lists.get(holder);
    for (const node of record.removedNodes) if (isContent(node) && !list.added.delete(node)) list.removed.add(node);
    for (const node of record.addedNodes) {
      list.moved ||= list.removed.has(node);
      if (isContent(node)) list.added.add(node);
    }
  }
  for (const [node, old] of oldTexts) {
    if (typeOf(node) === TEXT && node.data !== old && parentOf(node) && isRendered(parentOf(node))) return true;
  }
  for (const [holder, { added, removed, moved }] of lists) {
    if (!isConnected(holder) || !isRendered(holder)) continue;
    // A ripple is an empty element inside the target.
    const counts = (node) => hasSubstance(node) || !(target && holds(target, holder));
    const came = [...added].filter((node) => counts(node) && (typeOf(node) === TEXT || isShown(node)));
    const went = [...removed].filter(counts);
    if (!came.length && !went.length) continue;
    if (moved || [...added].map(markupOf).join("") !== [...removed].map(markupOf).join("")) return true;
  }
  return false;
}

/** Is one of these roots drawn, in a host that was there before? One in a new host is judged with that host. */
export function showsNewRoot(roots, records) {
  const added = new Set(records.flatMap((record) => [...record.addedNodes]));
  const isDrawn = (node) => isContent(node) && hasSubstance(node) && (typeOf(node) === TEXT || isShown(node));
  return roots.some(
    ({ host, childNodes }) =>
      isRendered(host) && !nearest(host, (node) => added.has(node)) && [...childNodes].some(isDrawn),
  );
}

const drawsAttribute = (element, name) =>
  Boolean(attr(element, name)) && withGenerated(element, "").includes(attr(element, name));

export function attributesChanged(records, target) {
  const seen = new Map();
  for (const { type, target: element, attributeName: name, oldValue } of records) {
    if (type !== "attributes" || seen.get(element)?.has(name)) continue;
    seen.set(element, (seen.get(element) ?? new Set()).add(name));
    if ((attr(element, name) ?? "") === (oldValue ?? "") && (name === "class" || name === "style")) continue;
    if (attr(element, name) === oldValue || !isConnected(element) || name === "tabindex") continue;
    if (element === target && name.startsWith("data-") && !drawsAttribute(element, name)) continue;
    if (SHOWING_ATTRIBUTES.has(name) || isRendered(element)) return true;
  }
  return false;
}

/** A progress bar's track often stays in the page, with nothing drawn in it. */
const isIdleTrack = (element) =>
  attr(element, "role") === "progressbar" &&
  element.firstElementChild &&
  ![...element.children].some(isShown) &&
  !element.innerText.trim();

export const openModals = () => everywhere("dialog:modal", "[aria-modal=true]", "[role=alertdialog]").filter(isShown);

/** Does something that the action put up say that the result is still to come? Not behind a question that it asked. */
export function showsSpinner(records, modalsBefore) {
  const question = openModals().findLast(
    (modal) => !modalsBefore.has(modal) && within(modal, "button, a[href], [role=button]").length > 0,
  );
  const counts = (element) => isShown(element) && !isIdleTrack(element) && (!question || holds(question, element));
  const touched = new Set();
  for (const record of records) {
    if (record.type !== "childList") touched.add(holderOf(record));
    for (const node of record.addedNodes) touched.add(typeOf(node) === ELEMENT ? node : holderOf(record));
  }
  return [...touched].some((element) => {
    if (!element || !isConnected(element) || !isShown(element)) return false;
    if (matches(element, SPINNERS) || WAITING_WORDS.test(squash(textOf(element).slice(0, 200)))) return counts(element);
    const added = !matches(element, "html, body");
    return added && [...within(element, SPINNERS)].some(counts);
  });
}

export const isInTransition = () =>
  "activeViewTransition" in document
    ? document.activeViewTransition !== null
    : document.getAnimations().some(({ effect }) => effect?.pseudoElement?.startsWith("::view-transition"));

export const allAnimations = () => knownRoots().flatMap((root) => root.getAnimations());

/** Is something new still fading or sliding in or out? */
export function isRevealing(before, target) {
  if (isInTransition()) return true;
  return allAnimations().some((animation) => {
    const { effect } = animation;
    if (before.has(animation) || animation.playState !== "running" || !effect?.target) return false;
    if (effect.pseudoElement || (target && holds(target, effect.target))) return false;
    if (!(effect.getComputedTiming().endTime <= LONGEST_REVEAL_MILLIS)) return false;
    // What slides changes the snapshot only by its words: a drawer, a row. A switch's knob does not.
    const slides = textOf(effect.target).trim() !== "" && !matches(effect.target, "label");
    return effect
      .getKeyframes()
      .some((frame) =>
        Object.keys(frame).some((property) => REVEALING.test(property) || (slides && SLIDING.test(property))),
      );
  });
}

/** Which elements around the target are drawn. Style sheets alone can open a menu, with no mutation. */
export function surroundings(target) {
  const inside = (element) => within(element, "*");
  let area = target;
  for (let up = 0; up < 3 && parentOf(area) && inside(parentOf(area)).length <= NEIGHBOURS; up++) area = parentOf(area);
  return new Map([...inside(area)].slice(0, NEIGHBOURS).map((element) => [element, isPainted(element)]));
}
