// Lets the person work in the live view. Its pictures lack the cursor, the clipboard, and the popups that a browser draws
// outside the page, such as pickers and context menus. So this tells the window what to show in their place.
import { boxOf, elementAt, focused, hasText, inheritedAttr, matches, nearest, targetOf } from "../dom/dom.js";
import { isFrame } from "../dom/frame.js";
import { boundsOf, isInBox, textBoxesOf } from "../dom/boxes.js";
import { idOf } from "../dom/element_ids.js";
import { clip, squash } from "../dom/text.js";
import { clipboardEvent, selectedText } from "../input/clipboard.js";
import { setValue } from "../input/fields.js";
import { chooseOptions } from "../widgets/option_lists.js";
import { nameOf } from "../aria/accessible_names.js";
import { PICKED_TYPES, hasControlRole, isReadOnly } from "../aria/roles.js";
import { notePersonsEntry } from "../secrets/entries.js";
import { holdsPassword, isSecret } from "../secrets/secret_fields.js";
/** @import { AnyElement } from "../dom/dom.js" */

/** @typedef {HTMLInputElement | HTMLSelectElement} Picked A control that the browser has a popup for. */
/**
 * What the person's input has brought about since the core last asked.
 * @typedef {object} Gathered
 * @property {Record<string, string>} passwords What they typed or pasted into password fields, by field.
 * @property {string} [name] The name of the control that they pressed.
 * @property {string} [typed] The name of the field that they typed into.
 * @property {string} [copied]
 * @property {string} [opens] An address to open in a new tab.
 * @property {Picked} [picker] The control whose picker the window should show.
 * @property {{ target: { link: string, image: string }, event?: Event } | null} [menu] The context menu to show.
 *   It has its event until the page's handlers are known to have let that pass.
 */

// As long as the core waits for the input to land.
const ATTEND_MILLIS = 5000;
const MOST_OFFERED = 5000;
const PICKER_BUTTON_WIDTH = 32;
const LONGEST_PASSWORD = 1000;

let attendUntil = 0;
let listensToPerson = false;
/** @type {Gathered} */
let gathered = { passwords: {} };
/** The password field that the input goes to, and what it held. @type {[HTMLInputElement | HTMLTextAreaElement, string] | null} */
let entering = null;

/** @param {Element | null} element @returns {element is HTMLInputElement | HTMLTextAreaElement} */
const isTextField = (element) =>
  element instanceof HTMLTextAreaElement ||
  (element instanceof HTMLInputElement && /^(text|search|email|url|tel|password|number)$/.test(element.type));
/** @param {AnyElement | null} element @returns {element is HTMLElement} */
const takesText = (element) => element?.isContentEditable === true || (isTextField(element) && !isReadOnly(element));
/** @param {Element | null} element */
function linkAround(element) {
  const link = nearest(element, (node) => node instanceof HTMLAnchorElement && node.href);
  return /** @type {HTMLAnchorElement | null} */ (link)?.href ?? "";
}
/** @param {MouseEvent} event */
const elementUnder = (event) => elementAt(event.clientX, event.clientY);

/** @param {Element | null} element @returns {element is HTMLSelectElement} */
function dropsDown(element) {
  if (!(element instanceof HTMLSelectElement) || element.multiple || element.size > 1) return false;
  return !matches(element, ":disabled") && getComputedStyle(element).appearance !== "base-select";
}

/** @param {Element | null} element @returns {element is HTMLInputElement} */
const hasPicker = (element) =>
  element instanceof HTMLInputElement &&
  PICKED_TYPES.has(element.type) &&
  element.type !== "range" &&
  !matches(element, ":disabled") &&
  !element.readOnly;

/** @param {AnyElement | null} element */
const hasSuggestions = (element) => element?.list && isTextField(element) && !holdsPassword(element);

