"""Reports requests with their headers and bodies: to a network capture as they happen, or one on demand.

BiDi's data collectors keep the bodies.
"""

from __future__ import annotations

import asyncio
import base64
import contextlib
import time
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from horizon.backends import network
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.contract import BackendError
from horizon.backends.firefox.connection import Connection
from horizon.backends.network import Headers, Tap
from horizon.backends.page_visits import PageVisit
from horizon.backends.tasks import Tasks, in_time

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi

_BODY_SECONDS = 10
_BODIES_AT_ONCE = 4
_FINISH_SECONDS = 3
_MOST_UNDER_WAY = 10_000
_RESPONSE_DROPPED = ("NS_BINDING_ABORTED", "NS_ERROR_FAILURE", "NS_ERROR_UNEXPECTED")
_TYPES = {"iframe": "document", "frame": "document", "style": "stylesheet", "xmlhttprequest": "xhr", "": "other"}


def bytes_of(value: bidi.BytesValue) -> bytes:
    return base64.b64decode(value["value"]) if value["type"] == "base64" else value["value"].encode(errors="replace")


def headers_of(message: bidi.RequestData | bidi.ResponseData) -> Headers:
    return [(one["name"], bytes_of(one["value"]).decode(errors="replace")) for one in message["headers"]]


def hop_id_of(event: bidi.RequestEvent, back: int = 0) -> str:
    return f"r{event['request']['request']}/{event['redirectCount'] - back}"


def error_of(end: bidi.ResponseEvent | bidi.FetchError, response_headers: Headers | None) -> str | None:
    """None also for a beacon or a fetch that Firefox calls aborted only because nobody read its answer."""
    if "errorText" not in end:
        return None
    request, error = end["request"], end["errorText"]
    if error in _RESPONSE_DROPPED and response_headers is not None and request["destination"] == "":
        return None if network.counts_as_delivered(request["method"], response_headers) else error
    return error


def _timings(mark: bidi.FetchTimingInfo) -> dict[str, float]:
    # A mark that was never set is 0, and `phases` leaves out a phase that starts at -1.
    return network.phases(
        dns=(mark["dnsStart"] or -1, mark["dnsEnd"]),
        connect=(mark["connectStart"] or -1, mark["connectEnd"]),
        ssl=(mark["tlsStart"] or -1, mark["connectEnd"]),
        wait=(mark["requestStart"] or -1, mark["responseStart"]),
        receive=(mark["responseStart"] or -1, mark["responseEnd"]),
    )


def _answer(event: bidi.ResponseEvent) -> network.HttpResponse:
    request, response = event["request"], event["response"]
    facts = response["status"], response["statusText"], response["protocol"].upper()
    return network.HttpResponse(hop_id_of(event), request["url"], *facts, headers_of(response), headers_of(request))


def _request(event: bidi.RequestEvent) -> network.HttpRequest:
    request = event["request"]
    kind = request["destination"] or request["initiatorType"] or ""
    facts = request["url"], request["method"], _TYPES.get(kind, kind), headers_of(request)
    redirected_from = hop_id_of(event, 1) if event["redirectCount"] else None
    return network.HttpRequest(hop_id_of(event), *facts, redirected_from)


async def add_collector(connection: Connection, user_context: str, largest: int) -> str:
    wanted = {"dataTypes": ["request", "response"], "maxEncodedDataSize": largest, "userContexts": [user_context]}
    return (await connection.send("network.addDataCollector", **wanted))["collector"]


async def collected(connection: Connection, event: bidi.RequestEvent, data_type: str, **how: object) -> bytes | None:
    with contextlib.suppress(BackendError, TimeoutError):
        asking = connection.send("network.getData", dataType=data_type, request=event["request"]["request"], **how)
        return bytes_of((await in_time(asking, _BODY_SECONDS))["bytes"])
    return None


async def recall(
    connection: Connection, event: bidi.BeforeRequestSent | bidi.ResponseEvent, ended: bool
) -> network.Recalled:
    """`event` is the request's latest."""
    request = _request(event)
    if event["request"]["bodySize"]:
        request.set_body(await collected(connection, event, "request"))
    answer = _answer(event) if "response" in event else None
    if not (answer and network.has_body(answer)):
        return network.Recalled(request, answer)
    content = await collected(connection, event, "response") if ended else None
    return network.Recalled(request, answer, network.judged_body(answer, request.method, content))


