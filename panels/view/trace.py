"""The agent at work, drawn over the view: its pointer, an outline on its target, and a caption with the verdict."""

from __future__ import annotations

from PySide6.QtCore import QEasingCurve, QObject, QPointF, QRectF, Qt, QTimer, QVariantAnimation
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QWidget

from backends.contract import Box
from horizon._core.activity import Deed
from horizon._core.captions import VERBS
from panels.kit import icons, paint, theme
from panels.verdicts import VERDICTS

_GLIDE_MILLIS = 180
_OUTLINE_MILLIS = 1_000
_CAPTION_MILLIS = 5_000
_SMALL = 420
_ARROW = [QPointF(0, 0), QPointF(15, 6.5), QPointF(8.3, 8.8), QPointF(5.8, 15.4)]
_PILL = QColor(22, 22, 32, 240)
_ASKING = QColor("#e08600")
_WHITE = QColor("white")


class Trace(QObject):
    def __init__(self, view: QWidget) -> None:
        super().__init__(view)
        self._view = view
        self.deed: Deed | None = None
        self.outline: QRectF | None = None
        self.pointer: QPointF | None = None
        """Both in the page's own pixels."""
        self.pinned: Box | None = None
        self._agent = ""
        self._glide = QVariantAnimation(self, duration=_GLIDE_MILLIS)
        self._glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self._glide.valueChanged.connect(self._move)
        self._outline_ends = QTimer(self, singleShot=True, interval=_OUTLINE_MILLIS)
        self._outline_ends.timeout.connect(self.drop_outline)
        self._caption_ends = QTimer(self, singleShot=True, interval=_CAPTION_MILLIS)
        self._caption_ends.timeout.connect(self._drop_caption)

    def show(self, deed: Deed) -> None:
        if deed.agent is None or deed.verb == VERBS["ask"]:
            self.rest()
            return self._drop_caption()
        is_news, self.deed, self._agent = deed is not self.deed or deed.verdict == "running", deed, deed.agent
        if is_news:
            self.outline = QRectF(*deed.aim.box) if deed.aim and deed.aim.box else None
        if deed.aim and is_news:
            goal = QPointF(deed.aim.x, deed.aim.y)
            self._glide.stop()
            if self.pointer is None or not self._view.isVisible():
                self.pointer = goal
            else:
                self._glide.setKeyValues([(0.0, self.pointer), (1.0, goal)])
                self._glide.start()
        for timer in (self._outline_ends, self._caption_ends):
            timer.stop() if deed.verdict == "running" else timer.start()
        return self._view.update()

    def pin(self, box: Box | None) -> None:
        """Keep an outline on what the person is asked to approve."""
        if box != self.pinned:
            self.pinned = box
            self._view.update()

    def rest(self) -> None:
        """The agent is not at the controls. Its last caption runs out by itself."""
        if self.pointer is not None:
            self._glide.stop()
            self.pointer = None
            self.drop_outline()

    def drop_outline(self) -> None:
        self.outline = None
        self._view.update()

    def _drop_caption(self) -> None:
        self.deed = None
        self._view.update()

    def _move(self, point: QPointF) -> None:
        self.pointer = point
        self._view.update()

    def paint(self, painter: QPainter, to_view: QTransform, page: QRectF) -> None:
        colour = theme.on_page(theme.agent_tone(self._agent))
        painter.save()
        painter.setClipRect(page)
        if (target := QRectF(*self.pinned) if self.pinned else self.outline) is not None:
            around, ring = to_view.mapRect(target).adjusted(-4, -4, 4, 4), _ASKING if self.pinned else colour
            painter.setOpacity(0.25)
            paint.outline(painter, around.adjusted(-3, -3, 3, 3), 9, ring, 4)
            painter.setOpacity(1)
            paint.outline(painter, around, 6, ring, 2)
        if self.pointer is not None:
            self._paint_pointer(painter, to_view.map(self.pointer), colour, page)
        painter.restore()
        if self.deed and not self.pinned:
            self._paint_caption(painter, self.deed, page)

    def _paint_pointer(self, painter: QPainter, tip: QPointF, colour: QColor, page: QRectF) -> None:
        painter.setPen(QPen(_WHITE, 1.5, j=Qt.PenJoinStyle.RoundJoin))
        painter.setBrush(colour)
        painter.drawPolygon(QPolygonF([tip + corner for corner in _ARROW]))
        if page.width() < _SMALL:
            return
        font = theme.font(11, 600)
        tag = QRectF(tip.x() + 11, tip.y() + 14, min(paint.width_of(self._agent, font), 110) + 14, 19)
        tag.moveRight(min(tag.right(), page.right() - 2))
        paint.fill(painter, tag, 9.5, colour)
        paint.line(painter, tag.adjusted(7, 0, -6, 0), self._agent, font, _WHITE)

    def _paint_caption(self, painter: QPainter, deed: Deed, page: QRectF) -> None:
        room, verdict = QRectF(self._view.rect()), VERDICTS[deed.verdict]
        small = room.width() < _SMALL
        font, bold, height = theme.font(12 if small else 13, 500), theme.font(12, 600), 26 if small else 32
        word = "" if small else verdict.word
        tail = paint.width_of(word, bold) + 10 if word else 0
        pill = QRectF(0, 0, min(paint.width_of(deed.caption, font) + tail + 48, room.width() - 16), height)
        # Below the page where there is room, so that it hides nothing.
        pill.moveCenter(QPointF(room.center().x(), min(page.bottom() + 12, room.bottom() - 10 - height) + height / 2))
        ink = QColor(theme.LOOKS["dark"][verdict.tone])
        paint.fill(painter, pill, height / 2, _PILL)
        paint.outline(painter, pill, height / 2, QColor(255, 255, 255, 36))
        icons.draw(painter, verdict.icon, ink, paint.square(pill.left() + 11, pill.center().y(), 16))
        paint.line(painter, pill.adjusted(33, 0, -14 - tail, 0), deed.caption, font, _WHITE)
        paint.line(painter, pill.adjusted(0, 0, -14, 0), word, bold, ink, Qt.AlignmentFlag.AlignRight)
