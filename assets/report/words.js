// Puts a step, a request or a console line into words.
/** @import { ConsoleLine, Details, Request, Run, Step, Target, Words } from "./types.js" */

/** @typedef {(action: Details) => Target | undefined} TargetOf */

/** By the name of a tool or an action. @type {Record<string, string>} */
const PHRASES = {
  create: "Open the panel",
  close: "Close the panel",
  duplicate: "Duplicate the panel",
  navigate: "Go to",
  snapshot: "Look at the page",
  read: "Read the page",
  query: "Search the page",
  wait: "Wait for the page",
  panel: "Check the panel",
  evaluate: "Run JavaScript",
  script: "Run a script",
  stop_script: "Stop the run",
  script_load: "Load a file",
  script_save: "Save a file",
  table: "Read a table",
  screenshot: "Take a screenshot",
  resize: "Resize the page",
  dialog: "Answer a dialog",
  console: "Read the console",
  audit: "Read the audit",
  handoff: "Ask the person",
  http_auth: "Set a sign-in",
  network_watch: "Watch the network",
  export: "Export a report",
  input: "Work in the page",
  back: "Go back",
  forward: "Go forward",
  set_files: "Choose files",
  claim_ended: "The agent left",
  crash: "The page crashed",
  video_stopped: "The video ended by itself",
  comment: "Comment on the page",
  notes: "Read the notes",
  pause: "Pause the agents",
  resume: "Resume the agents",
  emulate: "Emulate",
  check: "Check the page",
  certificate: "Go on with an untrusted certificate",
};
/** What the operations of these tools work on. @type {Record<string, string>} */
const THINGS = {
  network: "the network capture",
  video: "the video",
  tabs: "tabs",
  downloads: "downloads",
  mock: "mocks",
  storage: "storage",
  flow: "a flow",
};
/** The verbs of operations whose names are no good as verbs. @type {Record<string, string>} */
const ODD_OPERATIONS = { status: "Check", new: "Open", wait: "Wait for" };
const UNSURE = /^(declined|superseded|in_progress|no_content|dialog|withdrawn)$/;
/** By verdict. Red is for failures alone. @type {Record<string, Omit<Words, "what" | "more">>} */
const LOOKS = {
  verified: { verdict: "Verified", tone: "good", sign: "check" },
  no_effect: { verdict: "No effect", tone: "attention", sign: "none" },
  refused: { verdict: "Refused", tone: "attention", sign: "none" },
  failed: { verdict: "Failed", tone: "bad", sign: "close" },
  waiting: { verdict: "Waiting", tone: "plain", sign: "waiting" },
  stopped: { verdict: "Stopped", tone: "plain", sign: "none" },
};
/** By the state of an approval. @type {Record<string, string>} */
const APPROVALS = { pending: "Ask the person to approve", approved: "Approve", denied: "Deny" };

