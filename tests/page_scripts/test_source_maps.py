"""From a line of a stack to a line of the source, by ECMA-426.

In `mappings`, A is 0, C is 1, D is -1, E is 2, K is 5, U is 10 and gB is 16. A segment's first three numbers are steps
in the built column, in the index of the source, and in the source's line.
"""

import json

# The module fetches from this table of files alone.
SOURCE_OF = """
import { sourceOf } from "./person/source_maps.js";
export async function run(_, files, frame) {
  const { fetch } = globalThis;
  globalThis.fetch = async (url) => new Response(files[new URL(url).pathname]);
  try {
    return await sourceOf(frame.replace("ORIGIN", location.origin));
  } finally {
    globalThis.fetch = fetch;
  }
}
"""
SCRIPT = "run();\n//# sourceMappingURL=app.js.map"


def mapped(source_map, place, expected):
    files = {"/js/app.js": SCRIPT, "/js/app.js.map": json.dumps({"sources": ["a.ts", "b.ts"], **source_map})}
    return "", files, f"    at run (ORIGIN/js/app.js:{place})", expected


def test_a_place_is_looked_up_in_the_mappings(table):
    two_sections = [
        {"offset": {"line": 0, "column": 0}, "map": {"sources": ["a.ts"], "mappings": "AAAA"}},
        {"offset": {"line": 1, "column": 10}, "map": {"sources": ["b.ts"], "mappings": "AAAA,KACA;AACA"}},
    ]
    cases = [
        mapped({"mappings": "AAAA,UAKA"}, "1:10", "js/a.ts:1"),
        mapped({"mappings": "AAAA,UAKA"}, "1:11", "js/a.ts:6"),
        mapped({"mappings": "UAKA"}, "1:1", "js/a.ts:6"),
        mapped({"mappings": "AAgBA"}, "1:1", "js/a.ts:17"),
        mapped({"mappings": "UAKA;;AADA,KAEA"}, "3:1", "js/a.ts:5"),
        mapped({"mappings": "UAKA;;AADA,KAEA"}, "3:6", "js/a.ts:7"),
        mapped({"mappings": "AAAA;ACEA;ADCA"}, "2:1", "js/b.ts:3"),
        mapped({"mappings": "AAAA;ACEA;ADCA"}, "3:1", "js/a.ts:4"),
        mapped({"mappings": "AAAA,K,KACA"}, "1:11", "js/a.ts:2"),
        mapped({"sections": two_sections}, "1:30", "js/a.ts:1"),
        mapped({"sections": two_sections}, "2:15", "js/b.ts:1"),
        mapped({"sections": two_sections}, "2:16", "js/b.ts:2"),
        mapped({"sections": two_sections}, "3:1", "js/b.ts:3"),
    ]
    table(SOURCE_OF, cases)


def test_a_source_is_relative_to_its_map_and_its_root(table):
    cases = [
        mapped({"mappings": "AAAA", "sources": ["../src/a.ts?v=2"]}, "1:1", "src/a.ts:1"),
        mapped({"mappings": "AAAA", "sources": ["webpack://shop/a.ts"]}, "1:1", "webpack://shop/a.ts:1"),
        mapped({"mappings": "AAAA", "sourceRoot": "/src/"}, "1:1", "src/a.ts:1"),
        mapped({"mappings": "AAAA", "sourceRoot": "/src"}, "1:1", "src/a.ts:1"),
        mapped({"mappings": "AAAA", "sourceRoot": ""}, "1:1", "js/a.ts:1"),
    ]
    table(SOURCE_OF, cases)


def test_without_a_mapping_the_built_place_is_given(table):
    cases = [
        mapped({"mappings": "AAAA"}, "7:1", "js/app.js:7"),
        ("", {"/app.js": "run();"}, "run@ORIGIN/app.js?t=1:7:3", "app.js:7"),
        ("", {"/app.js": SCRIPT, "/app.js.map": "<h1>Not found</h1>"}, "at ORIGIN/app.js:7:3", "app.js:7"),
        ("", {}, "at Array.map (<anonymous>)", ""),
    ]
    table(SOURCE_OF, cases)
