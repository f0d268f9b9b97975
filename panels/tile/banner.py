"""The banner of a handoff: who asks, why, and the answers."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QBoxLayout, QFrame

from horizon._core.control import Handoff
from panels.keys import Keys
from panels.kit.menus import spelled
from panels.kit.widgets import Button, Glyph, Label, Line, column, field, row, tip

Answer = Literal["done", "declined"]
_WIDE, _TALL = 700, 340
_LONGEST_NOTE = 1_000


class Banner(QFrame):
    def __init__(self, answer: Callable[[Answer], None]) -> None:
        super().__init__()
        self.setObjectName("banner")
        self._handoff: Handoff | None = None
        self.title, self.reason, self._brief = Line(tone="attention", pixels=12, weight=600), Label(weight=500), Line()
        self.note = field("Note for the agent", "Add a note", _LONGEST_NOTE)
        self.note.returnPressed.connect(lambda: answer("done"))
        done = Button("Done", "", lambda: answer("done"), "attention").with_keys(spelled(Keys.HAND_BACK))
        decline = Button("Decline", "", lambda: answer("declined"), "plain")
        self._glyph = Glyph("hand", 22, "attention")
        self._box = row(spacing=8, margins=(12, 8, 10, 8))
        self._box.addLayout(row(self._glyph, column(self.title, self.reason, self._brief, spacing=1), spacing=10), 1)
        self._box.addLayout(row(self.note, decline, done))
        self.setLayout(self._box)
        self.setMinimumWidth(1)
        self.setFocusProxy(self.note)

    def show_handoff(self, handoff: Handoff | None, room: QSize) -> None:
        self.setVisible(handoff is not None)
        if handoff is not self._handoff:
            self._handoff = handoff
            self.note.clear()
        if handoff is None:
            return
        reason, wide, tall = " ".join(handoff.reason.split()), room.width() >= _WIDE, room.height() >= _TALL
        self.title.setText(f"{handoff.agent.name} needs you")
        self.setAccessibleName(f"{self.title.text()}: {reason}")
        self.setToolTip("" if tall else tip(reason))
        for label, shown in ((self.reason, tall), (self._brief, not tall)):
            label.setText(reason)
            label.setVisible(shown)
        self._glyph.setVisible(tall)
        self.note.setMaximumWidth(190 if wide else room.width())
        self._box.setDirection(QBoxLayout.Direction.LeftToRight if wide else QBoxLayout.Direction.TopToBottom)
