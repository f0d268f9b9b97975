"""The live view. Chromium sends a picture for each acknowledgement, so pacing those paces the stream."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import time
from collections.abc import AsyncIterator, Callable
from typing import TYPE_CHECKING

from horizon.backends.chromium.connection import Session
from horizon.backends.contract import Size
from horizon.backends.events import Picture
from horizon.backends.tasks import Tasks

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

_PICTURES_A_SECOND = 45
_JPEG_QUALITY = 80
_STILL_SECONDS = 0.25
_SILENT_SECONDS = 0.5
_MOST_SILENT_STARTS = 4


class PictureBudget:
    """Pictures share one pipe with the agents' calls, so all tabs together get a fixed number a second."""

    def __init__(self) -> None:
        self._next_turn = 0.0

    def take_turn(self) -> float:
        """Seconds until the caller's turn."""
        now = time.monotonic()
        turn = max(now, self._next_turn)
        self._next_turn = turn + 1 / _PICTURES_A_SECOND
        return turn - now


class Screencast:
    def __init__(self, session: Session, budget: PictureBudget, tasks: Tasks, show: Callable[[Picture], None]) -> None:
        self.zoom = 1.0
        self._session = session
        self._budget = budget
        self._tasks = tasks
        self._show = show
        self._largest: Size | None = None
        self._pictures = self._restarts = 0
        self._was_held_back = False
        self._restarting = asyncio.Lock()
        session.on("Page.screencastFrame", self._on_frame)

    async def set(self, largest: Size | None) -> None:
        self._largest = largest
        await self._restart()

    @contextlib.asynccontextmanager
    async def interrupted(self) -> AsyncIterator[None]:
        try:
            async with self._restarting:
                if self._largest:
                    await self._session.send("Page.stopScreencast")
                yield
        finally:
            if self._largest:
                self._tasks.spawn(self._restart(), "go on with a live view")

    async def _restart(self, tries: int = _MOST_SILENT_STARTS) -> None:
        async with self._restarting:
            self._was_held_back = False
            self._restarts += 1
            await self._session.send("Page.stopScreencast")
            if size := self._largest:
                pictures = self._pictures
                await self._session.send(
                    "Page.startScreencast",
                    format="jpeg",
                    quality=_JPEG_QUALITY,
                    maxWidth=size.width,
                    maxHeight=size.height,
                )
                if tries > 1:
                    self._tasks.spawn(self._retry_if_silent(self._restarts, pictures, tries - 1), "check a live view")

    async def _retry_if_silent(self, restarts: int, pictures: int, tries: int) -> None:
        """A stream that starts while a new tab gets its size may never send a picture, so the old tab stays in view."""
        await asyncio.sleep(_SILENT_SECONDS)
        if (restarts, pictures) == (self._restarts, self._pictures):
            await self._restart(tries)

    def _on_frame(self, frame: cdp.ScreencastFrame) -> None:
        self._pictures += 1
        self._tasks.spawn(self._acknowledge(frame["sessionId"], self._pictures), "acknowledge a picture")
        width = round(frame["metadata"]["deviceWidth"] / self.zoom)
        height = round(frame["metadata"]["deviceHeight"] / self.zoom)
        self._show(Picture(base64.b64decode(frame["data"]), width, height))

    async def _acknowledge(self, cast: int, number: int) -> None:
        await asyncio.sleep(self._budget.take_turn())
        await self._session.send("Page.screencastFrameAck", sessionId=cast)
        self._was_held_back |= self._pictures - number >= 2
        if self._was_held_back and number == self._pictures:
            await asyncio.sleep(_STILL_SECONDS)
            # Chromium drops pictures while three await acknowledgement, and the page's final state may be among them.
            if number == self._pictures:
                await self._restart()
