// Runs in Firefox's own window, with the browser's rights, and does what WebDriver BiDi has no command for.
// No page can reach it. Requests are JSON text; a `tab` is a BiDi id.
const { Ci, ChromeUtils, Components, IOUtils, PathUtils, Services } = globalThis;
const { NavigableManager } = ChromeUtils.importESModule("chrome://remote/content/shared/NavigableManager.sys.mjs");

/** Firefox is moving its modules to `moz-src:`. Each is loaded when needed, so a lost one costs only its own use. */
function moduleOf(folder, name) {
  try {
    return ChromeUtils.importESModule(`resource://gre/modules/${name}.sys.mjs`);
  } catch {
    return ChromeUtils.importESModule(`moz-src:///toolkit/components/${folder}/${name}.sys.mjs`);
  }
}

const JPEG_QUALITY = 0.8;
const GLIMPSE_QUALITY = 0.65;
const SKETCH_MILLIS = 150;
const LOOK_MILLIS = 40;
const LONGEST_WAIT_MILLIS = 2000;
const FOLDER_PROMPT_MILLIS = 5000;
const LONGEST_STEM_BYTES = 200;
const COOKIE_FORMAT = 1;
const NO_EXPIRY = Number.MAX_SAFE_INTEGER;
const COOKIE_DELAY_MILLIS = 500;

const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));
const observe = (topic, handler) => Services.obs.addObserver(handler, topic);
const windowOf = (browser) => browser.ownerDocument.defaultView;
const idOf = (frame) => NavigableManager.getIdForBrowsingContext(frame);

/** Whether `holds` came true in time. */
async function until(holds, millis = LOOK_MILLIS) {
  const deadline = performance.now() + LONGEST_WAIT_MILLIS;
  while (!holds()) {
    if (performance.now() > deadline) return false;
    await pause(millis);
  }
  return true;
}

// ---- Pictures ----

function surface(width, height, kept) {
  if (kept?.canvas.width === width && kept.canvas.height === height) return kept;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  return canvas.getContext("2d", { alpha: false, willReadFrequently: true });
}

const encoded = ({ canvas }, ...format) => canvas.toDataURL(...format).split(",")[1];
const snapshotOf = (browser, area, scale) =>
  browser.browsingContext.currentWindowGlobal.drawSnapshot(area, scale, "white");
const views = new WeakMap();

/** What the compositor shows. Unlike a screenshot it has the caret, and needs nothing of a busy page. */
function composited(browser, view, largestScale) {
  const window = windowOf(browser);
  const { x, y, width, height } = browser.getBoundingClientRect();
  const ratio = window.devicePixelRatio;
  const sides = (scale) => [width, height].map((side) => Math.max(1, Math.round(side * scale)));
  view.whole = surface(...sides(ratio), view.whole);
  const { whole } = view;
  whole.setTransform(ratio, 0, 0, ratio, 0, 0);
  const flags = whole.DRAWWINDOW_DRAW_CARET | whole.DRAWWINDOW_DRAW_VIEW | whole.DRAWWINDOW_USE_WIDGET_LAYERS;
  whole.drawWindow(window, x, y, width, height, "white", flags);
  view.recording = window.windowUtils.startFrameTimeRecording();
  if (largestScale >= ratio) return whole;
  view.small = surface(...sides(largestScale), view.small);
  view.small.drawImage(whole.canvas, 0, 0, ...sides(largestScale));
  return view.small;
}

/** The page drawn afresh at a small scale, with the caret added. Null if the page is too busy for that. */
async function sketched(browser, view, scale) {
  const drawing = snapshotOf(browser, null, scale).catch(() => null);
  const image = await Promise.race([drawing, pause(SKETCH_MILLIS)]);
  if (!image) return null;
  view.small = surface(image.width, image.height, view.small);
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
    Object.assign(view.small, { fillStyle: "white", globalCompositeOperation: "difference" }).fillRect(
      left,
      top,
      1,
      height,
    );
    view.small.restore();
  }
  return view.small;
}

