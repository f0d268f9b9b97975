// The part of emulation that BiDi lacks: themes, touch, and the network of workers.
import { observe } from "./gecko.js";

/**
 * @typedef {{ color_scheme: string, reduced_motion: boolean, pixel_ratio: number | null, touch: boolean,
 *   network: "online" | "slow" | "offline", latency: number }} Emulation
 */

// A popup's first request is on its way before Horizon hears of the popup, so it gets these from its opener here.
const INHERITED = ["customUserAgent", "languageOverride", "timezoneOverride", "forceOffline"];
const FINGERS = 5;
/** By `browserId`. @type {Map<number, Emulation>} */
const emulations = new Map();

/** @param {Gecko} context @param {Emulation} wanted */
function applyEmulation(context, wanted) {
  context.prefersColorSchemeOverride = wanted.color_scheme;
  context.prefersReducedMotionOverride = wanted.reduced_motion ? "reduce" : "none";
  context.overrideDPPX = wanted.pixel_ratio ?? 0;
  context.touchEventsOverride = wanted.touch ? "enabled" : "none";
  // A wide page is not shrunk to fit, so a CSS pixel stays one of the viewport.
  context.forceDesktopViewport = wanted.touch;
  context.inRDMPane = wanted.touch;
  if (wanted.touch) context.setRDMPaneMaxTouchPoints(FINGERS);
}

/**
 * Service workers and shared workers belong to no tab, so they get the worst network that one in their container has.
 * @param {Gecko} subject
 */
function onWorkersRequest(subject) {
  const channel = subject.QueryInterface(Ci.nsIChannel);
  const { browsingContextID, associatedBrowsingContextID, originAttributes, triggeringPrincipal } = channel.loadInfo;
  if (browsingContextID || associatedBrowsingContextID || triggeringPrincipal.isSystemPrincipal) return;
  /** @param {[number, Emulation]} entry */
  const isInContainer = ([id]) =>
    BrowsingContext.getCurrentTopByBrowserId(id)?.originAttributes.userContextId === originAttributes.userContextId;
  const inContainer = [...emulations].filter(isInContainer).map(([, wanted]) => wanted);
  const slow = inContainer.find(({ network }) => network === "slow");
  if (inContainer.some(({ network }) => network === "offline")) {
    // A cancelled request would not get to a service worker that has its answer.
    channel.loadFlags |= Ci.nsICachingChannel.LOAD_NO_NETWORK_IO;
  } else if (slow) {
    channel.suspend();
    setTimeout(() => channel.resume(), slow.latency);
  }
}

let watchesWorkers = false;

/** @param {{ browser: Browser } & Emulation} _ */
export function emulate({ browser, ...wanted }) {
  if (wanted.network !== "online" && !watchesWorkers) {
    watchesWorkers = true;
    observe("http-on-modify-request", onWorkersRequest);
  }
  emulations.set(browser.browserId, wanted);
  applyEmulation(browser.browsingContext, wanted);
}

/** @param {Gecko} context */
function onAttached(context) {
  if (context.parent) return;
  const opener = (context.opener ?? context.crossGroupOpener)?.top;
  let wanted = emulations.get(context.browserId);
  if (!wanted) {
    wanted = emulations.get(opener?.browserId);
    if (!wanted) return;
    emulations.set(context.browserId, wanted);
    for (const field of INHERITED) context[field] = opener[field];
  }
  applyEmulation(context, wanted);
}

observe("browsing-context-attached", onAttached);
