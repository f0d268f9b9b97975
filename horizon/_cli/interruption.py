"""A signal to a command that has panels open: it closes them, keeps its results, and then ends by that signal."""

from __future__ import annotations

import asyncio
import contextlib
import os
import signal
import sys
import time
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn, TextIO, cast

from horizon._json import Json
from horizon._wire.results import Refusal

if sys.platform == "win32":
    _SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGBREAK)
else:
    _SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_CLOSING_SECONDS = 8  # Docker kills after ten.
# `timeout`, launchers and a closing terminal deliver one signal twice.
_ECHO_SECONDS = 0.5


class _Unread:
    """An output whose reader may be gone: a terminal that was closed, or a `tee` that got the same Ctrl+C."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def write(self, text: str) -> None:
        with contextlib.suppress(OSError):
            self._stream.write(text)

    def flush(self) -> None:
        with contextlib.suppress(OSError):
            self._stream.flush()

    def isatty(self) -> bool:
        return self._stream.isatty()


def _end_by(number: signal.Signals) -> NoReturn:
    """A shell leaves a loop at Ctrl+C only if the command died of it."""
    sys.stdout.flush()
    if sys.platform != "win32":
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    os._exit(128 + number)  # A container's first process outlives its own signal.


class Interruption:
    def __init__(self, *, lets_work_end: bool = False) -> None:
        """With `lets_work_end`, only a second signal cuts off the calls under way."""
        self.signal: signal.Signals | None = None
        """The first that came. From then on, nothing new should begin."""
        self._lets_work_end = lets_work_end
        self._last_at = 0.0
        self._cut_off, self._given_up = asyncio.Event(), asyncio.Event()

    @property
    def words(self) -> str:
        return f"It was interrupted by {self.signal.name}." if self.signal else ""

    @property
    def result(self) -> Json:
        """In the place of one that never came."""
        return Refusal("cancelled", self.words).result()

    async def unless_cut_off(self, call: Coroutine[Any, Any, Json]) -> Json:
        if self._cut_off.is_set():
            call.close()
            return self.result
        calling, waiting = asyncio.create_task(call), asyncio.create_task(self._cut_off.wait())
        try:
            await asyncio.wait([calling, waiting], return_when=asyncio.FIRST_COMPLETED)
        finally:
            waiting.cancel()
            calling.cancel()
        await asyncio.wait([calling])
        return self.result if calling.cancelled() else calling.result()

    def _press_on(self) -> None:
        if self._cut_off.is_set():
            self._given_up.set()
        else:
            self._cut_off.set()
            asyncio.get_running_loop().call_later(_CLOSING_SECONDS, self._given_up.set)

    def _note(self, number: int, loop: asyncio.AbstractEventLoop) -> None:
        is_first, now = self.signal is None, time.monotonic()
        if is_first:
            self.signal = signal.Signals(number)
            sys.stdout, sys.stderr = cast(TextIO, _Unread(sys.stdout)), cast(TextIO, _Unread(sys.stderr))
        elif now - self._last_at < _ECHO_SECONDS:
            return
        self._last_at = now
        if not (is_first and self._lets_work_end):
            loop.call_soon_threadsafe(self._press_on)

    def run(self, work: Coroutine[Any, Any, object], conclude: Callable[[], int]) -> int:
        """`conclude` tells the results and gives the exit code. After a signal it runs even if `work` does not end."""

        async def running() -> int:
            loop = asyncio.get_running_loop()
            # What is ignored, as under nohup, stays so.
            heeded = [number for number in _SIGNALS if signal.getsignal(number) is not signal.SIG_IGN]
            earlier = {number: signal.signal(number, lambda got, _: self._note(got, loop)) for number in heeded}
            try:
                working, waiting = asyncio.create_task(work), asyncio.create_task(self._given_up.wait())
                await asyncio.wait([working, waiting], return_when=asyncio.FIRST_COMPLETED)
                if working.done():
                    working.result()
                else:
                    print("horizon: It ends without waiting longer, so a panel may still be open.", file=sys.stderr)
                code = conclude()
                return _end_by(self.signal) if self.signal else code
            finally:
                for number, handler in earlier.items():
                    signal.signal(number, handler)

        return asyncio.run(running())
