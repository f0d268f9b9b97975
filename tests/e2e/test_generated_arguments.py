"""No arguments that a tool's schema allows, however odd, give an internal error."""

import random

import pytest

from tests.support.driver import refusal

PAGE = """<input aria-label=Text><select aria-label=List><option>a</select><input type=checkbox><input type=file>
    <button onclick="this.after('.')">Go</button><iframe srcdoc="<a href=#>In</a>"></iframe>"""
TEXTS = [
    "",
    " ",
    "a",
    "Enter",
    "*",
    "[",
    "../..",
    "\0",
    "\ud800",
    "🙂",
    "$a.b",
    "x" * 3000,
    "1",
    "null",
    "%",
    "\n",
    "~",
]
NUMBERS = [0, 1, 2, -1, 30, 100, 400, 600, 2000, 2**31, 2**70, 0.5]
LIKELY = {
    "ref": [f"e{number}" for number in range(1, 9)],
    "selector": ["input", "button", "select", "iframe", "html", "[type=file]"],
    "cursor": ["c1.1", "c1.0.5", "c1.999"],
    "since": ["o1"],
    "tab_id": ["t1", "t2"],
    "capture_id": ["c1"],
    "expression": [
        "1",
        "document",
        "Symbol()",
        "throw null",
        "({get a() { throw 1 }})",
        "new Proxy({}, {get() { throw 1 }})",
    ],
}
# These would only slow the run, end its panel, or name another host.
FIXED = {"timeout_millis": 50, "wait_millis": 0}
LEFT_OUT = {"panel_id", "retry", "profile", "target", "backend", "allow_additional", "url"}
# After these, the page is loaded again.
SPOILING = {"browser_act", "browser_navigate", "browser_tabs", "browser_flow"}


def generated(chance, likely, name, schema, action):
    if name in likely and chance.random() < 0.8:
        return chance.choice(likely[name])
    if "enum" in schema:
        return chance.choice(schema["enum"])
    match schema["type"]:
        case "array":
            return [generated(chance, likely, name, schema["items"], action) for _ in range(chance.randrange(3))]
        case "object":
            return arguments(chance, likely, action, action)
        case "boolean":
            return chance.random() < 0.5
        case "string":
            return chance.choice(TEXTS)
    return chance.choice(NUMBERS)


def arguments(chance, likely, schema, action):
    optional = sorted(schema["properties"].keys() - LEFT_OUT - FIXED.keys())
    names = [*schema.get("required", ()), *(name for name in ("action", "operation") if name in optional)]
    if "action" in names:
        names.append(chance.choice(["ref", "selector"]))
    names += chance.sample(optional, min(len(optional), chance.randrange(3)))
    return {
        name: generated(chance, likely, name, schema["properties"][name], action)
        for name in names
        if name != "panel_id"
    }


@pytest.mark.mostly_waits
def test_every_tool(new_panel, app, site, backend):
    # Each engine is given other arguments.
    chance, url, likely = random.Random(backend), site.page(PAGE), dict(LIKELY)
    page = new_panel()
    client = page.client
    schemas = {tool["name"]: tool["input_schema"] for tool in client.tools()}
    accepted, is_spoilt = 0, True
    for name, schema in sorted(schemas.items(), key=lambda item: item[0] == "browser_close"):
        if is_spoilt:
            page.go(url)
            nodes = page.must("query", selector="*")["page"]["nodes"]
            likely["ref"] = likely["to_ref"] = [node["ref"] for node in nodes]
        is_spoilt = name in SPOILING
        fixed = {
            key: value for key, value in {**FIXED, "panel_id": page.panel_id}.items() if key in schema["properties"]
        }
        for _ in range({"browser_act": 150, "browser_duplicate": 1, "browser_export": 1}.get(name, 14)):
            given = arguments(chance, likely, schema, schemas["browser_act"]) | fixed
            result = client.call(name, given)
            assert refusal(result) != "internal_error", (name, given, app.log)
            accepted += "error" not in result
    assert accepted > 100
