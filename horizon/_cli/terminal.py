"""Escapes control characters, so that a page's text cannot steer the terminal."""

from __future__ import annotations

import re

# Controls but for tab and line feed, and what changes the direction of text.
_STEERING = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Each such character is spelled as in JSON, so JSON keeps its meaning."""
    return _STEERING.sub(lambda found: f"\\u{ord(found[0]):04x}", text)
