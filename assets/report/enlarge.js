// Lets the picture fill the window, or have its full size. The controls stay, so the steps can be walked that way.
import { byId, label } from "./elements.js";

const player = byId("player");
const screen = byId("screen");
const isEnlarged = () => player.classList.contains("enlarged");
export const isFullSize = () => player.classList.contains("full-size");

/** @param {boolean} on */
function setFullSize(on) {
  player.classList.toggle("full-size", on);
  byId("zoom").ariaPressed = `${on}`;
  screen.tabIndex = on ? 0 : -1;
  if (on) byId("target").scrollIntoView({ block: "center", inline: "center" });
}

/** @param {boolean} on */
export function setEnlarged(on = !isEnlarged()) {
  if (on === isEnlarged()) return;
  const width = byId("still").offsetWidth;
  player.classList.toggle("enlarged", on);
  Object.assign(player, { role: on ? "dialog" : null, ariaModal: on ? "true" : null });
  for (const other of document.querySelectorAll("header, #ending, #notices, #events, #details, #timeline, footer")) {
    other.toggleAttribute("inert", on);
  }
  // On a phone the picture is as wide as the window already.
  setFullSize(on && byId("still").offsetWidth < width * 1.2);
  label("enlarge", on ? "close" : "enlarge", on ? "Back to the report" : "Enlarge the picture", on ? "Esc" : "F");
  byId("enlarge").focus({ preventScroll: true });
}

export const toggleFullSize = () => isEnlarged() && setFullSize(!isFullSize());

label("enlarge", "enlarge", "Enlarge the picture", "F");
label("zoom", "zoom", "Full size", "Z");
byId("enlarge").addEventListener("click", () => setEnlarged());
byId("zoom").addEventListener("click", toggleFullSize);
byId("still").addEventListener("click", () => setEnlarged());