/** What the window needs to draw a control's popup. @param {Picked & AnyElement} control */
function pickerOf(control) {
  const common = { id: idOf(control), box: boundsOf(control) };
  if (control instanceof HTMLInputElement && !control.list) {
    return { ...common, kind: control.type, value: control.value, min: control.min, max: control.max };
  }
  const options = [...(control.list ?? /** @type {HTMLSelectElement} */ (control)).options].slice(0, MOST_OFFERED);
  const offered = options.map((option, index) => ({
    label: clip(squash(option.label || option.value), 200),
    value: control.list ? option.value : index,
    group: option.parentNode instanceof HTMLOptGroupElement ? clip(option.parentNode.label, 200) : "",
    disabled: matches(option, ":disabled"),
    selected: option.selected,
  }));
  return { ...common, kind: "list", options: offered.filter((_, index) => !options[index].hidden) };
}

/** @param {Event} event @param {Picked} control */
function offerPicker(event, control) {
  event.preventDefault();
  control.focus({ preventScroll: true });
  gathered.picker = control;
}

/** Runs after the page's own handlers, unless one of them stops the event. @param {Event} event @param {() => void} act */
function afterHandlers(event, act) {
  addEventListener(event.type, act, { once: true });
  setTimeout(() => removeEventListener(event.type, act));
}

/** The browser would open the link's tab in this tab's own window, where it would never be drawn. @param {Event} event */
function openInTab(event) {
  const link = linkAround(targetOf(event));
  if (!/^https?:/.test(link)) return;
  afterHandlers(event, () => {
    if (event.defaultPrevented) return;
    event.preventDefault();
    gathered.opens = link;
  });
}

/** @type {{ [Type in keyof WindowEventMap]?: (event: WindowEventMap[Type]) => void }} */
const personHandlers = {
  auxclick(event) {
    if (event.button === 1) openInTab(event);
  },
  mousedown(event) {
    const control = nearest(elementUnder(event), hasControlRole);
    gathered.name = control ? nameOf(control) : "";
    if (event.button === 0 && dropsDown(control)) offerPicker(event, control);
  },
  click(event) {
    if (event.ctrlKey || event.metaKey) return openInTab(event);
    // A label or a script may pass the click on to a field that is hidden.
    const field = [targetOf(event), elementUnder(event)].find(hasPicker);
    if (!field) return;
    const onButton = event.clientX > boxOf(field).right - PICKER_BUTTON_WIDTH;
    if (field.type === "color" || onButton) offerPicker(event, field);
  },
  keydown(event) {
    const { key } = event;
    const control = /** @type {Picked & AnyElement} */ (focused());
    const isPopupKey = key === "F4" || (event.altKey && key === "ArrowDown");
    const isOpeningKey = isPopupKey || key === " " || (key === "Enter" && control?.type === "color");
    const opens = isOpeningKey && (dropsDown(control) || hasPicker(control));
    const suggests = (isPopupKey || key === "ArrowDown") && hasSuggestions(control);
    if (opens || suggests) offerPicker(event, control);
  },
  input() {
    const field = focused();
    // Noted now, as the page may empty the field before the core asks.
    if (holdsPassword(field)) gathered.passwords[idOf(field)] = field.value.slice(0, LONGEST_PASSWORD);
    if (field) notePersonsEntry(field);
    if (takesText(field)) gathered.typed = nameOf(field);
  },
  copy(event) {
    // A page's own Copy button selects its text and runs the command.
    if (event.isTrusted) gathered.copied = selectedText();
  },
  contextmenu(event) {
    const hit = elementUnder(event);
    const target = { link: linkAround(hit), image: hit instanceof HTMLImageElement ? hit.currentSrc : "" };
    gathered.menu = { target, event };
    // A page with a menu of its own gets no second one.
    afterHandlers(event, () => {
      if (gathered.menu?.event === event) gathered.menu = event.defaultPrevented ? null : { target };
      event.preventDefault();
    });
  },
};

