// Watches one action in one frame: what did it do, and is that over? horizon/_page/watch.py adds up the frames.
import { drawnChoiceOf } from "../widgets/drawn_choices.js";
import {
  animationsOf,
  focused,
  holds,
  isAriaSet,
  isAriaTrue,
  isConnected,
  isPage,
  isPainted,
  knownRoots,
  nearest,
  pathToRoot,
} from "../dom/dom.js";
import { clip } from "../dom/text.js";
import { later, nextPaint, pause } from "../dom/timers.js";
import { changes, nextChange, observeRoot, wakeWaiters } from "./mutations.js";
import { clipboard, hearCopy, offerAsPaste } from "../input/clipboard.js";
import { conceal } from "../secrets/conceal.js";
import { takesText } from "../input/fields.js";
import { hasFocus } from "../input/typing.js";
import {
  allAnimations,
  attributesChanged,
  contentChanged,
  isRevealing,
  openModals,
  paintedAround,
  showsNewRoot,
  showsSpinner,
} from "./visible_changes.js";
import { feedback, submitterOf } from "./submission_feedback.js";
import { withGenerated } from "../dom/generated_content.js";
import { ask, isBackground } from "../dom/probe_channel.js";
import { labelsOf, nameOf } from "../aria/accessible_names.js";
import { checkedState, isDisabled, roleOf } from "../aria/roles.js";
import { ClaimedMutations } from "./claimed_mutations.js";
import { InputGuard, PRESS_EVENTS, TEXT_EVENTS } from "./input_guard.js";
import { LostClickDetector } from "./lost_clicks.js";
import { PaintCounter } from "./paint_counter.js";
import { faceOf } from "../widgets/widget_parts.js";
/** @import { Field } from "../input/fields.js" */
/** @import { GuardKind } from "./input_guard.js" */
/** @import { Cause } from "./mutations.js" */

/**
 * @typedef {object} WatchOptions
 * @property {string} action Such as "click" or "fill".
 * @property {Element | null} [element] The action's target, if it is in this frame.
 * @property {GuardKind} [guard]
 * @property {string | null} [pasted] The only text that the action may paste.
 */
/** @typedef {"page" | "value" | "navigation" | "request" | "scroll" | "focus" | "clipboard" | "print"} Evidence */
/**
 * What the probe has traced to the action.
 * @typedef {object} Report
 * @property {number} soon Its short timers that have yet to run.
 * @property {number} timerMillis How long it is until all its timers have surely run, or 0.
 * @property {number} requests Its requests that have no answer yet.
 * @property {string[]} own The addresses of its requests.
 * @property {string[]} background Those of the page's other requests.
 * @property {number} [answered] How many of its requests have an answer.
 * @property {boolean} [valued] A script set a field's value.
 * @property {boolean} [drew] A script drew something that makes no mutation, as on a canvas.
 * @property {boolean} [attached] A script attached a shadow root.
 * @property {boolean} [printed]
 * @property {boolean} [awaitsPaint] More may happen at the next paint.
 * @property {boolean} [drifts] The page scrolls by itself.
 * @property {number | null} [loopMillis] How long the page's own timer loops take to come round.
 * @property {{ silence: number | null, drew: boolean } | null} [socket] If it sent a message: the time since an answer.
 */

const LONGEST_WATCH_MILLIS = 60000;
// A socket that has been silent this long, after an answer that was drawn, has no more to say.
const SOCKET_QUIET_MILLIS = 150;
const LONGEST_REDRAW_MILLIS = 800;
const LOOP_SLACK_MILLIS = 15;
const INPUT_EVENTS = [
  ...PRESS_EVENTS,
  ...TEXT_EVENTS,
  "keyup",
  "input",
  "change",
  "submit",
  "wheel",
  "drop",
  "dragend",
];
// The pointer's arrival and the focus come with every click, so restyling for them is no effect of the click.
const INCIDENTAL_EVENTS = ["focus", "blur", "focusin", "focusout", "mouseover", "mouseout", "mousemove", "pointerover"];
const EFFECT_EVENTS = ["toggle", "play", "pause", "fullscreenchange", "scroll", "invalid", "reset"];

