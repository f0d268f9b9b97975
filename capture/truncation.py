"""Shortens text without parting a secret, as no redactor could recognise the part that was left.

Text is cut long before its audience is known, so a cut spares all that any audience may not read.
"""

from __future__ import annotations

import weakref
from collections.abc import Iterable
from typing import Protocol

LONGEST_SECRET = 16_000
"""As it is spelled. assets/page/dom/dom.js sends this much of what follows a cut."""


class Secrets(Protocol):
    def spans_near(self, text: str, place: int) -> Iterable[tuple[int, int]]:
        """At least those that reach across `place`."""


_spared = weakref.WeakSet[Secrets]()


def spare(secrets: Secrets) -> None:
    """For as long as they live, no cut in this process parts one of these."""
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
    """The same, with an ellipsis if anything is gone."""
    return cut(text, length) + ellipsis if len(text) > length else text
