"""Turns Firefox's log entries into events."""

from __future__ import annotations

import json
import secrets

from horizon import assets
from horizon._json import Json
from horizon.backends import console, events

_MOST_MEMBERS = 100
_LEVELS: dict[str, events.ConsoleLevel] = {"debug": "debug", "warn": "warning", "error": "error"}
_DROPPED = secrets.token_hex(12)


def pacing_script() -> str:
    source = assets.text("firefox/console.js").replace("export function", "function")
    return f"{source}\npaceConsole({json.dumps(_DROPPED)});"


def _inner(value: Json) -> str:
    return console.quoted(value["value"]) if value["type"] == "string" else _text(value)


def _text(value: Json) -> str:
    kind, content = value["type"], value.get("value")
    if kind in ("object", "map") and content is not None:
        members = ((key if isinstance(key, str) else _text(key), _inner(one)) for key, one in content[:_MOST_MEMBERS])
        return console.object_text(members, len(content) > _MOST_MEMBERS)
    if kind in ("array", "set") and content is not None:
        return console.list_text(map(_inner, content[:_MOST_MEMBERS]), len(content) > _MOST_MEMBERS)
    if kind == "boolean":
        return str(content).lower()
    if kind in ("string", "number", "bigint", "date"):
        return str(content)
    return str(kind if kind in ("null", "undefined") else kind.title())


def _line_of(entry: Json) -> str:
    """Firefox's own text says only `Object(2)`."""
    arguments = entry.get("args", ())
    if any(one["type"] in ("object", "array", "map", "set") for one in arguments):
        return console.line_of([*map(_text, arguments)])
    return entry["text"] or ""


def event_of(entry: Json) -> events.ConsoleLine | events.ConsoleDropped:
    text, level = _line_of(entry), _LEVELS.get(entry["level"], "info")
    if text.startswith(_DROPPED):
        return events.ConsoleDropped(int(text.removeprefix(_DROPPED)))
    stack = console.stack_of((entry.get("stackTrace") or {}).get("callFrames", ())) if level == "error" else ()
    return events.ConsoleLine(level, text, entry["type"] == "javascript" and level == "error", stack)
