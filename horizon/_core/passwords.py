"""Passwords that the person typed. They are struck from all that agents are told, wherever a page shows them."""

from __future__ import annotations

import re

from capture.spellings import SHORTEST, anywhere

MASK = "[password]"
_MOST_KEPT = 200


class TypedPasswords:
    def __init__(self) -> None:
        self._kept: list[tuple[str, str]] = []
        self._pattern: re.Pattern[str] | None = None

    def note(self, field: str, value: str) -> None:
        """`value` is what the field now holds. It replaces the beginning of itself, as that was typed on the way."""
        if len(value) < SHORTEST or any(where == field and kept.startswith(value) for where, kept in self._kept):
            return
        others = [(where, kept) for where, kept in self._kept if where != field or not value.startswith(kept)]
        self._kept = [*others, (field, value)][-_MOST_KEPT:]
        self._pattern = None

    def struck(self, text: str) -> str:
        if not self._kept:
            return text
        if self._pattern is None:
            passwords = sorted({password for _, password in self._kept}, key=len, reverse=True)
            self._pattern = re.compile("|".join(map(anywhere, passwords)))
        return self._pattern.sub(MASK, text)
