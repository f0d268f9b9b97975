"""Passwords that the person typed. They are struck from all that agents are told, wherever a page shows them."""

from __future__ import annotations

import re
from typing import NamedTuple

from horizon.capture.spellings import SHORTEST, anywhere

MASK = "[password]"
_MOST_KEPT = 200


class _Typed(NamedTuple):
    field: str
    value: str
    shrinking: bool


class TypedPasswords:
    def __init__(self) -> None:
        self._kept: list[_Typed] = []
        self._passwords: list[str] = []
        self._pattern: re.Pattern[str] | None = None

    def note(self, field: str, value: str) -> None:
        """`value` is what the field now holds. What it only passed through, key by key, is not kept."""
        last = next((one for one in reversed(self._kept) if one.field == field), None)
        shrinking = last is not None and last.value[:-1] == value
        if last and (value.startswith(last.value) or (shrinking and last.shrinking)):
            self._kept.remove(last)
        self._kept = [*self._kept, _Typed(field, value, shrinking)][-_MOST_KEPT:]
        passwords = sorted({one.value for one in self._kept if len(one.value) >= SHORTEST}, key=len, reverse=True)
        self._passwords, self._pattern = passwords, None

    def struck(self, text: str) -> str:
        if not self._passwords:
            return text
        self._pattern = self._pattern or re.compile("|".join(map(anywhere, self._passwords)))
        return self._pattern.sub(MASK, text)
