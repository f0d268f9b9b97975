"""The question that prunes History. It says beforehand what would go."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from PySide6.QtCore import QRegularExpression
from PySide6.QtGui import QRegularExpressionValidator
from PySide6.QtWidgets import QWidget

from horizon._person import DEFAULT_DAYS, HistoryRow, size_in_words
from horizon.panels.kit.choices import Checkbox
from horizon.panels.kit.sheet import PADDING, Sheet
from horizon.panels.kit.widgets import STRETCH, Button, Label, LineLabel, column, field, row
from horizon.panels.kit.wording import counted

WHAT_GOES = "Pictures, videos, captures, downloads and reports are deleted. The audit's entries stay."


def sessions_in(rows: Sequence[HistoryRow]) -> str:
    return counted(sum(len(one.sessions) for one in rows), "session")


def room_of(rows: Sequence[HistoryRow]) -> str:
    return size_in_words(sum(one.size for one in rows))


class PruneSheet(Sheet):
    def __init__(self, host: QWidget, rows: Sequence[HistoryRow], delete: Callable[[list[HistoryRow]], object]) -> None:
        days, everything = field("Days", longest=4), Checkbox("All, whatever their age")
        forecast, agreeing = Label(weight=600), Button("Delete", "", lambda: self._agree(), "danger")
        age = row(LineLabel("Older than"), days, LineLabel("days"), STRETCH, spacing=8)
        buttons = row(STRETCH, Button("Cancel", "", lambda: self.cancel(), "plain"), agreeing, spacing=8)
        title, words = Label("Prune the history", pixels=15, weight=600), Label(WHAT_GOES, "muted")
        content = column(title, words, age, everything, forecast, 2, buttons, spacing=10, margins=PADDING)
        super().__init__(host, "Prune the history", content, 420)
        self._rows, self._delete, self._due = rows, delete, list[HistoryRow]()
        self._days, self._everything, self._forecast, self._agreeing = days, everything, forecast, agreeing
        days.setFixedWidth(64)
        days.setValidator(QRegularExpressionValidator(QRegularExpression("[1-9][0-9]*"), days))
        days.setText(str(DEFAULT_DAYS))
        days.selectAll()
        days.textChanged.connect(self._foretell)
        everything.toggled.connect(self._foretell)
        self._foretell()
        self.open(days)

    def _foretell(self) -> None:
        days = "0" if self._everything.isChecked() else self._days.text()
        self._due = [one for one in self._rows if one.can_be_pruned(int(days))] if days else []
        if self._due:
            words = f"This deletes {sessions_in(self._due)}, and frees {room_of(self._due)}."
        else:
            words = "No closed session is that old." if days else "Give a number of days."
        self._forecast.setText(words + " Open panels are spared." * any(one.is_open for one in self._rows))
        self._days.setEnabled(not self._everything.isChecked())
        self._agreeing.setEnabled(bool(self._due))

    def _agree(self) -> None:
        self.dismiss()
        self._delete(self._due)
