"""The placeholder that covers the view when there is no page to show: a new panel, a failed load, a crash."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QFrame, QLayout, QWidget

from horizon._person import BLANK, PanelState
from horizon.backends.origins import endpoint_of
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, Label, column, row
from horizon.panels.tile.address_bar import host_of
from horizon.panels.tile.blocked import WHY

_TALL = 220


class Notice(NamedTuple):
    icon: str
    tone: str
    title: str
    words: str
    cure: str = ""
    untrusted: str = ""
    """The address with an untrusted certificate, which the person may accept."""


def _failure(panel: PanelState) -> str:
    request = panel.page.requests.document
    if request and request.status:
        return f"The server answered with status {request.status}."
    # The egress proxy knows why there was no connection; the browser does not.
    if (stopped := panel.obstacles.unreached) and stopped.endpoint == endpoint_of(panel.page.url):
        return WHY[stopped.code] if stopped.code else f"{stopped.reason}. Check the address, and that its server runs."
    return ((request and request.error) or "")[:200]


def notice_for(panel: PanelState) -> Notice | None:
    page = panel.page
    if panel.is_lent:
        closing = "quit that browser" if sys.platform == "darwin" else "close that window"
        return Notice(
            "person", "accent", "Sign in, in the browser's own window", f"Then {closing}. This panel goes on signed in."
        )
    if page.crashed:
        return Notice(
            "warning", "bad", "This page crashed", "Its browser stopped, and what was on the page is gone.", "Reload"
        )
    if (request := page.requests.document) and request.met_a_bad_certificate:
        title = f"The certificate of {host_of(request.url)[:100]} is not trusted"
        words = "Go on only if this is your own server. To trust it always, list it under trusted_certificates."
        return Notice("shield", "attention", title, words, "Go on anyway", request.url)
    if page.load.failed:
        return Notice("warning", "attention", f"{host_of(page.url)[:100]} did not load", _failure(panel), "Try again")
    if page.url == BLANK and not (page.opener or panel.control.last_owner):
        if page.load.navigating:
            return Notice("globe", "faint", "Loading…", "")
        return Notice(
            "globe", "faint", "Where to?", "Type an address above. Agents in this workspace can use the panel too."
        )
    return None


class Placeholder(QFrame):
    def __init__(self, view: QWidget, cure: Callable[[], None]) -> None:
        super().__init__(view)
        self.setObjectName("state")
        self.notice: Notice | None = None
        self._glyph, self._cure = Glyph("globe", 34), Button("Try again", "", cure, "plain")
        self._title, self._words = Label(pixels=15, weight=600).centred(), Label(tone="muted").centred()
        middle = row(self._glyph), self._title, self._words, 4, row(self._cure)
        layout = column(STRETCH, *middle, STRETCH, margins=(16, 4, 16, 4))
        layout.setSizeConstraint(QLayout.SizeConstraint.SetNoConstraint)
        self.setLayout(layout)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.hide()
        view.installEventFilter(self)

    def show_notice(self, notice: Notice | None) -> None:
        if notice and notice != self.notice:
            self._glyph.icon, self._glyph.tone = notice.icon, notice.tone
            self._title.setText(notice.title)
            self._words.setText(notice.words)
            self._cure.restyle(notice.cure)
            self._cure.setVisible(bool(notice.cure))
            self.update()
        self.notice = notice
        self.setVisible(notice is not None)

    def eventFilter(self, view: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize and isinstance(view, QWidget):
            self.setGeometry(view.rect())
            self._glyph.setVisible(view.height() >= _TALL)
        return False
