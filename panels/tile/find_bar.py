"""The bar for find in page."""

from __future__ import annotations

import asyncio

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent

from horizon._person import PanelCommands, PanelState
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, LineLabel, Strip, field
from horizon.panels.view.view import View


class FindBar(Strip):
    def __init__(self, panel: PanelState, person: PanelCommands, view: View) -> None:
        super().__init__()
        self._panel, self._finding, self._view = panel, person.finding, view
        self._in_order = asyncio.Lock()
        self.words, self.count = field("Find in page", longest=500), LineLabel(tone="muted", pixels=12)
        self.words.setMaximumWidth(280)
        self.words.textChanged.connect(lambda: self._search(0))
        moves = (
            Button("Previous match", "up", lambda: self._search(-1)),
            Button("Next match", "down", lambda: self._search(1)),
        )
        close = Button("Close the search", "close", self._close)
        self.lay_out(Glyph("search"), 2, self.words, *moves, 4, self.count, STRETCH, close, spacing=3)
        self.hide()

    def open(self) -> None:
        was_shut = self.isHidden()
        self.show()
        self.words.setFocus()
        self.words.selectAll()
        if was_shut and self.words.text():
            self._search(0)

    def _close(self) -> None:
        self._view.setFocus()
        self.hide()
        self._search(0)

    def _wanted(self) -> str:
        return "" if self.isHidden() else self.words.text()

    def _search(self, by: int) -> None:
        async def searching(text: str) -> None:
            async with self._in_order:
                if text != self._wanted():
                    return
                await self._finding.search(text, by)
            total = len(self._finding.matches)
            self.count.setText(f"{self._finding.current + 1} of {total}" if total else "No match" * bool(text))
            self._view.marks.follow()

        self._panel.tasks.spawn(searching(self._wanted()), "find in a page")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self._close()
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_F3):
            self._search(-1 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1)
