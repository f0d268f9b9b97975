// Tells by the call stack whether an agent's script is running. That holds across frames and tabs, and after any wait.
import { apply, method } from "./builtins.js";
/* global SCRIPT_NAME */

const { Error } = window;
const includes = method(String.prototype.includes);

const DEEPEST = 200;

export function isScriptOnStack() {
  const { stackTraceLimit, prepareStackTrace } = Error;
  Reflect.set(Error, "stackTraceLimit", DEEPEST);
  if (prepareStackTrace) Reflect.set(Error, "prepareStackTrace", undefined);
  const { stack } = new Error();
  Reflect.set(Error, "stackTraceLimit", stackTraceLimit);
  if (prepareStackTrace) Reflect.set(Error, "prepareStackTrace", prepareStackTrace);
  return includes(`${stack}`, SCRIPT_NAME);
}

/** Calls a function of the page's on a script's behalf. The stack then has the script's name, as this method's. */
export const applyForScript = {
  [SCRIPT_NAME](callback, self, args) {
    return apply(callback, self, args);
  },
}[SCRIPT_NAME];
