"""The History dialog: past sessions, with their files."""

from __future__ import annotations

import asyncio
import functools
from collections.abc import Awaitable, Callable, Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QAccessible, QAccessibleAnnouncementEvent, QKeyEvent
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from horizon._person import HistoryRow, PastSession, Refusal, found_by_day, is_local_site
from horizon.panels.history_list import HistoryList
from horizon.panels.history_pruning import WHAT_GOES, PruneSheet, room_of, sessions_in
from horizon.panels.kit.menus import Command, show_menu
from horizon.panels.kit.sheet import Sheet, question
from horizon.panels.kit.toast import toast, toasting_refusals
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, Label, LineLabel, column, field, row, styled
from horizon.panels.kit.wording import dotted
from horizon.panels.tile.downloads import open_download, open_file

if TYPE_CHECKING:
    from horizon.panels.window import Window

_MOVES: dict[int, int] = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1, Qt.Key.Key_PageUp: -6, Qt.Key.Key_PageDown: 6}
_READING = "Reading…"


class HistorySheet(Sheet):
    def __init__(self, window: Window) -> None:
        search = field("Search the history", "Search by any page's title or address, workspace or agent")
        sessions = HistoryList(lambda one: self._buttons_for(one), lambda work: self._spawn(work))
        none, total = Label(_READING, "muted").centred(), LineLabel("", "muted", 12)
        prune = Button("Prune…", "trash", lambda: PruneSheet(window, self._rows, self._delete), worded=True)
        close = Button("Close", "close", lambda: self.dismiss())
        heading = row(Glyph("history", 18), search, close, spacing=2, margins=(17, 8, 12, 8))
        body = styled("strip", column(none, sessions, margins=(8, 0, 8, 0)))
        foot = styled("strip", row(total, STRETCH, prune, margins=(16, 6, 10, 6)))
        super().__init__(window, "History", column(heading, body, foot, spacing=0), 860)
        self.list = sessions
        self._window, self._history = window, window.person.history
        self._search, self._body, self._none, self._total, self._prune = search, body, none, total, prune
        self._rows: list[HistoryRow] = []
        self._deleted: set[str] = set()
        self._is_whole = self._is_stale = self._opens_when_found = False
        self._shown_for = ""
        self._finding: asyncio.Task[None] | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        tasks = self._tasks
        self.destroyed.connect(lambda: [task.cancel() for task in tasks])
        none.setContentsMargins(0, 48, 0, 0)
        prune.setEnabled(False)
        search.setObjectName("query")
        search.installEventFilter(self)
        search.textChanged.connect(self._find)
        search.returnPressed.connect(self._open_when_found)
        sessions.activated.connect(self._open_chosen)
        self._loading = self._spawn(self._load())
        self.open(search)

    def _place(self) -> None:
        self._body.setFixedHeight(max(min(self._window.height() - 150, 700), 100))
        super()._place()

    def _spawn(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """It ends with the sheet."""
        task = self._window.app.tasks.spawn(work, "read the history")
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def _load(self) -> None:
        async for rows in self._history.rows():
            self._take(rows)
        self._is_whole = True
        self._take(self._rows)

    def _take(self, rows: list[HistoryRow]) -> None:
        self._rows = rows = [one for one in rows if one.key not in self._deleted]
        self._total.setText(dotted(sessions_in(rows), room_of(rows), _READING * (not self._is_whole)))
        self._prune.setEnabled(self._is_whole and bool(rows))
        self._find()

    def _find(self) -> None:
        """One search runs at a time, and the last one is for what is typed now."""
        self._is_stale = True
        if self._finding is None or self._finding.done():
            self._finding = self._spawn(self._find_until_current())

    async def _find_until_current(self) -> None:
        while self._is_stale:
            self._is_stale, typed = False, self._search.text()
            lines = await asyncio.to_thread(found_by_day, self._rows, typed)
            self.list.show_lines(lines, afresh=typed != self._shown_for)
            self._shown_for = typed
            none = "Nothing matches." if self._rows else "Each panel that has shown a page is listed here."
            self._none.setText(none if self._is_whole else _READING)
            self._none.setVisible(not lines)
        if self._opens_when_found:
            self._open_when_found()

    def _open_when_found(self) -> None:
        """Enter may come before the search for the last letters has ended."""
        self._opens_when_found = self._shown_for != self._search.text()
        if not self._opens_when_found:
            self._open_chosen()

    def _open_chosen(self) -> None:
        if (chosen := self.list.chosen) and not self.isHidden():
            self.dismiss()
            self._window.app.tasks.spawn(self._open(chosen.row), "open a past session")

    async def _whole(self, shown: HistoryRow) -> HistoryRow:
        return await self._history.whole(shown) if shown.rows and not self._is_whole else shown

    async def _open(self, shown: HistoryRow) -> None:
        whole = await self._whole(shown)
        self._window.timeline.open_sessions(whole.sessions, whole.title)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.KeyPress and event.key() in _MOVES:
            self._search.setFocus()  # The buttons that had it go with their row.
            self.list.step(_MOVES[event.key()])
            QAccessible.updateAccessibility(QAccessibleAnnouncementEvent(self, self.list.currentIndex().data() or ""))
            return True
        return super().eventFilter(watched, event)

    def _buttons_for(self, shown: HistoryRow) -> QWidget:
        delete = Button("Delete", "trash", lambda: self._spawn(self._ask_to_delete(shown)))
        delete.setEnabled(not shown.is_open)
        buttons = [*([] if shown.rows else self._file_buttons(shown.sessions[0])), delete]
        for button in buttons:
            button.installEventFilter(self)
        made = styled("rows", row(*buttons, spacing=2))
        made.setAccessibleName(f"Files of {shown.title}")
        return made

    def _file_buttons(self, session: PastSession) -> list[Button]:
        def for_files(words: str, icon: str, files: list[Path], use: Callable[[Path], object]) -> list[Button]:
            commands = [Command(file.name, icon, functools.partial(use, file)) for file in files]
            button = Button(words, icon, lambda: show_menu(button, commands) if files[1:] else use(files[0]))
            return [button] if files else []

        def report() -> None:
            self._open_when_made(lambda: self._history.report(session), open_file)

        def har(capture: Path) -> None:
            self._open_when_made(lambda: self._history.har(capture), lambda file: open_file(file.parent))

        again = Button("Open again", "reload", lambda: self._reopen(session))
        again.setEnabled(session.state != "open" and bool(session.url) and not is_local_site(session.url))
        return [
            *for_files("Downloads", "download", session.downloads, open_download),
            *for_files("HAR", "network", session.captures, har),
            *for_files("Video", "play", session.videos, open_file),
            Button("Report", "report", report, "plain", worded=True),
            again,
        ]

    def _open_when_made(self, make: Callable[[], Awaitable[Path]], show: Callable[[Path], None]) -> None:
        async def opening() -> None:
            with toasting_refusals(self._window):
                show(await make())

        self._window.app.tasks.spawn(opening(), "open a session's file")

    def _reopen(self, session: PastSession) -> None:
        self.dismiss()
        backend = session.backend if session.backend in self._window.app.engines else None
        self._window.opener.new_panel(session.url, session.workspace_key, backend=backend)

    async def _ask_to_delete(self, shown: HistoryRow) -> None:
        shown = await self._whole(shown)
        words = f"This deletes {sessions_in([shown])}, and frees {room_of([shown])}. {WHAT_GOES}"
        title = f"Delete “{shown.title[:60]}”?"
        question(self._window, title, words, "Delete", lambda: self._delete([shown]), kind="danger")

    def _delete(self, rows: list[HistoryRow]) -> None:
        async def deleting() -> None:
            try:
                await self._history.delete(rows)
                toast(self._window, f"Deleted {sessions_in(rows)}, and freed {room_of(rows)}.")
            except Refusal as refusal:
                toast(self._window, str(refusal), failed=True)
                if isValid(self):  # What is left is listed again.
                    self._loading.cancel()
                    self._deleted, self._is_whole = set(), False
                    self._loading = self._spawn(self._load())

        self._search.setFocus()
        self._deleted.update(one.key for one in rows)
        self._take(self._rows)
        self._window.app.tasks.spawn(deleting(), "delete past sessions")
