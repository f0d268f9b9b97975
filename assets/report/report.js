// Builds the report's page, and ties its parts together: what is chosen, its link, and the keys.
import { showDetails } from "./details.js";
import { byId, label, make } from "./elements.js";
import { ending } from "./ending.js";
import { isFullSize, setEnlarged, toggleFullSize } from "./enlarge.js";
import { entries, linkTo, nameOf } from "./entries.js";
import { drawList, makeListed, markRow, neighbour } from "./list.js";
import { pictureOf } from "./pictures.js";
import { player, scrubTo, stop, togglePlaying } from "./player.js";
import { show, stage } from "./stage.js";
import { drawFooter, drawHeader } from "./summary.js";
import { drawTimeline } from "./timeline.js";
/** @import { Cue, Entry, View } from "./types.js" */

/** Browsers limit how often a page may change its address. */
const ADDRESS_MILLIS = 300;
const COPIED_MILLIS = 2000;
const byLink = new Map(entries.map((entry) => [linkTo(entry), entry]));
/** @type {number | undefined} */
let addressTimer;

/** @param {Entry} entry */
function mark(entry) {
  stage.entry = entry;
  showDetails(entry);
  markRow(entry);
  label("copy", "link", `Copy the link to ${nameOf(entry)}`, "L");
}

/** @param {Entry} entry @param {Cue} [cue] */
function goTo(entry, cue) {
  mark(entry);
  show(entry, cue ? "Video" : stage.view, cue);
  for (const near of [neighbour(entry, 1), neighbour(entry, -1)]) {
    const file = near && pictureOf(near, stage.view === "Before" ? "before" : "after").file;
    if (file) new Image().src = file;
  }
}

/** For what passes by, which the Back button should not go through. */
function updateAddressSoon() {
  clearTimeout(addressTimer);
  addressTimer = setTimeout(() => history.replaceState(null, "", linkTo(stage.entry)), ADDRESS_MILLIS);
}

/** What the reader chooses stays: it ends the playing. @param {Entry | undefined} entry */
function choose(entry, isPassing = false) {
  if (!entry) return;
  stop();
  clearTimeout(addressTimer);
  if (isPassing) updateAddressSoon();
  else if (location.hash !== linkTo(entry)) history.pushState(null, "", linkTo(entry));
  makeListed(entry);
  goTo(entry);
}

function followAddress() {
  const entry = byLink.get(location.hash) ?? /** @type {Entry} */ (ending.entry);
  byId("lost").hidden = !location.hash || byLink.has(location.hash);
  stop();
  clearTimeout(addressTimer);
  makeListed(entry);
  goTo(entry);
}

/** @param {View} view */
function chooseView(view) {
  stop();
  show(stage.entry, view);
}

async function copyLink() {
  const link = new URL(linkTo(stage.entry), location.href).href;
  try {
    await navigator.clipboard.writeText(link);
    byId("copied").textContent = "Link copied";
  } catch {
    // A page that is served over plain HTTP has no clipboard.
    history.replaceState(null, "", link);
    byId("copied").textContent = "Copy the link from the address bar";
  }
  setTimeout(() => byId("copied").replaceChildren(), COPIED_MILLIS);
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  const target = /** @type {Element} */ (event.target);
  /** @param {number} by @param {boolean} [anyRow] */
  const move = (by, anyRow) => () => choose(neighbour(stage.entry, by, anyRow), event.repeat);
  /** @type {Record<string, (() => unknown) | undefined>} */
  const keys = {
    ...(isFullSize() && target.id === "screen" ? {} : { arrowleft: move(-1), arrowright: move(1) }),
    ...(target.closest("#list") ? { arrowup: move(-1, true), arrowdown: move(1, true) } : {}),
    k: togglePlaying,
    b: () => chooseView("Before"),
    a: () => chooseView("After"),
    v: () => chooseView("Video"),
    f: () => setEnlarged(),
    z: toggleFullSize,
    l: copyLink,
    escape: () => setEnlarged(false),
    "/": () => byId("search").focus(),
  };
  const act = keys[event.key.toLowerCase()];
  const isTheControls = target.matches("#search") || (target.matches("input, select") && event.key.startsWith("Arrow"));
  if (!act || isTheControls || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  act();
}

function drawControls() {
  for (const view of /** @type {View[]} */ (["Before", "After", "Video"])) {
    const button = byId("views").appendChild(make("button", "", view));
    button.title = `${view} (${view[0]})`;
    button.addEventListener("click", () => chooseView(view));
  }
  label("previous", "previous", "Previous step", "←");
  label("next", "next", "Next step", "→");
  byId("previous").addEventListener("click", () => choose(neighbour(stage.entry, -1)));
  byId("next").addEventListener("click", () => choose(neighbour(stage.entry, 1)));
  byId("copy").addEventListener("click", copyLink);
  addEventListener("keydown", onKey);
  addEventListener("popstate", followAddress);
  addEventListener("resize", () => markRow());
  // Playing would move a row from under the pointer between the press and the release.
  for (const id of ["list", "details"]) byId(id).addEventListener("pointerdown", stop);
  addEventListener("click", (event) => {
    const entry = byLink.get(/** @type {Element} */ (event.target).closest("a")?.getAttribute("href") ?? "");
    if (!entry || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    choose(entry);
  });
}

drawHeader();
drawList();
drawFooter();
byId("player").hidden = byId("details").hidden = byId("timeline").hidden = !entries.length;
if (entries.length) {
  player.mark = mark;
  player.goTo = (entry, cue) => {
    goTo(entry, cue);
    updateAddressSoon();
  };
  drawTimeline((cue) => {
    stage.view = "Video";
    scrubTo(cue);
  });
  drawControls();
  followAddress();
}
