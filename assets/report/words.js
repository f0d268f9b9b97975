// Says an audit entry, a request or a console line in words. Each gives {what, more, verdict, tone, sign}.

const PHRASES = {
  create: "Open the panel", close: "Close the panel", duplicate: "Duplicate the panel", navigate: "Go to",
  snapshot: "Look at the page", read: "Read the page", query: "Search the page", wait: "Wait for the page", panel: "Check the panel",
  evaluate: "Run a script", screenshot: "Take a screenshot", resize: "Resize the page", dialog: "Answer a dialog",
  console: "Read the console", audit: "Read the audit", handoff: "Ask the person", http_auth: "Set a sign-in",
  network_watch: "Watch the network", export: "Export a report", input: "Work in the page", back: "Go back",
  forward: "Go forward", set_files: "Choose files", claim_ended: "The agent left", crash: "The page crashed",
  video_stopped: "The video ended by itself", pause: "Pause the agents", resume: "Resume the agents",
};
const THINGS = { network: "the network capture", video: "the video", tabs: "tabs", downloads: "downloads" };
const ODD_OPERATIONS = { status: "Check", new: "Open", wait: "Wait for" };
const FINE = /^(ok|done|commit|dispatched|dom_content_loaded|load|download|completed|recording|paused|stopped|idle)$/;
const UNSURE = /^(unverified|pending|declined|timed_out|superseded|in_progress|no_content|dialog|cancelled|denied|withdrawn)$/;

export const sentence = (text) => text.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());
export const counted = (count, noun) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const joined = (...parts) => parts.filter(Boolean).join(" · ");
export const withoutScheme = (url) => url.replace(/^https?:\/\//, "");
const lasting = (millis) => (millis < 1000 ? `${Math.round(millis)}\u00a0ms` : `${(millis / 1000).toFixed(1)}\u00a0s`);

export function amount(bytes) {
  const [unit, scale] = [["GB", 1e9], ["MB", 1e6], ["kB", 1e3]].find(([, least]) => bytes >= least) ?? ["B", 1];
  return `${(bytes / scale).toFixed(scale > 1 ? 1 : 0)} ${unit}`;
}

function actionWords(action, targetOf, index = 0) {
  const known = targetOf(action, index);
  const point = action.x === undefined ? "" : `at ${action.x}, ${action.y}`;
  const target = known ? (known.name ? `“${known.name}”` : `a ${known.role}`) : (action.ref ?? action.selector ?? point);
  if (action.action === "press") return `Press ${action.key ?? "a key"}${target && ` in ${target}`}`;
  const verb = PHRASES[action.action] ?? { type: "Type into", select: "Choose in" }[action.action];
  return `${verb ?? sentence(action.action ?? "act")} ${target}${action.submit ? ", then Enter" : ""}`.trim();
}

function phrase(name, details, targetOf) {
  if (name === "act") return details.steps ? counted(details.steps.length, "action") : actionWords(details, targetOf);
  if (name === "blocked") return `The page tried to reach ${details.host}:${details.port}`;
  if (name === "masking") return `Turn masking ${details.on ? "on" : "off"}`;
  if (details.operation === "recent") return "List recent requests";
  if (name === "tabs" && details.operation && details.operation !== "list") {
    return `${ODD_OPERATIONS[details.operation] ?? sentence(details.operation)} a tab`;
  }
  if (THINGS[name]) return `${ODD_OPERATIONS[details.operation] ?? sentence(details.operation ?? "list")} ${THINGS[name]}`;
  if (name === "navigate") return `Go to ${withoutScheme(details.url ?? details.file_path ?? "a page given as markup")}`;
  return PHRASES[name] ?? sentence(name);
}

function verdictOf({ outcome, actor, action }) {
  if (outcome === "verified") return { verdict: "Verified", tone: "good", sign: "check" };
  if (outcome === "approved") return { verdict: "Approved", tone: "person", sign: "check" };
  if (UNSURE.test(outcome)) {
    return { verdict: outcome === "unverified" ? "No effect" : sentence(outcome), tone: "attention", sign: "none" };
  }
  const failed = outcome === "failed" || (actor === "system" && action !== "blocked");
  if (!FINE.test(outcome)) return { verdict: failed ? "Failed" : "Refused", tone: "bad", sign: "close" };
  return { verdict: "", ...{ agent: { tone: "accent", sign: "agent" }, person: { tone: "person", sign: "person" } }[actor] };
}

export function stepWords(step, targetOf) {
  const { details } = step;
  const look = { tone: "plain", sign: "dot", ...verdictOf(step) };
  const facts = joined(
    step.actor === "agent" ? step.name : sentence(step.actor),
    look.tone === "bad" && step.outcome,
    details.value_length > 0 && details.action !== "select" && counted(details.value_length, "character"),
    details.evidence && `evidence: ${details.evidence.join(", ")}`,
    details.millis !== undefined && lasting(details.millis),
  );
  const parts = (details.steps ?? []).map((action, index) => `${index + 1}. ${actionWords(action, targetOf, index)}`);
  const more = [...parts, details.reason && `“${details.reason}”`, facts].filter(Boolean).join("\n");
  return { what: phrase(step.action.replace(/^browser_/, ""), details, targetOf), more, ...look };
}

export function requestWords(request, origin) {
  const isSocket = request.type === "websocket";
  const url = request.url.replace(/^ws/, "http");
  const place = url.startsWith(`${origin}/`) ? url.slice(origin.length) : withoutScheme(url);
  const answer = isSocket ? counted(request.frames, "frame") : `${request.status ?? "Unfinished"}`;
  return {
    what: `${isSocket ? "WS" : request.method} ${place}`,
    more: joined(request.type, request.error, amount(request.size), request.millis === null ? "unfinished" : lasting(request.millis)),
    verdict: request.state === "failed" ? "Failed" : answer,
    tone: request.state === "failed" || request.status >= 400 ? "bad" : "plain",
    sign: "traffic",
  };
}

export function consoleWords(line) {
  const tone = { error: "bad", warning: "attention" }[line.level] ?? "plain";
  return { what: line.text, more: "", verdict: line.uncaught ? "Uncaught" : sentence(line.level), tone, sign: "console" };
}
