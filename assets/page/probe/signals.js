// What the core must hear unasked goes by the console, whose lines keep their order with the page's requests.
// The core never shows these lines.
/* global CHANNEL */

const debug = console.debug.bind(console);

export const signal = (topic, text) => debug(`${CHANNEL}:${topic}:${text}`);
