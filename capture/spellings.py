"""Patterns for a secret as pages, addresses and requests may spell it."""

from __future__ import annotations

import base64
import re
from collections.abc import Callable, Iterator
from html.entities import codepoint2name
from typing import Any

SHORTEST = 4
"""Striking out anything shorter would shred every page."""

_SHORT_ESCAPES = {"\n": "n", "\r": "r", "\t": "t"}
_BASE64_SIGNS = {"+": "(?:[+-]|%2[Bb])", "/": r"(?:\\?[/_]|%2[Ff])", "=": "(?:=|%3[Dd])?"}


def _character(character: str) -> str:
    if character.isascii() and character.isalnum():
        return character
    point, units = ord(character), character.encode("utf-16-be", "replace").hex(" ", 2).split()
    escapes = [
        "".join(f"%(?:25)?{byte:02x}" for byte in character.encode(errors="replace")),
        "".join(rf"\\{{1,2}}u{unit}" for unit in units),
        rf"%{point:02x}|&\#0*{point};|&\#x{point:x};|&{codepoint2name.get(point, 'apos')};",
        *([r"\+"] if character == " " else []),
        *([rf"\\{{1,2}}{_SHORT_ESCAPES[character]}|\ "] if character in _SHORT_ESCAPES else []),
        # JSON within an address.
        *([f"%5c%{point:02x}"] if character in '"\\' else []),
    ]
    return rf"(?:(?i:{'|'.join(escapes)})|\\{{0,3}}{re.escape(character)})"


def escaped(secret: str) -> str:
    """As it is, or as URLs, JSON and HTML escape it."""
    return "".join(map(_character, secret))


def in_base64(secret: str) -> Iterator[str]:
    """Its base64 alone, and what is certain of that at each of the three places where it can start in a longer text."""
    raw = secret.encode(errors="replace")
    inner = (raw[skipped:][: (len(raw) - skipped) // 3 * 3] for skipped in range(3))
    for part in (raw, *(one for one in inner if len(one) >= 6)):
        yield "".join(_BASE64_SIGNS.get(sign, sign) for sign in base64.b64encode(part).decode())


def anywhere(secret: str) -> str:
    # A snapshot shows a run of white space as one space.
    plain = "|".join(map(escaped, dict.fromkeys([secret, " ".join(secret.split()) or secret])))
    return "|".join([rf"(?<!\d){plain}(?!\d)" if secret.isdigit() else plain, *in_base64(secret)])


def each_text(data: Any, change: Callable[[str], str]) -> Any:
    """A copy of JSON data with every text changed, keys too."""
    match data:
        case str():
            return change(data)
        case list():
            return [each_text(item, change) for item in data]
        case dict():
            return {change(key): each_text(item, change) for key, item in data.items()}
        case int() if data is not True and data is not False and (changed := change(str(data))) != str(data):
            return changed
    return data
