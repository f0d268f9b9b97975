"""The sidebar: the list of workspaces, with the current one's panels below it."""

from __future__ import annotations

from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPoint, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QPainter
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from horizon._person import PanelState, WorkspaceState
from horizon.panels.kit import icons, paint, theme
from horizon.panels.kit.widgets import ON_ATTENTION, STRETCH, Button, Glyph, LineLabel, column, row, tip
from horizon.panels.tile.address_bar import name_of
from horizon.panels.tile.banner import need_of

WIDTH = 204


def title_of(workspace: WorkspaceState) -> str:
    return workspace.title or ("Default" if workspace.key == "name:default" else workspace.name)


def needs_person(panel: PanelState) -> bool:
    return need_of(panel) is not None


class Row(NamedTuple):
    workspace: WorkspaceState
    panel: PanelState | None
    words: str
    icon: str
    tone: str
    current: bool
    panels: int
    waiting: int


def _icon_and_tone(panel: PanelState) -> tuple[str, str]:
    if needs_person(panel):
        return "hand", "attention"
    if not panel.visible:
        return "hide", "muted"
    owner = panel.control.owner
    return ("agent", theme.agent_tone(owner.name)) if owner else ("globe", "muted")


def _rows(workspace: WorkspaceState, current: bool, panels: list[PanelState], chosen: PanelState | None) -> list[Row]:
    icon = "folder" if workspace.key.startswith("project:") else "grid"
    waiting = sum(map(needs_person, workspace.panels.values()))
    tone = "accent" if current else "muted"
    rows = [Row(workspace, None, title_of(workspace), icon, tone, current, len(workspace.panels), waiting)]
    for panel in panels if current else ():
        rows.append(Row(workspace, panel, name_of(panel), *_icon_and_tone(panel), panel is chosen, 0, 0))
    return rows


class _Painter(QStyledItemDelegate):
    def __init__(self, workspace_list: WorkspaceList) -> None:
        super().__init__(workspace_list)
        self._list = workspace_list

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, 28 if self._list.rows[index.row()].panel else 34)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        one, place = self._list.rows[index.row()], QRectF(option.rect).adjusted(0, 1, 0, -1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if one.current and not one.panel:
            paint.fill(painter, place, 8, "card")
        elif option.state & QStyle.StateFlag.State_MouseOver:
            paint.fill(painter, place, 8, theme.colour("text", 0.06))
        if option.state & QStyle.StateFlag.State_HasFocus:
            paint.outline(painter, place, 8, "accent", 1.5)
        place.adjust(24 if one.panel else 9, 0, -8, 0)
        side, middle = 14 if one.panel else 16, place.center().y()
        icons.draw(painter, one.icon, one.tone, paint.square(place.left(), middle, side))
        font = theme.font(12 if one.panel else 13, 500 if one.current or not one.panel else 400)
        ink = "muted" if one.panel and not one.current else "text"
        paint.line(painter, place.adjusted(side + 8, 0, -24 * bool(one.panels), 0), one.words, font, ink)
        badge, centre = paint.square(place.right() - 18, middle, 18), Qt.AlignmentFlag.AlignHCenter
        if one.waiting:
            paint.fill(painter, badge, 9, "attention_solid")
            paint.line(painter, badge, str(one.waiting), theme.font(11, 700), ON_ATTENTION, centre)
        elif one.panels:
            paint.line(painter, badge, str(one.panels), theme.font(12), "muted", centre)


class WorkspaceList(QListWidget):
    picked = Signal(object)
    menu_asked = Signal(object, QPoint)

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[Row] = []
        self.setAccessibleName("Workspaces")
        self.setItemDelegate(_Painter(self))
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMouseTracking(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._ask_menu)
        self.clicked.connect(lambda index: self.picked.emit(self.rows[index.row()]))

    def show_rows(self, rows: list[Row]) -> None:
        if rows == self.rows:
            return
        focused = self.rows[self.currentRow()][:2] if self.currentRow() >= 0 else None
        self.clear()
        self.rows = rows
        for one in rows:
            state = ", needs you" * bool(one.waiting) + ", hidden" * bool(one.panel and not one.panel.visible)
            item = QListWidgetItem(one.words + state, self)
            item.setToolTip(tip(one.words + state if one.panel else one.workspace.key.partition(":")[2]))
            if one[:2] == focused:
                self.setCurrentItem(item)

    def _ask_menu(self, at: QPoint) -> None:
        if (index := self.indexAt(at)).isValid():
            self.menu_asked.emit(self.rows[index.row()], self.mapToGlobal(at))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.currentRow() >= 0:
            self.picked.emit(self.rows[self.currentRow()])
        else:
            super().keyPressEvent(event)


class Sidebar(QFrame):
    def __init__(self, add: Button, history: Button, connect: Button, look: Button) -> None:
        super().__init__()
        self.setObjectName("sidebar")
        self.workspace_list = WorkspaceList()
        self._none = LineLabel("None yet", "muted", 12)
        brand = row(
            Glyph(icons.LOGO, 24),
            LineLabel("Horizon", pixels=15, weight=600),
            STRETCH,
            spacing=9,
            margins=(7, 6, 0, 12),
        )
        heading = row(LineLabel("Workspaces", "muted", 12, 500), STRETCH, add, margins=(9, 0, 2, 0))
        none, foot = row(self._none, margins=(9, 0, 0, 0)), row(connect, STRETCH, look, spacing=0)
        self.setLayout(
            column(
                brand, heading, none, self.workspace_list, row(history, STRETCH), foot, spacing=2, margins=(8, 8, 8, 10)
            )
        )
        self.setFixedWidth(WIDTH)
        self.setFocusProxy(self.workspace_list)

    def show_workspaces(
        self,
        workspaces: list[WorkspaceState],
        current: WorkspaceState | None,
        panels: list[PanelState],
        chosen: PanelState | None,
    ) -> None:
        self._none.setVisible(not workspaces)
        self.workspace_list.show_rows(
            [one for each in workspaces for one in _rows(each, each is current, panels, chosen)]
        )
