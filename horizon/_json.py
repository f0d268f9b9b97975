"""JSON objects whose shape is not fixed."""

from __future__ import annotations

from typing import Any

Json = dict[str, Any]


def if_set(**fields: object) -> Json:
    """The fields that have something to say: without those that are None, False, zero or empty."""
    return {name: value for name, value in fields.items() if value}
