// What IndexedDB can hold, as JSON and back, in the spelling of Playwright's storage state.
// Playwright has no spelling for blobs, data views, boxed values and keys: it loads those as plain objects.

const ARRAYS = {
  i8: "Int8Array",
  ui8: "Uint8Array",
  ui8c: "Uint8ClampedArray",
  i16: "Int16Array",
  ui16: "Uint16Array",
  i32: "Int32Array",
  ui32: "Uint32Array",
  f16: "Float16Array",
  f32: "Float32Array",
  f64: "Float64Array",
  bi64: "BigInt64Array",
  bui64: "BigUint64Array",
  view: "DataView",
};
const WORDS = new Map([
  ["undefined", undefined],
  ["null", null],
  ["NaN", NaN],
  ["Infinity", Infinity],
  ["-Infinity", -Infinity],
  ["-0", -0],
]);
const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
const CONTAINERS = { a: () => [], o: () => ({}), m: () => new Map(), s: () => new Set() };
const BYTES_AT_ONCE = 0x2000;
const LETTERS_A_VALUE = 16;

// In Firefox the values come from the page's world, where `instanceof` does not hold.
const typeOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

function base64Of(...span) {
  // In Firefox a view of the page's buffer can be copied, but not read.
  const bytes = new Uint8Array(new Uint8Array(...span));
  let text = "";
  for (let at = 0; at < bytes.length; at += BYTES_AT_ONCE)
    text += String.fromCharCode(...bytes.subarray(at, at + BYTES_AT_ONCE));
  return btoa(text);
}

/** A copy, because in Firefox the value itself would be written by any `toJSON` of the page's. */
function plainOf(spelled) {
  if (typeof spelled !== "object") return spelled;
  if (spelled.a) return spelled.a.map(plainOf);
  return spelled.o ? Object.fromEntries(spelled.o.map(({ k, v }) => [k, plainOf(v)])) : null;
}

/** Spells values at once, since a transaction ends at the first other wait. `finish` fills in what takes a wait. */
export class Speller {
  size = 0;
  #later = [];
  #ids = new Map();
  #isPlain = true;

  /** `{ [field]: value }` where JSON holds the value as it is, and otherwise `{ [field + "Encoded"]: its spelling }`. */
  field(field, value) {
    this.#ids.clear();
    this.#isPlain = value !== null;
    const spelled = this.#spell(value);
    return this.#isPlain ? { [field]: plainOf(spelled) } : { [`${field}Encoded`]: spelled };
  }

