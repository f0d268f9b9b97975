"""The tile: it puts a panel's widgets together, and refreshes them from the panel's state."""

from __future__ import annotations

import functools
from weakref import WeakSet

from PySide6.QtCore import QRectF, Signal
from PySide6.QtGui import QPaintEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QLayout, QWidget
from shiboken6 import isValid

from horizon._person import CopyReport, OwnBrowser, PageState, PanelState, Person, Refusal, is_local_site
from horizon.backends import events
from horizon.backends.contract import Size
from horizon.backends.origins import parsed
from horizon.panels.flow_strip import FlowStrip
from horizon.panels.kit import paint, theme
from horizon.panels.kit.timers import timer
from horizon.panels.kit.toast import toast, toast_if_refused
from horizon.panels.kit.widgets import Button, column
from horizon.panels.kit.wording import counted
from horizon.panels.shortcuts import Keys
from horizon.panels.sign_in_copy import SignInCopySheet
from horizon.panels.tile.address_bar import name_of
from horizon.panels.tile.banner import Answer, Banner, need_of
from horizon.panels.tile.blocked import WHY, BlockedStrip
from horizon.panels.tile.border import Border
from horizon.panels.tile.conditions import ConditionsStrip
from horizon.panels.tile.downloads import DownloadStrip
from horizon.panels.tile.find_bar import FindBar
from horizon.panels.tile.header import MEDIUM, ROOMY, SNUG, Header
from horizon.panels.tile.placeholder import Placeholder, notice_for
from horizon.panels.tile.prompts import Prompts
from horizon.panels.tile.recording_controls import RecordingControls, is_capturing
from horizon.panels.tile.script_strip import ScriptStrip
from horizon.panels.tile.tab_bar import TabBar
from horizon.panels.tile.ways import WaysReader
from horizon.panels.view.view import View

_SMALLEST_PAGE = Size(480, 100)
_TITLE_MILLIS, _ERRORS_MILLIS = 2_000, 300
# Firefox lays out in sixtieths of a pixel, and would round any other factor.
_ZOOMS = (0.5, 0.6, 0.75, 10 / 11, 1, 10 / 9, 1.25, 1.5, 2, 2.5, 3)
_PROGRESS = {"commit": 0.55, "dom_content_loaded": 0.85}
_BAR = 2


