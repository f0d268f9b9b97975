"""What the person records from the window. Each of these is audited, and none makes agents yield."""

from __future__ import annotations

from collections.abc import Awaitable
from pathlib import Path
from typing import Any, TypeVar

from horizon._core.app import App
from horizon._core.panel import Panel
from horizon._wire.results import Refusal
from horizon.capture.network_log import CaptureSettings

T = TypeVar("T")


class RecordingCommands:
    def __init__(self, app: App, panel: Panel) -> None:
        self._app = app
        self._panel = panel
        self._recording = panel.recording

    async def _audited(self, action: str, work: Awaitable[T], **details: Any) -> T:
        try:
            result = await work
        except Refusal as refusal:
            self._panel.record("person", action, refusal.code, **details)
            raise
        self._panel.record("person", action, "ok", **details)
        return result

    async def start_network(self, bodies: bool = True) -> None:
        await self._app.reload_config()
        self._recording.configure(self._app.config)
        settings = CaptureSettings(include_http_bodies=bodies)
        await self._audited("network", self._recording.start_network(settings), operation="start")

    async def stop_network(self) -> None:
        await self._audited("network", self._recording.stop_network(), operation="stop")

    async def export_har(self) -> Path:
        return await self._audited("network", self._recording.export_har(), operation="export")

    async def start_video(self) -> None:
        await self._app.reload_config()
        settings = self._app.config.browser.video.settings()
        await self._audited("video", self._recording.start_video(settings), operation="start")

    async def pause_video(self) -> None:
        await self._audited("video", self._recording.pause_video(True), operation="pause")

    async def resume_video(self) -> None:
        await self._audited("video", self._recording.pause_video(False), operation="resume")

    async def stop_video(self) -> None:
        await self._audited("video", self._recording.stop_video(), operation="stop")

    async def export_report(self) -> Path:
        return await self._audited("export", self._app.export_report(self._panel.workspace_key, self._panel.id))

    def set_masking(self, on: bool) -> None:
        self._panel.record("person", "masking", "ok", on=on)
        self._recording.choose_masking(on)