/** The viewport's size and a JPEG. A sharp picture is too slow for a page that is `moving`, most of all on a dense screen. */
async function picture({ browser, largest, moving }) {
  const { clientWidth: width, clientHeight: height } = browser;
  const view = views.get(browser) ?? views.set(browser, {}).get(browser);
  const ratio = windowOf(browser).devicePixelRatio;
  // A canvas that shrinks by more than half breaks up text.
  const scale = Math.max(ratio / 2, Math.min(largest[0] / width, largest[1] / height));
  const sketch = moving && ratio > 1 && browser.fullZoom === 1 && (await sketched(browser, view, Math.min(scale, 1)));
  const sides = [width, height].map((side) => Math.round(side / browser.fullZoom));
  return [
    ...sides,
    encoded(sketch || composited(browser, view, scale), "image/jpeg", moving ? GLIMPSE_QUALITY : JPEG_QUALITY),
  ].join();
}

/** Whether the compositor draws again soon. Its record of frame times tells that without a look at the pixels. */
function redrawn({ browser }) {
  const { windowUtils } = windowOf(browser);
  const view = views.get(browser);
  const wait = {};
  view.wait = wait;
  return until(() => {
    if (view.wait !== wait) return true;
    const frames = windowUtils.stopFrameTimeRecording(view.recording).length;
    view.recording = windowUtils.startFrameTimeRecording();
    return frames > 0;
  });
}

async function screenshot({ browser, area, jpeg }) {
  const image = await snapshotOf(browser, area && new DOMRect(...area), 1);
  const shot = surface(image.width, image.height);
  shot.drawImage(image, 0, 0);
  image.close();
  return jpeg ? encoded(shot, "image/jpeg", GLIMPSE_QUALITY) : encoded(shot, "image/png");
}

// ---- Focus and input ----

const hasFocus = (browser) =>
  Services.focus.activeWindow === windowOf(browser) &&
  Services.focus.focusedContentBrowsingContext?.top === browser.browsingContext;

/** The id of the frame that keys go to. */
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

function insertText({ browser, text }) {
  // The text goes to whichever page has the focus, which must never be another tab's.
  if (!hasFocus(browser)) throw new Error("The page lost the focus.");
  windowOf(browser).windowUtils.sendContentCommandEvent("insertText", null, text);
  return idOf(Services.focus.focusedContentBrowsingContext);
}

/** BiDi counts clicks by a clock of its own, where Horizon's input says the count. Resolves once the page had each. */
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

const hangs = new Set();

/** Firefox reports a script after a second, so a `patient` caller waits for that. */
async function stopScript({ browser, patient }) {
  const find = () => [...hangs].find((hang) => hang.isReportForBrowserOrChildren(browser.frameLoader));
  if (patient) await until(find);
  const hang = find();
  hangs.delete(hang);
  hang?.terminateScript();
}

// ---- Files ----

const choosers = new WeakMap();

