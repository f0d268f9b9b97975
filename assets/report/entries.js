// Merges steps, requests and console lines into one list by time, and ties the latter to their steps.
import { data } from "./elements.js";
import { INSTANT, steps } from "./steps.js";
import { consoleWords, requestWords } from "./words.js";
/** @import { Entry, Stretch } from "./types.js" */

const NOUNS = { Steps: "step", Requests: "request", Console: "line" };
const origin = data.pages[0]?.url.match(/^https?:\/\/[^/]+/)?.[0];

/** The steps that may have changed the page. */
export const acting = steps.filter((step) => step.acts);

/** How many of these entries, which are in order, began no later than that. @param {Entry[]} list @param {number} at */
export function countUntil(list, at) {
  let [low, high] = [0, list.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (list[middle].at <= at) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The action that was under way. @param {number} at */
function stepDuring(at) {
  const step = acting[countUntil(acting, at) - 1];
  return step && at <= step.end + INSTANT ? step : undefined;
}

function requestEntries() {
  const makers = new Map(steps.flatMap((step) => (step.requests ?? []).map((id) => [id, step])));
  return data.requests.map((request) => {
    const maker = makers.get(request.id);
    const at = Math.max(request.at, maker?.at ?? 0);
    const end = at + (request.type === "websocket" ? 0 : (request.millis ?? 0) / 1000);
    const facts = { kind: "Requests", lane: "Requests", count: 1, at, end, request, step: maker ?? stepDuring(at) };
    const entry = /** @type {Entry} */ ({ ...facts, ...requestWords(request, origin) });
    if (maker) maker.made = [...(maker.made ?? []), entry];
    return entry;
  });
}

/** Repeats of a line are one entry, unless a step began between them. */
function consoleEntries() {
  /** @type {Entry[]} */
  const lines = [];
  for (const line of data.console) {
    const [words, last, { at, level }] = [consoleWords(line), lines.at(-1), line];
    const isRepeat = last?.what === words.what && last.verdict === words.verdict;
    if (isRepeat && countUntil(acting, last.at) === countUntil(acting, at)) last.count += 1;
    else
      lines.push({
        kind: "Console",
        lane: "Console",
        number: 0,
        count: 1,
        at,
        end: at,
        level,
        step: stepDuring(at),
        ...words,
      });
  }
  return lines;
}

export const entries = [...steps, ...requestEntries(), ...consoleEntries()].sort((one, other) => one.at - other.at);

const numbers = { Steps: data.totals.steps - data.steps.length, Requests: 0, Console: 0 };
for (const entry of entries) entry.number = ++numbers[entry.kind];

/** As in "step 3". @param {Entry} entry */
export const nameOf = (entry) => `${NOUNS[entry.kind]} ${entry.number}`;
/** @param {Entry} entry */
export const linkTo = (entry) => `#${NOUNS[entry.kind]}-${entry.number}`;
/** @param {Entry} entry */
export const failedRequestsOf = (entry) => (entry.made ?? []).filter(({ tone }) => tone === "bad");
/** @param {Entry} entry */
export const isProblem = (entry) => ["bad", "attention"].includes(entry.tone) || failedRequestsOf(entry).length > 0;
/** How many things these entries stand for. @param {Entry[]} list */
export const total = (list) => list.reduce((sum, { count }) => sum + count, 0);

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
