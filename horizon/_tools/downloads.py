"""The downloads tool."""

from __future__ import annotations

import asyncio
import contextlib
from typing import Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Short, Shown
from horizon._browsing.downloads import DownloadEntry
from horizon._history.record import FlowCall
from horizon._json import Json, if_set
from horizon._steps.action_reply import with_downloads
from horizon._steps.call import Call
from horizon._tools.declaration import OnPanel, Timeout, Tool
from horizon._wire.results import Refusal, invalid, refusing_os_errors
from horizon.capture.files import save_copy

_LISTED_DOWNLOADS = 50


class Downloads(OnPanel):
    operation: Shown[Literal["list", "wait", "save", "cancel"]] = "list"
    download_id: Shown[Short | None] = Field(None, description="default: the latest; wait: the next")
    to: Shown[Short | None] = Field(None, description="save: a file or folder")
    timeout_millis: Shown[Timeout] = 30_000

    @model_validator(mode="after")
    def _save_has_a_place(self) -> Self:
        if (self.operation == "save") != (self.to is not None):
            raise ValueError("to goes with the operation save, which needs it")
        return self


def _save(entry: DownloadEntry, to: str, call: Call) -> Json:
    assert entry.path
    place = call.files.path(to)
    with refusing_os_errors("The file could not be saved there"):
        if place.is_dir() or to.endswith(("/", "\\")):
            place /= entry.path.name
        return {"path": str(save_copy(entry.path, place.parent, place.name))}


@Tool(
    changes=lambda given: given.operation == "cancel",
    policy_key="allow_downloads",
    capability="downloads",
    queued=False,
    needs="panel",
    recorded=lambda _, given: [FlowCall("save_download", {"to": given.to})] if given.to else [],
    flow_action="save_download",
    replayed=lambda _, arguments: {"operation": "save", **arguments},
    returns="`download_id`, `state` (`in_progress`, `completed`, `failed`, `cancelled`), `path` and `bytes`, or a list "
    "of these in `downloads`; the page's name for the file in `page`. A name that is taken gets a number.",
)
async def browser_downloads(call: Call, given: Downloads) -> Json:
    """List, await, save or cancel downloads."""
    downloads = call.panel.downloads
    if given.operation == "list":
        return with_downloads({"total": downloads.count}, downloads.entries[-_LISTED_DOWNLOADS:])
    if given.to:
        call.files.path(given.to)  # Refuses a forbidden place before the wait.
    entry = downloads.get(given.download_id) if given.download_id or given.operation != "wait" else None
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(call.deadline.for_wait(given.timeout_millis)):
            entry = entry or await downloads.next_due()
            if given.operation == "cancel":
                await downloads.cancel(entry)
            await entry.ended.wait()
    if entry is None:
        message = "No download began in time."
        if downloads.entries:
            message = f"No new download began in time. For the last one, pass download_id {downloads.entries[-1].id}."
        raise Refusal("wait_timeout", message)
    entry.is_told = entry.ended.is_set()
    if entry.is_told and given.operation != "save":
        entry.is_due = False
    result = {**entry.result(), "page": entry.page_facts()}
    if given.to is None:
        return result | if_set(timed_out=entry.state == "in_progress")
    if entry.state != "completed":
        raise invalid(f"That download is {entry.state.replace('_', ' ')}, so there is no file to save.")
    return result | await asyncio.to_thread(_save, entry, given.to, call)
