// What the other modules need of Firefox itself: its tabs, windows and notifications.

export const NavigableManager = ChromeUtils.importESModule(
  "chrome://remote/content/shared/NavigableManager.sys.mjs",
).NavigableManager;

/** @typedef {(facts: { kind: string, [fact: string]: unknown }) => void} Report Sends an event to Horizon. */

const POLL_MILLIS = 40;
const LONGEST_WAIT_MILLIS = 2000;

/** @param {number} millis */
export const pause = (millis) => new Promise((resolve) => setTimeout(resolve, millis));
/** @param {string} topic @param {(subject: Gecko) => unknown} handler */
export const observe = (topic, handler) => Services.obs.addObserver(handler, topic);
/** @param {Browser} browser @returns {Gecko} */
export const windowOf = (browser) => browser.ownerDocument.defaultView;
/** @param {Gecko} frame @returns {string} */
export const idOf = (frame) => NavigableManager.getIdForBrowsingContext(frame);

/** Whether `holds` came true in time. @param {() => unknown} holds */
export async function until(holds, millis = POLL_MILLIS) {
  const deadline = performance.now() + LONGEST_WAIT_MILLIS;
  while (!holds()) {
    if (performance.now() > deadline) return false;
    await pause(millis);
  }
  return true;
}
