"""Draws the icons of `assets/icons`, in any colour and at any scale."""

from __future__ import annotations

import functools
import tomllib

from PySide6.QtCore import QByteArray, QRectF, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from horizon import assets
from horizon.panels.kit import theme

LOGO = "horizon"
_STROKES: dict[str, str] = tomllib.loads(assets.text("icons/strokes.toml"))


@functools.cache
def _renderer(name: str, colour: str) -> QSvgRenderer:
    if name == LOGO:
        return QSvgRenderer(str(assets.ROOT / "icons/horizon.svg"))
    pen = f'fill="none" stroke="{colour}" stroke-width="1.6" stroke-linecap="round" stroke-linejoin="round"'
    return QSvgRenderer(QByteArray(f'<svg viewBox="0 0 20 20"><path {pen} d="{_STROKES[name]}"/></svg>'.encode()))


def draw(painter: QPainter, name: str, ink: theme.Ink, place: QRectF) -> None:
    _renderer(name, theme.colour_of(ink).name()).render(painter, place)


def icon(name: str, sides: tuple[int, ...] = (16, 32, 48)) -> QIcon:
    made = QIcon()
    for side in sides:
        pixmap = QPixmap(side, side)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            draw(painter, name, "muted", QRectF(0, 0, side, side))
        made.addPixmap(pixmap)
    return made