/** @param {Element} element @param {number} x @param {number} y */
function isOverText(element, x, y) {
  const texts = [...element.childNodes].filter((node) => node instanceof Text && hasText(node));
  return texts.flatMap(textBoxesOf).some((box) => isInBox(box, x, y));
}

/** @param {Element} element @param {number} x @param {number} y */
function cursorOver(element, x, y) {
  const style = getComputedStyle(element);
  const named = style.cursor.split(",").at(-1)?.trim();
  if (named !== "auto") return named;
  if (linkAround(element)) return "pointer";
  if (takesText(element)) return "text";
  return style.userSelect !== "none" && isOverText(element, x, y) ? "text" : "default";
}

export const personMethods = {
  /**
   * The person's input is about to come, at a point or else to the focus. If that is in a frame, says which to ask instead.
   * @param {{ x: number, y: number } | { x?: undefined, y?: undefined }} point
   */
  attend({ x, y }) {
    const target = x === undefined ? focused() : elementAt(x, y);
    if (target && isFrame(target)) return { frame: idOf(target) };
    if (!listensToPerson) {
      listensToPerson = true;
      for (const [type, handler] of Object.entries(personHandlers)) {
        addEventListener(
          type,
          (event) => performance.now() < attendUntil && handler(/** @type {never} */ (event)),
          true,
        );
      }
    }
    // Marks them as secret now, before a "show password" button changes their type.
    document.querySelectorAll("input[type=password]").forEach(isSecret);
    attendUntil = performance.now() + ATTEND_MILLIS;
    entering = null;
    if (!holdsPassword(target)) return {};
    entering = [target, target.value];
    return { password: { id: idOf(target), value: target.value.slice(0, LONGEST_PASSWORD) } };
  },

  /** What that input brought about. */
  attended() {
    const { picker, menu, ...rest } = gathered;
    const field = focused();
    gathered = { passwords: {} };
    attendUntil = 0;
    // The page may have kept the input event to itself.
    if (entering && entering[0].value !== entering[1]) notePersonsEntry(entering[0]);
    entering = null;
    const wanted = menu && !menu.event?.defaultPrevented;
    return {
      ...rest,
      title: clip(document.title, 500),
      field: takesText(field) ? boundsOf(field) : null,
      picker: picker && pickerOf(picker),
      menu: wanted && { ...menu.target, editable: takesText(field), selection: selectedText() !== "" },
    };
  },

  /** @param {{ x: number, y: number }} point */
  hoverAt({ x, y }) {
    const element = elementAt(x, y);
    if (!element) return { cursor: "default", link: "", tip: "" };
    if (isFrame(element)) return { frame: idOf(element) };
    return {
      cursor: cursorOver(element, x, y),
      link: clip(linkAround(element), 500),
      tip: clip(inheritedAttr(element, "title"), 500),
    };
  },

  /**
   * The browser's own clipboard is shared by all its panels, so the person's text never goes there.
   * @param {{ cut: boolean }} _
   */
  copyOut({ cut }) {
    const text = selectedText();
    const byPage = clipboardEvent(cut ? "cut" : "copy");
    return { text: byPage ?? text, erase: cut && byPage === null && text !== "" && takesText(focused()) };
  },
  /** Returns whether the page left it to us to insert the text. @param {{ text: string }} _ */
  pasteIn({ text }) {
    const field = focused();
    if (holdsPassword(field)) gathered.passwords[`${idOf(field)} pasted`] = text.slice(0, LONGEST_PASSWORD);
    return clipboardEvent("paste", text) === null;
  },

  /** The person has chosen in the window's picker. @param {{ element: Picked, value: string | number }} _ */
  pick({ element, value }) {
    if (element instanceof HTMLSelectElement) {
      if (element.selectedIndex !== value) chooseOptions(element, [/** @type {number} */ (value)]);
    } else if (element.value !== value) {
      setValue(element, /** @type {string} */ (value));
    }
  },
};
