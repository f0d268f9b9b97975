// Counts a page's turns to draw after an input. On a busy machine, much time can pass without one.
import { getsPaints } from "../dom/timers.js";

// A page may note the input in one turn and draw it in the next. The third shows that both are over.
const TURNS = 3;

export class PaintCounter {
  left = 0;
  /** When the last counted turn began. */
  lastAt = 0;
  request = 0;

  get isCounting() {
    return this.left > 0;
  }

  restart() {
    this.stop();
    this.left = getsPaints() ? TURNS : 0;
    this.awaitNext();
  }

  awaitNext() {
    if (!this.left) return;
    this.request = requestAnimationFrame(() => {
      this.left--;
      this.lastAt = performance.now();
      this.awaitNext();
    });
  }

  stop() {
    cancelAnimationFrame(this.request);
    this.left = 0;
  }
}
