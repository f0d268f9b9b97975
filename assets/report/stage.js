// Shows the page at the chosen entry: its picture from before or after, or its frame of the video.
import { byId, data, make } from "./elements.js";
import { acting, began, clock, countUntil, stretches } from "./entries.js";
import { frameOf, timeOf } from "./frames.js";
import { hasPictures, pictureOf, tieOf, titled } from "./pictures.js";
import { INSTANT } from "./steps.js";
import { moveCursor } from "./timeline.js";
import { withoutScheme } from "./words.js";
/** @import { Cue, Entry, Picture, View } from "./types.js" */

/** A page's title is noted a little after the step that brought it. */
const TITLE_SECONDS = 0.3;
const SEEK_TOLERANCE_SECONDS = 0.01;
const FRAME_WAIT_MILLIS = 100;
export const video = /** @type {HTMLVideoElement} */ (byId("video"));
export const scrubber = /** @type {HTMLInputElement} */ (byId("scrubber"));

/** What is on show. `cue` is where the video was last sent, if it is on show. report.js sets `entry` at the start. */
export const stage = /** @type {{ view: View, entry: Entry, cue?: Cue }} */ ({
  view: hasPictures || !stretches.length ? "After" : "Video",
});
/** @type {Set<string>} */
const brokenVideos = new Set();
let loadedFile = "";

/** @param {number} at @param {number} [pageAt] The time for which the page's title and address are wanted. */
export function showMoment(at, pageAt = at) {
  const page = data.pages.findLast((one) => one.at <= pageAt);
  byId("page-title").textContent = page?.title ?? "";
  byId("page-url").textContent = withoutScheme(page?.url ?? "");
  moveCursor(at);
}

/** Places a marker on the picture, or hides it. @param {HTMLElement} marker @param {number[]} viewport @param {number[]} sides */
function placeOn(marker, viewport, sides) {
  marker.hidden = !sides.length;
  ["left", "top", "width", "height"].forEach((side, index) => {
    marker.style.setProperty(side, index in sides ? `${(100 * sides[index]) / viewport[index % 2]}%` : "");
  });
}

/** @param {number[]} size */
function setSize([width, height]) {
  byId("player").style.setProperty("--shape", `${width / height}`);
  byId("player").style.setProperty("--width", `${width}px`);
}

/** @param {string} note What is on show. @param {string} [reason] Why nothing is. */
function explain(note, reason = "") {
  byId("caption").textContent = byId("caption").title = note;
  byId("blank").textContent = reason;
  byId("still").hidden = reason !== "";
}

/** @param {Picture} picture */
function putPicture({ file, step, note }) {
  const old = byId("picture");
  // An element that is given a new source keeps its old pixels until that has loaded.
  if (old.getAttribute("src") !== file) {
    const fresh = Object.assign(make("img"), { id: "picture" }, file ? { src: file } : { hidden: true });
    fresh.addEventListener("error", () => {
      fresh.removeAttribute("src");
      if (fresh.isConnected && !stage.cue)
        explain("", "The picture is missing. The folder pictures belongs beside this page.");
    });
    old.replaceWith(fresh);
  }
  byId("picture").setAttribute("alt", note);
  const viewport = step?.viewport ?? [1280, 800];
  setSize(viewport);
  const aim = (stage.view === "Before" && step === (stage.entry.step ?? stage.entry) && step.aim) || [];
  placeOn(byId("pointer"), viewport, aim.slice(0, 2));
  placeOn(byId("target"), viewport, aim.slice(2));
}

const seekableUntil = () => (video.seekable.length ? video.seekable.end(0) : 0);

