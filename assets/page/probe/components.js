// Development builds leave on each element the component that drew it. Only the page's own world can read that.
import { listen, quote, tell } from "./builtins.js";
/* global CHANNEL */

const nameOf = (type) => type?.displayName || type?.name || type?.render?.name || type?.type?.name;

function byReact(element) {
  const fiber = element[Object.keys(element).find((key) => key.startsWith("__reactFiber$"))];
  const { _debugOwner: owner, _debugSource: source, _debugStack: made } = fiber ?? {};
  if (!owner) return null;
  // The stack's first frame is React's own, and its second the line that wrote the element.
  const stack = made?.stack?.split("\n").filter((line) => /:\d+:\d+/.test(line))[1];
  return { component: nameOf(owner.type) || owner.name, file: source?.fileName, line: source?.lineNumber, stack };
}

function byVue(element) {
  const type = element.__vueParentComponent?.type ?? element.__vue__?.$options;
  return type?.__file && { component: type.name || type.__name, file: type.__file };
}

function bySvelte(element) {
  const place = element.__svelte_meta?.loc;
  return place && { file: place.file, line: place.line };
}

function byAngular(element) {
  const kind = window.ng?.getOwningComponent?.(element)?.constructor;
  const { className, filePath, lineNumber } = kind?.ɵcmp?.debugInfo ?? {};
  return kind && { component: className ?? kind.name, file: filePath, line: lineNumber };
}

function onQuestion(event) {
  for (const element of event.composedPath().filter((node) => node instanceof Element)) {
    const found = byReact(element) || byVue(element) || bySvelte(element) || byAngular(element);
    if (found) return void tell("answer", quote(found));
  }
}
listen(window, `${CHANNEL}:component`, onQuestion, true);
