"""Compares a request's body with a recorded one, ignoring differences such as multipart boundaries and key order."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from decimal import Decimal
from enum import IntEnum
from typing import NamedTuple
from urllib.parse import parse_qsl

from horizon.backends.network import LEFT_OUT
from horizon.capture import wildcards
from horizon.capture.masking import MASK

# A request is parsed on the event loop, so a larger one is compared byte for byte.
_LARGEST_PARSED = 256 * 1024
_MOST_PARTS = 2_000
_PARAMETER = re.compile(r';\s*(name|filename)=(?:"([^"]*)"|([^;\s]*))', re.IGNORECASE)

Fields = dict[str, list[object]]
"""Fields of different names have no order. Those of one name do."""


class Fit(IntEnum):
    NO = 0
    UNREADABLE = 1
    """One of the two bodies is unknown."""
    LIKELY = 2
    """All that is known of both agrees, but a part such as a file's content is unknown."""
    MASKED = 3
    EXACT = 4


class Upload(NamedTuple):
    name: str
    content: str | None


class Body(NamedTuple):
    kind: str
    content: object


NO_BODY = Body("bytes", "")
UNSTATED = Body("unstated", None)
"""The body of a hand-written entry that does not say what is sent."""


def _text(content: bytes) -> str:
    """Decodes without loss, so that different bytes give different texts."""
    return content.decode(errors="surrogateescape")


def fields_of(pairs: Iterable[tuple[str, object]]) -> Fields:
    fields: Fields = {}
    for name, value in pairs:
        fields.setdefault(name, []).append(value)
    return fields


def query_fields(query: str) -> Fields:
    return fields_of(parse_qsl(query, keep_blank_values=True, errors="surrogateescape"))


def _multipart(sent: bytes, is_whole: bool) -> Fields | None:
    boundary, _, rest = sent.partition(b"\r\n")
    *parts, end = (b"\r\n" + rest).split(b"\r\n" + boundary, _MOST_PARTS)
    if not boundary.startswith(b"--") or (end.rstrip() != b"--" if parts else not boundary.endswith(b"--")):
        return None
    pairs: list[tuple[str, object]] = []
    for part in parts:
        head, _, content = part.partition(b"\r\n\r\n")
        named = {key.lower(): quoted or bare for key, quoted, bare in _PARAMETER.findall(_text(head))}
        value: object = _text(content)
        if file := named.get("filename"):
            is_known = LEFT_OUT not in content and (content or is_whole)
            value = Upload(file, _text(content) if is_known else None)
        pairs.append((named.get("name", ""), value))
    return fields_of(pairs)


def body_of(sent: bytes | None, content_type: str, is_whole: bool = True) -> Body | None:
    """The parsed body, or None if it is unknown. Unless `is_whole`, a form's files may lack their content."""
    kind = content_type.partition(";")[0].strip().lower()
    if sent and kind.startswith("multipart/") and (fields := _multipart(sent, is_whole)) is not None:
        return Body("form", fields)
    if sent is None or LEFT_OUT in sent or not is_whole:
        return None
    if sent and len(sent) <= _LARGEST_PARSED:
        # Pages send JSON under any type.
        if sent.lstrip().startswith((b"{", b"[")):
            try:
                return Body("json", json.loads(sent, parse_float=Decimal))
            except (ValueError, ArithmeticError, RecursionError):
                pass
        if kind == "application/x-www-form-urlencoded":
            return Body("form", query_fields(_text(sent)))
    return Body("bytes", _text(sent))


def _text_fit(recorded: str, given: str) -> Fit:
    if MASK in recorded:
        return Fit.MASKED if wildcards.fits(recorded, given, MASK) else Fit.NO
    # Other programs write bytes that are no UTF-8 as this character.
    if "\ufffd" in recorded and given.encode(errors="surrogateescape").decode(errors="replace") == recorded:
        return Fit.LIKELY
    return Fit.NO


def _worst(pairs: Iterable[tuple[object, object]]) -> Fit:
    worst = Fit.EXACT
    for recorded, given in pairs:
        if not (worst := min(worst, value_fit(recorded, given))):
            break
    return worst


def value_fit(recorded: object, given: object) -> Fit:
    if recorded == MASK:
        return Fit.MASKED
    if isinstance(recorded, dict) and isinstance(given, dict):
        return _worst((recorded[key], given[key]) for key in recorded) if recorded.keys() == given.keys() else Fit.NO
    if isinstance(recorded, list) and isinstance(given, list):
        return _worst(zip(recorded, given, strict=True)) if len(recorded) == len(given) else Fit.NO
    if isinstance(recorded, Upload) and isinstance(given, Upload):
        is_known = recorded.content is not None and given.content is not None
        content = value_fit(recorded.content, given.content) if is_known else Fit.LIKELY
        return min(value_fit(recorded.name, given.name), content)
    if recorded == given and isinstance(recorded, bool) == isinstance(given, bool):  # To Python, true is 1.
        return Fit.EXACT
    return _text_fit(recorded, given) if isinstance(recorded, str) and isinstance(given, str) else Fit.NO


def body_fit(recorded: Body | None, given: Body | None) -> Fit:
    if recorded is UNSTATED:
        return Fit.EXACT if given == NO_BODY else Fit.LIKELY
    if recorded is None or given is None:
        return Fit.NO if NO_BODY in (recorded, given) else Fit.UNREADABLE
    try:
        return value_fit(recorded.content, given.content) if recorded.kind == given.kind else Fit.NO
    except (RecursionError, UnicodeError):
        return Fit.UNREADABLE
