"""What is recorded of one panel: its network capture, its video, and its journal."""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import TypeVar

from horizon._browsing.contexts import SharedContext
from horizon._browsing.live_view import LiveView
from horizon._browsing.tabs import Tabs
from horizon._config.file import Config
from horizon._history.record import Aim, Report
from horizon._json import Json
from horizon._page.screenshot import SecretsOf
from horizon._recording.recent_requests import RecentRequests
from horizon._recording.step_journal import StepJournal
from horizon._recording.step_pictures import StepPictures
from horizon._recording.video_source import VideoSource
from horizon._wire.results import Refusal, invalid
from horizon.backends.contract import BackendError, Box
from horizon.backends.events import Picture
from horizon.backends.network import Tap
from horizon.backends.tasks import Tasks, in_time
from horizon.capture.files import reserve
from horizon.capture.har import export_har
from horizon.capture.journal import PICTURES, Journal
from horizon.capture.masking import Masker
from horizon.capture.network_log import CaptureSettings, NetworkLog
from horizon.capture.video import VideoRecording, VideoSettings
from horizon.capture.wildcards import matches

T = TypeVar("T")
_TAP_SECONDS = 8


@contextlib.contextmanager
def writing() -> Iterator[None]:
    """Turn a file error into a refusal."""
    try:
        yield
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        raise Refusal("limit_reached", f"A file could not be read or written: {error.strerror}{place}.") from None


