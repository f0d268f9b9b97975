// Tells the core what it must hear without asking. It goes by the console, whose lines keep their order with the
// page's requests. The core never shows these lines.

const debug = console.debug.bind(console);

/** @param {"copied" | "permission" | "typed"} topic @param {string} text */
export const tellCore = (topic, text) => debug(`${CHANNEL}:${topic}:${text}`);
