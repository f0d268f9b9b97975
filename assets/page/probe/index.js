// The probe runs in the page's own world before its scripts, and notes what a private world cannot see.
// This module answers the private world's questions, in JSON.
import { beginScript, endScript } from "./activations.js";
import { hub, listen, now, quote, tell } from "./builtins.js";
import { drifts, hasObservers, watchDrawing } from "./silent_effects.js";
import { LOOP, loopMillis, trace, traced } from "./causality.js";
import { handOver } from "./nodes.js";
import { holdRequests, releaseRequests } from "./permissions.js";
import "./clipboard.js";
import "./components.js";
import "./file_picker.js";
import "./requests.js";
/* global CHANNEL, LATE */

const answers = {
  nodes: handOver,
  beginScript,
  endScript,
  holdRequests,
  releaseRequests,
  begin() {
    trace.action = {
      sending: true,
      unknown: {},
      owed: { __proto__: null },
      own: "",
      background: "",
      urlCount: 0,
      answered: 0,
    };
    watchDrawing(true);
  },
  sent() {
    if (trace.action) trace.action.sending = false;
  },
  end() {
    trace.action = null;
    watchDrawing(false);
  },
  cause() {
    const [line, { action }] = [traced(), trace];
    if (!line || line === action?.unknown) return quote("unknown");
    return quote(line === action ? "own" : line === LOOP ? "loop" : "background");
  },
  report() {
    const { action } = trace;
    if (!action) return "null";
    const count = { soon: 0, later: 0, requests: 0 };
    for (const key in action.owed) if (action.owed[key].until > now()) count[action.owed[key].kind]++;
    const { drewAt, socketHeardAt } = action;
    const socket = `{"silence":${socketHeardAt ? now() - socketHeardAt : null},"drew":${drewAt > socketHeardAt}}`;
    const awaitsPaint =
      LATE || hasObservers() || action.scrolled || action.posted || count.soon > 0 || loopMillis() !== null;
    return `{"soon":${count.soon},"later":${count.later},"requests":${count.requests},"valued":${!!action.valued},
      "drew":${!!drewAt},"attached":${!!action.attached},"printed":${!!action.printed},"answered":${action.answered},
      "awaitsPaint":${!!awaitsPaint},"loopMillis":${loopMillis()},"socket":${action.socketSent ? socket : null},
      "drifts":${!action.scrolled && drifts()},"own":[${action.own}],"background":[${action.background}]}`;
  },
};

listen(hub, `${CHANNEL}:ask`, (event) => {
  const answer = answers[event.detail]();
  if (answer) tell("answer", answer);
});