  finish = () => Promise.all(this.#later.map((fill) => fill()));

  #spell(value) {
    this.size += LETTERS_A_VALUE + (typeof value === "string" ? value.length : 0);
    if (value === null) return { v: "null" };
    if (["string", "boolean"].includes(typeof value) || (Number.isFinite(value) && !Object.is(value, -0))) return value;
    const type = typeOf(value);
    if (this.#ids.has(value) || !["Array", "Object"].includes(type)) this.#isPlain = false;
    if (typeof value === "bigint") return { bi: String(value) };
    if (typeof value !== "object") return { v: Object.is(value, -0) ? "-0" : String(value) };
    if (this.#ids.has(value)) return { ref: this.#ids.get(value) };
    return ["Array", "Object", "Map", "Set"].includes(type) ? this.#container(type, value) : this.#leaf(type, value);
  }

  #container(type, value) {
    const id = this.#ids.size + 1;
    this.#ids.set(value, id);
    const pair = ([key, item]) => ({ k: this.#spell(key), v: this.#spell(item) });
    if (type === "Object") return { o: Object.entries(value).map(pair), id };
    if (type === "Map") return { m: Array.from(value, pair), id };
    return { [type === "Set" ? "s" : "a"]: Array.from(value, (item) => this.#spell(item)), id };
  }

  #leaf(type, value) {
    this.size += ((value.byteLength ?? value.size ?? 0) * 4) / 3;
    const kind = Object.keys(ARRAYS).find((key) => ARRAYS[key] === type);
    if (kind)
      return {
        [kind === "view" || kind === "f16" ? "bytes" : "ta"]: {
          b: base64Of(value.buffer, value.byteOffset, value.byteLength),
          k: kind,
        },
      };
    switch (type) {
      case "Date":
        return { d: Date.prototype.toJSON.call(value) ?? "Invalid Date" };
      case "RegExp":
        return { r: { p: value.source, f: value.flags } };
      case "Error":
        return { e: { n: value.name, m: value.message, s: value.stack ?? "" } };
      case "ArrayBuffer":
        return { ab: { b: base64Of(value) } };
      case "String":
      case "Number":
      case "Boolean":
      case "BigInt":
        return { boxed: this.#spell(value.valueOf()) };
      case "Blob":
      case "File":
        return {
          blob: this.#filled({ type: value.type, name: value.name, lastModified: value.lastModified }, "b", async () =>
            base64Of(await value.arrayBuffer()),
          ),
        };
      case "CryptoKey":
        if (!value.extractable) throw new Error("it holds a key that the site made unextractable");
        return {
          cryptoKey: this.#filled({ algorithm: value.algorithm, usages: value.usages }, "jwk", () =>
            crypto.subtle.exportKey("jwk", value),
          ),
        };
      default:
        throw new Error(`it holds a value of the type ${type}`);
    }
  }

  #filled(facts, field, read) {
    this.#later.push(async () => Object.assign(facts, { [field]: await read() }));
    return facts;
  }
}

const viewOf = ({ b, k }) => new globalThis[ARRAYS[k]](bytesOf(b).buffer);
const LEAVES = {
  v: (word) => WORDS.get(word),
  d: (text) => new Date(text ?? NaN),
  bi: BigInt,
  r: ({ p, f }) => new RegExp(p, f),
  e: ({ n, m, s }) => Object.assign(new (ERRORS.find(({ name }) => name === n) ?? Error)(m), { stack: s }),
  ta: viewOf,
  bytes: viewOf,
  ab: ({ b }) => bytesOf(b).buffer,
  boxed: async (inner) => Object(await unspell(inner)),
  blob: ({ b, name, ...facts }) =>
    name === undefined ? new Blob([bytesOf(b)], facts) : new File([bytesOf(b)], name, facts),
  cryptoKey: ({ jwk, algorithm, usages }) => crypto.subtle.importKey("jwk", jwk, algorithm, true, usages),
};

/** Playwright has written a container in two ways: `{ o: [{ k, v }], id }`, and `["o", k, v]` with the ids counted. */
function partsOf(spelled, nextId) {
  if (Array.isArray(spelled)) return [spelled[0], spelled.slice(1), nextId];
  const tag = Object.keys(CONTAINERS).find((one) => one in spelled);
  return [tag, tag === "o" || tag === "m" ? spelled[tag].flatMap(({ k, v }) => [k, v]) : spelled[tag], spelled.id];
}

export async function unspell(spelled, made = new Map()) {
  if (typeof spelled !== "object" || spelled === null) return spelled;
  if ("ref" in spelled) return made.get(spelled.ref);
  const leaf = Object.keys(spelled).find((tag) => Object.hasOwn(LEAVES, tag));
  if (leaf) return LEAVES[leaf](spelled[leaf]);
  const [tag, parts, id] = partsOf(spelled, made.size + 1);
  if (!Object.hasOwn(CONTAINERS, tag)) throw new Error("its encoding is unknown");
  const container = CONTAINERS[tag]();
  made.set(id, container);
  for (let at = 0; at < parts.length; at++) {
    const first = await unspell(parts[at], made);
    if (tag === "a") container.push(first);
    else if (tag === "s") container.add(first);
    else if (tag === "m") container.set(first, await unspell(parts[++at], made));
    // An assignment would take `__proto__` for the prototype.
    else
      Object.defineProperty(container, first, {
        value: await unspell(parts[++at], made),
        enumerable: true,
        configurable: true,
      });
  }
  return container;
}
