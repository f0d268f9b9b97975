"""Cuts a frozen list of lines into replies that fit `max_bytes`."""

from __future__ import annotations

import bisect
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from horizon._json import Json
from horizon._page.lines import Line, quote
from horizon._wire.results import render
from horizon.capture.record_log import encoded

_PAGING_FIELDS_BYTES = 90


class Position(NamedTuple):
    line: int = 0
    character: int = 0


@dataclass
class PagedLines:
    key: str
    """The key under which the text goes into the result's `page`."""
    lines: list[Line]
    fields: Json
    """Repeated with every part."""
    delivered: Callable[[int], None] = lambda count: None
    cursors: dict[str, Position] = field(default_factory=dict)
    """The cursors that were given to the agent."""

    def _piece(self, line: Line, start: int, end: int | None = None) -> str:
        words = line.words[start:end]
        return words if self.key == "text" else "  " * line.depth + quote(words)

    def take(self, start: Position, room: int, stop: int | None = None) -> tuple[list[Line], Position]:
        taken: list[Line] = []
        index, character = start
        while index < (stop or len(self.lines)):
            line = self.lines[index]
            if character:
                line = line._replace(text=self._piece(line, character))
            size = len(line.text.encode(errors="replace")) + 1
            if size > room:
                if not taken and not line.role:
                    return self._cut(line, Position(index, character), room)
                break
            taken.append(line)
            room -= size
            index, character = index + 1, 0
        return taken, Position(index, character)

    def _cut(self, line: Line, start: Position, room: int) -> tuple[list[Line], Position]:
        """Running text that is longer than a whole reply is split."""

        def size(end: int) -> int:
            return len(self._piece(line, start.character, end).encode(errors="replace"))

        end = bisect.bisect_left(range(len(line.words)), room, lo=start.character, key=size) - 1
        if end <= start.character:
            return [], start
        end = line.words.rfind(" ", start.character, end) + 1 or end
        return [Line(self._piece(line, start.character, end))], Position(start.line, end)


def room_beside(result: Json, max_bytes: int) -> int:
    return max_bytes - len(render(result).encode()) - _PAGING_FIELDS_BYTES


def that_fit(items: list[Json], room: int) -> list[Json]:
    """The first few, in at most this many bytes."""
    sizes = itertools.accumulate(len(encoded(one)) + 1 for one in items)
    return items[: next((count for count, size in enumerate(sizes) if size > room), None)]
