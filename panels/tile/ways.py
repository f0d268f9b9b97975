"""Decides when to ask a browser where a tab's history ends. No browser has an event for that."""

from __future__ import annotations

import asyncio

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from horizon._person import PageState, PanelState, Person
from horizon.backends import events
from horizon.panels.kit.timers import timer

_SOON_MILLIS, _LATER_MILLIS = 250, 2_000
_MOVES = (events.Committed, events.Loaded, events.NavigationEnded)


class WaysReader(QObject):
    """It asks only for a tile in sight, beside the agents' calls and at a slow pace while one runs."""

    def __init__(self, person: Person, panel: PanelState, tile: QWidget) -> None:
        super().__init__(tile)
        self._person, self._panel, self._tile = person, panel, tile
        self._read_for: PageState | None = None
        self._reading: asyncio.Task[None] | None = None
        self._due = timer(self, _SOON_MILLIS, self._read)

    def refresh(self) -> None:
        if self._read_for is not self._panel.page:
            self._read()

    def on_event(self, event: events.Event) -> None:
        control = self._panel.control
        if isinstance(event, _MOVES):
            if control.person_at_work or not control.calls_running:
                self._read()
            self._read_within(_SOON_MILLIS)  # The history may change a moment after the event.
        elif isinstance(event, events.Picture):  # A frame that navigates adds to the history, and is only seen to.
            self._read_within(_SOON_MILLIS if control.person_at_work else _LATER_MILLIS)

    def _read_within(self, millis: int) -> None:
        if not 0 <= self._due.remainingTime() <= millis:
            self._due.start(millis)

    def _read(self) -> None:
        async def reading(page: PageState) -> None:
            known = page.ways
            await self._person.read_ways(self._panel)
            if page.ways != known:
                self._person.app.changed()

        self._read_for = None
        if self._reading and not self._reading.done():
            self._read_within(_SOON_MILLIS)
        elif self._tile.isVisible() and not self._panel.closed:
            self._read_for = self._panel.page
            self._reading = self._panel.tasks.spawn(reading(self._read_for), "read where history ends")
