// Runs in Firefox's own window, with the browser's rights, and does what WebDriver BiDi has no command for.
// No page can reach it. Requests are JSON text; a `tab` is a BiDi id.
const { Ci, ChromeUtils, Components, IOUtils, PathUtils, Services } = globalThis;
const { NavigableManager } = ChromeUtils.importESModule("chrome://remote/content/shared/NavigableManager.sys.mjs");

/** @typedef {(facts: { kind: string, [fact: string]: unknown }) => void} Report Sends an event to Horizon. */
/**
 * What is kept between a tab's pictures: two canvases, the handle of the frame-time recording, and the newest wait for a redraw.
 * @typedef {{ whole?: CanvasRenderingContext2D, small?: CanvasRenderingContext2D, recording?: number, wait?: object }} View
 */

/**
 * Firefox is moving its modules to `moz-src:`. Each is loaded when needed, so a missing one breaks only what uses it.
 * @param {string} folder @param {string} name
 */
function moduleOf(folder, name) {
  try {
    return ChromeUtils.importESModule(`resource://gre/modules/${name}.sys.mjs`);
  } catch {
    return ChromeUtils.importESModule(`moz-src:///toolkit/components/${folder}/${name}.sys.mjs`);
  }
}

const JPEG_QUALITY = 0.8;
const QUICK_JPEG_QUALITY = 0.65;
const SKETCH_MILLIS = 150;
const POLL_MILLIS = 40;
const LONGEST_WAIT_MILLIS = 2000;
const FOLDER_PROMPT_MILLIS = 5000;
const LONGEST_STEM_BYTES = 200;
const COOKIE_FORMAT = 1;
const NO_EXPIRY = Number.MAX_SAFE_INTEGER;
const COOKIE_DELAY_MILLIS = 500;

/** @param {number} millis */
const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));
/** @param {string} topic @param {(subject: Gecko) => unknown} handler */
const observe = (topic, handler) => Services.obs.addObserver(handler, topic);
/** @param {Browser} browser @returns {Gecko} */
const windowOf = (browser) => browser.ownerDocument.defaultView;
/** @param {Gecko} frame @returns {string} */
const idOf = (frame) => NavigableManager.getIdForBrowsingContext(frame);

/** Whether `holds` came true in time. @param {() => unknown} holds */
async function until(holds, millis = POLL_MILLIS) {
  const deadline = performance.now() + LONGEST_WAIT_MILLIS;
  while (!holds()) {
    if (performance.now() > deadline) return false;
    await pause(millis);
  }
  return true;
}

