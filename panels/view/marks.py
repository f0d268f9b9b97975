"""Keeps the notes' pins and the highlights of find in page over their elements as the page scrolls."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from horizon._person import Note, PanelCommands, PanelState
from horizon.backends.contract import Box
from horizon.panels.kit import paint
from horizon.panels.view.notes import Pin

if TYPE_CHECKING:
    from horizon.panels.view.view import View

_PACE_SECONDS = 0.05
_MATCH, _CURRENT = QColor(255, 221, 0, 110), QColor(255, 128, 0, 140)


class Marks:
    def __init__(self, view: View, panel: PanelState, person: PanelCommands) -> None:
        self.pins: dict[Note, Pin] = {}
        self.matches: list[tuple[Box, bool]] = []
        self._view, self._panel, self._person = view, panel, person
        self._following: asyncio.Task[None] | None = None
        self._moved = False

    def refresh(self) -> None:
        notes = self._panel.notes.all
        for note in self.pins.keys() - notes:
            self.pins.pop(note).deleteLater()
        for note in notes:
            if note not in self.pins:
                self.pins[note] = Pin(self._view, note, self._person)
                self.follow()
            self.pins[note].place()

    def follow(self) -> None:
        """Asks the page for the positions again, as it may have scrolled."""
        self._moved = bool(self.pins or self.matches or self._person.finding.matches) and not self._panel.closed
        if self._moved and (self._following is None or self._following.done()):
            self._following = self._panel.tasks.spawn(self._follow(), "follow the marks")

    async def _follow(self) -> None:
        while self._moved:
            self._moved = False
            boxes = {note: await self._person.commenting.place_of(note) for note in [*self.pins]}
            self.matches = await self._person.finding.boxes()
            if self._panel.closed:
                return
            for note in boxes.keys() & self.pins.keys():
                self.pins[note].box = boxes[note]
                self.pins[note].place()
            self._view.update()
            await asyncio.sleep(_PACE_SECONDS)

    def paint(self, painter: QPainter, page: QRectF) -> None:
        for box, is_current in self.matches:
            place = self._view.rect_of(box).intersected(page)
            paint.fill(painter, place, 2, _CURRENT if is_current else _MATCH)
