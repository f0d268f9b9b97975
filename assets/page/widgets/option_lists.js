// Reads and chooses the options of a <select>, or of a custom list whose options come and go.
import {
  ancestorsOf,
  aria,
  attr,
  everywhere,
  holds,
  innerTextOf,
  isAriaSet,
  isAriaTrue,
  isRendered,
  isShown,
  matches,
  nearest,
  parentOf,
  rootOf,
  scrolls,
  styleOf,
  within,
} from "../dom/dom.js";
import { isOutOfFlow } from "../dom/boxes.js";
import { selectorOf } from "../dom/css_selectors.js";
import { idOf } from "../dom/element_ids.js";
import { Refusal } from "../dom/refusal.js";
import { clip, squash, wordSet } from "../dom/text.js";
import { nextPaint } from "../dom/timers.js";
import { announce, runsIn } from "../input/fields.js";
import { hasRef } from "../snapshot/line_details.js";
import { linesOf, pageLines } from "../snapshot/lines.js";
import { isDisabled, nearestWithRole, roleOf, valueOf } from "../aria/roles.js";
import { drawnChoiceOf } from "./drawn_choices.js";
import { dropDownAt, itemsOfDropDown } from "./drop_downs.js";
import { fieldsIn } from "./widget_parts.js";
/** @import { AnyElement } from "../dom/dom.js" */
/** @import { ElementLine } from "../snapshot/line_details.js" */

/** @typedef {{ element: Element, label: string, value: string, firstLine?: string }} Option */

const LISTED_CHOICES = 30;
const OPTIONS = wordSet("option menuitem menuitemradio menuitemcheckbox treeitem");
// What serves as an option in a list that gives its options no role.
const LOOSE_OPTIONS = wordSet("clickable listitem link button row gridcell");

/** @param {Option[]} some */
const listed = (some) => ({
  options: some.slice(0, LISTED_CHOICES).map((one) => ({ label: clip(one.label, 100), value: clip(one.value, 100) })),
});

/**
 * Two customers of one name, in a custom list. One choice may be offered twice too, but then in two groups, as under
 * "Recent" and "All", or with one value.
 * @param {Option[]} options
 */
function hasNamesakes([first, ...others]) {
  const list = first.element.parentElement;
  if (first.element instanceof HTMLOptionElement || list?.querySelector(":scope > :is(hr, [role=separator])"))
    return false;
  return first.value === first.label && others.some(({ element }) => element.parentElement === list);
}

/** The option that the text means. @template {Option} T @param {T[]} options @param {string} text */
function matching(options, text) {
  const label = squash(text);
  const found = [
    options.filter((one) => one.label === label),
    options.filter((one) => one.value === text),
    options.filter((one) => one.label.toLowerCase() === label.toLowerCase()),
    // A custom option may have a description below its label.
    options.filter((one) => one.firstLine === label),
    // Or a code and a name stand side by side, as in "NZD - New Zealand Dollar".
    options.filter((one) => label && one.label.split(/ [-–—·|] |: | \(|\)$/).includes(label)),
  ].find((some) => some.length);
  if (!found) throw new Refusal("no_such_option", listed(options));
  if (new Set(found.map((one) => one.value)).size > 1 || hasNamesakes(found))
    throw new Refusal("ambiguous_option", listed(found));
  if (isDisabled(found[0].element)) throw new Refusal("element_disabled");
  return found[0];
}

/** @param {{ element: HTMLSelectElement, values: string[] }} request */
function matchOptions({ element: list, values: wanted }) {
  if (wanted.length !== 1 && !list.multiple) throw new Refusal("single_select");
  const options = [...list.options].map((element, index) => ({
    element,
    index,
    label: squash(element.label),
    value: element.value,
  }));
  return wanted.map((text) => matching(options, text).index);
}

/** @param {HTMLSelectElement} list @param {number[]} indexes */
export function chooseOptions(list, indexes) {
  list.focus({ preventScroll: true });
  // Asking an option for its index, or setting one, makes the browser go through them all.
  const options = [...list.options];
  list.selectedIndex = indexes[0] ?? -1;
  for (const index of indexes.slice(1)) options[index].selected = true;
  announce(list);
}

// ---- Custom lists ----

/** The ids of the lines from before the list was opened. A rebuilt element keeps its id. @type {Set<number>} */
let listedBefore = new Set();
/** Where the last drop-down with no role stood, as the page may draw it anew with its choice. */
let placeOfDropDown = "";

