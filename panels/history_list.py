"""The list in History: sessions under their days. Only the rows in view are drawn, and only their pictures are read."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Coroutine
from datetime import datetime
from pathlib import Path
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QStyledItemDelegate, QStyleOptionViewItem, QTableView, QWidget

from horizon._person import Day, Found, HistoryRow, size_in_words
from horizon.backends.bounded_dict import BoundedDict
from horizon.panels.kit import icons, paint, theme
from horizon.panels.kit.widgets import Table
from horizon.panels.kit.wording import dotted

Index = QModelIndex | QPersistentModelIndex
Spawn = Callable[[Coroutine[Any, Any, None]], asyncio.Task[None]]
_ROW, _DAY = 74, 34
_PICTURE = QSize(96, 60)
_SIZE_WIDTH = 76
_MOST_PICTURES = 200
_TONES = {"failed": "bad", "no_effect": "attention", "running": "accent"}
_TOP = QModelIndex()
_RIGHT = Qt.AlignmentFlag.AlignRight


def _when(row: HistoryRow) -> str:
    minutes, seconds = divmod(round(row.ended - row.began), 60)
    length = (
        f"{minutes // 60} h {minutes % 60} min" if minutes >= 60 else f"{minutes} min" if minutes else f"{seconds} s"
    )
    return f"{datetime.fromtimestamp(row.began):%H:%M} · {length}"


def _where(row: HistoryRow) -> str:
    return dotted(row.site, row.workspace, row.who)


class _Lines(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Day | Found] = []

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.lines)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        if isinstance(line := self.lines[index.row()], Day):
            return dotted(line.name, size_in_words(line.size))
        row = line.row
        return dotted(row.title, line.page, _where(row), _when(row), row.outcome, size_in_words(row.size))


class _Thumbnails:
    def __init__(self, view: QWidget, spawn: Spawn) -> None:
        self._view, self._spawn = view, spawn
        self._images = BoundedDict[Path, QImage](_MOST_PICTURES)
        self._wanted = BoundedDict[Path, None](_MOST_PICTURES // 4)
        self._reading: asyncio.Task[None] | None = None

    def of(self, file: Path) -> QImage | None:
        """The view is drawn again once a missing one has been read."""
        if file not in self._images:
            self._wanted[file] = None
            if self._reading is None or self._reading.done():
                self._reading = self._spawn(self._read_wanted())
        return self._images.get(file)

    async def _read_wanted(self) -> None:
        def read(file: Path, ratio: float) -> QImage:
            image, how = QImage(str(file)), Qt.AspectRatioMode.KeepAspectRatioByExpanding
            if not image.isNull():
                image = image.scaled(_PICTURE * ratio, how, Qt.TransformationMode.SmoothTransformation)
                image.setDevicePixelRatio(ratio)
            return image

        while self._wanted:
            file, _ = self._wanted.popitem()
            if file not in self._images:
                self._images[file] = await asyncio.to_thread(read, file, self._view.devicePixelRatioF())
                self._view.update()


class _Painter(QStyledItemDelegate):
    def __init__(self, view: HistoryList, spawn: Spawn) -> None:
        super().__init__(view)
        self._view, self._thumbnails = view, _Thumbnails(view.viewport(), spawn)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        line, place = self._view.lines[index.row()], QRectF(option.rect)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if isinstance(line, Day):
            place.adjust(8, 10, -10, 0)
            paint.line(painter, place, line.name, theme.font(12, 600), "text")
            paint.line(painter, place, size_in_words(line.size), theme.font(12, 600), "muted", _RIGHT)
            return
        buttons = self._view.buttons if line is self._view.chosen else None
        if buttons:
            paint.fill(painter, place, 9, "accent_soft")
        self._picture(painter, QRectF(place.left() + 8, place.top() + 7, *_PICTURE.toTuple()), line.row)
        paint.line(painter, place.adjusted(0, 0, -10, 0), size_in_words(line.row.size), theme.font(12), "muted", _RIGHT)
        taken = _SIZE_WIDTH + (buttons.width() + 8 if buttons else 0)
        self._words(painter, place.adjusted(_PICTURE.width() + 20, 9, -taken, 0), line)

    def _picture(self, painter: QPainter, place: QRectF, row: HistoryRow) -> None:
        paint.fill(painter, place, 7, "field")
        if row.picture and (image := self._thumbnails.of(row.picture)):
            shape = QPainterPath()
            shape.addRoundedRect(place, 7, 7)
            painter.save()
            painter.setClipPath(shape, Qt.ClipOperation.IntersectClip)
            painter.drawImage(place.topLeft(), image)
            painter.restore()
        else:
            icons.draw(painter, "globe", "faint", paint.square(place.center().x() - 11, place.center().y(), 22))
        paint.outline(painter, place, 7, "line")

    def _words(self, painter: QPainter, place: QRectF, found: Found) -> None:
        row, small = found.row, theme.font(12)
        first, second, third = (QRectF(place.left(), place.top() + down, place.width(), 18) for down in (0, 19, 38))
        for icon, line, tone in (
            ("flow" * bool(row.rows), first, "muted"),
            ("search" * bool(found.page), second, "accent"),
        ):
            if icon:
                icons.draw(painter, icon, tone, paint.square(line.left(), line.center().y(), 14))
                line.adjust(19, 0, 0, 0)
        paint.line(painter, first, row.title, theme.font(weight=600), "text")
        if found.page:  # An address is often told apart by its end.
            paint.line(painter, second, found.page, small, "accent", cut=Qt.TextElideMode.ElideMiddle)
        else:
            paint.line(painter, second, _where(row), small, "muted")
        third.adjust(paint.line(painter, third, f"{_when(row)} ·", small, "muted") + 2, 0, 0, 0)
        for count in row.counts:
            words = count.words + "," * (count is not row.counts[-1])
            third.adjust(paint.line(painter, third, words, small, _TONES.get(count.verdict, "muted")) + 2, 0, 0, 0)


class HistoryList(Table):
    """The chosen row follows the pointer and the arrow keys, and has the buttons."""

    def __init__(self, buttons_for: Callable[[HistoryRow], QWidget], spawn: Spawn) -> None:
        self.chosen: Found | None = None
        self.buttons: QWidget | None = None
        self._model, self._number = _Lines(), -1
        super().__init__("Sessions", self._model, _ROW)
        self._model.setParent(self)
        self._buttons_for = buttons_for
        self.setItemDelegate(_Painter(self, spawn))
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setMouseTracking(True)
        self.setAutoScroll(False)
        # Otherwise the window and the sheet's shadow would be drawn again beneath it at every scroll.
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def lines(self) -> list[Day | Found]:
        return self._model.lines

    def show_lines(self, lines: list[Day | Found], afresh: bool) -> None:
        """Unless `afresh`, the choice and the scroll position stay."""
        key, scrolled = self.chosen and self.chosen.row.key, self.verticalScrollBar().value()
        number = self._number
        for index, line in enumerate(self.lines):  # A table keeps its rows' heights through a reset.
            if isinstance(line, Day):
                self.setRowHeight(index, _ROW)
        self._model.beginResetModel()
        self._model.lines = lines
        self._model.endResetModel()
        for index, line in enumerate(lines):
            if isinstance(line, Day):
                self.setRowHeight(index, _DAY)
            elif line.row.key == key:
                number = index
        self.updateGeometries()
        self.verticalScrollBar().setValue(0 if afresh else scrolled)
        self._choose(self._nearest(0 if afresh else number, 1))

    def _nearest(self, number: int, way: int) -> int:
        """The number of a session's line. The list begins with a day, and never has two in a row."""
        if not self.lines:
            return -1
        number = max(1, min(number, len(self.lines) - 1))
        return number + way * isinstance(self.lines[number], Day)

    def step(self, by: int) -> None:
        self._choose(number := self._nearest(self._number + by, 1 if by > 0 else -1))
        for shown in (number - 1, number) if number > 0 else ():  # With its day, if that is just above.
            self.scrollTo(self._model.index(shown))

    def _choose(self, number: int) -> None:
        line, was = self.lines[number] if number >= 0 else None, self.chosen
        self._number, self.chosen = number, line if isinstance(line, Found) else None
        self.setCurrentIndex(self._model.index(number))
        if (self.chosen and self.chosen.row.sessions) != (was and was.row.sessions):
            if self.buttons:
                self.buttons.hide()
                self.buttons.deleteLater()
            self.buttons = self._buttons_for(self.chosen.row) if self.chosen else None
            if self.buttons:
                self.buttons.setParent(self.viewport())
                self.buttons.adjustSize()
                self.buttons.show()
        self._place_buttons()
        self.viewport().update()

    def _place_buttons(self) -> None:
        if buttons := self.buttons:
            top = self.rowViewportPosition(self._number) + (_ROW - buttons.height()) // 2
            buttons.move(self.viewport().width() - _SIZE_WIDTH - buttons.width(), top)

    def paintEvent(self, event: QPaintEvent) -> None:
        with paint.painter_on(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.colour("card"))
        super().paintEvent(event)

    def updateGeometries(self) -> None:
        super().updateGeometries()
        self._place_buttons()

    def _follow(self, event: QMouseEvent) -> None:
        number = self.rowAt(event.position().toPoint().y())
        if number not in (-1, self._number) and isinstance(self.lines[number], Found):
            self._choose(number)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._follow(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._follow(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Qt's own would activate a day, or what lies under a disabled button."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        is_on_buttons = self.buttons and self.buttons.geometry().contains(at)  # One that is disabled passes it on.
        index = self._model.index(self._number)
        if event.button() == Qt.MouseButton.LeftButton and not is_on_buttons and self.visualRect(index).contains(at):
            self.activated.emit(index)