class HttpCapture:
    def __init__(self, connection: Connection, tap: Tap) -> None:
        self._connection = connection
        self._tap = tap
        self._collector: str | None = None
        self._answers = BoundedDict[str, network.HttpResponse | None](_MOST_UNDER_WAY)
        """The response of each hop that is under way, or None until it comes."""
        self._last_steps: dict[str, asyncio.Task[None]] = {}
        self._tasks = Tasks()
        self._fetching = asyncio.Semaphore(_BODIES_AT_ONCE)

    async def start(self, user_context: str) -> None:
        if self._tap.bodies:
            self._collector = await add_collector(self._connection, user_context, network.LARGEST_BODY)

    async def close(self) -> None:
        await self._tasks.finish(_FINISH_SECONDS)
        if self._collector:
            with contextlib.suppress(BackendError):
                await self._connection.send("network.removeDataCollector", collector=self._collector)

    def _in_order(
        self, event: bidi.RequestEvent, told: network.NetworkEvent | Callable[[], Awaitable[network.NetworkEvent]]
    ) -> None:
        """A body takes time to fetch, and what follows it in its request waits for it."""
        request = event["request"]["request"]
        earlier = self._last_steps.get(request)

        def emit(record: network.NetworkEvent) -> None:
            record.mocked = event["mocked"] or None
            self._tap.emit(record)

        async def step() -> None:
            if earlier:
                await asyncio.wait([earlier])
            if deciding := event.get("deciding"):  # Whether a mock answers it.
                await asyncio.wait([deciding])
            emit(told if isinstance(told, network.NetworkEvent) else await told())
            if self._last_steps[request] is asyncio.current_task():
                del self._last_steps[request]

        if earlier is None and "deciding" not in event and isinstance(told, network.NetworkEvent):
            emit(told)
        else:
            self._last_steps[request] = self._tasks.spawn(step(), "report a request")

    async def _collected(self, event: bidi.RequestEvent, data_type: str) -> bytes | None:
        async with self._fetching:
            return await collected(self._connection, event, data_type, collector=self._collector, disown=True)

    def on_request(self, event: bidi.RequestEvent, visit: PageVisit | None) -> None:
        started = _request(event)
        # A request that is sent again with credentials is announced again, and a handshake belongs to its socket.
        if started.id in self._answers or network.header(started.headers, "sec-websocket-key"):
            return
        self._answers[started.id] = None
        started.visit = visit

        async def with_body() -> network.HttpRequest:
            started.set_body(await self._collected(event, "request"))
            return started

        self._in_order(event, with_body if self._collector and event["request"]["bodySize"] else started)

    def _tell_answer(self, event: bidi.ResponseEvent) -> None:
        if self._answers.get(hop_id_of(event), True) is None:
            self._answers[hop_id_of(event)] = answer = _answer(event)
            self._in_order(event, answer)

    def on_response(self, event: bidi.ResponseEvent) -> None:
        if not event["response"].get("authChallenges"):  # After a challenge, the request may be sent again.
            self._tell_answer(event)

    def on_end(self, event: bidi.ResponseEvent | bidi.FetchError) -> None:
        request, hop_id, at = event["request"], hop_id_of(event), time.time()
        if hop_id not in self._answers:
            return
        size = None
        if "response" in event:
            self._tell_answer(event)
            size = event["response"]["bodySize"]
        answer = self._answers.pop(hop_id)
        if self._collector and answer and network.has_body(answer):

            async def body() -> network.HttpBody:
                if (content := await self._collected(event, "response")) is not None:
                    return network.judged_body(answer, request["method"], content)
                problem = network.TOO_LARGE if (size or 0) > network.LARGEST_BODY else network.NOT_KEPT
                return network.HttpBody(hop_id, request["url"], body_unavailable=problem, at=at)

            self._in_order(event, body)
        if error := error_of(event, answer.headers if answer else None):
            self._in_order(event, network.HttpFailed(hop_id, request["url"], error))
        else:
            self._in_order(event, network.HttpCompleted(hop_id, request["url"], _timings(request["timings"]), size))
