// The built-ins that the probe uses, and the means to wrap the page's.
// The page may later replace any built-in, so the probe captures each when it loads, and uses no array method.

/**
 * Runs in place of a method. `original` is that method, and `args` is whatever the page passed.
 * @template Self
 * @typedef {(original: Function, self: Self, args: any[]) => unknown} Wrapper
 */

export const apply = Reflect.apply;
export const toJson = JSON.stringify;
const { defineProperty, getOwnPropertyDescriptor } = Reflect;
const { bind, call } = Function.prototype;

/**
 * A method as a function that takes its `this` first.
 * @type {<Args extends unknown[], Result>(method: (...args: Args) => Result) => (self: unknown, ...args: Args) => Result}
 */
export const unbound = (method) => apply(bind, call, [method]);
/** @type {<Owner extends object, Name extends keyof Owner>(owner: Owner, name: Name) => (self: Owner) => Owner[Name]} */
export const getterOf = (owner, name) =>
  unbound(/** @type {() => never} */ (getOwnPropertyDescriptor(owner, name)?.get));

/** @type {(target: EventTarget, type: string, listener: (event: any) => unknown, options?: boolean | AddEventListenerOptions) => void} */
export const listen = unbound(EventTarget.prototype.addEventListener);
export const dispatch = unbound(EventTarget.prototype.dispatchEvent);
export const stopPropagation = unbound(Event.prototype.stopImmediatePropagation);
export const preventDefault = unbound(Event.prototype.preventDefault);
/** @type {<T>(promise: Promise<T>, onValue: (value: T) => unknown, onError?: (error: unknown) => unknown) => Promise<unknown>} */
export const promiseThen = unbound(Promise.prototype.then);
/** @type {<Key extends object, Value>(map: WeakMap<Key, Value>, key: Key) => Value | undefined} */
export const weakMapGet = unbound(WeakMap.prototype.get);
/** @type {<Key extends object, Value>(map: WeakMap<Key, Value>, key: Key, value: Value) => void} */
export const weakMapSet = unbound(WeakMap.prototype.set);

/** An object to use as a map. It has no prototype, to which the page could add keys. @returns {Record<string, any>} */
export const emptyTable = () => ({ __proto__: null });

const { CustomEvent, Proxy, performance } = window;
/**
 * The target of the events that the probe and the library exchange. Unlike the window's, its listeners outlast
 * `document.open()`. They also outlast a frame's first load, after which Firefox has a new `performance` but no new probe.
 */
export const hub = /** @type {VisualViewport} */ (window.visualViewport);
export const untracedTimeout = setTimeout.bind(window);
export const now = performance.now.bind(performance);

/** Returns false if the library cancelled the event. @param {string} topic @param {string} [detail] */
export const tellLibrary = (topic, detail) =>
  dispatch(hub, new CustomEvent(`${CHANNEL}:${topic}`, { detail, cancelable: true }));

/**
 * Has `wrapper` run in place of a method, if this browser has the method. Returns the original.
 * @template {Record<string, any>} Owner
 * @param {Owner} owner @param {string} name @param {Wrapper<Owner>} wrapper
 * @returns {Function | undefined}
 */
export function wrap(owner, name, wrapper) {
  const original = owner?.[name];
  if (original) /** @type {Record<string, Function>} */ (owner)[name] = new Proxy(original, { apply: wrapper });
  return original;
}

/**
 * Has `before` run ahead of a method, if this browser has the method. Returns the original.
 * @template {Record<string, any>} Owner
 * @param {Owner} owner @param {string} name @param {(self: Owner, args: any[]) => unknown} before
 */
export const wrapBefore = (owner, name, before) =>
  wrap(owner, name, (original, self, args) => {
    before(self, args);
    return apply(original, self, args);
  });

/**
 * Has `before` run ahead of a property's setter.
 * @template {object} Owner
 * @param {Owner} owner @param {string} name @param {(self: Owner, value: any, getter: Function) => unknown} before
 */
export function wrapSetter(owner, name, before) {
  const property = /** @type {{ get(): unknown, set(value: unknown): void }} */ (getOwnPropertyDescriptor(owner, name));
  if (!property) return;
  const set = new Proxy(property.set, {
    apply(original, self, args) {
      before(self, args[0], property.get);
      return apply(original, self, args);
    },
  });
  defineProperty(owner, name, { ...property, set });
}
