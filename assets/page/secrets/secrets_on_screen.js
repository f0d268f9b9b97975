// Finds where a document shows a secret, so that a picture can cover it: now, or at any moment while the picture is taken.
import { ALL_MUTATIONS, boxOf, holds, isConnected, isTextNode, shadowOf } from "../dom/dom.js";
import { boundsOf, sidesOf, textBoxesOf } from "../dom/boxes.js";
import { later, nextPaint } from "../dom/timers.js";
import { frameMethods } from "../dom/frame.js";
import { concealed } from "./conceal.js";
import { hasPersonsPassword, isAgentsEntry, personsPasswords } from "./entries.js";
import { isPrivate } from "./secret_fields.js";

const MOST_SIGHTINGS = 60;
const LONGEST_WATCH_MILLIS = 10000;

const viewport = /** @type {VisualViewport} */ (window.visualViewport);
const viewportPlace = () => [viewport.offsetLeft, viewport.offsetTop, viewport.scale];

/** The nodes that could show one of the secrets, so that a second look need not search the page. */
class Candidates {
  /** @type {Set<Text>} */
  texts = new Set();
  /** @type {Set<HTMLInputElement | HTMLTextAreaElement>} */
  fields = new Set();
  /** @type {Set<Element>} */
  frames = new Set();

  /** @param {string[]} secrets @param {boolean} forAgent It may see what an agent typed as plain text. */
  constructor(secrets, forAgent = false) {
    this.secrets = [...secrets, ...personsPasswords()].map((secret) => secret.toLowerCase());
    this.forAgent = forAgent;
  }

  /** @param {string} text */
  hasSecret(text) {
    const lower = text.toLowerCase();
    return this.secrets.some((secret) => lower.includes(secret));
  }

  /** Adds those in a subtree, and returns the shadow roots that it met. @param {Node} top */
  search(top) {
    const roots = [top];
    for (const root of roots) {
      const texts = this.secrets.length ? NodeFilter.SHOW_TEXT : 0;
      const walker = document.createTreeWalker(root, texts | NodeFilter.SHOW_ELEMENT);
      for (let /** @type {Node | null} */ node = root; node; node = walker.nextNode()) {
        if (isTextNode(node)) {
          if (this.hasSecret(node.data)) this.texts.add(node);
        } else if (node instanceof HTMLInputElement || node instanceof HTMLTextAreaElement) {
          this.fields.add(node);
        } else if (node instanceof HTMLIFrameElement || node instanceof HTMLFrameElement) {
          this.frames.add(node);
        } else if (node instanceof Element && shadowOf(node)) {
          roots.push(/** @type {ShadowRoot} */ (shadowOf(node)));
        }
      }
    }
    return roots.slice(1);
  }

  /** @param {HTMLInputElement | HTMLTextAreaElement} field */
  isPrivateEntry(field) {
    if (!field.value || /^(hidden|checkbox|radio|submit|button|reset|image)$/.test(field.type)) return false;
    return concealed.has(field) || (isPrivate(field) && !(this.forAgent && isAgentsEntry(field)));
  }

  /** Those that show a secret now. */
  showing() {
    const fields = [...this.fields].filter(
      (field) => this.hasSecret(field.value) || (field.type !== "password" && this.isPrivateEntry(field)),
    );
    return [...fields, ...[...this.texts].filter((text) => this.hasSecret(text.data))].filter(isConnected);
  }

  boxes() {
    return this.showing().flatMap((node) =>
      isTextNode(node) ? textBoxesOf(node) : [boxOf(/** @type {Element} */ (node))],
    );
  }
}

/** For a screenshot. @param {string[]} secrets */
export function secretBoxes(secrets) {
  const candidates = new Candidates(secrets, true);
  candidates.search(document);
  return candidates.boxes();
}

/** The frame's whereabouts, and whether it has anything typed that a picture, or a script, must not get. */
export function privateEntries() {
  const candidates = new Candidates([]);
  candidates.search(document);
  const fields = [...candidates.fields];
  return {
    ...frameMethods.whereabouts(),
    held: candidates.showing().length > 0 || fields.some((field) => candidates.isPrivateEntry(field)),
    personsPassword: fields.some(hasPersonsPassword),
  };
}

