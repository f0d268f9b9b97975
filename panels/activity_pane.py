"""The activity pane: the current workspace's steps, newest first, and the diff of the selected one."""

from __future__ import annotations

import functools
import time
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPixmap, QSyntaxHighlighter
from PySide6.QtWidgets import QFrame, QSizePolicy, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from horizon._person import MOST_ENTRIES, ActivityEntry, AppState, Verdict
from horizon.backends.bounded_dict import BoundedDict
from horizon.panels.kit import icons, paint, theme
from horizon.panels.kit.timers import timer
from horizon.panels.kit.widgets import STRETCH, Button, Label, LineLabel, Table, code_box, column, field, row, styled
from horizon.panels.kit.wording import dotted, duration, has_every_word
from horizon.panels.tile.address_bar import name_of
from horizon.panels.verdicts import VERDICTS

Index = QModelIndex | QPersistentModelIndex
WIDTH = 288
_ROW = 48
_PACE_MILLIS = 300
_State = QStyle.StateFlag
_LIT = _State.State_Selected | _State.State_MouseOver
_TOP = QModelIndex()
_NONE_YET = "Each step of an agent, and each of yours, appears here with its verdict."


def _clock(entry: ActivityEntry) -> str:
    return time.strftime("%H:%M:%S", time.localtime(entry.at))


def _facts(entry: ActivityEntry) -> str:
    return dotted(entry.panel_id, _clock(entry), duration(entry.millis))


class Entries(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[ActivityEntry] = []
        self.names = BoundedDict[str | None, str](MOST_ENTRIES)
        """The panels' names by id, also for closed panels."""

    def panel_of(self, entry: ActivityEntry) -> str:
        return self.names.get(entry.panel_id) or entry.panel_id or ""

    def words_of(self, entry: ActivityEntry) -> str:
        panel = self.panel_of(entry), entry.panel_id
        return ", ".join(filter(None, (entry.agent or "You", entry.caption, VERDICTS[entry.verdict].word, *panel)))

    def rowCount(self, parent: Index = _TOP) -> int:
        return len(self.entries)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole):
            return self.words_of(self.entries[index.row()])
        return None

    def catch_up(self, newest_first: list[ActivityEntry], afresh: bool) -> None:
        if newest_first == self.entries:
            return None
        if afresh or not self.entries or self.entries[0] not in newest_first:
            self.beginResetModel()
            self.entries = newest_first
            return self.endResetModel()
        if fresh := newest_first.index(self.entries[0]):
            self.beginInsertRows(_TOP, 0, fresh - 1)
            self.entries[:0] = newest_first[:fresh]
            self.endInsertRows()
        if len(self.entries) > MOST_ENTRIES:
            self.beginRemoveRows(_TOP, MOST_ENTRIES, len(self.entries) - 1)
            del self.entries[MOST_ENTRIES:]
            self.endRemoveRows()
        return None


class _Painter(QStyledItemDelegate):
    def __init__(self, model: Entries) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        entry, place, state = self._model.entries[index.row()], option.rect, option.state
        if state & _LIT:
            painter.fillRect(place, theme.colour("window"))  # Over the table's own square highlight.
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            paint.fill(painter, QRectF(place), 8, theme.colour("text", 0.08 if state & _State.State_Selected else 0.04))
            if state & _State.State_HasFocus:
                paint.outline(painter, QRectF(place), 8, "accent")
        ratio = painter.device().devicePixelRatioF()
        picture = _picture(
            entry.agent, entry.caption, entry.verdict, self._model.panel_of(entry), _clock(entry), place.width(), ratio
        )
        painter.drawPixmap(place.topLeft(), picture)


