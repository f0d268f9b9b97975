"""What an agent gets for the value of its script."""

ENCODE = """
import { encode } from "./inspect/encode_value.js";
export const run = async (_, source) => JSON.parse(await encode((0, eval)(`(${source})`)));
"""


def test_every_value_becomes_json(table):
    cases = [
        ("undefined", None),
        ("'a \"b\"\\n'", 'a "b"\n'),
        ("[0, -1.5, true, null, undefined]", [0, -1.5, True, None, None]),
        ("[NaN, Infinity, 10n]", ["NaN", "Infinity", "10"]),
        ("Promise.resolve({a: 1})", {"a": 1}),
        ("new Date(0)", "1970-01-01T00:00:00.000Z"),
        ("[new TypeError('no'), /a/g, new URL('https://a.example')]", ["TypeError: no", "/a/g", "https://a.example/"]),
        ("[new Set([1]), new Map([['a', 2]]), new Uint8Array([3])]", [[1], [["a", 2]], [3]]),
        ("{a: 1, method() {}}", {"a": 1}),
        ("{a: 1, toJSON: () => 'other'}", {"a": 1}),
        ("new DOMPoint(1, 2)", {"x": 1, "y": 2, "z": 0, "w": 1}),
    ]
    table(ENCODE, [("", *case) for case in cases])


def test_a_node_is_named_by_its_tag_and_id(table):
    cases = [
        ("<p id=note></p><p></p>", "document.querySelectorAll('p')", ["<p#note>", "<p>"]),
        ("<form id=order><input name=id></form>", "document.forms[0]", "<form#order>"),
        ("<p>Words</p>", "document.querySelector('p').firstChild", "<#text>"),
    ]
    table(ENCODE, cases)


def test_a_value_without_end_is_bounded(table):
    deepest = "[too deep]"
    for _ in range(50):
        deepest = [deepest]
    cases = [
        ("(one => one.self = one)({})", {"self": "[circular]"}),
        ("(one => [one, one])({a: 1})", [{"a": 1}, {"a": 1}]),
        ("Array(60).fill().reduce((inner) => [inner], 0)", deepest),
        ("(function* () { for (;;) yield 'a'.repeat(100000) })()", {"thrown": "The value is too large to return."}),
    ]
    table(ENCODE, [("", *case) for case in cases])
