"""The command palette: every command, workspace and panel, by typing."""

from __future__ import annotations

from collections.abc import Callable

from PySide6.QtCore import QEvent, QModelIndex, QObject, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QListWidget, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from horizon.panels.kit import icons, paint, theme
from horizon.panels.kit.menus import Command, spelled
from horizon.panels.kit.sheet import Sheet
from horizon.panels.kit.widgets import Glyph, LineLabel, column, field, row, styled
from horizon.panels.kit.wording import has_every_word

_ROW, _MOST_ROWS = 34, 10
_MOVES = (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown)


def matching(commands: list[Command], typed: str) -> list[Command]:
    """The commands that hold every typed word. First come those that begin so, last those with other words for it."""
    start = " ".join(typed.casefold().split())
    found = [one for one in commands if one.enabled and has_every_word(f"{one.words} {one.also}", typed)]
    return sorted(
        found, key=lambda one: (not one.words.casefold().startswith(start), not has_every_word(one.words, typed))
    )


class _Painter(QStyledItemDelegate):
    def __init__(self, palette: CommandPalette) -> None:
        super().__init__(palette)
        self._palette = palette

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, _ROW)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        command, place = self._palette.found[index.row()], QRectF(option.rect)
        chosen = option.state & QStyle.StateFlag.State_Selected
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if chosen or option.state & QStyle.StateFlag.State_MouseOver:
            paint.fill(painter, place, 7, "accent_soft" if chosen else "field")
        place.adjust(10, 0, -10, 0)
        ink = "accent" if chosen else "muted"
        icons.draw(painter, command.icon, ink, paint.square(place.left(), place.center().y(), 16))
        keys = paint.line(painter, place, spelled(command.keys), theme.font(12), "muted", Qt.AlignmentFlag.AlignRight)
        paint.line(painter, place.adjusted(26, 0, -keys - 10, 0), command.words, theme.font(), "text")


class CommandPalette(Sheet):
    def __init__(self, window: QWidget, commands: list[Command], open_address: Callable[[str], object]) -> None:
        query, results = field("Command", "Type a command, a panel or an address"), QListWidget()
        none = LineLabel("Nothing matches.", "muted")
        asking = row(Glyph("search", 18), query, spacing=2, margins=(15, 8, 8, 8))
        answers = styled("strip", column(results, none, margins=(6, 6, 6, 6)))
        super().__init__(window, "Command palette", column(asking, answers, spacing=0), 560)
        self.from_top = 72
        self.found: list[Command] = []
        self._results, self._none = results, none
        self._commands, self._open_address = commands, open_address
        none.setFixedHeight(_ROW)
        none.setContentsMargins(10, 0, 0, 0)
        query.setObjectName("query")
        query.installEventFilter(self)
        query.textChanged.connect(self._search)
        query.returnPressed.connect(self._run)
        results.setMouseTracking(True)
        results.setAccessibleName("Commands")
        results.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        results.setItemDelegate(_Painter(self))
        results.clicked.connect(self._run)
        self._search("")
        self.open(query)

    def _search(self, typed: str) -> None:
        self._results.clear()
        self.found = matching(self._commands, typed)
        address = typed.strip()
        if " " not in address and (address == "localhost" or {".", ":"} & set(address)):
            self.found.append(Command(f"Open {address} in a new panel", "globe", lambda: self._open_address(address)))
        self._results.addItems([command.words for command in self.found])
        self._results.setCurrentRow(0)
        self._results.setFixedHeight(_ROW * min(len(self.found), _MOST_ROWS))
        self._results.setVisible(bool(self.found))
        self._none.setVisible(not self.found)

    def _run(self) -> None:
        if self.found:
            self.dismiss()
            self.found[self._results.currentRow()].run()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _MOVES:
            self._results.keyPressEvent(event)
            return True
        return super().eventFilter(watched, event)
