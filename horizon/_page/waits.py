"""Waits for an element, a text or an address. The page itself says when to look again."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable
from typing import Any

from horizon._page import search
from horizon._page.page import Page
from horizon._page.reader import Reader
from horizon._page.search import Match
from horizon._wire.results import Refusal

# Styles and shadow roots can change with no mutation, so the wait also looks this often.
_LOOK_MILLIS = 250
_LISTED_MATCHES = 5


def url_matches(pattern: str, url: str) -> bool:
    """A part of the address, or the whole of it where the pattern has a `*`."""
    first, *rest = re.split(r"\*+", pattern)
    if not rest:
        return pattern in url
    at = len(first)
    for part in rest[:-1]:
        if (found := url.find(part, at)) < 0:
            return False
        at = found + len(part)
    return url.startswith(first) and url[at:].endswith(rest[-1])


async def for_url(page: Page, pattern: str, gone: bool, check: Callable[[], None]) -> None:
    while not await page.until(lambda: url_matches(pattern, page.url) != gone, _LOOK_MILLIS / 1000):
        if page.blocked:
            raise page.refusal()
        check()


async def for_elements(page: Page, reader: Reader, state: str, check: Callable[[], None], **wanted: Any) -> list[Match]:
    # The document that is already on its way is the one that the caller means.
    commits = page.load.commits + page.load.navigating
    while True:
        check()
        found = await search.find(page, reader, _LISTED_MATCHES, visible=state != "present", **wanted)
        if page.load.commits > commits:
            message = "The page navigated during the wait. Take a snapshot, then wait again if need be."
            raise Refusal("wait_navigation_invalidated", message, page.address())
        if not found.total and found.answer.whole if state == "hidden" else found.total:
            return found.matches
        watches = [
            page.tasks.spawn(
                answer.frame.script.changed(version=answer.value["version"], millis=_LOOK_MILLIS), "watch for a change"
            )
            for answer in found.answer.flattened()
        ]
        await asyncio.wait(watches, return_when=asyncio.FIRST_COMPLETED)
