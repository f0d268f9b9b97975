// What a page says in answer to a submission: its messages and invalid fields. horizon/_page/rejection.py judges them.
import {
  addedBy,
  attr,
  eachChild,
  elementsWithIds,
  everywhere,
  firstWithin,
  hasText,
  holderOf,
  holds,
  isAriaTrue,
  isConnected,
  isElement,
  isRendered,
  isTextNode,
  matches,
  nearest,
  nearestMatching,
  parentOf,
  styleOf,
  tagOf,
  textOf,
  withAncestors,
} from "../dom/dom.js";
import { clip, hasTwoLetters, squash, wordSet } from "../dom/text.js";
import { lineOf } from "../snapshot/lines.js";
import { isUnread, nameOf } from "../aria/accessible_names.js";
import { isModal } from "../dom/modals.js";
import { isOutOfReach } from "../dom/offscreen.js";
import { FIELDS, roleOf } from "../aria/roles.js";
/** @import { AnyElement } from "../dom/dom.js" */

/**
 * @typedef {ReturnType<typeof describeMessage>} Message `Message` in horizon/_page/script_api.py explains its parts.
 */
/** @typedef {{ kind: "form" | "field" | "button" | "control" | "", label: string }} Submitter */

const ALERTS = "[role=alert], [role=status], [aria-live=assertive], [aria-live=polite], output";
const DATA = "tr, [role=row], article, pre, code, [role=log], [role=feed], [role=option], [role=tree], nav";
const ITEMS = "li, [role=listitem]";
const HEADINGS = "h1, h2, h3, h4, [role=heading]";
const ENTRIES = "input:not([type=hidden], [type=submit], [type=button], [type=checkbox]), select, textarea";
// The text in these is never a message.
const NOT_MESSAGES =
  "button, [role=button], select, textarea, [role=tooltip], [role=menu], [contenteditable]:not([contenteditable=false])";
