"""The strip that shows a panel's latest download."""

from __future__ import annotations

import asyncio
import shutil
from pathlib import Path

from PySide6.QtCore import QStandardPaths, QUrl
from PySide6.QtGui import QDesktopServices

from horizon._person import DownloadEntry, PanelCommands, PanelState, size_in_words
from horizon.capture.files import safe_name
from horizon.panels.kit.file_dialog import file_dialog
from horizon.panels.kit.menus import Command
from horizon.panels.kit.toast import toast
from horizon.panels.kit.widgets import STRETCH, Button, Glyph, LineLabel, Strip

_DOCUMENTS = {
    "pdf", "txt", "md", "log", "csv", "tsv", "json", "ics", "png", "jpg", "jpeg", "gif", "webp", "avif", "mp3", "wav",
    "ogg", "mp4", "webm", "mov", "docx", "xlsx", "pptx", "odt", "ods", "odp", "epub", "zip", "gz",
}  # fmt: skip
_STATES = {"in_progress": "Downloading…", "failed": "Failed", "cancelled": "Cancelled"}


def open_file(file: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(file))


def open_download(file: Path) -> None:
    """A page chose the file's suffix and content, so a kind that the system might run only has its folder opened."""
    open_file(file if file.suffix.lower().lstrip(".") in _DOCUMENTS else file.parent)


def show_folder(file: Path) -> Command:
    return Command("Show folder", "folder", lambda: open_file(file.parent))


class DownloadStrip(Strip):
    def __init__(self, panel: PanelState, person: PanelCommands) -> None:
        super().__init__()
        self._panel = panel
        self._entry: DownloadEntry
        self.name, self.state = LineLabel(weight=500), LineLabel(tone="muted")
        self._save = Button("Save as…", "", self._ask_where)
        self._cancel = Button("Cancel", "", lambda: person.cancel_download(self._entry))
        self._open = Button("Open", "", lambda: open_download(self._entry.path) if self._entry.path else None)
        buttons = self._open, self._save, self._cancel, Button("Dismiss", "close", self.hide)
        self.lay_out(Glyph("download"), self.name, self.state, STRETCH, *buttons)
        self.hide()

    async def follow_latest(self) -> None:
        self._entry = entry = self._panel.downloads.entries[-1]
        self._refresh()
        self.show()
        await entry.ended.wait()
        self._refresh()

    def _refresh(self) -> None:
        entry = self._entry
        self.name.setText(safe_name(entry.source.suggested_name))
        self.state.setText(_STATES.get(entry.state) or size_in_words(entry.size))
        self._open.setVisible(entry.path is not None)
        self._open.restyle("Open" if entry.path and entry.path.suffix.lower()[1:] in _DOCUMENTS else "Show folder")
        self._save.setVisible(entry.state == "completed")
        self._cancel.setVisible(entry.state == "in_progress")

    def _ask_where(self) -> None:
        entry, folder = self._entry, QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DownloadLocation)
        dialog = file_dialog(self, "Save the download", folder, saves=True)
        dialog.selectFile(self.name.text())
        dialog.fileSelected.connect(
            lambda name: self._panel.tasks.spawn(self._copy(entry, Path(name)), "save a download")
        )
        dialog.open()

    async def _copy(self, entry: DownloadEntry, to: Path) -> None:
        assert entry.path
        try:
            await asyncio.to_thread(shutil.copyfile, entry.path, to)
        except OSError as error:
            toast(self, f"{to.name} could not be saved: {error.strerror or error}.", failed=True)
        else:
            toast(self, f"Saved {to.name}.", offer=show_folder(to))
