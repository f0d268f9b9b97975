"""Counts, durations and lists of facts, as the window writes them, and how typed words filter a list."""

from __future__ import annotations


def counted(count: int, thing: str) -> str:
    return f"{count} {plural(count, thing)}"


def plural(count: int, thing: str) -> str:
    return thing if count == 1 else f"{thing}s"


def duration(millis: float | None) -> str:
    if millis is None:
        return ""
    return f"{millis:.0f} ms" if millis < 1000 else f"{millis / 1000:.1f} s"


def dotted(*facts: str | None) -> str:
    """The facts that are not empty, on one line."""
    return " · ".join(filter(None, facts))


def has_every_word(text: str, typed: str) -> bool:
    return all(word in text.casefold() for word in typed.casefold().split())
