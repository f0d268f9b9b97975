// An element's role, states and value, after HTML's mapping to ARIA.
import { concealed } from "../secrets/conceal.js";
import { aria, attr, has, innerTextOf, isAriaSet, isAriaTrue, matches, nearest, parentOf, tagOf } from "../dom/dom.js";
import { clip, squash, wordSet } from "../dom/text.js";
import { drawnText, editedText, isEditor, isFunnel } from "../widgets/editors.js";
import { internal } from "../dom/probe_channel.js";
import { isSecret } from "../secrets/secret_fields.js";
/** @import { AnyElement } from "../dom/dom.js" */
/** @import { Details } from "../snapshot/line_details.js" */

export const CONTROLS = wordSet(`button link checkbox radio switch textbox searchbox combobox listbox option slider
  spinbutton tab menuitem menuitemcheckbox menuitemradio treeitem canvas video audio iframe`);
export const GROUPS = wordSet(`banner navigation main complementary contentinfo search form region article dialog
  alertdialog alert status log group radiogroup list listitem table grid treegrid row cell gridcell columnheader
  rowheader tablist tabpanel menu menubar toolbar tree tooltip figure`);
export const FIELDS = wordSet("textbox searchbox combobox listbox slider spinbutton");
export const CELLS = wordSet("cell gridcell columnheader rowheader");
export const CHECKABLE = wordSet("checkbox radio switch menuitemcheckbox menuitemradio");
const OTHER_ROLES = wordSet("heading img image progressbar meter none presentation");

const ROLE_OF_TAG = new Map(
  Object.entries({
    button: "button",
    summary: "button",
    textarea: "textbox",
    option: "option",
    iframe: "iframe",
    frame: "iframe",
    canvas: "canvas",
    video: "video",
    audio: "audio",
    img: "img",
    progress: "progressbar",
    meter: "meter",
    nav: "navigation",
    main: "main",
    aside: "complementary",
    search: "search",
    form: "form",
    section: "region",
    article: "article",
    dialog: "dialog",
    output: "status",
    fieldset: "group",
    figure: "figure",
    ul: "list",
    ol: "list",
    menu: "list",
    li: "listitem",
    table: "table",
    tr: "row",
    td: "cell",
    th: "columnheader",
    h1: "heading",
    h2: "heading",
    h3: "heading",
    h4: "heading",
    h5: "heading",
    h6: "heading",
  }),
);
const ROLE_OF_INPUT = new Map(
  Object.entries({
    button: "button",
    submit: "button",
    reset: "button",
    image: "button",
    file: "button",
    checkbox: "checkbox",
    radio: "radio",
    range: "slider",
    number: "spinbutton",
    search: "searchbox",
  }),
);
/** The types of input whose value is picked rather than typed. */
export const PICKED_TYPES = wordSet("date time datetime-local month week color range");
const LONGEST_VALUE = 2000;

/** @param {AnyElement} element @param {string} tag */
function nativeRole(element, tag) {
  if (tag === "a" || tag === "area") return has(element, "href") ? "link" : "";
  if (tag === "input")
    return ROLE_OF_INPUT.get(/** @type {string} */ (element.type)) ?? (element.list ? "combobox" : "textbox");
  if (tag === "select")
    return element.multiple || /** @type {HTMLSelectElement} */ (element).size > 1 ? "listbox" : "combobox";
  if (tag === "header" || tag === "footer") {
    if (element.closest("article, aside, main, nav, section")) return "";
    return tag === "header" ? "banner" : "contentinfo";
  }
  if (tag === "svg") return element.querySelector(":scope > title") || has(element, "aria-label") ? "img" : "";
  if ((tag === "body" || has(element, "contenteditable")) && isEditor(element)) return "textbox";
  if ((tag === "div" || tag === "canvas") && element.editContext) return "textbox";
  return ROLE_OF_TAG.get(tag) ?? "";
}

/**
 * Empty if it has none. Only known roles come back, so a `role` attribute cannot put text in a snapshot.
 * @param {Element} element
 */
export function roleOf(element, tag = tagOf(element)) {
  const native = nativeRole(element, tag);
  const declared = (attr(element, "role") ?? internal(element, "role"))
    ?.toLowerCase()
    .split(/\s+/)
    .find((role) => role !== "iframe" && (CONTROLS.has(role) || GROUPS.has(role) || OTHER_ROLES.has(role)));
  if (!declared || native === "iframe" || isSecret(element)) return native;
  if (declared === "none" || declared === "presentation") return CONTROLS.has(native) ? native : "";
  return declared === "image" ? "img" : declared;
}

