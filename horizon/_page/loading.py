"""Waits for a new document or route to be worth reading: many draw only once their first requests are answered."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Callable

from horizon._page.page import Interrupted, Page
from horizon.backends.contract import BackendError

_FIRST_REQUESTS_SECONDS = 2.0
_READ_SECONDS = 3.0
_LATE_DRAWING_SECONDS = 1.0
_SLOW_DRAWING_SECONDS = 6.0
_DEBOUNCE_SECONDS = 0.35
_NAVIGATION_SECONDS = 10
_STILL_MILLIS = 150


def _is_quiet(page: Page) -> bool:
    return not any(one.holds_up_drawing for one in page.requests.values())


def is_parsed(page: Page) -> bool:
    return page.reached("dom_content_loaded") and not page.navigating


def is_there(page: Page) -> bool:
    return is_parsed(page) and not page.awaits_view


async def _drawn_when(page: Page, is_answered: Callable[[], bool], until: float) -> None:
    """An answer is drawn with the next paint, and may lead to another request."""
    with contextlib.suppress(BackendError, Interrupted, TimeoutError):
        while await page.until(is_answered, until - time.monotonic()):
            await asyncio.wait_for(page.top.script.next_paint(), _FIRST_REQUESTS_SECONDS)
            if is_answered():
                break


async def arrive(page: Page, deadline: float) -> bool:
    """Let the document be parsed, and fetch what it first asks for. Says whether it got that far."""
    while time.monotonic() < deadline and not page.blocked:
        if not await page.until(lambda: is_parsed(page), deadline - time.monotonic()):
            break
        commits, until = page.commits, min(deadline, time.monotonic() + _FIRST_REQUESTS_SECONDS)
        await _drawn_when(page, lambda: _is_quiet(page), until)
        if page.commits == commits and not page.navigating:
            page.arrived_at = commits
            return True
    return page.blocked


async def before_reading(page: Page) -> None:
    """A navigation returns at its commit. Only the first reading of a document or a route waits for its requests."""
    deadline = time.monotonic() + _READ_SECONDS
    await page.until(lambda: is_parsed(page), _READ_SECONDS)
    if page.arrived_at != page.commits and not _is_quiet(page):
        await arrive(page, deadline)
    if (routed_at := page.routed_at) and routed_at != page.awaited_route:
        page.awaited_route = routed_at
        # A router starts its work a moment after the address has changed. An action's watch has waited for that.
        if page.awaits_view or page.observed_at != page.commits:
            await _drawn_when(page, lambda: not page.awaits_view, deadline)
    if page.routed_at == page.awaited_route and not page.awaits_view:
        page.routed_at = None


def may_draw_more(page: Page, shows_waiting: bool) -> bool:
    """Of a page that nobody has read yet: whether what it lacks could still be on its way."""
    age = time.monotonic() - page.shown_at
    is_working = shows_waiting or not _is_quiet(page)
    return not is_there(page) or age < (_SLOW_DRAWING_SECONDS if is_working else _LATE_DRAWING_SECONDS)


async def come_to_rest(page: Page, input_at: float) -> None:
    """For input that no watch followed: wait until the page has stopped answering it, or for a few seconds."""
    await asyncio.sleep(max(0, input_at + _DEBOUNCE_SECONDS - time.monotonic()))
    deadline = input_at + _READ_SECONDS
    while time.monotonic() < deadline and not page.blocked:
        if not is_parsed(page):
            await arrive(page, input_at + _NAVIGATION_SECONDS)
        await page.until(lambda: _is_quiet(page), deadline - time.monotonic())
        with contextlib.suppress(BackendError, Interrupted, TimeoutError):
            is_still = await asyncio.wait_for(page.top.script.is_still(millis=_STILL_MILLIS), _READ_SECONDS)
            if is_still and is_parsed(page) and _is_quiet(page):
                return
