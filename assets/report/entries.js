// Merges steps, requests and console lines into one list by time, and finds where each moment lies in a video.
import { data } from "./elements.js";
import { consoleWords, requestWords, stepWords } from "./words.js";
/** @import { Details, Entry, Part, Step, Stretch } from "./types.js" */

export const origin = data.pages[0]?.url.match(/^https?:\/\/[^/]+/)?.[0];

/** Each action of a call that had several is an entry of its own. @param {Step} step */
function entriesOf(step) {
  const course = data.courses[step.event_id];
  const { parts = [/** @type {Part} */ ({})], remark } = course ?? {};
  const lane = step.actor === "person" ? "Person" : "Agent";
  const actions = course && step.details.steps;
  const entries = parts.map((part, index) => {
    const { evidence, millis } = part;
    /** @param {Details} action */
    const targetOf = ({ ref }) =>
      part.target ?? data.targetsByTime.findLast((target) => target.ref === ref && target.at <= step.at);
    const outcome = /** @type {string} */ (part.outcome);
    const own = actions ? { ...step, outcome, details: { ...actions[index], evidence, millis } } : step;
    const at = part.began ?? step.at - (step.details.millis ?? 0) / 1000;
    const end = actions ? at + (millis ?? 0) / 1000 : step.at;
    const words = stepWords(own, data.verdicts[own.outcome], targetOf);
    return { ...part, kind: "Steps", lane, at, end, ...words, remark: part.remark || (!actions && remark) || "" };
  });
  const untried = actions ? actions.length - parts.length : 0;
  if (untried > 0) {
    entries[parts.length - 1].remark += ` ${untried} more ${untried > 1 ? "steps" : "step"} of this call did not run.`;
  }
  return entries;
}

export const entries = /** @type {Entry[]} */ ([
  ...data.steps.flatMap(entriesOf),
  ...data.requests.map((request) => {
    const end = request.at + (request.type === "websocket" ? 0 : (request.millis ?? 0) / 1000);
    return { kind: "Requests", lane: "Requests", at: request.at, end, request, ...requestWords(request, origin) };
  }),
  ...data.console.map((line) => ({
    kind: "Console",
    lane: "Console",
    at: line.at,
    end: line.at,
    ...consoleWords(line),
  })),
]).sort((one, other) => one.at - other.at);
export const steps = entries.filter((entry) => entry.kind === "Steps");

/** @type {Stretch[]} */
export const stretches = data.videos.flatMap(({ file, spans, seconds }) =>
  spans
    .map(([at, second], index) => ({
      file,
      at,
      second,
      end: at + Math.min(seconds, spans[index + 1]?.[1] ?? seconds) - second,
    }))
    .filter(({ at, end }) => end > at),
);

const moments = [...entries, ...stretches];
export const began = moments.length ? Math.min(...moments.map(({ at }) => at)) : Date.now() / 1000;
export const length = Math.max(0.1, ...moments.map(({ end }) => end - began));
/** As a percentage of the session's length. @param {number} seconds */
export const share = (seconds) => `${(100 * seconds) / length}%`;

/** As `m:ss`, with that many digits after the point. @param {number} seconds */
export function clock(seconds, digits = 1) {
  const rounded = Number(seconds.toFixed(digits));
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(digits).padStart(digits ? 3 + digits : 2, "0")}`;
}
