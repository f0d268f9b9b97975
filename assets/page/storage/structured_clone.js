// Encodes whatever IndexedDB can hold as JSON, and decodes it again, in the format of Playwright's storage state.
// That format has no tags for blobs, data views, boxed values and keys. Playwright loads ours as plain objects.

/**
 * A string, number or boolean stands for itself. Any other value is an object with a tag: one of `CONTAINERS` or
 * `LEAF_DECODERS`, or `ref` for a container that was met before.
 * @typedef {string | number | boolean | Record<string, any>} Encoded
 */
/** @typedef {{ k: Encoded, v: Encoded }} Pair An entry of an object or a map. */

/** @type {Record<string, string>} */
const VIEW_TYPES = {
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
const CONSTANTS = new Map([
  ["undefined", undefined],
  ["null", null],
  ["NaN", NaN],
  ["Infinity", Infinity],
  ["-Infinity", -Infinity],
  ["-0", -0],
]);
const ERRORS = [EvalError, RangeError, ReferenceError, SyntaxError, TypeError, URIError];
/** @type {Record<string, () => any>} */
const CONTAINERS = { a: () => [], o: () => ({}), m: () => new Map(), s: () => new Set() };
const BYTES_AT_ONCE = 0x2000;
const CHARACTERS_PER_VALUE = 16;

/** In Firefox the values come from the page's world, so `instanceof` fails. @param {unknown} value */
const typeOf = (value) => Object.prototype.toString.call(value).slice(8, -1);
/** @param {string} base64 */
const bytesOf = (base64) => Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));

/** @param {[buffer: ArrayBuffer, offset?: number, length?: number]} span */
function base64Of(...span) {
  // In Firefox a view of the page's buffer can be copied, but not read.
  const bytes = new Uint8Array(new Uint8Array(...span));
  let text = "";
  for (let at = 0; at < bytes.length; at += BYTES_AT_ONCE) {
    text += String.fromCharCode(...bytes.subarray(at, at + BYTES_AT_ONCE));
  }
  return btoa(text);
}

/**
 * Plain JSON again, as a copy. In Firefox the original would be written by any `toJSON` of the page's.
 * @param {Encoded} encoded @returns {unknown}
 */
function plainOf(encoded) {
  if (typeof encoded !== "object") return encoded;
  if (encoded.a) return encoded.a.map(plainOf);
  if (!encoded.o) return null;
  return Object.fromEntries(encoded.o.map((/** @type {Pair} */ { k, v }) => [k, plainOf(v)]));
}

/** Encodes without waiting, as any wait would end the transaction. `finish` then fills in blobs and keys, which need one. */
export class Encoder {
  /** Roughly how many characters of JSON it has made. */
  size = 0;
  /** @type {(() => Promise<unknown>)[]} */
  #pending = [];
  /** The containers met in the current value. @type {Map<unknown, number>} */
  #ids = new Map();
  #isPlain = true;

  /**
   * `{ [field]: value }` if JSON can hold the value as it is, and otherwise `{ [field + "Encoded"]: its encoding }`.
   * @param {string} field @param {unknown} value
   */
  field(field, value) {
    this.#ids.clear();
    this.#isPlain = value !== null;
    const encoded = this.#encode(value);
    return this.#isPlain ? { [field]: plainOf(encoded) } : { [`${field}Encoded`]: encoded };
  }

