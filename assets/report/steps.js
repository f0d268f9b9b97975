// Makes the list of steps from the audit: one for each action, in the order in which they took effect.
import { data } from "./elements.js";
import { counted, runName, sentence, stepWords } from "./words.js";
/** @import { Details, Entry, Part, Run, Step } from "./types.js" */

/** The audit keeps whole milliseconds, so times that are closer than this are the same. */
export const INSTANT = 0.002;
/** The tools that are aimed at the page, and what the person does there. */
const ACTIONS = new Set(
  "act navigate back forward reload evaluate dialog tabs close_tab resize emulate input certificate".split(" "),
);

/** Each action of a call that had several is an entry of its own. @param {Step} step */
function entriesOf(step) {
  const { parts = [/** @type {Part} */ ({})], details } = step;
  const tool = step.action.replace(/^browser_/, "");
  const actions = parts[0].outcome && parts[0].millis !== undefined && details.steps;
  const entries = parts.map((part, index) => {
    const { evidence, millis } = part;
    /** @param {Details} action */
    const targetOf = ({ ref }) =>
      part.target ?? data.targetsByTime.findLast((target) => target.ref === ref && target.at <= step.at);
    const outcome = (actions && part.outcome) || step.outcome;
    const own = actions ? { ...step, outcome, details: { ...actions[index], evidence, millis } } : step;
    const at = part.began ?? step.at - (details.millis ?? 0) / 1000;
    const isAsking = outcome === "pending" && ["handoff", "approval"].includes(tool);
    const judged = isAsking ? "waiting" : tool === "video_stopped" ? "stopped" : (data.verdicts[outcome] ?? "done");
    const isList = tool === "tabs" && (details.operation ?? "list") === "list";
    const isAction = (ACTIONS.has(tool) && !isList) || (tool === "create" && Boolean(part.after ?? details.url));
    return /** @type {Entry} */ ({
      ...part,
      ...stepWords(own, judged, targetOf),
      kind: "Steps",
      lane: step.actor === "person" ? "Person" : "Agent",
      at,
      end: Math.max(at, actions ? at + (millis ?? 0) / 1000 : step.at),
      count: 1,
      cause: part.cause ?? (actions ? "" : step.cause),
      actor: step.actor === "agent" ? step.name : sentence(step.actor),
      isInRun: Boolean(step.run),
      endsRun: tool === "flow_row",
      acts: isAction && judged !== "waiting" && judged !== "refused",
      ...{ tool, outcome, judged, isAction },
    });
  });
  const untried = actions ? actions.length - parts.length : 0;
  const last = entries[parts.length - 1];
  if (untried > 0) last.cause = `${last.cause} ${counted(untried, "more step")} of this call did not run.`.trim();
  // These end after the steps that they hold, and are listed there.
  if (last.endsRun || tool === "table") last.at = last.end;
  return entries;
}

/**
 * A script or a flow has a row where it began, and one where it ended. Neither has a picture of its own.
 * @param {Run} run @param {Step} call @param {Part & { at: number, outcome: string }} [ending]
 */
function entriesOfRun(run, call, ending) {
  /** @param {number} at @param {string} outcome */
  const rowAt = (at, outcome) =>
    entriesOf({ ...call, action: run.action, at, outcome, details: {}, parts: undefined })[0];
  const first = { ...rowAt(run.began, "ok"), what: `Run ${runName(run)}`, cause: "", judged: "done" };
  if (!ending || ending.outcome === "pending") return [first];
  const last = rowAt(ending.at, ending.outcome);
  const [, place, cause] = /** @type {string[]} */ (/^(?:((?:Line|Step) \d+): )?(.*)/s.exec(ending.cause ?? ""));
  const how = last.judged === "done" ? "finished" : `stopped${place ? ` at its ${place.toLowerCase()}` : ""}`;
  return [first, { ...last, what: `T${runName(run).slice(1)} ${how}`, cause, notes: ending.notes, endsRun: true }];
}

function allEntries() {
  /** @type {Set<string>} */
  const runs = new Set();
  return data.steps.flatMap((step, index) => {
    const began = step.at - (step.details.millis ?? 0) / 1000;
    const isRunsCall =
      step.action === "browser_script" || (step.action === "browser_flow" && step.details.operation === "run");
    /** @type {Entry[]} */
    const entries = [];
    for (const run of [step.run, step.awaits]) {
      if (!run || runs.has(run.id)) continue;
      runs.add(run.id);
      entries.push(...entriesOfRun(run, { ...step, run: undefined }, data.runEnds[run.id]));
    }
    if (step.awaits) return entries;
    // Earlier releases noted no runs, and nor does a flow that a script runs: the call stands for it.
    const holdsSteps = isRunsCall && data.steps[index - 1]?.at > began + INSTANT;
    return entries.concat(
      holdsSteps ? entriesOfRun({ id: "", action: step.action, began }, step, step) : entriesOf(step),
    );
  });
}

/** An action that waited for an approval was taken, or turned away, only after it. @param {Entry[]} entries */
function placeAfterApprovals(entries) {
  const approvals = entries.filter(({ tool }) => tool === "approval");
  for (const entry of entries.filter(({ isAction, lane }) => isAction && lane === "Agent")) {
    const own = approvals.findLast(({ at }) => entry.at <= at && at <= entry.end + INSTANT);
    if (own) Object.assign(entry, { at: own.at + 1e-5, end: Math.max(entry.end, own.at + 1e-5) });
  }
  return entries.sort((one, other) => one.at - other.at);
}

/** Calls that wait for the same thing are one row, until something happens. @param {Entry[]} entries */
function withWaitsFolded(entries) {
  /** @type {Entry | undefined} */
  let waiting;
  return entries.filter((entry) => {
    if (entry.judged === "waiting" && entry.tool !== "approval") {
      if (waiting && waiting.outcome === entry.outcome && waiting.actor === entry.actor) {
        waiting.count += 1;
        return false;
      }
      waiting = entry;
    } else if (entry.lane === "Agent" ? entry.isAction || entry.tool === "approval" : entry.tool === "hand_back") {
      waiting = undefined;
    }
    return true;
  });
}

/** @param {Entry[]} entries */
function markEchoes(entries) {
  /** @type {Entry | undefined} */
  let last;
  for (const entry of entries) {
    // A flow stops at its first failure, but a script may have caught it, and met another.
    const followsOn = entry.tool?.includes("flow") || last?.outcome === entry.outcome;
    entry.isEcho = entry.endsRun && followsOn && entry.judged === last?.judged && entry.judged !== "done";
    if (entry.isAction || entry.endsRun || entry.judged === "failed") last = entry;
  }
  return entries;
}

export const steps = markEchoes(withWaitsFolded(placeAfterApprovals(allEntries())));