/** @type {Map<number, SecretWatch>} */
const watches = new Map();
let lastWatch = 0;

/** A secret may move away and back, or come and go, between a look before the picture and one after it. */
class SecretWatch {
  number = ++lastWatch;
  /** Each different list of the secrets' boxes that was seen, as JSON. @type {Set<string>} */
  sightings = new Set();
  /** The same for the frames' boxes. A second entry means that they moved. @type {Set<string>} */
  framePlaces = new Set();
  /** The same for the visual viewport. @type {Set<string>} */
  viewportPlaces = new Set();
  /** What has scrolled. @type {Set<EventTarget | null>} */
  scrollers = new Set();
  stopper = new AbortController();
  observer = new MutationObserver((records) => this.onChanges(records));
  cancelTimeout = later(LONGEST_WATCH_MILLIS, () => this.stop());

  /** @param {string[]} secrets */
  constructor(secrets) {
    this.candidates = new Candidates(secrets);
    watches.set(this.number, this);
    this.observe([document, ...this.candidates.search(document)]);
    viewport.addEventListener("scroll", () => this.viewportPlaces.add("moved"), { signal: this.stopper.signal });
    this.lookAtEachPaint();
  }

  /** @param {Node[]} roots */
  observe(roots) {
    const options = { capture: true, signal: this.stopper.signal };
    for (const root of roots) {
      this.observer.observe(root, ALL_MUTATIONS);
      root.addEventListener("input", () => this.look(), options);
      root.addEventListener("scroll", ({ target }) => this.scrollers.add(target), options);
    }
  }

  /** @param {MutationRecord[]} records */
  onChanges(records) {
    for (const { type, target, addedNodes } of records) {
      for (const node of type === "characterData" ? [target] : addedNodes) this.observe(this.candidates.search(node));
    }
    this.look();
  }

  lookAtEachPaint() {
    if (this.stopper.signal.aborted) return;
    this.look();
    requestAnimationFrame(() => this.lookAtEachPaint());
  }

  look() {
    if (this.sightings.size > MOST_SIGHTINGS) return;
    this.sightings.add(JSON.stringify(this.candidates.boxes().map(sidesOf)));
    if (this.framePlaces.size < 2) {
      this.framePlaces.add(JSON.stringify([...this.candidates.frames].map(boundsOf)));
    }
    if (this.viewportPlaces.size < 2) this.viewportPlaces.add(`${viewportPlace()}`);
  }

  /** Whether something that holds one of these has scrolled. @param {Iterable<Node>} nodes */
  scrolled(nodes) {
    return [...this.scrollers].some((scroller) =>
      [...nodes].some(
        (node) => scroller === document || holds(/** @type {Element} */ (scroller), /** @type {Element} */ (node)),
      ),
    );
  }

  stop() {
    this.stopper.abort();
    this.observer.disconnect();
    this.cancelTimeout();
    watches.delete(this.number);
  }

  async end() {
    // A scroll event comes only with the next paint.
    if (this.candidates.showing().length || this.candidates.frames.size) await nextPaint();
    this.look();
    this.stop();
    const wentAndCameBack = this.sightings.size === 1 && this.scrolled(this.candidates.showing());
    if (wentAndCameBack || this.sightings.size > MOST_SIGHTINGS) return null;
    return {
      sightings: [...this.sightings].map((boxes) => JSON.parse(boxes)),
      framesMoved: this.framePlaces.size > 1 || this.scrolled(this.candidates.frames),
      view: this.viewportPlaces.size > 1 ? null : viewportPlace(),
    };
  }
}

/** Begins a watch, and returns its number. @param {{ secrets: string[] }} request */
export const watchSecrets = ({ secrets }) => new SecretWatch(secrets).number;

/** Ends a watch, and says where the secrets were seen. Null if that is in doubt. @param {{ number: number }} request */
export const secretsSighted = ({ number }) => watches.get(number)?.end() ?? null;
