// Where a place in a built script stands in its source, by the script's source map.
import { pause } from "../dom/timers.js";

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const FETCH_MILLIS = 3000;
const maps = new Map();

/** The numbers of one segment, which are Base64 VLQs. */
function numbersOf(segment) {
  const numbers = [];
  let [value, shift] = [0, 0];
  for (const digit of [...segment].map((letter) => DIGITS.indexOf(letter))) {
    value += (digit & 31) * 2 ** shift;
    shift += 5;
    if (digit & 32) continue;
    numbers.push(value % 2 ? (1 - value) / 2 : value / 2);
    [value, shift] = [0, 0];
  }
  return numbers;
}

async function mapOf(url) {
  const script = await fetch(url, { cache: "force-cache" });
  const named =
    script.headers.get("SourceMap") ??
    [...(await script.text()).matchAll(/^\/\/[#@] sourceMappingURL=(\S+)/gm)].at(-1)?.[1];
  if (!named) return null;
  const address = new URL(named, url).href;
  return { ...(await (await fetch(address)).json()), base: address.startsWith("data:") ? url : address };
}

/** Lines and columns count from 0 here. */
function lookUp(map, line, column) {
  const section = map.sections?.findLast(
    ({ offset }) => offset.line < line || (offset.line === line && offset.column <= column),
  );
  if (section) {
    const { offset } = section;
    return lookUp(
      { ...section.map, base: map.base },
      line - offset.line,
      line === offset.line ? column - offset.column : column,
    );
  }
  let [source, sourceLine, found] = [0, 0, null];
  for (const [number, row] of map.mappings.split(";", line + 1).entries()) {
    let at = 0;
    for (const [across, toSource, down] of row.split(",").map(numbersOf)) {
      at += across ?? 0;
      if (toSource === undefined) continue;
      [source, sourceLine] = [source + toSource, sourceLine + down];
      if (number === line && (at <= column || !found)) found = [source, sourceLine];
    }
  }
  return found && { url: new URL((map.sourceRoot ?? "") + map.sources[found[0]], map.base).href, line: found[1] + 1 };
}

const shortened = (url) =>
  (url.startsWith(`${location.origin}/`) ? url.slice(location.origin.length + 1) : url).replace(/[?#].*/, "");

/** `file:line` for a line of a stack that ends in `url:line:column`. With no map, that is the built script's own. */
export async function sourceOf(frame) {
  const [, url, line, column] = /([a-z][\w+-]*:\/\/\S+):(\d+):(\d+)\)?$/.exec(frame) ?? [];
  if (!url) return "";
  if (!maps.has(url)) maps.set(url, mapOf(url));
  const mapped = await Promise.race([
    maps.get(url).then((map) => map && lookUp(map, line - 1, column - 1)),
    pause(FETCH_MILLIS),
  ]).catch(() => null);
  return `${shortened(mapped?.url ?? url)}:${mapped?.line ?? line}`;
}
