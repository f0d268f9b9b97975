"""What of a call goes into the audit. Each field declares that; one that does not is left out."""

from __future__ import annotations

from pydantic import BaseModel

from horizon._arguments import Audited, declared, models_in
from horizon._guard.urls import for_audit
from horizon._json import Json
from horizon._step_model.chords import parse_chord


def _is_typed_character(chord: str) -> bool:
    modifiers, key = parse_chord(chord)
    return len(key) == 1 and set(modifiers) <= {"Shift"}


def _by_fields(value: object) -> object:
    if isinstance(value, list | tuple):
        return [*map(_by_fields, value)]
    return audited_arguments(value) if isinstance(value, BaseModel) else None


def audited_arguments(given: BaseModel) -> Json:
    details: Json = {}
    for name in sorted(given.model_fields_set):
        value = getattr(given, name)
        match declared(type(given).model_fields[name], Audited):
            case [Audited.NEVER]:
                pass
            case _ if any(models_in(value)):
                details[name] = _by_fields(value)
            case [Audited.AS_ADDRESS]:
                details[name] = for_audit(value)
            case [Audited.AS_KEY] if not _is_typed_character(value):
                details[name] = value
            case [Audited.AS_GIVEN | Audited.BY_ITS_FIELDS]:
                details[name] = value
            case [Audited.AS_LENGTH | Audited.AS_KEY]:
                details[f"{name}_length"] = len(value)
    return details


def outcome_of(result: Json) -> str:
    if "error" in result:
        return str(result["error"]["code"])
    if "steps_verified" in result and result["state"] == "stopped":  # A script's.
        return str(result["reason"])
    if result.get("state") == "running":
        return "pending"
    if result.get("rejected"):
        return "rejected"
    if "verified" in result:
        return "verified" if result["verified"] else "unverified"
    return str(result.get("state", "ok"))
