// Shows the page at the chosen entry: its picture from before or after, or the video.
import { byId, data, make, signOf } from "./elements.js";
import { began, share, steps, stretches } from "./entries.js";
import { withoutScheme } from "./words.js";
/** @import { Entry, Stretch } from "./types.js" */

// A step's effect reaches the video a frame or so after its verdict.
const EFFECT_SECONDS = 0.15;
const SLIDE_MILLIS = 1200;
const video = /** @type {HTMLVideoElement} */ (byId("video"));
const picture = byId("picture");
const hasPictures = steps.some((step) => step.after);

/**
 * `view` is "Before", "After" or "Video". `onStep` is told of each step that playing reaches.
 * report.js sets `entry` and `onStep` before anything is shown.
 */
export const stage = /** @type {{ view: string, entry: Entry, onStep(step: Entry): void }} */ ({
  view: hasPictures || !stretches.length ? "After" : "Video",
});
/** @type {Set<string>} */
const missingVideos = new Set();
let loadedFile = "";
let soughtSecond = 0;
/** @type {number | undefined} */
let slideTimer;

const speed = () => parseFloat(/** @type {HTMLSelectElement} */ (byId("speed")).value);
const isPlaying = () => slideTimer !== undefined || !video.paused;

/** @param {number} at */
function showMoment(at) {
  const page = data.pages.findLast((one) => one.at <= at) ?? data.pages[0];
  byId("timeline").style.setProperty("--now", share(at - began));
  byId("page-title").textContent = page?.title ?? "";
  byId("page-url").textContent = withoutScheme(page?.url ?? "");
}

/** Shows the picture or the video, or else these words in their place. */
function showScreen(words = "") {
  byId("blank").textContent = words;
  byId("still").hidden = words !== "" || stage.view === "Video";
  video.hidden = words !== "" || stage.view !== "Video";
  for (const button of byId("views").children) button.ariaPressed = `${button.textContent === stage.view}`;
  const label = isPlaying() ? "Pause" : "Play";
  byId("play").ariaLabel = label;
  byId("play").replaceChildren(signOf(label));
}

/** Places a marker on the picture, or hides it. @param {HTMLElement} marker @param {number[]} viewport @param {number[]} sides */
function placeOn(marker, viewport, sides) {
  marker.hidden = !sides.length;
  ["left", "top", "width", "height"].forEach((side, index) => {
    marker.style.setProperty(side, index in sides ? `${(100 * sides[index]) / viewport[index % 2]}%` : "");
  });
}

/** @param {Entry} entry */
function showPicture(entry) {
  const isBefore = stage.view === "Before";
  let file = isBefore ? entry.before : entry.after;
  // What has no pictures of its own, such as a request or a read, shows the page as the last step left it.
  if (!entry.before && !entry.after) file = steps.findLast((step) => step.after && step.end <= entry.end)?.after;
  const viewport = entry.viewport ?? steps.find((step) => step.after === file)?.viewport ?? [16, 10];
  byId("still").style.setProperty("--shape", `${viewport[0] / viewport[1]}`);
  const aim = (isBefore && entry.aim) || [];
  placeOn(byId("pointer"), viewport, aim.slice(0, 2));
  placeOn(byId("target"), viewport, aim.slice(2));
  showMoment(isBefore ? entry.at : entry.end);
  if (file) Object.assign(picture, { src: file, alt: `The page ${stage.view.toLowerCase()}: ${entry.what}` });
  const why = hasPictures
    ? "The page was blank or busy, or a dialog was open."
    : "The policy's record_steps was off, or this browser takes none.";
  showScreen(file ? "" : `No picture was kept here. ${why}`);
}

/** @param {Stretch} stretch @param {number} at */
function showVideo(stretch, at) {
  if (loadedFile !== stretch.file) {
    URL.revokeObjectURL(video.src);
    video.src = loadedFile = stretch.file;
  }
  video.defaultPlaybackRate = video.playbackRate = speed();
  video.currentTime = soughtSecond = stretch.second + Math.max(0, Math.min(at, stretch.end) - stretch.at);
  showScreen(
    missingVideos.has(loadedFile) ? `${loadedFile} cannot be played. It belongs in the same folder as this page.` : "",
  );
}

