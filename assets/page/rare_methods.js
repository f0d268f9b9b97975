// The methods that most documents never need. Each frame has to compile the library, so these are sent when first asked for.
import { methods } from "./api.js";
import { dropMethods } from "./input/file_drop.js";
import { checkMethods } from "./inspect/page_checks.js";
import { outputMethods } from "./locate/outputs.js";
import { findInPageMethods } from "./person/find_in_page.js";
import { personMethods } from "./person/live_view.js";
import { noteMethods } from "./person/notes.js";
import { pointableMethods } from "./person/pointables.js";
import { shownPartMethods } from "./person/shown_parts.js";
import { storageMethods } from "./storage/web_storage.js";
import { tableMethods } from "./tables/table_methods.js";
import { unguard } from "./verify/current_watch.js";

const rareMethods = {
  ...dropMethods,
  ...checkMethods,
  ...storageMethods,
  ...personMethods,
  ...noteMethods,
  ...pointableMethods,
  ...shownPartMethods,
  ...findInPageMethods,
  ...tableMethods,
  ...outputMethods,
  /** @param {Parameters<typeof personMethods.attend>[0]} point */
  attend(point) {
    // The guard is there to stop an agent's stray input, not the person's.
    unguard();
    return personMethods.attend(point);
  },
};

Object.assign(methods, rareMethods);
