// Reads checkboxes and switches that are only drawn: a small box with a mark in it, or a pill with a knob.
import { isTickIcon } from "../aria/fallback_names.js";
import { middleOf } from "../dom/boxes.js";
import { backgroundOf, chromaOf, colourOf, contrastOf, groundOf } from "../dom/colours.js";
import {
  ancestorsOf,
  boxOf,
  childrenOf,
  firstElementOf,
  firstWithin,
  isOrHolds,
  isPainted,
  matches,
  oncePerTask,
  parentOf,
  styleOf,
  tagOf,
  textOf,
  within,
} from "../dom/dom.js";
import { hasLetterOrDigit } from "../dom/text.js";

/** @typedef {{ element: Element, isChecked: boolean }} DrawnTick */

const TICK_SIGN = /[✓✔☑✅🗸]/u;
const SHAPES = "path, polyline, circle, rect, use";
const PSEUDOS = ["::before", "::after"];
const FAINT = 40;
const MOST_PEERS = 100;
const DEEPEST = 3;

/** The kinds of box that have been seen empty. Only these are ticked by a plain fill or an unknown mark. @type {Set<string>} */
const seenEmpty = new Set();

/** @param {Element} box */
const kindOf = (box) => `${tagOf(box)} ${box.classList[0]} ${Math.round(boxOf(box).width)}`;

/** The styles of its `::before` and `::after` that are drawn. @param {Element} element */
const pseudosOf = (element) =>
  PSEUDOS.map((pseudo) => getComputedStyle(element, pseudo)).filter(
    (style) =>
      !/^(?:none|normal)$/.test(style.content) &&
      style.display !== "none" &&
      style.visibility === "visible" &&
      style.opacity !== "0" &&
      !style.transform.startsWith("matrix(0, 0,"),
  );

/** Whether a line goes a short way down, and then further up. @param {Element | null} shape */
function isTickShaped(shape) {
  if (!(shape instanceof SVGGeometryElement)) return false;
  const length = shape.getTotalLength();
  const points = Array.from({ length: 13 }, (_, step) => shape.getPointAtLength((length * step) / 12));
  const [left, right] = [points[0], points[12]].sort((one, other) => one.x - other.x);
  const low = points.reduce((lowest, point) => (point.y > lowest.y ? point : lowest));
  return left.x < low.x && low.x < right.x && low.y - left.y > length / 10 && low.y - right.y > 1.3 * (low.y - left.y);
}

/** Whether a tick is drawn anywhere in the element. @param {Element} element */
export function showsTick(element) {
  const parts = [element, ...within(element, "*")].slice(0, 12).filter(isPainted);
  return parts.some((part) => {
    if (tagOf(part) === "svg") return isTickIcon(part) || isTickShaped(firstWithin(part, SHAPES));
    if (!firstElementOf(part) && (TICK_SIGN.test(textOf(part)) || (tagOf(part) === "i" && isTickIcon(part))))
      return true;
    // Two borders of a box that is turned make a tick too.
    return pseudosOf(part).some(
      (style) =>
        TICK_SIGN.test(style.content) ||
        (style.transform !== "none" &&
          style.borderBottomWidth !== "0px" &&
          style.borderTopWidth === "0px" &&
          style.width !== style.height),
    );
  });
}

/** The colours of what is drawn inside a box. @param {Element} box */
function inksIn(box) {
  /** @param {CSSStyleDeclaration} style @param {boolean} hasSign */
  const inkOf = (style, hasSign) => {
    if (hasSign || style.backgroundImage !== "none") return style.color;
    return style.borderBottomWidth === "0px" ? style.backgroundColor : style.borderBottomColor;
  };
  const inks = pseudosOf(box).map((style) => inkOf(style, style.content.length > 2));
  if (!firstElementOf(box) && textOf(box).trim()) inks.push(styleOf(box).color);
  for (const part of [...within(box, "*")].slice(0, 6).filter(isPainted)) {
    const style = styleOf(part);
    if (boxOf(part).width === 0) continue;
    if (matches(part, SHAPES)) inks.push(style.stroke === "none" ? style.fill : style.stroke);
    else if (!(part instanceof SVGElement))
      inks.push(inkOf(style, matches(part, "img, i") || textOf(part).trim() !== ""));
  }
  return inks.map(colourOf);
}

/** @param {Element} box */
const isFilled = (box) =>
  contrastOf(backgroundOf(box), groundOf(parentOf(box))) > 2 * FAINT || chromaOf(backgroundOf(box)) > FAINT;
