// Answers a page's request for files, in place of the system's dialog.
import { observe, idOf } from "./gecko.js";
/** @import { Report } from "./gecko.js" */

const FOLDER_PROMPT_MILLIS = 5000;

/** @type {WeakMap<Browser, (files: Gecko[]) => void>} */
const choosers = new WeakMap();

/** Stands in for the system's file dialog, and stays open until `chooseFiles`. @param {Report} report */
export function replaceFilePicker(report) {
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
export async function chooseFiles({ browser, paths }) {
  const choose = choosers.get(browser);
  choosers.delete(browser);
  const files = await Promise.all(paths.map((path) => IOUtils.getFile(path)));
  const confirmed = choose && files[0]?.isDirectory() && confirmFolder(browser);
  choose?.(files);
  await confirmed;
}
