// What a page says in answer to a submission: its messages and invalid fields. horizon/_page/rejection.py judges them.
import {
  ELEMENT,
  TEXT,
  ancestorsOf,
  aria,
  attr,
  eachChild,
  everywhere,
  firstWithin,
  holderOf,
  holds,
  isConnected,
  isRendered,
  matches,
  nearest,
  parentOf,
  rootOf,
  styleOf,
  tagOf,
  textOf,
  typeOf,
} from "../dom/dom.js";
import { clip, squash, wordSet } from "../dom/text.js";
import { lineOf } from "../snapshot/lines.js";
import { UNREAD_TAGS, nameOf } from "../aria/accessible_names.js";
import { isOutOfReach } from "../dom/offscreen.js";
import { FIELDS, roleOf } from "../aria/roles.js";

const ALERTS = "[role=alert], [role=status], [aria-live=assertive], [aria-live=polite], output";
const DATA = "tr, [role=row], article, pre, code, [role=log], [role=feed], [role=option], [role=tree], nav";
const ITEMS = "li, [role=listitem]";
const HEADINGS = "h1, h2, h3, h4, [role=heading]";
const ENTRIES = "input:not([type=hidden], [type=submit], [type=button], [type=checkbox]), select, textarea";
const UNSAID =
  "button, [role=button], select, textarea, [role=tooltip], [role=menu], [contenteditable]:not([contenteditable=false])";
