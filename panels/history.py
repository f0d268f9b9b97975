"""The History dialog: past sessions, with their files."""

from __future__ import annotations

import asyncio
import functools
from collections.abc import Awaitable, Callable
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QFrame, QWidget

from horizon._person import PastSession, is_local_site
from horizon.panels.kit import icons, paint
from horizon.panels.kit.menus import Command, show_menu
from horizon.panels.kit.sheet import Sheet, question
from horizon.panels.kit.toast import toast_if_refused
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, LineLabel, column, field, row, scroll_area, styled
from horizon.panels.kit.wording import dotted, has_every_word
from horizon.panels.tile.downloads import open_download, open_file

if TYPE_CHECKING:
    from horizon.panels.window import Window

_PICTURE = QSize(112, 70)
_AT_ONCE = 20


def _when(session: PastSession) -> str:
    began = datetime.fromtimestamp(session.began)
    minutes, seconds = divmod(round(session.ended - session.began), 60)
    day = "Today" if began.date() == date.today() else f"{began.day} {began:%b %Y}"
    length = f"{minutes} min" if minutes else f"{seconds} s"
    return f"{day} {began:%H:%M} · {length}"


def _matches(session: PastSession, typed: str) -> bool:
    facts = session.title, session.url, session.workspace, session.panel_id, session.outcome, _when(session)
    return has_every_word(" ".join([*facts, *session.agents]), typed)


class _Thumbnail(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.image = QImage()
        self.setFixedSize(_PICTURE)

    async def load(self, file: Path) -> None:
        def read(size: QSize) -> QImage:
            whole, how = QImage(str(file)), Qt.AspectRatioMode.KeepAspectRatioByExpanding
            return whole if whole.isNull() else whole.scaled(size, how, Qt.TransformationMode.SmoothTransformation)

        self.image = await asyncio.to_thread(read, _PICTURE * self.devicePixelRatioF())
        self.image.setDevicePixelRatio(self.devicePixelRatioF())
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        place, shape = QRectF(self.rect()), QPainterPath()
        shape.addRoundedRect(place, 7, 7)
        with paint.painter_on(self) as painter:
            paint.fill(painter, place, 7, "field")
            icons.draw(painter, "globe", "faint", paint.square(place.center().x() - 11, place.center().y(), 22))
            painter.setClipPath(shape)
            painter.drawImage(0, 0, self.image)
            painter.setClipping(False)
            paint.outline(painter, place, 7, "line")


class HistorySheet(Sheet):
    def __init__(self, window: Window) -> None:
        search = field("Search the history", "Search by title, site, workspace or agent")
        scroller = scroll_area(min(window.height() - 130, 720))
        close = Button("Close", "close", lambda: self.dismiss())
        heading = row(Glyph("history", 18), search, close, spacing=2, margins=(17, 8, 12, 8))
        super().__init__(window, "History", column(heading, styled("strip", column(scroller)), spacing=0), 860)
        self._window, self._history = window, window.person.history
        self._search, self._scroller = search, scroller
        self._sessions: list[PastSession] = []
        self._most = _AT_ONCE
        search.setObjectName("query")
        search.textChanged.connect(self._show)
        scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._for_as_long_as(self, self._load())
        self.open(search)

    def _for_as_long_as(self, widget: QWidget, work: Awaitable[object]) -> None:
        """Runs the work, and cancels it if the widget is destroyed first."""

        task = self._window.app.tasks.spawn(toast_if_refused(self._window, work), "read the history")
        widget.destroyed.connect(lambda: task.cancel())

    async def _load(self) -> None:
        self._sessions = await self._history.sessions()
        self._show()

    def _show(self) -> None:
        def more() -> None:
            self._most += _AT_ONCE
            place = self._scroller.verticalScrollBar().value()
            self._show()
            self._scroller.verticalScrollBar().setValue(place)

        found = [one for one in self._sessions if _matches(one, self._search.text())]
        layout = column(*map(self._row, found[: self._most]), spacing=0, margins=(8, 6, 8, 6))
        if not found:
            none = "Nothing matches." if self._sessions else "Each panel that has shown a page is listed here."
            layout.addLayout(row(STRETCH, LineLabel(none, "muted"), STRETCH, margins=(0, 40, 0, 0)))
        elif len(found) > self._most:
            layout.addLayout(row(STRETCH, Button("Show more", "", more, "plain"), STRETCH))
        layout.addStretch()
        if earlier := self._scroller.takeWidget():
            earlier.deleteLater()
        self._scroller.setWidget(styled("rows", layout))

    def _row(self, session: PastSession) -> QFrame:
        picture = _Thumbnail()
        if session.picture:
            self._for_as_long_as(picture, picture.load(session.picture))
        where = dotted(session.site, session.workspace, ", ".join(session.agents) or "You")
        went_wrong = session.verdicts["failed"] or session.state == "interrupted"
        tone = "bad" if went_wrong else "attention" if session.verdicts["no_effect"] else "muted"
        ending = row(
            LineLabel(f"{_when(session)} ·", "muted", 12), LineLabel(session.outcome, tone, 12), STRETCH, spacing=4
        )
        words = column(
            STRETCH, LineLabel(session.title, weight=600), LineLabel(where, "muted", 12), ending, STRETCH, spacing=3
        )
        layout = row(picture, 8, words, *self._buttons(session), spacing=2, margins=(8, 7, 4, 7))
        layout.setStretchFactor(words, 1)
        made = styled("session", layout)
        made.setAccessibleName(f"Session {session.panel_id}: {session.title}")
        return made

    def _buttons(self, session: PastSession) -> list[Button]:
        def for_files(words: str, icon: str, files: list[Path], use: Callable[[Path], object]) -> list[Button]:
            commands = [Command(file.name, icon, functools.partial(use, file)) for file in files]
            button = Button(words, icon, lambda: show_menu(button, commands) if files[1:] else use(files[0]))
            return [button] if files else []

        def report() -> None:
            self._open_when_made(self._history.report(session), open_file)

        def har(capture: Path) -> None:
            self._open_when_made(self._history.har(capture), lambda file: open_file(file.parent))

        again = Button("Open again", "reload", lambda: self._reopen(session))
        delete = Button("Delete", "trash", lambda: self._ask_to_delete(session))
        again.setEnabled(session.state != "open" and bool(session.url) and not is_local_site(session.url))
        delete.setEnabled(session.state != "open")
        return [
            *for_files("Downloads", "download", session.downloads, open_download),
            *for_files("HAR", "network", session.captures, har),
            *for_files("Video", "play", session.videos, open_file),
            Button("Report", "report", report, "plain", worded=True),
            again,
            delete,
        ]

    def _open_when_made(self, making: Awaitable[Path], show: Callable[[Path], None]) -> None:
        async def opening() -> None:
            show(await making)

        self._for_as_long_as(self._window, opening())

    def _reopen(self, session: PastSession) -> None:
        self.dismiss()
        backend = session.backend if session.backend in self._window.app.engines else None
        self._window.opener.new_panel(session.url, session.workspace_key, backend=backend)

    def _ask_to_delete(self, session: PastSession) -> None:
        async def deleting() -> None:
            await self._history.delete(session)
            await self._load()

        words = "Its pictures, videos, captures, downloads and reports are deleted. Its audit entries stay."
        title = f"Delete “{session.title[:60]}”?"
        question(self._window, title, words, "Delete", lambda: self._for_as_long_as(self, deleting()), kind="danger")
