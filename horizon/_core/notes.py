"""The notes that the person pins to parts of a page, kept until an agent resolves them."""

from __future__ import annotations

import asyncio
import itertools
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from horizon._core.control import Agent
from horizon._json import Json
from horizon._page.frames import Element
from horizon._wire.results import Refusal, invalid
from horizon.backends.contract import Box

MOST_NOTES = 100


@dataclass(eq=False)
class NoteSubject:
    """What a note is about."""

    element: Element
    url: str
    facts: Json
    """`role`, `name`, `text`, `selector`, `component` and `source`, as far as the page gave them."""
    area: Box | None
    """A box that the person dragged, from the element's top left corner."""


@dataclass(eq=False)
class Note:
    number: int
    text: str
    subject: NoteSubject
    picture: Path | None
    read_by: set[Agent] = field(default_factory=set)
    resolved_by: str = ""
    reply: str = ""

    @property
    def id(self) -> str:
        return f"n{self.number}"


class Notes:
    def __init__(self, changed: Callable[[], None]) -> None:
        self.all: list[Note] = []
        """A resolved one stays until the person has seen its reply."""
        self._changed = changed
        self._numbers = itertools.count(1)
        self._news = asyncio.Event()

    @property
    def open(self) -> list[Note]:
        return [note for note in self.all if not note.resolved_by]

    def unread_by(self, agent: Agent) -> list[Note]:
        return [note for note in self.open if agent not in note.read_by]

    def add(self, text: str, subject: NoteSubject, picture: Path | None) -> Note:
        if len(self.open) >= MOST_NOTES:
            raise Refusal("limit_reached", f"A panel holds at most {MOST_NOTES} open notes. Remove one.")
        self.all = [note for note in self.all if not note.resolved_by or note in self.all[-MOST_NOTES:]]
        self.all.append(note := Note(next(self._numbers), text, subject, picture))
        self.wake()
        return note

    def resolve(self, note_id: str, agent: Agent, reply: str) -> Note:
        if (note := next((one for one in self.open if one.id == note_id), None)) is None:
            raise invalid("This panel has no such open note. See the operation `list`.")
        note.resolved_by, note.reply = agent.name, reply
        self._changed()
        return note

    def remove(self, note: Note) -> None:
        self.all = [other for other in self.all if other is not note]
        self._changed()

    def wake(self) -> None:
        self._news.set()
        self._news = asyncio.Event()
        self._changed()

    async def next_news(self) -> None:
        await self._news.wait()
