"""Counts and durations, as the window writes them."""

from __future__ import annotations


def counted(count: int, thing: str) -> str:
    return f"{count} {plural(count, thing)}"


def plural(count: int, thing: str) -> str:
    return thing if count == 1 else f"{thing}s"


def duration(millis: float | None) -> str:
    if millis is None:
        return ""
    return f"{millis:.0f} ms" if millis < 1000 else f"{millis / 1000:.1f} s"
