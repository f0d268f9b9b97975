// Lists to choose from: a <select>, or a custom one whose options come and go.
import {
  ancestorsOf,
  aria,
  attr,
  holds,
  isRendered,
  isShown,
  matches,
  nearest,
  parentOf,
  rootOf,
  scrolls,
  within,
} from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { Refusal } from "../dom/refusal.js";
import { clip, squash } from "../dom/text.js";
import { nextPaint } from "../dom/timers.js";
import { announce, runsIn } from "../input/fields.js";
import { linesOf, pageLines } from "../snapshot/lines.js";
import { isDisabled, roleOf, valueOf } from "../aria/roles.js";
import { fieldsIn } from "./widget_parts.js";

const LISTED_CHOICES = 30;
const OPTIONS = new Set(["option", "menuitem", "menuitemradio", "menuitemcheckbox", "treeitem"]);
const LOOSE_OPTIONS = new Set(["clickable", "listitem", "link", "button", "row", "gridcell"]);

const listed = (some) => ({
  options: some.slice(0, LISTED_CHOICES).map((one) => ({ label: clip(one.label, 100), value: clip(one.value, 100) })),
});

function matching(options, text) {
  const label = squash(text);
  const found = [
    options.filter((one) => one.label === label),
    options.filter((one) => one.value === text),
    options.filter((one) => one.label.toLowerCase() === label.toLowerCase()),
    // A custom option may have a line about itself below its label.
    options.filter((one) => one.firstLine === label),
  ].find((some) => some.length);
  if (!found) throw new Refusal("no_such_option", listed(options));
  if (new Set(found.map((one) => one.value)).size > 1) throw new Refusal("ambiguous_option", listed(found));
  if (isDisabled(found[0].element)) throw new Refusal("element_disabled");
  return found[0];
}

function matchOptions(list, wanted) {
  if (wanted.length !== 1 && !list.multiple) throw new Refusal("single_select");
  const options = [...list.options].map((element, index) => ({
    element,
    index,
    label: squash(element.label),
    value: element.value,
  }));
  return wanted.map((text) => matching(options, text).index);
}

export function chooseOptions(list, indexes) {
  list.focus({ preventScroll: true });
  // Asking an option for its index, or setting one, makes the browser go through them all.
  const options = [...list.options];
  list.selectedIndex = indexes[0] ?? -1;
  for (const index of indexes.slice(1)) options[index].selected = true;
  announce(list);
}

// ---- Custom lists ----

let before = new WeakSet();

const partsOf = (control) => [
  control,
  ...within(control, "input, [role=combobox]"),
  ...ancestorsOf(control, 3).filter((node) => roleOf(node) === "combobox"),
];
const isList = (control) => roleOf(control) === "listbox" && aria(control, "Expanded") === null;

/** Some lists name an unseen copy of their options for screen readers, beside the ones that are drawn. */
function popupsOf(control) {
  const ids = partsOf(control).flatMap((part) =>
    `${attr(part, "aria-controls") ?? ""} ${attr(part, "aria-owns") ?? ""}`.split(" "),
  );
  const named = ids
    .map((id) => id && (rootOf(control).getElementById(id) ?? document.getElementById(id)))
    .filter(Boolean);
  return [
    ...named
      .map((popup) => (isShown(popup) || !popup.checkVisibility() ? popup : parentOf(popup)))
      .filter((popup) => !holds(popup, control)),
    control,
  ];
}