/** The state of the caret and the selection, as text to compare. */
function caret() {
  const { selectionStart, selectionEnd } = /** @type {Field | null} */ (focused()) ?? {};
  const { anchorOffset, focusOffset, type } = getSelection() ?? {};
  return [selectionStart, selectionEnd, anchorOffset, focusOffset, type].join();
}

/** Another frame could answer a message of this one. */
const isOnlyFrame = () => window === top && !window.length;

/** @param {MouseEvent} event */
const pointOf = ({ clientX, clientY }) => `${clientX},${clientY}`;

/** @param {Element | Document} node */
const scrollOffsetOf = (node) =>
  node instanceof Document ? `${scrollX},${scrollY}` : `${node.scrollLeft},${node.scrollTop}`;

/** @param {Element} target */
const isChosen = (target) =>
  isAriaTrue(target, "Selected") ||
  isAriaSet(target, "Current") ||
  (roleOf(target).endsWith("radio") && checkedState(target) === "true");

/** The element that the action presses, if any. @param {string} action @param {Element | null} target */
function pressedBy(action, target) {
  if (action === "press") return target ?? focused();
  return action === "click" ? target : null;
}

export class Watch {
  // How things stood before the action.
  armedAt = performance.now();
  oldModals = new Set(openModals());
  oldAnimations = new Set(allAnimations());
  oldRoots = new Set(knownRoots());
  oldCaret = caret();
  oldFocus = focused();
  oldAddress = location.href;
  /** @type {Map<Element | Document, string>} */
  oldOffsets = new Map([[document, scrollOffsetOf(document)]]);

  // The input.
  inputAt = this.armedAt;
  /** Those with an `eventPhase` are being handled now. @type {Event[]} */
  events = [];
  /** @type {Set<Field>} */
  typedInto = new Set();
  focusMoved = false;
  clickedAt = "";
  /** The mutations before the click answer the press, or the focus that left a field. */
  recordsBeforeClick = 0;
  /** For a secret: what a snapshot shows for each field that gets it. @type {string | undefined} */
  concealsAs;
  /** The text is first offered to the page as a paste. @type {boolean | undefined} */
  offersPaste;

  // The effects.
  mutations = new ClaimedMutations();
  /** @type {Set<Evidence>} */
  evidence = new Set();
  /** The browser's own complaints about fields. @type {string[]} */
  invalid = [];
  /** @type {Element | null} */
  submittedForm = null;
  socketDrew = false;
  /** At the last look all its work was traced and over, and only the paint of that was still to come. */
  isAllButDrawn = false;
  /** At the last look, the action had short timers or requests pending. */
  wasWorking = false;
  looks = 0;

  stopper = new AbortController();
  paints = new PaintCounter();

  /** @param {WatchOptions} options */
  constructor({ action, element: target = null, guard = null, pasted = null }) {
    this.action = action;
    this.target = target;
    /** It is verified by reading the field back. */
    this.writes = action === "fill" || action === "type";
    this.guard = new InputGuard(guard, target);
    const pressed = pressedBy(action, target);
    this.submitter = pressed && !isPage(pressed) ? submitterOf(pressed) : null;
    this.click = action === "click" && target ? new LostClickDetector(target) : null;
    this.wasChosen = target && (isChosen(target) || (action === "click" && drawnChoiceOf(target) === "selected"));
    this.wasDisabled = target && isDisabled(target);
    this.wasChecked = target instanceof HTMLInputElement && target.type === "checkbox" ? checkedState(target) : null;
    /** @type {Map<Element, boolean>} */
    this.wasPainted = target && !this.writes ? paintedAround(target) : new Map();
    this.oldTooltip = action === "hover" ? this.tooltip() : null;
    for (const node of pathToRoot(target)) this.oldOffsets.set(node, scrollOffsetOf(node));
    clipboard.text = pasted;
    clipboard.copied = null;
    this.cancelExpiry = later(LONGEST_WATCH_MILLIS, () => this.end());
    this.start();
  }

