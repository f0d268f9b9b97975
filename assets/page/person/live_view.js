// What the live view's pixels lack: the cursor, the clipboard, and the popups that a browser draws outside the page.
import { attr, boxOf, elementAt, focused, matches, nearest, sidesOf } from "../dom/dom.js";
import { idOf } from "../dom/element_ids.js";
import { clip, squash } from "../dom/text.js";
import { clipboardEvent, selectedText } from "../input/clipboard.js";
import { setValue } from "../input/fields.js";
import { chooseOptions } from "../widgets/option_lists.js";
import { nameOf } from "../aria/accessible_names.js";
import { CONTROLS, PICKED_TYPES, isReadOnly, roleOf } from "../aria/roles.js";
import { holdsPassword, isSecret } from "../secrets/secret_fields.js";

// As long as the core waits for the input to land.
const ATTEND_MILLIS = 5000;
const MOST_OFFERED = 5000;
const PICKER_BUTTON_WIDTH = 32;
const LONGEST_PASSWORD = 1000;

let attendUntil = 0;
let listensToPerson = false;
let gathered = { passwords: {} };

const isFrame = (element) => element !== null && matches(element, "iframe, frame");
const boxList = (element) => sidesOf(boxOf(element));
const isTextField = (element) =>
  element instanceof HTMLTextAreaElement ||
  (element instanceof HTMLInputElement && /^(text|search|email|url|tel|password|number)$/.test(element.type));
const takesText = (element) => element?.isContentEditable === true || (isTextField(element) && !isReadOnly(element));
const linkAround = (element) => nearest(element, (node) => node instanceof HTMLAnchorElement && node.href)?.href ?? "";

function dropsDown(element) {
  if (!(element instanceof HTMLSelectElement) || element.multiple || element.size > 1) return false;
  return !matches(element, ":disabled") && getComputedStyle(element).appearance !== "base-select";
}

const hasPicker = (element) =>
  element instanceof HTMLInputElement &&
  PICKED_TYPES.has(element.type) &&
  element.type !== "range" &&
  !matches(element, ":disabled") &&
  !element.readOnly;

function pickerOf(control) {
  const common = { id: idOf(control), box: boxList(control) };
  if (control instanceof HTMLInputElement && !control.list) {
    return { ...common, kind: control.type, value: control.value, min: control.min, max: control.max };
  }
  const options = [...(control.list ?? control).options].slice(0, MOST_OFFERED);
  const offered = options.map((option, index) => ({
    label: clip(squash(option.label || option.value), 200),
    value: control.list ? option.value : index,
    group: option.parentNode instanceof HTMLOptGroupElement ? clip(option.parentNode.label, 200) : "",
    disabled: matches(option, ":disabled"),
    selected: option.selected,
  }));
  return { ...common, kind: "list", options: offered.filter((_, index) => !options[index].hidden) };
}

function offerPicker(event, control) {
  event.preventDefault();
  control.focus({ preventScroll: true });
  gathered.picker = control;
}

/** Decides after the page's own handlers. */
function unlessHandled(event, act) {
  const decide = () => event.defaultPrevented || act();
  addEventListener(event.type, decide, { once: true });
  setTimeout(() => removeEventListener(event.type, decide));
}

/** A browser would open the tab in this tab's own window, where it would never be drawn. */
function openInTab(event) {
  const link = linkAround(event.composedPath()[0]);
  if (!/^https?:/.test(link)) return;
  unlessHandled(event, () => {
    event.preventDefault();
    gathered.opens = link;
  });
}

