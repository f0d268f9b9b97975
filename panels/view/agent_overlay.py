"""The agent at work, drawn over the view: its pointer, an outline on its target, and a caption with the verdict.

Painting shares a thread with the agents' calls, so it is kept to the parts that changed, a few times a second.
"""

from __future__ import annotations

import time
from typing import TYPE_CHECKING

from PySide6.QtCore import QEasingCurve, QObject, QPointF, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QRegion

from horizon._person import VERBS, ActivityEntry
from horizon.backends.contract import Box
from horizon.panels.kit import icons, paint, theme
from horizon.panels.kit.timers import timer
from horizon.panels.verdicts import look_of

if TYPE_CHECKING:
    from horizon.panels.view.view import View

_GLIDE_MILLIS = 180
_PACE_MILLIS = 150
_OUTLINE_MILLIS = 1_000
_CAPTION_MILLIS = 5_000
_HURRIED_SECONDS = 0.6
_SMALL = 420
_WIDEST_TAG = 124
_ARROW = [QPointF(0, 0), QPointF(15, 6.5), QPointF(8.3, 8.8), QPointF(5.8, 15.4)]
_PILL, _ASKING, _WHITE = QColor(22, 22, 32, 240), QColor("#e08600"), QColor("white")


class AgentOverlay(QObject):
    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._view = view
        self.entry: ActivityEntry | None = None
        self.outline: Box | None = None
        self.pinned: Box | None = None
        self.pointer: QPointF | None = None
        """`outline`, `pinned` and `pointer` are in page pixels."""
        self._asking = False
        self._agent, self._moved_at, self._painted = "", 0.0, QRegion()
        self._glide = QVariantAnimation(self, duration=_GLIDE_MILLIS)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._glide.valueChanged.connect(self._move)
        self._due = timer(self, _PACE_MILLIS, self._repaint)
        self._outline_ends = timer(self, _OUTLINE_MILLIS, self.drop_outline)
        self._caption_ends = timer(self, _CAPTION_MILLIS, self._drop_caption)

    def show(self, entry: ActivityEntry) -> None:
        if entry.fold and entry.verdict == "running":
            return
        if entry.verb == VERBS["ask_approval"]:  # The action is held back, so its caption would be untrue.
            self._drop_caption()
            return
        if entry.agent is None or entry.verb in (VERBS["ask"], VERBS["yield"]):
            self.rest()
            self._drop_caption()
            return
        if entry is not self.entry or entry.verdict == "running":
            self.outline = entry.aim.box if entry.aim else None
            if entry.aim:
                self._go_to(QPointF(entry.aim.x, entry.aim.y))
        self.entry, self._agent = entry, entry.agent
        for ending in (self._outline_ends, self._caption_ends):
            ending.stop() if entry.verdict == "running" else ending.start()
        if not self._due.isActive():
            self._due.start()

    def _go_to(self, goal: QPointF) -> None:
        if goal == self._glide.endValue() and self.pointer is not None:
            return
        hurried, self._moved_at = time.monotonic() < self._moved_at + _HURRIED_SECONDS, time.monotonic()
        start = goal if self.pointer is None or hurried or not self._view.isVisible() else self.pointer
        self._glide.stop()
        self._glide.setKeyValues([(0.0, start), (1.0, goal)])
        self.pointer = start
        if start != goal:
            self._glide.start()

    def pin(self, box: Box | None, asking: bool) -> None:
        """While an approval is asked for, only its target is marked: where the agent aimed may have scrolled away."""
        if asking != self._asking:
            self.rest()
        if (box, asking) != (self.pinned, self._asking):
            self.pinned, self._asking = box, asking
            self._repaint()

    def rest(self) -> None:
        """Hides the pointer while no agent is in control. The last caption stays until its timer ends."""
        if self.pointer is not None:
            self._glide.stop()
            self.pointer = None
            self.drop_outline()

    def drop_outline(self) -> None:
        self.outline = None
        self._repaint()

    def _drop_caption(self) -> None:
        self.entry = None
        self._repaint()

    def _move(self, point: QPointF) -> None:
        if self._glide.state() == QVariantAnimation.State.Running:
            self.pointer = point
            self._repaint()

    def _ring(self) -> QRectF | None:
        box = self.pinned if self._asking else self.outline
        return self._view.rect_of(box).adjusted(-4, -4, 4, 4) if box else None

    def _caption_band(self) -> QRectF:
        """Below the page where there is room, so that it hides nothing."""
        view = self._view
        height = 26 if view.width() < _SMALL else 32
        return QRectF(8, min(view.page_rect().bottom() + 12, view.height() - 10 - height), view.width() - 16, height)

    def _region(self) -> QRegion:
        places = [self._ring(), self._caption_band() if self.entry else None]
        if self.pointer is not None:
            tip = self._view.from_page().map(self.pointer)
            places.append(QRectF(tip.x() - _WIDEST_TAG, tip.y(), 2 * _WIDEST_TAG + 12, 34))
        region, whole = QRegion(), QRectF(self._view.rect())
        for place in filter(None, places):
            region += place.adjusted(-5, -5, 5, 5).intersected(whole).toAlignedRect()
        return region

    def _repaint(self) -> None:
        region = self._region()
        self._view.update(self._painted + region)
        self._painted = region

    def paint(self, painter: QPainter, page: QRectF) -> None:
        self._painted += self._region()
        colour = theme.on_page(theme.agent_tone(self._agent) if self._agent else "accent")
        painter.save()
        painter.setClipRect(page)
        if (around := self._ring()) is not None:
            paint.ring(painter, around, _ASKING if self.pinned else colour)
        if self.pointer is not None and not self._asking:
            self._paint_pointer(painter, self._view.from_page().map(self.pointer), colour, page)
        painter.restore()
        if self.entry and not (self._asking or self._view.element_picker.isVisible()):
            self._paint_caption(painter, self.entry)

    def _paint_pointer(self, painter: QPainter, tip: QPointF, colour: QColor, page: QRectF) -> None:
        painter.setPen(QPen(_WHITE, 1.5, j=Qt.PenJoinStyle.RoundJoin))
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([tip + corner for corner in _ARROW]))
        if page.width() >= _SMALL:
            font = theme.font(11, 600)
            tag = QRectF(tip.x() + 11, tip.y() + 14, min(paint.width_of(self._agent, font) + 14, _WIDEST_TAG), 19)
            tag.moveRight(min(tag.right(), page.right() - 2))
            paint.fill(painter, tag, 9.5, colour)
            paint.line(painter, tag.adjusted(7, 0, -6, 0), self._agent, font, _WHITE)

    def _paint_caption(self, painter: QPainter, entry: ActivityEntry) -> None:
        pill, verdict, small = self._caption_band(), look_of(entry), self._view.width() < _SMALL
        font, bold, word = theme.font(12 if small else 13, 500), theme.font(12, 600), "" if small else verdict.word
        tail = paint.width_of(word, bold) + 10 if word else 0
        spare = max(0, pill.width() - paint.width_of(entry.caption, font) - tail - 48) // 2
        pill.adjust(spare, 0, -spare, 0)
        ink = QColor(theme.LOOKS["dark"][verdict.tone])
        paint.fill(painter, pill, pill.height() / 2, _PILL)
        paint.outline(painter, pill, pill.height() / 2, QColor(255, 255, 255, 36))
        icons.draw(painter, verdict.icon, ink, paint.square(pill.left() + 11, pill.center().y(), 16))
        paint.line(painter, pill.adjusted(33, 0, -14 - tail, 0), entry.caption, font, _WHITE)
        paint.line(painter, pill.adjusted(0, 0, -14, 0), word, bold, ink, Qt.AlignmentFlag.AlignRight)
