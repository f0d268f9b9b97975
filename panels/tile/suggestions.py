"""The list of known addresses that opens below the address bar."""

from __future__ import annotations

import math

from PySide6.QtCore import QPoint, QRect, QStringListModel, Qt, Signal
from PySide6.QtWidgets import QCompleter, QLineEdit, QListView, QStyledItemDelegate

from horizon.panels.kit import paint, theme

_MOST_ROWS = 8
_WIDEST, _EDGE = 900, 8
_AROUND_TEXT = 48


class Suggestions(QCompleter):
    """Qt would make the list as narrow as its field, and cut its last row."""

    clicked = Signal()

    def __init__(self, field: QLineEdit) -> None:
        super().__init__(field)
        self._field, self._known = field, QStringListModel(self)
        self.list = QListView(uniformItemSizes=True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.list.setObjectName("suggestions")
        self.list.setAccessibleName("Suggestions")
        self.list.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setModel(self._known)
        self.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self.setWidget(field)
        self.setPopup(self.list)
        self.list.setItemDelegate(QStyledItemDelegate(self.list))  # The completer's own ignores the theme.
        self.list.clicked.connect(self.clicked)
        self.highlighted.connect(field.setText)
        field.textEdited.connect(self._offer)
        field.returnPressed.connect(self.list.hide)

    def know(self, addresses: list[str]) -> None:
        self._known.setStringList(addresses)

    def _offer(self, typed: str) -> None:
        self.setCompletionPrefix(typed)
        found, window = self.completionModel(), self._field.window()
        if not (rows := min(found.rowCount(), _MOST_ROWS) if typed else 0):
            return self.list.hide()
        longest = max((found.index(row, 0).data()[:_WIDEST] for row in range(found.rowCount())), key=len)
        wanted = math.ceil(paint.width_of(longest, theme.font())) + _AROUND_TEXT
        width = max(self._field.width(), min(wanted, _WIDEST, window.width() - 2 * _EDGE))
        past_the_window = self._field.mapTo(window, QPoint(width + _EDGE, 0)).x() - window.width()
        self.list.ensurePolished()
        self.list.setFixedHeight(rows * self.list.sizeHintForRow(0) + 2 * self.list.frameWidth())
        return self.complete(QRect(-max(0, past_the_window), 0, width, self._field.height() + 4))
