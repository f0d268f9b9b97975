"""The values of IndexedDB, in the format of Playwright's storage state."""

ENCODE = """
import { Encoder } from "./storage/structured_clone.js";
export async function run(_, source) {
  const encoder = new Encoder();
  const record = encoder.field("value", await (0, eval)(`(${source})`));
  await encoder.finish();
  return record;
}
"""

ROUND_TRIP = """
import { Encoder, decode } from "./storage/structured_clone.js";
export async function run(_, source, question) {
  const encoder = new Encoder();
  const record = encoder.field("value", await (0, eval)(`(${source})`));
  await encoder.finish();
  const { value, valueEncoded } = JSON.parse(JSON.stringify(record));
  return (0, eval)(`async (it) => ${question}`)(valueEncoded ? await decode(valueEncoded) : value);
}
"""

DECODE = """
import { decode } from "./storage/structured_clone.js";
export const run = (_, encoded) => decode(encoded);
"""


def test_a_value_is_encoded_only_if_json_cannot_hold_it(table):
    plain = [("'a'", "a"), ("0", 0), ("false", False), ("[1, null]", [1, None]), ("{a: {b: []}}", {"a": {"b": []}})]
    encoded = [
        ("null", {"v": "null"}),
        ("undefined", {"v": "undefined"}),
        ("NaN", {"v": "NaN"}),
        ("-0", {"v": "-0"}),
        ("-Infinity", {"v": "-Infinity"}),
        ("2n ** 64n", {"bi": "18446744073709551616"}),
        ("new Date(0)", {"d": "1970-01-01T00:00:00.000Z"}),
        ("/a+/gi", {"r": {"p": "a+", "f": "gi"}}),
        ("new TextEncoder().encode('Man')", {"ta": {"b": "TWFu", "k": "ui8"}}),
        ("new TextEncoder().encode('A Man').subarray(2)", {"ta": {"b": "TWFu", "k": "ui8"}}),
        ("[undefined]", {"a": [{"v": "undefined"}], "id": 1}),
        ("(one => one.self = one)({})", {"o": [{"k": "self", "v": {"ref": 1}}], "id": 1}),
    ]
    cases = [("", source, {"value": value}) for source, value in plain]
    table(ENCODE, cases + [("", source, {"valueEncoded": value}) for source, value in encoded])


def test_a_value_comes_back_as_it_was(table):
    cases = [
        ("-0", "Object.is(it, -0)", True),
        ("new Date(NaN)", "it instanceof Date && isNaN(it)", True),
        ("new Map([[{a: 1}, new Set([2])]])", "[...it].map(([key, set]) => [key, [...set]])", [[{"a": 1}, [2]]]),
        ("(one => [one, one])({})", "it[0] === it[1]", True),
        ("(list => (list.push(list), list))([])", "it[0] === it", True),
        ("new RangeError('far')", "[it instanceof RangeError, it.message]", [True, "far"]),
        ("new Float64Array([0.1, -2])", "[it.constructor.name, ...it]", ["Float64Array", 0.1, -2]),
        ("new DataView(new Uint8Array([1, 2, 3]).buffer, 1)", "[it.byteLength, it.getUint8(0)]", [2, 2]),
        ("new Uint8Array(100000).fill(255).buffer", "[it.byteLength, new Uint8Array(it)[99999]]", [100000, 255]),
        ("Object(5)", "[typeof it, it + 1]", ["object", 6]),
        ("new Blob(['é'], {type: 'text/plain'})", "[it.type, it.name, await it.text()]", ["text/plain", None, "é"]),
        ("new File(['a'], 'a.txt', {lastModified: 7})", "[it.name, it.lastModified, it.size]", ["a.txt", 7, 1]),
        ("{['__proto__']: new Date(0)}", "[Object.keys(it), it instanceof Date]", [["__proto__"], False]),
        ("{v: 'NaN', ref: 1, at: undefined}", "[it.v, it.ref, 'at' in it]", ["NaN", 1, True]),
    ]
    table(ROUND_TRIP, [("", *case) for case in cases])


def test_what_cannot_be_saved_is_named(table):
    unextractable = "crypto.subtle.generateKey({name: 'AES-GCM', length: 128}, false, ['encrypt'])"
    cases = [
        ("", "new DOMPoint()", {"thrown": "it holds a value of the type DOMPoint"}),
        ("", unextractable, {"thrown": "it holds a key that the site made unextractable"}),
    ]
    table(ENCODE, cases)


def test_both_forms_of_a_container_are_read(table):
    cases = [
        ("", {"o": [{"k": "a", "v": {"a": [1], "id": 2}}, {"k": "b", "v": {"ref": 2}}], "id": 1}, {"a": [1], "b": [1]}),
        ("", ["o", "a", ["a", 1], "b", {"ref": 2}], {"a": [1], "b": [1]}),
        ("", {"what": 1}, {"thrown": "its encoding is unknown"}),
    ]
    table(DECODE, cases)
