// What the core can ask of a frame; horizon/_page/script_api.py has the types. Requests and replies are JSON text; `element` alone returns a node.
import { ancestorsOf, boxOf, elementAt, everywhere, focused, isShown, sidesOf } from "./dom/dom.js";
import { elementOf, idOf } from "./dom/element_ids.js";
import { Refusal } from "./dom/refusal.js";
import { clip, takeCuts } from "./dom/text.js";
import { nextPaint, pause } from "./dom/timers.js";
import { confirm, dropPoint, lift, placeOf, restingBox } from "./input/aim.js";
import { announcements } from "./verify/announcements.js";
import { changes, nextChange } from "./verify/mutations.js";
import { checkMethods } from "./inspect/page_checks.js";
import { clipboardEvent, selectedText } from "./input/clipboard.js";
import { activated, wordsOf } from "./approvals/commitments.js";
import { commentMethods } from "./person/notes.js";
import { conceal } from "./secrets/conceal.js";
import { hasWords, isSameRow, rowOf } from "./snapshot/line_details.js";
import { dropFiles, isOnlyDropZone, makeCarrier, takeFiles } from "./input/file_drop.js";
import {
  approachValue,
  checkField,
  controlOf,
  describeField,
  drain,
  enterField,
  fieldOf,
  gainedText,
  hasFocus,
  hearsOnlyPastes,
  normalValue,
  readChecked,
  readField,
  restoreField,
  select,
  setValue,
} from "./input/fields.js";
import { WAITING_WORDS } from "./verify/visible_changes.js";
import { feedback } from "./verify/submission_feedback.js";
import { isVisible } from "./locate/find.js";
import { searchFrame } from "./locate/search.js";
import { aimAtSame, recognise, rememberControl, successor } from "./locate/stale_refs.js";
import { leftField, watchLeaving } from "./verify/blur_changes.js";
import { linesOf, pageLines } from "./snapshot/lines.js";
import { ask, markup, noteRoot } from "./dom/probe_channel.js";
import { listMethods } from "./widgets/option_lists.js";
import { mark, unmark } from "./inspect/screenshot_marks.js";
import { matchMethods } from "./person/find_in_page.js";
import { personMethods } from "./person/live_view.js";
import { candidates, describe } from "./locate/describe_target.js";
import { isDisabled, roleOf } from "./aria/roles.js";
import { scriptMethods } from "./approvals/agent_scripts.js";
import { planScroll, positionOf, restingPosition } from "./input/scroll.js";
import { secretBoxes, secretsSighted, watchSecrets } from "./secrets/secrets_on_screen.js";
import { storageMethods } from "./storage/web_storage.js";
import { Watch } from "./verify/watch.js";
import { faceOf } from "./widgets/widget_parts.js";

const DOCUMENT_ID = crypto.getRandomValues(new Uint32Array(2)).join("-");
const CHANGE_PACE_MILLIS = 30;

let watch = null;

const frames = () => everywhere("iframe", "frame").filter(isShown).map(idOf);
const title = () => clip(document.title, 500).toWellFormed();

const bounds = (element) => sidesOf(boxOf(faceOf(element)));

let walks = 0;
let lastWalk = { name: null, rows: [] };

/** A step changes a few lines of thousands, so those at either end that the core still has are only counted. */
function sinceLastWalk(rows, known) {
  if (known === undefined) return { lines: rows };
  const old = known === lastWalk.name ? lastWalk.rows : [];
  const most = Math.min(old.length, rows.length);
  let [before, after] = [0, 0];
  while (before < most && isSameRow(old[before], rows[before])) before++;
  while (before + after < most && isSameRow(old.at(-1 - after), rows.at(-1 - after))) after++;
  lastWalk = { name: `${DOCUMENT_ID}/${++walks}`, rows };
  return { name: lastWalk.name, before, after, lines: rows.slice(before, rows.length - after) };
}

function focusedLine(lines) {
  const element = focused();
  // A list's own input has no line.
  const holders = [
    element,
    ...ancestorsOf(element ?? document.documentElement, 4).filter((node) => roleOf(node) === "combobox"),
  ];
  return element ? (lines.findLast((line) => line.id && holders.includes(line.element))?.id ?? 0) : 0;
}

/** An application that has drawn nothing yet, or only a sign that it is coming. */
const isStillBlank = (lines) =>
  lines.every(
    (line) =>
      !line.id && !hasWords(line) && (!line.name || line.role === "progressbar" || WAITING_WORDS.test(line.name)),
  ) && document.scripts.length > 0;