  start() {
    this.oldRoots.forEach(observeRoot);
    this.listen([window], [...INPUT_EVENTS, ...INCIDENTAL_EVENTS], this.onInput);
    this.listen([window], ["copy", "cut"], (event) => hearCopy(event, this.stopper.signal));
    // These events do not leave a shadow root.
    this.listen(this.oldRoots, EFFECT_EVENTS, this.onEffect);
    this.listen(this.oldRoots, ["submit"], (event) => {
      if (!isBackground(ask("cause"))) this.submittedForm = /** @type {Element} */ (event.target);
    });
    this.listen(window.navigation ? [navigation] : [], ["currententrychange"], () => {
      if (isBackground(ask("cause"))) this.oldAddress = location.href;
      wakeWaiters();
    });
    changes.claim = (records, cause) => this.claim(records, cause);
    ask("begin");
  }

  /**
   * Hears real events before the page does.
   * @param {Iterable<EventTarget>} sources @param {string[]} types @param {(event: Event) => void} handler
   */
  listen(sources, types, handler) {
    for (const source of sources) {
      for (const type of types) {
        const options = { capture: true, passive: type === "wheel", signal: this.stopper.signal };
        source.addEventListener(type, (event) => event.isTrusted && handler.call(this, event), options);
      }
    }
  }

  end() {
    this.cancelExpiry();
    clipboard.text = null;
    this.stopper.abort();
    this.paints.stop();
    changes.claim = null;
    ask("end");
  }

  /** @param {Event} event */
  onInput(event) {
    if (this.guard.stops(event) || isBackground(ask("cause"))) return;
    const { type } = event;
    const pointer = /** @type {PointerEvent} */ (event);
    if (!INCIDENTAL_EVENTS.includes(type)) {
      this.inputAt = performance.now();
      if (!this.writes) this.paints.restart();
    }
    this.events = [...this.events.filter((one) => one.eventPhase), event];
    if (type === "beforeinput") this.beforeText(/** @type {InputEvent} */ (event));
    if (type === "input") this.evidence.add("value");
    if (type === "focusin") this.focusMoved = true;
    if (type === "click") {
      this.recordsBeforeClick ||= this.mutations.own.length;
      this.clickedAt = pointOf(pointer);
    }
    // A person's pointer goes on after a click, and what it reveals on its way is not the click's effect.
    if (type === "mousemove" && this.clickedAt && pointOf(pointer) !== this.clickedAt) this.wasPainted.clear();
    this.click?.hear(pointer);
    wakeWaiters();
  }

  /** @param {InputEvent} event */
  beforeText(event) {
    const field = /** @type {Field} */ (focused());
    this.typedInto.add(field);
    if (this.concealsAs) conceal(field, this.concealsAs);
    if (this.offersPaste && event.data) {
      this.offersPaste = false;
      if (offerAsPaste(event.data)) event.preventDefault();
    }
  }

  /** @param {Event} event */
  onEffect(event) {
    // These arrive in a task of their own, so only their timing ties them to the action.
    if (this.looks > 1 && !this.wasWorking) return;
    const { type } = event;
    const target = /** @type {Field} */ (event.target);
    if (type === "invalid") {
      this.invalid.push(clip(`${nameOf(target)}: ${target.validationMessage}`, 200));
    } else if (type === "scroll") {
      if (this.oldOffsets.get(target) !== scrollOffsetOf(target) && !ask("report")?.drifts) this.evidence.add("scroll");
    } else {
      this.evidence.add(type === "reset" ? "value" : "page");
    }
    wakeWaiters();
  }