/** Some pages always draw the tick, white on white. @param {Element} box */
const isMarked = (box) => inksIn(box).some((ink) => contrastOf(ink, groundOf(box)) > FAINT);
/** @param {Element} box */
const isEmpty = (box) =>
  styleOf(box).borderTopWidth !== "0px" && styleOf(box).backgroundImage === "none" && !isFilled(box) && !isMarked(box);

/** @param {Element} element */
function isSmallBox(element) {
  const { width, height } = boxOf(element);
  return (
    width >= 12 &&
    width <= 30 &&
    Math.abs(width - height) <= 3 &&
    !(element instanceof SVGElement) &&
    tagOf(element) !== "img"
  );
}

/** @type {() => Map<string, boolean>} */
const kindsNow = oncePerTask(() => new Map());

/** Whether boxes of this kind are empty at times. Colour swatches are not ticks, though a white one looks empty. @param {Element} box */
function isOfTickKind(box) {
  const kind = kindOf(box);
  if (!kindsNow().has(kind)) {
    const alike = box.classList.length
      ? document.getElementsByClassName(box.classList[0])
      : within(ancestorsOf(box, 2).at(-1) ?? box, tagOf(box));
    const peers = [...alike].slice(0, MOST_PEERS).filter((one) => kindOf(one) === kind && isSmallBox(one));
    if (peers.some(isEmpty)) seenEmpty.add(kind);
    const fills = new Set(
      peers.filter((one) => isFilled(one) && !isMarked(one)).map((one) => styleOf(one).backgroundColor),
    );
    kindsNow().set(kind, seenEmpty.has(kind) && fills.size < 2);
  }
  return kindsNow().get(kind);
}

/** Null if it is no checkbox. @param {Element} box @param {Element} control */
function stateOfBox(box, control) {
  if (!isSmallBox(box)) return null;
  if (isEmpty(box)) {
    seenEmpty.add(kindOf(box));
    return false;
  }
  if (!isFilled(box) && styleOf(box).borderTopWidth === "0px") return null;
  // On a button a tick may be the icon of a command, such as "Approve".
  const mayBeIcon = box === control || matches(control, "button, a");
  return (!mayBeIcon && showsTick(box)) || isOfTickKind(box) ? true : null;
}

/** How far the knob's middle is from the pill's left edge, or null if it has none. @param {Element} pill */
function knobOffset(pill) {
  const { left, height } = boxOf(pill);
  /** @param {number} width @param {number} its */
  const isKnob = (width, its) => Math.abs(width - its) <= 2 && its > height * 0.5;
  const child = [...childrenOf(pill)].find(
    (one) => isKnob(boxOf(one).width, boxOf(one).height) && backgroundOf(one)[3] > 0,
  );
  if (child) return middleOf(child).x - left;
  const style = pseudosOf(pill).find((one) => isKnob(parseFloat(one.width), parseFloat(one.height)));
  if (!style) return null;
  const shifts = [style.left, style.marginLeft, style.translate].map((one) => parseFloat(one) || 0);
  return shifts.reduce((sum, shift) => sum + shift, new DOMMatrix(style.transform).e + parseFloat(style.width) / 2);
}

/** Null if it is no switch. @param {Element} pill */
function stateOfSwitch(pill) {
  const { width, height } = boxOf(pill);
  if (height < 12 || height > 40 || width < 1.4 * height || width > 2.8 * height) return null;
  const offset = parseFloat(styleOf(pill).borderTopLeftRadius) >= height / 3 ? knobOffset(pill) : null;
  if (offset === null || Math.abs(offset - width / 2) < 2) return null;
  return offset > width / 2 !== (styleOf(pill).direction === "rtl");
}

/** The box or switch that a control is, or that stands at one of its ends. @param {Element} control @returns {DrawnTick | null} */
export function drawnTickOf(control) {
  for (const end of /** @type {const} */ (["firstElementChild", "lastElementChild"])) {
    /** @type {Element | null} */
    let element = control;
    for (let depth = 0; element && depth <= DEEPEST; depth++, element = element[end]) {
      if (hasLetterOrDigit(textOf(element))) continue;
      // A control of its own has a line of its own.
      if (isOrHolds(element, "input") || (element !== control && matches(element, "button, a, [role]"))) break;
      const isChecked = isPainted(element) ? (stateOfBox(element, control) ?? stateOfSwitch(element)) : null;
      if (isChecked !== null) return { element, isChecked };
    }
  }
  return null;
}
