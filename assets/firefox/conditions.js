// The privileged part of emulation and of trusting certificates. It is installed with privileged.js.
const { BrowsingContext, Cc, Ci, Services } = globalThis;

// A popup's first request is on its way before Horizon hears of the popup, so Firefox itself hands these on.
const INHERITED = ["customUserAgent", "languageOverride", "timezoneOverride", "forceOffline"];
const FINGERS = 5;
const TRUSTED = "horizon.trusted";
const emulations = new Map();

function apply(context, wanted) {
  context.prefersColorSchemeOverride = wanted.color_scheme;
  context.prefersReducedMotionOverride = wanted.reduced_motion ? "reduce" : "none";
  context.overrideDPPX = wanted.pixel_ratio ?? 0;
  context.touchEventsOverride = wanted.touch ? "enabled" : "none";
  // A wide page is not shrunk to fit, so a CSS pixel stays one of the viewport.
  context.forceDesktopViewport = wanted.touch;
  context.inRDMPane = wanted.touch;
  if (wanted.touch) context.setRDMPaneMaxTouchPoints(FINGERS);
}

/** Service workers and shared workers belong to no tab, so they get the worst network that one in their container has. */
function onWorkersRequest(subject) {
  const channel = subject.QueryInterface(Ci.nsIChannel);
  const { browsingContextID, associatedBrowsingContextID, originAttributes, triggeringPrincipal } = channel.loadInfo;
  if (browsingContextID || associatedBrowsingContextID || triggeringPrincipal.isSystemPrincipal) return;
  const isNear = ([id]) =>
    BrowsingContext.getCurrentTopByBrowserId(id)?.originAttributes.userContextId === originAttributes.userContextId;
  const near = [...emulations].filter(isNear).map(([, wanted]) => wanted);
  const slow = near.find(({ network }) => network === "slow");
  if (near.some(({ network }) => network === "offline")) {
    // A cancelled request would not get to a service worker that has its answer.
    channel.loadFlags |= Ci.nsICachingChannel.LOAD_NO_NETWORK_IO;
  } else if (slow) {
    channel.suspend();
    setTimeout(() => channel.resume(), slow.latency);
  }
}

let watchesWorkers = false;

function emulate({ browser, ...wanted }) {
  if (wanted.network !== "online" && !watchesWorkers) {
    watchesWorkers = true;
    Services.obs.addObserver(onWorkersRequest, "http-on-modify-request");
  }
  emulations.set(browser.browserId, wanted);
  apply(browser.browsingContext, wanted);
}

function onAttached(context) {
  if (context.parent) return;
  const opener = (context.opener ?? context.crossGroupOpener)?.top;
  if (!emulations.has(context.browserId) && emulations.has(opener?.browserId)) {
    emulations.set(context.browserId, emulations.get(opener.browserId));
    for (const field of INHERITED) context[field] = opener[field];
  }
  if (emulations.has(context.browserId)) apply(context, emulations.get(context.browserId));
}

const certificates = () => Cc["@mozilla.org/security/x509certdb;1"].getService(Ci.nsIX509CertDB);
const overrides = () => Cc["@mozilla.org/security/certoverride;1"].getService(Ci.nsICertOverrideService);
let servers = [];

/** Firefox trusts only authorities, so a listed certificate is made an exception for each host that it names. */
function onRequest(channel) {
  const { URI: address, loadInfo } = channel.QueryInterface(Ci.nsIChannel);
  const own =
    address.scheme === "https" &&
    servers.find(({ hosts }) => hosts.includes(address.host) || hosts.includes(address.host.replace(/^[^.]+/, "*")));
  if (own)
    overrides().rememberValidityOverride(
      address.asciiHost,
      address.port,
      loadInfo.originAttributes,
      own.certificate,
      true,
    );
}

/** A profile keeps its authorities, so those that are no longer listed are taken out again. */
function trust({ listed }) {
  const [before, now] = [Services.prefs.getStringPref(TRUSTED, ""), listed.map(({ der }) => der).join()];
  if (before !== now) {
    for (const der of before.split(",").filter(Boolean))
      certificates().deleteCertificate(certificates().constructX509FromBase64(der));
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

function acceptCertificate({ browser, origin }) {
  const { asciiHost, port } = Services.io.newURI(origin);
  const { serverCert } = browser.browsingContext.currentWindowGlobal.failedChannel.securityInfo;
  overrides().rememberValidityOverride(asciiHost, port, browser.browsingContext.originAttributes, serverCert, true);
}

export function conditionMethods() {
  Services.obs.addObserver(onAttached, "browsing-context-attached");
  return { emulate, trust, acceptCertificate };
}
