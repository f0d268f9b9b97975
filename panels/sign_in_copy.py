"""The dialog that copies the sign-in of some sites from the person's own browser."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget
from shiboken6 import isValid

from horizon._person import CopyReport, OwnBrowser, Person, Refusal
from horizon.panels.kit.choices import ChoiceRow
from horizon.panels.kit.file_dialog import file_dialog
from horizon.panels.kit.sheet import PADDING, Sheet, question
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, Label, LineLabel, column, field, row, tip

Copy = Callable[[OwnBrowser, str], Awaitable[CopyReport]]
"""It gets the browser, and the sites as they were typed."""
_MOST_ROWS = 8


class SignInCopySheet(Sheet):
    def __init__(self, window: QWidget, person: Person, into: str, copy: Copy, site: str = "") -> None:
        self._sites = field("Sites", "Such as example.com, login.example.org")
        self._sites.setText(site)
        self._choices = row()
        self._folder = LineLabel("", "muted")
        self._choosing = Button("Choose a browser's data folder", "folder", self._choose_folder)
        self._waiting, self._problem = Label("", "attention", weight=500), Label("", "bad")
        self._problem.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)  # It may name an address.
        self._copying = Button("Copy", "", self._start, "primary")
        words = (
            f"Copies the cookies and local storage of these sites into {into}, where agents can use them. "
            "No other site comes along, and no password."
        )
        content = column(
            Label("Use a sign-in from your browser", pixels=15, weight=600),
            Label(words, "muted"),
            row(self._caption("From"), self._choices, self._folder, STRETCH, self._choosing, spacing=8),
            row(self._caption("Sites"), self._sites, spacing=8),
            self._waiting,
            self._problem,
            2,
            row(STRETCH, Button("Cancel", "", lambda: self.cancel(), "plain"), self._copying, spacing=8),
            spacing=10,
            margins=PADDING,
        )
        super().__init__(window, "Use a sign-in from your browser", content, 500)
        self.insistent = True  # The person comes back from their browser with a click.
        self._person, self._copy = person, copy
        self._browsers: ChoiceRow | None = None
        self._chosen_folder = ""
        self._say()
        self._sites.returnPressed.connect(self._start)
        self._work: asyncio.Task[None] = person.app.tasks.spawn(self._list_browsers(), "list the person's browsers")
        self.on_cancel = lambda: self._work.cancel()
        self.open(self._sites)

    @staticmethod
    def _caption(words: str) -> LineLabel:
        caption = LineLabel(words, "muted")
        caption.setFixedWidth(40)
        return caption

    def _say(self, waiting: str = "", problem: str = "") -> None:
        for label, words in (self._waiting, waiting), (self._problem, problem):
            label.setText(words)
            label.setVisible(bool(words))
        self._copying.setEnabled(not waiting)
        self._sites.setReadOnly(bool(waiting))

    async def _list_browsers(self) -> None:
        found = await self._person.own_browsers()
        if not isValid(self):
            return
        if found:
            self._browsers = ChoiceRow(found)
            self._choices.addWidget(self._browsers)
        else:
            self._folder.setText("No browser was found. Choose its data folder.")

    def _choose_folder(self) -> None:
        def chosen(folder: str) -> None:
            self._chosen_folder = folder
            self._folder.setText(folder)
            if self._browsers:
                self._browsers.hide()

        dialog = file_dialog(self, "A browser's data folder", str(Path.home()))
        dialog.setFileMode(QFileDialog.FileMode.Directory)
        dialog.fileSelected.connect(chosen)
        dialog.open()

    def _start(self) -> None:
        if self._work.done():
            self._work = self._person.app.tasks.spawn(self._run(), "copy a sign-in")

    async def _run(self) -> None:
        source = self._chosen_folder or (self._browsers.chosen if self._browsers else "")
        if not source:
            return self._choose_folder()
        try:
            browser = await self._person.own_browser(source)
            self._say(browser.meanwhile)
            report = await self._copy(browser, self._sites.text())
        except Refusal as refusal:
            if isValid(self):
                self._say(problem=str(refusal))
            return None
        if isValid(self):
            self.dismiss()
            _show_report(self._host, browser, report)
        return None


def _show_report(window: QWidget, browser: OwnBrowser, report: CopyReport) -> None:
    def site_row(site: str, what: str) -> QWidget:
        glyph = Glyph("check", tone="good") if what else Glyph("warning", tone="bad")
        words = column(LineLabel(site, weight=600), Label(what or "Nothing was found.", "muted"), spacing=0)
        line = QWidget()
        line.setLayout(row(glyph, words, spacing=10))
        return line

    sites = sorted(report.sites, key=lambda one: bool(one[1]))
    more = [f"And {len(sites) - _MOST_ROWS} more sites."] if sites[_MOST_ROWS:] else []
    remarks = Label("\n".join([*more, *report.remarks]), "muted", 12)
    rows = [*(site_row(*one) for one in sites[:_MOST_ROWS]), remarks]
    source = LineLabel(f"Its profile {browser.folder.name}", "muted")
    source.setToolTip(tip(str(browser.folder)))
    rows = rows if browser.asks else [source, *rows]  # Chrome and its kin do not say which profile they gave.
    question(window, f"Copied from {browser.title}", "", "Close", lambda: None, no="", more=rows)