const DISCLOSURES = "summary, [aria-expanded], [aria-haspopup]:not([aria-haspopup=false]), [aria-pressed]";
const FORMATTING = wordSet("a b i em strong u q mark abbr time");
const ERROR_NAME = /error|invalid|danger/i;
const SUCCESS_NAME = /success/i;
const NOTICE_NAME = /alert|flash|toast|snackbar|notice|warning/i;
// A name with a condition in it, or one that denies the error, says nothing of how things stand.
const OTHER_NAME = /[:[]|boundary|no-?error/i;
const KIND_ATTRIBUTES = ["class", "id", "data-type", "data-variant", "data-severity", "data-status", "data-kind"];
const [WIDEST_ICON, MOST_ICON_PARTS] = [48, 12];
const [MOST_NODES, MOST_MESSAGES, MOST_FIELDS, LONGEST_MESSAGE, MOST_PARTS, NEAR_LEVELS] = [20000, 200, 30, 300, 20, 3];

/** What pressing the element would do: submit a `form`, end the entry in a `field`, or work a `button` or other `control`. */
export function submitterOf(element) {
  const control = nearest(element, (node) => matches(node, "button, input, a[href], [role=button]")) ?? element;
  const role = roleOf(control);
  if (matches(control, ENTRIES) || FIELDS.has(role)) {
    const label = role === "searchbox" ? "Search" : clip(nameOf(control, role), 100).toWellFormed();
    return { kind: matches(control, "input") && aria(control, "Expanded") !== "true" ? "field" : "", label };
  }
  const isRealLink = matches(control, "a[href]:not([href^='#'], [href^='javascript:'])");
  if (isRealLink || matches(control, DISCLOSURES) || !["", "button", "link", "menuitem"].includes(role))
    return { kind: "", label: "" };
  const kind =
    control.form && /^(?:submit|image)$/.test(control.type) ? "form" : role === "button" ? "button" : "control";
  const words = role ? nameOf(control, role) : squash(textOf(control).slice(0, LONGEST_MESSAGE));
  return { kind, label: role || words.length < 30 ? clip(words, 100).toWellFormed() : "" };
}

const short = (text) => clip(squash(text), LONGEST_MESSAGE).toWellFormed();
const isNamedAnError = (element) => isNamed(element, ERROR_NAME);

function isNamed(element, pattern) {
  const kinds = KIND_ATTRIBUTES.map((name) => attr(element, name) ?? "");
  return kinds
    .join(" ")
    .split(/\s+/)
    .some((name) => pattern.test(name) && !OTHER_NAME.test(name));
}

function hueOf(colour) {
  const [red, green, blue, opacity = 1] = colour.startsWith("rgb") ? colour.match(/[\d.]+/g).map(Number) : [];
  if (opacity > 0.5 && red > 120 && red > 2 * green && red > 1.6 * blue) return "red";
  return opacity > 0.5 && green > 100 && green > 1.5 * red && green > 1.2 * blue ? "green" : "";
}

/** The colours of a notice's icon, which stands before its words. A white toast may have no other sign. */
function iconColours(around) {
  const isIcon = (node) => node && !textOf(node).trim() && node.offsetWidth <= WIDEST_ICON && !matches(node, UNSAID);
  const icon = around
    .slice(0, 2)
    .map((node) => node.previousElementSibling)
    .find(isIcon);
  const parts = icon ? [icon, ...icon.querySelectorAll("*")].slice(0, MOST_ICON_PARTS) : [];
  return parts.filter(isRendered).map((part) => styleOf(part)[part instanceof SVGElement ? "fill" : "backgroundColor"]);
}

/** A whole application may be fixed in its window too, but then it has fields. */
function floats(holder) {
  const layer = nearest(holder, (node) => styleOf(node).position === "fixed");
  return layer !== null && firstWithin(layer, `${ENTRIES}, table, nav, main`) === null;
}

function describeMessage(holder, parts) {
  const around = [holder, ...ancestorsOf(holder, NEAR_LEVELS)];
  const marked = around.some(isNamedAnError);
  const item = nearest(holder, (node) => matches(node, ITEMS));
  const isListed = item !== null && ![item, parentOf(item)].some(isNamedAnError);
  const region = nearest(holder, (node) => matches(node, `${ALERTS}, ${DATA}`));
  const alert = region ? matches(region, ALERTS) : around.some((node) => isNamed(node, NOTICE_NAME));
  const colours = [
    styleOf(holder).color,
    ...around.map((node) => styleOf(node).backgroundColor),
    ...(alert ? iconColours(around) : []),
  ];
  const hues = colours.map(hueOf);
  return {
    words: short(parts.join("")),
    parts: parts.slice(0, MOST_PARTS).map(short),
    alert,
    marked,
    red: hues.includes("red"),
    good: around.some((node) => isNamed(node, SUCCESS_NAME)) || (alert && hues.includes("green")),
    heading: around.some((node) => matches(node, HEADINGS)),
    inData: !alert && (region !== null || isListed),
    floats: floats(holder),
    byField: around.slice(0, 2).some((node) => node !== document.body && firstWithin(node, ENTRIES) !== null),
  };
}

/** A toast's words may stand again, with no colour, in a region for screen readers. */
function withSharedLooks(messages) {
  for (const copy of messages.filter((one) => one.alert)) {
    const drawn = messages.find((one) => one.words === copy.words && (one.marked || one.red || one.good));
    if (drawn) Object.assign(copy, { marked: drawn.marked, red: drawn.red, good: drawn.good });
  }
  return messages;
}

/** The drawn texts, each with the element that holds it, and the fields, within these nodes. */
function contentOf(nodes) {
  const [seen, texts, fields] = [new Set(), new Map(), []];
  const visit = (node) => {
    if (seen.has(node) || seen.size > MOST_NODES) return;
    seen.add(node);
    if (typeOf(node) === TEXT) {
      const holder = nearest(parentOf(node), (one) => !FORMATTING.has(tagOf(one)));
      if (holder && (texts.has(holder) || node.data.trim()) && !(texts.get(holder)?.length > MOST_PARTS))
        texts.set(holder, [...(texts.get(holder) ?? []), node.data]);
    }
    if (typeOf(node) !== ELEMENT || UNREAD_TAGS.has(tagOf(node)) || !isRendered(node)) return;
    if (matches(node, ENTRIES)) fields.push(node);
    // A link that is parked off the screen, such as "Skip to content", is in no snapshot to compare with.
    if (!matches(node, UNSAID) && !(matches(node, "a[href^='#']") && isOutOfReach(node))) eachChild(node, visit);
  };
  for (const node of nodes) {
    const holder = typeOf(node) === ELEMENT ? node : parentOf(node);
    if (
      holder &&
      isConnected(node) &&
      isRendered(holder) &&
      !nearest(holder, (one) => matches(one, UNSAID) && one !== node)
    )
      visit(node);
  }
  return { texts, fields, seen };
}

/** The nodes that these mutations brought, rewrote or may have revealed. */
function touchedBy(records) {
  return records.flatMap((record) => {
    if (record.type === "childList") return [...record.addedNodes];
    if (record.type === "characterData") return [record.target];
    return /^(?:class|style|hidden|open|role|aria-hidden)$/.test(record.attributeName) ? [holderOf(record)] : [];
  });
}

function describeField(field, touched) {
  const ids = (attr(field, "aria-errormessage") ?? attr(field, "aria-describedby") ?? "").split(/\s+/);
  const told = ids.map((id) => rootOf(field).getElementById(id)).filter((one) => one && isRendered(one));
  const errors = told.filter((one) => isNamedAnError(one) || matches(one, ALERTS));
  const words = short((errors.length ? errors : told).map((one) => one.innerText).join(" "));
  return { name: lineOf(field).name.toWellFormed(), words, empty: field.value === "", touched };
}

let lastAnswer = { asker: null, holders: [] };

/**
 * Of what these mutations touched, or with no `records`, of the whole document. `form` is what was submitted.
 * If `asker` was pressed before, and the page `isAsBefore`, the answer that it got then still stands.
 */
export function feedback(records, form, asker = null, isAsBefore = false) {
  const standing = isAsBefore && asker !== null && asker === lastAnswer.asker ? lastAnswer.holders : [];
  const { texts, fields, seen } = contentOf(
    records ? [...touchedBy(records), ...standing] : [document.body].filter(Boolean),
  );
  const judged = new Set(records?.filter((record) => record.attributeName === "aria-invalid").map(holderOf));
  const isTouched = (field) =>
    !records ||
    judged.has(field) ||
    records.some((record) => [...record.addedNodes].some((node) => holds(node, field)));
  const invalid = everywhere("[aria-invalid=true]").filter(isRendered).slice(0, MOST_FIELDS);
  const worded = [...texts].filter(([, parts]) => /\p{L}{2}/u.test(parts.join("")));
  // A long page's messages must not be crowded out by its prose.
  const standsOut = ([holder]) =>
    [holder, ...ancestorsOf(holder, NEAR_LEVELS)].some((node) => isNamedAnError(node) || matches(node, ALERTS));
  const kept =
    worded.length > MOST_MESSAGES ? [...worded.filter(standsOut), ...worded].slice(0, MOST_MESSAGES) : worded;
  lastAnswer = { asker, holders: kept.map(([holder]) => holder) };
  return {
    messages: withSharedLooks(kept.map(([holder, parts]) => describeMessage(holder, parts))),
    invalid: invalid
      .filter((field) => isTouched(field) || seen.has(field) || (form && holds(form, field)))
      .map((field) => describeField(field, isTouched(field))),
    fieldNames: fields.slice(0, MOST_FIELDS).map((field) => nameOf(field, roleOf(field)).toWellFormed()),
  };
}
