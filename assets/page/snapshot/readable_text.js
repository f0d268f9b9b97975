// Reads the text that a person could see on the page. It leaves out what is tiny, faint, clipped or off the page.
import {
  boxOf,
  eachChild,
  everyElement,
  hasText,
  holds,
  isAriaHidden,
  isClosedDetails,
  isElement,
  isRendered,
  isTextNode,
  tagOf,
} from "../dom/dom.js";
import { edgesOfPolygon, isBlockLevel, isInlineOrContents, isOutOfFlow, overlap, textBoxesOf } from "../dom/boxes.js";
import { startOf } from "../dom/text.js";
import { pageEdges } from "../inspect/layout.js";
import { UNREAD_TAGS } from "../aria/accessible_names.js";

/** @import { Edges } from "../dom/boxes.js" */
/**
 * What an element passes down to its children.
 * @typedef {object} Surroundings
 * @property {Edges} page
 * @property {Edges} screen
 * @property {Edges} view Where content can be seen, if need be by scrolling.
 * @property {Edges} viewOfPlaced The same for content with `position: absolute`.
 * @property {number[] | null} paper The background's red, green and blue, or null if it is a picture.
 * @property {Element} sheet The nearest with an opaque background, which covers any picture outside it.
 * @property {number} opacity
 * @property {boolean} filled The letters are filled with a background picture.
 */

const SMALLEST_FONT = 5;
const SMALLEST_SLIVER = 2;
const FAINTEST = 0.1;
// Out of 255, in the channel where text and background differ most.
const LEAST_CONTRAST = 24;
const WHITE = [255, 255, 255];
const DARK = [18, 18, 18];
const NO_TEXT_TAGS = new Set(["iframe", "canvas", "video", "audio", "textarea", "select"]);

/** @type {Map<string, Uint8ClampedArray>} */
const colours = new Map();
const swatch = /** @type {OffscreenCanvasRenderingContext2D} */ (
  new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
);

/** A canvas reads every colour space that CSS has. @param {string} colour */
function rgbaOf(colour) {
  if (!colours.has(colour)) {
    swatch.clearRect(0, 0, 1, 1);
    swatch.fillStyle = colour === "none" ? "transparent" : colour;
    swatch.fillRect(0, 0, 1, 1);
    colours.set(colour, swatch.getImageData(0, 0, 1, 1).data);
  }
  return /** @type {Uint8ClampedArray} */ (colours.get(colour));
}

/**
 * The colour behind an element's text, or null if that is a picture.
 * @param {CSSStyleDeclaration} style @param {number[] | null} behind
 */
function paperOf(style, behind) {
  if (style.backgroundImage !== "none") return null;
  const own = rgbaOf(style.backgroundColor);
  const share = own[3] / 255;
  if (!behind && share < 1) return null;
  return (behind ?? WHITE).map((under, channel) => own[channel] * share + under * (1 - share));
}

/** @param {Element} element */
function isPicture(element) {
  const isDrawn =
    element instanceof HTMLImageElement
      ? element.naturalWidth > 0
      : ["video", "canvas"].includes(tagOf(element)) || getComputedStyle(element).backgroundImage !== "none";
  return isDrawn && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

/** Those of this reading. They are sought only once a text needs them. @type {{ element: Element, box: DOMRect }[] | null} */
let pictures = null;

/** @param {Element} element @param {Element} sheet */
function isOnPicture(element, sheet) {
  pictures ??= everyElement("*")
    .filter(isPicture)
    .map((one) => ({ element: one, box: boxOf(one) }));
  const { x, y, width, height } = boxOf(element);
  const [across, down] = [x + width / 2, y + height / 2];
  return pictures.some(
    ({ element: picture, box }) =>
      box.left < across &&
      across < box.right &&
      box.top < down &&
      down < box.bottom &&
      holds(sheet, picture) &&
      !holds(element, picture),
  );
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Surroundings} here */
function standsOut(element, style, { paper, sheet, opacity, filled }) {
  const ink = rgbaOf(element instanceof SVGElement ? style.fill : style.webkitTextFillColor);
  const strength = (filled ? 1 : ink[3] / 255) * opacity;
  if (strength < FAINTEST) return false;
  if (filled || !paper) return true;
  const hasContrast = paper.some((under, channel) => Math.abs(ink[channel] - under) * strength >= LEAST_CONTRAST);
  return hasContrast || isOnPicture(element, sheet);
}

/** @param {Edges} edges */
const hasRoom = ({ left, right, top, bottom }) => right - left >= SMALLEST_SLIVER && bottom - top >= SMALLEST_SLIVER;

/**
 * Whether `clip` or `clip-path` leaves nothing of the element.
 * @param {CSSStyleDeclaration} style @param {DOMRect} box
 */
function isCutAway({ clip, clipPath, position }, box) {
  const sides = isOutOfFlow(position) && clip.match(/-?[\d.]+|auto(?=[,)])/g);
  if (sides) {
    const [top, right, bottom, left] = sides.map((side, index) =>
      side === "auto" ? [0, box.width, box.height, 0][index] : Number(side),
    );
    if (!hasRoom({ top, right, bottom, left })) return true;
  }
  const [, shape, inside] = clipPath.match(/^(inset|circle|ellipse|polygon)\(([^()]*?)(?: round .*| at .*)?\)/) ?? [];
  if (!inside) return false;
  const lengths = inside.split(/[\s,]+/).filter((word) => !Number.isNaN(parseFloat(word)));
  /** @param {string} length @param {number} whole */
  const pixels = (length, whole) => parseFloat(length) * (length.endsWith("%") ? whole / 100 : 1);
  if (shape === "inset") {
    const [top, right = top, bottom = top, left = right] = lengths;
    const across = pixels(left, box.width) + pixels(right, box.width);
    const down = pixels(top, box.height) + pixels(bottom, box.height);
    return !hasRoom({ left: across, right: box.width, top: down, bottom: box.height });
  }
  if (shape !== "polygon") return lengths.some((radius) => pixels(radius, box.width) < SMALLEST_SLIVER);
  const corners = lengths.map((length, index) => pixels(length, index % 2 ? box.height : box.width));
  return !hasRoom(edgesOfPolygon(corners));
}

