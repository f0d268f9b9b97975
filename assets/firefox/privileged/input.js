// The focus, and input that BiDi cannot send.
import { windowOf, idOf, until } from "./gecko.js";

/** @param {Browser} browser */
export const hasFocus = (browser) =>
  Services.focus.activeWindow === windowOf(browser) &&
  Services.focus.focusedContentBrowsingContext?.top === browser.browsingContext;

/** The id of the frame that keys go to. @param {{ browser: Browser }} _ */
export async function focus({ browser }) {
  if (!hasFocus(browser)) {
    // After a navigation, the focus may still be noted on a frame that is gone.
    if (Services.focus.activeWindow === windowOf(browser)) browser.blur();
    windowOf(browser).focus();
    browser.focus();
    await until(() => hasFocus(browser), 2);
  }
  return idOf(hasFocus(browser) ? Services.focus.focusedContentBrowsingContext : browser.browsingContext);
}

/** @param {{ browser: Browser, text: string }} _ */
export function insertText({ browser, text }) {
  // The text goes to whichever page has the focus, which must never be another tab's.
  if (!hasFocus(browser)) throw new Error("The page lost the focus.");
  windowOf(browser).windowUtils.sendContentCommandEvent("insertText", null, text);
  return idOf(Services.focus.focusedContentBrowsingContext);
}

/** @param {Browser} browser @param {number[]} point In the page's viewport. */
function inWindow(browser, [x, y]) {
  const { left, top } = browser.getBoundingClientRect();
  return [left + x * browser.fullZoom, top + y * browser.fullZoom];
}

/**
 * BiDi counts clicks by a clock of its own, where Horizon's input says the count. Resolves once the page had each.
 * @param {{ browser: Browser, events: { type: string, x: number, y: number, held: string[] }[] }} _
 */
export async function pointer({ browser, events }) {
  for (const { type, x, y, held, ...event } of events) {
    const modifiers = held.reduce((bits, name) => bits | Ci.nsIDOMWindowUtils[`MODIFIER_${name.toUpperCase()}`], 0);
    const window = windowOf(browser);
    if (window.closed) return;
    await new Promise((resolve) =>
      window.synthesizeMouseEvent(
        type,
        ...inWindow(browser, [x, y]),
        { ...event, modifiers },
        { isAsyncEnabled: true },
        resolve,
      ),
    );
  }
}

/** @param {{ browser: Browser, type: string, point: number[] }} _ */
export function finger({ browser, type, point }) {
  const [offsetX, offsetY] = inWindow(browser, point);
  const touch = { identifier: 1, offsetX, offsetY, radiiX: 1, radiiY: 1, pressure: 1 };
  return new Promise((resolve) =>
    windowOf(browser).synthesizeTouchEvent(type, [touch], 0, { isAsyncEnabled: true }, resolve),
  );
}
