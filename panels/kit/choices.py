"""A row of buttons of which one is selected, and a checkbox."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QPoint, QRectF, QSize
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QButtonGroup, QCheckBox, QWidget

from horizon.panels.kit import icons, paint, theme
from horizon.panels.kit.widgets import STRETCH, Button, row


class ChoiceRow(QWidget):
    """`words` maps each value to its button's label. The first is selected at the start."""

    def __init__(self, words: dict[str, str], picked: Callable[[Any], object] = bool) -> None:
        super().__init__()
        self.buttons = {value: Button(name, "", functools.partial(picked, value)) for value, name in words.items()}
        group = QButtonGroup(self)
        for button in self.buttons.values():
            button.setCheckable(True)
            group.addButton(button)
        self.setLayout(row(*self.buttons.values(), STRETCH, spacing=2))
        self.choose(next(iter(words)))

    @property
    def chosen(self) -> str:
        return next(value for value, button in self.buttons.items() if button.isChecked())

    def choose(self, value: str) -> None:
        self.buttons[value].setChecked(True)


class Checkbox(QCheckBox):
    def __init__(self, words: str) -> None:
        super().__init__(words)
        self.setAccessibleName(words)

    def sizeHint(self) -> QSize:
        return QSize(round(paint.width_of(self.text(), theme.font())) + 30, 24)

    def hitButton(self, at: QPoint) -> bool:
        return self.rect().contains(at)

    def paintEvent(self, event: QPaintEvent) -> None:
        place = QRectF(self.rect())
        box = paint.square(2, place.center().y(), 16)
        with paint.painter_on(self) as painter:
            if self.isChecked():
                paint.fill(painter, box, 4, "accent")
                icons.draw(painter, "check", "on_accent", box.adjusted(1, 1, -1, -1))
            else:
                paint.outline(painter, box, 4, "muted")
            if self.hasFocus():
                paint.outline(painter, box.adjusted(-2, -2, 2, 2), 6, "accent")
            paint.line(painter, place.adjusted(27, 0, 0, 0), self.text(), theme.font(), "text")
