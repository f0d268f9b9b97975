// Stops a script that holds its page.
import { observe, until } from "./gecko.js";

/** @type {Set<Gecko>} */
const hangs = new Set();
observe("process-hang-report", (hang) => hangs.add(hang.QueryInterface(Ci.nsIHangReport)));
observe("clear-hang-report", (hang) => hangs.delete(hang.QueryInterface(Ci.nsIHangReport)));

/**
 * Firefox reports a script after a second, so a `patient` caller waits for that.
 * @param {{ browser: Browser, patient: boolean }} _
 */
export async function stopScript({ browser, patient }) {
  const find = () => [...hangs].find((hang) => hang.isReportForBrowserOrChildren(browser.frameLoader));
  if (patient) await until(find);
  const hang = find();
  if (!hang) return;
  hangs.delete(hang);
  hang.terminateScript();
}
