// Builds the report's page from its data.
import { showDetails } from "./details.js";
import { byId, data, make, signOf } from "./elements.js";
import { began, clock, entries, length, share, steps, stretches } from "./entries.js";
import { drawStage, seek, show, stage, togglePlaying } from "./stage.js";
import { amount, counted, joined, sentence } from "./words.js";
/** @import { Entry } from "./types.js" */

/** @type {Record<string, string>} */
const FILES = {
  video: "The recording",
  har: "For a browser's DevTools",
  network: "Every network record",
  console: "Console lines and errors",
  audit: "Who did what, and when",
  masked: "What was masked",
};
const TICK_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400];

const searchField = /** @type {HTMLInputElement} */ (byId("search"));

/** @param {Entry} entry */
function choose(entry) {
  for (const button of stage.entry?.buttons ?? []) button.removeAttribute("aria-current");
  stage.entry = entry;
  for (const button of entry.buttons) button.setAttribute("aria-current", "true");
  byId("caption").textContent = joined(entry.what, entry.verdict);
  showDetails(entry);
  const list = byId("list");
  const { offsetTop, offsetHeight, hidden } = entry.row;
  const isOutOfView = offsetTop < list.scrollTop || offsetTop + offsetHeight > list.scrollTop + list.clientHeight;
  if (!hidden && isOutOfView) list.scrollTop = offsetTop - list.clientHeight / 2;
}

/** @param {Entry} entry */
function goTo(entry) {
  choose(entry);
  show(entry);
}

/**
 * To the next step that the list shows, or to the next row of a list with no steps in it.
 * @param {number} by 1 or -1.
 */
function moveBy(by) {
  const listed = entries.filter((entry) => !entry.row.hidden);
  const at = entries.indexOf(stage.entry);
  const ahead = by > 0 ? entries.slice(at + 1) : entries.slice(0, at).reverse();
  const wantsStep = listed.some((entry) => entry.kind === "Steps");
  const next = ahead.find((entry) => !entry.row.hidden && (!wantsStep || entry.kind === "Steps"));
  if (next) goTo(next);
}

function drawControls() {
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowLeft: () => moveBy(-1),
    ArrowRight: () => moveBy(1),
    k: togglePlaying,
    "/": () => searchField.focus(),
    b: () => show(stage.entry, "Before"),
    a: () => show(stage.entry, "After"),
    v: () => show(stage.entry, "Video"),
  };
  addEventListener("keydown", (event) => {
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    if (/** @type {Element} */ (event.target).matches("input, select, video")) return;
    event.preventDefault();
    keys[event.key]();
  });
  for (const [name, by] of Object.entries({ previous: -1, next: 1 })) {
    byId(name).append(signOf(name));
    byId(name).addEventListener("click", () => moveBy(by));
  }
}

