"""Tools that record a panel: its network, its video, and the session report."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Iterable
from typing import Literal, Self

from pydantic import Field, model_validator

from horizon._arguments import Counted, Items, Short, Shown
from horizon._config.file import CompressionLevel, FileBytes, Fps, LongestSide, Quality
from horizon._history.record import StepRecord
from horizon._json import Json, if_set, without
from horizon._page.paging import that_fit
from horizon._page.reader import DEFAULT_BYTES
from horizon._steps.call import Call
from horizon._tools.declaration import OnPanel, Timeout, Tool
from horizon._wire.results import invalid
from horizon.backends.network import RECENT_REQUESTS, NetworkEvent
from horizon.capture.masking import Masker
from horizon.capture.network_log import KINDS, CaptureSettings, WatchProgress, record_of
from horizon.capture.truncation import cut, shortened
from horizon.capture.wildcards import matches

_SHOWN_URL = 200
_SHOWN_BODY = 4_000
_WATCH_BYTES = 2 * DEFAULT_BYTES
_SHOWN_PAYLOAD = DEFAULT_BYTES
_ALSO_TAKES = {"recent": {"url_patterns"}, "request": {"request_id", "max_payload_bytes"}}
_PAYLOAD_KEYS = ("payload", "encoding", "headers", "request_headers", "timings", "page_id", "page_url")


class _Operation(OnPanel):
    operation: Shown[str]

    def settings(self) -> Json:
        return self.model_dump(exclude_unset=True, exclude={"panel_id", "operation"})

    @model_validator(mode="after")
    def _settings_go_with_start(self) -> Self:
        stray = set(self.settings()) - _ALSO_TAKES.get(self.operation, set())
        if ("request_id" in self.settings()) != (self.operation == "request"):
            raise ValueError("the operation request, and no other, needs request_id")
        if stray and self.operation != "start":
            raise ValueError(f"only the operation start takes {', '.join(sorted(stray))}")
        return self


class Network(_Operation):
    operation: Shown[Literal["start", "status", "stop", "export", "recent", "request"]]
    request_id: Shown[Short | None] = None
    include_http: Shown[bool] = True
    include_http_bodies: Shown[bool] = False
    include_websocket: Shown[bool] = True
    url_patterns: Counted[Items[Short] | None] = Field(None, description="* is a wildcard")
    max_payload_bytes: Shown[int | None] = Field(None, ge=0, le=32 * 1024 * 1024)
    max_file_bytes: Shown[FileBytes | None] = None

    @model_validator(mode="after")
    def _captures_something(self) -> Self:
        if not self.include_http and (self.include_http_bodies or not self.include_websocket):
            raise ValueError("with include_http false, include_websocket must be true and include_http_bodies false")
        return self


def _recent(requests: list[Json], patterns: list[str], masker: Masker, room: int) -> Json:
    """The newest that fit, oldest first."""
    found = [request for request in map(masker.record, requests) if matches(patterns, request["url"])]
    newest = [{**without(one, "masked"), "url": shortened(one["url"], _SHOWN_URL)} for one in reversed(found)]
    shown = that_fit(newest, room)[::-1]
    return {"total": len(found), **if_set(truncated=len(shown) < len(found)), "page": {"requests": shown}}


def _message(parts: Iterable[NetworkEvent | None], masker: Masker, largest: int) -> Json:
    """The headers and body of a request, or of its response."""
    found: Json = {}
    for kind, fields in map(record_of, filter(None, parts)):
        found |= masker.record({**fields, "kind": kind}, largest)
    names = {"payload": "body", "payload_bytes": "body_bytes"}
    kept = ("headers", "payload", "payload_bytes", "encoding", "truncated", "body_unavailable", "body_substituted")
    return {names.get(key, key): found[key] for key in kept if key in found}


async def _one_request(call: Call, request_id: str, largest: int) -> Json:
    tab_id, own_id, listed = call.panel.recording.recent.find(request_id) or ("", "", {})
    page = next((one for one in call.panel.tabs.all if one.id == tab_id), None)
    if page is None or (recalled := await page.tab.recall(own_id)) is None:
        raise invalid(f"No such request is kept. The operation recent lists the open tabs' last {RECENT_REQUESTS}.")

    def masked() -> Json:
        masker = call.panel.recording.masker
        facts = without(masker.record(listed), "masked")
        request, response = _message(recalled[:1], masker, largest), _message(recalled[1:], masker, largest)
        return if_set(**facts, request=request, response=response)

    return {"page": await asyncio.to_thread(masked)}


def _starts_or_stops(given: _Operation) -> bool:
    return given.operation not in ("status", "export", "recent", "request")


def _caption(subject: str) -> Callable[[StepRecord], tuple[str, str]]:
    return lambda record: (getattr(record.given, "operation", "use").replace("export", "save"), subject)


@Tool(
    changes=_starts_or_stops,
    queued=_starts_or_stops,
    needs="panel",
    capability="network_capture",
    caption=_caption("the network capture"),
    returns="`capture_id`, `path` (NDJSON; for `export`, HAR), `active`, `records_written`, `records_dropped`, "
    "`payloads_truncated`, `file_limit_reached`, `writer_failed`, `bodies_unavailable` and connection counters. "
    "`recent` gives `page.requests`; `request` gives `page.request` and `page.response`, each with `headers` and "
    "`body`. See [Recording](recording.md).",
)
async def browser_network(call: Call, given: Network) -> Json:
    """Capture HTTP and WebSocket traffic to NDJSON; export gives HAR. With no capture, recent lists requests, and
    request gives one's headers and bodies."""
    recording = call.panel.recording
    exported = {}
    match given.operation:
        case "recent":
            return await asyncio.to_thread(
                _recent, recording.recent.listed(), given.url_patterns or [], recording.masker, call.reply_bytes - 500
            )
        case "request":
            return await _one_request(call, given.request_id or "", given.max_payload_bytes or _SHOWN_BODY)
        case "start":
            await call.app.reload_config()
            recording.configure(call.app.config)
            await recording.start_network(CaptureSettings(**given.settings()))
        case "stop":
            await recording.stop_network()
        case "export":
            exported = {"path": str(await recording.export_har())}
        case "status":
            await recording.flush()
    return {**recording.network.status(), **exported} if recording.network else {"active": False}


