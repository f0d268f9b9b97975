// Shows the page at the chosen entry: its picture from before or after, or the video.
import { byId, data, make, signOf } from "./elements.js";
import { began, share, steps, stretches } from "./entries.js";
import { withoutScheme } from "./words.js";

// A step's effect reaches the video a frame or so after its verdict.
const EFFECT_SECONDS = 0.15;
const SLIDE_MILLIS = 1200;
const [video, picture] = [byId("video"), byId("picture")];
const hasPictures = steps.some((step) => step.after);

/** `onStep` is told of each step that playing reaches. */
export const stage = { view: hasPictures || !stretches.length ? "After" : "Video", entry: null, onStep: null };
const missingVideos = new Set();
let [playing, soughtSecond, slides] = ["", 0, null];

const speed = () => parseFloat(byId("speed").value);
const isPlaying = () => slides !== null || !video.paused;

function showMoment(at) {
  const page = data.pages.findLast((one) => one.at <= at) ?? data.pages[0];
  byId("timeline").style.setProperty("--now", share(at - began));
  byId("page-title").textContent = page?.title ?? "";
  byId("page-url").textContent = withoutScheme(page?.url ?? "");
}

/** With words, they stand in the picture's place. */
function showScreen(words = "") {
  byId("blank").textContent = words;
  byId("still").hidden = words !== "" || stage.view === "Video";
  video.hidden = words !== "" || stage.view !== "Video";
  for (const button of byId("views").children) button.setAttribute("aria-pressed", button.textContent === stage.view);
  byId("play").ariaLabel = isPlaying() ? "Pause" : "Play";
  byId("play").replaceChildren(signOf(byId("play").ariaLabel));
}

function placeOn(element, [width, height], sides) {
  element.hidden = !sides?.length;
  ["left", "top", "width", "height"].forEach((side, index) => {
    element.style[side] = sides?.[index] === undefined ? "" : `${(100 * sides[index]) / (index % 2 ? height : width)}%`;
  });
}

function showPicture(entry) {
  const isBefore = stage.view === "Before";
  // What has no pictures of its own, such as a request or a read, shows the page as the last step left it.
  const file =
    entry.before || entry.after
      ? entry[stage.view.toLowerCase()]
      : steps.findLast((step) => step.after && step.end <= entry.end)?.after;
  const viewport = entry.viewport ?? steps.find((step) => step.after === file)?.viewport ?? [16, 10];
  byId("still").style.setProperty("--shape", viewport[0] / viewport[1]);
  placeOn(byId("pointer"), viewport, isBefore && entry.aim?.slice(0, 2));
  placeOn(byId("target"), viewport, isBefore && entry.aim?.slice(2));
  showMoment(isBefore ? entry.at : entry.end);
  if (file) Object.assign(picture, { src: file, alt: `The page ${stage.view.toLowerCase()}: ${entry.what}` });
  const why = hasPictures
    ? "The page was blank or busy, or a dialog was open."
    : "The policy's record_steps was off, or this browser takes none.";
  showScreen(file ? "" : `No picture was kept here. ${why}`);
}

function showVideo(stretch, at) {
  if (playing !== stretch.file) {
    URL.revokeObjectURL(video.src);
    video.src = playing = stretch.file;
  }
  video.defaultPlaybackRate = video.playbackRate = speed();
  video.currentTime = soughtSecond = stretch.second + Math.max(0, Math.min(at, stretch.end) - stretch.at);
  showScreen(
    missingVideos.has(playing) ? `${playing} cannot be played. It belongs in the same folder as this page.` : "",
  );
}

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
  clearTimeout(slides);
  slides = null;
  video.pause();
}

function playSlides(from) {
  const next = steps.slice(from).find((step) => step.after);
  slides = next ? setTimeout(() => playSlides(steps.indexOf(next) + 1), SLIDE_MILLIS / speed()) : null;
  if (next) stage.onStep(next);
  show(stage.entry);
}

function playVideo(stretch) {
  if (stretch) showVideo(stretch, stretch.at);
  video.play().catch(() => {}); // Its error event says why.
}

export function togglePlaying() {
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
  const stretch = stretches.findLast(({ file, second }) => file === playing && second <= video.currentTime);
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
    const next = stretches[stretches.findLastIndex(({ file }) => file === playing) + 1];
    if (next && stage.view === "Video") playVideo(next);
  });
  video.addEventListener("error", () => {
    missingVideos.add(playing);
    if (stage.view === "Video")
      showVideo(
        stretches.find(({ file }) => file === playing),
        0,
      );
  });
  // The browser's own controls would otherwise cover the foot of every paused frame.
  video.addEventListener("pointerenter", () => video.toggleAttribute("controls", true));
  video.addEventListener("pointerleave", (event) => video.toggleAttribute("controls", event.pointerType === "touch"));
}