/**
 * Where what an element holds can be seen, if need be by scrolling.
 * @param {Element} element @param {CSSStyleDeclaration} style @param {Edges} view @returns {Edges}
 */
function viewInside(element, style, view) {
  if (isInlineOrContents(style.display) || ["html", "body"].includes(tagOf(element))) return view;
  const box = boxOf(element);
  /**
   * @param {string} overflow @param {keyof Edges} start @param {keyof Edges} end @param {number} scrolled
   * @param {number} length
   */
  const along = (overflow, start, end, scrolled, length) => {
    if (overflow === "visible" && !/paint|strict|content/.test(style.contain)) return {};
    const from = Math.max(view[start], box[start]);
    const to = Math.min(view[end], box[end]);
    if (to - from < SMALLEST_SLIVER || !["auto", "scroll"].includes(overflow)) return { [start]: from, [end]: to };
    const origin = start === "left" && style.direction === "rtl" ? box[end] - length : box[start];
    return { [start]: origin - scrolled, [end]: origin - scrolled + length };
  };
  return {
    ...view,
    ...along(style.overflowX, "left", "right", element.scrollLeft, element.scrollWidth),
    ...along(style.overflowY, "top", "bottom", element.scrollTop, element.scrollHeight),
  };
}

/** @param {Text} node @param {Edges} view */
function isLegible(node, view) {
  return textBoxesOf(node).some((line) => line.height >= SMALLEST_FONT && hasRoom(overlap(line, view)));
}

/** @param {string} tag @param {string} display */
function gapAround(tag, display) {
  if (tag === "br") return "\n";
  if (display === "table-cell") return "\t";
  return isBlockLevel(display) ? "\n" : "";
}

class Transcript {
  text = "";
  /** The white space to write before the next words. */
  gap = "";

  /** @param {number} most */
  constructor(most) {
    this.most = most;
  }

  /** Of several gaps in a row, the widest counts. @param {string} gap */
  part(gap) {
    const widths = ["", " ", "\t", "\n"];
    if (widths.indexOf(gap) > widths.indexOf(this.gap)) this.gap = gap;
  }

  /** @param {string} words @param {boolean} preformatted */
  write(words, preformatted) {
    const spaced = preformatted ? words : words.replace(/\s+/g, " ");
    if (!preformatted && spaced.startsWith(" ")) this.part(" ");
    this.text += (this.text ? this.gap : "") + (preformatted ? spaced : spaced.trim());
    this.gap = !preformatted && spaced.endsWith(" ") ? " " : "";
  }

  /** @param {Element} element @param {Surroundings} up */
  read(element, up) {
    const tag = tagOf(element);
    if (this.text.length > this.most || UNREAD_TAGS.has(tag) || NO_TEXT_TAGS.has(tag)) return;
    const style = getComputedStyle(element);
    const { display, position } = style;
    if (display === "none" || style.contentVisibility === "hidden" || isAriaHidden(element)) return;
    const box = boxOf(element);
    const placed = isOutOfFlow(position);
    if (isCutAway(style, box) || (placed && up.view === up.page && (box.left >= innerWidth || box.right < 0))) return;
    let view = placed ? up.viewOfPlaced : up.view;
    if (position === "fixed") view = up.screen;
    const filterOpacity = style.filter.match(/opacity\(([\d.]+)\)/)?.[1] ?? 1;
    const here = {
      ...up,
      view: viewInside(element, style, view),
      paper: paperOf(style, up.paper),
      sheet: rgbaOf(style.backgroundColor)[3] === 255 ? element : up.sheet,
      opacity: up.opacity * Number(style.opacity) * Number(filterOpacity),
      filled: up.filled || (style.backgroundClip === "text" && style.backgroundImage !== "none"),
    };
    if (position !== "static") here.viewOfPlaced = here.view;
    const folded = isClosedDetails(element);
    const readable = () =>
      !folded &&
      isRendered(element) &&
      style.visibility === "visible" &&
      parseFloat(style.fontSize) >= SMALLEST_FONT &&
      standsOut(element, style, here);
    const gap = gapAround(tag, display);
    this.part(gap);
    eachChild(element, (node) => {
      if (isElement(node)) this.read(node, here);
      else if (!isTextNode(node)) return;
      else if (!hasText(node)) this.space(node.data, style);
      else if (readable() && isLegible(node, here.view)) this.write(node.data, style.whiteSpaceCollapse !== "collapse");
    });
    this.part(gap);
  }

  /** @param {string} blank @param {CSSStyleDeclaration} style */
  space(blank, style) {
    if (blank) this.part(style.whiteSpaceCollapse !== "collapse" && blank.includes("\n") ? "\n" : " ");
  }
}

/** Up to `most` characters. @param {{ most: number }} request */
export function visibleText({ most }) {
  const top = document.documentElement;
  const page = pageEdges();
  const screen = { left: 0, right: innerWidth, top: 0, bottom: innerHeight };
  const paper = /^(only )?dark( only)?$/.test(getComputedStyle(top).colorScheme) ? DARK : WHITE;
  const transcript = new Transcript(most);
  pictures = null;
  transcript.read(top, { page, screen, view: page, viewOfPlaced: page, paper, sheet: top, opacity: 1, filled: false });
  return { url: location.href, text: startOf(transcript.text, most), more: transcript.text.length > most };
}
