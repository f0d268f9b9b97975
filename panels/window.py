"""The main window. It keeps none of the app's state: after each change, `refresh` updates every part from it."""

from __future__ import annotations

import functools

from PySide6.QtCore import QPoint, QSize, Qt
from PySide6.QtGui import QCloseEvent, QKeyEvent, QKeySequence, QResizeEvent, QShortcut
from PySide6.QtWidgets import QApplication, QFrame, QSplitter, QStackedLayout, QWidget

from horizon._person import ActivityEntry, PanelState, Person, SavedLayout, WorkspaceState, workspace_key
from horizon.panels import commands, workspaces
from horizon.panels.board import Board
from horizon.panels.command_palette import CommandPalette
from horizon.panels.connect_agent import Welcome, show_connect_dialog
from horizon.panels.drawer.drawer import Drawer
from horizon.panels.folding import Folding, Pane
from horizon.panels.history import HistorySheet
from horizon.panels.kit import icons, theme
from horizon.panels.kit.menus import show_menu
from horizon.panels.kit.sheet import Sheet, question
from horizon.panels.kit.timers import timer
from horizon.panels.kit.widgets import Button, column, row, styled
from horizon.panels.kit.wording import counted
from horizon.panels.notifications import notify
from horizon.panels.panel_opener import PanelOpener
from horizon.panels.saved_layout import LayoutSaver
from horizon.panels.shortcuts import ALSO, Keys
from horizon.panels.sidebar import Row, Sidebar, title_of
from horizon.panels.tile.banner import need_of
from horizon.panels.tile.recording_controls import is_capturing, is_filming
from horizon.panels.tile.tile import Tile
from horizon.panels.tiling import GAP
from horizon.panels.timeline.timeline import Timeline
from horizon.panels.top_bar import TopBar
from horizon.panels.waiting import Waiting

_SIZE, _SMALLEST = QSize(1600, 880), QSize(900, 560)
_LONGEST_NOTICE = 500


