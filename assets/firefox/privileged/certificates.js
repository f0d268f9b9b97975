// Trusts the certificates that the config lists, or that the person has accepted.
import { observe } from "./gecko.js";

const TRUSTED = "horizon.trusted";

const certificates = () => Cc["@mozilla.org/security/x509certdb;1"].getService(Ci.nsIX509CertDB);
/** @param {Gecko} address @param {Gecko} attributes @param {Gecko} certificate */
const makeException = ({ asciiHost, port }, attributes, certificate) =>
  Cc["@mozilla.org/security/certoverride;1"]
    .getService(Ci.nsICertOverrideService)
    .rememberValidityOverride(asciiHost, port, attributes, certificate, true);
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
  if (server) makeException(address, loadInfo.originAttributes, server.certificate);
}

/**
 * A profile keeps its authorities, so those that are no longer listed are taken out again.
 * @param {{ listed: { der: string, hosts: string[] }[] }} _
 */
export function trust({ listed }) {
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
  if (servers.length) observe("http-on-modify-request", onRequest);
}

/** @param {{ browser: Browser, origin: string }} _ */
export function acceptCertificate({ browser: { browsingContext }, origin }) {
  const { serverCert } = browsingContext.currentWindowGlobal.failedChannel.securityInfo;
  makeException(Services.io.newURI(origin), browsingContext.originAttributes, serverCert);
}
