// Turns an evaluated value into JSON text, in the page's own world, whatever the page did to `toJSON`.
export async function encode(promised) {
  const LONGEST = 4000000;
  const DEEPEST = 50;
  const quote = JSON.stringify;
  const path = [];
  let size = 0;

  function write(value, depth) {
    if (++size > LONGEST) throw new RangeError("The value is too large to return.");
    if (typeof value === "string") size += value.length;
    if (value === undefined || value === null) return "null";
    if (typeof value === "boolean" || typeof value === "string") return quote(value);
    if (typeof value === "number" && Number.isFinite(value)) return quote(value);
    if (typeof value !== "object" || value instanceof Error || value instanceof RegExp || value instanceof URL) {
      return quote(String(value));
    }
    if (value instanceof Date) return quote(value);
    if (value instanceof Node) return quote(`<${value.nodeName.toLowerCase()}${value.id ? `#${value.id}` : ""}>`);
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
      if (typeof value[key] !== "function") text += `${text && ","}${quote(key)}:${write(value[key], depth + 1)}`;
    }
    return `{${text}}`;
  }

  return write(await promised, 0);
}
