// Reads computed colours, to tell how strongly something is painted.
import { nearest, styleOf } from "./dom.js";

/** @typedef {[red: number, green: number, blue: number, alpha: number]} Colour The first three run to 255. */

/** @type {Colour} */
const WHITE = [255, 255, 255, 1];
/** @type {OffscreenCanvasRenderingContext2D | null} */
let pen = null;

/** @param {string} css A computed colour. @returns {Colour} */
export function colourOf(css) {
  if (css.startsWith("rgb")) {
    const [red, green, blue, alpha = 1] = (css.match(/[\d.]+/g) ?? []).map(Number);
    return [red, green, blue, alpha];
  }
  // Only painting converts from other spaces, such as oklch().
  pen ??= /** @type {OffscreenCanvasRenderingContext2D} */ (
    new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true })
  );
  pen.clearRect(0, 0, 1, 1);
  pen.fillStyle = "transparent";
  pen.fillStyle = css;
  pen.fillRect(0, 0, 1, 1);
  const [red, green, blue, alpha] = pen.getImageData(0, 0, 1, 1).data;
  return [red, green, blue, alpha / 255];
}

/** How far it is from grey, from 0 to 255. @param {Colour} colour */
export const chromaOf = ([red, green, blue, alpha]) =>
  (Math.max(red, green, blue) - Math.min(red, green, blue)) * alpha;

/** How much it shows on `ground`, from 0 to 255. @param {Colour} colour @param {Colour} ground */
export const contrastOf = (colour, ground) =>
  Math.max(...[0, 1, 2].map((part) => Math.abs(colour[part] - ground[part]))) * colour[3];

/** @param {Element} element */
export const backgroundOf = (element) => colourOf(styleOf(element).backgroundColor);

/** The colour on which the element's content is drawn. @param {Element | null} element */
export function groundOf(element) {
  const painted = nearest(element, (node) => backgroundOf(node)[3] > 0.5);
  return painted ? backgroundOf(painted) : WHITE;
}
