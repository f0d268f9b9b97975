"""The live view. Firefox has no screencast, so a picture is asked for whenever its compositor has drawn."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import time
from collections.abc import AsyncIterator, Callable

from horizon.backends.contract import BackendError, Size
from horizon.backends.events import Picture
from horizon.backends.firefox.privileged import Privileged

_FRAMES_A_SECOND = 24
_CHANGES_OF_MOTION = 2
_STILL_SECONDS = 0.3
_MOST_WAITS = 4
_LEAST_REST_SECONDS = 0.005


class PictureBudget:
    """Pictures are taken on the thread that serves the agents' calls, so all tabs together get one at a time."""

    def __init__(self) -> None:
        self._line = asyncio.Lock()
        self._next_turn = 0.0

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        async with self._line:
            await asyncio.sleep(self._next_turn - time.monotonic())
            began = time.monotonic()
            yield
            self._next_turn = max(began + 1 / _FRAMES_A_SECOND, time.monotonic() + _LEAST_REST_SECONDS)


async def stream(
    privileged: Privileged, budget: PictureBudget, tab: str, largest: Size, show: Callable[[Picture], None]
) -> None:
    """Runs until it is cancelled, as it is when the tab ends."""
    while True:
        # A tab refuses while it moves to another process.
        with contextlib.suppress(BackendError):
            await _follow(privileged, budget, tab, largest, show)
        await asyncio.sleep(_STILL_SECONDS)


async def _follow(
    privileged: Privileged, budget: PictureBudget, tab: str, largest: Size, show: Callable[[Picture], None]
) -> None:
    last, changes, changed_at, waits = None, 0, 0.0, 1
    while True:
        moving = changes >= _CHANGES_OF_MOTION
        async with budget.turn():
            taken = await privileged.call("picture", tab=tab, largest=largest, moving=moving)
        if taken != last:
            last, changes, changed_at, waits = taken, changes + 1, time.monotonic(), 1
            width, height, jpeg = taken.split(",")
            show(Picture(base64.b64decode(jpeg), int(width), int(height)))
        elif not moving:
            # Firefox can fail to report a paint, so a still page is pictured again, at growing intervals.
            for _ in range(waits):
                if await privileged.call("redrawn", tab=tab):
                    break
            else:
                waits = min(2 * waits, _MOST_WAITS)
            changes = 0
        elif time.monotonic() - changed_at > _STILL_SECONDS:
            changes = 0
