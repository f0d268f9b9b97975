// Cookies and site storage.
// BiDi does not say which partition a cookie is in, and a page cannot delete a database that another has open.

const { UserContextManager } = ChromeUtils.importESModule("chrome://remote/content/shared/UserContextManager.sys.mjs");

/**
 * As in Playwright's storage state. `expires` is in seconds, or -1 for a session cookie.
 * @typedef {{ name: string, value: string, domain: string, path: string, expires: number, httpOnly: boolean,
 *   secure: boolean, sameSite: string, partition?: { topLevelSite: string, hasCrossSiteAncestor: boolean } }} Cookie
 */

/** @type {Record<string, number>} */
const SAME_SITE = {
  Strict: Ci.nsICookie.SAMESITE_STRICT,
  Lax: Ci.nsICookie.SAMESITE_LAX,
  None: Ci.nsICookie.SAMESITE_NONE,
};
// The scheme, the top-level site, perhaps a port, and `f` for a frame of that site within one of another.
const PARTITION = /^\(([^,]+),([^,]+)(?:,\d+)?(,f)?\)$/;

/** @param {string} userContext */
const containerOf = (userContext) => ({ userContextId: UserContextManager.getInternalIdById(userContext) });
/** @param {string} domain @param {string} site */
const isOfSite = (domain, site) => `.${domain}`.endsWith(`.${site}`);

/** @param {Gecko} cookie */
function partitionOf({ host, originAttributes }) {
  const [, scheme, spelled, foreign] = PARTITION.exec(originAttributes.partitionKey) ?? [];
  if (!scheme) return {};
  const site = spelled.replaceAll("+", ":");
  return {
    partition: {
      topLevelSite: `${scheme}://${site}`,
      hasCrossSiteAncestor: Boolean(foreign) || !isOfSite(host, site.replace(/^\[|\]$/g, "")),
    },
  };
}

/** @param {Cookie} cookie */
function partitionKeyOf({ domain, partition }) {
  if (!partition) return "";
  const key = ChromeUtils.getPartitionKeyFromURL(partition.topLevelSite, "", false);
  const isForeign =
    partition.hasCrossSiteAncestor && isOfSite(domain, /** @type {string[]} */ (PARTITION.exec(key))[2]);
  return isForeign ? key.replace(/\)$/, ",f)") : key;
}

/** @param {{ userContext: string }} _ */
export function cookies({ userContext }) {
  /** @type {Gecko[]} */
  const held = Services.cookies.getCookiesWithOriginAttributes(JSON.stringify(containerOf(userContext)));
  return JSON.stringify(
    held
      .filter((cookie) => cookie.expiry > Date.now())
      .map((cookie) => ({
        name: cookie.name,
        value: cookie.value,
        domain: cookie.host,
        path: cookie.path,
        expires: cookie.isSession ? -1 : Math.round(cookie.expiry / 1000),
        httpOnly: cookie.isHttpOnly,
        secure: cookie.isSecure,
        sameSite: Object.keys(SAME_SITE).find((name) => SAME_SITE[name] === cookie.sameSite),
        ...partitionOf(cookie),
      })),
  );
}

/** @param {Cookie} cookie @param {{ userContextId: number }} container */
function setCookie(cookie, container) {
  const { domain, path, name, value, secure, httpOnly, expires, sameSite, partition } = cookie;
  const attributes = { ...container, partitionKey: partitionKeyOf(cookie) };
  if (expires >= 0 && expires * 1000 < Date.now()) return Services.cookies.remove(domain, name, path, attributes);
  const expiry =
    expires < 0
      ? Number.MAX_SAFE_INTEGER
      : Services.cookies.maybeCapExpiry(Math.min(Math.round(expires * 1000), Number.MAX_SAFE_INTEGER));
  const scheme = secure ? Ci.nsICookie.SCHEME_HTTPS : Ci.nsICookie.SCHEME_HTTP;
  const site = SAME_SITE[sameSite] ?? Ci.nsICookie.SAMESITE_UNSET;
  // Firefox partitions any cookie of a foreign frame, but only a secure one can have asked for that.
  return Services.cookies.add(
    domain,
    path,
    name,
    value,
    secure,
    httpOnly,
    expires < 0,
    expiry,
    attributes,
    site,
    scheme,
    Boolean(partition) && secure,
  );
}

/** @param {{ userContext: string, given: Cookie[] }} _ */
export function setCookies({ userContext, given }) {
  const container = containerOf(userContext);
  for (const cookie of given) {
    try {
      setCookie(cookie, container);
    } catch {
      // The caller reads back which ones were taken.
    }
  }
}

/** @param {{ browser: Browser, origin: string, name: string }} _ */
export async function deleteDatabase({ browser, origin, name }) {
  const principal = Services.scriptSecurityManager.createContentPrincipal(
    Services.io.newURI(origin),
    browser.browsingContext.originAttributes,
  );
  const deleted = () =>
    new Promise((resolve, reject) => {
      const request = indexedDB.deleteForPrincipal(principal, name);
      Object.assign(request, {
        onsuccess: () => resolve(true),
        onblocked: () => resolve(false),
        onerror: () => reject(request.error),
      });
    });
  if (await deleted()) return;
  // This closes every connection of the origin.
  await new Promise((callback) => Object.assign(Services.qms.resetStoragesForClient(principal, "idb"), { callback }));
  if (!(await deleted())) throw new Error("A page keeps the database open.");
}
