"""What a page asks of the person: its dialogs, a server's sign-in, permissions, and files."""

from __future__ import annotations

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit, QWidget

from horizon._person import PageState, PanelCommands, PanelState, PermissionRequest, well_formed
from horizon.backends.contract import Credentials
from horizon.backends.events import AuthRefused, DialogOpened
from horizon.panels.kit.file_dialog import file_dialog
from horizon.panels.kit.sheet import Sheet, question
from horizon.panels.kit.widgets import field
from horizon.panels.tile.address_bar import host_of

_LONGEST_MESSAGE, _MOST_LINES = 700, 12
_PERMISSIONS = {
    "camera": "use your camera",
    "microphone": "use your microphone",
    "geolocation": "know your location",
    "notifications": "show notifications",
}


def _shortened(message: str) -> str:
    kept = "\n".join(message[:_LONGEST_MESSAGE].split("\n")[:_MOST_LINES])
    return kept if kept == message else f"{kept}…"


class Prompts:
    """Shows one prompt at a time. It closes on an answer from either the person or an agent."""

    def __init__(self, panel: PanelState, person: PanelCommands, view: QWidget) -> None:
        self._panel, self._person, self._view = panel, person, view
        self._asked: DialogOpened | AuthRefused | PermissionRequest | None = None
        self._sheet: Sheet | None = None
        self._is_sought = False

    @property
    def asked(self) -> DialogOpened | AuthRefused | PermissionRequest | None:
        return self._panel.page.dialog or self._panel.obstacles.challenge or self._person.permissions.asked

    def take_focus(self) -> None:
        if self._sheet and not self._sheet.isHidden():
            self._sheet.focus_first()

    def take_focus_when_shown(self) -> None:
        self._is_sought = True

    def refresh(self) -> None:
        asked = self.asked
        # A page that keeps asking must not empty the fields that the person is filling.
        again = (
            not isinstance(asked, DialogOpened) and asked == self._asked and self._sheet and not self._sheet.isHidden()
        )
        if asked is self._asked or again:
            return
        if self._sheet:
            self._sheet.dismiss()
        self._asked, self._sheet = asked, None
        if asked:
            # It takes the keyboard only from its own page.
            focus = self._view.window().focusWidget() is self._view
            if isinstance(asked, PermissionRequest):
                sheet = self._permission(asked)
            elif isinstance(asked, DialogOpened):
                sheet = self._dialog(asked, focus)
            else:
                sheet = self._sign_in(asked, focus)
            self._sheet = sheet
            sheet.insistent = True
            sheet.setCursor(Qt.CursorShape.ArrowCursor)
            sheet.destroyed.connect(lambda: self._forget(sheet))
            if self._is_sought:
                sheet.focus_first()
        self._is_sought = False

    def _forget(self, sheet: Sheet) -> None:
        if self._sheet is sheet:
            self._sheet = None

    def _dialog(self, dialog: DialogOpened, focus: bool) -> Sheet:
        answer, text = self._person.answer_dialog, None
        title = f"{host_of(self._panel.page.url)[:100] or 'This page'} says"
        words, yes, no = dialog.message, "OK", "Cancel"
        if dialog.kind == "beforeunload":
            title, words, yes, no = "Leave this page?", "What you changed may not be saved.", "Leave", "Stay"
        elif dialog.kind == "alert":
            no = ""
        elif dialog.kind == "prompt":
            text = field("Answer", longest=100_000)
            text.setText(well_formed(dialog.default))
            text.selectAll()
        return question(
            self._view,
            title,
            _shortened(words),
            yes,
            lambda: answer(True, text.text() if text else None),
            no=no,
            fields=(text,) if text else (),
            take_focus=focus,
            on_no=lambda: answer(False),
        )

    def _permission(self, asked: PermissionRequest) -> Sheet:
        """It never takes the keyboard, so that no key meant for the page grants anything."""
        answer, wants = self._person.permissions.answer, " and ".join(_PERMISSIONS[name] for name in asked.names)
        title, words = f"{host_of(asked.origin)[:100]} wants to {wants}", "Your answer holds until this panel closes."
        return question(
            self._view,
            title,
            words,
            "Allow",
            lambda: answer(asked, True),
            no="Block",
            take_focus=False,
            on_no=lambda: answer(asked, False),
        )

    def _sign_in(self, challenge: AuthRefused, focus: bool) -> Sheet:
        name, password = field("User name"), field("Password")
        password.setEchoMode(QLineEdit.EchoMode.Password)
        refused = self._panel.has_credentials_for(challenge.origin)
        realm = f" for “{challenge.realm[:100]}”" if challenge.realm else ""
        words = (
            "The server did not accept that name and password." if refused else f"The server wants a password{realm}."
        )
        return question(
            self._view,
            f"Sign in to {challenge.origin}",
            words,
            "Sign in",
            lambda: self._person.sign_in(Credentials(name.text(), password.text())),
            fields=(name, password),
            take_focus=focus,
            on_no=lambda: self._person.sign_in(None),
        )

    def choose_files(self, page: PageState, multiple: bool) -> None:
        """Opens the system's file dialog. Call it only for a chooser that the person opened."""
        if self._view.findChild(QFileDialog):
            return
        dialog = file_dialog(self._view, "Choose files" if multiple else "Choose a file", str(Path.home()))
        dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if multiple else QFileDialog.FileMode.ExistingFile)
        dialog.filesSelected.connect(lambda names: self._person.choose_files(page, [*map(Path, names)]))
        dialog.open()
