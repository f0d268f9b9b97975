"""Puts the parts of a panel together, and keeps them true to it."""

from __future__ import annotations

import functools
from weakref import WeakSet

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QLayout, QWidget

from backends import events
from backends.contract import Size
from horizon._core.app import App
from horizon._core.panel import Panel
from horizon._core.person import Person
from horizon._page.page import Page
from horizon._wire.results import Refusal
from panels.kit import paint, theme
from panels.kit.toast import toast
from panels.kit.widgets import column
from panels.tile.address import name_of
from panels.tile.banner import Answer, Banner
from panels.tile.downloads import DownloadStrip
from panels.tile.header import Header
from panels.tile.prompts import Prompts
from panels.tile.rim import Rim
from panels.tile.state import State, trouble_of
from panels.tile.tabs import Tabs
from panels.view.view import View

_SMALLEST_PAGE = 100
_PROGRESS = {"commit": 0.55, "dom_content_loaded": 0.85}
_BAR = 2


class Tile(QWidget):
    reopen_asked = Signal()

    def __init__(self, app: App, panel: Panel, board: QWidget) -> None:
        super().__init__(board)
        self.panel, self.person = panel, Person(app, panel)
        self.follows = False
        """The page takes the view's size, rather than being scaled to fit."""
        self.marked = False
        """It is the current one of several, or the place where a dragged one would land."""
        self._was_claimed = False
        self._heard: WeakSet[Page] = WeakSet()
        self.header, self._tabs = Header(panel, self.person, self.toggle_control), Tabs(panel, self.person)
        self.banner, self.view = Banner(self.hand_back), View(panel, self.person)
        self.state, self._prompts = State(self.view, self._cure), Prompts(panel, self.person, self.view)
        self.downloads = DownloadStrip(panel)
        layout = column(self.header, self._tabs, _BAR, self.banner, spacing=0, margins=(1, 1, 1, 1))
        layout.addWidget(self.view, 1)
        layout.addWidget(self.downloads)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self._rim = Rim(self)
        self.setFocusProxy(self.view)
        self.header.address.returnPressed.connect(lambda: self.go(self.header.address.text()))
        self.header.address.abandoned.connect(self.view.setFocus)
        self.view.settled.connect(self._follow)

    def refresh(self) -> None:
        panel, control = self.panel, self.panel.control
        if control.last_owner and not self._was_claimed:
            # From here on, rearranging the window must not change the page under an agent.
            self._was_claimed, self.follows = True, False
        for page in panel.pages:
            if page not in self._heard:
                self._heard.add(page)
                page.listen(functools.partial(self._on_event, page))
        self.setAccessibleName(f"Panel {name_of(panel)}")
        self.header.refresh()
        self._tabs.refresh()
        self.banner.show_handoff(control.handoff, self.size())
        self.state.show_trouble(trouble_of(panel))
        self._prompts.refresh()
        self.view.watch()
        if control.owner is None or control.handoff or control.user_active:
            self.view.trace.rest()
        if control.handoff or control.held:
            self._rim.show_tone("attention_solid", 2)
        else:
            self._rim.show_tone(*(("accent", 1.5) if self.marked else ("line", 1)))
        self.update(self._bar().toAlignedRect())

    def _on_event(self, page: Page, event: events.Event) -> None:
        control = self.panel.control
        match event:
            case _ if self.panel.closed:
                pass
            case events.FileChooserOpened(multiple) if control.person_at_work:
                self._prompts.choose_files(page, multiple)
            case events.DownloadStarted():
                self.panel.tasks.spawn(self.downloads.follow_latest(), "show a download")
            case events.Committed(same_document=False):
                self.view.trace.drop_outline()

    def go(self, address: str) -> None:
        if not address.strip():
            return
        try:
            self.person.navigate(address)
        except Refusal as refusal:
            with_password = refusal.code == "url_credentials_refused"
            cure = (
                "Leave the name and password out; the site will ask." if with_password else "Try one like example.org."
            )
            toast(self, f"That is not a web address that Horizon can open. {cure}", failed=True)
        else:
            self.view.setFocus()

    def _cure(self) -> None:
        if self.panel.page.crashed:
            self.reopen_asked.emit()
        else:
            self.go(self.panel.page.url)

    def focus_address(self) -> None:
        self.header.address.setFocus()
        self.header.address.selectAll()

    def hand_back(self, answer: Answer = "done") -> None:
        if self.banner.isAncestorOf(self.window().focusWidget()):
            self.view.setFocus()
        self.person.hand_back(answer, self.banner.note.text().strip())

    def toggle_control(self) -> None:
        if self.panel.control.held:
            self.hand_back()
        else:
            self.person.take_over()
            self.view.setFocus()

    def set_follows(self, follows: bool) -> None:
        self.follows = follows
        self._follow()
        self.panel.changed()

    def _follow(self) -> None:
        size = Size(max(self.view.width(), _SMALLEST_PAGE), max(self.view.height(), _SMALLEST_PAGE))
        if self.follows and self.isVisible() and size != self.panel.viewport and not self.panel.closed:
            self.panel.tasks.spawn(self.panel.resize(size), "fit a page to its panel")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._rim.setGeometry(self.rect())
        self.banner.show_handoff(self.panel.control.handoff, self.size())

    def _bar(self) -> QRectF:
        above = self._tabs if self._tabs.isVisible() else self.header
        return QRectF(0, above.geometry().bottom() + 1, self.width(), _BAR)

    def paintEvent(self, event: QPaintEvent) -> None:
        page, bar = self.panel.page, self._bar()
        with paint.painter_on(self) as painter:
            painter.fillRect(event.rect(), theme.colour("card"))
            painter.fillRect(bar.adjusted(0, 1, 0, 0), theme.colour("line"))
            if page.loading and not page.blocked:
                bar.setWidth(bar.width() * (0.2 if page.navigating else _PROGRESS[page.stage]))
                painter.fillRect(bar, theme.colour("accent"))
