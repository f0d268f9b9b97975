"""A tile's border and round corners, drawn over its other parts."""

from __future__ import annotations

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainterPath, QPaintEvent, QRegion, QResizeEvent
from PySide6.QtWidgets import QWidget

from horizon.panels.kit import paint, theme

_RADIUS = 10


class Border(QWidget):
    def __init__(self, tile: QWidget) -> None:
        super().__init__(tile)
        self._look = "line", 1.0
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)

    def show_tone(self, tone: str, width: float) -> None:
        if (tone, width) != self._look:
            self._look = tone, width
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.setMask(QRegion(self.rect()) - QRegion(self.rect().adjusted(5, 5, -5, -5)))

    def paintEvent(self, event: QPaintEvent) -> None:
        place, corners = QRectF(self.rect()), QPainterPath()
        corners.addRect(place)
        corners.addRoundedRect(place, _RADIUS, _RADIUS)
        tone, width = self._look
        with paint.painter_on(self) as painter:
            painter.fillPath(corners, theme.colour("window"))
            paint.outline(painter, place, _RADIUS - width / 2, tone, width)
