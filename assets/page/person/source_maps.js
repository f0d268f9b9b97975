// Finds the source file and line of a place in a built script, by its source map (ECMA-426).
import { pause } from "../dom/timers.js";

/**
 * An index map has `sections` in place of the others. `base` is ours: the address that its sources are relative to.
 * @typedef {object} SourceMap
 * @property {string} base
 * @property {string} mappings
 * @property {string[]} sources
 * @property {string} [sourceRoot]
 * @property {{ offset: { line: number, column: number }, map: SourceMap }[]} [sections]
 */

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const MAP_COMMENT = /^\/\/[#@] sourceMappingURL=(\S+)/gm;
const FETCH_MILLIS = 3000;
/** By the script's address. @type {Map<string, Promise<SourceMap | null>>} */
const maps = new Map();

/** The numbers of one segment, which are Base64 VLQs. @param {string} segment */
function numbersOf(segment) {
  const numbers = [];
  let value = 0;
  let shift = 0;
  for (const letter of segment) {
    const digit = DIGITS.indexOf(letter);
    value += (digit & 31) * 2 ** shift;
    shift += 5;
    if (digit & 32) continue; // More digits follow.
    numbers.push(value % 2 ? (1 - value) / 2 : value / 2); // The lowest bit is the sign.
    value = shift = 0;
  }
  return numbers;
}

/** @param {string} url @returns {Promise<SourceMap | null>} */
async function fetchMapOf(url) {
  const script = await fetch(url, { cache: "force-cache" });
  const named = script.headers.get("SourceMap") ?? [...(await script.text()).matchAll(MAP_COMMENT)].at(-1)?.[1];
  if (!named) return null;
  const address = new URL(named, url).href;
  const map = await (await fetch(address)).json();
  return { ...map, base: address.startsWith("data:") ? url : address };
}

/**
 * `line` and `column` count from 0, and the line that is returned from 1.
 * @param {SourceMap} map @param {number} line @param {number} column @returns {{ url: string, line: number } | null}
 */
function lookUp(map, line, column) {
  const section = map.sections?.findLast(
    ({ offset }) => offset.line < line || (offset.line === line && offset.column <= column),
  );
  if (section) {
    const { offset } = section;
    const columnInSection = line === offset.line ? column - offset.column : column;
    return lookUp({ ...section.map, base: map.base }, line - offset.line, columnInSection);
  }
  // Each number is a step from the same number of the segment before. Only the built column starts anew on each line.
  let source = 0;
  let sourceLine = 0;
  let found = null;
  for (const [builtLine, segments] of map.mappings.split(";", line + 1).entries()) {
    let builtColumn = 0;
    for (const [columnStep, sourceStep, lineStep] of segments.split(",").map(numbersOf)) {
      builtColumn += columnStep ?? 0;
      if (sourceStep === undefined) continue;
      source += sourceStep;
      sourceLine += lineStep;
      if (builtLine === line && (builtColumn <= column || !found)) found = { source, sourceLine };
    }
  }
  if (!found) return null;
  const root = map.sourceRoot?.replace(/[^/]$/, "$&/") ?? "";
  return { url: new URL(root + map.sources[found.source], map.base).href, line: found.sourceLine + 1 };
}

/** Without the page's own origin, the query and the fragment. @param {string} url */
function shortened(url) {
  const path = url.startsWith(`${location.origin}/`) ? url.slice(location.origin.length + 1) : url;
  return path.replace(/[?#].*/, "");
}

/**
 * `file:line` for a line of a stack that ends in `url:line:column`. With no map, that is the built script's own.
 * @param {string} frame
 */
export async function sourceOf(frame) {
  const [, url, line, column] = /([a-z][\w+-]*:\/\/\S+):(\d+):(\d+)\)?$/.exec(frame) ?? [];
  if (!url) return "";
  if (!maps.has(url)) maps.set(url, fetchMapOf(url));
  const lookingUp = maps.get(url)?.then((map) => map && lookUp(map, +line - 1, +column - 1));
  const mapped = await Promise.race([lookingUp, pause(FETCH_MILLIS)]).catch(() => null);
  return `${shortened(mapped?.url ?? url)}:${mapped?.line ?? line}`;
}