function drawHeader() {
  const named = data.pages.find((page) => page.label)?.label ?? data.pages.find((page) => page.title)?.title;
  byId("title").textContent = named ?? `Panel ${data.panel}`;
  document.title = `${byId("title").textContent} – session report`;
  const when = new Date(began * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  byId("about").textContent = joined(
    "Session report",
    `panel ${data.panel}`,
    sentence(data.pages[0]?.backend ?? ""),
    when,
  );
  /** @param {string} verdict */
  const judged = (verdict) => steps.filter((step) => step.verdict === verdict).length;
  /** @type {[name: string, figure: string | number, tone?: string][]} */
  const figures = [
    ["Length", clock(length, 0)],
    ["Steps", Math.max(steps.length, data.totals.steps)],
    ["Verified", judged("Verified"), "good"],
    ["No effect", judged("No effect"), "attention"],
    ["Failed", judged("Failed"), "bad"],
    ["Refused", judged("Refused"), "bad"],
    ["Requests", data.totals.requests],
  ];
  for (const [name, figure, tone] of figures.filter(([, figure]) => figure)) {
    byId("figures").append(make("div", tone, make("dt", "", name), make("dd", "", figure.toLocaleString())));
  }
  byId("notices").append(...data.notices.map((notice) => make("p", "", notice)));
}

/**
 * A button on the timeline.
 * @param {{ at: number, end: number }} time @param {string} tone @param {string} words
 * @param {(event: MouseEvent) => void} onClick
 */
function markOf({ at, end }, tone, words, onClick) {
  const mark = make("button", tone);
  Object.assign(mark, { title: words, tabIndex: -1 });
  Object.assign(mark.style, { left: `min(${share(at - began)}, 100% - 5px)`, width: share(end - at) });
  mark.addEventListener("click", onClick);
  return mark;
}

function drawTimeline() {
  /** @type {Record<string, HTMLElement[]>} */
  const lanes = { Agent: [], Person: [], Requests: [], Console: [] };
  for (const entry of entries) {
    const mark = markOf(entry, entry.tone, entry.what, () => goTo(entry));
    entry.buttons.push(mark);
    lanes[entry.lane].push(mark);
  }
  lanes.Video = stretches.map((stretch) =>
    markOf(stretch, "plain", stretch.file, (event) => {
      const fraction = event.offsetX / /** @type {HTMLElement} */ (event.target).offsetWidth;
      seek(stretch.at + (stretch.end - stretch.at) * fraction);
    }),
  );
  for (const [name, marks] of Object.entries(lanes).filter(([, marks]) => marks.length)) {
    byId("timeline").append(make("span", "", name), make("div", "lane", ...marks));
  }
  const every = TICK_SECONDS.find((seconds) => length / seconds <= 6) ?? length / 6;
  const axis = make("div", "axis");
  for (let second = 0; second < length * 0.98; second += every) {
    axis.appendChild(make("span", "", clock(second, every < 1 ? 1 : 0))).style.left = share(second);
  }
  byId("timeline").append(make("span"), axis);
}

function drawList() {
  const agents = new Set(data.steps.filter((step) => step.actor === "agent").map((step) => step.name));
  for (const entry of entries) {
    const namesActor = entry.lane === "Person" || (agents.size > 1 && entry.kind === "Steps");
    const actor = namesActor && entry.more.split(" · ")[0];
    const numberedActions = entry.more.split("\n").filter((line) => /^\d+\. /.test(line));
    const button = make(
      "button",
      entry.tone,
      make("time", "", clock(entry.at - began)),
      signOf(entry.sign),
      make("span", "what", entry.what),
      make("span", "verdict", entry.verdict),
      make("span", "more", joined(actor, ...numberedActions, entry.remark)),
    );
    button.addEventListener("click", () => goTo(entry));
    entry.buttons = [button];
    entry.row = byId("list").appendChild(make("li", entry.kind === "Steps" ? "step" : "minor", button));
  }
}

function drawFilters() {
  /** @param {Entry} entry @param {string} kind */
  const isOfKind = (entry, kind) =>
    kind === "Problems" ? entry.tone === "bad" || entry.tone === "attention" : kind === "All" || kind === entry.kind;
  let shown = "All";
  function filter() {
    const wanted = searchField.value.trim().toLowerCase();
    for (const entry of entries) {
      const text = joined(entry.what, entry.more, entry.verdict, entry.remark).toLowerCase();
      entry.row.hidden = !isOfKind(entry, shown) || !text.includes(wanted);
    }
    for (const button of byId("kinds").children) button.ariaPressed = `${button.textContent === shown}`;
    byId("nothing").hidden = entries.some((entry) => !entry.row.hidden);
  }
  for (const kind of ["All", "Steps", "Requests", "Console", "Problems"]) {
    if (!entries.some((entry) => isOfKind(entry, kind))) continue;
    const button = byId("kinds").appendChild(make("button", "", kind));
    button.addEventListener("click", () => {
      shown = kind;
      filter();
    });
  }
  searchField.addEventListener("input", filter);
  filter();
}

function drawFooter() {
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

drawHeader();
drawList();
drawFilters();
drawTimeline();
drawFooter();
byId("player").hidden = byId("details").hidden = !entries.length;
if (entries.length) {
  stage.onStep = choose;
  drawStage();
  drawControls();
  goTo(
    steps.find((step) => step.tone === "bad" && step.after) ??
      steps.find((step) => step.after) ??
      steps.find((step) => step.end >= stretches[0]?.at) ??
      entries[0],
  );
}
