// Watches one action in one frame: did the input reach its target, what did it do, and is that over?
import {
  animationsOf,
  aria,
  elementAt,
  focused,
  holderOf,
  holds,
  isConnected,
  isPage,
  isPainted,
  knownRoots,
  nearest,
  textOf,
} from "../dom/dom.js";
import { clip } from "../dom/text.js";
import { later, nextPaint, pause } from "../dom/timers.js";
import { reach } from "../input/aim.js";
import { burstOf, changes, forgive, isRestless, nextChange, observeRoot, stir } from "./mutations.js";
import { clipboard, clipboardEvent, hearCopy } from "../input/clipboard.js";
import { conceal } from "../secrets/conceal.js";
import { hasFocus, takesText } from "../input/fields.js";
import {
  allAnimations,
  attributesChanged,
  contentChanged,
  isRevealing,
  openModals,
  showsNewRoot,
  showsSpinner,
  surroundings,
} from "./visible_changes.js";
import { feedback, submitterOf } from "./submission_feedback.js";
import { withGenerated } from "../dom/generated_content.js";
import { ask, isBackground } from "../dom/probe_channel.js";
import { labelsOf, nameOf } from "../aria/accessible_names.js";
import { checkedState, isDisabled, roleOf } from "../aria/roles.js";
import { Press } from "./lost_clicks.js";
import { faceOf } from "../widgets/widget_parts.js";
/* global LATE */

const MOST_RECORDS = 5000;
const LONGEST_WATCH_MILLIS = 60000;
// A socket that has been silent this long, after an answer that was drawn, has no more to say.
const SOCKET_QUIET_MILLIS = 150;
const LONGEST_REDRAW_MILLIS = 800;
const NEXT_TURN_MILLIS = 100;
const LOOP_SLACK_MILLIS = 15;
const PRESSES = ["pointerdown", "mousedown", "pointerup", "mouseup", "click", "auxclick", "dblclick", "contextmenu"];
const KEYS = ["keydown", "keypress", "beforeinput", "keyup"];
const OTHER_INPUT = ["input", "change", "submit", "wheel", "drop", "dragend"];
// The pointer's arrival and the focus come with every click, and restyling for them is no effect.
const INCIDENTAL = ["focus", "blur", "focusin", "focusout", "mouseover", "mouseout", "mousemove", "pointerover"];
const PAGE_EVENTS = ["toggle", "play", "pause", "fullscreenchange"];

function caret() {
  const { selectionStart, selectionEnd } = focused() ?? {};
  const { anchorOffset, focusOffset, type } = getSelection() ?? {};
  return [selectionStart, selectionEnd, anchorOffset, focusOffset, type].join();
}

const pointOf = ({ clientX, clientY }) => `${clientX},${clientY}`;

const isChosen = (target) =>
  aria(target, "Selected") === "true" ||
  (aria(target, "Current") ?? "false") !== "false" ||
  (roleOf(target).endsWith("radio") && checkedState(target) === "true");