// ---- Pictures ----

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
async function picture({ browser, largest, moving }) {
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
function redrawn({ browser }) {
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
async function screenshot({ browser, area, jpeg }) {
  const image = await snapshotOf(browser, area && new DOMRect(...area), 1);
  const shot = canvasOf(image.width, image.height);
  shot.drawImage(image, 0, 0);
  image.close();
  return jpeg ? encoded(shot, "image/jpeg", QUICK_JPEG_QUALITY) : encoded(shot, "image/png");
}

// ---- Focus and input ----

/** @param {Browser} browser */
const hasFocus = (browser) =>
  Services.focus.activeWindow === windowOf(browser) &&
  Services.focus.focusedContentBrowsingContext?.top === browser.browsingContext;

/** The id of the frame that keys go to. @param {{ browser: Browser }} _ */
async function focus({ browser }) {
  if (!hasFocus(browser)) {
    // After a navigation, the focus may still be noted on a frame that is gone.
    if (Services.focus.activeWindow === windowOf(browser)) browser.blur();
    windowOf(browser).focus();
    browser.focus();
    await until(() => hasFocus(browser), 2);
  }
  return idOf(hasFocus(browser) ? Services.focus.focusedContentBrowsingContext : browser.browsingContext);
}

/** @param {{ browser: Browser, text: string }} _ */
function insertText({ browser, text }) {
  // The text goes to whichever page has the focus, which must never be another tab's.
  if (!hasFocus(browser)) throw new Error("The page lost the focus.");
  windowOf(browser).windowUtils.sendContentCommandEvent("insertText", null, text);
  return idOf(Services.focus.focusedContentBrowsingContext);
}

/**
 * BiDi counts clicks by a clock of its own, where Horizon's input says the count. Resolves once the page had each.
 * @param {{ browser: Browser, events: { type: string, x: number, y: number, held: string[] }[] }} _
 */
async function pointer({ browser, events }) {
  const { x: left, y: top } = browser.getBoundingClientRect();
  for (const { type, x, y, held, ...event } of events) {
    const modifiers = held.reduce((bits, name) => bits | Ci.nsIDOMWindowUtils[`MODIFIER_${name.toUpperCase()}`], 0);
    const window = windowOf(browser);
    if (window.closed) return;
    await new Promise((resolve) =>
      window.synthesizeMouseEvent(
        type,
        left + x * browser.fullZoom,
        top + y * browser.fullZoom,
        { ...event, modifiers },
        { isAsyncEnabled: true },
        resolve,
      ),
    );
  }
}

/** @param {{ browser: Browser, type: string, point: number[] }} _ */
function finger({ browser, type, point }) {
  const { x: left, y: top } = browser.getBoundingClientRect();
  const touch = {
    identifier: 1,
    offsetX: left + point[0] * browser.fullZoom,
    offsetY: top + point[1] * browser.fullZoom,
    radiiX: 1,
    radiiY: 1,
    pressure: 1,
  };
  return new Promise((resolve) =>
    windowOf(browser).synthesizeTouchEvent(type, [touch], 0, { isAsyncEnabled: true }, resolve),
  );
}

// ---- Scripts ----

/** @type {Set<Gecko>} */
const hangs = new Set();

/**
 * Firefox reports a script after a second, so a `patient` caller waits for that.
 * @param {{ browser: Browser, patient: boolean }} _
 */
async function stopScript({ browser, patient }) {
  const find = () => [...hangs].find((hang) => hang.isReportForBrowserOrChildren(browser.frameLoader));
  if (patient) await until(find);
  const hang = find();
  if (!hang) return;
  hangs.delete(hang);
  hang.terminateScript();
}

// ---- Files ----

/** @type {WeakMap<Browser, (files: Gecko[]) => void>} */
const choosers = new WeakMap();

/** Stands in for the system's file dialog, and stays open until `chooseFiles`. @param {Report} report */
function replaceFilePicker(report) {
  const createInstance = () => ({
    QueryInterface: ChromeUtils.generateQI(["nsIFilePicker"]),
    /** @param {Gecko} frame @param {string} _title @param {number} mode */
    init(frame, _title, mode) {
      Object.assign(this, { top: frame.top, mode });
    },
    appendFilter() {},
    appendFilters() {},
    appendRawFilter() {},
    close() {},
    /** @this {Gecko} @param {Gecko} callback */
    open(callback) {
      choosers.set(this.top.embedderElement, (files) => {
        Object.assign(this, { file: files[0], files: files.values() });
        callback.done(files.length ? Ci.nsIFilePicker.returnOK : Ci.nsIFilePicker.returnCancel);
      });
      report({
        kind: "chooser",
        tab: idOf(this.top),
        multiple: this.mode === Ci.nsIFilePicker.modeOpenMultiple,
        folder: this.mode === Ci.nsIFilePicker.modeGetFolder,
      });
    },
  });
  const registrar = Components.manager.QueryInterface(Ci.nsIComponentRegistrar);
  registrar.registerFactory(Services.uuid.generateUUID(), "", "@mozilla.org/filepicker;1", { createInstance });
}

/**
 * Firefox asks whether to upload a folder, in a kind of prompt that no page can open and BiDi cannot answer.
 * @param {Browser} browser
 */
function confirmFolder(browser) {
  const { promise, resolve, reject } = /** @type {PromiseWithResolvers<void>} */ (Promise.withResolvers());
  /** @param {Gecko} dialog */
  const onDialog = (dialog) => {
    const { args } = dialog;
    if (args.promptType !== "confirmEx" || args.owningBrowsingContext.top.embedderElement !== browser) return;
    dialog.Dialog.onButton0();
    dialog.close();
    resolve();
  };
  observe("common-dialog-loaded", onDialog);
  setTimeout(reject, FOLDER_PROMPT_MILLIS, new Error("Firefox did not take the folder."));
  return promise.finally(() => Services.obs.removeObserver(onDialog, "common-dialog-loaded"));
}

/** @param {{ browser: Browser, paths: string[] }} _ */
async function chooseFiles({ browser, paths }) {
  const choose = choosers.get(browser);
  choosers.delete(browser);
  const files = await Promise.all(paths.map((path) => IOUtils.getFile(path)));
  const confirmed = choose && files[0]?.isDirectory() && confirmFolder(browser);
  choose?.(files);
  await confirmed;
}

/** Firefox cuts a name to what a file system takes, and then fails to add the suffix of its partial file. */
async function shortenDownloadNames() {
  const { DownloadPaths } = moduleOf("downloads", "DownloadPaths");
  const { sanitize } = DownloadPaths;
  /** @param {unknown[]} given */
  DownloadPaths.sanitize = (...given) => {
    const name = sanitize.apply(DownloadPaths, given);
    const [, stem, suffix = ""] = /** @type {string[]} */ (/^(.*?)((?:\.tar)?\.\w{1,8})?$/su.exec(name));
    const fitting = new TextEncoder().encodeInto(stem, new Uint8Array(LONGEST_STEM_BYTES)).read;
    return stem.slice(0, fitting) + suffix;
  };
}

/** @param {string} path */
async function downloadTo(path) {
  const { Downloads } = moduleOf("downloads", "Downloads");
  const list = await Downloads.getList(Downloads.ALL);
  return [list, (await list.getAll()).findLast((/** @type {Gecko} */ download) => download.target.path === path)];
}

/** @param {{ path: string }} _ */
async function finishDownload({ path }) {
  const [list, download] = await downloadTo(path);
  if (!download) throw new Error("The download was cancelled.");
  download.launchWhenSucceeded = false;
  while (!(await until(() => download.stopped)));
  await list.remove(download);
  if (download.succeeded) return;
  await download.finalize(true);
  throw new Error(
    download.error ? ChromeUtils.getXPCOMErrorName(download.error.result) : "The download was cancelled.",
  );
}

/** @param {{ path: string }} _ */
async function cancelDownload({ path }) {
  const [, download] = await downloadTo(path);
  await download?.finalize(true);
}

// ---- Session cookies, which Firefox itself forgets when it ends ----

const cookieFile = PathUtils.join(PathUtils.profileDir, "horizon-session-cookies.json");

/** Each is saved as the arguments of `Services.cookies.add`. */
async function saveSessionCookies() {
  const cookies = Services.cookies.sessionCookies.map((/** @type {Gecko} */ cookie) => [
    ...[cookie.host, cookie.path, cookie.name, cookie.value, cookie.isSecure, cookie.isHttpOnly, true, NO_EXPIRY],
    ...[cookie.originAttributes, cookie.sameSite, cookie.schemeMap, cookie.isPartitioned],
  ]);
  await IOUtils.writeJSON(cookieFile, { version: COOKIE_FORMAT, cookies }, { tmpPath: `${cookieFile}.new` });
}

/** Takes over the session cookies of the person's ordinary window, from Firefox's session file. */
async function takeOrdinarySession() {
  const file = PathUtils.join(PathUtils.profileDir, "horizon-sign-in.jsonlz4");
  const session = await IOUtils.readJSON(file, { decompress: true }).catch(() => null);
  if (!session) return;
  for (const cookie of session.cookies ?? []) {
    const { host, path, name, value, secure, httponly, originAttributes, sameSite, schemeMap, isPartitioned } = cookie;
    const site = sameSite ?? Ci.nsICookie.SAMESITE_UNSET;
    Services.cookies.add(
      host,
      path ?? "",
      name ?? "",
      value,
      !!secure,
      !!httponly,
      true,
      NO_EXPIRY,
      originAttributes ?? {},
      site,
      schemeMap ?? Ci.nsICookie.SCHEME_HTTPS,
      !!isPartitioned,
    );
  }
  await saveSessionCookies();
  await IOUtils.remove(file);
}

async function keepSessionCookies() {
  const kept = await IOUtils.readJSON(cookieFile).catch(() => null);
  for (const cookie of kept?.version === COOKIE_FORMAT ? kept.cookies : []) Services.cookies.add(...cookie);
  await takeOrdinarySession();
  let due = false;
  async function saveSoon() {
    if (due) return;
    due = true;
    await pause(COOKIE_DELAY_MILLIS);
    due = false;
    await saveSessionCookies();
  }
  for (const topic of ["session-cookie-changed", "cookie-changed"]) observe(topic, saveSoon);
}

// ---- Windows ----

/** @param {Gecko} window @param {Report} report */
function prepareWindow(window, report) {
  // A link that is clicked with a modifier would open in a background tab, which barely renders.
  const { openLinkIn } = window;
  /** @param {string} url @param {string} where @param {Gecko} params */
  window.openLinkIn = (url, where, params) => openLinkIn(url, where.startsWith("tab") ? "window" : where, params);
  // Otherwise each navigation would undo the panel's zoom.
  window.FullZoom.onLocationChange = () => {};
  window.addEventListener(
    "oop-browser-crashed",
    (/** @type {Gecko} */ { target, isTopFrame }) => {
      if (isTopFrame) report({ kind: "crash", tab: NavigableManager.getIdForBrowser(target) });
    },
    true,
  );
  // Nobody sees a menu or a panel of Firefox's, and an open one swallows the next click.
  window.addEventListener("popupshown", (/** @type {Gecko} */ { target }) => target.hidePopup(), true);
  window.addEventListener(
    "popupshowing",
    (/** @type {Gecko} */ event) => event.target.id === "contentAreaContextMenu" && event.preventDefault(),
    true,
  );
}

/** @type {Record<string, (given: any) => unknown>} */
const methods = {
  picture,
  redrawn,
  screenshot,
  focus,
  insertText,
  pointer,
  finger,
  stopScript,
  chooseFiles,
  finishDownload,
  cancelDownload,
  saveSessionCookies,
  keepSessionCookies,
  /** @param {{ browser: Browser }} _ */
  reload: ({ browser }) => browser.reload(),
  /**
   * Input and pictures reach only what lies inside the window.
   * @param {{ browser: Browser, size: number[], zoom: number }} _
   */
  fitWindow({ browser, size, zoom }) {
    windowOf(browser).resizeTo(...size);
    browser.fullZoom = zoom;
  },
};

/** @param {(text: string) => void} send @param {typeof methods} moreMethods */
export function privileged(send, moreMethods) {
  Object.assign(methods, moreMethods);
  /** @type {Report} */
  const report = (facts) => send(JSON.stringify(facts));
  replaceFilePicker(report);
  shortenDownloadNames().catch(() => {});
  observe("process-hang-report", (hang) => hangs.add(hang.QueryInterface(Ci.nsIHangReport)));
  observe("clear-hang-report", (hang) => hangs.delete(hang.QueryInterface(Ci.nsIHangReport)));
  observe("domwindowopened", () => report({ kind: "window" }));
  observe("browser-window-before-show", (window) => prepareWindow(window, report));
  return async (/** @type {string} */ request) => {
    const { method, tab, ...given } = JSON.parse(request);
    const browser = tab && NavigableManager.getBrowsingContextById(tab)?.embedderElement;
    if (tab && !browser) throw new Error("The tab is gone.");
    return methods[method]({ browser, ...given });
  };
}
