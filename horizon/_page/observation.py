"""What a page showed at one moment. `snapshot.py` makes these."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from horizon._page.lines import Line, with_focus_mark

_LONGEST_WAITING_WORDS = 40


class Announcement(NamedTuple):
    key: str
    words: str
    showing: bool


@dataclass(frozen=True)
class Observation:
    document: str
    url: str
    title: str
    lines: list[Line]
    focused: str = ""
    announced: tuple[Announcement, ...] = ()
    blank: bool = False
    """It has scripts, and has drawn nothing yet."""

    @property
    def shows_waiting(self) -> bool:
        """It is blank, or has a sign that more is to come."""
        return self.blank or any(
            line.role == "progressbar"
            or "busy" in line.details.get("states", ())
            or (not line.ref and len(line.name) < _LONGEST_WAITING_WORDS and line.name.endswith(("…", "...")))
            for line in self.lines
        )

    @property
    def marked_lines(self) -> list[Line]:
        return with_focus_mark(self.lines, self.focused)
