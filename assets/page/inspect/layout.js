// Measures a page's layout: its size, its small controls and its images.
import { attr, boxOf, everyElement, isRendered, isShown, matches, tagOf } from "../dom/dom.js";
import { extent } from "../dom/boxes.js";
import { clip, unescapeCss } from "../dom/text.js";
import { nameOf } from "../aria/accessible_names.js";
import { CONTROLS, roleOf } from "../aria/roles.js";
import { standIn } from "../widgets/widget_parts.js";

const LONGEST_SOURCE = 2000;
const LONGEST_DATA_SOURCE = 100;
const LONGEST_LABEL = 100;
const UNTAPPED_ROLES = new Set(["canvas", "video", "audio", "iframe"]);

/** @param {string} url */
const clippedUrl = (url) => clip(url, url.startsWith("data:") ? LONGEST_DATA_SOURCE : LONGEST_SOURCE);
/** @template T @param {T[]} all @param {number} most @param {(one: T) => unknown} describe */
const firstFew = (all, most, describe) => ({ items: all.slice(0, most).map(describe), total: all.length });
/** @param {number} length */
const rounded = (length) => Math.round(length * 100) / 100;

export const isRightToLeft = () => getComputedStyle(document.body ?? document.documentElement).direction === "rtl";

/** The edges of the whole page, in the viewport's coordinates. A right-to-left page overflows to the left. */
export function pageEdges() {
  const { width, height } = extent();
  const left = (isRightToLeft() ? innerWidth - width : 0) - scrollX;
  return { left, right: left + width, top: -scrollY, bottom: height - scrollY };
}

/** @param {Element} element */
function pageBoxOf(element) {
  const { x, y, width, height } = boxOf(element);
  const { left, top } = pageEdges();
  return { x: rounded(x - left), y: rounded(y - top), width: rounded(width), height: rounded(height) };
}

/** The controls with a side shorter than `least`. @param {number} least */
export function smallControls(least) {
  const small = [];
  for (const element of everyElement("*")) {
    const role = roleOf(element);
    if (!CONTROLS.has(role) || UNTAPPED_ROLES.has(role) || matches(element, "option, area")) continue;
    const face = standIn(element) ?? element;
    if (!isShown(face)) continue;
    const box = pageBoxOf(face);
    // A skip link waits off the page until it has the focus.
    const onPage = box.y + box.height > 0 && box.x + box.width > 0;
    if (onPage && Math.min(box.width, box.height) < least) small.push({ element, role, box });
  }
  return small;
}

/** @param {{ least: number, most: number }} _ */
export function smallTargets({ least, most }) {
  return firstFew(smallControls(least), most, ({ element, role, box }) => ({
    role,
    name: clip(nameOf(element, role), LONGEST_LABEL),
    tag: clip(tagOf(element), LONGEST_LABEL),
    id: clip(attr(element, "id") ?? "", LONGEST_LABEL),
    ...box,
  }));
}

// A lazy image that is not drawn is never asked for, and has no source yet.
const requestedImages = () =>
  /** @type {HTMLImageElement[]} */ (everyElement("img")).filter(
    (image) => image.currentSrc || (image.complete && attr(image, "src")),
  );

/**
 * `decode` passes any image with a sound header. Only making a bitmap needs all the pixels.
 * @param {HTMLImageElement} image
 */
async function decodes(image) {
  if (!image.complete) await image.decode().catch(() => {});
  try {
    (await createImageBitmap(image, { resizeWidth: 1, resizeHeight: 1 })).close();
    return true;
  } catch {
    return false;
  }
}

/** @param {{ most: number }} _ */
export function chosenImages({ most }) {
  return firstFew(requestedImages(), most, (image) => ({
    src: clippedUrl(image.currentSrc || image.src),
    alt: clip(image.alt, LONGEST_LABEL),
    loaded: image.complete && image.naturalWidth > 0,
    natural_width: image.naturalWidth,
    natural_height: image.naturalHeight,
    ...pageBoxOf(image),
  }));
}

/**
 * The addresses of an element's images, other than an `img`'s own.
 * @param {Element & { src?: string, poster?: string }} element
 */
function* otherSources(element) {
  if (matches(element, "input[type=image][src]")) yield element.src;
  if (matches(element, "video[poster]")) yield element.poster;
  if (element instanceof SVGImageElement && element.href.baseVal) {
    yield URL.parse(element.href.baseVal, element.baseURI)?.href;
  }
  for (const pseudo of [null, "::before", "::after"]) {
    const { backgroundImage, content } = getComputedStyle(element, pseudo);
    if (pseudo && content === "none") continue;
    for (const [, url] of backgroundImage.matchAll(/url\("((?:[^"\\]|\\.)+)"\)/g)) yield unescapeCss(url);
  }
}

/** The elements that show each image that is broken, by its address. */
export async function brokenImageHolders() {
  /** @type {{ src: string, element: Element, image?: HTMLImageElement }[]} */
  const uses = requestedImages().map((image) => ({ src: image.currentSrc || image.src, element: image, image }));
  for (const element of everyElement("*").filter(isRendered)) {
    for (const src of otherSources(element)) if (src) uses.push({ src, element });
  }
  // All the images begin to load before the first is awaited.
  const images = [...Map.groupBy(uses, ({ src }) => src)].map(([src, itsUses]) => ({
    src,
    holders: itsUses.map(({ element }) => element),
    image: itsUses[0].image ?? Object.assign(new Image(), { src }),
  }));
  /** @type {Map<string, Element[]>} */
  const broken = new Map();
  for (const { src, holders, image } of images) {
    if (!(await decodes(image))) broken.set(clippedUrl(src), holders);
  }
  return broken;
}

/** @param {{ most: number }} _ */
export async function brokenImages({ most }) {
  const broken = await brokenImageHolders();
  return firstFew([...broken.keys()], most, String);
}
