// Builds the report's page from its data. Pages and agents wrote much of that, so it only ever becomes text nodes.
import { amount, consoleWords, counted, joined, requestWords, sentence, stepWords, withoutScheme } from "./words.js";

const SIGNS = {
  check: "M5 12.5l4.5 4.5L19 7.5", none: "M6 12h12", close: "M7 7l10 10M17 7L7 17", dot: "M12 12h.01",
  agent: "M9 6l6 6-6 6", person: "M12 4a4 4 0 1 0 .01 0M5 21a7 6 0 0 1 14 0",
  traffic: "M8 19V5M4 9l4-4 4 4M16 5v14M12 15l4 4 4-4", console: "M4 6l6 6-6 6M13 18h7",
  Play: "M8 5l11 7-11 7z", Pause: "M7 5h2v14H7zM15 5h2v14h-2z",
};
const FILES = {
  video: "The recording", har: "For a browser's DevTools", network: "Every network record",
  console: "Console lines and errors", audit: "Who did what, and when", masked: "What was masked",
};
const TICK_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400];
// A step's effect reaches the video a frame or so after its verdict.
const EFFECT_SECONDS = 0.15;

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);
const video = byId("video");

function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children);
  return element;
}

function signOf(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", SIGNS[name]);
  svg.append(path);
  return make("span", "sign", svg);
}

// ---- One list of all that happened, and where each moment lies in a video ----

const pageAt = (at) => data.pages.findLast((page) => page.at <= at);
const origin = data.pages[0]?.url.match(/^https?:\/\/[^/]+/)?.[0];

const entries = [
  ...data.steps.map((step) => {
    const targetOf = ({ ref }, index) =>
      data.targets[step.event_id]?.[index] ?? data.targetsByTime.findLast((target) => target.ref === ref && target.at <= step.at);
    const lane = step.actor === "person" ? "Person" : "Agent";
    return { kind: "Steps", lane, at: step.at - (step.details.millis ?? 0) / 1000, end: step.at, ...stepWords(step, targetOf) };
  }),
  ...data.requests.map((request) => {
    const end = request.at + (request.type === "websocket" ? 0 : (request.millis ?? 0) / 1000);
    return { kind: "Requests", lane: "Requests", at: request.at, end, ...requestWords(request, origin) };
  }),
  ...data.console.map((line) => ({ kind: "Console", lane: "Console", at: line.at, end: line.at, ...consoleWords(line) })),
].sort((one, other) => one.at - other.at);
const steps = entries.filter((entry) => entry.kind === "Steps");

const stretches = data.videos.flatMap(({ file, spans, seconds }) =>
  spans
    .map(([at, second], index) => ({ file, at, second, end: at + Math.min(seconds, spans[index + 1]?.[1] ?? seconds) - second }))
    .filter(({ at, end }) => end > at),
);

const moments = [...entries, ...stretches];
const began = moments.length ? Math.min(...moments.map(({ at }) => at)) : Date.now() / 1000;
const length = Math.max(0.1, ...moments.map(({ end }) => end - began));
const share = (seconds) => `${(100 * seconds) / length}%`;

function clock(seconds, digits = 1) {
  const rounded = Number(seconds.toFixed(digits));
  return `${Math.floor(rounded / 60)}:${(rounded % 60).toFixed(digits).padStart(digits ? 3 + digits : 2, "0")}`;
}

// ---- The chosen entry, the video and the playhead follow one another ----

let chosen = null;

function showMoment(at) {
  const page = pageAt(at) ?? data.pages[0];
  byId("timeline").style.setProperty("--now", share(at - began));
  byId("page-title").textContent = page?.title ?? "";
  byId("page-url").textContent = withoutScheme(page?.url ?? "");
}

function choose(entry, remark = "") {
  for (const button of chosen?.buttons ?? []) button.removeAttribute("aria-current");
  chosen = entry;
  for (const button of entry.buttons) button.setAttribute("aria-current", "true");
  byId("caption").textContent = joined(remark, entry.what, entry.verdict);
  const [list, row] = [byId("list"), entry.row];
  if (!row.hidden && (row.offsetTop < list.scrollTop || row.offsetTop + row.offsetHeight > list.scrollTop + list.clientHeight)) {
    list.scrollTop = row.offsetTop - list.clientHeight / 2;
  }
}

let playing = "";
let soughtSecond = 0;

// Chromium cannot seek in a video from a server that sends no ranges, but can in a copy in memory.
video.addEventListener("loadedmetadata", async () => {
  const { seekable, src } = video;
  if (!src.startsWith("http") || (seekable.length && seekable.end(0) > 0)) return;
  const whole = await (await fetch(src)).blob();
  if (video.src !== src) return;
  video.src = URL.createObjectURL(whole);
  video.currentTime = soughtSecond;
});

function seek(at) {
  const stretch = stretches.findLast((one) => one.at <= at) ?? stretches[0];
  showMoment(at);
  if (!stretch) return;
  if (playing !== stretch.file) {
    URL.revokeObjectURL(video.src);
    playing = stretch.file;
    video.src = playing;
  }
  video.pause();
  soughtSecond = stretch.second + Math.max(0, Math.min(at, stretch.end) - stretch.at);
  video.currentTime = soughtSecond;
}

function goTo(entry) {
  const next = steps.find((step) => step !== entry && step.at >= entry.end - 0.002);
  const isRecorded = stretches.some(({ at, end }) => at <= entry.end && entry.at <= end);
  choose(entry, isRecorded ? "" : "Not in the video");
  seek(Math.min(entry.end + EFFECT_SECONDS, Math.max(entry.end, next?.at ?? Infinity)));
}

