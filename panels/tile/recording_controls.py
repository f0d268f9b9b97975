"""A panel's recording buttons and commands: video, network capture, and the session report."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from horizon._person import AppState, PanelCommands, PanelState
from horizon.panels.kit.menus import Command
from horizon.panels.kit.timers import timer
from horizon.panels.kit.toast import toast, toast_if_refused
from horizon.panels.kit.widgets import Button
from horizon.panels.tile.downloads import open_file, show_folder
from horizon.panels.tile.header import MEDIUM, ROOMY

_STOP_REASONS = {"file_limit": "its file reached its limit", "disk_full": "the disk is full"}


def is_filming(panel: PanelState) -> bool:
    return panel.recording.video is not None and panel.recording.video.state != "stopped"


def is_capturing(panel: PanelState) -> bool:
    return panel.recording.network is not None and panel.recording.network.active


class RecordingControls:
    def __init__(self, app: AppState, panel: PanelState, person: PanelCommands, tile: QWidget) -> None:
        self._app, self._panel, self._window = app, panel, tile.window()
        self.mine = person.recording
        self.button = Button("Record video", "record", self.toggle_video)
        self._was_filming = self._timed = False
        self._clock = timer(tile, 1000, self._show_time, repeats=True)

    def refresh(self, width: int) -> None:
        video, filming = self._panel.recording.video, is_filming(self._panel)
        self.button.setVisible(width >= ROOMY or filming)
        self._timed = width >= MEDIUM
        self._show_time()
        if not (video and video.state == "recording"):
            self._clock.stop()
        elif not self._clock.isActive():
            self._clock.start()
        if video and self._was_filming and not filming and (reason := video.status().get("stop_reason")):
            words = f"The video stopped, as {_STOP_REASONS.get(reason, 'it could not be written')}."
            toast(self._window, words, failed=True, offer=show_folder(video.path))
        self._was_filming = filming

    def _show_time(self) -> None:
        if (video := self._panel.recording.video) and is_filming(self._panel):
            minutes, seconds = divmod(int(video.seconds), 60)
            self.button.restyle(
                f"{minutes}:{seconds:02}", "pause" if video.state == "paused" else "stop", "live", self._timed
            )
            self.button.setAccessibleName("Stop recording")
            self.button.setToolTip("Stop recording")
        else:
            self.button.restyle("Record video", "record", "ghost", False)

    def _run(self, work: Callable[[], Awaitable[object]]) -> None:
        self._app.tasks.spawn(toast_if_refused(self._window, work()), "the person's recording")

    def _saved(self, what: str, path: Path) -> None:
        toast(self._window, f"Saved {what} as {path.name}.", offer=show_folder(path))

    def toggle_video(self) -> None:
        async def stop() -> None:
            await self.mine.stop_video()
            assert self._panel.recording.video
            self._saved("the video", self._panel.recording.video.path)

        self._run(stop if is_filming(self._panel) else self.mine.start_video)

    def toggle_capture(self) -> None:
        self._run(self.mine.stop_network if is_capturing(self._panel) else self.mine.start_network)

    def export_har(self) -> None:
        async def export() -> None:
            self._saved("the capture", await self.mine.export_har())

        self._run(export)

    def export_report(self) -> None:
        async def export() -> None:
            page = await self.mine.export_report()
            toast(self._window, "The report is ready.", offer=Command("Open", "", lambda: open_file(page)))

        self._run(export)

    def commands(self) -> list[Command]:
        video = self._panel.recording.video
        report = Command("Export a session report", "report", self.export_report)
        if not is_filming(self._panel):
            return [Command("Record video", "record", self.toggle_video), report]
        if video and video.state == "paused":
            pausing = Command("Resume recording", "play", lambda: self._run(self.mine.resume_video))
        else:
            pausing = Command("Pause recording", "pause", lambda: self._run(self.mine.pause_video))
        return [Command("Stop recording", "stop", self.toggle_video), pausing, report]
