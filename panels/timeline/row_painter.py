"""Draws a row of the activity pane."""

from __future__ import annotations

import functools
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPixmap
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from horizon._person import ActivityEntry
from horizon.panels.kit import icons, paint, theme
from horizon.panels.timeline.rows import Index, Rows
from horizon.panels.timeline.wording import clock, summary_of
from horizon.panels.verdicts import Look

HEIGHT = 48
_INDENT = 12
_State = QStyle.StateFlag


def can_stop(entry: ActivityEntry) -> bool:
    return bool(entry.fold) and entry.verdict == "running" and entry.parent is None


def stop_place(row: QRect) -> QRect:
    return QRect(row.right() - 51, row.top() + 11, 46, 26)


class _Shown(NamedTuple):
    agent: str | None
    caption: str
    look: Look
    aside: str
    clock: str
    depth: int
    chevron: str
    share: float | None
    """How much of a run is done, while it is at work and has a total."""
    stops: bool


class RowPainter(QStyledItemDelegate):
    def __init__(self, rows: Rows) -> None:
        super().__init__(rows)
        self._rows = rows

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        place, state = option.rect, option.state
        if state & (_State.State_Selected | _State.State_MouseOver):
            painter.fillRect(place, theme.colour("window"))  # Over the table's own square highlight.
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            card = QRectF(place).adjusted(0, 1, 0, -1)
            paint.fill(painter, card, 8, "accent_soft" if state & _State.State_Selected else theme.colour("text", 0.04))
            if state & _State.State_HasFocus:
                paint.outline(painter, card, 8, "accent")
        shown = self._shown(self._rows.entries[index.row()])
        painter.drawPixmap(place.topLeft(), _picture(shown, place.width(), painter.device().devicePixelRatioF()))

    def _shown(self, entry: ActivityEntry) -> _Shown:
        rows, fold, summary = self._rows, entry.fold, summary_of(entry)
        return _Shown(
            entry.agent,
            entry.caption,
            rows.look_of(entry),
            f"· {summary}" if summary else entry.place and f"in {entry.place}",
            clock(entry),
            rows.depth_of(entry),
            "" if rows.is_filtered or not fold else "down" if entry in rows.unfolded else "later",
            fold.done / fold.total if fold and fold.total and entry.verdict == "running" else None,
            can_stop(entry),
        )

    @staticmethod
    def recolour() -> None:
        _picture.cache_clear()


@functools.lru_cache(maxsize=64)
def _picture(shown: _Shown, width: int, ratio: float) -> QPixmap:
    """One row, cached: each new step moves every row, and drawing their text again would slow the agent down."""
    picture, (word, icon, tone) = QPixmap(QSize(width, HEIGHT) * ratio), shown.look
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    who = theme.agent_tone(shown.agent) if shown.agent else "attention"
    if icon == "agent":
        icon, tone = ("agent", "muted") if shown.agent else ("person", who)
    left, right = 8 + shown.depth * _INDENT, width - (58 if shown.stops else 8)
    disc = QRectF(left, 12, 24, 24)
    first, second = (QRectF(left + 34, top, right - left - 34, 19) for top in (6, 23))
    with paint.painter_on(picture) as painter:
        for level in range(shown.depth):
            painter.fillRect(QRectF(11 + level * _INDENT, 0, 2, HEIGHT), theme.colour("line"))
        paint.fill(painter, disc, 12, theme.colour(tone, 0.14))
        icons.draw(painter, icon, tone, disc.adjusted(5, 5, -5, -5))
        if shown.chevron:
            icons.draw(painter, shown.chevron, "muted", paint.square(first.left() - 4, first.center().y(), 16))
            first.adjust(12, 0, 0, 0)
        paint.line(painter, first, shown.caption, theme.font(weight=500), "text")
        if shown.share is not None:
            bar = QRectF(second.left(), 42, second.width(), 3)
            paint.fill(painter, bar, 1.5, "hover")
            paint.fill(painter, bar.adjusted(0, 0, (shown.share - 1) * bar.width(), 0), 1.5, "accent")
        if shown.stops:
            button = QRectF(stop_place(QRect(0, 0, width, HEIGHT)))
            paint.fill(painter, button, 7, "card")
            paint.outline(painter, button, 7, "line")
            paint.line(painter, button, "Stop", theme.font(12, 500), "text", Qt.AlignmentFlag.AlignHCenter)
        ending = word or shown.clock * (not shown.stops)
        font, ink = (theme.font(11, 600), tone) if word else (theme.font(11), "muted")
        second.adjust(0, 0, -6 - paint.line(painter, second, ending, font, ink, Qt.AlignmentFlag.AlignRight), 0)
        middle = Qt.TextElideMode.ElideMiddle  # A name may end with the number that tells it from another.
        name = shown.agent or "You"
        named = paint.line(painter, second.adjusted(0, 0, -50, 0), name, theme.font(11, 500), who, cut=middle)
        paint.line(painter, second.adjusted(named + 3, 0, 0, 0), shown.aside, theme.font(11), "muted")
    return picture
