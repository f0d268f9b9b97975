// Runs in Firefox's own window, with the browser's rights, and does what WebDriver BiDi has no command for.
// No page can reach it. Requests are JSON text; a `tab` is a BiDi id.
import { observe, windowOf, NavigableManager } from "./gecko.js";
import { picture, redrawn, screenshot } from "./pictures.js";
import { focus, insertText, pointer, finger } from "./input.js";
import { stopScript } from "./stuck_scripts.js";
import { replaceFilePicker, chooseFiles } from "./file_chooser.js";
import { shortenDownloadNames, finishDownload, cancelDownload } from "./downloads.js";
import { emptyExtensionFrames } from "./extension_frames.js";
import { fetchFile } from "./fetching.js";
import { saveSessionCookies, keepSessionCookies } from "./session_cookies.js";
import { emulate } from "./emulation.js";
import { trust, acceptCertificate } from "./certificates.js";
import { cookies, setCookies, deleteDatabase } from "./storage.js";
import { preferences } from "./preferences.js";
import { tolerateWideCookies } from "./wide_cookies.js";
/** @import { Report } from "./gecko.js" */

/**
 * BiDi has no event for going back or forward from an address with a fragment to the same one without.
 * @param {Gecko} window @param {Report} report
 */
function reportTraversals(window, report) {
  window.gBrowser.addTabsProgressListener({
    /** @param {Browser} browser @param {Gecko} progress @param {Gecko} _ @param {Gecko} address @param {number} flags */
    onLocationChange(browser, progress, _, address, flags) {
      const isWithin = flags & Ci.nsIWebProgressListener.LOCATION_CHANGE_SAME_DOCUMENT;
      const isTraversal = progress.loadType & Ci.nsIDocShell.LOAD_CMD_HISTORY;
      if (progress.isTopLevel && isWithin && isTraversal && !address.hasRef)
        report({ kind: "traversal", tab: NavigableManager.getIdForBrowser(browser) });
    },
  });
}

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

/**
 * BiDi does not report the request of an <embed> or an <object>. So for its HTTP challenge Firefox opens a prompt of
 * its own, which nobody sees, and which takes all the page's input.
 * @param {Gecko} prompt
 */
function cancelIfSignIn(prompt) {
  if (prompt.Dialog?.args.promptType === "promptUserAndPass") prompt.Dialog.ui.button1.click();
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
  fetchFile,
  saveSessionCookies,
  keepSessionCookies,
  emulate,
  trust,
  acceptCertificate,
  cookies,
  setCookies,
  deleteDatabase,
  preferences,
  /** @param {{ browser: Browser }} _ */
  reload: ({ browser }) => browser.reload(),
  /** BiDi tells where history ends only by refusing to go there. @param {{ browser: Browser }} _ */
  ways({ browser }) {
    const { index, count } = browser.browsingContext.sessionHistory;
    return JSON.stringify([index > 0, index < count - 1]);
  },
  /**
   * Input and pictures reach only what lies inside the window.
   * @param {{ browser: Browser, size: number[], zoom: number }} _
   */
  fitWindow({ browser, size, zoom }) {
    windowOf(browser).resizeTo(...size);
    browser.fullZoom = zoom;
  },
};

/** @param {(text: string) => void} send */
export function privileged(send) {
  /** @type {Report} */
  const report = (facts) => send(JSON.stringify(facts));
  replaceFilePicker(report);
  emptyExtensionFrames();
  tolerateWideCookies();
  shortenDownloadNames().catch(() => {});
  observe("domwindowopened", () => report({ kind: "window" }));
  observe("browser-window-before-show", (window) => prepareWindow(window, report));
  observe("browser-window-before-show", (window) => reportTraversals(window, report));
  observe("common-dialog-loaded", cancelIfSignIn);
  return async (/** @type {string} */ request) => {
    const { method, tab, ...given } = JSON.parse(request);
    const browser = tab && NavigableManager.getBrowsingContextById(tab)?.embedderElement;
    if (tab && !browser) throw new Error("The tab is gone.");
    return methods[method]({ browser, ...given });
  };
}
