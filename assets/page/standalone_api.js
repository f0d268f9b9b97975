// What the core can ask of a page in a layout capture or a contained task. These run without the app, and without a probe.
import { everyElement, isRendered, isShown } from "./dom/dom.js";
import { extent } from "./dom/boxes.js";
import { nextPaint } from "./dom/timers.js";
import { declaredFonts, sampledNodes, sampleText, sampleFamily } from "./inspect/fonts.js";
import { brokenImages, chosenImages, smallTargets } from "./inspect/layout.js";
import { visibleText } from "./snapshot/readable_text.js";
import { closedRoots } from "./dom/probe_channel.js";

const shownFrames = () => everyElement("iframe, frame").filter(isShown);

function wakeImages() {
  for (const image of /** @type {HTMLImageElement[]} */ (everyElement("img[loading=lazy i]"))) {
    if (isRendered(image)) image.loading = "eager";
  }
}

/** Makes lazy content load, by scrolling down as far as `depth` and back. @param {{ depth: number }} _ */
async function wake({ depth }) {
  wakeImages();
  for (let top = innerHeight; top < Math.min(extent().height, depth); top += innerHeight) {
    scrollTo({ top, behavior: "instant" });
    await nextPaint();
  }
  scrollTo({ top: 0, left: 0, behavior: "instant" });
  await nextPaint();
}

/** @type {Record<string, (given: any, node?: ShadowRoot) => unknown>} */
const methods = {
  brokenImages,
  chosenImages,
  declaredFonts,
  extent,
  sampleText,
  smallTargets,
  sampleFamily,
  visibleText,
  wake,
  wakeImages,
  frameCount: () => shownFrames().length,
  fontsReady: () => document.fonts.ready.then(nextPaint),
  /** The core has found a closed shadow root. */
  reveal(_, root) {
    if (root) closedRoots.set(root.host, root);
  },
};

/** @param {string} request @param {ShadowRoot} [node] */
export async function library(request, node) {
  const { method, ...given } = JSON.parse(request);
  if (method === "sampledNodes") return sampledNodes();
  if (method === "frame") return shownFrames()[given.index];
  const value = (await methods[method](given, node)) ?? null;
  return JSON.stringify(value, (_, part) => (typeof part === "string" ? part.toWellFormed() : part));
}
