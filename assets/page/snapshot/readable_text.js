// The text that a person could read on the page, and none that is only there for a machine.
import { ELEMENT, TEXT, attr, boxOf, eachChild, isRendered, tagOf, typeOf } from "../dom/dom.js";
import { startOf } from "../dom/text.js";
import { pageEdges } from "../inspect/layout.js";
import { UNREAD_TAGS } from "../aria/accessible_names.js";

const SMALLEST_FONT = 5;
const SMALLEST_SLIVER = 2;
const FAINTEST = 0.1;
// Of 255, in the channel where ink and paper differ most.
const LEAST_CONTRAST = 24;
const WHITE = [255, 255, 255];
const DARK = [18, 18, 18];
const NO_TEXT_TAGS = new Set(["iframe", "canvas", "video", "audio", "textarea", "select"]);

const colours = new Map();
const swatch = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** A canvas reads every colour space that CSS has. */
function rgbaOf(colour) {
  if (!colours.has(colour)) {
    swatch.clearRect(0, 0, 1, 1);
    swatch.fillStyle = colour === "none" ? "transparent" : colour;
    swatch.fillRect(0, 0, 1, 1);
    colours.set(colour, swatch.getImageData(0, 0, 1, 1).data);
  }
  return colours.get(colour);
}

/** The colour behind an element's text, or null if that is a picture. */
function paperOf(style, behind) {
  if (style.backgroundImage !== "none") return null;
  const own = rgbaOf(style.backgroundColor);
  const share = own[3] / 255;
  return (
    (behind ?? (share === 1 ? WHITE : null))?.map((under, channel) => own[channel] * share + under * (1 - share)) ??
    null
  );
}

function standsOut(element, style, { paper, opacity, filled }) {
  const ink = rgbaOf(element instanceof SVGElement ? style.fill : style.webkitTextFillColor);
  const strength = (filled ? 1 : ink[3] / 255) * opacity;
  if (strength < FAINTEST) return false;
  return (
    filled || !paper || paper.some((under, channel) => Math.abs(ink[channel] - under) * strength >= LEAST_CONTRAST)
  );
}

const overlap = (one, other) => ({
  left: Math.max(one.left, other.left),
  right: Math.min(one.right, other.right),
  top: Math.max(one.top, other.top),
  bottom: Math.min(one.bottom, other.bottom),
});
const hasRoom = ({ left, right, top, bottom }) => right - left >= SMALLEST_SLIVER && bottom - top >= SMALLEST_SLIVER;

/** Whether `clip` or `clip-path` leaves nothing of the element. */
function isCutAway({ clip, clipPath, position }, box) {
  const sides = ["absolute", "fixed"].includes(position) && clip.match(/-?[\d.]+|auto(?=[,)])/g);
  if (sides) {
    const [top, right, bottom, left] = sides.map((side, index) =>
      side === "auto" ? [0, box.width, box.height, 0][index] : Number(side),
    );
    if (!hasRoom({ top, right, bottom, left })) return true;
  }
  const [, shape, inside] = clipPath.match(/^(inset|circle|ellipse|polygon)\(([^()]*?)(?: round .*| at .*)?\)/) ?? [];
  if (!inside) return false;
  const lengths = inside.split(/[\s,]+/).filter((word) => !Number.isNaN(parseFloat(word)));
  const pixels = (length, whole) => parseFloat(length) * (length.endsWith("%") ? whole / 100 : 1);
  if (shape === "inset") {
    const [top, right = top, bottom = top, left = right] = lengths;
    const [across, down] = [
      pixels(left, box.width) + pixels(right, box.width),
      pixels(top, box.height) + pixels(bottom, box.height),
    ];
    return !hasRoom({ left: across, right: box.width, top: down, bottom: box.height });
  }
  if (shape !== "polygon") return lengths.some((radius) => pixels(radius, box.width) < SMALLEST_SLIVER);
  const [xs, ys] = [box.width, box.height].map((whole, axis) =>
    lengths.filter((_, index) => index % 2 === axis).map((length) => pixels(length, whole)),
  );
  return !hasRoom({ left: Math.min(...xs), right: Math.max(...xs), top: Math.min(...ys), bottom: Math.max(...ys) });
}