/** The elements that may carry a custom list's states. @param {Element} control @returns {AnyElement[]} */
const partsOf = (control) => [
  control,
  ...within(control, "input, [role=combobox]"),
  ...ancestorsOf(control, 3).filter((node) => roleOf(node) === "combobox"),
];
/** A list that is always open, and does not drop down. @param {Element} control */
const isPlainList = (control) => roleOf(control) === "listbox" && aria(control, "Expanded") === null;

/** The elements that may hold the control's options. @param {Element} control */
function popupsOf(control) {
  const ids = partsOf(control).flatMap((part) =>
    `${attr(part, "aria-controls") ?? ""} ${attr(part, "aria-owns") ?? ""}`.split(" "),
  );
  const named = ids
    .filter(Boolean)
    .flatMap((id) => rootOf(control).getElementById(id) ?? document.getElementById(id) ?? []);
  // Some lists name an invisible copy of their options, for screen readers. The drawn ones are beside it.
  const popups = named.map((popup) => (isShown(popup) || !popup.checkVisibility() ? popup : parentOf(popup)));
  return [...popups.filter((popup) => !holds(popup, control)), control];
}

/** @param {Element} control */
function optionLines(control) {
  const lines = pageLines()
    .filter(hasRef)
    .filter((line) => line.element !== control);
  if (!isCustomList(control)) {
    const items = lines.filter(
      (line) => (OPTIONS.has(line.role) || LOOSE_OPTIONS.has(line.role)) && !holds(line.element, control),
    );
    return itemsOfDropDown(control, items, (line) => !listedBefore.has(line.id));
  }
  const popups = popupsOf(control);
  const owned = lines.filter((line) => popups.some((popup) => holds(popup, line.element)));
  const fresh = lines.filter((line) => !listedBefore.has(line.id) && !holds(control, line.element));
  const isOpen = partsOf(control).some((part) => isAriaTrue(part, "Expanded"));
  const hasState = partsOf(control).some((part) => aria(part, "Expanded"));
  const options = owned.filter((line) => OPTIONS.has(line.role) && (isOpen || isPlainList(control) || !hasState));
  // What is chosen may stand in a list of its own, ahead of the one that drops down.
  /** @param {ElementLine | undefined} line */
  const listOf = (line) => nearestWithRole(line?.element, "listbox");
  // From the surest sign of belonging to this control to the weakest.
  const tiers = [
    options.filter((line) => listOf(line) === listOf(options.at(-1))),
    fresh.filter((line) => OPTIONS.has(line.role)),
    owned.filter((line) => LOOSE_OPTIONS.has(line.role) && (isPlainList(control) || !holds(control, line.element))),
    fresh.filter((line) => LOOSE_OPTIONS.has(line.role) && (isOpen || !hasState)),
    isOpen ? lines.filter((line) => line.role === "option") : [],
  ];
  return tiers.find((some) => some.length) ?? [];
}

/** @param {Element} control @returns {Option[]} */
function drawnOptions(control) {
  return optionLines(control).map(({ element, name }) => {
    const drawn = innerTextOf(element).trim();
    // A style sheet may add words to the option under the pointer.
    const label = drawn && name.startsWith(squash(drawn)) ? squash(drawn) : name;
    return {
      element,
      label,
      firstLine: squash(drawn.split("\n")[0]),
      value: attr(element, "data-value") ?? attr(element, "value") ?? label,
    };
  });
}

/** The largest of the control's near ancestors that holds no other field. @param {Element} control */
function widgetOf(control) {
  // Nothing says where a widget with no role ends, and its neighbour may show the same choice.
  if (!isCustomList(control)) return control;
  let widget = control;
  for (const node of ancestorsOf(control, 4)) {
    if (!fieldsIn(node).every((one) => holds(control, one)) || within(node, "[role=combobox]").length > 2) break;
    widget = node;
  }
  return widget;
}

/**
 * What the widget shows as chosen: its input's text, and the words around that.
 * @param {Element} control @param {Option[]} options
 */
function displayed(control, options) {
  const values = partsOf(control).map((part) => (matches(part, "input") ? /** @type {string} */ (valueOf(part)) : ""));
  /** @param {Element} element */
  const isAside = (element) =>
    !isRendered(element) ||
    matches(element, "select, [aria-live], [role=status]") ||
    options.some((one) => one.element === element);
  return [...values, ...runsIn(widgetOf(control), isAside)]
    .flatMap((words) => [words, ...words.split(",")])
    .map(squash)
    .filter(Boolean);
}

/** The words around a drop-down that has no role, where it may put a tag for each choice. @param {Element} control */
function wordsBeside(control) {
  /** @param {Element} element */
  const isAside = (element) =>
    !isRendered(element) || (isOutOfFlow(styleOf(element).position) && !holds(element, control));
  return runsIn(ancestorsOf(control, 3).at(-1) ?? control, isAside).map(squash);
}

