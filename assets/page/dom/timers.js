// Waits that also end in frames where scripts are disabled or nothing is painted.

const hasTimers = !matchMedia("(scripting: none)").matches;
// A frame that is off screen gets no animation frames.
const LONGEST_FRAME_MILLIS = 50;

/**
 * Like `setTimeout`, which never fires in a frame that may run no scripts. Returns a function that cancels it.
 * @param {number} millis @param {() => void} run @returns {() => void}
 */
export function later(millis, run) {
  if (hasTimers) return clearTimeout.bind(window, setTimeout(run, millis));
  const timeout = AbortSignal.timeout(Math.max(0, Math.ceil(millis)));
  timeout.addEventListener("abort", run);
  return () => timeout.removeEventListener("abort", run);
}

/** @param {number} millis @returns {Promise<void>} */
export const pause = (millis) => new Promise((resolve) => later(millis, resolve));

/** Whether this frame can expect a turn to draw, however long that takes. */
export const getsPaints = () => hasTimers && !document.hidden;

export async function nextPaint() {
  await Promise.race([new Promise((resolve) => requestAnimationFrame(resolve)), pause(LONGEST_FRAME_MILLIS)]);
  await pause(0);
}
