// Notes the effects of an action that leave no mutation: a field's new value, scrolling, printing and drawing on a canvas.
import { apply, now, wrap, wrapBefore, wrapSetter } from "./builtins.js";
import { BACKGROUND, LOOP, ownAction, trace } from "./causality.js";

for (const kind of [HTMLInputElement, HTMLTextAreaElement, HTMLSelectElement]) {
  for (const name of ["value", "checked"]) {
    wrapSetter(kind.prototype, name, (field, value, getter) => {
      const action = ownAction();
      if (!action || !field.isConnected || field.type === "hidden") return;
      if (`${apply(getter, field, [])}` !== `${value}`) action.setValue = true;
    });
  }
}

// A scroll event does not say what caused it, and a smooth scroll goes on for about this long.
const SMOOTH_SCROLL_MILLIS = 1000;
let backgroundScrolledAt = -Infinity;
export const isScrollingByItself = () => now() - backgroundScrolledAt < SMOOTH_SCROLL_MILLIS;

function noteScroll() {
  const action = ownAction();
  if (action) action.scrolled = true;
  else if (trace.running === BACKGROUND || trace.running === LOOP) backgroundScrolledAt = now();
}

for (const name of ["scroll", "scrollTo", "scrollBy"]) wrapBefore(window, name, noteScroll);
for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"])
  wrapBefore(Element.prototype, name, noteScroll);
for (const name of ["scrollLeft", "scrollTop"]) wrapSetter(Element.prototype, name, noteScroll);

// These observers are called only at a paint, so the watch of a page that uses them must wait for one.
let observes = false;
export const hasObservers = () => observes;
for (const kind of [ResizeObserver, IntersectionObserver]) {
  wrapBefore(kind.prototype, "observe", () => {
    observes = true;
  });
}

// The print dialog is never opened: nobody could answer it, and some browsers would wait for that.
wrap(window, "print", () => {
  const action = ownAction();
  if (action) action.printed = true;
});

/** @typedef {{ canvas: HTMLCanvasElement } & Record<string, any>} DrawingContext */
/** @type {(kind: { prototype: object }, names: string[]) => { owner: DrawingContext, name: string, original?: Function | null }[]} */
const methodsOf = (kind, names) =>
  names.map((name) => ({ owner: /** @type {DrawingContext} */ (kind?.prototype), name }));
const DRAWING_METHODS = [
  ...methodsOf(CanvasRenderingContext2D, ["fill", "stroke", "fillRect", "clearRect", "fillText", "drawImage"]),
  ...methodsOf(window.WebGLRenderingContext, ["drawArrays", "drawElements"]),
  ...methodsOf(window.WebGL2RenderingContext, ["drawArrays", "drawElements", "drawElementsInstanced"]),
];

/** @param {DrawingContext} context */
function noteDrawing(context) {
  const action = ownAction();
  if (action && context.canvas.isConnected) action.drewAt = now();
}

/** Drawing is hot code, so it is wrapped only while an action is watched. @param {boolean} on */
export function watchDrawing(on) {
  for (let index = 0; index < DRAWING_METHODS.length; index++) {
    const method = DRAWING_METHODS[index];
    if (method.original) method.owner[method.name] = method.original;
    method.original = on ? wrapBefore(method.owner, method.name, noteDrawing) : null;
  }
}
