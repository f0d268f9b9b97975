// What is wrong with a document. Each finding has its elements, as lines.
import { allRoots, ancestorsOf, boxOf, isShown, parentOf, styleOf } from "../dom/dom.js";
import { pause } from "../dom/timers.js";
import { rowOf } from "../snapshot/line_details.js";
import { brokenImageHolders, smallControls } from "./layout.js";
import { lineOf } from "../snapshot/lines.js";
import { selectorOf } from "../dom/css_selectors.js";
import { sourceOf } from "../person/source_maps.js";

const LISTED = 5;
const LEAST_TARGET = 24;
const WCAG = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
const OF_WHOLE_PAGES = ["document-title", "html-has-lang", "bypass"];
const IMAGE_MILLIS = 3000;
// Shifts count together while they are a second apart at most, for five seconds.
const [SHIFT_GAP, SHIFT_WINDOW] = [1000, 5000];

function finding(rule, words, elements, more = {}) {
  const described = (element) => ({ line: rowOf(lineOf(element)), selector: selectorOf(element) });
  return { rule, words, count: elements.length, elements: elements.slice(0, LISTED).map(described), ...more };
}

function overflow() {
  const { scrollWidth, clientWidth } = document.scrollingElement ?? document.documentElement;
  if (scrollWidth <= clientWidth + 1) return [];
  const edges = { left: -scrollX - 1, right: clientWidth - scrollX + 1 };
  const isBackwards = styleOf(document.body ?? document.documentElement).direction === "rtl";
  const juts = (element) => (isBackwards ? boxOf(element).left < edges.left : boxOf(element).right > edges.right);
  const isHeld = (element) =>
    ancestorsOf(element).some((node) => !node.matches("html, body") && styleOf(node).overflowX !== "visible");
  const all = allRoots().flatMap((root) => [...root.querySelectorAll("*")]);
  const outermost = all.filter((element) => juts(element) && !(parentOf(element) && juts(parentOf(element))));
  // A long word juts out of its box, and has none of its own.
  const spilling = () =>
    all.filter(
      (element) =>
        !element.firstElementChild && element.scrollWidth > clientWidth && styleOf(element).overflowX === "visible",
    );
  const culprits = (outermost.length ? outermost : spilling()).filter(
    (element) => isShown(element) && !isHeld(element),
  );
  return [
    finding(
      "overflow",
      `The page is ${scrollWidth} px wide in a viewport of ${clientWidth}, so it scrolls sideways`,
      culprits,
    ),
  ];
}

function onAPhone() {
  // A link in running text cannot be made larger.
  const isInText = (element) =>
    styleOf(element).display === "inline" && parentOf(element).textContent.length > element.textContent.length + 20;
  const small = smallControls(LEAST_TARGET).filter(
    ({ element, box }) => Math.max(box.width, box.height) < LEAST_TARGET && !isInText(element),
  );
  const hasViewport = window !== top || document.querySelector("meta[name=viewport i]");
  return [
    ...(hasViewport ? [] : [finding("viewport", "The page has no viewport meta tag, so a phone would shrink it", [])]),
    ...(small.length
      ? [
          finding(
            "small_target",
            `Controls are under ${LEAST_TARGET} px, too small to tap`,
            small.map(({ element }) => element),
          ),
        ]
      : []),
  ];
}

function entriesOf(type) {
  if (!PerformanceObserver.supportedEntryTypes.includes(type)) return null;
  const observer = new PerformanceObserver(() => {});
  observer.observe({ type, buffered: true });
  const entries = [...observer.takeRecords()];
  observer.disconnect();
  return entries;
}

function worstShifts(shifts) {
  const bursts = [];
  for (const shift of shifts.filter((one) => !one.hadRecentInput)) {
    const last = bursts.at(-1);
    if (
      last &&
      shift.startTime - last.at(-1).startTime < SHIFT_GAP &&
      shift.startTime - last[0].startTime < SHIFT_WINDOW
    )
      last.push(shift);
    else bursts.push([shift]);
  }
  const sum = (burst) => burst.reduce((total, { value }) => total + value, 0);
  const worst = bursts.sort((one, other) => sum(other) - sum(one))[0] ?? [];
  const moved = worst
    .flatMap(({ sources }) => sources.map(({ node }) => node))
    .filter((node) => node instanceof Element && node.isConnected);
  return finding("cls", "", [...new Set(moved)], { value: Math.round(sum(worst) * 1000) / 1000 });
}

export const checkMethods = {
  async checkLayout({ touch }) {
    const broken = await Promise.race([brokenImageHolders(), pause(IMAGE_MILLIS).then(() => new Map())]);
    const words = `Images did not load: ${[...broken.keys()].slice(0, LISTED).join(", ")}`;
    return [
      ...(broken.size ? [finding("broken_image", words, [...broken.values()].flat())] : []),
      ...overflow(),
      ...(touch ? onAPhone() : []),
    ];
  },

  /** Null until axe-core has been loaded into this world. */
  async checkAccessibility() {
    if (typeof window.axe?.run !== "function") return null;
    const rules = Object.fromEntries(window === top ? [] : OF_WHOLE_PAGES.map((rule) => [rule, { enabled: false }]));
    const { violations } = await window.axe.run(document, {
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
    const [paint, shifts] = [entriesOf("largest-contentful-paint")?.at(-1), entriesOf("layout-shift")];
    const largest =
      paint && finding("lcp_millis", "", paint.element ? [paint.element] : [], { value: Math.round(paint.startTime) });
    return [largest, shifts && worstShifts(shifts)].filter(Boolean);
  },

  /** For each stack, the innermost place that is the application's own. */
  sourcesOf: ({ stacks }) =>
    Promise.all(
      stacks.map(async (stack) => {
        const places = await Promise.all(stack.map(sourceOf));
        return places.find((place) => place && !place.includes("node_modules/")) ?? places[0] ?? "";
      }),
    ),

  styles: ({ element, names }) =>
    Object.fromEntries(
      names.map((name) => [
        name,
        styleOf(element).getPropertyValue(name.startsWith("--") ? name : name.replace(/[A-Z]/g, "-$&").toLowerCase()),
      ]),
    ),
};