/** Stands in for the system's file dialog, and stays open until `chooseFiles`. */
function replaceFilePicker(report) {
  const createInstance = () => ({
    QueryInterface: ChromeUtils.generateQI(["nsIFilePicker"]),
    init(frame, _title, mode) {
      Object.assign(this, { top: frame.top, mode });
    },
    appendFilter() {},
    appendFilters() {},
    appendRawFilter() {},
    close() {},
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

/** Firefox asks whether to upload a folder, in a kind of prompt that no page can open and BiDi cannot answer. */
function confirmFolder(browser) {
  const { promise, resolve, reject } = Promise.withResolvers();
  const onDialog = (dialog) => {
    if (dialog.args.promptType !== "confirmEx" || dialog.args.owningBrowsingContext.top.embedderElement !== browser)
      return;
    dialog.Dialog.onButton0();
    dialog.close();
    resolve();
  };
  observe("common-dialog-loaded", onDialog);
  setTimeout(reject, FOLDER_PROMPT_MILLIS, new Error("Firefox did not take the folder."));
  return promise.finally(() => Services.obs.removeObserver(onDialog, "common-dialog-loaded"));
}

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
  DownloadPaths.sanitize = (...given) => {
    const [, stem, suffix] = /^(.*?)((?:\.tar)?\.\w{1,8})?$/su.exec(sanitize.apply(DownloadPaths, given));
    return stem.slice(0, new TextEncoder().encodeInto(stem, new Uint8Array(LONGEST_STEM_BYTES)).read) + (suffix ?? "");
  };
}

async function downloadTo(path) {
  const { Downloads } = moduleOf("downloads", "Downloads");
  const list = await Downloads.getList(Downloads.ALL);
  return [list, (await list.getAll()).findLast((download) => download.target.path === path)];
}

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

async function cancelDownload({ path }) {
  const [, download] = await downloadTo(path);
  await download?.finalize(true);
}

// ---- Session cookies, which Firefox itself forgets when it ends ----

const cookieFile = PathUtils.join(PathUtils.profileDir, "horizon-session-cookies.json");

async function saveSessionCookies() {
  const cookies = Services.cookies.sessionCookies.map((cookie) => [
    ...[cookie.host, cookie.path, cookie.name, cookie.value, cookie.isSecure, cookie.isHttpOnly, true, NO_EXPIRY],
    ...[cookie.originAttributes, cookie.sameSite, cookie.schemeMap, cookie.isPartitioned],
  ]);
  await IOUtils.writeJSON(cookieFile, { version: COOKIE_FORMAT, cookies }, { tmpPath: `${cookieFile}.new` });
}

/** What the person's own window left, as Firefox's session file has it. */
async function takeOrdinarySession() {
  const file = PathUtils.join(PathUtils.profileDir, "horizon-sign-in.jsonlz4");
  const session = await IOUtils.readJSON(file, { decompress: true }).catch(() => null);
  if (!session) return;
  for (const {
    host,
    path,
    name,
    value,
    secure,
    httponly,
    originAttributes,
    sameSite,
    schemeMap,
    isPartitioned,
  } of session.cookies ?? []) {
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

function tend(window, report) {
  // A link that is clicked with a modifier would open in a background tab, which barely renders.
  const { openLinkIn } = window;
  window.openLinkIn = (url, where, params) => openLinkIn(url, where.startsWith("tab") ? "window" : where, params);
  // Or each navigation would undo the panel's zoom.
  window.FullZoom.onLocationChange = () => {};
  window.addEventListener(
    "oop-browser-crashed",
    ({ target, isTopFrame }) => {
      if (isTopFrame) report({ kind: "crash", tab: NavigableManager.getIdForBrowser(target) });
    },
    true,
  );
  // Nobody sees a menu or a panel of Firefox's, and an open one swallows the next click.
  window.addEventListener("popupshown", ({ target }) => target.hidePopup(), true);
  window.addEventListener(
    "popupshowing",
    (event) => event.target.id === "contentAreaContextMenu" && event.preventDefault(),
    true,
  );
}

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
  reload: ({ browser }) => browser.reload(),
  /** Input and pictures reach only what lies inside the window. */
  fitWindow({ browser, size, zoom }) {
    windowOf(browser).resizeTo(...size);
    browser.fullZoom = zoom;
  },
};

export function privileged(send, moreMethods) {
  Object.assign(methods, moreMethods);
  const report = (facts) => send(JSON.stringify(facts));
  replaceFilePicker(report);
  shortenDownloadNames().catch(() => {});
  observe("process-hang-report", (hang) => hangs.add(hang.QueryInterface(Ci.nsIHangReport)));
  observe("clear-hang-report", (hang) => hangs.delete(hang.QueryInterface(Ci.nsIHangReport)));
  observe("domwindowopened", () => report({ kind: "window" }));
  observe("browser-window-before-show", (window) => tend(window, report));
  return async (request) => {
    const { method, tab, ...given } = JSON.parse(request);
    const browser = tab && NavigableManager.getBrowsingContextById(tab)?.embedderElement;
    if (tab && !browser) throw new Error("The tab is gone.");
    return methods[method]({ browser, ...given });
  };
}
