// All that is known of the chosen entry.
import { byId, data, make } from "./elements.js";
import { origin } from "./entries.js";
import { requestWords } from "./words.js";

function indented(body) {
  try {
    // A number's own digits, where the browser can keep them.
    const parsed = JSON.parse(body, (_, value, found) =>
      typeof value === "number" && found ? JSON.rawJSON(found.source) : value,
    );
    return JSON.stringify(parsed, null, 2);
  } catch {
    return body;
  }
}

function exchangeOf({ id, url }) {
  const known = data.exchanges[id];
  if (!known) return [make("p", "muted", url), make("p", "muted", "Its headers and bodies were not kept.")];
  const sections = ["Request headers", "Request body", "Response headers", "Response body"].filter(
    (name) => known[name],
  );
  const textOf = (part) => (Array.isArray(part) ? part.map((pair) => pair.join(": ")).join("\n") : indented(part));
  return [
    make("p", "muted", url),
    ...sections.flatMap((name) => [make("h4", "", name), make("pre", "", textOf(known[name]))]),
  ];
}

function requestOf(request) {
  const { what, verdict, tone } = requestWords(
    { ...request, state: request.error && !request.status ? "failed" : "" },
    origin,
  );
  return make(
    "details",
    tone,
    make("summary", "", make("span", "what", what), make("span", "verdict", verdict)),
    ...exchangeOf(request),
  );
}

const lineOf = (line) => make("span", { "+": "good", "-": "bad" }[line[0]] ?? "", `${line}\n`);

export function showDetails(entry) {
  const { target, diff, requests, request, remark } = entry;
  const section = (title, ...content) => [make("h3", "", title), ...content];
  byId("details").replaceChildren(
    make("div", `head ${entry.tone}`, make("h2", "", entry.what), make("span", "verdict", entry.verdict)),
    make("p", "muted", entry.more),
    ...(remark ? [make("p", `reason ${entry.tone}`, remark.trim())] : []),
    ...(target?.role ? section("Target", make("pre", "", `${target.role} ${JSON.stringify(target.name)}`)) : []),
    ...(diff
      ? section(
          /^[-+@]/m.test(diff) ? "What changed" : "What the agent saw",
          make("pre", "diff", ...diff.split("\n").map(lineOf)),
        )
      : []),
    ...(requests ? section("Requests", ...requests.map(requestOf)) : []),
    ...(request ? exchangeOf(request) : []),
  );
}
