// Names, finishes and cancels downloads.
import { until } from "./gecko.js";

const LONGEST_STEM_BYTES = 200;

/**
 * Firefox is moving its modules to `moz-src:`. Each is loaded when needed, so a missing one breaks only what uses it.
 * @param {string} name
 */
function moduleOf(name) {
  try {
    return ChromeUtils.importESModule(`resource://gre/modules/${name}.sys.mjs`);
  } catch {
    return ChromeUtils.importESModule(`moz-src:///toolkit/components/downloads/${name}.sys.mjs`);
  }
}

/** Firefox cuts a name to what a file system takes, and then fails to add the suffix of its partial file. */
export async function shortenDownloadNames() {
  const { DownloadPaths } = moduleOf("DownloadPaths");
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
  const { Downloads } = moduleOf("Downloads");
  const list = await Downloads.getList(Downloads.ALL);
  return [list, (await list.getAll()).findLast((/** @type {Gecko} */ download) => download.target.path === path)];
}

/** @param {{ path: string }} _ */
export async function finishDownload({ path }) {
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
export async function cancelDownload({ path }) {
  const [, download] = await downloadTo(path);
  await download?.finalize(true);
}
