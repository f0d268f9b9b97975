"""Drawing helpers for widgets that paint themselves. Text drawn here is never read as markup."""

from __future__ import annotations

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPaintDevice, QPainter, QPen

from horizon.panels.kit.theme import Ink, colour_of

_LONGEST_LINE = 400


def painter_on(device: QPaintDevice) -> QPainter:
    painter = QPainter(device)
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    return painter


def fill(painter: QPainter, place: QRectF, radius: float, ink: Ink) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour_of(ink))
    painter.drawRoundedRect(place, radius, radius)


def outline(painter: QPainter, place: QRectF, radius: float, ink: Ink, width: float = 1) -> None:
    """The line lies inside `place`."""
    painter.setPen(QPen(colour_of(ink), width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(place.adjusted(width / 2, width / 2, -width / 2, -width / 2), radius, radius)


def ring(painter: QPainter, place: QRectF, ink: Ink) -> None:
    """Marks a step's target on a page."""
    painter.setOpacity(0.25)
    outline(painter, place.adjusted(-3, -3, 3, 3), 9, ink, 4)
    painter.setOpacity(1)
    outline(painter, place, 6, ink, 2)


def shadow(painter: QPainter, place: QRectF, radius: float, reach: int) -> None:
    for spread in range(reach, 0, -1):
        grown = place.adjusted(-spread, -spread, spread, spread).translated(0, reach / 3)
        fill(painter, grown, radius + spread, QColor(10, 10, 30, round(70 / reach * (1 - spread / (reach + 1)))))


def width_of(words: str, font: QFont) -> float:
    return QFontMetricsF(font).horizontalAdvance(words[:_LONGEST_LINE]) + 1


def line(
    painter: QPainter,
    place: QRectF,
    words: str,
    font: QFont,
    ink: Ink,
    align: Qt.AlignmentFlag = Qt.AlignmentFlag.AlignLeft,
    cut: Qt.TextElideMode = Qt.TextElideMode.ElideRight,
) -> float:
    """One line, cut to fit. Returns the width that it took."""
    if not words:
        return 0
    shown, metrics = " ".join(words[:_LONGEST_LINE].split()), QFontMetricsF(font)
    if (width := metrics.horizontalAdvance(shown)) > place.width():
        shown, width = metrics.elidedText(shown, cut, place.width()), max(place.width(), 0)
    painter.setFont(font)
    painter.setPen(colour_of(ink))
    painter.drawText(place, align | Qt.AlignmentFlag.AlignVCenter, shown)
    return width + 1


def square(left: float, middle: float, side: float) -> QRectF:
    return QRectF(round(left), round(middle - side / 2), side, side)
