// The privileged part of emulation and of trusting certificates. It is installed with privileged.js.
const { BrowsingContext, Cc, Ci, Services } = globalThis;

/**
 * @typedef {{ color_scheme: string, reduced_motion: boolean, pixel_ratio: number | null, touch: boolean,
 *   network: "online" | "slow" | "offline", latency: number }} Emulation
 */

// A popup's first request is on its way before Horizon hears of the popup, so it gets these from its opener here.
const INHERITED = ["customUserAgent", "languageOverride", "timezoneOverride", "forceOffline"];
const FINGERS = 5;
const TRUSTED = "horizon.trusted";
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
function emulate({ browser, ...wanted }) {
  if (wanted.network !== "online" && !watchesWorkers) {
    watchesWorkers = true;
    Services.obs.addObserver(onWorkersRequest, "http-on-modify-request");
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

const certificates = () => Cc["@mozilla.org/security/x509certdb;1"].getService(Ci.nsIX509CertDB);
const overrides = () => Cc["@mozilla.org/security/certoverride;1"].getService(Ci.nsICertOverrideService);
/** The listed certificates that name hosts. @type {{ hosts: string[], certificate: Gecko }[]} */
let servers = [];

/**
 * Firefox trusts only authorities, so a listed certificate is made an exception for each host that it names.
 * @param {Gecko} channel
 */
function onRequest(channel) {
  const { URI: address, loadInfo } = channel.QueryInterface(Ci.nsIChannel);
  if (address.scheme !== "https") return;
  const wildcard = address.host.replace(/^[^.]+/, "*");
  const server = servers.find(({ hosts }) => hosts.includes(address.host) || hosts.includes(wildcard));
  if (!server) return;
  overrides().rememberValidityOverride(
    address.asciiHost,
    address.port,
    loadInfo.originAttributes,
    server.certificate,
    true,
  );
}

/**
 * A profile keeps its authorities, so those that are no longer listed are taken out again.
 * @param {{ listed: { der: string, hosts: string[] }[] }} _
 */
function trust({ listed }) {
  const before = Services.prefs.getStringPref(TRUSTED, "");
  const now = listed.map(({ der }) => der).join();
  if (before !== now) {
    for (const der of before.split(",").filter(Boolean)) {
      certificates().deleteCertificate(certificates().constructX509FromBase64(der));
    }
    Services.prefs.setStringPref(TRUSTED, now);
    Services.prefs.savePrefFile(null);
    for (const { der } of listed) certificates().addCertFromBase64(der, "C,,");
  }
  if (servers.length) Services.obs.removeObserver(onRequest, "http-on-modify-request");
  servers = listed
    .filter(({ hosts }) => hosts.length)
    .map(({ der, hosts }) => ({ hosts, certificate: certificates().constructX509FromBase64(der) }));
  if (servers.length) Services.obs.addObserver(onRequest, "http-on-modify-request");
}

/** @param {{ browser: Browser, origin: string }} _ */
function acceptCertificate({ browser, origin }) {
  const { asciiHost, port } = Services.io.newURI(origin);
  const { serverCert } = browser.browsingContext.currentWindowGlobal.failedChannel.securityInfo;
  overrides().rememberValidityOverride(asciiHost, port, browser.browsingContext.originAttributes, serverCert, true);
}

export function conditionMethods() {
  Services.obs.addObserver(onAttached, "browsing-context-attached");
  return { emulate, trust, acceptCertificate };
}
