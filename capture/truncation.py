"""Shortens text without cutting through a secret, as no redactor could recognise the part that was left.

Text is cut long before it is known who will read it, so a cut avoids every secret of every audience.
"""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from typing import Protocol

LONGEST_SECRET = 16_000
"""In characters, with its escapes. assets/page/dom/dom.js sends this much of what follows a cut."""


class Secrets(Protocol):
    def spans_near(self, text: str, place: int) -> Iterable[tuple[int, int]]:
        """The spans of secrets in the text: at least those that cross `place`."""


_spared = weakref.WeakSet[Secrets]()


def spare(secrets: Secrets) -> None:
    """Registers secrets that `cut` must not cut through. The reference to them is weak."""
    _spared.add(secrets)


def cut(text: str, length: int) -> str:
    """Its first `length` characters, or fewer if those would end within a secret."""
    while 0 < length < len(text):
        near = text[: length + LONGEST_SECRET]
        spans = (span for secrets in [*_spared] for span in secrets.spans_near(near, length))
        start = min((start for start, end in spans if start < length < end), default=None)
        if start is None:
            break
        length = start
    return text[:length]


def shortened(text: str, length: int, ellipsis: str = "…") -> str:
    """Like `cut`, with an ellipsis if anything was removed."""
    return cut(text, length) + ellipsis if len(text) > length else text
