"""A panel's downloads. Each is moved out of the browser's temporary folder, so that it outlives the panel."""

from __future__ import annotations

import asyncio
import contextlib
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from horizon._json import Json, if_set
from horizon._page.frames import Frame
from horizon._wire.results import invalid
from horizon.backends.contract import BackendError, Download
from horizon.backends.tasks import Tasks
from horizon.capture.files import save_copy
from horizon.capture.truncation import cut

_MOST_DOWNLOADS = 1_000
_MOST_AT_ONCE = 20
_SUFFIX = re.compile(r"(\.tar)?\.[A-Za-z0-9]{1,8}\Z")


@dataclass
class DownloadEntry:
    id: str
    source: Download
    state: Literal["in_progress", "completed", "failed", "cancelled"] = "in_progress"
    path: Path | None = None
    size: int = 0
    problem: str = ""
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    is_told: bool = False
    """A reply has named it, and no wait is pending on it."""
    is_due: bool = True
    """A wait that names no download may still give this one."""

    def result(self) -> Json:
        done = {"path": str(self.path), "bytes": self.size} if self.path else {}
        return {"download_id": self.id, "state": self.state, **done}

    def page_facts(self) -> Json:
        return {
            "download_id": self.id,
            "name": cut(self.source.suggested_name, 200),
            "url": cut(self.source.url, 300),
            **if_set(problem=self.problem),
        }


class Opened(NamedTuple):
    entry: DownloadEntry
    over: Frame
    """The top frame of the page that stayed."""


class Downloads:
    def __init__(self, folder: Path) -> None:
        self.entries: list[DownloadEntry] = []
        self.count = 0
        self._before_action = 0
        """How many had begun before the latest action."""
        self.opened: Opened | None = None
        """Set if the latest action was a navigation that ended in a download."""
        self._started = asyncio.Event()
        self._folder = folder
        self._tasks = Tasks()

    def add(self, source: Download, allowed: bool) -> None:
        running = sum(entry.state == "in_progress" for entry in self.entries)
        self.count += 1
        self._started.set()
        entry = DownloadEntry(f"d{self.count}", source)
        self.entries = [*self.entries, entry][-_MOST_DOWNLOADS:]
        if running >= _MOST_AT_ONCE or not allowed:
            entry.problem = f"Over {_MOST_AT_ONCE} downloads at once." if allowed else "The policy allows no downloads."
            self._tasks.spawn(self.cancel(entry), "refuse a download")
        else:
            self._tasks.spawn(self._collect(entry), "collect a download")

    def since(self, count: int) -> list[DownloadEntry]:
        return self.entries[count - self.count :] if self.count > count else []

    def note_action(self, count: int) -> None:
        """`count` downloads began before this action. A later wait skips the finished ones that were reported."""
        self._before_action, self.opened = count, None
        for entry in self.entries:
            if entry.is_told and entry.ended.is_set():
                entry.is_due = False

    @property
    def of_latest_action(self) -> list[DownloadEntry]:
        return self.since(self._before_action)

    def note_opened(self, over: Frame) -> None:
        self.opened = next((Opened(entry, over) for entry in reversed(self.of_latest_action)), None)

    async def next_due(self) -> DownloadEntry:
        """The download that a wait should give, the latest action's first. With none due, wait for one to begin."""
        while True:
            self._started.clear()
            if entry := next((one for one in (*self.of_latest_action, *self.entries) if one.is_due), None):
                return entry
            await self._started.wait()

    def get(self, download_id: str | None) -> DownloadEntry:
        for entry in reversed(self.entries):
            if download_id in (None, entry.id):
                return entry
        raise invalid("This panel has no such download. browser_downloads lists them.")

    def _keep(self, entry: DownloadEntry, temporary: Path) -> None:
        # The path stands outside the envelope of page text, so the page's name for the file is no part of it.
        suffix = _SUFFIX.search(entry.source.suggested_name)
        entry.path = save_copy(temporary, self._folder, entry.id + (suffix[0] if suffix else ""))
        entry.size = entry.path.stat().st_size
        temporary.unlink()

    async def _collect(self, entry: DownloadEntry) -> None:
        try:
            await asyncio.to_thread(self._keep, entry, await entry.source.finished())
            entry.state = "completed"
        except (BackendError, OSError) as error:
            if entry.state == "in_progress":
                entry.state, entry.problem = "failed", str(error)
        finally:
            entry.ended.set()

    async def cancel(self, entry: DownloadEntry) -> None:
        if entry.state == "in_progress":
            entry.state = "cancelled"
            with contextlib.suppress(BackendError):
                await entry.source.cancel()
            entry.ended.set()

    async def close(self) -> None:
        """What the browser has finished is kept; the rest is cancelled."""
        running = [asyncio.create_task(entry.ended.wait()) for entry in self.entries if entry.state == "in_progress"]
        if running:
            await asyncio.wait(running, timeout=2)
            await asyncio.gather(*map(self.cancel, self.entries), *running)
        await self._tasks.close()
