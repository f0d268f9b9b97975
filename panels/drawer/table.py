"""The drawer's table of requests. It paints only the visible rows, so a long capture is as fast as a short one."""

from __future__ import annotations

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QRectF, Qt
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from horizon._person import size_in_words
from horizon.capture.exchanges import Exchange
from horizon.panels.kit import paint, theme
from horizon.panels.kit.widgets import Table
from horizon.panels.kit.wording import duration

Index = QModelIndex | QPersistentModelIndex
_COLUMNS = {"Status": 66, "Method": 64, "Address": 0, "Type": 80, "Size": 72, "Time": 72}
_ADDRESS, _FIRST_NUMBER = 2, 4
_HIDDEN_WHEN_NARROW = (1, 3, 4)
_NARROW = 620
_ROW = 24
_TOP = QModelIndex()


def _status(row: Exchange) -> str:
    return "Failed" if row.state == "failed" else str(row.status or "…")


def cells(row: Exchange) -> tuple[str, ...]:
    size = size_in_words(row.size) if row.size else ""
    return (
        _status(row),
        row.method,
        row.url[:400].split("://", 1)[-1],
        "mocked" if row.mocked else row.type,
        size,
        duration(row.millis) or row.state,
    )


def matching(rows: list[Exchange], words: list[str]) -> list[Exchange]:
    """Each word must be in the row, and each that follows a minus must not."""
    if not words:
        return rows
    wanted = [(word[1:], False) if word.startswith("-") else (word, True) for word in words if word != "-"]
    texts = (f"{_status(row)} {row.method} {row.url} {row.type}".lower() for row in rows)
    return [
        row for row, text in zip(rows, texts, strict=True) if all((word in text) == is_in for word, is_in in wanted)
    ]


def _side(column: int) -> Qt.AlignmentFlag:
    return Qt.AlignmentFlag.AlignRight if column >= _FIRST_NUMBER else Qt.AlignmentFlag.AlignLeft


class Rows(QAbstractTableModel):
    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Exchange] = []

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _TOP) -> int:
        return len(_COLUMNS)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return cells(self.rows[index.row()])[index.column()] if role == Qt.ItemDataRole.DisplayRole else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if orientation == Qt.Orientation.Horizontal and role == Qt.ItemDataRole.DisplayRole:
            return list(_COLUMNS)[section]
        return _side(section) | Qt.AlignmentFlag.AlignVCenter if role == Qt.ItemDataRole.TextAlignmentRole else None

    def show_rows(self, rows: list[Exchange], extends: bool) -> None:
        if not extends:
            self.beginResetModel()
            self.rows = rows
            self.endResetModel()
        elif len(rows) > len(self.rows):
            self.beginInsertRows(_TOP, len(self.rows), len(rows) - 1)
            self.rows = rows
            self.endInsertRows()


class RequestTable(Table):
    def __init__(self) -> None:
        self.rows = Rows()
        super().__init__("Requests", self.rows, _ROW)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        heading = self.horizontalHeader()
        heading.setHighlightSections(False)
        heading.setSectionsClickable(False)
        heading.setFont(theme.font(11, 500))
        for column, width in enumerate(_COLUMNS.values()):
            heading.resizeSection(column, width)
        heading.setSectionResizeMode(_ADDRESS, QHeaderView.ResizeMode.Stretch)

    @property
    def chosen(self) -> Exchange | None:
        ranges = self.selectionModel().selection()
        return None if ranges.isEmpty() else self.rows.rows[ranges.first().top()]

    def show_rows(self, rows: list[Exchange], extends: bool) -> None:
        """It keeps to the newest row, unless the person has scrolled away from that or chosen one."""
        bar, chosen = self.verticalScrollBar(), self.chosen
        follows = bar.value() == bar.maximum() and chosen is None
        self.rows.show_rows(rows, extends)
        if follows:
            self.scrollToBottom()
        elif chosen and not extends and chosen in rows:
            self.selectRow(rows.index(chosen))
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        for column in _HIDDEN_WHEN_NARROW:
            self.setColumnHidden(column, self.width() < _NARROW)
        super().resizeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        # Qt's own painting calls the model hundreds of times, and each call waits while a thread reads the capture.
        font, chosen, first = theme.font(12), self.chosen, max(self.rowAt(0), 0)
        spans = [(self.columnViewportPosition(column), self.columnWidth(column)) for column in range(len(_COLUMNS))]
        with paint.painter_on(self.viewport()) as painter:
            for number, row in enumerate(self.rows.rows[first : first + self.height() // _ROW + 1], first):
                place = QRectF(0, self.rowViewportPosition(number), self.viewport().width(), _ROW)
                if row is chosen or number % 2:
                    paint.fill(painter, place, 5, "accent_soft" if row is chosen else "stage")
                bad = row.state == "failed" or (row.status or 0) >= 400
                for column, (words, (left, width)) in enumerate(zip(cells(row), spans, strict=True)):
                    tone = "text" if column == _ADDRESS else "muted"
                    if bad and column in (0, _ADDRESS):
                        tone = "bad"
                    cut = Qt.TextElideMode.ElideMiddle if column == _ADDRESS else Qt.TextElideMode.ElideRight
                    cell = QRectF(left + 6, place.top(), width - 12, _ROW)
                    paint.line(painter, cell, words if width else "", font, tone, _side(column), cut)
