"""A file of numbered JSON lines. Records are masked and written off the event loop, and every loss is counted."""

from __future__ import annotations

import asyncio
import bisect
import contextlib
import json
import os
import time
from array import array
from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from pathlib import Path

from horizon._json import Json
from horizon._wire.results import compact
from horizon.backends.tasks import Tasks
from horizon.capture.files import private_folder
from horizon.capture.masking import Masker

FORMAT = 1
_BATCH_SECONDS = 0.02
_MOST_QUEUED_BYTES = 128 * 1024 * 1024
_RECORD_BYTES = 1024
_LAST_RECORD_BYTES = 400
_INDEX_STEP_BYTES = 64 * 1024
# A thread that drops and retakes the GIL for many small reads is never made to give way, and the window stalls.
READ_BYTES = 1024 * 1024


def timestamp(epoch: float) -> str:
    return datetime.fromtimestamp(epoch, UTC).isoformat(timespec="milliseconds")


def epoch_of(stamp: str) -> float:
    return datetime.fromisoformat(stamp).timestamp()


def encoded(value: object) -> bytes:
    return compact(value).encode(errors="replace")


def read_records(path: Path, offset: int = 0) -> Iterator[tuple[int, int, Json]]:
    """Each record with where it starts and ends. A line that is half written, or damaged, is passed over."""
    with path.open("rb", READ_BYTES) as file:
        file.seek(offset)
        for line in file:
            if not line.endswith(b"\n"):
                return
            start, offset = offset, offset + len(line)
            try:
                record = json.loads(line)
            except ValueError:
                continue
            yield start, offset, record


class RecordLog:
    """A record that is dropped still takes its number, so a reader sees the gap."""

    def __init__(
        self,
        path: Path,
        masker: Masker,
        largest_file: int,
        largest_payload: int = 0,
        progressed: Callable[[], None] = lambda: None,
    ) -> None:
        self.path = path
        self.settled = 0
        """Every record up to this number is in the file, or lost."""
        self.written = self.dropped = self.truncated = self.size = 0
        self.full = self.failed = False
        self._masker = masker
        self._largest_file = largest_file
        self._largest_payload = largest_payload
        self._progressed = progressed
        self._sequence = self._queued_bytes = 0
        self._queue: list[Json] = []
        self._tasks = Tasks()
        self._writer: asyncio.Task[None] | None = None
        self._sequences, self._offsets = array("Q", [0]), array("Q", [0])

    @property
    def _room(self) -> int:
        """How many bytes may wait to be written. Only a log with payloads needs much."""
        return _MOST_QUEUED_BYTES if self._largest_payload else _MOST_QUEUED_BYTES // 8

    def losses(self) -> Json:
        return {
            "records_dropped": self.dropped,
            "payloads_truncated": self.truncated,
            "file_limit_reached": self.full,
            "writer_failed": self.failed,
        }

    def offset_before(self, sequence: int) -> int:
        """A file offset at or before the record with this number."""
        return self._offsets[bisect.bisect_right(self._sequences, sequence) - 1]

    def _numbered(self, kind: str, fields: Json) -> Json:
        self._sequence += 1
        return {"sequence": self._sequence, "at": time.time(), "kind": kind, **fields}

    def add(self, kind: str, fields: Json) -> None:
        record = self._numbered(kind, fields)
        weight = _RECORD_BYTES + len(fields.get("payload") or fields.get("text", ""))
        if self.full or self.failed or self._queued_bytes + weight > self._room:
            self.dropped += 1
        else:
            self._queued_bytes += weight
            self._queue.append(record)
        if self._writer is None or self._writer.done():
            self._writer = self._tasks.spawn(self._write_queued(), "write records")

    async def flush(self) -> None:
        """Return once all that was added so far is settled."""
        wanted = self._sequence
        while self.settled < wanted and self._writer and not self._writer.done():
            await asyncio.wait([self._writer], timeout=_BATCH_SECONDS)

    async def end_with(self, kind: str) -> None:
        """Write the losses as the last record, for which room was kept."""
        await self.flush()
        await self._write([self._numbered(kind, {"url": "", **self.losses()})], self._largest_file)

    async def _write_queued(self) -> None:
        while self.settled < self._sequence:
            await asyncio.sleep(_BATCH_SECONDS)
            batch, self._queue, self._queued_bytes = self._queue, [], 0
            if self.full or self.failed:
                self.dropped += len(batch)
                batch = []
            await self._write(batch, self._largest_file - _LAST_RECORD_BYTES)

    async def _write(self, batch: list[Json], limit: int) -> None:
        sequence, offset = self._sequence, self.size
        written = await asyncio.to_thread(self._append, batch, limit) if batch else 0
        if written and offset - self._offsets[-1] > _INDEX_STEP_BYTES:
            self._offsets.append(offset)
            self._sequences.append(batch[0]["sequence"])
        self.written += written
        self.dropped += len(batch) - written
        self.settled = sequence
        self._progressed()

    def _append(self, batch: list[Json], limit: int) -> int:
        """Returns how many of the records it wrote. Blocks."""
        lines, size, truncated = [], self.size, 0
        for given in batch:
            record = self._masker.record({**given, "at": timestamp(given["at"])}, self._largest_payload)
            line = encoded(record) + b"\n"
            if size + len(line) > limit:
                self.full = True
                break
            lines.append(line)
            size += len(line)
            truncated += "truncated" in record
        try:
            with open(self.path, "ab", opener=self._open) as file:
                file.writelines(lines)
        except OSError:
            self.failed = True
            with contextlib.suppress(OSError):
                os.truncate(self.path, self.size)
            return 0
        self.size = size
        self.truncated += truncated
        return len(lines)

    def _open(self, path: str, flags: int) -> int:
        if self.size:  # A file that was removed under us is a failure, not a fresh start.
            return os.open(path, flags & ~os.O_CREAT)
        private_folder(self.path.parent)
        return os.open(path, flags, 0o600)