export class Watch {
  /**
   * With the `guard` "pointer" or "text", such input is stopped if it is about to land anywhere but on `target`.
   * With "keys", this frame takes no text at all.
   */
  constructor({ target, guard, action, pasted = null }) {
    Object.assign(clipboard, { text: pasted, copied: null });
    Object.assign(this, {
      answers: [],
      redraws: [],
      inputAt: performance.now(),
      modals: new Set(openModals()),
      pastes: false,
    });
    this.armedAt = this.inputAt;
    this.wasChosen = Boolean(target) && isChosen(target);
    Object.assign(this, { target, guard, action, records: [], incidental: [], evidence: new Set(), invalid: [] });
    Object.assign(this, { dispatching: [], fields: new Set(), missed: false, pressed: false, looks: 0, seen: 0 });
    this.idle = new WeakSet();
    const pressed = action === "press" ? (target ?? focused()) : action === "click" ? target : null;
    this.submitter = pressed && !isPage(pressed) ? submitterOf(pressed) : null;
    this.form = null;
    // The mutations before the click answer the press, or the focus that left a field.
    this.recordsBeforeClick = 0;
    this.press = action === "click" && target ? new Press(target) : null;
    this.animations = new Set(allAnimations());
    this.around = target && action !== "fill" && action !== "type" ? surroundings(target) : new Map();
    this.wasDisabled = Boolean(target) && isDisabled(target);
    this.wasChecked = target instanceof HTMLInputElement && target.type === "checkbox" ? checkedState(target) : null;
    this.tip = action === "hover" ? withGenerated(target, "") : null;
    this.caret = caret();
    this.focus = focused();
    this.address = location.href;
    this.offsets = new Map([[document, `${scrollX},${scrollY}`]]);
    nearest(target, (node) => void this.offsets.set(node, `${node.scrollLeft},${node.scrollTop}`));
    this.stopper = new AbortController();
    this.callOffExpiry = later(LONGEST_WATCH_MILLIS, () => this.end());
    const roots = knownRoots();
    this.roots = new Set(roots);
    roots.forEach(observeRoot);
    this.listen([window], [...PRESSES, ...KEYS, ...OTHER_INPUT, ...INCIDENTAL], this.onInput);
    this.listen([window], ["copy", "cut"], (event) => hearCopy(event, this.stopper.signal));
    // These events do not leave a shadow root.
    this.listen(roots, [...PAGE_EVENTS, "scroll", "invalid", "reset"], this.onEffect);
    this.listen(roots, ["submit"], (event) => {
      if (!isBackground(ask("cause"))) this.form = event.target;
    });
    this.listen(window.navigation ? [navigation] : [], ["currententrychange"], () => {
      if (isBackground(ask("cause"))) this.address = location.href;
      stir();
    });
    changes.claim = (records, cause) => this.claim(records, cause);
    ask("begin");
  }

  listen(sources, types, handler) {
    for (const source of sources) {
      for (const type of types) {
        const options = { capture: true, passive: type === "wheel", signal: this.stopper.signal };
        source.addEventListener(type, (event) => event.isTrusted && handler.call(this, event), options);
      }
    }
  }

  end() {
    this.callOffExpiry();
    clipboard.text = null;
    this.stopper.abort();
    changes.claim = null;
    ask("end");
  }

  strays(event) {
    if (event.key === "Unidentified") return false;
    if (this.guard === "keys") return KEYS.includes(event.type) && event.type !== "keyup";
    if (this.guard === "text") return KEYS.includes(event.type) && event.type !== "keyup" && !hasFocus(this.target);
    if (this.guard !== "pointer" || !PRESSES.includes(event.type)) return false;
    if (this.pressed) return this.missed;
    this.pressed = true;
    return reach(this.target, elementAt(event.clientX, event.clientY)) === null;
  }

  /** Between the press and the release. */
  stopClick() {
    Object.assign(this, { guard: "pointer", pressed: true, missed: true });
  }

  onInput(event) {
    if (this.strays(event)) {
      this.missed = true;
      event.preventDefault();
      return event.stopImmediatePropagation();
    }
    if (isBackground(ask("cause"))) return;
    if (!INCIDENTAL.includes(event.type)) this.inputAt = performance.now();
    this.dispatching = [...this.dispatching.filter((one) => one.eventPhase), event];
    if (event.type === "beforeinput") this.fields.add(focused());
    if (event.type === "beforeinput" && this.concealsAs) conceal(focused(), this.concealsAs);
    if (event.type === "beforeinput" && this.pastes && event.data) this.offerAsPaste(event);
    if (event.type === "input") this.evidence.add("value");
    if (event.type === "focusin") this.focusMoved = true;
    if (event.type === "click") this.recordsBeforeClick ||= this.records.length;
    if (event.type === "click") this.clickedAt = pointOf(event);
    // A person's pointer goes on after a click, and what it reveals on its way is not the click's effect.
    if (event.type === "mousemove" && this.clickedAt && pointOf(event) !== this.clickedAt) this.around.clear();
    this.press?.hear(event);
    stir();
  }

