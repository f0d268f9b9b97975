"""Gives a video its pictures, with every secret covered.

A streamed picture trails the page, so nobody can say where its secrets lie. Once a secret is in use, and while a field
holds a typed password, code or card, the stream only tells of changes, and each picture is taken as a step's is.
"""

from __future__ import annotations

import asyncio
import contextlib
import functools
from collections.abc import Callable

from horizon._browsing.live_view import LiveView
from horizon._browsing.tabs import Tabs
from horizon._page.connection import NO_RESULT
from horizon._page.page import Page
from horizon._page.screenshot import SecretsOf, glimpse
from horizon.backends.contract import Box, Unsupported
from horizon.backends.events import Picture
from horizon.backends.tasks import Tasks, in_time
from horizon.capture.pictures import small_jpeg
from horizon.capture.video import VideoRecording

_PICTURE_LAG_SECONDS = 0.05
_LAST_LOOK_SECONDS = 0.5
_TAKING_SECONDS = 3
_RETRY_SECONDS = 0.1
_DOUBTS_BEFORE_BLACK = 4


async def _jpeg_of(page: Page) -> bytes:
    try:
        return await page.tab.glimpse()
    except Unsupported:
        return (await asyncio.to_thread(small_jpeg, await page.tab.screenshot(None)))[0]


class VideoSource:
    def __init__(
        self, video: VideoRecording, tabs: Tabs, live_view: LiveView, secrets: Callable[[], SecretsOf | None]
    ) -> None:
        self._video, self._tabs, self._live_view, self._secrets = video, tabs, live_view, secrets
        self._streamed: Picture | None = None
        self._changed = asyncio.Event()
        self._tasks = Tasks()

    def start(self) -> None:
        self.stop()
        self._tasks.spawn(self._follow(), "picture a page that may show secrets")
        self._live_view.watch(self._on_picture, self._video.size, 1 / self._video.settings.fps)
        # A page that stands still sends its picture only to a stream that starts.
        self._live_view.restart()

    def stop(self) -> None:
        self._live_view.unwatch(self._on_picture)
        self._tasks.cancel()
        self._streamed = None

    async def take_last_look(self) -> None:
        """Pictures trail the page, and a video should end on what the last action did."""
        if self._video.state != "recording" or self._tabs.current.blocked:
            return
        if self._must_cover():
            self._tasks.cancel()
            await self._take()
        else:
            await asyncio.sleep(_PICTURE_LAG_SECONDS)
            self._live_view.restart()
            await self._video.next_picture(_LAST_LOOK_SECONDS)

    def _must_cover(self) -> bool:
        return bool(self._secrets()) or self._tabs.current.forms.may_show_private

    def _on_picture(self, picture: Picture) -> None:
        if not self._must_cover():
            self._video.put(picture)
        elif picture != self._streamed:
            self._changed.set()
        self._streamed = picture

    async def _take(self) -> bool:
        page, viewport = self._tabs.current, self._tabs.viewport
        with contextlib.suppress(*NO_RESULT):
            taking = glimpse(page, self._secrets(), functools.partial(_jpeg_of, page))
            found = await in_time(taking, _TAKING_SECONDS)
            if found and viewport == self._tabs.viewport:
                self._video.put(Picture(found[0], *viewport), found[1])
                return True
        return False

    async def _follow(self) -> None:
        """Take a picture at each change. If the secrets cannot be located, soon show black rather than a stale page."""
        loop, doubts = asyncio.get_running_loop(), 0
        while await self._changed.wait():
            self._changed.clear()
            next_turn, seen = loop.time() + 1 / self._video.settings.fps, self._streamed
            doubts = 0 if await self._take() else doubts + 1
            if doubts >= _DOUBTS_BEFORE_BLACK and (streamed := self._streamed) and not self._tabs.current.blocked:
                # Its height is given in whole pixels, and may fall short.
                self._video.put(streamed, [Box(0, 0, streamed.width, 2 * streamed.height)])
            if doubts or self._streamed != seen:  # The stream may have resumed with a newer picture meanwhile.
                self._changed.set()
            await asyncio.sleep(max(next_turn - loop.time(), _RETRY_SECONDS if doubts else 0))
