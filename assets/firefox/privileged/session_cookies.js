// Keeps a profile's session cookies, which Firefox itself forgets when it ends.
import { pause, observe } from "./gecko.js";

const COOKIE_FORMAT = 1;
const NO_EXPIRY = Number.MAX_SAFE_INTEGER;
const COOKIE_DELAY_MILLIS = 500;

const cookieFile = PathUtils.join(PathUtils.profileDir, "horizon-session-cookies.json");

/** Each is saved as the arguments of `Services.cookies.add`. */
export async function saveSessionCookies() {
  const cookies = Services.cookies.sessionCookies.map((/** @type {Gecko} */ cookie) => [
    ...[cookie.host, cookie.path, cookie.name, cookie.value, cookie.isSecure, cookie.isHttpOnly, true, NO_EXPIRY],
    ...[cookie.originAttributes, cookie.sameSite, cookie.schemeMap, cookie.isPartitioned],
  ]);
  await IOUtils.writeJSON(cookieFile, { version: COOKIE_FORMAT, cookies }, { tmpPath: `${cookieFile}.new` });
}

/** Takes over the session cookies of the person's ordinary window, from Firefox's session file. */
async function takeOrdinarySession() {
  const file = PathUtils.join(PathUtils.profileDir, "horizon-sign-in.jsonlz4");
  const session = await IOUtils.readJSON(file, { decompress: true }).catch(() => null);
  if (!session) return;
  for (const cookie of session.cookies ?? []) {
    const { host, path, name, value, secure, httponly, originAttributes, sameSite, schemeMap, isPartitioned } = cookie;
    Services.cookies.add(
      host,
      path ?? "",
      name ?? "",
      value,
      !!secure,
      !!httponly,
      true,
      NO_EXPIRY,
      originAttributes ?? {},
      sameSite ?? Ci.nsICookie.SAMESITE_UNSET,
      schemeMap ?? Ci.nsICookie.SCHEME_HTTPS,
      !!isPartitioned,
    );
  }
  await saveSessionCookies();
  await IOUtils.remove(file);
}

export async function keepSessionCookies() {
  const kept = await IOUtils.readJSON(cookieFile).catch(() => null);
  for (const cookie of kept?.version === COOKIE_FORMAT ? kept.cookies : []) Services.cookies.add(...cookie);
  await takeOrdinarySession();
  let due = false;
  async function saveSoon() {
    if (due) return;
    due = true;
    await pause(COOKIE_DELAY_MILLIS);
    due = false;
    await saveSessionCookies();
  }
  for (const topic of ["session-cookie-changed", "cookie-changed"]) observe(topic, saveSoon);
}
