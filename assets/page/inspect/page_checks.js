// Checks a document's layout, accessibility and speed. Each finding lists its elements as a snapshot's lines.
import { ancestorsOf, boxOf, everyElement, isShown, parentOf, styleOf } from "../dom/dom.js";
import { pageScroller } from "../dom/boxes.js";
import { pause } from "../dom/timers.js";
import { rowOf } from "../snapshot/line_details.js";
import { brokenImageHolders, isRightToLeft, smallControls } from "./layout.js";
import { lineOf } from "../snapshot/lines.js";
import { selectorOf } from "../dom/css_selectors.js";
import { sourceOf } from "../person/source_maps.js";

/** @typedef {PerformanceEntry & { value: number, hadRecentInput: boolean, sources: { node: Element | null }[] }} LayoutShift */
/** @typedef {{ "layout-shift": LayoutShift, "largest-contentful-paint": PerformanceEntry & { element: Element | null } }} Entries */
/** @typedef {{ id: string, help: string, impact: string, nodes: { element: Element }[] }} Violation */
/** @typedef {{ run(context: Document, options: object): Promise<{ violations: Violation[] }> }} Axe */

const MOST_LISTED = 5;
const LEAST_TARGET = 24;
const WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
const TOP_FRAME_RULES = ["document-title", "html-has-lang", "bypass"];
const IMAGE_MILLIS = 3000;
// Layout shifts count as one burst while they are less than a second apart, for up to five seconds.
const SHIFT_GAP_MILLIS = 1000;
const BURST_MILLIS = 5000;

/** @param {string} rule @param {string} words @param {Element[]} elements */
function finding(rule, words, elements, more = {}) {
  /** @param {Element} element */
  const described = (element) => ({ line: rowOf(lineOf(element)), selector: selectorOf(element) });
  return { rule, words, count: elements.length, elements: elements.slice(0, MOST_LISTED).map(described), ...more };
}

/** A finding if the page scrolls sideways, with the elements that make it so. */
function overflow() {
  const { scrollWidth, clientWidth } = pageScroller();
  if (scrollWidth <= clientWidth + 1) return null;
  const overflowsLeft = isRightToLeft();
  /** @param {Element | null} element */
  const sticksOut = (element) =>
    element && (overflowsLeft ? boxOf(element).left < -scrollX - 1 : boxOf(element).right > clientWidth - scrollX + 1);
  /** @param {Element} element */
  const letsOverflow = (element) => styleOf(element).overflowX === "visible";
  /** @param {Element} element */
  const isClipped = (element) => !ancestorsOf(element).every(letsOverflow);
  const all = everyElement("*");
  let causes = all.filter((element) => sticksOut(element) && !sticksOut(parentOf(element)));
  if (!causes.length) {
    // A long word sticks out of its element, and has no box of its own.
    causes = all.filter((one) => !one.firstElementChild && one.scrollWidth > clientWidth && letsOverflow(one));
  }
  const words = `The page is ${scrollWidth} px wide in a viewport of ${clientWidth}, so it scrolls sideways`;
  const visible = causes.filter((element) => isShown(element) && !isClipped(element));
  return finding("overflow", words, visible);
}

function missingViewport() {
  if (window !== top || document.querySelector("meta[name=viewport i]")) return null;
  return finding("viewport", "The page has no viewport meta tag, so a phone would shrink it", []);
}

/** A link in running text cannot be made larger. @param {Element} element */
function isInRunningText(element) {
  const parent = /** @type {Element} */ (parentOf(element));
  return styleOf(element).display === "inline" && parent.textContent.length > element.textContent.length + 20;
}

function tooSmallToTap() {
  const small = smallControls(LEAST_TARGET)
    .filter(({ element, box }) => Math.max(box.width, box.height) < LEAST_TARGET && !isInRunningText(element))
    .map(({ element }) => element);
  if (!small.length) return null;
  return finding("small_target", `Controls are under ${LEAST_TARGET} px, too small to tap`, small);
}

