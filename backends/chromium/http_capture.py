"""Reports requests with their headers and bodies: to a network capture as they happen, or one on demand."""

from __future__ import annotations

import asyncio
import base64
import contextlib
from collections.abc import Callable
from typing import TYPE_CHECKING

from horizon.backends import network
from horizon.backends.chromium.raw_headers import RawHeaders, split_headers
from horizon.backends.chromium.requests import Hop
from horizon.backends.contract import BackendError
from horizon.backends.network import Headers, Tap
from horizon.backends.tasks import Tasks, in_time

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

_EARLIER_HOP_SECONDS = 3
_BODY_SECONDS = 10
_BODIES_AT_ONCE = 8
_TRAILING_SECONDS = 0.2
_FINISH_SECONDS = 3
_PROTOCOLS = {"h2": "HTTP/2.0", "h3": "HTTP/3.0"}


def _timings(hop: Hop) -> dict[str, float]:
    mark = hop.response.get("timing") if hop.response else None
    # A file from the memory cache comes with the timings of its first load.
    if mark is None or mark["requestTime"] < hop.started["timestamp"]:
        return {}
    ended = (hop.end_timestamp - mark["requestTime"]) * 1000 if hop.end_timestamp else -1
    return network.phases(
        dns=(mark["dnsStart"], mark["dnsEnd"]),
        connect=(mark["connectStart"], mark["connectEnd"]),
        ssl=(mark["sslStart"], mark["connectEnd"]),
        wait=(mark["sendStart"], mark["receiveHeadersEnd"]),
        receive=(mark["receiveHeadersEnd"], ended),
    )


def sent_bytes(request: cdp.Request, gap: bytes = b"") -> bytes | None:
    """The request's body. `gap` takes the place of each file from the disk, which Chromium leaves out."""
    parts = (entry.get("bytes") for entry in request.get("postDataEntries") or ())
    return b"".join(gap if part is None else base64.b64decode(part) for part in parts) or None


def _content(body: str, is_base64: bool | None) -> bytes:
    return base64.b64decode(body) if is_base64 else body.encode(errors="replace")


def _request(hop: Hop) -> network.HttpRequest:
    request, kind = hop.request, hop.resource_type.lower()
    return network.HttpRequest(hop.id, request["url"], request["method"], kind, split_headers(request["headers"]))


def _response(hop: Hop, response: cdp.Response, headers: Headers, sent: Headers) -> network.HttpResponse:
    protocol = response.get("protocol") or ""
    facts = response["status"], response["statusText"], _PROTOCOLS.get(protocol, protocol.upper()), headers, sent
    return network.HttpResponse(hop.id, hop.request["url"], *facts, at=hop.answered_at)


async def _body(hop: Hop, answer: network.HttpResponse) -> network.HttpBody:
    content = None
    with contextlib.suppress(BackendError, TimeoutError):
        asking = hop.session.send("Network.getResponseBody", requestId=hop.request_id)
        reply = await in_time(asking, _BODY_SECONDS)
        content = _content(reply["body"], reply["base64Encoded"])
    return network.judged_body(answer, hop.request["method"], content)


async def recall(hop: Hop) -> network.Recalled:
    request = _request(hop)
    request.payload = sent_bytes(hop.request)
    if request.payload is None and hop.request.get("hasPostData"):
        try:
            sent = await hop.session.send("Network.getRequestPostData", requestId=hop.request_id)
            request.payload = _content(sent["postData"], sent.get("base64Encoded"))
        except BackendError:
            request.body_unavailable = network.NOT_KEPT
    if hop.response is None:
        return network.Recalled(request)
    answer = _response(hop, hop.response, split_headers(hop.response["headers"]), request.headers)
    return network.Recalled(request, answer, await _body(hop, answer) if network.has_body(answer) else None)


class HttpCapture:
    def __init__(self, tap: Tap, raw_headers: RawHeaders) -> None:
        self._tap = tap
        self._raw_headers = raw_headers
        self._following: dict[Hop, asyncio.Task[None]] = {}
        self._tasks = Tasks()
        self._fetching = asyncio.Semaphore(_BODIES_AT_ONCE)

    async def _wait_for_reports(self, chosen: Callable[[Hop], object], seconds: float) -> None:
        if reports := [task for hop, task in self._following.items() if chosen(hop)]:
            await asyncio.wait(reports, timeout=seconds)

    async def close(self) -> None:
        # Chromium may tell a page that its request is done before it tells us.
        await self._wait_for_reports(lambda hop: hop.answered.is_set(), _TRAILING_SECONDS)
        await self._wait_for_reports(lambda hop: hop.left_at, _FINISH_SECONDS)
        await self._wait_for_reports(lambda hop: hop.ended.is_set(), _FINISH_SECONDS)
        await self._tasks.close()

    def follow(self, hop: Hop) -> None:
        request = hop.request
        if (hop.tab and not self._tap.covers(hop.tab.holder)) or not self._tap.wants(request["url"]):
            return
        started = _request(hop)
        started.visit = hop.tab.visits.of(hop.id) if hop.tab else None
        earlier = self._following.get(hop.earlier) if hop.earlier else None
        started.redirected_from = hop.earlier.id if hop.earlier and earlier else None
        self._following[hop] = task = self._tasks.spawn(self._report(hop, started, earlier), "follow a request")
        task.add_done_callback(lambda _: self._following.pop(hop))

    async def _report(self, hop: Hop, started: network.HttpRequest, earlier: asyncio.Task[None] | None) -> None:
        def emit(event: network.NetworkEvent) -> None:
            event.mocked = hop.mocked or None
            self._tap.emit(event)

        size = None
        if hop.tab and hop.tab.mocker:  # Only its answer says whether a request was mocked.
            await hop.answered.wait()
        if earlier:
            await asyncio.wait([earlier], timeout=_EARLIER_HOP_SECONDS)
        if self._tap.bodies:
            await hop.body_known.wait()
            started.payload = sent_bytes(hop.request)
        emit(started)
        await hop.answered.wait()
        if response := hop.response:
            answer, header_bytes = await self._describe(hop, response, started)
            emit(answer)
            await hop.ended.wait()
            if not hop.error:
                size = max(0, round(hop.received_bytes) - header_bytes)
            if self._tap.bodies and network.has_body(answer):
                emit(await self._body(hop, answer, size or 0))
        if hop.error:
            emit(network.HttpFailed(hop.id, started.url, hop.error, at=hop.ended_at))
        else:
            emit(network.HttpCompleted(hop.id, started.url, _timings(hop), size, at=hop.ended_at))

    async def _describe(
        self, hop: Hop, response: cdp.Response, started: network.HttpRequest
    ) -> tuple[network.HttpResponse, int]:
        """The response, and the size of its headers in bytes."""
        status = response["status"]
        raw = await self._raw_headers.take(hop.request_id, status) if hop.has_raw_headers else None
        headers = split_headers(raw.received if raw and raw.status == status else response["headers"])
        sent = split_headers(raw.sent) if raw and raw.sent else started.headers
        answer = _response(hop, response, headers, sent)
        length = network.header(sent, "content-length")
        if self._tap.bodies and length.isdecimal():  # Chromium leaves files out, and does not say so.
            answer.request_bytes_missing = max(0, int(length) - len(started.payload or b"")) or None
        return answer, len(raw.text) if raw else 0

    async def _body(self, hop: Hop, answer: network.HttpResponse, size: int) -> network.HttpBody:
        if size > network.LARGEST_BODY:
            return network.HttpBody(hop.id, answer.url, body_unavailable=network.TOO_LARGE)
        async with self._fetching:
            return await _body(hop, answer)
