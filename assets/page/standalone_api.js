// The library of a layout capture or a contained task.
import { allRoots, isRendered } from "./dom/dom.js";
import { nextPaint } from "./dom/timers.js";
import { declaredFaces, nodesSetAside, sampleText, trialOf } from "./inspect/fonts.js";
import { brokenImages, chosenImages, extent, smallTargets } from "./inspect/layout.js";
import { visibleText } from "./snapshot/readable_text.js";
import { closedRoots } from "./dom/probe_channel.js";

async function wake({ depth }) {
  for (const image of allRoots().flatMap((root) => [...root.querySelectorAll("img[loading=lazy i]")])) {
    if (isRendered(image)) image.loading = "eager";
  }
  for (let top = innerHeight; top < Math.min(extent().height, depth); top += innerHeight) {
    scrollTo({ top, behavior: "instant" });
    await nextPaint();
  }
  scrollTo({ top: 0, left: 0, behavior: "instant" });
  await nextPaint();
}

const visitMethods = {
  brokenImages,
  chosenImages,
  declaredFaces,
  extent,
  sampleText,
  smallTargets,
  trialOf,
  visibleText,
  wake,
  fontsReady: () => document.fonts.ready.then(nextPaint),
  reveal: (_, root) => void (root && closedRoots.set(root.host, root)),
};

export async function library(request, node) {
  const { method, ...given } = JSON.parse(request);
  if (method === "setAside") return nodesSetAside();
  const value = (await visitMethods[method](given, node)) ?? null;
  return JSON.stringify(value, (_, part) => (typeof part === "string" ? part.toWellFormed() : part));
}
