// Finds the video's frame for an entry. Frames trail the page, so a step's time alone does not tell which is its own.
import { data } from "./elements.js";
import { acting, countUntil, stretches } from "./entries.js";
import { INSTANT, steps } from "./steps.js";
/** @import { Cue, Entry, Stretch } from "./types.js" */

/** How long the effect of a step with no frame of its own may take to reach the video. */
const LAG_SECONDS = 0.5;

/** @param {Cue} cue */
export const timeOf = ({ stretch, second }) => stretch.at + second - stretch.second;
/** @param {Stretch} stretch @param {number} at @returns {Cue} */
export const cueAt = (stretch, at) => ({ stretch, second: stretch.second + Math.min(at, stretch.end) - stretch.at });
/** @param {string} file @param {number} second @returns {Cue} */
export const cueIn = (file, second) => ({
  stretch: /** @type {Stretch} */ (stretches.findLast((one) => one.file === file && one.second <= second)),
  second,
});

/** The frames that the recording made of steps' pictures, by the picture's number. */
const noted = new Map(
  data.videos.flatMap(({ file, frames, seconds }) =>
    Object.entries(frames)
      .filter(([, second]) => second <= seconds + INSTANT)
      .map(([number, second]) => /** @type {[number | undefined, Cue]} */ ([Number(number), cueIn(file, second)]))
      .filter(([, cue]) => cue.stretch),
  ),
);
/** A recording that is stopped or paused takes a last look. One that is cut off does not. */
const finished = new Set(
  stretches.filter((stretch) =>
    steps.some(
      ({ tool, at, end }) => (tool === "video" || tool === "close") && at < stretch.end && stretch.end < end + 0.05,
    ),
  ),
);

/** The frame that shows the page as this entry left it, or why there is none. @param {Entry} entry @returns {Cue | string} */
export function frameOf(entry) {
  const own = entry.step ?? entry;
  const mine = noted.get(own.after);
  if (mine && timeOf(mine) >= own.at) return mine;
  if (!stretches.length) return "No video was recorded.";
  const moment = own.kind === "Steps" ? own.end : own.at;
  const stretch = stretches.findLast(({ at }) => at <= moment);
  if (!stretch || own.at > stretch.end) return "The video does not cover this moment.";
  const count = own.acts ? acting.indexOf(own) + 1 : countUntil(acting, own.at);
  const [last, limit] = [acting[count - 1], acting[count]?.at ?? Infinity];
  const lasts = last?.end > stretch.at ? noted.get(last.after) : cueAt(stretch, stretch.at);
  const at = Math.max(moment, lasts ? timeOf(lasts) : last.end + LAG_SECONDS);
  if (at < limit && at <= stretch.end) return cueAt(stretch, at);
  if (stretch.end < limit && finished.has(stretch) && !(last?.end > stretch.end)) return cueAt(stretch, stretch.end);
  if (lasts) return lasts;
  return stretch.end < limit
    ? "The video ends before it has a frame of this moment."
    : "The next action followed too soon for the video to have a sure frame of this moment.";
}
