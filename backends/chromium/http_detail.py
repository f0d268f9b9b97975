"""Reports a context's requests to one tap. Only Playwright's own sessions reach every frame, worker and new popup."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from playwright.async_api import BrowserContext, Error, Page, Request, Response

from horizon.backends import network
from horizon.backends.bounded import BoundedDict
from horizon.backends.network import Headers, Tap
from horizon.backends.tasks import Tasks

_HEADER_SECONDS = 2
_BODY_SECONDS = 10
_BODIES_AT_ONCE = 4
_FINISH_SECONDS = 3
_MOST_UNDER_WAY = 10_000
_numbers = itertools.count(1)


@dataclass
class _Hop:
    id: str
    task: asyncio.Task[None] = field(init=False)
    response: Response | None = None
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    answered_at: float = 0
    ended_at: float = 0


async def _headers_of(message: Request | Response) -> Headers:
    """With cookies, which the browser reports apart and, for some requests, never."""
    with contextlib.suppress(Error, TimeoutError):
        return [(one["name"], one["value"]) for one in await asyncio.wait_for(message.headers_array(), _HEADER_SECONDS)]
    return list(message.headers.items())


def _timings(request: Request) -> dict[str, float]:
    mark = request.timing
    return network.phases(
        dns=(mark["domainLookupStart"], mark["domainLookupEnd"]),
        connect=(mark["connectStart"], mark["connectEnd"]),
        ssl=(mark["secureConnectionStart"], mark["connectEnd"]),
        wait=(mark["requestStart"], mark["responseStart"]),
        receive=(mark["responseStart"], mark["responseEnd"]),
    )


class HttpDetail:
    def __init__(self, context: BrowserContext, tap: Tap, covers: Callable[[Page], bool]) -> None:
        self._context = context
        self._tap = tap
        self._covers = covers
        self._hops = BoundedDict[Request, _Hop](_MOST_UNDER_WAY, lambda _, hop: hop.task.cancel())
        self._tasks = Tasks()
        self._fetching = asyncio.Semaphore(_BODIES_AT_ONCE)
        context.on("request", self._on_request)
        context.on("response", self._on_response)
        context.on("requestfinished", self._on_end)
        context.on("requestfailed", self._on_end)

    async def close(self) -> None:
        self._context.remove_listener("request", self._on_request)
        # Chromium may tell a page that its request is done before it tells us.
        if answered := [hop for hop in self._hops.values() if hop.answered.is_set()]:
            await asyncio.wait([hop.task for hop in answered], timeout=0.2)
        if ended := [hop.task for hop in self._hops.values() if hop.ended.is_set()]:
            await asyncio.wait(ended, timeout=_FINISH_SECONDS)
        self._context.remove_listener("response", self._on_response)
        self._context.remove_listener("requestfinished", self._on_end)
        self._context.remove_listener("requestfailed", self._on_end)
        await self._tasks.close()

    def _on_request(self, request: Request) -> None:
        with contextlib.suppress(Error):  # A service worker's request, and a popup's first, have no frame.
            if not self._covers(request.frame.page):
                return
        if not self._tap.wants(request.url):
            return
        hop = _Hop(f"r{next(_numbers)}")
        earlier = self._hops.get(request.redirected_from) if request.redirected_from else None
        started = network.HttpRequest(
            hop.id, request.url, request.method, request.resource_type, list(request.headers.items())
        )
        started.redirected_from = earlier.id if earlier else None
        if self._tap.bodies:
            started.payload = request.post_data_buffer
        hop.task = self._tasks.spawn(self._follow(request, hop, started, earlier), "follow a request")
        hop.task.add_done_callback(lambda _: self._hops.pop(request, None))
        self._hops[request] = hop

    def _on_response(self, response: Response) -> None:
        if hop := self._hops.get(response.request):
            hop.response, hop.answered_at = response, time.time()
            hop.answered.set()

    def _on_end(self, request: Request) -> None:
        if hop := self._hops.get(request):
            hop.ended_at = time.time()
            hop.answered.set()
            hop.ended.set()

    async def _follow(self, request: Request, hop: _Hop, started: network.HttpRequest, earlier: _Hop | None) -> None:
        emit, url = self._tap.emit, request.url
        if earlier:
            await asyncio.wait([earlier.task], timeout=_HEADER_SECONDS)
        emit(started)
        await hop.answered.wait()
        size = None
        if response := hop.response:
            answer = await self._describe(hop, response)
            sent = network.header(answer.request_headers or [], "content-length")
            if self._tap.bodies and sent.isdecimal():  # Chromium leaves files and Blobs out, and does not say so.
                answer.request_bytes_missing = max(0, int(sent) - len(started.payload or b"")) or None
            emit(answer)
            await hop.ended.wait()
            if not request.failure:
                with contextlib.suppress(Error, TimeoutError):
                    size = max(0, (await asyncio.wait_for(request.sizes(), _HEADER_SECONDS))["responseBodySize"])
            if self._tap.bodies and network.has_body(answer):
                emit(await self._body(response, answer, size or 0))
        if request.failure:
            emit(network.HttpFailed(hop.id, url, request.failure, at=hop.ended_at))
        else:
            emit(network.HttpCompleted(hop.id, url, _timings(request), size, at=hop.ended_at))

    async def _describe(self, hop: _Hop, response: Response) -> network.HttpResponse:
        async def protocol() -> str:
            with contextlib.suppress(Error):
                return await response.http_version()
            return ""

        details = await asyncio.gather(protocol(), _headers_of(response), _headers_of(response.request))
        return network.HttpResponse(
            hop.id, response.url, response.status, response.status_text, *details, at=hop.answered_at
        )

    async def _body(self, response: Response, answer: network.HttpResponse, size: int) -> network.HttpBody:
        problem = network.TOO_LARGE
        if size <= network.LARGEST_BODY:
            problem = network.NOT_KEPT
            async with self._fetching:
                with contextlib.suppress(Error, TimeoutError):
                    content = await asyncio.wait_for(response.body(), _BODY_SECONDS)
                    return network.judged_body(answer, response.request.method, content)
        return network.HttpBody(answer.id, answer.url, body_unavailable=problem)
