// Reads preferences as they are in force, whoever set or locked them.

/** @type {Record<string, string>} */
const GETTERS = { boolean: "getBoolPref", number: "getIntPref", string: "getStringPref" };

/**
 * The values of the preferences that are named, as JSON. One that is missing, or of another type, gives null.
 * @param {{ wanted: Record<string, boolean | number | string> }} _
 */
export function preferences({ wanted }) {
  /** @param {string} name */
  function read(name) {
    try {
      return Services.prefs[GETTERS[typeof wanted[name]]](name);
    } catch {
      return null;
    }
  }
  return JSON.stringify(Object.fromEntries(Object.keys(wanted).map((name) => [name, read(name)])));
}
