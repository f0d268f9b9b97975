"""Records one video. Pictures arrive on the event loop, and a thread encodes the latest at each frame's time.

A step's picture is a frame of its own, whatever the frame rate. It trails the step, so a file notes where it lies.
"""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
import errno
import json
import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from horizon._json import Json, if_set
from horizon.backends.contract import Box, Size
from horizon.backends.events import Picture
from horizon.backends.tasks import wait_at_most
from horizon.capture.drawing import AgentPointer, CoveredPicture
from horizon.capture.files import reserve
from horizon.capture.record_log import encoded, read_records

FORMAT = 1
_HOLD_SECONDS = 0.5
_TARGET_SECONDS = 0.7
_FIRST_PICTURE_SECONDS = 2
_MOST_WAITING_STEPS = 32
_STEP_FRAMES = ".frames.ndjson"
log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class VideoSettings:
    quality: int
    compression_level: int
    fps: int
    max_width: int
    max_file_bytes: int


def frame_size(viewport: Size, longest_side: int) -> Size:
    """Never larger than the page, and even, as the codec needs."""
    scale = min(1, longest_side / max(viewport))
    return Size(*(max(2, round(side * scale) // 2 * 2) for side in viewport))


def read_spans(video: Path) -> list[list[float]]:
    """For each stretch between pauses: the time of day at which it began, and the second of the video."""
    spans: list[list[float]] = json.loads(video.with_suffix(".json").read_bytes())["spans"]
    return spans


def read_step_frames(video: Path) -> dict[int, float]:
    """By the number of a step's picture, the second at which to seek its frame."""
    with contextlib.suppress(FileNotFoundError):
        notes = read_records(video.with_suffix(_STEP_FRAMES))
        return {note["picture"]: note["second"] for *_, note in notes}
    return {}


class _Frame(NamedTuple):
    picture: CoveredPicture | None
    """None holds the last one."""
    seconds: float
    pointing: AgentPointer | None = None
    number: int = 0
    """That of a step's picture."""


class VideoRecording:
    def __init__(self, path: Path, viewport: Size, settings: VideoSettings, ended: Callable[[], None]) -> None:
        self.path = path
        self.settings = settings
        self.size = frame_size(viewport, settings.max_width)
        self.state: Literal["recording", "paused", "stopped"] = "recording"
        self._ended = ended
        self._encoded = self._dropped = 0
        self._reason = ""
        self._spans: list[list[float]] = []
        self._earlier_seconds = 0.0
        self._running_since: float | None = None
        self._pending: tuple[CoveredPicture, int, float] | None = None
        """The picture that waits to be encoded, the number of its frame, and its second in the video."""
        self._steps: deque[_Frame] = deque()
        self._latest: CoveredPicture | None = None
        self._target_is_spent = False
        self._pointing: AgentPointer | None = None
        self._target_ends: asyncio.TimerHandle | None = None
        self._turn = -1
        self._stopping = False
        self._change = threading.Condition()
        self._pictured = asyncio.Event()
        self._finished = asyncio.Event()

    @property
    def seconds(self) -> float:
        since = self._running_since
        return self._earlier_seconds + (0 if since is None else time.monotonic() - since)

    def status(self) -> Json:
        return {
            "state": self.state,
            "path": str(self.path),
            "seconds": round(self.seconds, 2),
            "frames_encoded": self._encoded,
            "frames_dropped": self._dropped,
            **self.size._asdict(),
            **if_set(stop_reason=self._reason),
        }

    def put(self, picture: Picture, bars: Sequence[Box] = ()) -> None:
        self._pictured.set()
        if (covered := CoveredPicture(picture.jpeg, picture.width, bars)) != self._latest:
            self._latest = covered
            self._offer(covered)

    def put_step(self, number: int, picture: Picture, bars: Sequence[Box]) -> None:
        """Takes the picture of a step, which no later picture replaces."""
        if self._running_since is None or len(self._steps) >= _MOST_WAITING_STEPS:
            return self.put(picture, bars)
        self._pictured.set()
        self._latest = CoveredPicture(picture.jpeg, picture.width, bars)
        if self._pointing and self._target_is_spent:  # It is an earlier step's.
            self._pointing = self._pointing._replace(target=None)
        self._target_is_spent = True
        with self._change:
            seconds = self.seconds
            self._steps.append(_Frame(self._latest, seconds, self._pointing, number))
            self._pending, self._turn = None, max(self._turn, int(seconds * self.settings.fps))
            self._change.notify()
        return None

    def point_at(self, x: float, y: float, target: Box | None = None) -> None:
        """The pointer stays in the frames from now on, and the outline of its target for a moment."""
        if self._target_ends:
            self._target_ends.cancel()
        if self._latest and self.state == "recording":
            self._pointing, self._target_is_spent = AgentPointer(x, y, target, self._latest.width), False
            self._offer(self._latest)
            if target:
                self._target_ends = asyncio.get_running_loop().call_later(_TARGET_SECONDS, self.point_at, x, y)

    def _offer(self, picture: CoveredPicture) -> None:
        with self._change:
            seconds = self.seconds
            turn = max(int(seconds * self.settings.fps), self._turn + 1)
            # A picture counts as dropped only if its frame has passed, and not if it merely exceeds the frame rate.
            self._dropped += self._pending is not None and self._pending[1] < turn
            self._pending = picture, turn, max(seconds, turn / self.settings.fps)
            self._change.notify()

    async def start(self) -> None:
        """The clock starts with the first picture. A page that gives none starts blank."""
        opened = threading.Event()
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._run, args=[loop, opened], name="video", daemon=True).start()
        await asyncio.to_thread(opened.wait)
        if self._pending is None:
            await self.next_picture(_FIRST_PICTURE_SECONDS)
        if self.state == "recording":
            self.resume()

    async def next_picture(self, seconds: float) -> None:
        self._pictured.clear()
        await wait_at_most(self._pictured.wait(), seconds)

    def _stop_clock(self) -> None:
        with self._change:
            self._earlier_seconds, self._running_since = self.seconds, None
            self._change.notify()

    def pause(self) -> None:
        self._stop_clock()
        self.state = "paused"

    def resume(self) -> None:
        with self._change:
            self._spans.append([time.time(), self._earlier_seconds])
            self._running_since, self.state = time.monotonic(), "recording"
            self._change.notify()

    async def stop(self) -> None:
        self._stopping = True
        self._stop_clock()
        await self._finished.wait()

    def _next(self, last: float) -> _Frame | None:
        """Wait for a picture's turn, or for the time to hold the last one again. None at the end."""
        with self._change:
            while self._steps or not self._stopping:
                if self._steps:
                    return self._steps.popleft()
                now, pending = self.seconds, self._pending
                due = pending[2] if pending else last + max(_HOLD_SECONDS, 1 / self.settings.fps)
                if self._running_since is None:
                    if not (pending and self._spans):
                        self._change.wait()
                        continue
                    due = min(due, now)  # The last look before a pause does not wait for its turn.
                if now < due:
                    self._change.wait(due - now)
                    continue
                seconds = due if pending or last >= 0 else 0
                self._pending, self._turn = None, pending[1] if pending else int(seconds * self.settings.fps)
                return _Frame(pending[0] if pending else None, seconds, self._pointing)
        return None

    def _encode(self, opened: threading.Event) -> None:
        from horizon.capture.video_file import FRAME_MILLIS, FileLimit, VideoFile  # PyAV is slow to import.

        settings = self.settings
        sidecar = reserve(self.path.parent, self.path.with_suffix(".json").name)
        file = VideoFile(self.path, self.size, settings.quality, settings.compression_level, settings.max_file_bytes)
        opened.set()
        millis, spans = -1000, 0
        step_frames: Path | None = None
        try:
            while True:
                due = self._next(millis / 1000)
                frame = due or _Frame(self._pending[0] if self._pending else None, self.seconds, self._pointing)
                if spans != len(self._spans):
                    spans = len(self._spans)
                    sidecar.write_text(json.dumps({"version": FORMAT, "spans": self._spans}))
                millis = max(millis + FRAME_MILLIS, round(frame.seconds * 1000)) if self._encoded else 0
                file.add(frame.picture, millis, frame.pointing)
                self._encoded += 1
                if frame.number:
                    step_frames = step_frames or reserve(self.path.parent, self.path.with_suffix(_STEP_FRAMES).name)
                    with step_frames.open("ab") as notes:
                        second = (millis + FRAME_MILLIS / 2) / 1000
                        notes.write(encoded({"version": FORMAT, "picture": frame.number, "second": second}) + b"\n")
                if due is None:
                    return
        except FileLimit:
            self._reason = "file_limit"
        finally:
            file.close()

    def _run(self, loop: asyncio.AbstractEventLoop, opened: threading.Event) -> None:
        try:
            self._encode(opened)
        except OSError as error:
            self._reason = "disk_full" if error.errno in (errno.ENOSPC, errno.EDQUOT) else "writer_failed"
        except Exception:
            log.exception("A recording failed")
            self._reason = "writer_failed"
        finally:
            loop.call_soon_threadsafe(self._finish)
            opened.set()

    def _finish(self) -> None:
        self._stop_clock()
        self.state, self._pending = "stopped", None
        self._steps.clear()
        self._finished.set()
        self._ended()
