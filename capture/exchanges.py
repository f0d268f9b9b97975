"""A capture's file as one row for each request or socket. Rows hold places in the file, never payloads."""

from __future__ import annotations

import json
import os
import shutil
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from horizon._json import Json
from horizon.backends import events
from horizon.capture.record_log import epoch_of, read_records
from horizon.capture.request import Request

_STEP_BYTES = 8 * 1024 * 1024


@dataclass(slots=True, eq=False, kw_only=True)
class Exchange(Request):
    """A request or a socket, with what only a capture knows of it. Its `started_at` counts from the epoch."""

    type: str
    error: str | None = ""
    page_id: str = ""
    size: int = 0
    millis: float | None = None
    offsets: array[int] = field(default_factory=lambda: array("Q"))
    frame_offsets: array[int] = field(default_factory=lambda: array("Q"))

    @property
    def state(self) -> Literal["pending", "open", "done", "failed"]:
        if self.error:
            return "failed"
        if self.ended:
            return "done"
        return "open" if self.status and self.type == "websocket" else "pending"

    @property
    def frame_count(self) -> int:
        return len(self.frame_offsets)


class Exchanges:
    """Every method reads the file, and so blocks."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rows: list[Exchange] = []
        self.pages: dict[str, tuple[str, float]] = {}
        """The address of each, and when its first request began."""
        self.lost = 0
        """How many records are missing from what was read."""
        self.masked: Counter[str] = Counter()
        self.unmasked = 0
        self._unfinished: dict[str, Exchange] = {}
        self._offset = self._sequence = 0

    @classmethod
    def of(cls, path: Path) -> Exchanges:
        """As far as the file reaches now."""
        table, size = cls(path), path.stat().st_size
        while table._offset < size and table.catch_up():
            pass
        return table

    def catch_up(self) -> bool:
        """Read some of what is new. Says whether there was any."""
        began = self._offset
        for start, end, record in read_records(self.path, began):
            self._take(record, start)
            self._offset = end
            if self._offset - began > _STEP_BYTES:
                break
        return self._offset > began

    def _take(self, record: Json, offset: int) -> None:
        kind = record["kind"]
        self.lost += record["sequence"] - self._sequence - 1
        self._sequence = record["sequence"]
        self.masked.update(record.get("masked", ()))
        self.unmasked += "unmasked" in record
        if kind in ("http_request", "websocket_created"):
            self._unfinished[record["id"]] = added = Exchange(
                record["id"],
                record["url"],
                record.get("method", "GET"),
                type=record.get("resource_type", "websocket"),
                started_at=epoch_of(record["at"]),
            )
            self.rows.append(added)
            if page_id := record.get("page_id"):
                url, started = self.pages.get(page_id, (added.url, added.started_at))
                self.pages[page_id] = record.get("page_url", url), min(started, added.started_at)
                added.page_id = page_id
        row = self._unfinished.get(record.get("id", ""))
        if row is None:
            return
        (row.frame_offsets if "frame" in kind else row.offsets).append(offset)
        row.mocked |= "mocked" in record
        if kind != "http_request":
            row.size = record.get("size") or row.size + record.get("payload_bytes", 0)
        if kind in ("http_response", "websocket_opened"):
            row.apply(events.ResponseStarted(row.id, record.get("status", 101)))
        elif kind == "websocket_error":
            row.error = record["error"]
        elif kind in ("http_completed", "http_failed", "websocket_closed"):
            row.apply(events.RequestEnded(row.id, record.get("error")))
            row.millis = round(max(0, epoch_of(record["at"]) - row.started_at) * 1000, 1)
            del self._unfinished[record["id"]]

    def copy_to(self, target: Path) -> None:
        """As much of the file as was read."""
        shutil.copyfile(self.path, target)
        os.truncate(target, self._offset)

    def records_at(self, offsets: Iterable[int]) -> Iterator[Json]:
        with self.path.open("rb") as file:
            for offset in offsets:
                file.seek(offset)
                yield json.loads(file.readline())

    def details(self, row: Exchange) -> dict[str, Json]:
        return {record["kind"]: record for record in self.records_at(row.offsets[:])}

    def frames(self, row: Exchange, start: int, count: int) -> list[Json]:
        return list(self.records_at(row.frame_offsets[start : start + count]))