  /** @param {MutationRecord[]} records @param {Cause} cause */
  claim(records, cause) {
    const event = this.events.findLast((one) => one.eventPhase);
    const isIncidental = this.action !== "hover" && INCIDENTAL_EVENTS.includes(event?.type ?? "");
    const { inputAt, paints } = this;
    return this.mutations.claim(records, cause, { event, isIncidental, inputAt, isUndrawn: paints.isCounting });
  }

  /** Whether a timer loop of the page drew the action's effect. */
  creditRedraws() {
    const until = Math.max(this.inputAt, this.paints.lastAt) + LONGEST_REDRAW_MILLIS;
    const redraws = this.mutations.claimRedraws(this.armedAt, until);
    return contentChanged(redraws, this.target) || attributesChanged(redraws, this.target);
  }

  /** The page's answer to a submission. @param {boolean} sent The action made a request. */
  feedback(sent) {
    const sinceClick = this.mutations.own.slice(this.recordsBeforeClick);
    const hasChanged = contentChanged(sinceClick, this.target);
    // A hint that came as the focus left a field is the answer only if the click brought nothing else.
    const records = sent || hasChanged ? sinceClick : this.mutations.own;
    const field = this.submitter?.kind === "field" ? this.target : null;
    const isAsBefore = !hasChanged && !this.evidence.has("value");
    return feedback(records, this.submittedForm ?? field, this.submittedForm ?? this.target, isAsBefore);
  }

  /** A server may acknowledge a message long before it answers. @param {Report} report */
  awaitsSocket({ socket }) {
    if (!socket) return false;
    this.socketDrew ||= socket.drew || contentChanged(this.mutations.afterSocket, this.target);
    return !this.socketDrew || (socket.silence ?? 0) < SOCKET_QUIET_MILLIS;
  }

  /** The text that CSS adds to the target, as for a tooltip. */
  tooltip() {
    return withGenerated(/** @type {Element} */ (this.target), "");
  }

  /** Whether style sheets alone have shown or hidden something near the target. */
  surroundingsChanged() {
    if (this.oldTooltip !== null && this.tooltip() !== this.oldTooltip) return true;
    /** @param {Element} node */
    const changesAnyway = (node) =>
      this.mutations.changedByThemselves.has(node) || animationsOf(node).some((one) => this.oldAnimations.has(one));
    return [...this.wasPainted].some(
      ([element, painted]) =>
        isConnected(element) && isPainted(element) !== painted && !nearest(element, changesAnyway),
    );
  }

  /** A custom element that is upgraded in place gets a shadow root, which makes no mutation. */
  rootAppeared() {
    ask("nodes");
    const newRoots = /** @type {ShadowRoot[]} */ (knownRoots().filter((root) => !this.oldRoots.has(root)));
    return showsNewRoot(newRoots, this.mutations.own);
  }

  /** Whether the focus or the caret moved in a way that counts as an effect. */
  focusChanged() {
    const { action, target, focusMoved } = this;
    const now = focused();
    const isElsewhere = now !== this.oldFocus;
    // The caret moves with every edit, so it counts only if nothing else happened.
    if (action === "press" && (isElsewhere || (!this.evidence.size && caret() !== this.oldCaret))) return true;
    if (!now) return false;
    // The purpose of a click into a text box is to put the caret there.
    const isInTextBox = action === "click" && takesText(now) && (isElsewhere || roleOf(now) === "textbox");
    if (isInTextBox && (holds(target, now) || holds(faceOf(now), target) || focusMoved)) return true;
    if (!focusMoved || !isElsewhere || now === document.body || !target) return false;
    // Any click focuses what it lands on, so only a move to something else counts.
    return !(holds(now, target) || holds(target, now) || labelsOf(now).some((label) => holds(label, target)));
  }

