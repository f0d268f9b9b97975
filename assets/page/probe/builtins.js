// The page may later replace any built-in, so the probe captures each when it loads, and uses no array method.
/* global CHANNEL */

export const apply = Reflect.apply;
export const describe = Reflect.getOwnPropertyDescriptor;
const define = Reflect.defineProperty;
export const quote = JSON.stringify;
const { bind, call } = Function.prototype;
export const method = (unbound) => apply(bind, call, [unbound]);
export const listen = method(EventTarget.prototype.addEventListener);
export const dispatch = method(EventTarget.prototype.dispatchEvent);
export const stop = method(Event.prototype.stopImmediatePropagation);
export const afterwards = method(Promise.prototype.then);
export const recall = method(WeakMap.prototype.get);
export const remember = method(WeakMap.prototype.set);

const { CustomEvent, Proxy, performance } = window;
/**
 * Where the two worlds exchange events. Its listeners outlast `document.open()`, unlike the window's, and a frame's
 * first load, after which Firefox has a new `performance` and runs no new probe.
 */
export const hub = window.visualViewport;
export const plainTimeout = setTimeout.bind(window);
export const now = performance.now.bind(performance);

/** False if the private world cancelled the event. */
export const tell = (topic, detail) =>
  dispatch(hub, new CustomEvent(`${CHANNEL}:${topic}`, { detail, cancelable: true }));

export function wrap(owner, name, around) {
  const original = owner?.[name];
  if (original) owner[name] = new Proxy(original, { apply: around });
  return original;
}

export function wrapSetter(owner, name, before) {
  const property = describe(owner, name);
  if (!property) return;
  const set = new Proxy(property.set, {
    apply(call, self, args) {
      before(self, args[0], property.get);
      return apply(call, self, args);
    },
  });
  define(owner, name, { ...property, set });
}
