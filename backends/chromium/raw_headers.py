"""Headers as they were sent and received, with cookies. Chromium reports them in `ExtraInfo` events of their own."""

from __future__ import annotations

import asyncio
import contextlib
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.chromium.connection import Session
from horizon.backends.network import Headers

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

_MOST_REQUESTS = 2_000
_WAIT_SECONDS = 2
_REVALIDATED = 304


def split_headers(joined: dict[str, str]) -> Headers:
    return [(name, value) for name, values in joined.items() for value in values.split("\n")]


class RoundTrip(NamedTuple):
    status: int
    sent: dict[str, str]
    received: dict[str, str]
    text: str


@dataclass
class _Request:
    """Redirects and sign-ins make several round trips of one request."""

    sent: dict[str, str] = field(default_factory=dict)
    round_trips: asyncio.Queue[RoundTrip] = field(default_factory=asyncio.Queue)


class RawHeaders:
    def __init__(self) -> None:
        self.wanted = False
        self._requests = BoundedDict[str, _Request](_MOST_REQUESTS)

    def follow(self, session: Session) -> None:
        session.on("Network.requestWillBeSentExtraInfo", self._on_sent)
        session.on("Network.responseReceivedExtraInfo", self._on_received)

    def _of(self, request_id: str) -> _Request:
        self._requests[request_id] = request = self._requests.get(request_id) or _Request()
        return request

    def _on_sent(self, event: cdp.RequestExtraInfo) -> None:
        if self.wanted:
            self._of(event["requestId"]).sent = event["headers"]

    def _on_received(self, event: cdp.ResponseExtraInfo) -> None:
        if self.wanted:
            request = self._of(event["requestId"])
            text = event.get("headersText") or ""
            request.round_trips.put_nowait(RoundTrip(event["statusCode"], request.sent, event["headers"], text))

    async def take(self, request_id: str, status: int) -> RoundTrip | None:
        """Waits for the round trip that got this status. Its events may come before the request's own, or after."""
        request = self._of(request_id)
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_WAIT_SECONDS):
                while True:
                    round_trip = await request.round_trips.get()
                    if round_trip.status in (status, _REVALIDATED):
                        return round_trip
        return None
