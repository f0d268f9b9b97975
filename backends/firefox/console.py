"""Turns Firefox's log entries into events."""

from __future__ import annotations

import json
import secrets
from typing import TYPE_CHECKING

from horizon.assets.bundler import bundle
from horizon.backends import console, events

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi

_MOST_MEMBERS = 100
_LEVELS: dict[str, events.ConsoleLevel] = {"debug": "debug", "warn": "warning", "error": "error"}
_DROPPED = secrets.token_hex(12)


def pacing_script() -> str:
    return f"{bundle('firefox/console')}.paceConsole({json.dumps(_DROPPED)})"


def _inner(value: bidi.RemoteValue) -> str:
    return console.quoted(value["value"]) if value["type"] == "string" else _text(value)


def _text(value: bidi.RemoteValue) -> str:
    if value["type"] in ("object", "map") and (pairs := value.get("value")) is not None:
        members = ((key if isinstance(key, str) else _text(key), _inner(one)) for key, one in pairs[:_MOST_MEMBERS])
        return console.object_text(members, len(pairs) > _MOST_MEMBERS)
    if value["type"] in ("array", "set") and (items := value.get("value")) is not None:
        return console.list_text(map(_inner, items[:_MOST_MEMBERS]), len(items) > _MOST_MEMBERS)
    kind = value["type"]
    if kind == "boolean":
        return str(value.get("value")).lower()
    if kind in ("string", "number", "bigint", "date"):
        return str(value.get("value"))
    return kind if kind in ("null", "undefined") else kind.title()


def _line_of(entry: bidi.LogEntry) -> str:
    """Firefox's own text says only `Object(2)`."""
    arguments = entry.get("args") or ()
    if any(one["type"] in ("object", "array", "map", "set") for one in arguments):
        return console.line_of([*map(_text, arguments)])
    return entry["text"] or ""


def event_of(entry: bidi.LogEntry) -> events.ConsoleLine | events.ConsoleDropped:
    text, level = _line_of(entry), _LEVELS.get(entry["level"], "info")
    if text.startswith(_DROPPED):
        return events.ConsoleDropped(int(text.removeprefix(_DROPPED)))
    stack = console.stack_if_error(level, entry.get("stackTrace"))
    return events.ConsoleLine(level, text, entry["type"] == "javascript" and level == "error", stack)
