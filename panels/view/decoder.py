"""Decodes a panel's JPEGs at the size at which they are shown, off the window's thread."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage

from horizon.backends.events import Picture
from horizon.backends.tasks import Tasks

# One thread for all panels: the browsers need the other cores.
_THREAD = ThreadPoolExecutor(1, "decoder")


class Decoded(NamedTuple):
    image: QImage
    viewport: QSize


class Decoder:
    """A picture that comes while another is decoded replaces the one that waits."""

    def __init__(
        self, tasks: Tasks, room: Callable[[QSize], QSize], show: Callable[[Decoded], Awaitable[None]]
    ) -> None:
        self._tasks = tasks
        self._room = room
        self._show = show
        self._waiting: Picture | None = None
        self._working: asyncio.Task[None] | None = None
        self._codec: Any = None
        self._scaler: Any = None

    def put(self, picture: Picture) -> None:
        self._waiting = picture
        if self._working is None or self._working.done():
            self._working = self._tasks.spawn(self._work(), "decode a picture")

    def stop(self) -> None:
        if self._working:
            self._working.cancel()
        self._waiting = self._working = None

    async def _work(self) -> None:
        while picture := self._waiting:
            self._waiting, viewport = None, QSize(picture.width, picture.height)
            size = self._room(viewport).expandedTo(QSize(1, 1))
            if image := await asyncio.get_running_loop().run_in_executor(_THREAD, self._decode, picture.jpeg, size):
                await self._show(Decoded(image, viewport))

    def _decode(self, jpeg: bytes, size: QSize) -> QImage | None:
        import av  # Slow to import, so not on the window's thread.
        from av.video.reformatter import VideoReformatter

        if self._codec is None:
            self._codec, self._scaler = av.CodecContext.create("mjpeg", "r"), VideoReformatter()
        with contextlib.suppress(av.FFmpegError):
            for frame in self._codec.decode(av.Packet(jpeg)):
                # Browsers round a scaled frame's size their own way, and resampling it by a pixel would blur it.
                if abs(frame.width - size.width()) <= 2 and abs(frame.height - size.height()) <= 2:
                    size = QSize(frame.width, frame.height)
                scaled = self._scaler.reformat(frame, size.width(), size.height(), "bgra", interpolation="BICUBIC")
                plane = scaled.planes[0]
                image = QImage(
                    memoryview(plane), plane.width, plane.height, plane.line_size, QImage.Format.Format_RGB32
                )
                return image.copy()
        return None


def fitted(viewport: QSize, room: QSize) -> QSize:
    """A page is scaled down to fit, and never up."""
    return viewport.scaled(room.boundedTo(viewport), Qt.AspectRatioMode.KeepAspectRatio)
