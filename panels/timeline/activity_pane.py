"""The activity pane: the steps of the current workspace or of a past session, of which a stretch can be chosen."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QShowEvent
from PySide6.QtWidgets import QFrame, QTableView

from horizon._person import ActivityEntry
from horizon.panels.kit.timers import timer
from horizon.panels.kit.widgets import STRETCH, Button, Label, LineLabel, Table, column, field, row, styled
from horizon.panels.timeline.row_painter import HEIGHT, RowPainter, can_stop, stop_place
from horizon.panels.timeline.rows import Rows, ancestors

WIDTH = 288
_NONE_YET = "Each step of an agent, and each of yours, appears here with its verdict."
_Select = QItemSelectionModel.SelectionFlag


class _List(Table):
    """A table, as a list view would ask the model about every row at each new step."""

    toggled = Signal(object)
    stop_asked = Signal(object)

    def __init__(self, rows: Rows) -> None:
        super().__init__("Activity", rows, HEIGHT)
        self._rows = rows
        self.setMouseTracking(True)
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.setItemDelegate(RowPainter(rows))
        self.setSelectionMode(QTableView.SelectionMode.ContiguousSelection)
        self.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setAutoScroll(False)  # The pane scrolls when the person chooses, and never when steps come in.

    def entry_at(self, index: QModelIndex) -> ActivityEntry | None:
        return self._rows.entries[index.row()] if index.isValid() else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position().toPoint()
        entry = self.entry_at(index := self.indexAt(at))
        if entry and can_stop(entry) and stop_place(self.visualRect(index)).contains(at):
            self.stop_asked.emit(entry)
            return
        super().mousePressEvent(event)
        if entry and entry.fold and not event.modifiers():
            self.toggled.emit(entry)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not event.buttons():  # Rows move under a pressed pointer, which must not stretch the choice.
            super().mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """Its first press has done all."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        entry = self.entry_at(self.currentIndex())
        if entry and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.selectionModel().select(self.currentIndex(), _Select.ClearAndSelect)
            self.toggled.emit(entry)
        elif not event.text().isprintable() or not event.text():  # Qt's search by a letter reads every row.
            super().keyPressEvent(event)


