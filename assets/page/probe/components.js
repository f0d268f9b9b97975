// Finds the React, Vue, Svelte or Angular component that drew an element.
// Development builds note that on the element, where only the page's own world can read it.
import { listen, tellLibrary, toJson } from "./builtins.js";

/** @typedef {Element & Record<string, any>} Drawn An element, with the private properties of its framework. */
/** @typedef {{ component?: string, file?: string, line?: number, stack?: string }} Component */

/** @param {Record<string, any>} [type] A function, a class, or the result of `forwardRef` or `memo`. */
const reactNameOf = (type) => type?.displayName || type?.name || type?.render?.name || type?.type?.name;

/** @param {Drawn} element @returns {Component | null} */
function byReact(element) {
  const fiberKey = Object.keys(element).find((key) => key.startsWith("__reactFiber$"));
  const {
    _debugOwner: owner,
    _debugSource: source,
    _debugStack: created,
  } = element[/** @type {string} */ (fiberKey)] ?? {};
  if (!owner) return null;
  // The stack's first frame is React's own, and its second is the line that wrote the element.
  const stack = created?.stack?.split("\n").filter((/** @type {string} */ line) => /:\d+:\d+/.test(line))[1];
  return { component: reactNameOf(owner.type) || owner.name, file: source?.fileName, line: source?.lineNumber, stack };
}

/** @param {Drawn} element @returns {Component | undefined} */
function byVue(element) {
  const type = element.__vueParentComponent?.type ?? element.__vue__?.$options;
  return type?.__file && { component: type.name || type.__name, file: type.__file };
}

/** @param {Drawn} element @returns {Component | undefined} */
function bySvelte(element) {
  const place = element.__svelte_meta?.loc;
  return place && { file: place.file, line: place.line };
}

/** @param {Drawn} element @returns {Component | undefined} */
function byAngular(element) {
  const kind = /** @type {Record<string, any>} */ (window).ng?.getOwningComponent?.(element)?.constructor;
  const { className, filePath, lineNumber } = kind?.ɵcmp?.debugInfo ?? {};
  return kind && { component: className ?? kind.name, file: filePath, line: lineNumber };
}

/** @param {Event} event */
function onQuestion(event) {
  for (const element of event.composedPath().filter((node) => node instanceof Element)) {
    const found = byReact(element) || byVue(element) || bySvelte(element) || byAngular(element);
    if (found) return void tellLibrary("answer", toJson(found));
  }
}
listen(window, `${CHANNEL}:component`, onQuestion, true);