@functools.lru_cache(maxsize=64)
def _picture(
    agent: str | None, caption: str, verdict: Verdict, panel: str, clock: str, width: int, ratio: float
) -> QPixmap:
    """One row, cached: each new step moves every row, and drawing their text again would slow the agent down."""
    picture, (word, icon, tone) = QPixmap(QSize(width, _ROW) * ratio), VERDICTS[verdict]
    picture.setDevicePixelRatio(ratio)
    picture.fill(Qt.GlobalColor.transparent)
    who = theme.agent_tone(agent) if agent else "attention"
    if verdict == "done":
        icon, tone = ("agent", "muted") if agent else ("person", who)
    disc, first, second = QRectF(8, 12, 24, 24), QRectF(42, 6, width - 50, 19), QRectF(42, 23, width - 50, 19)
    with paint.painter_on(picture) as painter:
        paint.fill(painter, disc, 12, theme.colour(tone, 0.14))
        icons.draw(painter, icon, tone, disc.adjusted(5, 5, -5, -5))
        right, small = Qt.AlignmentFlag.AlignRight, theme.font(11)
        paint.line(painter, first, caption, theme.font(weight=500), "text")
        said = paint.line(
            painter,
            second,
            word or clock,
            theme.font(11, 600) if word else small,
            tone if word else "muted",
            right,
        )
        second.adjust(0, 0, -said - 6, 0)
        middle = Qt.TextElideMode.ElideMiddle  # A name may end with the number that tells it from another.
        named = paint.line(painter, second.adjusted(0, 0, -50, 0), agent or "You", theme.font(11, 500), who, cut=middle)
        paint.line(painter, second.adjusted(named + 3, 0, 0, 0), panel and f"in {panel}", small, "muted")
    return picture


class _DiffColours(QSyntaxHighlighter):
    def highlightBlock(self, text: str) -> None:
        if tone := {"+": "good", "-": "bad"}.get(text[:1]):
            self.setFormat(0, self.currentBlock().length(), theme.colour(tone))


class ActivityPane(QFrame):
    def __init__(self, app: AppState) -> None:
        super().__init__()
        self.setObjectName("activity")
        self._app, self._workspace_key = app, ""
        # A table, as a list view would ask the model about every row at each new step.
        self.model = Entries()
        self.list = Table("Activity", self.model, _ROW)
        self.list.setMouseTracking(True)
        self.list.horizontalHeader().hide()
        self.list.horizontalHeader().setStretchLastSection(True)
        self.list.setItemDelegate(_Painter(self.model))
        self.list.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.selectionModel().selectionChanged.connect(self._show_chosen)
        self._none = Label(_NONE_YET, "muted", 12)
        self._none.setContentsMargins(8, 0, 8, 0)
        self._caption, self._remark, self.diff = Label(weight=600), Label(tone="muted", pixels=12), code_box("Diff")
        self.diff.setFixedHeight(190)
        self._colours = _DiffColours(self.diff.document())
        top = row(self._caption, Button("Close the step", "close", self.list.clearSelection))
        self._detail = styled("card", column(top, self._remark, self.diff, spacing=4, margins=(12, 6, 8, 10)))
        self.filter, self._was_filtered = field("Filter the activity", "Filter"), False
        self.filter.setFixedWidth(150)
        self.filter.setToolTip("By agent, panel, words or verdict")
        self.filter.textChanged.connect(self._catch_up)
        heading = row(LineLabel("Activity", pixels=14, weight=600), STRETCH, self.filter, margins=(8, 4, 0, 4))
        self.setLayout(column(heading, self._none, self.list, self._detail, margins=(8, 8, 8, 10)))
        self._detail.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)
        self.setFixedWidth(WIDTH)
        self.setFocusProxy(self.list)
        self._detail.hide()
        # However fast agents work, the list is brought up to date only a few times a second.
        self._due = timer(self, _PACE_MILLIS, self._catch_up)
        app.activity.listeners.append(lambda _: None if self._due.isActive() else self._due.start())

    def show_workspace(self, key: str) -> None:
        if key != self._workspace_key:
            self._workspace_key = key
            self._catch_up()

    def recolour(self) -> None:
        _picture.cache_clear()
        self._colours.rehighlight()

    def _catch_up(self) -> None:
        self.model.names.update((panel.id, name_of(panel)) for panel in self._app.panels)
        typed = self.filter.text().strip()
        own = [one for one in reversed(self._app.activity.entries) if one.workspace_key == self._workspace_key]
        found = [one for one in own if has_every_word(self.model.words_of(one), typed)] if typed else own
        self.model.catch_up(found, afresh=bool(typed) or self._was_filtered)
        self._was_filtered = bool(typed)
        self._none.setText("Nothing matches." if own else _NONE_YET)
        self._none.setVisible(not found)
        self.list.viewport().update()
        self._show_chosen()

    def _show_chosen(self) -> None:
        chosen = self.list.selectionModel().selectedIndexes()
        self._detail.setVisible(bool(chosen))
        if chosen:
            entry = self.model.entries[chosen[0].row()]
            self._caption.setText(entry.caption)
            self._remark.setText(f"{_facts(entry)}\n{entry.remark}".strip())
            self.diff.setVisible(bool(entry.diff))
            if entry.diff != self.diff.toPlainText():
                self.diff.setPlainText(entry.diff)
