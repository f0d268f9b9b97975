"""Watches the input of a step that the person teaches, as an agent's is watched, without holding up the next."""

from __future__ import annotations

import asyncio
import time

from horizon._core.panel import Panel
from horizon._history.record import StepRecord
from horizon._page.frames import Element
from horizon._page.outcome import Outcome
from horizon._page.submission import Means
from horizon._page.watch import Watch, watching

_SETTLE_SECONDS = 10
_HURRIED_SECONDS = 1


class StepWatch:
    def __init__(self, panel: Panel, record: StepRecord, target: Element, means: Means) -> None:
        self._panel, self._page = panel, panel.page
        self._watch: Watch | None = None
        self._armed, self._sent = asyncio.Event(), asyncio.Event()
        self._task = self._page.tasks.spawn(self._follow(record, target, means), "watch a taught step")
        self._task.add_done_callback(lambda _: self._armed.set())

    async def _follow(self, record: StepRecord, target: Element, means: Means) -> None:
        async with watching(self._page, "click" if means == "click" else "press", target) as watch:
            self._watch = watch
            self._armed.set()
            await self._sent.wait()
            try:
                await watch.settle(time.monotonic() + _SETTLE_SECONDS, True, lambda: None)
                record.judged, record.requests = await Outcome.of(watch, means), watch.own_requests()
                self._panel.flow.record(record)
            finally:
                # A watch hears a copy in the person's place.
                if watch.copied and self._panel.on_signal:
                    self._panel.on_signal(self._page, "copied", watch.copied)

    async def armed(self) -> None:
        await self._armed.wait()

    def note_sent(self) -> None:
        self._sent.set()

    async def end(self) -> None:
        """The person has gone on, so what has not come by now is not this step's."""
        self.note_sent()
        if self._watch:
            self._watch.is_hurried = True
        await asyncio.wait([self._task], timeout=_HURRIED_SECONDS)
        self._task.cancel()
        await asyncio.wait([self._task])
