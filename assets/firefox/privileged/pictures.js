// The live view's pictures, and screenshots.
import { pause, windowOf, until } from "./gecko.js";
import { hasFocus } from "./input.js";

/**
 * What is kept between a tab's pictures: two canvases, the handle of the frame-time recording, and the newest wait for a redraw.
 * @typedef {{ whole?: CanvasRenderingContext2D, small?: CanvasRenderingContext2D, recording?: number, wait?: object }} View
 */

const JPEG_QUALITY = 0.8;
const QUICK_JPEG_QUALITY = 0.65;
const SKETCH_MILLIS = 150;

/**
 * A canvas of that size: the kept one, if it fits.
 * @param {number} width @param {number} height @param {CanvasRenderingContext2D} [kept]
 */
function canvasOf(width, height, kept) {
  if (kept?.canvas.width === width && kept.canvas.height === height) return kept;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d", { alpha: false, willReadFrequently: true }));
}

/** @param {CanvasRenderingContext2D} drawn @param {[type: string, quality?: number]} format */
const encoded = ({ canvas }, ...format) => canvas.toDataURL(...format).split(",")[1];
/** @param {Browser} browser @param {DOMRect | null} area @param {number} scale @returns {Promise<ImageBitmap>} */
const snapshotOf = (browser, area, scale) =>
  browser.browsingContext.currentWindowGlobal.drawSnapshot(area, scale, "white");
/** @type {WeakMap<Browser, View>} */
const views = new WeakMap();

/**
 * What the compositor shows. Unlike a screenshot it has the caret, and needs nothing of a busy page.
 * @param {Browser} browser @param {View} view @param {number} largestScale
 */
function composited(browser, view, largestScale) {
  const window = windowOf(browser);
  const { x, y, width, height } = browser.getBoundingClientRect();
  const ratio = window.devicePixelRatio;
  /** @param {number} scale */
  const sides = (scale) =>
    /** @type {[number, number]} */ ([width, height].map((side) => Math.max(1, Math.round(side * scale))));
  view.whole = canvasOf(...sides(ratio), view.whole);
  const { whole } = view;
  whole.setTransform(ratio, 0, 0, ratio, 0, 0);
  const flags = whole.DRAWWINDOW_DRAW_CARET | whole.DRAWWINDOW_DRAW_VIEW | whole.DRAWWINDOW_USE_WIDGET_LAYERS;
  whole.drawWindow(window, x, y, width, height, "white", flags);
  view.recording = window.windowUtils.startFrameTimeRecording();
  if (largestScale >= ratio) return whole;
  view.small = canvasOf(...sides(largestScale), view.small);
  view.small.drawImage(whole.canvas, 0, 0, ...sides(largestScale));
  return view.small;
}

/**
 * The page drawn afresh at a small scale, with the caret added. Null if the page is too busy for that.
 * @param {Browser} browser @param {View} view @param {number} scale
 */
async function sketched(browser, view, scale) {
  const drawing = snapshotOf(browser, null, scale).catch(() => null);
  const image = await Promise.race([drawing, pause(SKETCH_MILLIS)]);
  if (!image) return null;
  view.small = canvasOf(image.width, image.height, view.small);
  view.small.drawImage(image, 0, 0);
  image.close();
  const { windowUtils: utils, devicePixelRatio } = windowOf(browser);
  const typing = hasFocus(browser) && utils.IMEStatus !== utils.IME_STATUS_DISABLED;
  const selection = typing && utils.sendQueryContentEvent(utils.QUERY_SELECTED_TEXT, 0, 0, 0, 0);
  if (selection?.succeeded && !selection.notFound && !selection.text) {
    const caret = utils.sendQueryContentEvent(utils.QUERY_CARET_RECT, selection.offset, 0, 0, 0);
    const [left, top, height] = [caret.left, caret.top, caret.height].map((pixels) =>
      Math.round((pixels * scale) / devicePixelRatio),
    );
    view.small.save();
    Object.assign(view.small, { fillStyle: "white", globalCompositeOperation: "difference" });
    view.small.fillRect(left, top, 1, height);
    view.small.restore();
  }
  return view.small;
}

/**
 * The viewport's size and a JPEG. A sharp picture is too slow for a page that is `moving`, most of all on a dense screen.
 * @param {{ browser: Browser, largest: number[], moving: boolean }} _
 */
export async function picture({ browser, largest, moving }) {
  const { clientWidth: width, clientHeight: height } = browser;
  const view = views.get(browser) ?? {};
  views.set(browser, view);
  const ratio = windowOf(browser).devicePixelRatio;
  // A canvas that shrinks by more than half breaks up text.
  const scale = Math.max(ratio / 2, Math.min(largest[0] / width, largest[1] / height));
  const sketch = moving && ratio > 1 && browser.fullZoom === 1 && (await sketched(browser, view, Math.min(scale, 1)));
  const sides = [width, height].map((side) => Math.round(side / browser.fullZoom));
  const drawn = sketch || composited(browser, view, scale);
  return [...sides, encoded(drawn, "image/jpeg", moving ? QUICK_JPEG_QUALITY : JPEG_QUALITY)].join();
}

/**
 * Whether the compositor draws again soon. Its record of frame times tells that without a look at the pixels.
 * @param {{ browser: Browser }} _
 */
export function redrawn({ browser }) {
  const { windowUtils } = windowOf(browser);
  const view = /** @type {View} */ (views.get(browser));
  const wait = {};
  view.wait = wait;
  return until(() => {
    if (view.wait !== wait) return true;
    const frames = windowUtils.stopFrameTimeRecording(view.recording).length;
    view.recording = windowUtils.startFrameTimeRecording();
    return frames > 0;
  });
}

/** @param {{ browser: Browser, area: number[] | null, jpeg: boolean }} _ */
export async function screenshot({ browser, area, jpeg }) {
  const image = await snapshotOf(browser, area && new DOMRect(...area), 1);
  const shot = canvasOf(image.width, image.height);
  shot.drawImage(image, 0, 0);
  image.close();
  return jpeg ? encoded(shot, "image/jpeg", QUICK_JPEG_QUALITY) : encoded(shot, "image/png");
}
