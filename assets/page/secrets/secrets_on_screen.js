// Where a document shows a secret: now, and at any moment while a picture is taken.
import { TEXT, boxOf, holds, isConnected, shadowOf, sidesOf, typeOf } from "../dom/dom.js";
import { later, nextPaint } from "../dom/timers.js";

const MOST_SIGHTINGS = 60;
const LONGEST_WATCH_MILLIS = 10000;
const CHANGES = { subtree: true, childList: true, characterData: true, attributes: true };

/** The nodes that could show one of the secrets, so that a second look need not search the page. */
class Places {
  constructor(secrets) {
    this.secrets = secrets.map((secret) => secret.toLowerCase());
    [this.texts, this.fields, this.frames] = [new Set(), new Set(), new Set()];
  }

  holds(text) {
    const lower = text.toLowerCase();
    return this.secrets.some((secret) => lower.includes(secret));
  }

  /** Returns the shadow roots that it met. */
  search(top) {
    const roots = [top];
    for (const root of roots) {
      const nodes = document.createTreeWalker(root, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
      for (let node = root; node; node = nodes.nextNode()) {
        if (typeOf(node) === TEXT) {
          if (this.holds(node.data)) this.texts.add(node);
        } else if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) this.fields.add(node);
        else if (node instanceof HTMLIFrameElement || node instanceof HTMLFrameElement) this.frames.add(node);
        else if (node instanceof Element && shadowOf(node)) roots.push(shadowOf(node));
      }
    }
    return roots.slice(1);
  }

  shown() {
    return [...this.fields, ...this.texts].filter((node) => isConnected(node) && this.holds(node.value ?? node.data));
  }

  boxes() {
    return this.shown().flatMap((node) => {
      if (typeOf(node) !== TEXT) return [boxOf(node)];
      const range = document.createRange();
      range.selectNode(node);
      return [...range.getClientRects()];
    });
  }
}

export function secretBoxes(secrets) {
  const places = new Places(secrets);
  if (secrets.length) places.search(document);
  return places.boxes();
}

function viewOf() {
  const { offsetLeft, offsetTop, scale } = window.visualViewport;
  return [offsetLeft, offsetTop, scale];
}

const watches = new Map();
let lastWatch = 0;

/** A secret may move away and back, or come and go, between a look before the picture and one after it. */
class SecretWatch {
  constructor(secrets) {
    this.number = ++lastWatch;
    this.places = new Places(secrets);
    [this.sightings, this.framePlaces, this.views, this.scrollers] = [new Set(), new Set(), new Set(), new Set()];
    this.stopper = new AbortController();
    this.observer = new MutationObserver((records) => this.onChanges(records));
    this.callOff = later(LONGEST_WATCH_MILLIS, () => this.stop());
    watches.set(this.number, this);
    this.follow([document, ...this.places.search(document)]);
    window.visualViewport.addEventListener("scroll", () => this.views.add("moved"), { signal: this.stopper.signal });
    this.eachPaint();
  }

  follow(roots) {
    const options = { capture: true, signal: this.stopper.signal };
    for (const root of roots) {
      this.observer.observe(root, CHANGES);
      root.addEventListener("input", () => this.look(), options);
      root.addEventListener("scroll", ({ target }) => this.scrollers.add(target), options);
    }
  }

  onChanges(records) {
    for (const { type, target, addedNodes } of records) {
      for (const node of type === "characterData" ? [target] : addedNodes) this.follow(this.places.search(node));
    }
    this.look();
  }

  eachPaint() {
    if (this.stopper.signal.aborted) return;
    this.look();
    requestAnimationFrame(() => this.eachPaint());
  }

  look() {
    if (this.sightings.size > MOST_SIGHTINGS) return;
    this.sightings.add(JSON.stringify(this.places.boxes().map(sidesOf)));
    if (this.framePlaces.size < 2)
      this.framePlaces.add(JSON.stringify([...this.places.frames].map((frame) => sidesOf(boxOf(frame)))));
    if (this.views.size < 2) this.views.add(`${viewOf()}`);
  }

  scrolled(nodes) {
    return [...this.scrollers].some((scroller) =>
      [...nodes].some((node) => scroller === document || holds(scroller, node)),
    );
  }

  stop() {
    this.stopper.abort();
    this.observer.disconnect();
    this.callOff();
    watches.delete(this.number);
  }

  async end() {
    // A scroll is told of only with the next paint.
    if (this.places.shown().length || this.places.frames.size) await nextPaint();
    this.look();
    this.stop();
    const wentAndCameBack = this.sightings.size === 1 && this.scrolled(this.places.shown());
    if (wentAndCameBack || this.sightings.size > MOST_SIGHTINGS) return null;
    return {
      sightings: [...this.sightings].map((boxes) => JSON.parse(boxes)),
      framesMoved: this.framePlaces.size > 1 || this.scrolled(this.places.frames),
      view: this.views.size > 1 ? null : viewOf(),
    };
  }
}

export const watchSecrets = (secrets) => new SecretWatch(secrets).number;

/** Null in doubt. */
export const secretsSighted = (number) => watches.get(number)?.end() ?? null;
