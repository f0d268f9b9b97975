// One list of all that happened, and where each moment lies in a video.
import { data } from "./elements.js";
import { consoleWords, requestWords, stepWords } from "./words.js";

export const origin = data.pages[0]?.url.match(/^https?:\/\/[^/]+/)?.[0];

/** Each of a call's several actions is an entry of its own. */
function entriesOf(step) {
  const { parts = [{}], remark } = data.courses[step.event_id] ?? {};
  const lane = step.actor === "person" ? "Person" : "Agent";
  const isSplit = step.details.steps && data.courses[step.event_id];
  const entries = parts.map((part, index) => {
    const targetOf = ({ ref }) =>
      part.target ?? data.targetsByTime.findLast((target) => target.ref === ref && target.at <= step.at);
    const facts = { evidence: part.evidence, millis: part.millis };
    const own = isSplit
      ? { ...step, outcome: part.outcome, details: { ...step.details.steps[index], ...facts } }
      : step;
    const at = part.began ?? step.at - (step.details.millis ?? 0) / 1000;
    const end = isSplit ? at + (part.millis ?? 0) / 1000 : step.at;
    const words = stepWords(own, data.verdicts[own.outcome], targetOf);
    return { ...part, kind: "Steps", lane, at, end, ...words, remark: part.remark || (!isSplit && remark) || "" };
  });
  const untried = isSplit ? step.details.steps.length - parts.length : 0;
  if (untried > 0)
    entries.at(-1).remark += ` ${untried} more ${untried > 1 ? "steps" : "step"} of this call did not run.`;
  return entries;
}

export const entries = [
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
].sort((one, other) => one.at - other.at);
export const steps = entries.filter((entry) => entry.kind === "Steps");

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
export const share = (seconds) => `${(100 * seconds) / length}%`;

export function clock(seconds, digits = 1) {
  const rounded = Number(seconds.toFixed(digits));
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(digits).padStart(digits ? 3 + digits : 2, "0")}`;
}