video.addEventListener("timeupdate", () => {
  if (video.paused && Math.abs(video.currentTime - soughtSecond) < 0.01) return;
  const stretch = stretches.findLast(({ file, second }) => file === playing && second <= video.currentTime);
  if (!stretch) return;
  const at = stretch.at + video.currentTime - stretch.second;
  const step = steps.findLast((one) => one.at <= at);
  showMoment(at);
  if (step && step !== chosen) choose(step);
});

// ---- The page ----

function drawPlayer() {
  const showState = () => {
    byId("play").ariaLabel = video.paused ? "Play" : "Pause";
    byId("play").replaceChildren(signOf(byId("play").ariaLabel));
  };
  for (const change of ["play", "pause", "emptied"]) video.addEventListener(change, showState);
  byId("play").addEventListener("click", () => (video.paused ? video.play() : video.pause()));
  // The browser's own controls would otherwise cover the foot of every paused frame.
  video.addEventListener("pointerenter", () => video.toggleAttribute("controls", true));
  video.addEventListener("pointerleave", (event) => video.toggleAttribute("controls", event.pointerType === "touch"));
  showState();
  seek(stretches[0].at);
  byId("caption").textContent = "Choose a step to see the page just after it.";
}

function drawHeader() {
  const named = data.pages.find((page) => page.label)?.label ?? data.pages.find((page) => page.title)?.title;
  byId("title").textContent = named ?? `Panel ${data.panel}`;
  document.title = `${byId("title").textContent} – session report`;
  const when = new Date(began * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  byId("about").textContent = joined("Session report", `panel ${data.panel}`, sentence(data.pages[0]?.backend ?? ""), when);
  const judged = (verdict) => steps.filter((step) => step.verdict === verdict).length;
  const figures = [
    ["Length", clock(length, 0)], ["Steps", data.totals.steps], ["Verified", judged("Verified"), "good"],
    ["No effect", judged("No effect"), "attention"], ["Refused", judged("Refused"), "bad"], ["Requests", data.totals.requests],
  ];
  for (const [name, figure, tone] of figures.filter(([, figure]) => figure)) {
    byId("figures").append(make("div", tone, make("dt", "", name), make("dd", "", figure.toLocaleString())));
  }
  byId("notices").append(...data.notices.map((notice) => make("p", "", notice)));
}

function markOf({ at, end }, tone, words, onClick) {
  const mark = make("button", tone);
  Object.assign(mark, { title: words, tabIndex: -1 });
  Object.assign(mark.style, { left: `min(${share(at - began)}, 100% - 5px)`, width: share(end - at) });
  mark.addEventListener("click", onClick);
  return mark;
}

function drawTimeline() {
  const lanes = { Agent: [], Person: [], Requests: [], Console: [] };
  for (const entry of entries) {
    entry.buttons.push(markOf(entry, entry.tone, entry.what, () => goTo(entry)));
    lanes[entry.lane].push(entry.buttons.at(-1));
  }
  lanes.Video = stretches.map((stretch) =>
    markOf(stretch, "plain", stretch.file, (event) => {
      seek(stretch.at + ((stretch.end - stretch.at) * event.offsetX) / event.target.offsetWidth);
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
    const [what, verdict, more] = ["what", "verdict", "more"].map((part) => make("span", part, entry[part]));
    const button = make("button", entry.tone, make("time", "", clock(entry.at - began)), signOf(entry.sign), what, verdict, more);
    button.addEventListener("click", () => goTo(entry));
    entry.buttons = [button];
    entry.row = byId("list").appendChild(make("li", entry.kind === "Steps" ? "step" : "minor", button));
    entry.row.classList.toggle("quiet", entry.tone === "accent" && agents.size === 1 && !entry.more.includes("\n"));
  }
  const kinds = {
    All: () => true,
    ...Object.fromEntries(["Steps", "Requests", "Console"].map((kind) => [kind, (entry) => entry.kind === kind])),
    Problems: (entry) => entry.tone === "bad" || entry.tone === "attention",
  };
  let shown = "All";
  function filter() {
    const wanted = byId("search").value.trim().toLowerCase();
    for (const entry of entries) {
      entry.row.hidden = !kinds[shown](entry) || !joined(entry.what, entry.more, entry.verdict).toLowerCase().includes(wanted);
    }
    for (const button of byId("kinds").children) button.setAttribute("aria-pressed", button.textContent === shown);
    byId("nothing").hidden = entries.some((entry) => !entry.row.hidden);
  }
  for (const kind of Object.keys(kinds).filter((name) => entries.some(kinds[name]))) {
    byId("kinds").appendChild(make("button", "", kind)).addEventListener("click", () => {
      shown = kind;
      filter();
    });
  }
  byId("search").addEventListener("input", filter);
  filter();
}

function drawFooter() {
  for (const { name, size } of data.files) {
    const words = FILES[name.endsWith(".har") ? "har" : name.match(/^[a-z]+/)[0]];
    const link = make("a", "", name, make("span", "", joined(words, amount(size))));
    link.href = name;
    byId("files").append(make("li", "", link));
  }
  const kinds = data.masked.map(([what, count]) => make("li", "", sentence(what), make("span", "", counted(count, "record"))));
  byId("masked").append(...(kinds.length ? kinds : [make("li", "", "Nothing was masked.")]));
}

drawHeader();
drawList();
drawTimeline();
drawFooter();
document.body.classList.toggle("without-video", !stretches.length);
if (stretches.length) drawPlayer();
