"""A short notice at the foot of the window."""

from __future__ import annotations

import contextlib
from collections.abc import Awaitable, Iterator

from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QPaintEvent
from PySide6.QtWidgets import QWidget

from horizon._person import Refusal
from horizon.panels.kit import paint, theme
from horizon.panels.kit.menus import Command
from horizon.panels.kit.widgets import Button, Glyph, Label, row

_MILLIS = 9_000
_SHADOW = 12
_WIDEST = 560


class Toast(QWidget):
    def __init__(self, window: QWidget, words: str, failed: bool, offer: Command | None) -> None:
        super().__init__(window)
        self.setAccessibleName(words)
        glyph = Glyph("warning", tone="bad") if failed else Glyph("check", tone="good")
        offered = [Button(offer.words, "", offer.run, "plain")] if offer else []
        close = Button("Dismiss", "close", self.deleteLater)
        margins = (_SHADOW + 14, _SHADOW + 8, _SHADOW + 8, _SHADOW + 8)
        self.setLayout(row(glyph, Label(words), *offered, close, spacing=10, margins=margins))
        wanted = paint.width_of(words, theme.font()) + 120 + sum(one.sizeHint().width() + 10 for one in offered)
        width = min(round(wanted), _WIDEST, window.width())
        height = self.heightForWidth(width)
        self.setGeometry((window.width() - width) // 2, window.height() - height - 20, width, height)
        QTimer.singleShot(_MILLIS, self, self.deleteLater)

    def paintEvent(self, event: QPaintEvent) -> None:
        card = QRectF(self.rect()).adjusted(_SHADOW, _SHADOW, -_SHADOW, -_SHADOW)
        with paint.painter_on(self) as painter:
            paint.shadow(painter, card, 10, 9)
            paint.fill(painter, card, 10, "card")
            paint.outline(painter, card, 10, "line")


def toast(near: QWidget, words: str, *, failed: bool = False, offer: Command | None = None) -> None:
    for earlier in near.window().findChildren(Toast):
        earlier.deleteLater()
    Toast(near.window(), words, failed, offer).show()
    QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(near.window(), words))


@contextlib.contextmanager
def toasting_refusals(near: QWidget) -> Iterator[None]:
    """A Refusal ends the block, and is shown to the person."""
    try:
        yield
    except Refusal as refusal:
        toast(near, str(refusal), failed=True)


async def toast_if_refused(near: QWidget, work: Awaitable[object]) -> None:
    with toasting_refusals(near):
        await work