  /** Whether the input's own handlers made the change, and nothing on the page waits for a paint to go on. */
  isPlainlyDone() {
    if (this.looks > 1 || this.action === "scroll" || ask("report")?.awaitsPaint !== false) return false;
    const scrolled = this.oldOffsets.get(document) !== scrollOffsetOf(document);
    const hasValue = this.action === "select" || this.evidence.has("value");
    return !scrolled && (hasValue || contentChanged(this.mutations.own, this.target));
  }

  /** All the evidence so far. @param {Report} report @returns {Evidence[]} */
  gatherEvidence(report) {
    const { evidence, target } = this;
    const records = this.mutations.own;
    if (report.valued) evidence.add("value");
    // A checkbox that the page has put back has not changed.
    if (target && this.wasChecked && isConnected(target) && checkedState(target) === this.wasChecked)
      evidence.delete("value");
    if (report.printed) evidence.add("print");
    if (clipboard.copied !== null) evidence.add("clipboard");
    if (report.own.length) evidence.add("request");
    if (location.href !== this.oldAddress && (this.looks === 1 || target || window === top)) evidence.add("navigation");
    const showsNews =
      evidence.has("page") ||
      report.drew ||
      contentChanged([...records, ...this.mutations.incidental], target) ||
      (report.attached && this.rootAppeared());
    if (showsNews) evidence.add("page");
    // These may be undone again, as a button's pressed style is, so each look judges them afresh.
    const found = [...evidence];
    if (!showsNews && (attributesChanged(records, target) || this.surroundingsChanged())) found.push("page");
    if (this.focusChanged()) found.push("focus");
    return found;
  }

  /**
   * How things stand. The first look lets the input's own tasks run. A later one waits up to `millis` for news.
   * @param {number} millis
   */
  async look(millis) {
    const { target } = this;
    const { count } = this.mutations;
    if (this.looks++ > 0 && !this.isAllButDrawn) await nextChange(millis);
    const answered = ask("report")?.answered;
    if (this.looks === 1 || !millis) await pause(0);
    if (millis && !this.isPlainlyDone()) await nextPaint();
    const isChanging = this.looks > 1 && this.mutations.count !== count;
    ask("sent");
    /** @type {Report} */
    const report = ask("report") ?? { soon: 0, timerMillis: 0, requests: 0, own: [], background: [] };
    this.wasWorking = report.soon + report.requests > 0;
    const evidence = this.gatherEvidence(report);
    const loopIsDue = report.loopMillis && performance.now() < this.inputAt + report.loopMillis + LOOP_SLACK_MILLIS;
    const awaitsSocket = this.awaitsSocket(report);
    // An answer that came during this look may not be drawn, nor its errors thrown, until the next paint.
    const wasJustAnswered = report.answered !== answered;
    const isTraced = report.awaitsPaint === false && !this.mutations.hasUntraced && !report.socket && isOnlyFrame();
    this.isAllButDrawn = (isChanging || wasJustAnswered) && isTraced && !this.wasWorking && evidence.includes("page");
    return {
      evidence,
      missed: this.guard.missed,
      lost: Boolean(this.click?.isLost),
      submitted: this.submittedForm !== null,
      busy:
        report.soon > 0 ||
        isChanging ||
        wasJustAnswered ||
        loopIsDue ||
        awaitsSocket ||
        isRevealing(this.oldAnimations, target),
      timer_millis: report.timerMillis,
      requests: report.requests,
      spinner: showsSpinner(this.mutations.own, this.oldModals),
      unanswered: awaitsSocket && !this.socketDrew && report.socket?.silence !== null,
      undrawn: this.paints.isCounting,
      redrawn: this.mutations.ofLoops.length > 0,
      needless:
        this.action === "click" &&
        (this.wasChosen || (hasFocus(target) && takesText(/** @type {Element} */ (focused())))),
      copied: clipboard.copied,
      locked: target !== null && isConnected(target) && !this.wasDisabled && isDisabled(target),
      own: report.own,
      background: report.background,
      invalid: this.invalid.slice(0, 10),
    };
  }
}
