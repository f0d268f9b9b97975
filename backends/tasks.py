"""Helpers for asyncio: waits that may run out, and a group of background tasks."""

from __future__ import annotations

import asyncio
import contextlib
import functools
import inspect
import logging
from collections.abc import Awaitable, Coroutine
from typing import Any, TypeVar

from horizon.backends.contract import BackendError

T = TypeVar("T")
log = logging.getLogger(__name__)


async def in_time(work: Awaitable[T], seconds: float | None) -> T:
    """As `asyncio.wait_for`, which in Python 3.11 loses a cancellation that comes just as the work ends."""
    task = asyncio.current_task()
    assert task
    earlier = task.cancelling()
    try:
        return await asyncio.wait_for(work, seconds)  # noqa: TID251
    finally:
        if task.cancelling() > earlier:
            raise asyncio.CancelledError


async def wait_at_most(work: Awaitable[object], seconds: float) -> None:
    """Running out of time is no error. The work is then cancelled."""
    with contextlib.suppress(TimeoutError):
        await in_time(work, seconds)


def _wrapped_in(work: Coroutine[Any, Any, Any]) -> list[Coroutine[Any, Any, Any]]:
    """The coroutines among the arguments of one that has not begun, and among theirs."""
    given = filter(inspect.iscoroutine, inspect.getcoroutinelocals(work).values())
    return [one for inner in given for one in (inner, *_wrapped_in(inner))]


def _close_unbegun(wrapped: list[Coroutine[Any, Any, Any]], task: asyncio.Task[Any]) -> None:
    """A task that is cancelled before its first turn runs no line, so it cannot close the work that it was given."""
    for work in wrapped:
        if task.cancelled() and inspect.getcoroutinestate(work) == inspect.CORO_CREATED:
            work.close()


class Tasks:
    """It keeps its tasks alive, cancels them together, and logs their unexpected errors."""

    def __init__(self, *expected: type[Exception]) -> None:
        # A browser that went away is reported by its own event, not by each task that it cut short.
        self._expected: tuple[type[Exception], ...] = (BackendError, *expected)
        self._running: set[asyncio.Task[Any]] = set()

    def spawn(self, work: Coroutine[Any, Any, T], name: str) -> asyncio.Task[T]:
        task = asyncio.get_running_loop().create_task(work, name=name)
        self._running.add(task)
        task.add_done_callback(self._ended)
        if wrapped := _wrapped_in(work):
            task.add_done_callback(functools.partial(_close_unbegun, wrapped))
        return task

    def _ended(self, task: asyncio.Task[Any]) -> None:
        self._running.discard(task)
        error = None if task.cancelled() else task.exception()
        if error and not isinstance(error, self._expected):
            log.error("%s failed", task.get_name(), exc_info=error)

    def cancel(self) -> None:
        for task in self._running - {asyncio.current_task()}:
            task.cancel()

    async def finish(self, seconds: float) -> None:
        """Let the work end by itself, for a while."""
        if self._running:
            await asyncio.wait(self._running, timeout=seconds)
        await self.close()

    async def close(self) -> None:
        self.cancel()
        await asyncio.gather(*self._running - {asyncio.current_task()}, return_exceptions=True)