/** @param {Element} option */
const isChosen = (option) => isAriaTrue(option, "Selected") || isAriaTrue(option, "Checked");

/** @param {Element} element */
const isCustomList = (element) => /^(?:combo|list)box$/.test(roleOf(element)) || isAriaSet(element, "HasPopup");

/** The element itself, the one list within it, or the list around it. @param {Element} element */
function customListAt(element) {
  const inner = linesOf(element)
    .filter(hasRef)
    .filter((line) => isCustomList(line.element));
  return inner.length === 1 && !isCustomList(element) ? inner[0].element : nearest(element, isCustomList);
}

/** A script may scroll a list whose overflow is hidden. @param {Element} element */
const scrollsDown = (element) =>
  scrolls(element).y || (element.scrollHeight > element.clientHeight + 1 && styleOf(element).overflowY === "hidden");

/** @param {{ element: Element }} request */
function listState({ element }) {
  const options = drawnOptions(element);
  const list = nearest(options[0]?.element, (node) => isAriaTrue(node, "MultiSelectable"));
  /** @param {AnyElement} part */
  const isTyped = (part) => matches(part, "input") && !part.readOnly && isShown(part);
  const search = [document.activeElement, ...partsOf(element)].find(
    (part) => part && isTyped(part) && (partsOf(element).includes(part) || !listedBefore.has(idOf(part))),
  );
  const shown = isPlainList(element) ? [] : displayed(element, options);
  return {
    open: options.length > 0,
    closes: !isPlainList(element),
    multiple: list !== null,
    // In a list that drops down, "selected" may only mark the option under the pointer.
    chosen: options
      .filter((one) => isChosen(one.element) && (isPlainList(element) || shown.includes(one.label)))
      .map((one) => one.label),
    displayed: shown,
    labels: options.map((one) => one.label),
    beside: isCustomList(element) ? [] : wordsBeside(element),
    search: search ? idOf(search) : null,
  };
}

export const listMethods = {
  matchOptions,
  /** @param {{ element: HTMLSelectElement, indexes: number[] }} request */
  chooseOptions: ({ element, indexes }) => chooseOptions(element, indexes),
  /** @param {{ element: HTMLSelectElement }} request */
  chosenOptions: ({ element }) => [...element.options].flatMap((option, index) => (option.selected ? [index] : [])),

  /**
   * The control that an element stands for, and its kind. From now on, options that appear count as its own.
   * @param {{ element: Element }} request
   */
  listControl({ element }) {
    const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
    if (control instanceof HTMLSelectElement) return { id: idOf(control), native: true, hasRole: true };
    const found = customListAt(control) ?? dropDownAt(control);
    if (!found) throw new Refusal("not_a_select");
    listedBefore = new Set(pageLines().map((line) => line.id));
    placeOfDropDown = isCustomList(found) ? "" : selectorOf(found);
    return { id: idOf(found), native: found instanceof HTMLSelectElement, hasRole: isCustomList(found) };
  },

  listState,
  /** The drop-down that stands where the last one with no role did. */
  dropDownSuccessor() {
    const alike = placeOfDropDown ? everywhere(placeOfDropDown) : [];
    // Its open list may answer to the same selector.
    const found = alike.length > 1 ? alike.filter((one) => !isOutOfFlow(styleOf(one).position)) : alike;
    return found.length === 1 && isShown(found[0]) ? idOf(found[0]) : null;
  },

  /** @param {{ element: Element }} request */
  offeredOptions: ({ element }) => listed(drawnOptions(element)),
  /** @param {{ element: Element, value: string }} request */
  option({ element, value }) {
    const found = matching(drawnOptions(element), value);
    return {
      id: idOf(found.element),
      label: found.label,
      marked: /^(?:selected|checked)$/.test(drawnChoiceOf(found.element) ?? ""),
    };
  },

  /**
   * A long list draws only the options in view. Returns false at its end.
   * @param {{ element: Element, fromTop: boolean }} request
   */
  async scrollOptions({ element, fromTop }) {
    const [first] = drawnOptions(element);
    const holders = first ? ancestorsOf(first.element, 6) : [];
    const scroller = holders.find((node) => (node === element || !holds(node, element)) && scrollsDown(node));
    if (!scroller) return false;
    const was = scroller.scrollTop;
    scroller.scrollTo({ top: fromTop ? 0 : was + scroller.clientHeight, behavior: "instant" });
    await nextPaint();
    await nextPaint();
    return fromTop || scroller.scrollTop !== was;
  },
};
