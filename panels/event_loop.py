"""Joins asyncio's event loop and Qt's: either can be the one that drives the other."""

from __future__ import annotations

import asyncio
import gc
import heapq
import math
import sys
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from typing import Any

import qasync
from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtWidgets import QApplication

from horizon.panels.kit.timers import timer

_TURN_SECONDS = 0.004
_GUEST_PACE_SECONDS = 0.008
_COLLECT_MILLIS = 500
# Qt calls into Python dozens of times for one layout, and each call waits this long for a busy thread to give way.
_SWITCH_SECONDS = 0.0005


def _collect() -> None:
    due = [count > threshold for count, threshold in zip(gc.get_count(), gc.get_threshold(), strict=True)]
    if due[0]:
        gc.collect(2 if due[2] else 1 if due[1] else 0)


def _share_thread(qt: QApplication) -> QTimer:
    """Collects garbage on Qt's thread only. Python would do so on any thread, and destroy Qt's objects there."""
    collector = timer(qt, _COLLECT_MILLIS, _collect, repeats=True)
    collector.start()
    gc.disable()
    sys.setswitchinterval(_SWITCH_SECONDS)
    return collector


def run_beside(qt: QApplication) -> None:
    """For an asyncio loop that already runs, and so cannot be replaced: it processes Qt's events at intervals."""

    def take_turn() -> None:
        asyncio.get_running_loop().call_later(_GUEST_PACE_SECONDS, take_turn)
        qt.processEvents()
        qt.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    _share_thread(qt)
    asyncio.get_running_loop().call_soon(take_turn)


class QtEventLoop(qasync.QEventLoop):  # type: ignore[misc]
    """qasync gives each callback a Qt timer of its own, and keeps it when it is cancelled. Here all share one."""

    def __init__(self, qt: QApplication) -> None:
        self._soon: deque[asyncio.Handle] = deque()
        self._later: list[asyncio.TimerHandle] = []
        self._in_turn = False
        self._next_turn = QTimer(singleShot=True, timerType=Qt.TimerType.PreciseTimer)
        self._next_turn.timeout.connect(self._take_turn)
        super().__init__(qt)
        self.set_default_executor(ThreadPoolExecutor(thread_name_prefix="worker"))
        self._collector = _share_thread(qt)
        gc.freeze()  # Visiting all that was imported would add a tenth of a second to each full collection.

    def call_soon(self, callback: Callable[..., object], *given: Any, context: Context | None = None) -> asyncio.Handle:
        self._soon.append(handle := asyncio.Handle(callback, given, self, context))
        if len(self._soon) == 1:
            self._plan()
        return handle

    def call_at(
        self, when: float, callback: Callable[..., object], *given: Any, context: Context | None = None
    ) -> asyncio.TimerHandle:
        heapq.heappush(self._later, handle := asyncio.TimerHandle(when, callback, given, self, context))
        if self._later[0] is handle:
            self._plan()
        return handle

    def call_later(
        self, delay: float, callback: Callable[..., object], *given: Any, context: Context | None = None
    ) -> asyncio.TimerHandle:
        return self.call_at(time.monotonic() + delay, callback, *given, context=context)

    def _plan(self) -> None:
        if self._in_turn or self.is_closed():
            return
        while self._later and self._later[0].cancelled():
            heapq.heappop(self._later)
        if self._soon or self._later:
            seconds = 0 if self._soon else min(max(0, self._later[0].when() - time.monotonic()), 3600)
            self._next_turn.start(math.ceil(seconds * 1000))

    def _take_turn(self) -> None:
        """A turn is short, so that input and painting never wait long."""
        began, self._in_turn = time.monotonic(), True
        while self._later and self._later[0].when() <= began:
            self._soon.append(heapq.heappop(self._later))
        try:
            while self._soon:
                if not (handle := self._soon.popleft()).cancelled():
                    handle._run()
                if time.monotonic() > began + _TURN_SECONDS:
                    break
        finally:
            self._in_turn = False
            self._plan()

    def close(self) -> None:
        super().close()
        self._next_turn.stop()
        self._collector.stop()
        gc.unfreeze()
        gc.collect()
        gc.enable()
