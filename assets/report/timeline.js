// Draws the whole session on one time axis.
import { byId, make } from "./elements.js";
import { began, clock, entries, length, linkTo, share, stretches } from "./entries.js";
import { cueAt } from "./frames.js";
/** @import { Cue } from "./types.js" */

const TICK_SECONDS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400];
/** Marks of one colour that begin closer than this part of the axis cannot be told apart, so only the first is drawn. */
const FINEST = 1 / 400;
const cursor = make("i", "cursor");

/** @param {number} at */
export function moveCursor(at) {
  cursor.style.left = share(at - began);
}

/** @param {{ at: number, end: number }} time @param {string} tone @param {string} words */
function markOf({ at, end }, tone, words) {
  const mark = make("a", tone);
  Object.assign(mark, { title: words, tabIndex: -1 });
  Object.assign(mark.style, { left: `min(${share(at - began)}, 100% - 5px)`, width: share(end - at) });
  return mark;
}

/** @param {(cue: Cue) => void} onVideo Called with the place in a video that was clicked. */
export function drawTimeline(onVideo) {
  /** @type {Record<string, HTMLElement[]>} */
  const lanes = { Agent: [], Person: [], Requests: [], Console: [] };
  const drawn = new Set();
  for (const entry of entries) {
    const spot = [
      entry.lane,
      entry.tone,
      ...[entry.at, entry.end].map((at) => Math.round((at - began) / length / FINEST)),
    ].join();
    if (drawn.has(spot)) continue;
    drawn.add(spot);
    lanes[entry.lane].push(Object.assign(markOf(entry, entry.tone, entry.what), { href: linkTo(entry) }));
  }
  lanes.Video = stretches.map((stretch) => {
    const mark = markOf(stretch, "plain", stretch.file);
    mark.addEventListener("click", ({ offsetX }) => {
      onVideo(cueAt(stretch, stretch.at + ((stretch.end - stretch.at) * Math.max(0, offsetX)) / mark.offsetWidth));
    });
    return mark;
  });
  const shown = Object.entries(lanes).filter(([, marks]) => marks.length);
  const every = TICK_SECONDS.find((seconds) => length / seconds <= 6) ?? length / 6;
  const axis = make("div", "axis");
  for (let second = 0; second < length * 0.95; second += every) {
    axis.appendChild(make("span", "", clock(second, every < 1 ? 1 : 0))).style.left = share(second);
  }
  byId("timeline").append(
    make("div", "names", ...shown.map(([name]) => make("span", "", name))),
    make("div", "lanes", ...shown.map(([, marks]) => make("div", "lane", ...marks)), cursor, axis),
  );
}
