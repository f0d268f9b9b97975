"""What of a call goes into the audit. Text is recorded as its length unless it is known to be harmless."""

from __future__ import annotations

from horizon._arguments import Arguments
from horizon._guard.urls import for_audit
from horizon._page.acting.step import parse_chord
from horizon._wire.results import Json

_PLAIN = {
    "action", "backend", "button", "capture_id", "download_id", "event_kinds", "file_path", "files", "format", "label",
    "level", "modifiers", "operation", "profile", "reason", "ref", "role", "selector", "state", "tab_id", "to",
    "to_ref", "wait",
}  # fmt: skip
_LEFT_OUT = {"panel_id", "username", "password"}


def _is_typed_character(chord: str) -> bool:
    modifiers, key = parse_chord(chord)
    return len(key) == 1 and set(modifiers) <= {"Shift"}


def audited_arguments(given: Arguments | None) -> Json:
    details: Json = {}
    for name in sorted(given.model_fields_set - _LEFT_OUT) if given else ():
        value = getattr(given, name)
        if name == "steps":
            details[name] = [audited_arguments(step) for step in value]
        elif name in ("url", "origin"):
            details[name] = for_audit(value)
        elif name in _PLAIN or isinstance(value, int | float) or (name == "key" and not _is_typed_character(value)):
            details[name] = value
        else:
            details[f"{name}_length"] = len(value)
    return details


def outcome_of(result: Json) -> str:
    if "error" in result:
        return str(result["error"]["code"])
    if "verified" in result:
        return "verified" if result["verified"] else "unverified"
    return str(result.get("state", "ok"))
