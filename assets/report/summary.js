// What stands above and below the session: its name, its figures, how it ended, and its files.
import { byId, data, make, signOf } from "./elements.js";
import { ending } from "./ending.js";
import { began, clock, entries, length, total } from "./entries.js";
import { steps } from "./steps.js";
import { amount, counted, joined, sentence } from "./words.js";

/** @type {Record<string, string>} */
const FILES = {
  video: "The recording",
  har: "For a browser's DevTools",
  network: "Every network record",
  console: "Console lines and errors",
  audit: "Who did what, and when",
  masked: "What was masked",
};

export function drawHeader() {
  byId("title").textContent = byId("title").title = data.title;
  document.title = `${data.title} – session report`;
  const { row } = data;
  byId("about").textContent = joined(
    "Session report",
    row && `row ${row.row} of ${row.of} for the flow “${row.flow}”`,
    row?.name,
    `panel ${data.panel}`,
    sentence(data.pages[0]?.backend ?? ""),
    new Date(began * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }),
  );
  /** @param {string} verdict */
  const judged = (verdict) =>
    steps.filter((step) => step.judged === verdict && !step.isEcho && step.tool !== "approval").length +
    (data.earlier[verdict] ?? 0);
  /** @param {string} kind */
  const bad = (kind) => total(entries.filter((entry) => entry.kind === kind && entry.tone === "bad"));
  /** @type {[name: string, figure: string | number, tone?: string][]} */
  const figures = [
    ["Length", clock(length, 0)],
    ["Steps", steps.at(-1)?.number ?? 0],
    ["Verified", judged("verified"), "good"],
    ["No effect", judged("no_effect"), "attention"],
    ["Refused", judged("refused"), "attention"],
    ["Failed", judged("failed"), "bad"],
    ["Requests", data.totals.requests],
    ["Failed requests", bad("Requests"), "bad"],
    ["Console errors", bad("Console"), "bad"],
  ];
  for (const [name, figure, tone] of figures.filter(([, figure]) => figure)) {
    byId("figures").append(make("div", tone, make("dt", "", name), make("dd", "", figure.toLocaleString())));
  }
  byId("ending").className = ending.tone;
  byId("ending").append(
    signOf({ good: "check", bad: "close" }[ending.tone] ?? "none"),
    make("span", "", ...ending.words),
  );
  byId("notices").append(...data.notices.map((notice) => make("p", "", notice)));
}

export function drawFooter() {
  for (const { name, size } of data.files) {
    const words = FILES[name.endsWith(".har") ? "har" : name.split(/[^a-z]/)[0]];
    const link = make("a", "", name, make("span", "", joined(words, amount(size))));
    Object.assign(link, { href: name, target: "_blank" }, name.endsWith(".webm") ? {} : { download: name });
    byId("files").append(make("li", "", link));
  }
  const kinds = data.masked.map(([what, count]) =>
    make("li", "", sentence(what), make("span", "", counted(count, "record"))),
  );
  byId("masked").append(...(kinds.length ? kinds : [make("li", "", "Nothing was masked.")]));
}
