"""The drawer's console: the same lines that agents can read."""

from __future__ import annotations

from PySide6.QtGui import QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QWidget

from horizon._json import Json
from horizon._person import well_formed
from horizon.panels.kit import theme
from horizon.panels.kit.choices import ChoiceRow
from horizon.panels.kit.timers import timer
from horizon.panels.kit.widgets import STRETCH, Button, code_box, column, field, row, styled
from horizon.panels.tile.tile import Tile

_PACE_MILLIS = 250
_MOST_SHOWN = 1_000
_LOOKS = {"error": ("✕ ", "bad"), "warning": ("! ", "attention"), "info": ("  ", "text"), "debug": ("  ", "muted")}
_LEVELS = {"all": tuple(_LOOKS), "warning": ("warning", "error"), "error": ("error",)}


class ConsolePart(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._tile: Tile | None = None
        self._shown = self._cleared = 0
        """The numbers of the last line that was looked at, and of the last that the person cleared away."""
        self.text, self.filter = code_box("Console lines"), field("Filter the console", "Filter")
        self.text.setMaximumBlockCount(_MOST_SHOWN)
        self.text.setPlaceholderText("Nothing has been logged.")
        self.filter.setProperty("compact", True)
        self.filter.setMaximumWidth(210)
        self.filter.textChanged.connect(self.redraw)
        self._level = ChoiceRow({"all": "All", "warning": "Warnings", "error": "Errors"}, lambda _: self.redraw())
        clear = Button("Clear the console", "trash", self._clear)
        self.tools = styled("", row(STRETCH, self._level, self.filter, 4, clear, spacing=2))
        self.setLayout(column(self.text))
        self.setFocusProxy(self.filter)
        self._due = timer(self, _PACE_MILLIS, self._catch_up, repeats=True)

    def show_tile(self, tile: Tile | None) -> None:
        if tile is not self._tile:
            self._tile, self._cleared = tile, 0
            self._due.start() if tile else self._due.stop()
            self.redraw()

    def _clear(self) -> None:
        self._cleared = self._shown
        self.redraw()

    def redraw(self) -> None:
        self.text.clear()
        self._shown = self._cleared
        self._catch_up()

    def _is_wanted(self, line: Json) -> bool:
        return line["level"] in _LEVELS[self._level.chosen] and self.filter.text().lower() in line["text"].lower()

    def _catch_up(self) -> None:
        if self._tile is None:
            return
        fresh = [line for line in self._tile.panel.console.lines if line["sequence"] > self._shown]
        if not fresh:
            return
        self._shown, bar = fresh[-1]["sequence"], self.text.verticalScrollBar()
        follows, cursor = bar.value() == bar.maximum(), QTextCursor(self.text.document())
        cursor.movePosition(QTextCursor.MoveOperation.End)
        cursor.beginEditBlock()
        for line in filter(self._is_wanted, fresh):
            sign, tone = _LOOKS[line["level"]]
            look = QTextCharFormat()
            look.setForeground(theme.colour(tone))
            words = "Uncaught " * ("uncaught" in line) + well_formed(self._tile.person.redacted(line["text"]))
            cursor.insertText("\n" * (not cursor.atStart()) + sign + words, look)
        cursor.endEditBlock()
        if follows:
            bar.setValue(bar.maximum())
