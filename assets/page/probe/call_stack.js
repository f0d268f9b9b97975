// Tells from the call stack whether an agent's script is running. That works across frames and tabs, and after any wait.
import { apply, unbound } from "./builtins.js";

/** @type {ErrorConstructor & { stackTraceLimit?: number, prepareStackTrace?: Function }} */
const Error = window.Error;
const includes = unbound(String.prototype.includes);

const MOST_STACK_FRAMES = 200;

export function isScriptOnStack() {
  // The page may have shortened stacks, or given them a format of its own.
  const { stackTraceLimit, prepareStackTrace } = Error;
  Reflect.set(Error, "stackTraceLimit", MOST_STACK_FRAMES);
  if (prepareStackTrace) Reflect.set(Error, "prepareStackTrace", undefined);
  const { stack } = new Error();
  Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  if (prepareStackTrace) Reflect.set(Error, "prepareStackTrace", prepareStackTrace);
  return includes(`${stack}`, SCRIPT_NAME);
}

/** Calls a function of the page on a script's behalf. This method has the script's name, which puts that on the stack. */
export const applyForScript = {
  /** @param {Function} callback @param {unknown} self @param {unknown[]} args */
  [SCRIPT_NAME](callback, self, args) {
    return apply(callback, self, args);
  },
}[SCRIPT_NAME];