  /** Just before the text goes in, as with a real paste. A field that only forbids pastes still gets the text. */
  offerAsPaste(event) {
    const field = focused();
    const [value, changed] = [field.value, new MutationObserver(() => {})];
    const [firstWord] = event.data.split(/[\s,;]/);
    this.pastes = false;
    changed.observe(document, { subtree: true, childList: true, characterData: true });
    const prevented = clipboardEvent("paste", event.data) !== null;
    const shown = changed.takeRecords().some((record) => textOf(record.target).includes(firstWord));
    changed.disconnect();
    if (prevented && (shown || field.value !== value || focused() !== field)) event.preventDefault();
  }

  onEffect(event) {
    const { type, target } = event;
    // These arrive in a task of their own, so only their timing ties them to the action.
    if (this.looks > 1 && !this.owed) return;
    if (type === "invalid")
      this.invalid.push(clip(`${nameOf(target, roleOf(target))}: ${target.validationMessage}`, 200));
    else if (type === "reset") this.evidence.add("value");
    else if (type !== "scroll") this.evidence.add("page");
    else {
      const offset = target === document ? `${scrollX},${scrollY}` : `${target.scrollLeft},${target.scrollTop}`;
      if (this.offsets.get(target) !== offset && !ask("report")?.drifts) this.evidence.add("scroll");
    }
    stir();
  }

  claim(records, cause) {
    const event = this.dispatching.findLast((one) => one.eventPhase);
    const certain = cause === "own" || (event && !isBackground(cause));
    const work = cause === "background" ? null : ask("report");
    const answers = typeof work?.socket?.silence === "number";
    const nextTurn = cause === "loop" && performance.now() - this.inputAt < 2 * work?.loopMillis + NEXT_TURN_MILLIS;
    const doubtful = !LATE && cause === "unknown" && document.readyState !== "loading";
    const arrives = event && INCIDENTAL.includes(event.type) && this.action !== "hover";
    const presses = event?.type === "mousedown" || event?.type === "pointerdown";
    return records.filter((record) => {
      const holder = holderOf(record);
      // Pages note on their root that a mouse is in use.
      const notes = presses && (holder === document.body || holder === document.documentElement);
      const list = arrives || notes ? this.incidental : this.records;
      const own = certain || (doubtful && !isRestless(holder));
      if (!own && holder) this.idle.add(holder);
      if (own && list.length < MOST_RECORDS) list.push(record);
      if (own) this.seen++;
      if (own && answers && this.answers.length < MOST_RECORDS) this.answers.push(record);
      if (nextTurn && holder && this.redraws.length < MOST_RECORDS) this.redraws.push(record);
      return !own;
    });
  }

  /** Some pages draw from a loop of their own. What was at rest, changed in its next turn, and came to rest again is the action's. */
  creditRedraws() {
    const isAnswer = ({ count, from, to } = {}) =>
      count <= 2 && from >= this.armedAt && to < this.inputAt + LONGEST_REDRAW_MILLIS;
    const once = this.redraws.filter((record) => isAnswer(burstOf(holderOf(record))));
    for (const record of once) forgive(holderOf(record));
    return contentChanged(once, this.target) || attributesChanged(once, this.target);
  }

  /** A hint that came as the focus left a field is the answer only if the click brought nothing else. */
  feedback(sent) {
    const sinceClick = this.records.slice(this.recordsBeforeClick);
    const hasChanged = contentChanged(sinceClick, this.target);
    const field = this.submitter?.kind === "field" ? this.target : null;
    const isAsBefore = !hasChanged && !this.evidence.has("value");
    return feedback(
      sent || hasChanged ? sinceClick : this.records,
      this.form ?? field,
      this.form ?? this.target,
      isAsBefore,
    );
  }

  /** A server may acknowledge a message long before it answers. */
  awaitsSocket({ socket }) {
    if (!socket) return false;
    this.socketDrew ||= socket.drew || contentChanged(this.answers, this.target);
    return !this.socketDrew || socket.silence < SOCKET_QUIET_MILLIS;
  }

  surroundingsChanged() {
    if (this.tip !== null && withGenerated(this.target, "") !== this.tip) return true;
    const byItself = (node) => this.idle.has(node) || animationsOf(node).some((one) => this.animations.has(one));
    return [...this.around].some(
      ([element, painted]) => isConnected(element) && isPainted(element) !== painted && !nearest(element, byItself),
    );
  }

