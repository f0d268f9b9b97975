"""Writes docs/tools.md from the tools' declarations."""

from __future__ import annotations

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from horizon._tools import TOOLS
from horizon._tools.declaration import Tool

Schema = dict[str, Any]

PAGE = Path(__file__).resolve().parent.parent / "docs" / "tools.md"
INTRODUCTION = """\
# Tools

<!-- Written by scripts/tools_reference.py from the declarations in horizon/_tools. Edit those, then run it. -->

MCP, `horizon call`, the Python client and the socket all offer these tools. [Results and refusals](client.md#results)
have one shape for all of them. `null` counts as leaving an argument out.
"""
RANGES = (("minimum", "maximum", ""), ("minLength", "maxLength", " characters"), ("minItems", "maxItems", " items"))


def without_null(schema: Schema) -> Schema:
    return {**next((kind for kind in schema.get("anyOf", ()) if kind.get("type") != "null"), {}), **schema}


def type_of(schema: Schema) -> str:
    if "$ref" in schema:
        return "object"
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if "items" in schema:
        return f"list of {type_of(schema['items'])}"
    return str(schema.get("type", "any"))


def bounds_of(schema: Schema) -> Iterator[str]:
    for lowest, highest, unit in RANGES:
        low, high = (f"{schema[key]:,.15g}" if key in schema else None for key in (lowest, highest))
        if low and high:
            yield f"{low} to {high}{unit}"
        elif low or high:
            yield f"at least {low}{unit}" if low else f"at most {high}{unit}"
    if "pattern" in schema:
        yield f"matches `{schema['pattern']}`"


def table(model: Schema) -> Iterator[str]:
    yield "| Argument | Type | Default | Bounds | Notes |\n| --- | --- | --- | --- | --- |"
    for name, given in sorted(model["properties"].items(), key=lambda item: item[0] != "panel_id"):
        schema = without_null(given)
        default = "" if schema.get("default") is None else f"`{json.dumps(schema['default'])}`"
        if name in model.get("required", ()):
            default = "required"
        cells = [f"`{name}`", type_of(schema), default, "; ".join(bounds_of(schema)), schema.get("description", "")]
        yield "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def section(tool: Tool) -> Iterator[str]:
    model = tool.arguments.model_json_schema()
    yield f"## {tool.name}"
    yield tool.description
    yield "\n".join(table(model)) if model["properties"] else "It takes no arguments."
    for name, schema in model["properties"].items():
        if reference := without_null(schema).get("items", {}).get("$ref"):
            inner = model["$defs"][reference.rpartition("/")[2]]
            yield f"Each of `{name}` takes {', '.join(f'`{key}`' for key in inner['properties'])}."
    yield f"**Returns:** {tool.returns}"


def reference() -> str:
    contents = " ·\n".join(f"[{name}](#{name})" for name in TOOLS)
    sections = [part for tool in TOOLS.values() for part in section(tool)]
    return "\n\n".join([INTRODUCTION.rstrip(), contents, *sections]) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if the page is out of date")
    if not parser.parse_args().check:
        PAGE.write_text(reference(), encoding="utf-8", newline="\n")
    elif not PAGE.exists() or PAGE.read_text(encoding="utf-8") != reference():
        sys.exit("docs/tools.md is out of date. Run: .venv/bin/python scripts/tools_reference.py")


if __name__ == "__main__":
    main()