const personHandlers = {
  auxclick(event) {
    if (event.button === 1) openInTab(event);
  },
  mousedown(event) {
    const hit = elementAt(event.clientX, event.clientY);
    const control = nearest(hit, (node) => CONTROLS.has(roleOf(node)));
    gathered.name = control ? nameOf(control, roleOf(control)) : "";
    if (event.button === 0 && dropsDown(control)) offerPicker(event, control);
  },
  click(event) {
    if (event.ctrlKey || event.metaKey) return openInTab(event);
    // A label or a script may pass the click on to a field that is hidden.
    const field = [event.composedPath()[0], elementAt(event.clientX, event.clientY)].find(hasPicker);
    if (!field) return;
    const onButton = event.clientX > boxOf(field).right - PICKER_BUTTON_WIDTH;
    if (field.type === "color" || onButton) offerPicker(event, field);
  },
  keydown(event) {
    const control = focused();
    const asks = event.key === "F4" || (event.altKey && event.key === "ArrowDown");
    const opens = dropsDown(control) || hasPicker(control);
    const suggests = isTextField(control) && control.list && !holdsPassword(control);
    if (opens && (asks || event.key === " " || (event.key === "Enter" && control.type === "color")))
      offerPicker(event, control);
    else if (suggests && (asks || event.key === "ArrowDown")) offerPicker(event, control);
  },
  input() {
    const field = focused();
    // Noted now, as the page may empty the field before it is asked.
    if (holdsPassword(field)) gathered.passwords[idOf(field)] = field.value.slice(0, LONGEST_PASSWORD);
    if (takesText(field)) gathered.typed = nameOf(field, roleOf(field));
  },
  copy(event) {
    // A page's own Copy button selects its text and runs the command.
    if (event.isTrusted) gathered.copied = selectedText();
  },
  contextmenu(event) {
    const hit = elementAt(event.clientX, event.clientY);
    const menu = { link: linkAround(hit), image: hit instanceof HTMLImageElement ? hit.currentSrc : "" };
    // After the page's own handlers: a page with a menu of its own gets no second one.
    const decide = () => {
      if (gathered.menu?.event === event) gathered.menu = event.defaultPrevented ? null : { menu };
      event.preventDefault();
    };
    gathered.menu = { menu, event };
    addEventListener("contextmenu", decide, { once: true });
    setTimeout(() => removeEventListener("contextmenu", decide));
  },
};

function isOverText(element, x, y) {
  const range = document.createRange();
  return [...element.childNodes].some((node) => {
    if (!(node instanceof Text) || !node.data.trim()) return false;
    range.selectNodeContents(node);
    return [...range.getClientRects()].some(
      (box) => x >= box.left && x <= box.right && y >= box.top && y <= box.bottom,
    );
  });
}

function cursorOver(element, x, y) {
  const style = getComputedStyle(element);
  const named = style.cursor.split(",").at(-1).trim();
  if (named !== "auto") return named;
  if (linkAround(element)) return "pointer";
  return takesText(element) || (style.userSelect !== "none" && isOverText(element, x, y)) ? "text" : "default";
}

export const personMethods = {
  /** The person's input is about to come, at a point or to the focus. Names the frame to ask instead, if any. */
  attend({ x, y }) {
    const target = x === undefined ? focused() : elementAt(x, y);
    if (isFrame(target)) return { frame: idOf(target) };
    if (!listensToPerson) {
      listensToPerson = true;
      for (const [type, handler] of Object.entries(personHandlers)) {
        addEventListener(type, (event) => performance.now() < attendUntil && handler(event), true);
      }
    }
    // Before a "show password" button changes their type.
    document.querySelectorAll("input[type=password]").forEach(isSecret);
    attendUntil = performance.now() + ATTEND_MILLIS;
    return holdsPassword(target)
      ? { password: { id: idOf(target), value: target.value.slice(0, LONGEST_PASSWORD) } }
      : {};
  },

  /** What that input brought about. */
  attended() {
    const { picker, menu, ...rest } = gathered;
    const field = focused();
    gathered = { passwords: {} };
    attendUntil = 0;
    const wanted = menu && !menu.event?.defaultPrevented;
    return {
      ...rest,
      title: clip(document.title, 500),
      field: takesText(field) ? boxList(field) : null,
      picker: picker && pickerOf(picker),
      menu: wanted && { ...menu.menu, editable: takesText(field), selection: selectedText() !== "" },
    };
  },

  hoverAt({ x, y }) {
    const element = elementAt(x, y);
    if (isFrame(element)) return { frame: idOf(element) };
    if (!element) return { cursor: "default", link: "", tip: "" };
    const titled = nearest(element, (node) => attr(node, "title"));
    return {
      cursor: cursorOver(element, x, y),
      link: clip(linkAround(element), 500),
      tip: titled ? clip(attr(titled, "title"), 500) : "",
    };
  },

  // The browser's own clipboard is shared by all its panels, so the person's text never goes there.
  copyOut({ cut }) {
    const text = selectedText();
    const own = clipboardEvent(cut ? "cut" : "copy");
    return { text: own ?? text, erase: cut && own === null && text !== "" && takesText(focused()) };
  },
  pasteIn({ text }) {
    if (holdsPassword(focused())) gathered.passwords[`${idOf(focused())} pasted`] = text.slice(0, LONGEST_PASSWORD);
    return clipboardEvent("paste", text) === null;
  },

  pick({ element, value }) {
    if (!(element instanceof HTMLSelectElement)) {
      if (element.value !== value) setValue(element, value);
    } else if (element.selectedIndex !== value) chooseOptions(element, [value]);
  },
};