class Recording:
    def __init__(
        self,
        folder: Path,
        masker: Masker,
        shared: SharedContext,
        tabs: Tabs,
        live_view: LiveView,
        report: Report,
        changed: Callable[[], None],
        in_full: Callable[[], bool],
        secrets: Callable[[], SecretsOf | None],
    ) -> None:
        self.masker = masker
        self.journal = Journal(folder / "logs", masker)
        self.pictures = StepPictures(folder / "logs" / PICTURES, tabs, live_view, in_full, secrets)
        self.pictures.on_taken.append(self._film_step)
        self.steps = StepJournal(self.journal, self.pictures, tabs, in_full)
        self.recent = RecentRequests()
        self.network: NetworkLog | None = None
        """The running capture, or the last one."""
        self.video: VideoRecording | None = None
        self._folder, self._shared, self._tabs, self._live_view = folder, shared, tabs, live_view
        self._report, self._changed, self._secrets = report, changed, secrets
        self._camera: VideoSource
        self._closed = False
        self._tap: Tap | None = None
        self._captures = self._videos = 0
        self._person_chose_masking = False
        self._turn = asyncio.Lock()
        self._tasks = Tasks(Refusal)

    @property
    def masking(self) -> bool:
        return self.masker.enabled

    def point_at(self, aim: Aim | None) -> None:
        """Show the pointer there in the video."""
        if aim and self.video and self.video.state == "recording":
            self.video.point_at(*aim)

    def _film_step(self, number: int, picture: Picture, bars: list[Box]) -> None:
        if self.video and self.video.state == "recording":
            self.video.put_step(number, picture, bars)

    def configure(self, config: Config) -> None:
        if not self._person_chose_masking:
            self.masker.enabled = config.browser.network.mask_credentials

    def choose_masking(self, on: bool) -> None:
        self.masker.enabled, self._person_chose_masking = on, True
        self._changed()

    async def _in_turn(self, work: Callable[[], Awaitable[T]]) -> T:
        """Run one start or stop at a time, and finish it even if the caller is cancelled."""

        async def working() -> T:
            async with self._turn:
                try:
                    with writing():
                        return await work()
                finally:
                    self._changed()

        return await asyncio.shield(self._tasks.spawn(working(), "start or stop recording"))

    async def _new_file(self, kind: str, name: str) -> Path:
        if self._closed:
            raise Refusal("panel_not_found", "The panel was closed.")
        return await asyncio.to_thread(reserve, self._folder / kind, name)

    async def start_network(self, settings: CaptureSettings) -> None:
        async def start() -> None:
            capture_id = f"c{self._captures + 1}"
            path = await self._new_file("network", f"{capture_id}.ndjson")
            self._captures += 1
            await self._stop_network()
            self.network = capture = NetworkLog(path, settings, self._shared.context.coverage, self.masker, capture_id)
            self._tap = Tap(
                capture.add,
                lambda tab: any(page.tab is tab for page in self._tabs.all),
                functools.partial(matches, settings.url_patterns),
                settings.include_http,
                settings.include_http_bodies,
                settings.include_websocket,
            )
            try:
                await in_time(self._shared.context.start_tap(self._tap), _TAP_SECONDS)
            except (BackendError, TimeoutError):
                await self._stop_network()
                raise Refusal("browser_unavailable", "The browser did not start the capture. Try again.") from None
            await capture.log.flush()

        await self._in_turn(start)

    async def _stop_network(self) -> None:
        tap, self._tap = self._tap, None
        if tap and self.network:
            with contextlib.suppress(BackendError, TimeoutError):
                await in_time(self._shared.context.stop_tap(tap), _TAP_SECONDS)
            await self.network.close()

    async def stop_network(self) -> None:
        await self._in_turn(self._stop_network)

    def capture(self) -> NetworkLog:
        if self.network is None:
            raise invalid("This panel has had no network capture. Start one with browser_network.")
        return self.network

    async def capture_after_change(self) -> NetworkLog:
        """A capture that has just ended may be making way for another."""
        async with self._turn:
            return self.capture()

    async def export_har(self) -> Path:
        capture = self.capture()
        await self.flush()
        with writing():
            return await asyncio.to_thread(export_har, capture.path)

    async def flush(self) -> None:
        await self.steps.flush()
        await self.journal.flush()
        if self.network:
            await self.network.log.flush()

    async def start_video(self, settings: VideoSettings) -> None:
        async def start() -> None:
            if self.video and self.video.state != "stopped":
                raise invalid(f"This panel's video is {self.video.state}. Stop it before you start another.")
            path = await self._new_file("videos", f"v{self._videos + 1}.webm")
            self._videos += 1
            self.video = video = VideoRecording(path, self._tabs.viewport, settings, self._video_ended)
            self._camera = VideoSource(video, self._tabs, self._live_view, self._secrets)
            self._camera.start()
            await video.start()

        await self._in_turn(start)

    def _video_ended(self) -> None:
        assert self.video
        self._camera.stop()
        if reason := self.video.status().get("stop_reason"):
            self._report("system", "video_stopped", reason)
        self._changed()

    async def pause_video(self, pause: bool) -> None:
        async def switch() -> None:
            video = self.video
            if video and pause:
                await self._camera.take_last_look()
            if video is None or video.state == "stopped":
                raise invalid("No video is being recorded. Start one with browser_video.")
            if pause:
                video.pause()
                self._camera.stop()
            elif video.state == "paused":
                video.resume()
                self._camera.start()

        await self._in_turn(switch)

    async def _stop_video(self) -> None:
        if self.video:
            await self._camera.take_last_look()
            await self.video.stop()

    async def stop_video(self) -> None:
        await self._in_turn(self._stop_video)

    async def close(self) -> None:
        self._closed = True
        await self.stop_video()
        await self.stop_network()
        await self.steps.flush()
        is_fit_cover = self._tabs.current.url != "about:blank" and not self._tabs.current.forms.private_entries
        if self._live_view.latest and not self.pictures.latest and is_fit_cover:
            await self.pictures.keep_as_cover(self._live_view.latest.jpeg)
        await self.journal.close()

    def status(self) -> Json:
        capture = {"active": self.network.active, "capture_id": self.network.id} if self.network else {"active": False}
        return {
            "network_capture": capture | self._shared.context.coverage._asdict(),
            "video_capture": {"state": self.video.state if self.video else "idle"},
        }
