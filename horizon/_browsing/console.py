"""A panel's latest console lines."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from horizon._json import Json, if_set
from horizon.backends.events import ConsoleLine
from horizon.capture.truncation import cut

_KEPT_LINES = 1_000
_LONGEST_LINE = 2_000


class ConsoleLog:
    def __init__(self, scrub: Callable[[str], str]) -> None:
        self.lines: deque[Json] = deque(maxlen=_KEPT_LINES)
        self.errors = 0
        """How many errors there were since the current document began."""
        self._scrub = scrub
        self._sequence = 0

    def skip(self, count: int) -> None:
        self._sequence += count

    def add(self, event: ConsoleLine) -> Json:
        self._sequence += 1
        self.errors += event.level == "error"
        line = {"sequence": self._sequence, "level": event.level, "text": self._scrub(cut(event.text, _LONGEST_LINE))}
        self.lines.append(line | if_set(uncaught=event.uncaught))
        return self.lines[-1]