class Tile(QWidget):
    drawer_asked = Signal(str)

    def __init__(self, person: Person, panel: PanelState, board: QWidget) -> None:
        super().__init__(board)
        self.panel, self.person = panel, person.at(panel)
        self._app, self._whole_person = person.app, person
        self.follows = False
        """The page takes the view's size, rather than being scaled to fit."""
        self.marked = False
        """It is the current one of several, or the place where a dragged one would land."""
        self._was_claimed = False
        self._heard: WeakSet[PageState] = WeakSet()
        self.header, self.tabs = Header(panel, self.person, self.toggle_control), TabBar(panel, self.person)
        self.banner, self.view = Banner(panel, self.hand_back, self.person.answer), View(panel, self.person)
        self.placeholder = Placeholder(self.view, self._cure)
        self.prompts = Prompts(panel, self.person, self.view)
        self.downloads = DownloadStrip(panel, self.person)
        self.recorder = RecordingControls(person.app, panel, self.person, self)
        self.blocked = BlockedStrip(person, panel)
        self._network = Button("Network", "network", lambda: self.drawer_asked.emit("network"), keys=Keys.NETWORK)
        self._errors = Button("Console", "warning", lambda: self.drawer_asked.emit("console"), "live", worded=True)
        self._comment = Button("Comment", "message", self.view.element_picker.toggle, keys=Keys.COMMENT)
        self._zoom = Button("100%", "", lambda: self.zoom(0), "plain", keys=Keys.ZOOM_RESET)
        self.flow = FlowStrip(person, panel, self.person, self.view)
        self.script = ScriptStrip(panel, self.person)
        self.conditions = ConditionsStrip(panel, self.person)
        self._teach = Button("Record a flow", "flow", self.person.start_flow)
        self._ways = WaysReader(person, panel, self)
        self.find_bar = FindBar(panel, self.person, self.view)

        for extra in (self._zoom, self._errors, self._comment, self._teach, self.recorder.button, self._network):
            self.header.extras.addWidget(extra)
        layout = column(self.header, self.tabs, _BAR, self.banner, spacing=0, margins=(1, 1, 1, 1))
        layout.addWidget(self.view, 1)
        for strip in (self.find_bar, self.conditions, self.flow, self.script, self.blocked, self.downloads):
            layout.addWidget(strip)
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self._border = Border(self)
        self.setFocusProxy(self.view)
        self.header.address.returnPressed.connect(lambda: self.go(self.header.address.text()))
        self.header.address.abandoned.connect(self.view.setFocus)
        self.header.address.known = lambda: person.history.addresses
        self.banner.ordinary_window_asked.connect(self.sign_in_elsewhere)
        self.banner.sign_in_copy_asked.connect(self.copy_sign_in)
        self.view.settled.connect(self._follow)
        # Browsers send no event for a new title, so it is read again after a new picture.
        self._title_due = timer(self, _TITLE_MILLIS, self.person.read_title)
        self._errors_due = timer(self, _ERRORS_MILLIS, self._refresh_sized)

    @property
    def is_waited_for(self) -> bool:
        return bool(need_of(self.panel) or self.panel.control.held)

    def refresh(self) -> None:
        panel, control = self.panel, self.panel.control
        if control.last_owner and not self._was_claimed:
            # From here on, rearranging the window must not change the page under an agent.
            self._was_claimed, self.follows = True, False
        for page in panel.tabs.all:
            if page not in self._heard:
                self._heard.add(page)
                page.listen(functools.partial(self._on_event, page))
        self.setAccessibleName(f"Panel {name_of(panel)}")
        self._ways.refresh()
        self.header.refresh()
        self.tabs.refresh()
        self._refresh_sized()
        self.placeholder.show_notice(notice_for(panel))
        self.prompts.refresh()
        self.blocked.refresh()
        self.flow.refresh()
        self.script.refresh()
        self.conditions.refresh()
        self.view.approval_outline.refresh()
        self.view.watch()
        self.view.marks.refresh()
        if control.owner is None or control.handoff or control.user_active:
            self.view.overlay.rest()
        if self.is_waited_for:
            self._border.show_tone("attention_solid", 2)
        else:
            self._border.show_tone(*(("accent", 1.5) if self.marked else ("line", 1)))
        self.update(self._bar().toAlignedRect())

    def _on_event(self, page: PageState, event: events.Event) -> None:
        control = self.panel.control
        if self.panel.closed or not isValid(self):  # A panel loses its tile before it has finished closing.
            return
        self._ways.on_event(event)
        match event:
            case events.Picture() if not self._title_due.isActive():
                self._title_due.start()
            case events.FileChooserOpened(multiple) if control.person_at_work:
                self.prompts.choose_files(page, multiple)
            case events.DownloadStarted():
                self.panel.tasks.spawn(self.downloads.follow_latest(), "show a download")
            case events.Committed(same_document=False):
                self.view.overlay.drop_outline()
            case events.ConsoleLine(level="error") if not self._errors_due.isActive():
                self._errors_due.start()

    def _cure(self) -> None:
        if self.placeholder.notice and self.placeholder.notice.untrusted:
            self.person.accept_certificate(self.placeholder.notice.untrusted)
        else:
            self.go(self.panel.page.url)

    def go(self, address: str) -> None:
        if not address.strip():
            return
        try:
            self.person.navigate(address)
        except Refusal as refusal:
            toast(self, f"That address was not opened. {WHY[refusal.code]}", failed=True)
        else:
            self.view.setFocus()

    def sign_in_elsewhere(self) -> None:
        signing_in = self._whole_person.sign_in_elsewhere(self.panel)
        self.panel.tasks.spawn(toast_if_refused(self.window(), signing_in), "sign in through an ordinary window")

    def copy_sign_in(self) -> None:
        async def copy(browser: OwnBrowser, sites: str) -> CopyReport:
            report = await self._whole_person.copy_sign_in_to_panel(panel, browser, sites)
            if not panel.closed:
                self.person.load_again()
            return report

        panel, url = self.panel, parsed(self.panel.page.url)
        into = f"the profile {panel.opened.profile}" if panel.opened.profile else "this panel"
        site = url.host if url and not is_local_site(url.href) else ""
        SignInCopySheet(self.window(), self._whole_person, into, copy, site)

    def focus_address(self) -> None:
        self.header.address.setFocus()
        self.header.address.selectAll()

    def hand_back(self, answer: Answer = "done") -> None:
        if self.panel.is_lent:
            return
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
        self.follows = follows and self.panel.capabilities.resize
        self._follow()
        self._app.changed()

    def _follow(self) -> None:
        zoom = max(1, _SMALLEST_PAGE.width / self.view.width(), _SMALLEST_PAGE.height / self.view.height())
        size = Size(round(self.view.width() * zoom), round(self.view.height() * zoom))
        has_own_size = "device" in self.panel.emulating.in_force
        if self.follows and self.isVisible() and not (self.panel.closed or has_own_size):
            self.person.resize(size, self.panel.tabs.zoom)

    def zoom(self, by: int) -> None:
        """Zooms in or out by this many levels. 0 goes back to 100%."""
        place = max(0, min(_ZOOMS.index(self.panel.tabs.zoom) + by, len(_ZOOMS) - 1))
        self.person.resize(self.panel.tabs.size, _ZOOMS[place] if by else 1)

    def showEvent(self, event: QShowEvent) -> None:
        self._ways.refresh()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._border.setGeometry(self.rect())
        self._refresh_sized()

    def _refresh_sized(self) -> None:
        self.banner.refresh(self.size(), not (self.header.alone or self.header.maximised))
        errors, zoom = self.panel.console.errors, self.panel.tabs.zoom
        self._errors.restyle(str(errors) if errors < 100 else "99+")
        words = f"Console, {counted(errors, 'error')}"
        self._errors.setAccessibleName(words)
        self._errors.setToolTip(words)
        self._errors.setVisible(errors > 0 and self.width() >= SNUG)
        self._zoom.restyle(f"{round(zoom * 20) * 5}%")
        self._zoom.setVisible(zoom != 1 and self.width() >= SNUG)
        self._teach.setVisible(self.width() >= ROOMY and not self.panel.flow.teaching)
        self._comment.setVisible(self.width() >= MEDIUM)
        roomy, capturing = self.width() >= ROOMY, is_capturing(self.panel)
        self.recorder.refresh(self.width())
        self._network.restyle("Network, capturing" if capturing else "Network", kind="live" if capturing else "ghost")
        self._network.setVisible(capturing or (roomy and self.panel.capabilities.network_capture))

    def _bar(self) -> QRectF:
        above = self.tabs if self.tabs.isVisible() else self.header
        return QRectF(0, above.geometry().bottom() + 1, self.width(), _BAR)

    def paintEvent(self, event: QPaintEvent) -> None:
        page, bar = self.panel.page, self._bar()
        with paint.painter_on(self) as painter:
            painter.fillRect(event.rect(), theme.colour("card"))
            painter.fillRect(bar.adjusted(0, 1, 0, 0), theme.colour("line"))
            if page.load.in_progress and not page.blocked:
                bar.setWidth(bar.width() * (0.2 if page.load.navigating else _PROGRESS[page.load.stage]))
                painter.fillRect(bar, theme.colour("accent"))