/** Shows the video at that time, if it ran at any time since `from`. @param {number} at */
export function seek(at, from = at) {
  const stretch = stretches.findLast((one) => one.at <= at);
  stage.view = "Video";
  stop();
  showMoment(at);
  if (stretch && from <= stretch.end) return showVideo(stretch, at);
  showScreen(
    stretches.length
      ? "No video was running at this moment."
      : "No video was recorded. browser_video, or the panel's Record button, makes one.",
  );
}

/** @param {Entry} entry */
export function show(entry, view = stage.view) {
  Object.assign(stage, { entry, view });
  if (view !== "Video") {
    video.pause();
    return showPicture(entry);
  }
  const next = steps.find((step) => step !== entry && step.at >= entry.end - 0.002);
  seek(Math.min(entry.end + EFFECT_SECONDS, Math.max(entry.end, next?.at ?? Infinity)), entry.at);
}

function stop() {
  clearTimeout(slideTimer);
  slideTimer = undefined;
  video.pause();
}

/** @param {number} from The index of a step. */
function playSlides(from) {
  const next = steps.slice(from).find((step) => step.after);
  slideTimer = next ? setTimeout(() => playSlides(steps.indexOf(next) + 1), SLIDE_MILLIS / speed()) : undefined;
  if (next) stage.onStep(next);
  show(stage.entry);
}

/** @param {Stretch} [stretch] */
function playVideo(stretch) {
  if (stretch) showVideo(stretch, stretch.at);
  video.play().catch(() => {}); // Its error event says why.
}

export function togglePlaying() {
  /** @param {Entry} step */
  const ahead = (step) => step.after && step.at > stage.entry.at;
  if (isPlaying()) stop();
  else if (stage.view !== "Video") return playSlides(Math.max(0, steps.findIndex(ahead)));
  else if (video.hidden || video.ended)
    playVideo(stretches.find(({ at }) => !video.ended && at >= stage.entry.at) ?? stretches[0]);
  else playVideo();
  showScreen(byId("blank").textContent);
}

function followVideo() {
  if (video.paused && Math.abs(video.currentTime - soughtSecond) < 0.01) return;
  const stretch = stretches.findLast(({ file, second }) => file === loadedFile && second <= video.currentTime);
  if (!stretch || stage.view !== "Video") return;
  const at = stretch.at + video.currentTime - stretch.second;
  const step = steps.findLast((one) => one.at <= at);
  showMoment(at);
  if (step && step !== stage.entry) stage.onStep(step);
}

// Chromium cannot seek in a video from a server that sends no ranges, but can in a copy in memory.
async function makeSeekable() {
  const { seekable, src } = video;
  if (!src.startsWith("http") || (seekable.length && seekable.end(0) > 0)) return;
  const whole = await (await fetch(src)).blob();
  if (video.src !== src) return;
  const wasPlaying = !video.paused;
  video.src = URL.createObjectURL(whole);
  video.currentTime = soughtSecond;
  if (wasPlaying) playVideo();
}

export function drawStage() {
  for (const view of ["Before", "After", "Video"]) {
    const button = byId("views").appendChild(make("button", "", view));
    button.title = `${view} (${view[0]})`;
    button.addEventListener("click", () => show(stage.entry, view));
  }
  byId("play").addEventListener("click", togglePlaying);
  byId("speed").addEventListener("change", () => Object.assign(video, { playbackRate: speed() }));
  picture.addEventListener("error", () =>
    showScreen("The picture is missing. The folder pictures belongs beside this page."),
  );
  video.addEventListener("timeupdate", followVideo);
  video.addEventListener("loadedmetadata", makeSeekable);
  for (const change of ["play", "pause"]) video.addEventListener(change, () => showScreen(byId("blank").textContent));
  video.addEventListener("ended", () => {
    const next = stretches[stretches.findLastIndex(({ file }) => file === loadedFile) + 1];
    if (next && stage.view === "Video") playVideo(next);
  });
  video.addEventListener("error", () => {
    missingVideos.add(loadedFile);
    const stretch = /** @type {Stretch} */ (stretches.find(({ file }) => file === loadedFile));
    if (stage.view === "Video") showVideo(stretch, 0);
  });
  // The browser's own controls would otherwise cover the foot of every paused frame.
  video.addEventListener("pointerenter", () => video.toggleAttribute("controls", true));
  video.addEventListener("pointerleave", (event) => video.toggleAttribute("controls", event.pointerType === "touch"));
}