  /** A component that comes to life in place makes no mutation. */
  rootAppeared() {
    ask("nodes");
    return showsNewRoot(
      knownRoots().filter((root) => !this.roots.has(root)),
      this.records,
    );
  }

  focusChanged() {
    const now = focused();
    // The caret moves with every edit, so it counts only alone.
    if (this.action === "press" && (now !== this.focus || (!this.evidence.size && caret() !== this.caret))) return true;
    // A click into a text box is there to put the caret.
    const entered =
      this.action === "click" && now && takesText(now) && (now !== this.focus || roleOf(now) === "textbox");
    if (entered && (holds(this.target, now) || holds(faceOf(now), this.target) || this.focusMoved)) return true;
    if (!this.focusMoved || !now || now === this.focus || now === document.body) return false;
    const { target } = this;
    if (!target) return false;
    return !(holds(now, target) || holds(target, now) || labelsOf(now).some((label) => holds(label, target)));
  }

  /** The input's own handlers made the change, and nothing on the page waits for a frame to go on. */
  isPlainlyDone() {
    if (this.looks > 1 || this.action === "scroll" || ask("report")?.awaitsPaint !== false) return false;
    const scrolled = this.offsets.get(document) !== `${scrollX},${scrollY}`;
    return !scrolled && (this.evidence.has("value") || contentChanged(this.records, this.target));
  }

  /** The first look lets the input's own tasks run. A later one waits up to `millis` for news. */
  async look(millis) {
    const seen = this.seen;
    if (this.looks++ > 0) await nextChange(millis);
    const answered = ask("report")?.answered;
    if (this.looks === 1 || !millis) await pause(0);
    if (millis && !this.isPlainlyDone()) await nextPaint();
    const stirred = this.looks > 1 && this.seen !== seen;
    ask("sent");
    const work = ask("report") ?? { soon: 0, later: 0, requests: 0, own: [], background: [] };
    const { evidence, target, records } = this;
    this.owed = work.soon + work.requests > 0;
    if (work.valued) evidence.add("value");
    // A checkbox that the page has put back is as it was.
    if (this.wasChecked && isConnected(target) && checkedState(target) === this.wasChecked) evidence.delete("value");
    if (work.printed) evidence.add("print");
    if (clipboard.copied !== null) evidence.add("clipboard");
    if (work.own.length) evidence.add("request");
    if (location.href !== this.address && (this.looks === 1 || target || window === top)) evidence.add("navigation");
    if (!evidence.has("page") && (work.drew || contentChanged([...records, ...this.incidental], target)))
      evidence.add("page");
    if (!evidence.has("page") && work.attached && this.rootAppeared()) evidence.add("page");
    // A pressed look passes, so these are judged afresh each time.
    const passing = [];
    if (!evidence.has("page") && (attributesChanged(records, target) || this.surroundingsChanged()))
      passing.push("page");
    if (this.focusChanged()) passing.push("focus");
    const locked = target && isConnected(target) && !this.wasDisabled && isDisabled(target);
    const loopIsDue = work.loopMillis > 0 && performance.now() < this.inputAt + work.loopMillis + LOOP_SLACK_MILLIS;
    const awaitsSocket = this.awaitsSocket(work);
    return {
      evidence: [...evidence, ...passing],
      missed: this.missed,
      lost: Boolean(this.press?.isLost),
      submitted: this.form !== null,
      // An answer that came during this frame may not be drawn, nor its errors thrown, until the next.
      busy:
        work.soon > 0 ||
        stirred ||
        work.answered !== answered ||
        loopIsDue ||
        awaitsSocket ||
        isRevealing(this.animations, target),
      timers: work.soon + work.later,
      requests: work.requests,
      spinner: showsSpinner(records, this.modals),
      unanswered: awaitsSocket && !this.socketDrew && work.socket.silence !== null,
      redrawn: this.redraws.length > 0,
      needless: this.action === "click" && (this.wasChosen || (target && takesText(focused()) && hasFocus(target))),
      copied: clipboard.copied,
      locked: Boolean(locked),
      own: work.own,
      background: work.background,
      invalid: this.invalid.slice(0, 10),
    };
  }
}