/** Where what an element holds can be seen, if need be by scrolling. */
function viewInside(element, style, view) {
  if (["inline", "contents"].includes(style.display) || ["html", "body"].includes(tagOf(element))) return view;
  const box = boxOf(element);
  const along = (overflow, start, end, scrolled, length) => {
    if (overflow === "visible" && !/paint|strict|content/.test(style.contain)) return {};
    const [from, to] = [Math.max(view[start], box[start]), Math.min(view[end], box[end])];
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

function isLegible(node, view) {
  const range = new Range();
  range.selectNode(node);
  return [...range.getClientRects()].some((line) => line.height >= SMALLEST_FONT && hasRoom(overlap(line, view)));
}

class Transcript {
  constructor(most) {
    Object.assign(this, { most, text: "", gap: "" });
  }

  /** Of several gaps in a row, the widest counts. */
  part(gap) {
    const widths = ["", " ", "\t", "\n"];
    if (widths.indexOf(gap) > widths.indexOf(this.gap)) this.gap = gap;
  }

  write(words, preformatted) {
    const spaced = preformatted ? words : words.replace(/\s+/g, " ");
    if (!preformatted && spaced.startsWith(" ")) this.part(" ");
    this.text += (this.text ? this.gap : "") + (preformatted ? spaced : spaced.trim());
    this.gap = !preformatted && spaced.endsWith(" ") ? " " : "";
  }

  read(element, up) {
    const tag = tagOf(element);
    if (this.text.length > this.most || UNREAD_TAGS.has(tag) || NO_TEXT_TAGS.has(tag)) return;
    const style = getComputedStyle(element);
    const { display, position } = style;
    if (display === "none" || style.contentVisibility === "hidden" || attr(element, "aria-hidden") === "true") return;
    const box = boxOf(element);
    const placed = position === "absolute" || position === "fixed";
    if (isCutAway(style, box) || (placed && up.view === up.page && (box.left >= innerWidth || box.right < 0))) return;
    const view = position === "fixed" ? up.screen : position === "absolute" ? up.viewOfPlaced : up.view;
    const here = {
      ...up,
      view: viewInside(element, style, view),
      paper: paperOf(style, up.paper),
      opacity: up.opacity * style.opacity * (style.filter.match(/opacity\(([\d.]+)\)/)?.[1] ?? 1),
      filled: up.filled || (style.backgroundClip === "text" && style.backgroundImage !== "none"),
    };
    if (position !== "static") here.viewOfPlaced = here.view;
    const folded = element instanceof HTMLDetailsElement && !element.open;
    const readable = () =>
      !folded &&
      isRendered(element) &&
      style.visibility === "visible" &&
      parseFloat(style.fontSize) >= SMALLEST_FONT &&
      standsOut(element, style, here);
    const inline = display.startsWith("inline") || display === "contents";
    const gap = tag === "br" ? "\n" : display === "table-cell" ? "\t" : inline ? "" : "\n";
    this.part(gap);
    eachChild(element, (node) => {
      if (typeOf(node) === ELEMENT) this.read(node, here);
      else if (typeOf(node) !== TEXT) return;
      else if (!node.data.trim()) this.space(node.data, style);
      else if (readable() && isLegible(node, here.view)) this.write(node.data, style.whiteSpaceCollapse !== "collapse");
    });
    this.part(gap);
  }

  space(blank, style) {
    if (blank) this.part(style.whiteSpaceCollapse !== "collapse" && blank.includes("\n") ? "\n" : " ");
  }
}

/** Up to `most` characters. */
export function visibleText({ most }) {
  const top = document.documentElement;
  const page = pageEdges();
  const screen = { left: 0, right: innerWidth, top: 0, bottom: innerHeight };
  const paper = /^(only )?dark( only)?$/.test(getComputedStyle(top).colorScheme) ? DARK : WHITE;
  const transcript = new Transcript(most);
  transcript.read(top, { page, screen, view: page, viewOfPlaced: page, paper, opacity: 1, filled: false });
  return { url: location.href, text: startOf(transcript.text, most), more: transcript.text.length > most };
}
