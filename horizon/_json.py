"""JSON objects whose shape is not fixed, and the bound on their depth."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

Json = dict[str, Any]

DEEPEST = 100


class TooDeep(ValueError):
    def __str__(self) -> str:
        return f"its lists and tables are nested too deeply; keep to {DEEPEST} levels"


def require_shallow(value: object) -> None:
    """For what is validated, redacted or written out later, each of which recurses. Raises TooDeep."""
    waiting = [(value, 0)]
    while waiting:
        part, depth = waiting.pop()
        if isinstance(part, dict | list | tuple):
            if depth > DEEPEST:
                raise TooDeep
            waiting += ((inner, depth + 1) for inner in (part.values() if isinstance(part, dict) else part))


def parse_json(text: str | bytes) -> Any:
    """As `json.loads`, but every fault is a ValueError. A site's data may be as deep as Python can parse."""
    try:
        return json.loads(text)
    except RecursionError:
        raise TooDeep from None


def if_set(**fields: object) -> Json:
    """The fields that have something to say: without those that are None, False, zero or empty."""
    return {name: value for name, value in fields.items() if value}


def only(fields: Mapping[str, Any], *names: str) -> Json:
    return {name: fields[name] for name in names if name in fields}


def without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def without_nulls(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