/** @param {string} text */
export const sentence = (text) => text.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
/** @param {unknown[]} parts */
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
/** @param {string} url */
export const withoutScheme = (url) => url.replace(/^https?:\/\//, "");
/** @param {number} millis */
export const lasting = (millis) =>
  millis < 1000 ? `${Math.round(millis)}\u00a0ms` : `${(millis / 1000).toFixed(1)}\u00a0s`;

/** @param {number} bytes */
export function amount(bytes) {
  for (const [unit, scale] of Object.entries({ GB: 1e9, MB: 1e6, kB: 1e3 })) {
    if (bytes >= scale) return `${(bytes / scale).toFixed(1)} ${unit}`;
  }
  return `${bytes.toFixed(0)} B`;
}

/** @param {Details} action @param {Target | undefined} known */
function targetWords(action, known) {
  if (known) return known.name ? `“${known.name}”` : `a ${known.role}`;
  if (action.url) return withoutScheme(action.url);
  return action.ref ?? action.selector ?? (action.x === undefined ? "" : `at ${action.x}, ${action.y}`);
}

/** @param {Details} action @param {TargetOf} targetOf */
function actionWords(action, targetOf) {
  const target = targetWords(action, targetOf(action));
  const name = action.action ?? "act";
  if (name === "press") return `Press ${action.key ?? "a key"}${target && ` in ${target}`}`;
  const verb = { type: "Type into", select: "Choose in", check: "Check" }[name] ?? PHRASES[name] ?? sentence(name);
  return `${verb} ${target}${action.submit ? ", then Enter" : ""}`.trim();
}

/** @param {Step} step @param {TargetOf} targetOf */
function phrase({ action, details, outcome }, targetOf) {
  const name = action.replace(/^browser_/, "");
  if (name === "approval")
    return `${APPROVALS[outcome]} ${targetOf(details)?.name ? targetWords(details, targetOf(details)) : "an action"}`;
  if (name === "flow_row") return `End of row ${details.row}`;
  if (name === "act") return details.steps ? counted(details.steps.length, "action") : actionWords(details, targetOf);
  if (name === "blocked") return `The page tried to reach ${details.host}:${details.port}`;
  if (name === "notes" && details.note_id) return "Resolve a note";
  if (name === "masking") return `Turn masking ${details.on ? "on" : "off"}`;
  if (name === "navigate")
    return `Go to ${withoutScheme(details.url ?? details.file_path ?? "a page given as markup")}`;
  const operation = details.operation ?? "list";
  if (operation === "recent") return "List recent requests";
  if (operation === "request") return "Read a request";
  const thing = name === "tabs" && operation !== "list" ? "a tab" : THINGS[name];
  if (thing) return `${ODD_OPERATIONS[operation] ?? sentence(operation)} ${thing}`;
  return PHRASES[name] ?? sentence(name);
}

/** @param {Step} step @param {string} verdict */
function lookOf({ action, outcome, actor }, verdict) {
  if (action === "approval" && verdict === "waiting") return { ...LOOKS.waiting, verdict: "Asked" };
  if (outcome.endsWith("in_doubt")) return { ...LOOKS.failed, verdict: "In doubt" };
  if (outcome === "passed") return { ...LOOKS.verified, verdict: "Passed" };
  if (outcome === "approved") return { verdict: "Approved", tone: "person", sign: "check" };
  if (outcome === "denied") return { verdict: "Denied", tone: "person", sign: "none" };
  if (UNSURE.test(outcome)) return { ...LOOKS.no_effect, verdict: sentence(outcome) };
  if (LOOKS[verdict]) return { ...LOOKS[verdict] };
  if (actor === "agent") return { verdict: "", tone: "accent", sign: "agent" };
  if (actor === "person") return { verdict: "", tone: "person", sign: "person" };
  return { verdict: "", tone: "plain", sign: "dot" };
}

/** @param {Step} step @param {string} verdict @param {TargetOf} targetOf @returns {Words} */
export function stepWords(step, verdict, targetOf) {
  const { details } = step;
  const look = lookOf(step, verdict);
  if (details.mocked) look.verdict = joined(look.verdict, "Mocked");
  const facts = joined(
    step.actor === "agent" ? step.name : sentence(step.actor),
    ["failed", "refused"].includes(verdict) && step.outcome,
    details.value_length && details.action !== "select" && counted(details.value_length, "character"),
    details.evidence && `evidence: ${details.evidence.join(", ")}`,
    details.mocked && `mocked by ${details.mocked.join(", ")}`,
    details.millis !== undefined && lasting(details.millis),
  );
  const parts = (details.steps ?? []).map((action, index) => `${index + 1}. ${actionWords(action, targetOf)}`);
  const more = [facts, ...parts, details.reason && `“${details.reason}”`].filter(Boolean).join("\n");
  return { what: phrase(step, targetOf), more, ...look };
}

/** @param {Run} run */
export const runName = ({ action, title }) =>
  `the ${action.includes("flow") ? "flow" : "script"}${title ? ` “${title}”` : ""}`;

/** @param {Request} request @param {string} [origin] It is left out of addresses. @returns {Words} */
export function requestWords(request, origin) {
  const isSocket = request.type === "websocket";
  const url = request.url.replace(/^ws/, "http");
  const place = url.startsWith(`${origin}/`) ? url.slice(origin?.length) : withoutScheme(url);
  // A request that the page itself gave up has not failed.
  const isCancelled = !request.mocked && /ABORTED/.test(request.error ?? "");
  const isBroken = Boolean(request.error) && !isCancelled;
  const isRefused = Number(request.status) >= 400;
  const answer = isSocket
    ? counted(request.frames ?? 0, "frame")
    : `${request.status ?? (isCancelled ? "Cancelled" : "No answer")}`;
  return {
    what: `${isSocket ? "WS" : request.method} ${place}`,
    more: joined(
      request.type,
      request.error,
      request.size !== undefined && amount(request.size),
      request.millis === null ? "unfinished" : request.millis !== undefined && lasting(request.millis),
    ),
    verdict: joined(request.mocked && "Mocked", isBroken && !isRefused ? "Failed" : answer),
    tone: isBroken || isRefused ? "bad" : "plain",
    sign: "traffic",
  };
}

/** @param {ConsoleLine} line @returns {Words} */
export function consoleWords(line) {
  const tone = { error: "bad", warning: "attention" }[line.level] ?? "plain";
  return {
    what: line.text,
    more: "",
    verdict: line.uncaught ? "Uncaught" : sentence(line.level),
    tone,
    sign: "console",
  };
}