function drawnOptions(control) {
  const lines = pageLines().filter((line) => line.id && line.element !== control);
  const popups = popupsOf(control);
  const owned = lines.filter((line) => popups.some((popup) => holds(popup, line.element)));
  const fresh = lines.filter((line) => !before.has(line.element) && !holds(control, line.element));
  const isOpen = partsOf(control).some((part) => aria(part, "Expanded") === "true");
  const hasState = partsOf(control).some((part) => aria(part, "Expanded"));
  const options = owned.filter((line) => OPTIONS.has(line.role) && (isOpen || isList(control) || !hasState));
  // What is chosen may stand in a list of its own, ahead of the one that drops down.
  const listOf = (line) => nearest(line.element, (node) => roleOf(node) === "listbox");
  const tiers = [
    options.filter((line) => listOf(line) === listOf(options.at(-1))),
    fresh.filter((line) => OPTIONS.has(line.role)),
    owned.filter((line) => LOOSE_OPTIONS.has(line.role) && (isList(control) || !holds(control, line.element))),
    fresh.filter((line) => LOOSE_OPTIONS.has(line.role) && (isOpen || !hasState)),
    isOpen ? lines.filter((line) => line.role === "option") : [],
  ];
  return (tiers.find((some) => some.length) ?? []).map(({ element, name }) => {
    const drawn = element.innerText?.trim() ?? "";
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

function widgetOf(control) {
  const alone = (node) =>
    fieldsIn(node).every((one) => holds(control, one)) && within(node, "[role=combobox]").length <= 2;
  const above = ancestorsOf(control, 4);
  const stop = above.findIndex((node) => !alone(node));
  return (stop < 0 ? above : above.slice(0, stop)).at(-1) ?? control;
}

/** What the widget shows as chosen: its input's text, and the words around that. */
function displayed(control, options) {
  const values = partsOf(control).map((part) => (matches(part, "input") ? valueOf(part) : ""));
  const isAside = (element) =>
    !isRendered(element) ||
    matches(element, "select, [aria-live], [role=status]") ||
    options.some((one) => one.element === element);
  return [...values, ...runsIn(widgetOf(control), isAside)]
    .flatMap((words) => [words, ...words.split(",")])
    .map(squash)
    .filter(Boolean);
}

const isChosen = (option) => aria(option, "Selected") === "true" || aria(option, "Checked") === "true";

export const listMethods = {
  matchOptions: ({ element, values }) => matchOptions(element, values),
  chooseOptions: ({ element, indexes }) => chooseOptions(element, indexes),
  chosenOptions: ({ element }) => [...element.options].flatMap((option, index) => (option.selected ? [index] : [])),

  /** The control that an element stands for, and its kind. From now on, options that appear count as its own. */
  listControl({ element }) {
    const control = element instanceof HTMLLabelElement ? (element.control ?? element) : element;
    if (control instanceof HTMLSelectElement) return { id: idOf(control), native: true };
    const isCustom = (node) =>
      /^(?:combo|list)box$/.test(roleOf(node)) || (aria(node, "HasPopup") ?? "false") !== "false";
    const inner = linesOf(control).filter((line) => line.id && isCustom(line.element));
    const found = isCustom(control) ? control : inner.length === 1 ? inner[0].element : nearest(control, isCustom);
    if (!found) throw new Refusal("not_a_select");
    before = new WeakSet(
      pageLines()
        .map((line) => line.element)
        .filter(Boolean),
    );
    return { id: idOf(found), native: found instanceof HTMLSelectElement };
  },

  listState({ element }) {
    const options = drawnOptions(element);
    const list = options.length
      ? nearest(options[0].element, (node) => aria(node, "MultiSelectable") === "true")
      : null;
    const isTyped = (part) => matches(part, "input") && !part.readOnly && isShown(part);
    const search = [document.activeElement, ...partsOf(element)].find(
      (part) => part && isTyped(part) && (partsOf(element).includes(part) || !before.has(part)),
    );
    const shown = isList(element) ? [] : displayed(element, options);
    return {
      open: options.length > 0,
      closes: !isList(element),
      multiple: list !== null,
      // In a list that drops down, "selected" may only mark the option under the pointer.
      chosen: options
        .filter((one) => isChosen(one.element) && (isList(element) || shown.includes(one.label)))
        .map((one) => one.label),
      displayed: shown,
      search: search ? idOf(search) : null,
    };
  },

  offeredOptions: ({ element }) => listed(drawnOptions(element)),
  option({ element, value }) {
    const found = matching(drawnOptions(element), value);
    return { id: idOf(found.element), label: found.label };
  },

  /** A long list draws only the options in view. False at its end. */
  async scrollOptions({ element, fromTop }) {
    const [first] = drawnOptions(element);
    const scroller =
      first &&
      ancestorsOf(first.element, 6).find((node) =>
        !holds(node, element) || node === element
          ? scrolls(node).y ||
            (node.scrollHeight > node.clientHeight + 1 && getComputedStyle(node).overflowY === "hidden")
          : false,
      );
    if (!scroller) return false;
    const was = scroller.scrollTop;
    scroller.scrollTo({ top: fromTop ? 0 : was + scroller.clientHeight, behavior: "instant" });
    await nextPaint();
    await nextPaint();
    return fromTop || scroller.scrollTop !== was;
  },
};