class ActivityPane(QFrame):
    chosen_changed = Signal()
    came_out = Signal()

    def __init__(self, entries: Callable[[], Iterable[ActivityEntry]], leave_session: Callable[[], None]) -> None:
        super().__init__()
        self.setObjectName("activity")
        self.chosen: ActivityEntry | None = None
        self._other_end: ActivityEntry | None = None
        """Of the stretch that ends at `chosen`."""
        self._entries, self._is_moving_rows, self._typed = entries, False, ""
        self.model = Rows()
        self.list = _List(self.model)
        self.list.selectionModel().selectionChanged.connect(self._follow_selection)
        self.list.toggled.connect(self._toggle)
        self._none = Label(_NONE_YET, "muted", 12)
        self._none.setContentsMargins(8, 0, 8, 0)
        self.filter = field("Filter the activity", "Filter")
        self.filter.setFixedWidth(150)
        self.filter.setToolTip("By agent, page, words or verdict")
        self._sifting = timer(self, 0, self._sift)
        self.filter.textChanged.connect(self._sift)
        self._heading = LineLabel("Activity", pixels=14, weight=600)
        self._session_title, self._session_time = LineLabel(weight=600), LineLabel(tone="muted", pixels=12)
        named = column(self._session_title, self._session_time, spacing=2)
        leave = Button("Close the session", "close", leave_session)
        self._session = styled("card", row(named, leave, margins=(12, 8, 8, 8)))
        self._session.hide()
        heading = row(self._heading, STRETCH, self.filter, margins=(8, 4, 0, 4))
        self.setLayout(column(heading, self._session, self._none, self.list, margins=(8, 8, 8, 10)))
        self.setFixedWidth(WIDTH)
        self.setFocusProxy(self.list)

    def begin(self, title: str = "", when: str = "") -> None:
        """Starts on other entries: with a `title`, those of a past session."""
        self.chosen = self._other_end = None
        self._heading.setText("History" if title else "Activity")
        self._session_title.setText(title)
        self._session_time.setText(when)
        self._session.setVisible(bool(title))
        self.filter.clear()
        self.list.scrollToTop()
        self.catch_up()

    def showEvent(self, event: QShowEvent) -> None:
        self.came_out.emit()

    def _sift(self) -> None:
        if self.filter.text().strip() and not self.model.prepare_filter(self._entries()):
            self._sifting.start()
            return
        self._typed = self.filter.text().strip()
        self.catch_up()
        self.chosen_changed.emit()

    def catch_up(self) -> None:
        rows, bar = self.model, self.list.verticalScrollBar()
        # What the person is reading stays where it is. At the top, with nothing chosen, new steps come into view.
        top = self.list.entry_at(self.list.indexAt(QPoint(1, 0))) if bar.value() else None
        offset = bar.value() % HEIGHT
        self._is_moving_rows = True
        rows.show(self._entries(), self._typed)
        self._select()
        if top and top in rows.entries:
            self.list.updateGeometries()
            bar.setValue(rows.entries.index(top) * HEIGHT + offset)
        is_past = self._session.isVisibleTo(self)
        self._none.setText("Nothing matches." if rows.is_filtered else "It has no steps." if is_past else _NONE_YET)
        self._none.setVisible(not rows.entries)
        self.list.viewport().update()

    def _row_of(self, entry: ActivityEntry | None) -> int | None:
        return self.model.entries.index(entry) if entry and entry in self.model.entries else None

    def _select(self) -> None:
        """Has the list show what is chosen, wherever that now stands."""
        selection, here, self._is_moving_rows = self.list.selectionModel(), self._row_of(self.chosen), True
        if here is None:
            selection.clearSelection()
        else:
            there = here if (other := self._row_of(self._other_end)) is None else other
            wanted = QItemSelection(self.model.index(min(here, there)), self.model.index(max(here, there)))
            if selection.selection() != wanted or self.list.currentIndex().row() != here:
                self.list.setCurrentIndex(self.model.index(there))  # From there, Shift stretches the choice.
                selection.select(wanted, _Select.ClearAndSelect)
                selection.setCurrentIndex(self.model.index(here), _Select.NoUpdate)
        self._is_moving_rows = False

    def _follow_selection(self) -> None:
        if self._is_moving_rows:
            return
        if ranges := self.list.selectionModel().selection().toList():
            top, bottom = min(one.top() for one in ranges), max(one.bottom() for one in ranges)
            here = max(top, min(self.list.currentIndex().row(), bottom))
            entries = self.model.entries
            self.chosen, self._other_end = entries[here], entries[bottom if here == top else top]
            self.list.scrollTo(self.model.index(here))
        else:
            self.chosen = self._other_end = None
        self.chosen_changed.emit()

    def choose(self, entry: ActivityEntry | None) -> None:
        """Its runs are unfolded."""
        self.chosen = self._other_end = entry
        if entry and self._row_of(entry) is None:
            self.model.unfolded.update(ancestors(entry))
            self.catch_up()
        self._select()
        self.show_chosen()
        self.chosen_changed.emit()

    def show_chosen(self) -> None:
        if (here := self._row_of(self.chosen)) is not None:
            self.list.updateGeometries()
            self.list.scrollTo(self.model.index(here))

    def _toggle(self, entry: ActivityEntry) -> None:
        if entry.fold:
            self.model.unfolded ^= {entry}
            self.catch_up()

    @property
    def stretch(self) -> list[ActivityEntry]:
        """The chosen rows' steps, also those that are folded."""
        rows, ends = self.model, [self._row_of(one) for one in (self.chosen, self._other_end)]
        if ends[0] is None or ends[1] is None:
            return rows.steps_of(self.chosen) if self.chosen else []
        if rows.is_filtered and ends[0] != ends[1]:  # Unlisted steps lie between them.
            return []
        chosen = rows.entries[min(ends[0], ends[1]) : max(ends[0], ends[1]) + 1]
        # The row of an unfolded run lies above its newest step, so it says nothing of where the stretch begins.
        closed = chosen if len(chosen) == 1 else [one for one in chosen if one not in rows.unfolded]
        return [step for one in closed for step in (rows.steps_of(one) if one.fold else (one,))]
