"""Waits for a new document or route to be worth reading: many draw only once their first requests are answered."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable

from horizon._page.connection import NO_ANSWER
from horizon._page.page import Page
from horizon.backends.tasks import in_time

_FIRST_REQUESTS_SECONDS = 2.0
_READ_SECONDS = 3.0
_LATE_DRAWING_SECONDS = 1.0
_SLOW_DRAWING_SECONDS = 6.0
_DEBOUNCE_SECONDS = 0.35
_NAVIGATION_SECONDS = 10
_STILL_MILLIS = 150


async def _drawn_when(page: Page, is_answered: Callable[[], bool], until: float) -> None:
    """Wait until `is_answered` holds across a paint, since drawing a response may start another request."""
    with contextlib.suppress(*NO_ANSWER):
        while await page.until(is_answered, until - time.monotonic()):
            await in_time(page.top.script.next_paint(), _FIRST_REQUESTS_SECONDS)
            if is_answered():
                break


async def arrive(page: Page, deadline: float) -> bool:
    """Let the document be parsed, and fetch what it first asks for. Says whether it got that far."""
    while time.monotonic() < deadline and not page.blocked:
        if not await page.until(lambda: page.load.is_parsed, deadline - time.monotonic()):
            break
        commits, until = page.load.commits, min(deadline, time.monotonic() + _FIRST_REQUESTS_SECONDS)
        await _drawn_when(page, lambda: page.requests.are_quiet, until)
        if not page.load.has_left(commits):
            page.load.note_arrived()
            return True
    return page.blocked


async def before_reading(page: Page) -> None:
    """A navigation returns at its commit, so the first reading of a document or a route waits for its requests."""
    deadline = time.monotonic() + _READ_SECONDS
    await page.until(lambda: page.load.is_parsed, _READ_SECONDS)
    if not page.load.has_arrived and not page.requests.are_quiet:
        await arrive(page, deadline)
    if page.load.routed_at and not page.load.is_route_awaited:
        page.load.note_route_awaited()
        # A router starts its work a moment after the address has changed. An action's watch has waited for that.
        if page.load.awaits_view or not page.load.was_read:
            await _drawn_when(page, lambda: not page.load.awaits_view, deadline)
    if page.load.is_route_awaited and not page.load.awaits_view:
        page.load.note_view_shown()


def may_draw_more(page: Page, shows_waiting: bool) -> bool:
    """Whether a page that nobody has read yet could still draw what it lacks."""
    age = time.monotonic() - page.load.shown_at
    is_working = shows_waiting or not page.requests.are_quiet
    return not page.load.is_readable or age < (_SLOW_DRAWING_SECONDS if is_working else _LATE_DRAWING_SECONDS)


async def come_to_rest(page: Page, input_at: float) -> None:
    """After input that was not watched, wait a few seconds at most for the page to stop reacting to it."""
    await asyncio.sleep(max(0, input_at + _DEBOUNCE_SECONDS - time.monotonic()))
    deadline = input_at + _READ_SECONDS
    while time.monotonic() < deadline and not page.blocked:
        if not page.load.is_parsed:
            await arrive(page, input_at + _NAVIGATION_SECONDS)
        await page.until(lambda: page.requests.are_quiet, deadline - time.monotonic())
        with contextlib.suppress(*NO_ANSWER):
            is_still = await in_time(page.top.script.is_still(millis=_STILL_MILLIS), _READ_SECONDS)
            if is_still and page.load.is_parsed and page.requests.are_quiet:
                return