const methods = {
  identify: () => ({ title: title(), parsed: document.readyState !== "loading" }),

  walk({ element, reading, links, known }) {
    const lines = element ? linesOf(element, reading) : pageLines(reading);
    for (const line of links ? lines : []) {
      if (line.role === "link")
        line.details = { states: [], href: String(line.element.href?.baseVal ?? line.element.href ?? "") };
    }
    const held = lines.filter((line) => line.role === "iframe").map((line) => line.id);
    const facts = {
      title: title(),
      frames: held,
      focus: focusedLine(lines),
      said: announcements(),
      blank: !element && isStillBlank(lines),
    };
    return { ...facts, ...sinceLastWalk(lines.map(rowOf), known) };
  },

  /** @param {Parameters<typeof searchFrame>[0]} search */
  find: (search) => ({ ...searchFrame(search), frames: frames(), version: changes.count }),
  describe: ({ element }) => describe(element),
  candidates: (wanted) => ({ ...candidates(wanted), frames: frames() }),

  async changed({ version = changes.count, millis }) {
    if (version === changes.count) await nextChange(millis);
    await pause(CHANGE_PACE_MILLIS);
  },

  async isStill({ millis }) {
    const { count } = changes;
    await pause(millis);
    return count === changes.count;
  },

  at({ x, y }) {
    const element = elementAt(x, y);
    if (!element) throw new Refusal("outside_viewport");
    return { id: idOf(element), frame: element.matches("iframe, frame") };
  },

  focusHolder() {
    const element = focused() ?? document.documentElement;
    return { id: idOf(element), frame: element.matches("iframe, frame") };
  },
  origin: () => self.origin,
  whereabouts: () => ({ origin: self.origin, frames: frames() }),
  bounds: ({ element }) => bounds(element),
  words: ({ element }) => wordsOf(element),
  activated: ({ element, key, held }) => activated(element, key, held),
  conceal({ element, shown }) {
    conceal(element, shown);
    watch.concealsAs = shown;
  },

  /** The control that an element stands for. */
  control: ({ element }) => idOf(controlOf(element)),
  field({ element, anyKind }) {
    if (element.matches("iframe, frame")) return { frame: true };
    const field = fieldOf(element);
    return { id: idOf(field), ...describeField(field, anyKind) };
  },
  body: () => idOf(document.body ?? document.documentElement),
  traits: ({ element }) => ({
    frame: element.matches("iframe, frame"),
    draggable: element.closest("[draggable=true], a[href], img") !== null,
    dropZone: isOnlyDropZone(element),
    file: element.type === "file" && {
      multiple: element.multiple,
      folder: element.webkitdirectory,
      disabled: isDisabled(element),
    },
  }),

  aim: ({ element, ...options }) => aimAtSame(element, options),
  confirm: ({ element, spot, enabled }) => confirm(element, spot, enabled),
  restingBox: ({ element }) => restingBox(element),
  dropPoint: ({ element }) => dropPoint(element),
  requireEnabled({ element }) {
    if (isDisabled(element)) throw new Refusal("element_disabled");
  },
  lift: ({ element, point }) => lift(element, point),
  place: ({ element }) => placeOf(element),
  async present({ element }) {
    if (!isVisible(element)) throw new Refusal("element_not_visible");
    faceOf(element).scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
    await nextPaint();
    return bounds(element);
  },
  nextPaint,

  metrics() {
    const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
    return {
      x: scrollX,
      y: scrollY,
      width: Math.max(scrollWidth, innerWidth),
      height: Math.max(scrollHeight, innerHeight),
    };
  },

  planScroll({ element, axis }) {
    const { scroller, point } = planScroll(element, axis);
    return {
      id: idOf(scroller),
      point,
      position: positionOf(scroller),
      inner: scroller !== document.documentElement || window !== top,
    };
  },
  position: ({ element }) => positionOf(element),
  restingPosition: ({ element, start }) => restingPosition(element, start),

  async focus({ element }) {
    if (isDisabled(element)) throw new Refusal("element_disabled");
    if (!isVisible(element)) throw new Refusal("element_not_visible");
    if (!hasFocus(element)) element.focus();
    await drain();
    if (!hasFocus(element) && element !== document.body) throw new Refusal("element_not_focused");
  },

  normalValue: ({ element, value }) => normalValue(element, value),
  enterField({ element, all, fills }) {
    watch.pastes = fills && hearsOnlyPastes(element);
    return enterField(element, all);
  },
  async recheckField({ element }) {
    await checkField(element);
    select(element, true);
  },
  /** An editor takes a paste as it is, with no indentation or bracket added. Whether this one did. */
  async paste({ element, text }) {
    await checkField(element);
    return clipboardEvent("paste", text) !== null;
  },
  /** What is selected in an editor, as it would be copied: also the lines that are not drawn. */
  async selectionText() {
    await drain();
    return clipboardEvent("copy") ?? focused().editContext?.text ?? selectedText();
  },
  gainedText,
  fieldText: ({ element }) => readField(element),
  restoreField: ({ element }) => restoreField(element),
  setValue: ({ element, value }) => setValue(element, value),
  approachValue: ({ element, value }) => approachValue(element, value),
  /** A page may swap a field for a new one as it is filled; then the one with the focus holds the text. */
  filledText() {
    const field = watch.target;
    // An editor that has rebuilt its blocks may leave the caret anywhere.
    if (field.isContentEditable && hasFocus(field)) select(field, false);
    const swapped = !field.isConnected && focused()?.localName === field.localName;
    watchLeaving(field);
    return [{ ...readField(swapped ? focused() : field), connected: field.isConnected }];
  },
  typedText() {
    watchLeaving(watch.target);
    return [...new Set([watch.target, ...watch.fields])].map(readField);
  },
  leftField,
  /** Only the first key must land on the target: later ones follow the focus. Says whether that one was stopped. */
  async afterKey() {
    if (watch) watch.guard = null;
    await drain();
    return Boolean(watch?.missed);
  },
  ...listMethods,
  readChecked({ element, remember }) {
    if (remember) rememberControl(element);
    return readChecked(element);
  },
  readSuccessor() {
    const control = successor();
    return control && readChecked(control);
  },
  makeCarrier,
  takeFiles,
  dropFiles: ({ element }) => dropFiles(element),

  /** Is there a probe to keep another workspace's text from being pasted? */
  vetsPastes: () => ask("cause") !== null,
  creditRedraws: () => watch?.creditRedraws() ?? false,
  arm({ element, ...options }) {
    watch?.end();
    watch = new Watch({ target: element ?? null, ...options });
    return { frames: frames(), submitter: watch.submitter };
  },
  /** A document with no watch is new, and with `whole` all of it is the answer. */
  feedback({ whole, sent }) {
    const found = watch ? watch.feedback(sent) : feedback(whole ? null : [], null);
    return { ...found, frames: frames() };
  },
  look({ millis, adopt }) {
    if (adopt) watch ??= new Watch({ target: null, action: "dialog" });
    return watch?.look(millis);
  },
  stopClick: () => watch.stopClick(),
  unguard() {
    if (watch) watch.guard = null;
  },
  disarm() {
    watch?.end();
    watch = null;
  },

  ...checkMethods,
  ...storageMethods,
  ...personMethods,
  ...commentMethods,
  ...matchMethods,
  ...scriptMethods,
  holdRequests({ hold }) {
    ask(hold ? "holdRequests" : "releaseRequests");
    return { frames: frames() };
  },
  attend(point) {
    methods.unguard(); // It is there to stop an agent's stray input, not the person's.
    return personMethods.attend(point);
  },

  mark: ({ refs, secrets }) => mark(refs, secrets),
  secretBoxes: ({ secrets }) => secretBoxes(secrets).map(sidesOf),
  watchSecrets: ({ secrets }) => watchSecrets(secrets),
  secretsSighted: ({ number }) => secretsSighted(number),
  unmark,
  adoptRoot(_, root) {
    if (root) noteRoot(root);
  },
};

/** The page may have rebuilt the element since the last walk. A walk finds its twin. */
function elementOrTwin(id) {
  try {
    return elementOf(id);
  } catch {
    pageLines();
    return elementOf(id);
  }
}

export async function library(request, node) {
  const { method, document: expected, id, seen, ...given } = JSON.parse(request);
  try {
    if (expected && expected !== DOCUMENT_ID) throw new Refusal("other_document");
    ask("nodes");
    const element = id ? (seen || method === "walk" ? elementOrTwin : elementOf)(id) : undefined;
    if (method === "element") return element;
    if (seen) await recognise(element, seen);
    const value = await methods[method]({ element, ...given }, node);
    return JSON.stringify({ document: DOCUMENT_ID, value, markup: markup.count, cuts: takeCuts() });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    return JSON.stringify({ document: DOCUMENT_ID, refusal: error.message, details: error.details, cuts: takeCuts() });
  }
}
