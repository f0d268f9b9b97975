// Turns the value of an agent's script into JSON text. It runs in the page's own world, and ignores any `toJSON` of the page's.

/** @param {unknown} promised */
export async function encode(promised) {
  const LONGEST = 4000000;
  const DEEPEST = 50;
  const toJson = JSON.stringify;
  /** The objects that hold the one being written, outermost first. @type {unknown[]} */
  const path = [];
  let size = 0;

  /** @param {any} value @param {number} depth @returns {string} */
  function write(value, depth) {
    if (++size > LONGEST) throw new RangeError("The value is too large to return.");
    if (typeof value === "string") size += value.length;
    if (value === undefined || value === null) return "null";
    if (typeof value === "boolean" || typeof value === "string") return toJson(value);
    if (typeof value === "number" && Number.isFinite(value)) return toJson(value);
    if (typeof value !== "object" || value instanceof Error || value instanceof RegExp || value instanceof URL) {
      return toJson(String(value));
    }
    if (value instanceof Date) return toJson(value);
    if (value instanceof Node) {
      // A form's `id` property is its field of that name, if it has one.
      const id = /** @type {Element} */ (value).getAttribute?.("id");
      return toJson(`<${value.nodeName.toLowerCase()}${id ? `#${id}` : ""}>`);
    }
    if (value === window) return '"[Window]"';
    for (let level = 0; level < depth; level++) if (path[level] === value) return '"[circular]"';
    if (depth >= DEEPEST) return '"[too deep]"';
    path[depth] = value;
    let text = "";
    if (typeof value[Symbol.iterator] === "function") {
      for (const item of value) text += `${text && ","}${write(item, depth + 1)}`;
      return `[${text}]`;
    }
    for (const key in value) {
      if (typeof value[key] !== "function") text += `${text && ","}${toJson(key)}:${write(value[key], depth + 1)}`;
    }
    return `{${text}}`;
  }

  return write(await promised, 0);
}
