// Says an audit entry, a request or a console line in words. Each gives {what, more, verdict, tone, sign}.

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
  evaluate: "Run a script",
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
  approval: "Approval",
  pause: "Pause the agents",
  resume: "Resume the agents",
  emulate: "Emulate",
  check: "Check the page",
  certificate: "Go on with an untrusted certificate",
};
const THINGS = {
  network: "the network capture",
  video: "the video",
  tabs: "tabs",
  downloads: "downloads",
  mock: "mocks",
  storage: "storage",
  flow: "a flow",
};
const ODD_OPERATIONS = { status: "Check", new: "Open", wait: "Wait for" };
const UNSURE = /^(pending|declined|superseded|in_progress|no_content|dialog|withdrawn)$/;

export const sentence = (text) => text.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const withoutScheme = (url) => url.replace(/^https?:\/\//, "");
const lasting = (millis) => (millis < 1000 ? `${Math.round(millis)}\u00a0ms` : `${(millis / 1000).toFixed(1)}\u00a0s`);

export function amount(bytes) {
  const [unit, scale] = [
    ["GB", 1e9],
    ["MB", 1e6],
    ["kB", 1e3],
  ].find(([, least]) => bytes >= least) ?? ["B", 1];
  return `${(bytes / scale).toFixed(scale > 1 ? 1 : 0)} ${unit}`;
}

function actionWords(action, targetOf) {
  const known = targetOf(action);
  const point = action.x === undefined ? "" : `at ${action.x}, ${action.y}`;
  const target = known
    ? known.name
      ? `“${known.name}”`
      : `a ${known.role}`
    : (action.ref ?? action.selector ?? point);
  if (action.action === "press") return `Press ${action.key ?? "a key"}${target && ` in ${target}`}`;
  const verb = { type: "Type into", select: "Choose in", check: "Check" }[action.action] ?? PHRASES[action.action];
  return `${verb ?? sentence(action.action ?? "act")} ${target}${action.submit ? ", then Enter" : ""}`.trim();
}

function phrase(name, details, targetOf) {
  if (name === "act") return details.steps ? counted(details.steps.length, "action") : actionWords(details, targetOf);
  if (name === "blocked") return `The page tried to reach ${details.host}:${details.port}`;
  if (name === "notes" && details.note_id) return "Resolve a note";
  if (name === "masking") return `Turn masking ${details.on ? "on" : "off"}`;
  if (details.operation === "recent") return "List recent requests";
  if (details.operation === "request") return "Read a request";
  if (name === "tabs" && details.operation && details.operation !== "list") {
    return `${ODD_OPERATIONS[details.operation] ?? sentence(details.operation)} a tab`;
  }
  if (THINGS[name])
    return `${ODD_OPERATIONS[details.operation] ?? sentence(details.operation ?? "list")} ${THINGS[name]}`;
  if (name === "navigate")
    return `Go to ${withoutScheme(details.url ?? details.file_path ?? "a page given as markup")}`;
  return PHRASES[name] ?? sentence(name);
}

function lookOf({ outcome, actor }, verdict) {
  if (verdict === "verified") return { verdict: "Verified", tone: "good", sign: "check" };
  if (verdict === "no_effect") return { verdict: "No effect", tone: "attention", sign: "none" };
  if (outcome === "approved") return { verdict: "Approved", tone: "person", sign: "check" };
  if (UNSURE.test(outcome) || outcome === "denied")
    return { verdict: sentence(outcome), tone: "attention", sign: "none" };
  if (verdict !== "done")
    return { verdict: outcome === "action_in_doubt" ? "In doubt" : sentence(verdict), tone: "bad", sign: "close" };
  return {
    verdict: "",
    ...{ agent: { tone: "accent", sign: "agent" }, person: { tone: "person", sign: "person" } }[actor],
  };
}

export function stepWords(step, verdict, targetOf) {
  const { details } = step;
  const look = { tone: "plain", sign: "dot", ...lookOf(step, verdict) };
  if (details.mocked) look.verdict = joined(look.verdict, "Mocked");
  const facts = joined(
    step.actor === "agent" ? step.name : sentence(step.actor),
    look.tone === "bad" && step.outcome,
    details.value_length > 0 && details.action !== "select" && counted(details.value_length, "character"),
    details.evidence && `evidence: ${details.evidence.join(", ")}`,
    details.mocked && `mocked by ${details.mocked.join(", ")}`,
    details.millis !== undefined && lasting(details.millis),
  );
  const parts = (details.steps ?? []).map((action, index) => `${index + 1}. ${actionWords(action, targetOf)}`);
  const more = [facts, ...parts, details.reason && `“${details.reason}”`].filter(Boolean).join("\n");
  return { what: phrase(step.action.replace(/^browser_/, ""), details, targetOf), more, ...look };
}

export function requestWords(request, origin) {
  const isSocket = request.type === "websocket";
  const url = request.url.replace(/^ws/, "http");
  const place = url.startsWith(`${origin}/`) ? url.slice(origin.length) : withoutScheme(url);
  const answer = isSocket ? counted(request.frames, "frame") : `${request.status ?? "Unfinished"}`;
  return {
    what: `${isSocket ? "WS" : request.method} ${place}`,
    more: joined(
      request.type,
      request.error,
      amount(request.size ?? 0),
      request.millis === null ? "unfinished" : lasting(request.millis),
    ),
    verdict: joined(request.mocked && "Mocked", request.state === "failed" ? "Failed" : answer),
    tone: request.state === "failed" || request.status >= 400 ? "bad" : "plain",
    sign: "traffic",
  };
}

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
