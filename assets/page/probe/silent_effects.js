// An action's effects that leave no mutation.
import { apply, now, wrap, wrapSetter } from "./builtins.js";
import { BACKGROUND, LOOP, ownAction, trace } from "./causality.js";

for (const kind of [HTMLInputElement, HTMLTextAreaElement, HTMLSelectElement]) {
  for (const name of ["value", "checked"]) {
    wrapSetter(kind.prototype, name, (field, value, read) => {
      const action = ownAction();
      if (action && field.isConnected && field.type !== "hidden" && `${apply(read, field, [])}` !== `${value}`)
        action.valued = true;
    });
  }
}

// A scroll event does not say what caused it, and a smooth one goes on for a while.
const DRIFT_MILLIS = 1000;
let driftedAt = -Infinity;
export const drifts = () => now() - driftedAt < DRIFT_MILLIS;

function noteScroll() {
  const action = ownAction();
  if (action) action.scrolled = true;
  else if (trace.running === BACKGROUND || trace.running === LOOP) driftedAt = now();
}

const notingScroll = (call, self, args) => {
  noteScroll();
  return apply(call, self, args);
};
for (const name of ["scroll", "scrollTo", "scrollBy"]) wrap(window, name, notingScroll);
for (const name of ["scroll", "scrollTo", "scrollBy", "scrollIntoView"]) wrap(Element.prototype, name, notingScroll);
for (const name of ["scrollLeft", "scrollTop"]) wrapSetter(Element.prototype, name, noteScroll);

// These observers are told only as a frame is drawn.
let observes = false;
export const hasObservers = () => observes;
for (const kind of [ResizeObserver, IntersectionObserver]) {
  wrap(kind.prototype, "observe", (call, self, args) => {
    observes = true;
    return apply(call, self, args);
  });
}

// Nobody could answer the print dialog, and some browsers would wait for that.
wrap(window, "print", () => {
  const action = ownAction();
  if (action) action.printed = true;
});

// Drawing is hot code, so it is wrapped only while an action is watched.
const FLAT = ["fill", "stroke", "fillRect", "clearRect", "fillText", "drawImage"];
const drawing = [
  ...FLAT.map((name) => ({ owner: CanvasRenderingContext2D.prototype, name })),
  ...["drawArrays", "drawElements"].map((name) => ({ owner: window.WebGLRenderingContext?.prototype, name })),
  ...["drawArrays", "drawElements", "drawElementsInstanced"].map((name) => ({
    owner: window.WebGL2RenderingContext?.prototype,
    name,
  })),
];

function notingDrawing(call, self, args) {
  const action = ownAction();
  if (action && self.canvas.isConnected) action.drewAt = now();
  return apply(call, self, args);
}

export function watchDrawing(on) {
  for (let index = 0; index < drawing.length; index++) {
    const one = drawing[index];
    if (one.original) one.owner[one.name] = one.original;
    one.original = on ? wrap(one.owner, one.name, notingDrawing) : null;
  }
}
