// Says in one sentence how the session ended, and chooses the entry on which the report opens.
import { data, make } from "./elements.js";
import { entries, linkTo, nameOf } from "./entries.js";
import { steps } from "./steps.js";
import { counted } from "./words.js";
/** @import { Entry } from "./types.js" */

/** @typedef {{ words: (Node | string)[], tone: string, entry?: Entry }} Ending */

const LEADS = {
  closed: "The session ended",
  open: "The session was still open",
  interrupted: "The session was interrupted",
};
/** What a last action is called, by its verdict. @type {Record<string, string>} */
const LOOSE_ENDS = {
  no_effect: "an action with no effect",
  refused: "a refusal",
  stopped: "a stop",
  waiting: "a wait for the person",
};

/** @param {Entry} entry */
const link = (entry) => Object.assign(make("a", "", nameOf(entry)), { href: linkTo(entry) });
/** @param {Entry} step */
const place = (step) => [
  " at ",
  link(step),
  `, ${step.endsRun ? `where t${step.what.slice(1).replace(/^nd of (.*)/, "he run of $1 ended")}` : step.what}`,
];

/** The first sentence of its cause, as the end of another sentence. @param {Entry} step */
function because({ cause, made }) {
  const request = made?.find(({ tone }) => tone === "bad");
  const first = (cause ?? "").split(/(?<=\.) /)[0].replace(/\.$/, "");
  const words = first.replace(/^[A-Z](?![A-Z])(?!orizon)/, (letter) => letter.toLowerCase());
  return `${words && `: ${words}`}${request ? ` (${request.what}: ${request.verdict})` : ""}.`;
}

/** @param {Entry} failure @param {Entry[]} later The actions after it. @param {string} which @param {string} on @returns {Ending} */
function afterFailure(failure, later, which, on) {
  if (!later.length)
    return { words: [` ${on} ${which}`, ...place(failure), because(failure)], tone: "bad", entry: failure };
  const retry = later.find(({ what, judged }) => what === failure.what && (judged === "verified" || judged === "done"));
  const rest = retry ? [", and the same action worked at ", link(retry), "."] : [because(failure)];
  const words = [` ${counted(later.length, "action")} after ${which}`, ...place(failure), ...rest];
  return { words, tone: retry ? "attention" : "bad", entry: failure };
}

/** @param {Entry[]} actions @returns {Ending} */
function withNoFailure(actions) {
  if (data.earlier.failed) {
    return {
      words: [` long after ${counted(data.earlier.failed, "failure")}, which only audit.ndjson holds.`],
      tone: "attention",
    };
  }
  const broken = entries.filter(({ kind, tone }) => kind === "Requests" && tone === "bad");
  const request = broken.findLast((one) => one.step?.made?.includes(one));
  if (request?.step) {
    const words = [
      " with no failed step, but ",
      link(request.step),
      ` made a request that failed (${request.what}: ${request.verdict}).`,
    ];
    return { words, tone: "attention", entry: request.step };
  }
  if (!actions.length) return { words: [" with no action taken."], tone: "plain" };
  const doubts = Object.entries({ no_effect: "had no effect", refused: "met a refusal" }).flatMap(
    ([verdict, words]) => {
      const count = actions.filter(({ judged }) => judged === verdict).length + (data.earlier[verdict] ?? 0);
      return count ? [`${counted(count, "action")} ${words}`] : [];
    },
  );
  if (broken.length) doubts.push(`${counted(broken.length, "request")} failed`);
  const but = doubts.length ? `, though ${new Intl.ListFormat("en").format(doubts)}` : "";
  return { words: [` with no failed step${but}.`], tone: doubts.length || data.state !== "closed" ? "plain" : "good" };
}

/** @returns {Ending} */
function course() {
  const own = steps.filter((step) => !step.isEcho);
  const failures = own.filter(({ judged }) => judged === "failed");
  const failure = failures.at(-1);
  const count = failures.length + (data.earlier.failed ?? 0);
  const which = count > 1 ? `the last of ${counted(count, "failure")},` : "a failure";
  const on = data.state === "closed" ? "on" : "after";
  const actions = own.filter(({ isAction }) => isAction);
  const last = own.findLast(
    ({ isAction, endsRun, tool, judged }) =>
      isAction || tool === "handoff" || judged === "failed" || (endsRun && judged !== "done"),
  );
  const looseEnd = LOOSE_ENDS[last?.judged ?? ""];
  if (last && looseEnd) {
    const rest = failure
      ? [`, following ${which} at `, link(failure), "."]
      : [last.judged === "no_effect" ? "." : because(last)];
    const tone = failure ? "bad" : last.tone;
    return { words: [` ${on} ${looseEnd}`, ...place(last), ...rest], tone, entry: failure ?? last };
  }
  if (!failure) return withNoFailure(actions);
  return afterFailure(
    failure,
    actions.filter(({ number }) => number > failure.number),
    which,
    on,
  );
}

const { words, tone, entry } = course();
/** @type {Ending} */
export const ending = {
  words: [LEADS[data.state], ...words],
  tone: data.state === "interrupted" && tone !== "bad" ? "attention" : tone,
  entry: entry ?? steps.findLast(({ acts }) => acts) ?? entries[0],
};
