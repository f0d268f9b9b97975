// The facts of a layout: its size, its small controls and its images.
import { allRoots, attr, boxOf, isRendered, isShown, matches, tagOf } from "../dom/dom.js";
import { clip } from "../dom/text.js";
import { nameOf } from "../aria/accessible_names.js";
import { CONTROLS, roleOf } from "../aria/roles.js";
import { standIn } from "../widgets/widget_parts.js";

const LONGEST_SOURCE = 2000;
const LONGEST_DATA_SOURCE = 100;
const LONGEST_LABEL = 100;
const NO_TARGETS = new Set(["canvas", "video", "audio", "iframe"]);

const everyElement = (selector) => allRoots().flatMap((root) => [...root.querySelectorAll(selector)]);
const sourceOf = (url) => clip(url, url.startsWith("data:") ? LONGEST_DATA_SOURCE : LONGEST_SOURCE);
const firstFew = (all, most, describe) => ({ items: all.slice(0, most).map(describe), total: all.length });
const rounded = (length) => Math.round(length * 100) / 100;

/** The whole page, in the viewport's coordinates. One written from right to left overflows to the left. */
export function pageEdges() {
  const { width, height } = extent();
  const backwards = getComputedStyle(document.body ?? document.documentElement).direction === "rtl";
  const left = (backwards ? innerWidth - width : 0) - scrollX;
  return { left, right: left + width, top: -scrollY, bottom: height - scrollY };
}

function pageBoxOf(element) {
  const { x, y, width, height } = boxOf(element);
  const { left, top } = pageEdges();
  return { x: rounded(x - left), y: rounded(y - top), width: rounded(width), height: rounded(height) };
}

export function extent() {
  const top = document.scrollingElement ?? document.documentElement;
  return { width: Math.max(top.scrollWidth, innerWidth), height: Math.max(top.scrollHeight, innerHeight) };
}

export function smallControls(least) {
  const small = [];
  for (const element of everyElement("*")) {
    const role = roleOf(element);
    if (!CONTROLS.has(role) || NO_TARGETS.has(role) || matches(element, "option, area")) continue;
    const face = standIn(element) ?? element;
    if (!isShown(face)) continue;
    const box = pageBoxOf(face);
    // A skip link waits off the page until it has the focus.
    const onPage = box.y + box.height > 0 && box.x + box.width > 0;
    if (onPage && Math.min(box.width, box.height) < least) small.push({ element, role, box });
  }
  return small;
}

export function smallTargets({ least, most }) {
  return firstFew(smallControls(least), most, ({ element, role, box }) => {
    const id = clip(attr(element, "id") ?? "", LONGEST_LABEL);
    return {
      role,
      name: clip(nameOf(element, role), LONGEST_LABEL),
      tag: clip(tagOf(element), LONGEST_LABEL),
      id,
      ...box,
    };
  });
}

// A lazy image that is not drawn is never asked for, and has no source yet.
const requestedImages = () =>
  everyElement("img").filter((image) => image.currentSrc || (image.complete && attr(image, "src")));

/** `decode` is content with a sound header. Only a bitmap needs all the pixels. */
async function decodes(image) {
  if (!image.complete) await image.decode().catch(() => {});
  try {
    (await createImageBitmap(image, { resizeWidth: 1, resizeHeight: 1 })).close();
    return true;
  } catch {
    return false;
  }
}

export function chosenImages({ most }) {
  return firstFew(requestedImages(), most, (image) => ({
    src: sourceOf(image.currentSrc || image.src),
    alt: clip(image.alt, LONGEST_LABEL),
    loaded: image.complete && image.naturalWidth > 0,
    natural_width: image.naturalWidth,
    natural_height: image.naturalHeight,
    ...pageBoxOf(image),
  }));
}

function* otherSources(element) {
  if (matches(element, "input[type=image][src]")) yield element.src;
  if (matches(element, "video[poster]")) yield element.poster;
  if (element instanceof SVGImageElement && element.href.baseVal)
    yield URL.parse(element.href.baseVal, element.baseURI)?.href;
  for (const pseudo of [null, "::before", "::after"]) {
    const { backgroundImage, content } = getComputedStyle(element, pseudo);
    if (pseudo && content === "none") continue;
    for (const [, url] of backgroundImage.matchAll(/url\("((?:[^"\\]|\\.)+)"\)/g)) yield url.replace(/\\(.)/g, "$1");
  }
}

/** The elements that show each broken source. */
export async function brokenImageHolders() {
  const others = everyElement("*")
    .filter(isRendered)
    .flatMap((element) => [...otherSources(element)].filter(Boolean).map((source) => ({ source, element })));
  const uses = [
    ...requestedImages().map((element) => ({ source: element.currentSrc || element.src, element, image: element })),
    ...others,
  ];
  const sources = [...Map.groupBy(uses, ({ source }) => source)].map(([src, some]) => [
    src,
    some,
    some[0].image ?? Object.assign(new Image(), { src }),
  ]);
  const broken = new Map();
  for (const [source, some, image] of sources) {
    if (!(await decodes(image)))
      broken.set(
        sourceOf(source),
        some.map(({ element }) => element),
      );
  }
  return broken;
}

export const brokenImages = async ({ most }) =>
  firstFew([...(await brokenImageHolders()).keys()], most, (source) => source);
