"""What a session report needs of a panel besides its audit. It is on disk, so it outlasts the panel and the app."""

from __future__ import annotations

from pathlib import Path

from horizon.capture.masking import Json, Masker
from horizon.capture.record_log import FORMAT, RecordLog

CONSOLE, JOURNAL = "console.ndjson", "journal.ndjson"
_LARGEST_FILE = 16 * 1024 * 1024


class Journal:
    def __init__(self, folder: Path, masker: Masker) -> None:
        self._console = RecordLog(folder / CONSOLE, masker, _LARGEST_FILE, 0, lambda: None)
        self._notes = RecordLog(folder / JOURNAL, masker, _LARGEST_FILE, 0, lambda: None)
        self._last_page: Json = {}

    def console(self, line: Json) -> None:
        fields = {key: value for key, value in line.items() if key != "sequence"}
        self._console.add("console", {"version": FORMAT, **fields})

    def skip_console(self, count: int) -> None:
        self._console.dropped += count

    def page(self, facts: Json) -> None:
        if facts != self._last_page and facts["url"] != "about:blank":
            self._last_page = facts
            self._notes.add("page", {"version": FORMAT, **facts})

    def step(self, event_id: int, targets: list[Json | None]) -> None:
        """The target of each action of that audit entry."""
        self._notes.add("step", {"version": FORMAT, "event_id": event_id, "targets": targets})

    async def flush(self) -> None:
        await self._console.flush()
        await self._notes.flush()

    async def close(self) -> None:
        await self.flush()
        for log in (self._console, self._notes):
            if log.dropped:
                await log.end_with("records_dropped")