class Watch(OnPanel):
    capture_id: Shown[Short | None] = None
    after_sequence: Shown[int] = Field(0, ge=0, le=2**62, description="the last next_sequence")
    url_patterns: Counted[Items[Short] | None] = None
    event_kinds: Shown[Items[Short] | None] = Field(None, description="such as http_response")
    include_payload: Shown[bool] = False
    max_records: Shown[int] = Field(50, ge=1, le=10_000)
    wait_millis: Shown[Timeout] = 10_000

    @model_validator(mode="after")
    def _known_kinds(self) -> Self:
        if not set(self.event_kinds or ()) <= set(KINDS):
            raise ValueError(f"event_kinds are {', '.join(KINDS)}")
        return self

    @property
    def timeout_millis(self) -> int:
        """The gate reads this attribute to extend the call's deadline."""
        return self.wait_millis

    def wants(self, record: Json) -> bool:
        return record["kind"] in (self.event_kinds or KINDS) and matches(self.url_patterns or [], record["url"])

    def shown(self, record: Json) -> Json:
        if not self.include_payload:
            return without(record, *_PAYLOAD_KEYS)
        if len(record.get("payload", "")) > _SHOWN_PAYLOAD:
            return {**record, "payload": cut(record["payload"], _SHOWN_PAYLOAD), "truncated_in_reply": True}
        return record


@Tool(
    queued=False,
    needs="panel",
    capability="network_capture",
    read_only=True,
    open_world=True,
    caption=False,
    returns="`page.records`; `capture_id`, `next_sequence`, `has_more`, `timed_out`, `capture_active`, "
    "`capture_changed`, `sequence_gaps`, and the loss figures of `browser_network`.",
)
async def browser_network_watch(call: Call, given: Watch) -> Json:
    """Wait for the capture's next records."""
    recording = call.panel.recording
    capture = recording.capture()
    is_current = given.capture_id in (None, capture.id)
    room = call.agent.reply_bytes - 600 if call.agent.reply_bytes else _WATCH_BYTES
    reading = WatchProgress(given.after_sequence, given.wants, given.shown, given.max_records, room)
    in_time = await capture.watch(reading, call.deadline.for_wait(given.wait_millis)) if is_current else True
    current = await recording.capture_after_change() if not capture.active else capture
    changed = current is not capture or not is_current
    return {
        "capture_id": current.id,
        "next_sequence": 0 if changed else reading.sequence,
        **if_set(has_more=reading.filled and not changed),
        "timed_out": not in_time,
        "capture_active": current.active,
        "capture_changed": changed,
        "sequence_gaps": reading.gaps,
        **current.log.losses(),
        "page": {"records": reading.records},
    }


class Video(_Operation):
    operation: Shown[Literal["start", "pause", "resume", "status", "stop"]]
    quality: Shown[Quality | None] = Field(None, description="1-100")
    compression_level: Shown[CompressionLevel | None] = Field(None, description="0-10")
    fps: Shown[Fps | None] = None
    max_width: Shown[LongestSide | None] = None
    max_file_bytes: Shown[FileBytes | None] = None


@Tool(
    changes=_starts_or_stops,
    queued=_starts_or_stops,
    needs="panel",
    caption=_caption("the video"),
    returns="`state` (`idle`, `recording`, `paused`, `stopped`), `path` (WebM), `seconds`, `frames_encoded`, "
    "`frames_dropped`, `width`, `height`; `stop_reason` if it ended by itself. See [Recording](recording.md).",
)
async def browser_video(call: Call, given: Video) -> Json:
    """Record the panel as WebM."""
    recording = call.panel.recording
    match given.operation:
        case "start":
            await call.app.reload_config()
            await recording.start_video(call.app.config.browser.video.settings(**given.settings()))
        case "pause" | "resume":
            await recording.pause_video(given.operation == "pause")
        case "stop":
            await recording.stop_video()
    return recording.video.status() if recording.video else {"state": "idle"}


@Tool(
    queued=False,
    needs="record",
    returns="The `path` of the report's page; the folder around it is the report. It answers for a closed panel too.",
)
async def browser_export(call: Call, given: OnPanel) -> Json:
    """Write a session report: steps, video and network."""
    return {"path": str(await call.app.export_report(call.workspace.key, given.panel_id))}
