"""Looks at the page between steps, and again whenever it changes."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from horizon._page.connection import NO_ANSWER
from horizon._page.observation import Observation
from horizon._page.snapshot import observe
from horizon._steps.call import Call
from horizon.backends.tasks import in_time

T = TypeVar("T")
PACE_SECONDS = 0.1


async def look(call: Call, seconds: float | None = None) -> Observation | None:
    """None if the page cannot be read now."""
    with contextlib.suppress(*NO_ANSWER):
        if not (call.page.load.navigating or call.page.blocked):
            return await in_time(observe(call.page, call.reader.refs, call.redact), seconds)
    return None


async def until(call: Call, find: Callable[[], Awaitable[T | None]], give_up: float) -> T | None:
    """Tries at least once, and again whenever the page has changed. Raises Refusal if the page is gone."""
    while True:
        page = call.page
        if page.crashed or call.panel.closed:
            raise page.refusal()
        with contextlib.suppress(*NO_ANSWER):
            if (found := await find()) is not None:
                return found
        if time.monotonic() > give_up:
            return None
        try:
            await page.top.script.changed(millis=round(PACE_SECONDS * 1000))
        except NO_ANSWER:
            await asyncio.sleep(PACE_SECONDS)