/** Null if this browser does not measure them. @template {keyof Entries} Type @param {Type} type */
function performanceEntries(type) {
  if (!PerformanceObserver.supportedEntryTypes.includes(type)) return null;
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = /** @type {Entries[Type][]} */ ([...observer.takeRecords()]);
  observer.disconnect();
  return entries;
}

/** Cumulative Layout Shift: the score of the worst burst, and what moved in it. @param {LayoutShift[]} shifts */
function worstShifts(shifts) {
  /** @type {LayoutShift[][]} */
  const bursts = [];
  for (const shift of shifts.filter((one) => !one.hadRecentInput)) {
    const burst = bursts.at(-1);
    const continues =
      burst &&
      shift.startTime - burst[burst.length - 1].startTime < SHIFT_GAP_MILLIS &&
      shift.startTime - burst[0].startTime < BURST_MILLIS;
    if (continues) burst.push(shift);
    else bursts.push([shift]);
  }
  /** @param {LayoutShift[]} burst */
  const sum = (burst) => burst.reduce((total, { value }) => total + value, 0);
  const worst = bursts.sort((one, other) => sum(other) - sum(one))[0] ?? [];
  const moved = worst
    .flatMap(({ sources }) => sources.map(({ node }) => node))
    .filter((node) => node instanceof Element && node.isConnected);
  return finding("cls", "", /** @type {Element[]} */ ([...new Set(moved)]), {
    value: Math.round(sum(worst) * 1000) / 1000,
  });
}

/** @param {string} name */
const cssNameOf = (name) => (name.startsWith("--") ? name : name.replace(/[A-Z]/g, "-$&").toLowerCase());

export const checkMethods = {
  /** @param {{ touch: boolean }} _ */
  async checkLayout({ touch }) {
    const broken = await Promise.race([brokenImageHolders(), pause(IMAGE_MILLIS).then(() => new Map())]);
    const words = `Images did not load: ${[...broken.keys()].slice(0, MOST_LISTED).join(", ")}`;
    const findings = [broken.size && finding("broken_image", words, [...broken.values()].flat()), overflow()];
    if (touch) findings.push(missingViewport(), tooSmallToTap());
    return findings.filter(Boolean);
  },

  /** Null until axe-core has been loaded into this world. */
  async checkAccessibility() {
    const { axe } = /** @type {{ axe?: Axe }} */ (window);
    if (typeof axe?.run !== "function") return null;
    const rules = Object.fromEntries(window === top ? [] : TOP_FRAME_RULES.map((rule) => [rule, { enabled: false }]));
    const { violations } = await axe.run(document, {
      runOnly: WCAG,
      rules,
      iframes: false,
      preload: false,
      elementRef: true,
      selectors: false,
      resultTypes: ["violations"],
    });
    return violations.map(({ id, help, impact, nodes }) =>
      finding(id, help, nodes.map(({ element }) => element).filter(Boolean), { impact }),
    );
  },

  checkSpeed() {
    const paint = performanceEntries("largest-contentful-paint")?.at(-1);
    const shifts = performanceEntries("layout-shift");
    const largest =
      paint && finding("lcp_millis", "", paint.element ? [paint.element] : [], { value: Math.round(paint.startTime) });
    return [largest, shifts && worstShifts(shifts)].filter(Boolean);
  },

  /** For each stack, the innermost place that is the application's own. @param {{ stacks: string[][] }} _ */
  sourcesOf: ({ stacks }) =>
    Promise.all(
      stacks.map(async (stack) => {
        const places = await Promise.all(stack.map(sourceOf));
        return places.find((place) => place && !place.includes("node_modules/")) ?? places[0] ?? "";
      }),
    ),

  /** Computed styles, by names in either spelling: `fontSize` or `font-size`. @param {{ element: Element, names: string[] }} _ */
  styles: ({ element, names }) =>
    Object.fromEntries(names.map((name) => [name, styleOf(element).getPropertyValue(cssNameOf(name))])),
};
