"""Waits for a new document to be worth reading: many are an empty shell until their first requests are answered."""

from __future__ import annotations

import asyncio
import contextlib
import time

from horizon._page.page import Interrupted, Page
from horizon.backends.contract import BackendError

_FIRST_REQUESTS_SECONDS = 2.0
_READ_SECONDS = 3.0
_DEBOUNCE_SECONDS = 0.35
_NAVIGATION_SECONDS = 10
_STILL_MILLIS = 150


def _is_quiet(page: Page) -> bool:
    waited_for = ("script", "fetch", "frame")
    return not any(
        one.kind in waited_for and not (one.kind == "fetch" and one.status) for one in page.requests.values()
    )


def is_parsed(page: Page) -> bool:
    return page.reached("dom_content_loaded") and not page.navigating


async def arrive(page: Page, deadline: float) -> bool:
    """Let the document be parsed, and fetch what it first asks for. Says whether it got that far."""
    while time.monotonic() < deadline and not page.blocked:
        if not await page.until(lambda: is_parsed(page), deadline - time.monotonic()):
            break
        commits, until = page.commits, min(deadline, time.monotonic() + _FIRST_REQUESTS_SECONDS)
        with contextlib.suppress(BackendError, Interrupted, TimeoutError):
            while await page.until(lambda: _is_quiet(page), until - time.monotonic()):
                await asyncio.wait_for(page.top.script.next_paint(), _FIRST_REQUESTS_SECONDS)
                if _is_quiet(page):
                    break
        if page.commits == commits and not page.navigating:
            page.arrived_at = commits
            return True
    return page.blocked


async def before_reading(page: Page) -> None:
    """A navigation returns at its commit. Only a document's first reading waits for its requests."""
    deadline = time.monotonic() + _READ_SECONDS
    await page.until(lambda: is_parsed(page), _READ_SECONDS)
    if page.arrived_at != page.commits and not _is_quiet(page):
        await arrive(page, deadline)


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
