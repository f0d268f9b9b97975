"""Adds to a reply what a call brought about: downloads, a change of tab, a dialog, and the page's diff."""

from __future__ import annotations

import contextlib
import time

from horizon._browsing.downloads import DownloadEntry
from horizon._json import Json, if_set
from horizon._page.connection import NO_ANSWER
from horizon._page.lines import NO_DETAILS, Details
from horizon._page.load_waits import arrive, before_reading
from horizon._page.page import Page
from horizon._page.snapshot import observe_drawn, observe_unless_blank
from horizon._steps.call import Call
from horizon._wire.results import with_page
from horizon.backends.tasks import in_time, wait_at_most

_QUICK_DOWNLOAD_SECONDS = 0.3
_POPUP_SECONDS = 5
_OBSERVE_SECONDS = 10
_LEAST_FIRST_LOOK_BYTES = 500
_LEAST_LOOK_SECONDS = 0.5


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
    terse: bool = False,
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
                now = await in_time(
                    observe_drawn(page, call.panel.tabs.refs, call.redact, "view" if terse else ""), seconds
                )
                return call.reader.report(
                    page,
                    now,
                    result,
                    max_bytes or call.reply_bytes,
                    target=target,
                    acted_on=call.acted_on,
                    asked=asked,
                    terse=terse,
                )
        if page is call.page:
            break
    if page.dialog:
        return with_page({**result, "hint": "Answer the dialog with browser_dialog."}, page.dialog_facts())
    return {**result, "loading": page.load.in_progress, "hint": "The page could not be read yet. Take a snapshot."}


async def report_first_look(call: Call, result: Json, max_bytes: int, timeout_millis: int) -> Json:
    """For a navigation, whose verdict stands whether or not the page can be read within its timeout."""
    page, room = call.page, min(max_bytes, call.policy.max_observation_bytes)
    if call.own_reader or page.blocked or room < _LEAST_FIRST_LOOK_BYTES:
        return result
    give_up = time.monotonic() + max(
        call.deadline.began + timeout_millis / 1000 - time.monotonic(), _LEAST_LOOK_SECONDS
    )
    with contextlib.suppress(*NO_ANSWER):
        await wait_at_most(before_reading(page), give_up - time.monotonic())
        if page.load.navigating:
            return result
        call.reader.refs.begin_first_look(page.url)
        # The page does not count as read, so a step still waits for a target that is drawn late.
        looking = observe_unless_blank(page, call.reader.refs, call.redact, "view", give_up - time.monotonic())
        now = await in_time(looking, call.deadline.for_snapshot(_OBSERVE_SECONDS))
        if "loading" in result:
            result = {**result, "loading": page.load.in_progress or page.load.awaits_view}
        result = call.reader.first_look(page, now, with_page(result, {"title": now.title}), room)
        call.reader.refs.end_first_look(page.url, (line.ref for line in now.lines))
        return result
    return with_page(result, page.dialog_facts())