const DISCLOSURES = "summary, [aria-expanded], [aria-haspopup]:not([aria-haspopup=false]), [aria-pressed]";
const FORMATTING = wordSet("a b i em strong u q mark abbr time");
const ERROR_NAME = /error|invalid|danger/i;
const SUCCESS_NAME = /success/i;
const NOTICE_NAME = /alert|flash|toast|snackbar|notice|warning/i;
// Names such as "invalid:border-red", "error-boundary" and "no-error" do not say that there is an error now.
const OTHER_NAME = /[:[]|boundary|no-?error/i;
const KIND_ATTRIBUTES = ["class", "id", "data-type", "data-variant", "data-severity", "data-status", "data-kind"];
const WIDEST_ICON = 48;
const MOST_ICON_PARTS = 12;
const MOST_NODES = 20000;
const MOST_MESSAGES = 200;
const MOST_FIELDS = 30;
const MOST_PARTS = 20;
const LONGEST_MESSAGE = 300;
const NEAR_LEVELS = 3;

/** @param {string} text */
const asLabel = (text) => clip(text, 100).toWellFormed();
/** @param {string} text */
const asMessage = (text) => clip(squash(text), LONGEST_MESSAGE).toWellFormed();

/**
 * What pressing the element would do: submit a `form`, end the entry in a `field`, or work a `button` or other
 * `control`. The kind is empty if that surely submits nothing.
 * @param {Element} element @returns {Submitter}
 */
export function submitterOf(element) {
  const control = nearestMatching(element, "button, input, a[href], [role=button]") ?? element;
  const role = roleOf(control);
  if (matches(control, ENTRIES) || FIELDS.has(role)) {
    const label = role === "searchbox" ? "Search" : asLabel(nameOf(control, role));
    // While a field's list is open, Enter chooses from that.
    return { kind: matches(control, "input") && !isAriaTrue(control, "Expanded") ? "field" : "", label };
  }
  const isRealLink = matches(control, "a[href]:not([href^='#'], [href^='javascript:'])");
  if (isRealLink || matches(control, DISCLOSURES) || !["", "button", "link", "menuitem"].includes(role))
    return { kind: "", label: "" };
  const words = role ? nameOf(control, role) : squash(textOf(control).slice(0, LONGEST_MESSAGE));
  const label = role || words.length < 30 ? asLabel(words) : "";
  const { form, type } = /** @type {HTMLButtonElement | HTMLInputElement} */ (control);
  if (form && /^(?:submit|image)$/.test(type)) return { kind: "form", label };
  return { kind: role === "button" ? "button" : "control", label };
}

/** Whether one of its classes, its id or the like matches. @param {Element} element @param {RegExp} pattern */
function isNamed(element, pattern) {
  const names = KIND_ATTRIBUTES.flatMap((name) => attr(element, name)?.split(/\s+/) ?? []);
  return names.some((name) => pattern.test(name) && !OTHER_NAME.test(name));
}

/** @param {Element} element */
const isNamedAnError = (element) => isNamed(element, ERROR_NAME);
/** @param {Element} element */
const isErrorOrAlert = (element) => isNamedAnError(element) || matches(element, ALERTS);
/** @param {Element} element */
const withNearAncestors = (element) => withAncestors(element, NEAR_LEVELS);

/** @param {string} colour A computed one. */
function hueOf(colour) {
  if (!colour.startsWith("rgb")) return "";
  const [red, green, blue, opacity = 1] = /** @type {string[]} */ (colour.match(/[\d.]+/g)).map(Number);
  if (opacity <= 0.5) return "";
  if (red > 120 && red > 2 * green && red > 1.6 * blue) return "red";
  return green > 100 && green > 1.5 * red && green > 1.2 * blue ? "green" : "";
}

/** @param {Element | null} node */
const isIcon = (node) =>
  node &&
  !hasText(node) &&
  /** @type {HTMLElement} */ (node).offsetWidth <= WIDEST_ICON &&
  !matches(node, NOT_MESSAGES);

/**
 * The colours of a notice's icon, which stands before its words. A white toast may have no other sign.
 * @param {Element[]} around
 */
function iconColours(around) {
  const icon = around
    .slice(0, 2)
    .map((node) => node.previousElementSibling)
    .find(isIcon);
  const parts = icon ? [icon, ...icon.querySelectorAll("*")].slice(0, MOST_ICON_PARTS) : [];
  return parts.filter(isRendered).map((part) => styleOf(part)[part instanceof SVGElement ? "fill" : "backgroundColor"]);
}

/**
 * Whether it lies over the page, as a toast does. A whole application may be fixed too, but has fields or the like.
 * @param {Element} holder
 */
function floats(holder) {
  const layer = nearest(holder, (node) => styleOf(node).position === "fixed");
  return layer !== null && firstWithin(layer, `${ENTRIES}, table, nav, main`) === null;
}

/** @param {Element} holder @param {string[]} parts The texts of its text nodes. */
function describeMessage(holder, parts) {
  const around = withNearAncestors(holder);
  const marked = around.some(isNamedAnError);
  const item = nearestMatching(holder, ITEMS);
  // An item of a list is data, unless it is a list of errors.
  const isListed = item !== null && ![item, /** @type {Element} */ (parentOf(item))].some(isNamedAnError);
  const region = nearestMatching(holder, `${ALERTS}, ${DATA}`);
  const alert = region ? matches(region, ALERTS) : around.some((node) => isNamed(node, NOTICE_NAME));
  const colours = [
    styleOf(holder).color,
    ...around.map((node) => styleOf(node).backgroundColor),
    ...(alert ? iconColours(around) : []),
  ];
  const hues = colours.map(hueOf);
  // Red words speak of the fields anywhere in their form or dialog.
  const form = hues[0] === "red" ? nearest(holder, (node) => tagOf(node) === "form" || isModal(node)) : null;
  const near = [...around.slice(0, 2), form];
  return {
    words: asMessage(parts.join("")),
    parts: parts.slice(0, MOST_PARTS).map(asMessage),
    alert,
    marked,
    red: hues.includes("red"),
    good: around.some((node) => isNamed(node, SUCCESS_NAME)) || (alert && hues.includes("green")),
    heading: around.some((node) => matches(node, HEADINGS)),
    inData: !alert && (region !== null || isListed),
    floats: floats(holder),
    byField: near.some((node) => node && node !== document.body && firstWithin(node, ENTRIES) !== null),
  };
}

/**
 * A toast's words may be repeated in a plain region for screen readers. That copy gets the toast's looks.
 * @param {Message[]} messages
 */
function withSharedLooks(messages) {
  for (const copy of messages.filter((one) => one.alert)) {
    const drawn = messages.find((one) => one.words === copy.words && (one.marked || one.red || one.good));
    if (drawn) Object.assign(copy, { marked: drawn.marked, red: drawn.red, good: drawn.good });
  }
  return messages;
}

/**
 * The rendered texts within these nodes, by the element that holds them, and the fields there.
 * @param {Node[]} nodes
 */
function contentOf(nodes) {
  /** @type {Set<Node>} */
  const seen = new Set();
  /** @type {Map<Element, string[]>} */
  const texts = new Map();
  /** @type {Element[]} */
  const fields = [];
  /** @param {Text} node */
  const addText = (node) => {
    const holder = nearest(parentOf(node), (one) => !FORMATTING.has(tagOf(one)) || isErrorOrAlert(one));
    if (!holder) return;
    const parts = texts.get(holder) ?? [];
    if ((parts.length || hasText(node)) && parts.length <= MOST_PARTS) texts.set(holder, [...parts, node.data]);
  };
  /** @param {Node} node */
  const visit = (node) => {
    if (seen.has(node) || seen.size > MOST_NODES) return;
    seen.add(node);
    if (isTextNode(node)) addText(node);
    if (!isElement(node) || isUnread(node) || !isRendered(node)) return;
    if (matches(node, ENTRIES)) fields.push(node);
    // A link that is parked off the screen, such as "Skip to content", is in no snapshot, so it would always seem new.
    if (!matches(node, NOT_MESSAGES) && !(matches(node, "a[href^='#']") && isOutOfReach(node))) eachChild(node, visit);
  };
  for (const node of nodes) {
    const holder = isElement(node) ? node : parentOf(node);
    if (!holder || !isConnected(node) || !isRendered(holder)) continue;
    if (!nearest(holder, (one) => matches(one, NOT_MESSAGES) && one !== node)) visit(node);
  }
  return { texts, fields, seen };
}

/** The nodes that a mutation added, rewrote or may have revealed. @param {MutationRecord} record @returns {Node[]} */
function touchedBy({ type, target, addedNodes, attributeName }) {
  if (type === "childList") return [...addedNodes];
  const mayReveal = /^(?:class|style|hidden|open|role|aria-hidden)$/.test(attributeName ?? "");
  return type === "characterData" || mayReveal ? [target] : [];
}

/** @param {AnyElement} field @param {boolean} touched */
function describeInvalid(field, touched) {
  const ids = attr(field, "aria-errormessage") ?? attr(field, "aria-describedby") ?? "";
  const notes = elementsWithIds(field, ids).filter(isRendered);
  const errors = notes.filter(isErrorOrAlert);
  const words = asMessage((errors.length ? errors : notes).map((one) => one.innerText).join(" "));
  return { name: lineOf(field).name.toWellFormed(), words, empty: field.value === "", touched };
}

/**
 * The texts that have words. On a long page, its prose must not crowd out errors and alerts.
 * @param {Map<Element, string[]>} texts
 */
function likelyMessages(texts) {
  const worded = [...texts].filter(([, parts]) => hasTwoLetters(parts.join("")));
  if (worded.length <= MOST_MESSAGES) return worded;
  const prominent = worded.filter(([holder]) => withNearAncestors(holder).some(isErrorOrAlert));
  return [...prominent, ...worded].slice(0, MOST_MESSAGES);
}

/** @type {{ asker: Element | null, holders: Element[] }} */
let lastAnswer = { asker: null, holders: [] };

/**
 * The messages and fields that an action brought up.
 * @param {MutationRecord[] | null} records Its mutations. With null, the whole document is new.
 * @param {Element | null} form What it submitted.
 * @param {Element | null} asker That form, or else what it pressed.
 * @param {boolean} isAsBefore Nothing changed. If the last asker was the same, its answer then still stands.
 */
export function feedback(records, form, asker = null, isAsBefore = false) {
  const standing = isAsBefore && asker !== null && asker === lastAnswer.asker ? lastAnswer.holders : [];
  const nodes = records ? [...records.flatMap(touchedBy), ...standing] : [document.body].filter(Boolean);
  const { texts, fields, seen } = contentOf(nodes);
  const revalidated = new Set(records?.filter((record) => record.attributeName === "aria-invalid").map(holderOf));
  const added = addedBy(records ?? []);
  /** @param {Element} field */
  const isTouched = (field) => !records || revalidated.has(field) || nearest(field, (node) => added.has(node)) !== null;
  const invalid = everywhere("[aria-invalid=true]").filter(isRendered).slice(0, MOST_FIELDS);
  const messages = likelyMessages(texts);
  lastAnswer = { asker, holders: messages.map(([holder]) => holder) };
  return {
    messages: withSharedLooks(messages.map(([holder, parts]) => describeMessage(holder, parts))),
    invalid: invalid
      .filter((field) => isTouched(field) || seen.has(field) || holds(form, field))
      .map((field) => describeInvalid(field, isTouched(field))),
    fieldNames: fields.slice(0, MOST_FIELDS).map((field) => nameOf(field).toWellFormed()),
  };
}