  finish = () => Promise.all(this.#pending.map((fill) => fill()));

  /** @param {unknown} value @returns {Encoded} */
  #encode(value) {
    this.size += CHARACTERS_PER_VALUE + (typeof value === "string" ? value.length : 0);
    if (value === null) return { v: "null" };
    if (typeof value === "string" || typeof value === "boolean") return value;
    if (Number.isFinite(value) && !Object.is(value, -0)) return /** @type {number} */ (value);
    const type = typeOf(value);
    if (this.#ids.has(value) || !["Array", "Object"].includes(type)) this.#isPlain = false;
    if (typeof value === "bigint") return { bi: String(value) };
    if (typeof value !== "object") return { v: Object.is(value, -0) ? "-0" : String(value) };
    if (this.#ids.has(value)) return { ref: this.#ids.get(value) };
    return ["Array", "Object", "Map", "Set"].includes(type) ? this.#container(type, value) : this.#leaf(type, value);
  }

  /** @param {string} type @param {any} value Of that type. @returns {Encoded} */
  #container(type, value) {
    const id = this.#ids.size + 1;
    this.#ids.set(value, id);
    /** @param {unknown[]} entry */
    const pair = ([key, item]) => ({ k: this.#encode(key), v: this.#encode(item) });
    if (type === "Object") return { o: Object.entries(value).map(pair), id };
    if (type === "Map") return { m: Array.from(value, pair), id };
    return { [type === "Set" ? "s" : "a"]: Array.from(value, (item) => this.#encode(item)), id };
  }

  /** @param {string} type @param {any} value Of that type. @returns {Encoded} */
  #leaf(type, value) {
    this.size += ((value.byteLength ?? value.size ?? 0) * 4) / 3;
    const kind = Object.keys(VIEW_TYPES).find((key) => VIEW_TYPES[key] === type);
    if (kind) {
      const tag = kind === "view" || kind === "f16" ? "bytes" : "ta";
      return { [tag]: { b: base64Of(value.buffer, value.byteOffset, value.byteLength), k: kind } };
    }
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
        return { boxed: this.#encode(value.valueOf()) };
      case "Blob":
      case "File": {
        const facts = { type: value.type, name: value.name, lastModified: value.lastModified };
        return { blob: this.#completedLater(facts, "b", async () => base64Of(await value.arrayBuffer())) };
      }
      case "CryptoKey": {
        if (!value.extractable) throw new Error("it holds a key that the site made unextractable");
        const facts = { algorithm: value.algorithm, usages: value.usages };
        return { cryptoKey: this.#completedLater(facts, "jwk", () => crypto.subtle.exportKey("jwk", value)) };
      }
      default:
        throw new Error(`it holds a value of the type ${type}`);
    }
  }

  /** @param {object} facts @param {string} field @param {() => Promise<unknown>} read */
  #completedLater(facts, field, read) {
    this.#pending.push(async () => Object.assign(facts, { [field]: await read() }));
    return facts;
  }
}

/** @param {{ b: string, k: string }} view */
const viewOf = ({ b, k }) => new /** @type {Record<string, any>} */ (globalThis)[VIEW_TYPES[k]](bytesOf(b).buffer);
/** @type {Record<string, (content: any) => unknown>} */
const LEAF_DECODERS = {
  v: (word) => CONSTANTS.get(word),
  d: (text) => new Date(text ?? NaN),
  bi: BigInt,
  r: ({ p, f }) => new RegExp(p, f),
  e({ n, m, s }) {
    const Kind = ERRORS.find(({ name }) => name === n) ?? Error;
    return Object.assign(new Kind(m), { stack: s });
  },
  ta: viewOf,
  bytes: viewOf,
  ab: ({ b }) => bytesOf(b).buffer,
  boxed: async (inner) => Object(await decode(inner)),
  blob: ({ b, name, ...facts }) =>
    name === undefined ? new Blob([bytesOf(b)], facts) : new File([bytesOf(b)], name, facts),
  cryptoKey: ({ jwk, algorithm, usages }) => crypto.subtle.importKey("jwk", jwk, algorithm, true, usages),
};

/**
 * Playwright has written containers in two ways: `{ o: [{ k, v }], id }`, and `["o", k, v]` with the ids left implicit.
 * `parts` are the items, or else keys and values in turn.
 * @param {Record<string, any>} encoded @param {number} nextId @returns {[tag: string, parts: Encoded[], id: number]}
 */
function partsOf(encoded, nextId) {
  if (Array.isArray(encoded)) return [encoded[0], encoded.slice(1), nextId];
  const tag = /** @type {string} */ (Object.keys(CONTAINERS).find((one) => one in encoded));
  const hasPairs = tag === "o" || tag === "m";
  return [tag, hasPairs ? encoded[tag].flatMap((/** @type {Pair} */ { k, v }) => [k, v]) : encoded[tag], encoded.id];
}

/** @param {Encoded | undefined} encoded @param {Map<number, unknown>} made The containers so far, by id. @returns {Promise<any>} */
export async function decode(encoded, made = new Map()) {
  if (typeof encoded !== "object" || encoded === null) return encoded;
  if ("ref" in encoded) return made.get(encoded.ref);
  const leaf = Object.keys(encoded).find((tag) => Object.hasOwn(LEAF_DECODERS, tag));
  if (leaf) return LEAF_DECODERS[leaf](encoded[leaf]);
  const [tag, parts, id] = partsOf(encoded, made.size + 1);
  if (!Object.hasOwn(CONTAINERS, tag)) throw new Error("its encoding is unknown");
  const container = CONTAINERS[tag]();
  made.set(id, container);
  for (let at = 0; at < parts.length; at++) {
    const first = await decode(parts[at], made);
    if (tag === "a") container.push(first);
    else if (tag === "s") container.add(first);
    else {
      const value = await decode(parts[++at], made);
      if (tag === "m") container.set(first, value);
      // An assignment would take the key `__proto__` for the prototype.
      else Object.defineProperty(container, first, { value, enumerable: true, configurable: true });
    }
  }
  return container;
}