class Window(QFrame):
    def __init__(self, person: Person, saved: SavedLayout) -> None:
        super().__init__()
        self.setObjectName("window")
        self.person = person
        self.app = app = person.app
        self.boards: dict[str, Board] = {}
        self.board: Board | None = None
        self.theme: theme.Choice = saved.theme
        self.folding, self.waiting = Folding(saved.sidebar, saved.activity), Waiting(self)
        self._drawer_part = ""
        self._was_closed = False
        self._announced: list[object] = []
        theme.apply(self.theme)
        self.opener = PanelOpener(self)
        self._build()
        self._due = timer(self, 0, self.refresh)
        self.layout_saver = LayoutSaver(self, saved)
        if saved.current and saved.current in app.workspaces:
            self.board = self.board_of(app.workspaces[saved.current])
        self._listen()
        self.refresh()

    @property
    def workspace(self) -> WorkspaceState | None:
        return self.board.workspace if self.board else None

    @property
    def tiles(self) -> list[Tile]:
        return self.board.tiles if self.board else []

    @property
    def current_tile(self) -> Tile | None:
        """None while the person looks back, so that no key acts on a panel that they cannot see."""
        return self.board.current if self.board and not self.timeline.is_open else None

    @property
    def current_key(self) -> str:
        """The key of the current workspace, or else of the default one."""
        return self.board.workspace.key if self.board else workspace_key(None, None)

    def _build(self) -> None:
        add = Button("New workspace", "add", lambda: workspaces.ask_to_make(self), keys=Keys.NEW_WORKSPACE)
        connect = Button("Connect an agent", "plug", lambda: show_connect_dialog(self, self.workspace), worded=True)
        look = Button("Theme", "theme", lambda: show_menu(look, commands.for_themes(self)))
        history = Button("History", "history", lambda: HistorySheet(self), worded=True, keys=Keys.HISTORY)
        self.sidebar = Sidebar(add, history, connect, look)
        self.timeline = Timeline(self)
        self.activity = self.timeline.pane
        self.top_bar = TopBar(self)
        self.welcome = Welcome(self.opener.new_panel, lambda: commands.run_demo(self), self._reveal_hidden)
        self._stack = QStackedLayout()
        self._stack.addWidget(self.welcome)
        self._stack.addWidget(self.timeline.view)
        self.drawer = Drawer(self.app.tasks, self._show_in_drawer)
        split = QSplitter(Qt.Orientation.Vertical, handleWidth=GAP, childrenCollapsible=False)
        split.addWidget(styled("", self._stack))
        split.addWidget(self.drawer)
        split.setSizes([650, 350])
        middle = column(self.top_bar, split, spacing=0, margins=(GAP, 0, GAP, GAP))
        self.setLayout(row(self.sidebar, middle, self.activity, spacing=0))
        self.setWindowIcon(icons.icon(icons.LOGO, (16, 32, 48, 128)))
        self.setMinimumSize(_SMALLEST)
        self.resize(_SIZE.boundedTo(self.screen().availableSize()))
        self.setFocus()

    def _listen(self) -> None:
        app, qt = self.app, QApplication.instance()
        assert isinstance(qt, QApplication)
        app.on_change.append(self._refresh_soon)
        app.on_closing.append(self._end)
        app.on_show.append(self.come_forward)
        app.activity.listeners.append(self._show_entry)
        qt.focusChanged.connect(self._follow_focus)
        qt.styleHints().colorSchemeChanged.connect(self._follow_system)
        self.sidebar.workspace_list.picked.connect(
            lambda one: self.reveal(one.panel) if one.panel else self.turn_to(one.workspace)
        )
        self.sidebar.workspace_list.menu_asked.connect(self._show_row_menu)
        for keys in Keys:
            shortcut = QShortcut(self)
            shortcut.setAutoRepeat(False)
            shortcut.setKeys([QKeySequence(one) for one in (keys.value, *ALSO.get(keys, ()))])
            shortcut.activated.connect(functools.partial(self.run_keys, keys))

    # Keeping up with the app

    def _refresh_soon(self) -> None:
        self._due.start(0)

    def board_of(self, workspace: WorkspaceState) -> Board:
        if workspace.key not in self.boards:
            self.boards[workspace.key] = board = Board(self.person, workspace)
            board.tile_added.connect(self._adopt)
            self._stack.addWidget(board)
        return self.boards[workspace.key]

    def _adopt(self, tile: Tile) -> None:
        tile.header.menu_asked.connect(lambda: show_menu(tile.header.more, commands.for_tile(self, tile)))
        tile.header.close_asked.connect(lambda: self.opener.ask_to_close(tile))
        tile.drawer_asked.connect(lambda part: self._toggle_drawer(tile, part))
        tile.banner.room_asked.connect(self._make_room)
        restored = self.layout_saver.restoring and tile.panel.control.last_owner is None
        showing = self.workspace and any(panel.visible for panel in self.workspace.panels.values())
        if tile.panel.visible and not (showing or restored or self.timeline.is_open):
            self.board = self.boards[tile.panel.workspace_key]

    def refresh(self) -> None:
        app = self.app
        for one in app.workspaces.values():
            self.board_of(one).refresh()
        listed = [workspace for workspace in app.workspaces.values() if workspace.listed]
        if self.board is None or not self.board.workspace.listed:
            self.board = self.boards[listed[0].key] if listed else None
        self.timeline.show_workspace(self.workspace.key if self.workspace else "")
        workspace, tiles, current = self.workspace, self.tiles, self.current_tile
        shown = self.timeline.view if self.timeline.is_open else self.board if self.board and current else self.welcome
        if shown is not (earlier := self._stack.currentWidget()):
            if earlier and earlier.isAncestorOf(self.focusWidget()):
                self.setFocus()
            self._stack.setCurrentWidget(shown)
        self.welcome.show_hidden(len(tiles))
        self.welcome.set_up.lead_to(self.workspace)
        self._fold()
        self.sidebar.show_workspaces(
            listed, workspace, [tile.panel for tile in tiles], current.panel if current else None
        )
        self.drawer.show_tile(current, self._drawer_part)
        self.top_bar.refresh()
        self._announce()
        waiting = "Needs you · " * bool(self._announced)
        self.setWindowTitle(f"{waiting}{title_of(workspace).replace('[*]', '*')} – Horizon" if workspace else "Horizon")
        self.layout_saver.note_change()
        waits = [wait for panel in app.panels if (wait := panel.control.seconds_to_next_change())]
        if waits and not self._due.isActive():
            self._due.start(round(min(waits) * 1000) + 20)

    def _fold(self) -> None:
        self.folding.fit(self.width(), self.timeline.is_open)
        for pane, is_out in (
            (self.sidebar, self.folding.is_out("sidebar")),
            (self.activity, self.folding.is_out("activity") and bool(self.tiles or self.timeline.has_steps)),
        ):
            if not is_out and pane.isAncestorOf(self.focusWidget()):
                self.setFocus()  # Or Qt would pass it to whatever comes next.
            pane.setVisible(is_out)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fold()
        self.top_bar.refresh()

    def _announce(self) -> None:
        needs = [*filter(None, map(need_of, self.app.panels))]
        for need in needs:
            if not (any(need.cause is known for known in self._announced) or self.isActiveWindow()):
                self._reappear()
                notify(self, need.title, need.words[:_LONGEST_NOTICE])
        self._announced = [need.cause for need in needs]

    def _reappear(self) -> None:
        """A window that was closed comes back behind the others."""
        if self._was_closed:
            self._was_closed = False
            self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
            self.show()

    def _show_entry(self, entry: ActivityEntry) -> None:
        for tile in self.boards[entry.workspace_key].tiles if entry.workspace_key in self.boards else ():
            if tile.panel.id == entry.panel_id:
                tile.view.overlay.show(entry)

    def _follow_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        if self.board and focused:
            for tile in self.board.tiles:
                if tile.isAncestorOf(focused):
                    self.board.choose(tile)

    def _follow_system(self) -> None:
        self.set_theme(self.theme)

    # What the person asks for

    def run_keys(self, keys: Keys) -> None:
        sheets = self.findChildren(Sheet, options=Qt.FindChildOption.FindDirectChildrenOnly)
        had_palette = any(isinstance(sheet, CommandPalette) and sheet.isVisible() for sheet in sheets)
        for sheet in sheets:
            sheet.dismiss()
        if keys == Keys.PALETTE:
            if not had_palette:
                palette = CommandPalette(self, commands.everything(self), self.opener.new_panel)
                if tile := self.current_tile:  # Its commands are about this one.
                    tile.destroyed.connect(palette.dismiss)
        elif keys == Keys.HAND_BACK:
            self._hand_back()
        elif keys == Keys.NEXT_REGION:
            self._focus_next_region()
        elif command := next((one for one in commands.everything(self) if one.keys == keys and one.enabled), None):
            command.run()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """For a key that the focus had no use for. As a shortcut, Escape would be taken from dialogs and pages."""
        if event.key() == Qt.Key.Key_Escape:
            self.timeline.close()

    def _hand_back(self) -> None:
        """Hands back the current panel. If the person is not using it and just one other is theirs, then that one."""
        if tile := self.current_tile:
            waiting = [
                one for one in self.tiles if one.isVisible() and (one.panel.control.handoff or one.panel.control.held)
            ]
            mine = tile in waiting or tile.panel.control.person_at_work or len(waiting) != 1
            (tile if mine else waiting[0]).hand_back()

    def _focus_next_region(self) -> None:
        tile = self.current_tile
        inside: list[QWidget] = [self.welcome, self.timeline.view]
        if tile:
            inside = [tile.header, tile.banner, tile.view, tile.flow]
        regions = [one for one in (self.sidebar, self.top_bar, *inside, self.drawer, self.activity) if one.isVisible()]
        now = next((index for index, one in enumerate(regions) if one.isAncestorOf(self.focusWidget())), -1)
        regions[(now + 1) % len(regions)].setFocus(Qt.FocusReason.TabFocusReason)

    def turn_to(self, workspace: WorkspaceState) -> None:
        self.timeline.close()
        self.board = self.board_of(self.person.workspace(workspace.key))
        self.refresh()

    def reveal(self, panel: PanelState) -> None:
        if workspace := next((one for one in self.app.workspaces.values() if panel.id in one.panels), None):
            self.person.show(panel)
            board = self.board_of(workspace)
            tile = board.tile_of(panel)
            board.choose(tile)
            self.turn_to(workspace)
            tile.setFocus()

    def _reveal_hidden(self) -> None:
        for tile in self.tiles:
            self.reveal(tile.panel)

    def _show_row_menu(self, one: Row, at: QPoint) -> None:
        tile = one.panel and self.board_of(one.workspace).tile_of(one.panel)
        show_menu(
            tile or self, commands.for_tile(self, tile) if tile else commands.for_workspace(self, one.workspace), at
        )

    def toggle_pane(self, pane: Pane) -> None:
        self.folding.toggle(pane)
        self.refresh()

    def _make_room(self) -> None:
        self.folding.make_room()
        self.refresh()

    def _toggle_drawer(self, tile: Tile, part: str) -> None:
        board = self.boards[tile.panel.workspace_key]
        is_shown = self._drawer_part == part and tile is board.current
        board.choose(tile)
        self._show_in_drawer("" if is_shown else part)

    def _show_in_drawer(self, part: str) -> None:
        self._drawer_part = part
        self.refresh()

    def set_theme(self, choice: theme.Choice) -> None:
        self.theme = choice
        theme.apply(choice)
        self.timeline.recolour()
        self.drawer.console.redraw()
        self.refresh()

    def come_forward(self, url: str | None, key: str | None = None) -> None:
        """A person ran `horizon` again. Nothing that an agent does leads here."""
        self._reappear()
        self.setWindowState(self.windowState() & ~Qt.WindowState.WindowMinimized)
        self.raise_()
        self.activateWindow()
        if workspace := self.app.workspaces.get(key or ""):
            self.turn_to(workspace)
        if url:
            self.opener.new_panel(url)
        else:
            self.waiting.go_out_of_sight()

    def closeEvent(self, event: QCloseEvent) -> None:
        event.ignore()
        agents = {panel.control.owner for panel in self.app.panels} - {None}
        recordings = sum(is_filming(panel) + is_capturing(panel) for panel in self.app.panels)
        busy = [counted(count, what) for count, what in ((len(agents), "agent"), (recordings, "recording")) if count]
        if not busy or self.person.is_quitting:
            return self.person.quit()
        for sheet in self.findChildren(Sheet, options=Qt.FindChildOption.FindDirectChildrenOnly):
            sheet.dismiss()
        words = (
            f"Still at work: {' and '.join(busy)}. They can go on with the window closed, and starting "
            "Horizon again brings it back. Quitting closes every browser, and saves what was recorded."
        )
        question(
            self,
            "Quit Horizon?",
            words,
            "Quit",
            self.person.quit,
            kind="danger",
            other=("Keep running", self._run_unseen),
        )
        return None

    def _run_unseen(self) -> None:
        self._was_closed = True
        self.hide()

    async def _end(self) -> None:
        self.app.on_change.remove(self._refresh_soon)
        self._due.stop()
        self.drawer.show_tile(None)
        await self.layout_saver.close()
        self.hide()
