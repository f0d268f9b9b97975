"""Matches texts against patterns with gaps, without the backtracking of a regular expression."""

from __future__ import annotations

from collections.abc import Sequence


def fits(pattern: str, text: str, gap: str = "*") -> bool:
    """Whether the whole text fits. The pattern has at least one `gap`, which stands for any text."""
    first, *middle, last = pattern.split(gap)
    place = len(first)
    for part in middle:
        if (place := text.find(part, place)) < 0:
            return False
        place += len(part)
    return text.startswith(first) and text[place:].endswith(last)


def matches(patterns: Sequence[str], url: str) -> bool:
    """A pattern matches anywhere in the address. With no patterns, all match."""
    return not patterns or any(fits(f"*{pattern}*", url) for pattern in patterns)
