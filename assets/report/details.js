// Shows all that is known of the chosen entry: its target, its diff and its requests.
import { byId, data, make } from "./elements.js";
import { origin } from "./entries.js";
import { requestWords } from "./words.js";
/** @import { Entry, Request } from "./types.js" */

/** Keeps a number as it was written, where the browser can. @param {string} _ @param {unknown} value @param {{ source: string }} [found] */
const keepDigits = (_, value, found) => (typeof value === "number" && found ? JSON.rawJSON(found.source) : value);

/** JSON is indented, and any other body left as it is. @param {string} body */
function indented(body) {
  try {
    const parsed = JSON.parse(body, keepDigits);
    return JSON.stringify(parsed, null, 2);
  } catch {
    return body;
  }
}

/** @param {Request} request */
function exchangeOf({ id, url }) {
  const known = data.exchanges[id];
  if (!known) return [make("p", "muted", url), make("p", "muted", "Its headers and bodies were not kept.")];
  const sections = ["Request headers", "Request body", "Response headers", "Response body"].filter(
    (name) => known[name],
  );
  /** @param {string | string[][]} part A body, or headers. */
  const textOf = (part) => (Array.isArray(part) ? part.map((pair) => pair.join(": ")).join("\n") : indented(part));
  return [
    make("p", "muted", url),
    ...sections.flatMap((name) => [make("h4", "", name), make("pre", "", textOf(known[name]))]),
  ];
}

/** @param {Request} request */
function requestOf(request) {
  const state = request.error && !request.status ? "failed" : "";
  const { what, verdict, tone } = requestWords({ ...request, state }, origin);
  return make(
    "details",
    tone,
    make("summary", "", make("span", "what", what), make("span", "verdict", verdict)),
    ...exchangeOf(request),
  );
}

/** @param {string} line */
const diffLineOf = (line) => make("span", { "+": "good", "-": "bad" }[line[0]] ?? "", `${line}\n`);

/** @param {Entry} entry */
export function showDetails(entry) {
  const { target, diff, requests, request, remark } = entry;
  const card = byId("details");
  card.replaceChildren(
    make("div", `head ${entry.tone}`, make("h2", "", entry.what), make("span", "verdict", entry.verdict)),
    make("p", "muted", entry.more),
  );
  if (remark) card.append(make("p", `reason ${entry.tone}`, remark.trim()));
  if (target?.role)
    card.append(make("h3", "", "Target"), make("pre", "", `${target.role} ${JSON.stringify(target.name)}`));
  if (diff) {
    const title = /^[-+@]/m.test(diff) ? "What changed" : "What the agent saw";
    card.append(make("h3", "", title), make("pre", "diff", ...diff.split("\n").map(diffLineOf)));
  }
  if (requests) card.append(make("h3", "", "Requests"), ...requests.map(requestOf));
  if (request) card.append(...exchangeOf(request));
}
