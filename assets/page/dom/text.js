// Tidies and shortens page text, and records each cut so that the core can keep it from splitting a secret.
import { measured } from "../snapshot/cache/dependencies.js";

/** @typedef {[kept: string, following: string]} Cut */

const LONGEST_WORD = 100;
/** As in capture/truncation.py. */
export const LONGEST_SECRET = 16000;

/** @param {string} text */
export const wordSet = (text) => new Set(text.trim().split(/\s+/));

/**
 * Collapses white space. For speed the pattern skips single spaces, the only kind in most text.
 * @param {string} text
 */
export const squash = (text) => text.replace(/[\s\x85]{2,}|[^\S ]|\x85/g, " ").trim();

/** For comparing texts whatever their case and white space. @param {string} text */
export const foldText = (text) => text.replace(/\s+/g, "").toLowerCase();

/** For comparing texts that may differ by a running count. @param {string} text */
export const withoutDigits = (text) => text.replace(/\d+/g, "0");

/** Drops the backslashes from the inside of a CSS string. @param {string} text */
export const unescapeCss = (text) => text.replace(/\\(.)/g, "$1");

/** @param {string} text */
export const hasLetter = (text) => /\p{L}/u.test(text);

/** Two in a row, since a lone letter may be an icon. @param {string} text */
export const hasTwoLetters = (text) => /\p{L}{2}/u.test(text);

/** @param {string} text */
export const hasLetterOrDigit = (text) => /[\p{L}\p{N}]/u.test(text);

/**
 * The first `length` code units, or one fewer rather than half a surrogate pair.
 * @param {string} text @param {number} length
 */
export const startOf = (text, length) =>
  text.slice(0, /** @type {number} */ (text.codePointAt(length - 1)) > 0xffff ? length - 1 : length);

/** @type {Map<string, Cut>} */
const cuts = new Map();
/** @param {Cut} cut */
const noteCut = (cut) => void cuts.set(cut.join("…"), cut);

/** The cuts since the last call. If one falls inside a secret, the core moves it to before the secret. */
export function takeCuts() {
  const taken = [...cuts.values()];
  cuts.clear();
  return taken;
}

/**
 * Shortens text, if possible before a word or a number written in groups. Nothing else may cut text that the core is
 * sent.
 * @param {string} text @param {number} length
 */
export function clip(text, length) {
  if (text.length <= length) return text;
  const floor = Math.max(0, length - LONGEST_WORD);
  let end = length;
  while (end > floor && /[!-~]$|\d\s$/.test(text.slice(Math.max(0, end - 2), end))) end--;
  const kept = startOf(text, end > floor ? end : length).trimEnd();
  const following = text.slice(kept.length, kept.length + LONGEST_SECRET);
  // As a measurement, the cut is recorded again whenever a cached line with this text is reused.
  measured(noteCut, /** @type {Cut} */ ([kept.toWellFormed(), following.toWellFormed()]));
  return `${kept}…`;
}
