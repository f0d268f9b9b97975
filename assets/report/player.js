// Plays the listed steps one by one. In a video it runs between them, and rests on a step that would pass unseen.
import { byId, data, label } from "./elements.js";
import { countUntil, stretches } from "./entries.js";
import { cueAt, cueIn, frameOf, timeOf } from "./frames.js";
import { neighbour } from "./list.js";
import { pictureOf } from "./pictures.js";
import { explainVideo, scrubber, showMoment, stage, video } from "./stage.js";
import { steps } from "./steps.js";
/** @import { Cue, Entry } from "./types.js" */

const SLIDE_MILLIS = 1200;
const LEAST_MILLIS_IN_VIDEO = 500;
/** Over less of the video than this it jumps, as frames there may still be an earlier step's. */
const SHORTEST_RUN_SECONDS = 0.5;
const TICK_MILLIS = 15;
/** How far a video at normal speed may run on before it is stopped. */
const BRAKING_SECONDS = 0.06;

/** report.js sets these: `mark` only marks an entry, and `goTo` also shows it. */
export const player = /** @type {{ mark(entry: Entry): void, goTo(entry: Entry, cue?: Cue): void }} */ ({});
/** Stands for one spell of playing, which ends once this is another. @type {object | undefined} */
let spell;

const speed = () => parseFloat(/** @type {HTMLSelectElement} */ (byId("speed")).value);
const tick = () => new Promise((done) => setTimeout(done, TICK_MILLIS));
const isSeeking = () => Boolean(stage.cue) && !video.classList.contains("ready");

export function stop() {
  spell = undefined;
  video.pause();
  label("play", "Play", "Play", "K");
}

/** Lets the video run to just short of that time, if that is worth it. @param {object} mine @param {number} at */
async function runUntil(mine, at) {
  if (!stage.cue) return;
  const { stretch } = stage.cue;
  const goal = cueAt(stretch, at).second;
  if (goal - video.currentTime < SHORTEST_RUN_SECONDS) return;
  video.play().catch(() => {}); // Its error event says why.
  while (spell === mine && !video.paused && video.currentTime < goal - BRAKING_SECONDS * speed()) {
    video.playbackRate = speed();
    scrubber.value = `${video.currentTime}`;
    showMoment(timeOf({ stretch, second: video.currentTime }));
    await tick();
  }
  if (spell === mine) video.pause();
}

/** @param {object} mine @param {boolean} isSeen Whether what is on show has had its time already. */
async function playOn(mine, isSeen) {
  while (spell === mine) {
    while (spell === mine && isSeeking()) await tick();
    const shownAt = isSeen ? -Infinity : performance.now();
    const next = neighbour(stage.entry, 1);
    // The video would run through the steps that the filter leaves out.
    const following =
      steps[stage.entry.kind === "Steps" ? steps.indexOf(stage.entry) + 1 : countUntil(steps, stage.entry.at)];
    if (spell === mine && next === following) await runUntil(mine, next?.at ?? Infinity);
    const least = stage.view === "Video" ? LEAST_MILLIS_IN_VIDEO : SLIDE_MILLIS;
    while (spell === mine && next && performance.now() < shownAt + least / speed()) await tick();
    if (spell !== mine) return;
    if (!next) return stop();
    const frame = frameOf(next);
    const runsOn = next === following && typeof frame !== "string" && frame.stretch === stage.cue?.stretch;
    if (runsOn && frame.second - video.currentTime >= SHORTEST_RUN_SECONDS) {
      player.mark(next);
      explainVideo(next, next.at);
      await runUntil(mine, timeOf(frame));
    }
    // With neither a frame nor a picture of its own, as under record_steps = false, the video is all there is to see.
    const stretch = stretches.find(({ at, end }) => at <= next.end && next.end <= end);
    const isUnseen = stage.view === "Video" && typeof frame === "string" && !pictureOf(next, "after").file;
    if (spell === mine) player.goTo(next, isUnseen && stretch ? cueAt(stretch, next.end) : undefined);
    isSeen = false;
  }
}

/** Whether an action, or some of the video, is still to come. */
function hasMore() {
  const seconds = data.videos.find(({ file }) => file === stage.cue?.stretch.file)?.seconds ?? 0;
  let next = neighbour(stage.entry, 1);
  while (next?.kind === "Steps" && !next.isAction) next = neighbour(next, 1);
  return Boolean(next) || seconds - video.currentTime > 2 * SHORTEST_RUN_SECONDS;
}

export async function togglePlaying() {
  if (spell) return stop();
  const mine = {};
  spell = mine;
  label("play", "Pause", "Pause", "K");
  const first = hasMore() ? undefined : neighbour(undefined, 1);
  if (first) player.goTo(first);
  await playOn(mine, !first);
}

/** Goes to a place in the video, or to the frame of a quick step that was under way there. @param {Cue} cue */
export function scrubTo(cue) {
  const step = steps[countUntil(steps, timeOf(cue)) - 1] ?? stage.entry;
  const frame = frameOf(step);
  const isQuick = typeof frame !== "string" && timeOf(frame) - step.at < SHORTEST_RUN_SECONDS;
  stop();
  player.goTo(step, isQuick && timeOf(cue) < timeOf(frame) ? undefined : cue);
}

scrubber.addEventListener("input", () => stage.cue && scrubTo(cueIn(stage.cue.stretch.file, scrubber.valueAsNumber)));
byId("play").addEventListener("click", togglePlaying);
stop();
