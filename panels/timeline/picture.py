"""One of a step's two pictures, with its target marked."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QAbstractButton, QSizePolicy

from horizon._person import Aim
from horizon.backends.contract import Size
from horizon.backends.tasks import Tasks
from horizon.panels.kit import icons, paint, theme

TITLE_HEIGHT = 24
USUAL_VIEWPORT = Size(1280, 800)
_THREAD = ThreadPoolExecutor(1, "step-pictures")
# A picture is written a moment after its step, and that of a page which was loading, once it has loaded.
_COMING_SECONDS, _RETRY_SECONDS, _LOADING_SECONDS = 3, 0.1, 30
_NOT_KEPT = (
    "There is no picture. Quick steps get only a few a second, a dialog or the policy can prevent one, "
    "and old ones are deleted."
)


class Subject(NamedTuple):
    file: Path | None
    why_none: str = ""
    viewport: Size = USUAL_VIEWPORT
    aim: Aim | None = None
    tone: str = "accent"
    ended: float = 0


def _read(file: Path, room: QSize) -> QImage:
    whole, how = QImage(str(file)), Qt.AspectRatioMode.KeepAspectRatio
    return whole if whole.isNull() else whole.scaled(room, how, Qt.TransformationMode.SmoothTransformation)


class StepPicture(QAbstractButton):
    def __init__(self, title: str, tasks: Tasks, enlarge: Callable[[StepPicture], None]) -> None:
        super().__init__()
        self.title, self._tasks = title, tasks
        self.subject, self.image, self.words = Subject(None), QImage(), ""
        self.is_enlarged = False
        self._loading: asyncio.Task[None] | None = None
        self.setAccessibleName(f"{title} picture")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.clicked.connect(lambda: enlarge(self))

    def sizeHint(self) -> QSize:
        return QSize(1, 1)

    def show_subject(self, subject: Subject) -> None:
        earlier, self.subject = self.subject, subject
        if subject.file is None or subject.file != earlier.file:  # Not for a moment is it another step's picture.
            self.image, self.words = QImage(), "" if subject.file else subject.why_none
            self._load()
        self.setAccessibleDescription(self.words)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._load()

    def showEvent(self, event: QShowEvent) -> None:
        if self.image.isNull():
            self._load()

    def _load(self) -> None:
        if self._loading:
            self._loading.cancel()
        if self.subject.file:
            self._loading = self._tasks.spawn(self._keep_reading(self.subject.file), "read a step's picture")

    async def _keep_reading(self, file: Path) -> None:
        while True:
            room = (self.frame().size() * self.devicePixelRatioF()).toSize().expandedTo(QSize(1, 1))
            self.image = await asyncio.get_running_loop().run_in_executor(_THREAD, _read, file, room)
            age = time.time() - self.subject.ended
            self.words = _NOT_KEPT * (self.image.isNull() and age > _COMING_SECONDS)
            self.setAccessibleDescription(self.words)
            self.update()
            if not self.image.isNull() or age > _LOADING_SECONDS or not self.isVisible():
                return
            await asyncio.sleep(_RETRY_SECONDS)

    def frame(self) -> QRectF:
        """Where the page is drawn. It is never larger than it was."""
        room, page = QSizeF(self.width(), max(self.height() - TITLE_HEIGHT, 1)), QSizeF(*self.subject.viewport)
        size = page.scaled(room.boundedTo(page), Qt.AspectRatioMode.KeepAspectRatio)
        return QRectF(QPointF(round((room.width() - size.width()) / 2), TITLE_HEIGHT), size)

    def target(self) -> QRectF | None:
        aim, frame = self.subject.aim, self.frame()
        if aim is None or self.image.isNull():
            return None
        scale = frame.width() / self.subject.viewport.width
        x, y, width, height = aim.box or (aim.x - 10, aim.y - 10, 20, 20)
        return QRectF(x * scale, y * scale, width * scale, height * scale).translated(frame.topLeft())

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, shape = self.frame(), QPainterPath()
        shape.addRoundedRect(frame, 8, 8)
        with paint.painter_on(self) as painter:
            title = QRectF(frame.left() + 2, 0, frame.width() - 4, TITLE_HEIGHT - 4)
            paint.line(painter, title, self.title, theme.font(12, 600), "muted")
            corner = paint.square(title.right() - 14, title.center().y(), 14)
            icons.draw(painter, "restore" if self.is_enlarged else "maximise", "muted", corner)
            paint.fill(painter, frame, 8, "stage")
            painter.setClipPath(shape)
            if self.image.isNull():
                painter.setFont(theme.font(12))
                painter.setPen(theme.colour("muted"))
                how = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(frame.adjusted(20, 4, -20, -4), how, self.words)
            else:
                self._paint_page(painter, frame)
            painter.setClipping(False)
            paint.outline(painter, frame, 8, "accent" if self.hasFocus() else "line", 1.5 if self.hasFocus() else 1)

    def _paint_page(self, painter: QPainter, frame: QRectF) -> None:
        # A page that was resized between two steps keeps its proportions.
        size = QSizeF(self.image.size()).scaled(frame.size(), Qt.AspectRatioMode.KeepAspectRatio)
        painter.drawImage(QRectF(frame.topLeft(), size), self.image)
        if (target := self.target()) is not None:
            paint.ring(painter, target.adjusted(-4, -4, 4, 4), theme.on_page(self.subject.tone))
