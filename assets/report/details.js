// Shows all that is known of the chosen entry: its target, its diff and its requests.
import { byId, data, make } from "./elements.js";
import { linkTo, nameOf } from "./entries.js";
import { titled } from "./pictures.js";
import { counted, joined, sentence } from "./words.js";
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
  if (!known) return [make("p", "muted", url), make("p", "muted", "This page does not hold its headers and bodies.")];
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

/** @param {Entry} entry */
function requestOf({ what, verdict, tone, request }) {
  const summary = make("summary", "", make("span", "what", what), make("span", "verdict", verdict));
  return make("details", tone, summary, ...exchangeOf(/** @type {Request} */ (request)));
}

/** @param {string} line */
const diffLineOf = (line) => make("span", { "+": "good", "-": "bad" }[line[0]] ?? "", `${line}\n`);

/** @param {Entry} entry */
export function showDetails(entry) {
  const { target, diff, made, request, cause, notes, step, count } = entry;
  const isLine = entry.kind === "Console";
  const card = byId("details");
  card.replaceChildren(
    make(
      "div",
      `head ${entry.tone}`,
      make("h2", "", isLine ? "Console" : entry.what),
      make("span", "verdict", entry.verdict),
    ),
    make(
      "p",
      "muted",
      joined(sentence(nameOf(entry)), count > 1 && counted(count, isLine ? "time" : "call"), entry.more),
    ),
  );
  if (step) {
    const link = Object.assign(make("a", "", titled(step)), { href: linkTo(step) });
    card.append(make("p", "muted", step.made?.includes(entry) ? "Made by " : "During ", link));
  }
  if (isLine) card.append(make("pre", "line", entry.what));
  const reasons = [cause, ...(notes ?? [])].filter(Boolean);
  if (reasons.length) card.append(make("p", `reason ${entry.tone}`, reasons.join("\n")));
  if (made) card.append(make("h3", "", "Requests"), ...made.map(requestOf));
  if (diff) {
    const title = /^[-+@]/m.test(diff) ? "What changed" : "What the agent saw";
    card.append(make("h3", "", title), make("pre", "diff", ...diff.split("\n").map(diffLineOf)));
  }
  if (target?.role)
    card.append(make("h3", "", "Target"), make("pre", "", `${target.role} ${JSON.stringify(target.name)}`));
  if (request) card.append(...exchangeOf(request));
  card.scrollTop = 0;
}
