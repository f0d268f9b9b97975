"""A strip with a mark for each step, oldest at the left. A click or a drag on it chooses one."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QWidget

from horizon._person import ActivityEntry
from horizon.panels.kit import paint

_NARROWEST_MARK = 5
_TONES = {"verified": "good", "no_effect": "attention_solid", "waiting": "attention_solid", "failed": "bad"}
# Where one mark stands for many steps, it takes the tone that comes last here.
_URGENCY = ("faint", "good", "attention_solid", "bad")


class Scrubber(QWidget):
    def __init__(self, choose: Callable[[ActivityEntry], None]) -> None:
        super().__init__()
        self._choose = choose
        self._steps: list[ActivityEntry] = []
        self._tones: list[str] = []
        self._chosen = 0
        self.setFixedHeight(24)
        self.setAccessibleName("Timeline")
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_steps(self, steps: list[ActivityEntry], chosen: int) -> None:
        if steps is not self._steps:
            self._steps, self._tones = steps, [_TONES.get(one.verdict, "faint") for one in steps]
        self._chosen = chosen
        self.update()

    def _marks(self) -> list[range]:
        """The steps that each stands for."""
        count = len(self._steps)
        marks = min(count, max(self.width() // _NARROWEST_MARK, 1))
        return [range(mark * count // marks, (mark + 1) * count // marks) for mark in range(marks)]

    def paintEvent(self, event: QPaintEvent) -> None:
        marks = self._marks()
        with paint.painter_on(self) as painter:
            for mark, among in enumerate(marks):
                width, is_chosen = self.width() / len(marks), self._chosen in among
                tone = max({*self._tones[among.start : among.stop]}, key=_URGENCY.index)
                height = 6 if tone in ("faint", "good") else 10
                painter.setOpacity(0.55 if height == 6 and not is_chosen else 1)
                place = QRectF(mark * width, 12 - height / 2, width - min(2, width / 4), height)
                paint.fill(painter, place, min(3, width / 3), tone)
                if is_chosen:
                    paint.fill(painter, QRectF(place.center().x() - 2, 1, 4, 22), 2, "accent")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if marks := self._marks():
            among = marks[max(0, min(int(event.position().x() / self.width() * len(marks)), len(marks) - 1))]
            self._choose(self._steps[max(among, key=lambda index: _URGENCY.index(self._tones[index]))])
