"""One network capture: it writes a backend's network events as NDJSON, and lets a caller wait for new records."""

from __future__ import annotations

import asyncio
import contextlib
import dataclasses
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from horizon._json import Json, without_nulls
from horizon.backends import network
from horizon.backends.bounded_dict import BoundedDict
from horizon.capture.masking import Masker
from horizon.capture.record_log import FORMAT, RecordLog, encoded, read_records
from horizon.capture.truncation import cut

_KINDS: dict[type[network.NetworkEvent], str] = {
    network.HttpRequest: "http_request",
    network.HttpResponse: "http_response",
    network.HttpBody: "http_response_body",
    network.HttpCompleted: "http_completed",
    network.HttpFailed: "http_failed",
    network.SocketCreated: "websocket_created",
    network.SocketOpened: "websocket_opened",
    network.MessageSent: "websocket_frame_sent",
    network.MessageReceived: "websocket_frame_received",
    network.SocketFailed: "websocket_error",
    network.SocketClosed: "websocket_closed",
}
KINDS = ("capture_started", "capture_stopped", *_KINDS.values())
_LONGEST_URL = 16_384
_SCAN_BYTES = 8 * 1024 * 1024
_MOST_GAPS = 20
_MOST_PAGES = 100


def record_of(event: network.NetworkEvent) -> tuple[str, Json]:
    """The kind and the fields of an event's record."""
    fields = without_nulls(vars(event))
    if visit := fields.pop("visit", None):
        fields |= {"page_id": visit.id, "page_url": cut(visit.url, _LONGEST_URL)}
    if len(event.url) > _LONGEST_URL:
        fields |= {"url": cut(event.url, _LONGEST_URL), "url_truncated": True}
    return _KINDS[type(event)], fields


@dataclasses.dataclass(frozen=True)
class CaptureSettings:
    include_http: bool = True
    include_http_bodies: bool = False
    include_websocket: bool = True
    url_patterns: list[str] = dataclasses.field(default_factory=list)
    max_payload_bytes: int = 1024 * 1024
    max_file_bytes: int = 256 * 1024 * 1024


@dataclasses.dataclass
class WatchProgress:
    """The filter, the limits and the progress of one `browser_network_watch` call."""

    sequence: int
    wanted: Callable[[Json], bool]
    shown: Callable[[Json], Json]
    most_records: int
    room: int
    records: list[Json] = dataclasses.field(default_factory=list)
    gaps: list[list[int]] = dataclasses.field(default_factory=list)
    """The first and last number of each run of dropped records."""
    filled: bool = False

    def reach(self, sequence: int) -> None:
        """Skips ahead to this number, and notes the skipped records as a gap."""
        if sequence > self.sequence:
            if len(self.gaps) < _MOST_GAPS:
                self.gaps.append([self.sequence + 1, sequence])
            self.gaps[-1][1] = self.sequence = sequence


class NetworkLog:
    def __init__(
        self, path: Path, settings: CaptureSettings, coverage: network.Coverage, masker: Masker, capture_id: str
    ) -> None:
        self.id = capture_id
        self.path = path
        self.settings = settings
        self.active = True
        self._masker = masker
        self._counts: Counter[str] = Counter()
        self._named_pages = BoundedDict[str, None](_MOST_PAGES)
        self._progress = asyncio.Event()
        self.log = RecordLog(path, masker, settings.max_file_bytes, settings.max_payload_bytes, self._wake)
        facts = {"url": "", "version": FORMAT, "capture_id": capture_id}
        self.log.add("capture_started", {**facts, **dataclasses.asdict(settings), **coverage._asdict()})

    def _wake(self) -> None:
        self._progress.set()
        self._progress = asyncio.Event()

    def add(self, event: network.NetworkEvent) -> None:
        kind, fields = record_of(event)
        if page_id := fields.get("page_id"):
            if page_id in self._named_pages:
                del fields["page_url"]
            self._named_pages[page_id] = None
        self._counts[kind] += 1
        self._counts["bodies_unavailable"] += "body_unavailable" in fields or "request_bytes_missing" in fields
        self.log.add(kind, fields)

    async def close(self) -> None:
        await self.log.end_with("capture_stopped")
        self.active = False
        self._wake()

    def status(self) -> Json:
        counts = self._counts
        return {
            "capture_id": self.id,
            "path": str(self.path),
            "active": self.active,
            "records_written": self.log.written,
            **self.log.losses(),
            "bodies_unavailable": counts["bodies_unavailable"],
            "http_requests": counts["http_request"],
            "websockets_created": counts["websocket_created"],
            "websockets_closed": counts["websocket_closed"],
            "websocket_frames": counts["websocket_frame_sent"] + counts["websocket_frame_received"],
            **({} if self._masker.enabled else {"masking": False}),
        }

    async def watch(self, reading: WatchProgress, seconds: float) -> bool:
        """Read on until there is something to tell, or can be no more. False if the time ran out first."""
        deadline = asyncio.get_running_loop().time() + seconds
        while True:
            progress, ended = self._progress, not self.active or self.log.full or self.log.failed
            settled = self.log.settled
            while reading.sequence < settled and not reading.filled:
                await asyncio.to_thread(self._read, reading, settled)
            if reading.records or reading.gaps or ended:
                return True
            if asyncio.get_running_loop().time() >= deadline:
                return False
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout_at(deadline):
                    await progress.wait()

    def _read(self, reading: WatchProgress, settled: int) -> None:
        """Reads only a part of the file, so that a cancelled watch ends soon."""
        scanned = 0
        with contextlib.suppress(FileNotFoundError):
            for start, end, record in read_records(self.path, self.log.offset_before(reading.sequence + 1)):
                if record["sequence"] > settled:
                    break
                if record["sequence"] <= reading.sequence:
                    continue
                reading.reach(record["sequence"] - 1)
                if reading.wanted(record):
                    shown = reading.shown(record)
                    reading.room -= len(encoded(shown))
                    if reading.records and (reading.room < 0 or len(reading.records) >= reading.most_records):
                        reading.filled = True
                        return
                    reading.records.append(shown)
                reading.sequence = record["sequence"]
                if (scanned := scanned + end - start) > _SCAN_BYTES:
                    return
        reading.reach(settled)
