"""Looks at the page between steps, and waits for it to show what a step expects."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from horizon._flows import patterns
from horizon._flows.page_text import announced_since, as_text, facts_of
from horizon._page.connection import Interrupted
from horizon._page.observation import Observation
from horizon._page.snapshot import observe
from horizon._steps.call import Call
from horizon.backends.contract import BackendError

T = TypeVar("T")
PACE_SECONDS = 0.1
_UNANSWERED = (BackendError, Interrupted, TimeoutError)


async def look(call: Call, seconds: float | None = None) -> Observation | None:
    """None if the page cannot be read now."""
    with contextlib.suppress(*_UNANSWERED):
        if not (call.page.load.navigating or call.page.blocked):
            return await asyncio.wait_for(observe(call.page, call.reader.refs, call.redact), seconds)
    return None


async def until(call: Call, find: Callable[[], Awaitable[T | None]], give_up: float) -> T | None:
    """Tries at least once, and again whenever the page has changed. Raises Refusal if the page is gone."""
    while True:
        page = call.page
        if page.crashed or call.panel.closed:
            raise page.refusal()
        with contextlib.suppress(*_UNANSWERED):
            if (found := await find()) is not None:
                return found
        if time.monotonic() > give_up:
            return None
        try:
            await page.top.script.changed(millis=round(PACE_SECONDS * 1000))
        except _UNANSWERED:
            await asyncio.sleep(PACE_SECONDS)


def shows(call: Call, pattern: str, now: Observation, before: Observation | None, but_for: str | None = None) -> bool:
    """Also in a message that has come and gone since `before`. The line with the ref `but_for` does not count."""
    facts = [*facts_of(line for line in now.lines if line.ref != but_for), *announced_since(before, now)]
    return patterns.occurs(pattern, call.redact(as_text(facts)))


async def comes_to_show(
    call: Call, pattern: str, before: Observation | None, but_for: str | None, give_up: float
) -> bool:
    async def find() -> bool | None:
        if dialog := call.page.dialog:
            return patterns.occurs(pattern, call.redact(dialog.message))
        now = await look(call, max(give_up - time.monotonic(), 1))
        return True if now and shows(call, pattern, now, before, but_for) else None

    return bool(await until(call, find, give_up))
