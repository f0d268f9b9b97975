"""The journal: a panel's console, pages, steps and requests on disk, for a session report at any later time."""

from __future__ import annotations

from pathlib import Path

from horizon._json import Json, without
from horizon.backends.network import Recalled
from horizon.capture.masking import Masker
from horizon.capture.network_log import record_of
from horizon.capture.record_log import FORMAT, RecordLog

CONSOLE, JOURNAL, STEPS, REQUESTS = "console.ndjson", "journal.ndjson", "steps.ndjson", "requests.ndjson"
PICTURES = "pictures"
"""A folder, with a numbered JPEG for each."""
_LARGEST_BODY = 16 * 1024
_LARGEST_FILE = 16 * 1024 * 1024


class Journal:
    def __init__(self, folder: Path, masker: Masker) -> None:
        self._console = RecordLog(folder / CONSOLE, masker, _LARGEST_FILE)
        self._notes = RecordLog(folder / JOURNAL, masker, _LARGEST_FILE)
        self._steps = RecordLog(folder / STEPS, masker, _LARGEST_FILE)
        self._requests = RecordLog(folder / REQUESTS, masker, _LARGEST_FILE, _LARGEST_BODY)
        self._logs = self._console, self._notes, self._steps, self._requests
        self._last_page: Json = {}

    def console(self, line: Json) -> None:
        fields = without(line, "sequence")
        self._console.add("console", {"version": FORMAT, **fields})

    def skip_console(self, count: int) -> None:
        self._console.dropped += count

    def page(self, facts: Json) -> None:
        if facts != self._last_page and facts["url"] != "about:blank":
            self._last_page = facts
            self._notes.add("page", {"version": FORMAT, **facts})

    def step(self, event_id: int, remark: str, parts: list[Json]) -> None:
        """Notes what a call's audit entry lacks: page text, and how each of its actions went."""
        self._steps.add("step", {"version": FORMAT, "event_id": event_id, "remark": remark, "parts": parts})

    def request(self, recalled: Recalled) -> None:
        for event in filter(None, recalled):
            kind, fields = record_of(event)
            self._requests.add(kind, {"version": FORMAT, **fields})

    async def flush(self) -> None:
        for log in self._logs:
            await log.flush()

    async def close(self) -> None:
        await self.flush()
        for log in self._logs:
            if log.dropped:
                await log.end_with("records_dropped")
