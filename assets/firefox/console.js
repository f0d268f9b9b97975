// Paces a page's console. Each line costs Firefox's main process far more than the page, and a flood would hold up every
// other panel. Past the burst, only the newest lines wait for their turn, and the rest are counted.

/** @param {string} droppedMark Begins the line that says how many were dropped. */
export function paceConsole(droppedMark) {
  const BURST = 500;
  const PER_TURN = 50;
  const TURN_MILLIS = 50;
  const { console, setTimeout, performance } = window;
  const { apply } = Reflect;
  const { debug } = console;
  /** How many more lines may pass at once. */
  let room = BURST;
  let filledAt = 0;
  let dropped = 0;
  /** @type {[Function, unknown[]][]} */
  const waiting = [];

  function takeTurn() {
    dropped += waiting.splice(0, Math.max(0, waiting.length - BURST)).length;
    if (dropped) debug(`${droppedMark}${dropped}`);
    dropped = 0;
    for (const [call, given] of waiting.splice(0, PER_TURN)) apply(call, console, given);
    if (waiting.length) setTimeout(takeTurn, TURN_MILLIS);
  }

  /** @param {(...given: any[]) => void} call @param {unknown} _ @param {unknown[]} given */
  function paced(call, _, given) {
    if (room < 1 && !waiting.length) {
      room = Math.min(BURST, ((performance.now() - filledAt) * PER_TURN) / TURN_MILLIS);
      filledAt = performance.now();
    }
    if (room >= 1 && !waiting.length) {
      room--;
      return apply(call, console, given);
    }
    if (waiting.push([call, given]) === 1) setTimeout(takeTurn, TURN_MILLIS);
    if (waiting.length === 2 * BURST) dropped += waiting.splice(0, BURST).length;
  }

  for (const name of /** @type {const} */ (["log", "debug", "info", "warn", "error", "trace", "table", "dir"])) {
    console[name] = new Proxy(console[name], { apply: paced });
  }
}
