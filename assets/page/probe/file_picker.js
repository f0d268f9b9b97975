// Replaces `showOpenFilePicker`, whose dialog a driver cannot answer, with the chooser of a plain file input.
import { listen, wrap } from "./builtins.js";

const { DOMException, Promise } = window;

/** Kept here, so that it is not garbage collected while its chooser is open. @type {HTMLInputElement} */
let input;

/** A read-only stand-in for a FileSystemFileHandle. @param {File} file */
function handleOf(file) {
  /** @param {{ mode?: string }} options */
  const permission = async ({ mode } = {}) => (mode === "readwrite" ? "denied" : "granted");
  /** @type {object} */
  const handle = {
    __proto__: FileSystemFileHandle.prototype,
    kind: "file",
    name: file.name,
    getFile: async () => file,
    isSameEntry: async (/** @type {unknown} */ other) => other === handle,
    queryPermission: permission,
    requestPermission: permission,
    createWritable: () => Promise.reject(new DOMException("The file is read-only.", "NotAllowedError")),
  };
  return handle;
}

wrap(
  window,
  "showOpenFilePicker",
  (_original, _self, args) =>
    new Promise((resolve, reject) => {
      input = document.createElement("input");
      input.type = "file";
      input.multiple = Boolean(args[0]?.multiple);
      listen(input, "change", ({ target }) => resolve([...target.files].map(handleOf)));
      listen(input, "cancel", () => reject(new DOMException("No file was chosen.", "AbortError")));
      input.showPicker();
    }),
);
