// Keeps BiDi reporting the requests that carry a cookie with a character such as €.
// It gives such a value to `btoa`, which throws, and the request then goes out unseen and unmocked.
import { NavigableManager } from "./gecko.js";

export function tolerateWideCookies() {
  const modules = Components.utils.getGlobalForObject(NavigableManager);
  const encode = modules.btoa.bind(modules);
  modules.btoa = (/** @type {string} */ text) => {
    try {
      return encode(text);
    } catch {
      return encode(Array.from(new TextEncoder().encode(text), (byte) => String.fromCharCode(byte)).join(""));
    }
  };
}
