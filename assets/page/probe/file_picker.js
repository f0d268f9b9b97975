// A driver cannot answer the dialog of `showOpenFilePicker`, so a plain file input opens its chooser instead.
import { listen, wrap } from "./builtins.js";

const { DOMException, Promise } = window;

// An input whose chooser is open must not be collected.
let input = null;

function handleOf(file) {
  const permission = async ({ mode } = {}) => (mode === "readwrite" ? "denied" : "granted");
  const handle = {
    __proto__: FileSystemFileHandle.prototype,
    kind: "file",
    name: file.name,
    getFile: async () => file,
    isSameEntry: async (other) => other === handle,
    queryPermission: permission,
    requestPermission: permission,
    createWritable: () => Promise.reject(new DOMException("The file is read-only.", "NotAllowedError")),
  };
  return handle;
}

wrap(
  window,
  "showOpenFilePicker",
  (_call, _self, args) =>
    new Promise((resolve, reject) => {
      input = document.createElement("input");
      input.type = "file";
      input.multiple = Boolean(args[0]?.multiple);
      listen(input, "change", ({ target }) => resolve([...target.files].map(handleOf)));
      listen(input, "cancel", () => reject(new DOMException("No file was chosen.", "AbortError")));
      input.showPicker();
    }),
);