/** @param {Element} element */
export const hasControlRole = (element) => CONTROLS.has(roleOf(element));

/**
 * The element itself or its nearest ancestor with one of the roles.
 * @param {Element | null | undefined} element @param {string[]} roles
 */
export const nearestWithRole = (element, ...roles) => nearest(element, (node) => roles.includes(roleOf(node)));

/** @param {Element} element */
export const isDisabled = (element) =>
  matches(element, ":disabled") || nearest(element, (node) => isAriaTrue(node, "Disabled")) !== null;

/** @param {AnyElement} element */
export const isReadOnly = (element) => element.readOnly === true || isAriaTrue(element, "ReadOnly");

/** "true", "false" or "mixed", or null if it can be neither checked nor pressed. @param {Element} element */
export function checkedState(element) {
  if (element instanceof HTMLInputElement && (element.type === "checkbox" || element.type === "radio")) {
    if (element.indeterminate) return "mixed";
    return String(element.checked || (attr(element, "role") === "switch" && isAriaTrue(element, "Checked")));
  }
  return aria(element, "Checked") ?? aria(element, "Pressed");
}

/**
 * What a field holds, or null for an element that holds nothing.
 * @param {AnyElement} element @returns {string | null}
 */
export function valueOf(element, role = roleOf(element)) {
  const tag = tagOf(element);
  const field = /** @type {HTMLInputElement & Pick<HTMLSelectElement, "selectedOptions"> & { files: FileList }} */ (
    element
  );
  if (tag === "select") return [...field.selectedOptions].map((option) => squash(option.label)).join(", ");
  if (tag === "input" && field.type === "file") return [...field.files].map((file) => file.name).join(", ");
  if (tag === "input") return role === "button" || CHECKABLE.has(role) ? null : field.value;
  if (isFunnel(element)) return drawnText(element);
  if (tag === "textarea") return field.value;
  if (tag === "progress" || tag === "meter") return has(element, "value") ? `${field.value} of ${field.max}` : null;
  if (isEditor(element)) return editedText(element);
  if (role === "textbox" || role === "searchbox") return innerTextOf(element).replace(/\n+$/, "");
  return aria(element, "ValueText") ?? aria(element, "ValueNow");
}

/**
 * The states and the value of an element, as a line's details.
 * @param {AnyElement} element @param {string} role @param {boolean} [disabled] An ancestor is disabled.
 * @returns {Details}
 */
export function detailsOf(element, role, disabled, value = role === "link" ? null : valueOf(element, role)) {
  const tag = tagOf(element);
  /** @type {string[]} */
  const states = [];
  /** @param {string} state */
  const add = (state, when = true) => when && states.push(state);
  const type = tag === "input" && element.type;
  if (type && type !== "range") add(`type=${type}`, PICKED_TYPES.has(type) || type === "file");
  const checked = checkedState(element);
  add(CHECKABLE.has(role) ? "checked" : "pressed", checked === "true");
  add("mixed", checked === "mixed");
  add("disabled", disabled || matches(element, ":disabled"));
  const expanded =
    tag === "summary" ? String(/** @type {AnyElement} */ (parentOf(element)).open) : aria(element, "Expanded");
  add("expanded", expanded === "true");
  add("collapsed", expanded === "false");
  add("selected", isAriaTrue(element, "Selected"));
  add("current", isAriaSet(element, "Current"));
  if (role === "link") return { states };
  const sort = role === "columnheader" && aria(element, "Sort");
  if (sort === "ascending" || sort === "descending") add(sort);
  add("readonly", isReadOnly(element));
  add("required", element.required === true || isAriaTrue(element, "Required"));
  add("invalid", isAriaTrue(element, "Invalid") || matches(element, ":user-invalid"));
  add("playing", element.paused === false);
  if (!value) return { states };
  if (isSecret(element)) return { states: [...states, "filled"] };
  if (concealed.has(element))
    return { states, value: clip(/** @type {string} */ (concealed.get(element)), LONGEST_VALUE) };
  add(`length=${value.length}`, value.length > LONGEST_VALUE);
  return { states, value: clip(value, LONGEST_VALUE) };
}