/** The video is hidden until it is at its cue, as it still shows where it was. */
function revealVideo() {
  const isBusy = video.seeking || video.readyState < video.HAVE_CURRENT_DATA;
  if (!stage.cue || isBusy || video.classList.contains("ready")) return;
  const second = Math.min(stage.cue.second, video.duration);
  if (Math.abs(video.currentTime - second) > SEEK_TOLERANCE_SECONDS) {
    // A browser stops short if the file has not yet loaded that far.
    if (seekableUntil() >= second) video.currentTime = second;
    return;
  }
  // A seek ends a moment before its frame is there. The callback does not come if that frame is there already.
  const { cue } = stage;
  const reveal = () => {
    if (stage.cue !== cue || video.seeking) return;
    setSize([video.videoWidth, video.videoHeight]);
    video.classList.add("ready");
  };
  video.requestVideoFrameCallback?.(reveal);
  setTimeout(reveal, FRAME_WAIT_MILLIS);
}

/** @param {Cue} cue */
function seek(cue) {
  stage.cue = cue;
  if (loadedFile !== cue.stretch.file) {
    URL.revokeObjectURL(video.src);
    video.src = loadedFile = cue.stretch.file;
  }
  video.currentTime = cue.second;
  scrubber.max = `${data.videos.find(({ file }) => file === loadedFile)?.seconds}`;
  if (!scrubber.matches(":focus, :active")) scrubber.value = `${cue.second}`;
}

/** Says what the video shows at a place other than a step's own frame. @param {Entry} step @param {number} at */
export function explainVideo(step, at) {
  const frame = frameOf(step);
  if (typeof frame !== "string") explain(`Video, ${at < timeOf(frame) ? "during" : "after"} ${titled(step)}`);
  else explain(`Video at ${clock(at - began)}. It trails the page here, so the frame may be that of an earlier step.`);
}

/** @param {Entry} entry @param {View} view @param {Cue} [cue] A place in the video other than the entry's own. */
export function show(entry, view, cue) {
  Object.assign(stage, { entry, view, cue: undefined });
  video.pause();
  video.classList.remove("ready");
  for (const button of byId("views").children) button.ariaPressed = `${button.textContent === view}`;
  const own = entry.step ?? entry;
  const picture = pictureOf(entry, view === "Before" ? "before" : "after");
  let frame = view === "Video" ? (cue ?? frameOf(entry)) : "";
  if (typeof frame !== "string" && brokenVideos.has(frame.stretch.file)) {
    frame = `${frame.stretch.file} cannot be played. It belongs in the same folder as this page.`;
  }
  putPicture(cue ? { note: "" } : picture);
  scrubber.hidden = typeof frame === "string";
  if (typeof frame !== "string") {
    seek(frame);
    if (cue) explainVideo(entry, timeOf(cue));
    else
      explain(
        `Video, ${own.acts ? "after" : "at"} ${own.kind === "Steps" ? titled(own) : "this moment"}${tieOf(entry)}`,
      );
  } else {
    const note =
      frame && picture.file
        ? `${frame} This is the picture ${picture.note.replace(/^./, (first) => first.toLowerCase())}`
        : `${frame} ${picture.note}`.trim();
    if (picture.file) explain(note);
    else explain(own.kind === "Steps" ? `S${titled(own).slice(1)}` : entry.what, note);
  }
  const limit = (acting[countUntil(acting, own.at)]?.at ?? Infinity) + INSTANT;
  if (cue) showMoment(timeOf(cue));
  else if (view === "Before") showMoment(entry.at, own.at + INSTANT);
  else showMoment(entry.kind === "Steps" ? entry.end : entry.at, Math.min(own.end + TITLE_SECONDS, limit));
}

// A browser cannot seek freely in a video from a server that sends no ranges, but can in a copy in memory.
async function makeSeekable() {
  const { src } = video;
  if (!src.startsWith("http") || seekableUntil() >= video.duration) return;
  const whole = await (await fetch(src)).blob();
  if (video.src !== src) return;
  video.classList.remove("ready");
  video.src = URL.createObjectURL(whole);
  if (stage.cue) video.currentTime = stage.cue.second;
}

video.addEventListener("loadedmetadata", makeSeekable);
for (const change of ["seeked", "loadeddata", "canplay"]) video.addEventListener(change, revealVideo);
video.addEventListener("error", () => {
  brokenVideos.add(loadedFile);
  if (stage.cue) show(stage.entry, "Video");
});
