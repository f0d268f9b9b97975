"""Adds to a reply what a call brought about: downloads, a change of tab, a dialog, and the page's diff."""

from __future__ import annotations

import asyncio
import contextlib
import time

from horizon._browsing.downloads import DownloadEntry
from horizon._json import Json, if_set
from horizon._page.connection import NO_ANSWER
from horizon._page.lines import NO_DETAILS, Details
from horizon._page.load_waits import arrive
from horizon._page.page import Page
from horizon._page.snapshot import observe_drawn
from horizon._steps.call import Call
from horizon._wire.results import with_page
from horizon.backends.tasks import wait_at_most

_QUICK_DOWNLOAD_SECONDS = 0.3
_POPUP_SECONDS = 5
_OBSERVE_SECONDS = 10


def with_downloads(result: Json, entries: list[DownloadEntry]) -> Json:
    for entry in entries:
        entry.is_told = True
    listed = {**result, "downloads": [entry.result() for entry in entries]}
    return with_page(listed, if_set(downloads=[entry.page_facts() for entry in entries]))


async def report_downloads(call: Call, result: Json, known: int) -> Json:
    call.panel.downloads.note_action(known)
    entries = call.panel.downloads.since(known)[:10]
    if not entries:
        return result
    await wait_at_most(entries[0].ended.wait(), _QUICK_DOWNLOAD_SECONDS)
    return with_downloads(result, entries)


async def report_page(
    call: Call,
    result: Json,
    earlier: Page,
    max_bytes: int | None = None,
    target: str | None = None,
    asked: Details = NO_DETAILS,
) -> Json:
    """The verdict is known by now, so a page that cannot be read only leaves the diff out."""
    for _ in range(2):
        page = call.page
        if page is not earlier:
            result = {**result, "tab_id": page.id}
            await arrive(page, time.monotonic() + call.deadline.for_wait(_POPUP_SECONDS * 1000))
        if not page.load.navigating:
            with contextlib.suppress(*NO_ANSWER):
                seconds = call.deadline.for_snapshot(_OBSERVE_SECONDS)
                now = await asyncio.wait_for(observe_drawn(page, call.panel.tabs.refs, call.redact), seconds)
                return call.reader.report(
                    page, now, result, max_bytes or call.reply_bytes, target=target, acted_on=call.acted_on, asked=asked
                )
        if page is call.page:
            break
    if page.dialog:
        return with_page({**result, "hint": "Answer the dialog with browser_dialog."}, page.dialog_facts())
    return {**result, "loading": page.load.in_progress, "hint": "The page could not be read yet. Take a snapshot."}
