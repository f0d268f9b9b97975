"""Finds a known secret, however pages, addresses and requests spell it."""

from __future__ import annotations

import base64
import functools
import re
from collections.abc import Callable, Iterator
from html.entities import codepoint2name
from typing import Any

SHORTEST = 4
"""A shorter secret would match all over ordinary text."""

_LONGEST_SPELLING = 24
"""The longest that one character can be when it is escaped."""
_CONTEXT = 16
_PLAIN_RUN = re.compile(r"[A-Za-z0-9]+")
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
    """A pattern for the secret as it is, or as URLs, JSON and HTML escape it."""
    return "".join(map(_character, secret))


def _in_base64(secret: str) -> list[str]:
    """The secret's base64, and the part of it that is fixed at each of the three alignments within a longer text."""
    raw = secret.encode(errors="replace")
    inner = (raw[skipped:][: (len(raw) - skipped) // 3 * 3] for skipped in range(3))
    return [base64.b64encode(part).decode() for part in (raw, *(one for one in inner if len(one) >= 6))]


class SecretFinder:
    """Searches for one secret. Its pattern is slow, so it is tried only near the `anchor`.

    That is the secret's longest run of letters and digits, which no escaping changes.
    """

    def __init__(self, spelled: str, pattern: str, flags: int = 0) -> None:
        self.anchor = max(_PLAIN_RUN.findall(spelled), key=len, default="").lower().encode()
        self._pattern = re.compile(pattern, flags)
        self._reach = len(spelled) + len(_PLAIN_RUN.sub("", spelled)) * _LONGEST_SPELLING + _CONTEXT

    def _windows(self, folded: bytes) -> Iterator[tuple[int, int]]:
        if not self.anchor:
            yield 0, len(folded)
            return
        place = folded.find(self.anchor)
        while place >= 0:
            start = max(0, place - self._reach)
            end = place + len(self.anchor) + self._reach
            while (place := folded.find(self.anchor, place + 1)) >= 0 and place - self._reach <= end:
                # Anchors in between lie in the window already.
                place = max(place, folded.rfind(self.anchor, place, end + self._reach))
                end = place + len(self.anchor) + self._reach
            yield start, end

    def spans(self, text: str, folded: bytes) -> Iterator[tuple[int, int]]:
        """`folded` is `fold(text)`."""
        for start, end in self._windows(folded):
            yield from (found.span() for found in self._pattern.finditer(text, start, end))


def fold(text: str) -> bytes:
    """In lower case, with one byte for each character."""
    return text.encode("ascii", "replace").lower()


@functools.lru_cache(maxsize=1024)
def anywhere(secret: str, flags: int = 0, before: str = "", after: str = "") -> list[SecretFinder]:
    """Finders for every spelling of a secret. `before` and `after` are lookaround patterns."""
    if secret.isdigit():
        before, after = before + r"(?<!\d)", after + r"(?!\d)"
    # A snapshot shows a run of white space as one space.
    plain = dict.fromkeys([secret, " ".join(secret.split()) or secret])
    return [
        *(SecretFinder(one, before + escaped(one) + after, flags) for one in plain),
        *(
            SecretFinder(one, "".join(_BASE64_SIGNS.get(sign, sign) for sign in one), flags)
            for one in _in_base64(secret)
        ),
    ]


@functools.lru_cache(maxsize=1024)
def bounded(secret: str, before: str, after: str, flags: int = 0) -> list[SecretFinder]:
    """For a secret that would match ordinary text: it is found only between these patterns, and not in base64."""
    return [SecretFinder(secret, before + escaped(secret) + after, flags)]


def each_text(data: Any, change: Callable[[str], str]) -> Any:
    """A copy of JSON data with every text changed, keys too."""
    match data:
        case str():
            return change(data)
        case list():
            return [each_text(item, change) for item in data]
        case dict():
            return {change(key): each_text(item, change) for key, item in data.items()}
        case int() if not isinstance(data, bool) and (changed := change(str(data))) != str(data):
            return changed
    return data
