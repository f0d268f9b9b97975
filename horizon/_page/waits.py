"""Waits for an element, a text or an address. The page itself says when to look again."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from typing import Any

from horizon._page import search
from horizon._page.page import Page
from horizon._page.reader import Reader
from horizon._page.search import Match
from horizon._step_model import patterns
from horizon._wire.results import Refusal
from horizon.capture import wildcards

# Styles and shadow roots can change with no mutation, so the wait also looks this often.
_LOOK_MILLIS = 250
_LISTED_MATCHES = 5
_JUDGED_MATCHES = 200


def url_matches(pattern: str, url: str) -> bool:
    """A part of the address, or the whole of it where the pattern has a `*`."""
    return wildcards.fits(pattern, url) if "*" in pattern else pattern in url


async def for_url(page: Page, pattern: str, gone: bool, check: Callable[[], None]) -> None:
    while not await page.until(lambda: url_matches(pattern, page.url) != gone, _LOOK_MILLIS / 1000):
        if page.blocked:
            raise page.refusal()
        check()


def _is_only_inside_a_word(text: str, match: Match) -> bool:
    """The page's search finds "Saved" in "Unsaved" too."""
    whole = " ".join(match.text.split())
    return text.lower() in whole.lower() and not patterns.occurs(patterns.escaped(text), whole)


async def for_elements(page: Page, reader: Reader, state: str, check: Callable[[], None], **wanted: Any) -> list[Match]:
    # The document that is already on its way is the one that the caller means.
    commits = page.load.commits + page.load.navigating
    text = wanted.get("text", "")
    most = _JUDGED_MATCHES if text else _LISTED_MATCHES
    while True:
        check()
        found = await search.find(page, reader, most, visible=state != "present", **wanted)
        if page.load.commits > commits:
            message = "The page navigated during the wait. Take a snapshot, then wait again if need be."
            raise Refusal("wait_navigation_invalidated", message, page.address())
        matches = [one for one in found.matches if not _is_only_inside_a_word(text, one)]
        is_gone = not matches and found.answer.whole and found.total <= most
        if is_gone if state == "hidden" else matches:
            return matches[:_LISTED_MATCHES]
        watches = [
            page.tasks.spawn(
                answer.frame.script.changed(version=answer.value["version"], millis=_LOOK_MILLIS), "watch for a change"
            )
            for answer in found.answer.flattened()
        ]
        await asyncio.wait(watches, return_when=asyncio.FIRST_COMPLETED)
