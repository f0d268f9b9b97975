// The probe runs in the page's own world before the page's scripts, and notes what the library's private world cannot see.
// This is its entry: it loads the other modules, and answers the library's questions in JSON.
import { beginScript, endScript } from "./activations.js";
import { emptyTable, hub, listen, now, tellLibrary } from "./builtins.js";
import { hasObservers, isScrollingByItself, watchDrawing } from "./silent_effects.js";
import { LOOP, loopMillis, trace, tracedCause } from "./causality.js";
import { sendNewNodes } from "./nodes.js";
import { holdRequests, releaseRequests } from "./permissions.js";
import "./clipboard.js";
import "./components.js";
import "./file_picker.js";
import "./requests.js";

/** @type {Record<string, () => string | void>} */
const answers = {
  nodes: sendNewNodes,
  beginScript,
  endScript,
  holdRequests,
  releaseRequests,
  /** An action's input is about to be sent. */
  begin() {
    trace.action = {
      isSendingInput: true,
      unknownCause: {},
      pending: emptyTable(),
      answered: 0,
      ownUrls: "",
      backgroundUrls: "",
      urlCount: 0,
      socketHeardAt: 0,
      drewAt: 0,
    };
    watchDrawing(true);
  },
  /** Its input has been sent. */
  sent() {
    if (trace.action) trace.action.isSendingInput = false;
  },
  end() {
    trace.action = null;
    watchDrawing(false);
  },
  /** What caused the code that is running. */
  cause() {
    const cause = tracedCause();
    if (!cause || cause === trace.action?.unknownCause) return '"unknown"';
    if (cause === trace.action) return '"own"';
    return cause === LOOP ? '"loop"' : '"background"';
  },
  /** What the action has done, and what is pending. Written by hand, as the page may give objects a `toJSON`. */
  report() {
    const { action } = trace;
    if (!action) return "null";
    const { pending, drewAt, socketHeardAt } = action;
    const count = { soon: 0, later: 0, requests: 0 };
    let timerMillis = 0;
    for (const key in pending) {
      const { kind, until } = pending[key];
      const left = until - now();
      if (left > 0) count[kind]++;
      if (kind !== "requests" && left > timerMillis) timerMillis = left;
    }
    const silence = socketHeardAt ? now() - socketHeardAt : null;
    const socket = `{"silence":${silence},"drew":${socketHeardAt > 0 && drewAt > socketHeardAt}}`;
    const awaitsPaint =
      LATE || hasObservers() || action.scrolled || action.handedOn || count.soon > 0 || loopMillis() !== null;
    return `{
      "soon": ${count.soon},
      "timerMillis": ${timerMillis},
      "requests": ${count.requests},
      "answered": ${action.answered},
      "valued": ${!!action.setValue},
      "drew": ${!!drewAt},
      "attached": ${!!action.attachedShadow},
      "printed": ${!!action.printed},
      "awaitsPaint": ${awaitsPaint},
      "loopMillis": ${loopMillis()},
      "socket": ${action.sentOnSocket ? socket : null},
      "drifts": ${!action.scrolled && isScrollingByItself()},
      "own": [${action.ownUrls}],
      "background": [${action.backgroundUrls}]
    }`;
  },
};

listen(hub, `${CHANNEL}:ask`, (event) => {
  const answer = answers[event.detail]();
  if (answer) tellLibrary("answer", answer);
});
