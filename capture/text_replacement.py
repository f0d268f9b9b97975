"""Replaces parts of a text. If the text is JSON, it still is afterwards."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator

Replacement = tuple[int, int, str]
_NUMBER_SIGNS = frozenset("0123456789.eE+-")
_OUTSIDE_STRINGS = _NUMBER_SIGNS | frozenset("{}[]:, \t\r\ntruefalsn")
_LONGEST_ESCAPE = 6


def _merged(replacements: Iterable[Replacement]) -> Iterator[Replacement]:
    last = None
    for start, end, new in sorted(replacements, key=lambda one: (one[0], -one[1])):
        if last and start < last[1]:
            last = last[0], max(last[1], end), last[2]
            continue
        if last:
            yield last
        last = start, end, new
    if last:
        yield last


def _escape_around(plain: str, place: int) -> tuple[int, int]:
    """The escape that a cut at this place would split."""
    start = plain.rfind("\\", max(0, place - _LONGEST_ESCAPE + 1), place)
    end = start + (_LONGEST_ESCAPE if plain.startswith("u", start + 1) else 2)
    return (start, end) if start >= 0 and end > place else (place, place)


def _within_json(text: str, replacements: Iterable[Replacement]) -> Iterator[Replacement]:
    """Adjusts the replacements so that each stays within one JSON string, or replaces one whole number."""
    # Here every quote opens or closes a string, and every backslash starts an escape.
    plain = text.replace("\\\\", "\\_").replace('\\"', "\\_")
    quotes = counted = 0
    for start, end, new in replacements:
        quotes += plain.count('"', counted, start)
        counted = start
        digits = text[start:end]
        if quotes % 2 == 0 and digits.isdigit():
            if not {text[start - 1 : start], text[end : end + 1]} & _NUMBER_SIGNS:
                yield start, end, f'"{new}"'
            continue
        # A secret with a quote in it may seem to reach across strings.
        for index, piece in enumerate(plain[start:end].split('"')):
            if piece and (quotes + index) % 2:
                yield _escape_around(plain, start)[0], _escape_around(plain, start + len(piece))[1], new
            start += len(piece) + 1


def _could_break(text: str, start: int, end: int) -> bool:
    """Whether replacing this span could break JSON. Most cannot, which saves the slow parse."""
    near = text[max(0, start - _LONGEST_ESCAPE + 1) : end]
    return "\\" in near or '"' in text[start:end] or _OUTSIDE_STRINGS.issuperset(text[start:end])


def _is_json(text: str) -> bool:
    """A lone number or word counts as plain text. A Socket.IO frame has a number first."""
    if not text.rstrip().endswith(("}", "]", '"')):
        return False
    try:
        json.loads(text.lstrip("0123456789") if text.endswith("]") else text, object_pairs_hook=len)
    except (ValueError, RecursionError):
        return False
    return True


def replaced(text: str, replacements: Iterable[Replacement]) -> str:
    """Replacements that overlap count as one. No new text may have a quote or a backslash."""
    apart = list(_merged(replacements))
    if any(_could_break(text, start, end) for start, end, _ in apart) and _is_json(text):
        apart = list(_merged(_within_json(text, apart)))
    pieces, done = [], 0
    for start, end, new in apart:
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])
