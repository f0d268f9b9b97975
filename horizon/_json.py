"""JSON objects whose shape is not fixed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

Json = dict[str, Any]


def if_set(**fields: object) -> Json:
    """The fields that have something to say: without those that are None, False, zero or empty."""
    return {name: value for name, value in fields.items() if value}


def only(fields: Mapping[str, Any], *names: str) -> Json:
    return {name: fields[name] for name in names if name in fields}


def without(fields: Json, *names: str) -> Json:
    return {name: value for name, value in fields.items() if name not in names}


def without_nulls(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
