"""Passwords that the person typed. They are struck from all that agents are told, wherever a page shows them."""

from __future__ import annotations

import html
import json
import re
from typing import Any
from urllib.parse import quote, quote_plus

MASK = "[password]"
# Striking out anything shorter would shred every page.
SHORTEST = 4
_MOST_KEPT = 200


def _spellings(password: str) -> set[str]:
    raw = password.encode(errors="replace")
    plain = {password, " ".join(password.split()), html.escape(password)}
    plain |= {quote(raw, safe=safe) for safe in ("", "!'()*", "!$&'()*+,/:;=?@[]")}
    plain |= {quote_plus(raw), quote_plus(raw, safe="*").replace("~", "%7E")}
    # A snapshot quotes page text, which may itself be JSON.
    for _ in range(2):
        plain |= {json.dumps(one, ensure_ascii=only)[1:-1] for one in plain for only in (True, False)}
    return {one for one in plain if len(one) >= SHORTEST}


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

    def struck(self, said: Any) -> Any:
        """A copy of text or JSON data with each password masked."""
        if not self._kept:
            return said
        if self._pattern is None:
            spellings = {one for _, password in self._kept for one in _spellings(password)}
            self._pattern = re.compile("|".join(map(re.escape, sorted(spellings, key=len, reverse=True))))
        match said:
            case str():
                return self._pattern.sub(MASK, said)
            case list():
                return [self.struck(item) for item in said]
            case dict():
                return {key: self.struck(item) for key, item in said.items()}
        return said
