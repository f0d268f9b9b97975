"""The drawer's network part. It reads the capture's file only while it is open."""

from __future__ import annotations

import asyncio
import contextlib

from PySide6.QtWidgets import QWidget

from horizon.backends.tasks import Tasks, in_time
from horizon.capture.exchanges import Exchange, Exchanges
from horizon.capture.network_log import NetworkLog
from horizon.panels.drawer.details import RequestDetails
from horizon.panels.drawer.table import RequestTable, matching
from horizon.panels.kit.sheet import question
from horizon.panels.kit.widgets import STRETCH, Button, Label, LineLabel, column, field, row, styled
from horizon.panels.kit.wording import plural
from horizon.panels.tile.recording_controls import RecordingControls, is_capturing
from horizon.panels.tile.tile import Tile

_PACE_SECONDS = 0.2
_LOSSES = {
    "records_dropped": "{:,} dropped",
    "payloads_truncated": "{:,} cut",
    "file_limit_reached": "file limit reached",
    "writer_failed": "writing failed",
}
_NO_CAPTURE = "Start a capture to see this panel's requests and WebSocket frames."


class NetworkPart(QWidget):
    def __init__(self, tasks: Tasks) -> None:
        super().__init__()
        self._tasks = tasks
        self._tile: Tile | None = None
        self._capture: NetworkLog | None = None
        self._follower: asyncio.Task[None] | None = None
        self._woken = asyncio.Event()
        self.summary = LineLabel(tone="muted", pixels=12)
        self.filter = field("Filter")
        self.filter.setToolTip("Rows that hold every word. -word leaves rows out.")
        self.filter.setProperty("compact", True)
        self.filter.setMaximumWidth(210)
        self.filter.textChanged.connect(self._woken.set)
        self._toggle = Button("Start capture", "record", lambda: self._recorder.toggle_capture(), worded=True)
        self._masking = Button("Mask credentials", "lock", self._switch_masking)
        self._masking.setCheckable(True)
        self._export = Button("Export HAR", "download", lambda: self._recorder.export_har(), worded=True)
        self.table = RequestTable()
        self.table.selectionModel().selectionChanged.connect(self._woken.set)
        self.details = RequestDetails(self._woken.set, self.table.clearSelection)
        self.details.hide()
        self._notice = Label(tone="muted").centred()
        self._empty = styled("", column(STRETCH, self._notice, STRETCH))
        buttons = self._toggle, self._export, self._masking
        self.tools = styled("", row(self.summary, STRETCH, self.filter, 4, *buttons, spacing=2))
        body = row(spacing=8)
        for part, share in ((self._empty, 1), (self.table, 3), (self.details, 2)):
            body.addWidget(part, share)
        self.setLayout(body)
        self.setFocusProxy(self.filter)

    @property
    def _recorder(self) -> RecordingControls:
        assert self._tile
        return self._tile.recorder

    def show_tile(self, tile: Tile | None) -> None:
        """With no tile, it stops reading."""
        self._tile, capture = tile, tile.panel.recording.network if tile else None
        if capture is not self._capture or capture is None:
            if self._follower:
                self._follower.cancel()
            self._capture = capture
            self._follower = self._tasks.spawn(self._follow(capture), "follow a capture") if capture else None
            self.table.show_rows([], extends=False)
            self._say("" if capture else _NO_CAPTURE)
        if tile:
            capturing = is_capturing(tile.panel)
            self._toggle.restyle(*(("Stop", "stop", "live") if capturing else ("Start capture", "record", "primary")))
            self._export.setEnabled(capture is not None)
            self._masking.setChecked(tile.panel.recording.masking)
            self._woken.set()

    def _say(self, notice: str) -> None:
        self._notice.setText(notice)
        self._empty.setVisible(bool(notice))
        self.table.setVisible(not notice)
        self.summary.clear()
        self.details.hide()

    def _switch_masking(self) -> None:
        mine, masking = self._recorder.mine, not self._masking.isChecked()
        self._masking.setChecked(masking)
        if masking:
            words = "Cookies, tokens and passwords will be written to this panel's captures, which its agents can read."
            question(
                self.window(),
                "Stop masking credentials?",
                words,
                "Stop masking",
                lambda: mine.set_masking(False),
                kind="danger",
            )
        else:
            mine.set_masking(True)

    async def _follow(self, capture: NetworkLog) -> None:
        table, words = Exchanges(capture.path), None

        def sift(words: list[str], shown: list[Exchange]) -> tuple[list[Exchange], bool]:
            rows = matching(table.rows[:], words)
            return rows, rows[: len(shown)] == shown

        try:
            while True:
                self._woken.clear()
                active = capture.active
                earlier, words = words, self.filter.text().lower().split()
                more = await asyncio.to_thread(table.catch_up)
                if more or words != earlier:
                    self.table.show_rows(*await asyncio.to_thread(sift, words, self.table.rows.rows))
                self._summarise(capture, len(table.rows))
                self.details.setVisible((chosen := self.table.chosen) is not None)
                if chosen:
                    await self.details.show_exchange(table, chosen)
                with contextlib.suppress(TimeoutError):
                    await in_time(self._woken.wait(), _PACE_SECONDS if active or more else None)
        except OSError as error:
            self._say(f"The capture's file cannot be read: {error.strerror}.")

    def _summarise(self, capture: NetworkLog, total: int) -> None:
        shown, status = len(self.table.rows.rows), capture.status()
        count = f"{total:,} {plural(total, 'request')}"
        if shown != total:
            count = f"{shown:,} of {count}"
        losses = [words.format(status[key]) for key, words in _LOSSES.items() if status[key]]
        self.summary.setText(" · ".join([count, *losses]))
