"""Tracks one context's requests from start to end, and reports them to their tabs.

A request may begin in one session and end in another, as a frame's or a worker's does.
"""

from __future__ import annotations

import asyncio
import itertools
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from horizon.backends import events, network
from horizon.backends.blocked_requests import BLOCKED
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.chromium.connection import Session
from horizon.backends.popups import OpenableTab

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

_KINDS: dict[str, events.RequestKind] = {"Script": "script", "Fetch": "fetch", "XHR": "fetch", "EventSource": "stream"}
REFUSED_CERTIFICATE = "net::ERR_CERT_INVALID"
_LEFT = "its page was left before it ended"
# Chromium gives up a beacon after 30 seconds. It does not say which fetches are `keepalive`, and most are not.
_OUTLIVING_SECONDS = {"Ping": 30, "Fetch": 2}
_MOST_UNDER_WAY = 10_000
_RESPONSE_DROPPED = (_LEFT, "net::ERR_ABORTED", "net::ERR_BLOCKED_BY_ORB")
_MOST_EARLY_BODIES = 20
_REQUESTS_BETWEEN_SWEEPS = 5_000
_RECENT_BODIES = {
    "maxTotalBufferSize": 8 * network.LARGEST_RECENT_BODY,
    "maxResourceBufferSize": network.LARGEST_RECENT_BODY,
    "maxPostDataSize": 64 * 1024,
}
# Text may be kept with two bytes a character.
_BODIES = {"maxTotalBufferSize": 8 * network.LARGEST_BODY, "maxResourceBufferSize": 2 * network.LARGEST_BODY}
_numbers = itertools.count(1)


@dataclass(eq=False)
class Hop:
    """One request, up to its end or its redirect."""

    started: cdp.RequestWillBeSent
    session: Session
    """The session that last reported on it, and so has its body."""
    tab: OpenableTab | None
    earlier: Hop | None
    id: str = field(default_factory=lambda: f"r{next(_numbers)}")
    response: cdp.Response | None = None
    browser_response: cdp.Response | None = None
    """The response as the browser's own process saw it, whether or not the page was there to get it."""
    has_raw_headers: bool = False
    mocked: bool = False
    error: str | None = None
    received_bytes: float = 0
    end_timestamp: float = 0
    """By Chromium's own clock, if it reported the end."""
    answered_at: float = 0
    left_at: float = 0
    """When its page was left with the request under way."""
    ended_at: float = 0
    body_known: asyncio.Event = field(default_factory=asyncio.Event)
    """Set once no more of the request's body can arrive."""
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def resource_type(self) -> str:
        return self.started.get("type") or "Other"

    @property
    def request_id(self) -> str:
        """Chromium's id, which all hops of a redirect share."""
        return self.started["requestId"]

    @property
    def request(self) -> cdp.Request:
        return self.started["request"]

    def tell(self, event: events.Event) -> None:
        if self.tab:
            self.tab.report(event)


def _is_unreported(event: cdp.RequestWillBeSent) -> bool:
    url = event["request"]["url"]
    return url.startswith("data:") or url.endswith("/favicon.ico") or event.get("type") == "Preflight"


def _lacks_body(request: cdp.Request) -> bool:
    """Whether the request has a body of which some part was left out."""
    if not request.get("hasPostData"):
        return False
    entries = request.get("postDataEntries")
    return entries is None or any("bytes" not in entry for entry in entries)


def _is_delivered(hop: Hop) -> bool:
    """Whether an aborted beacon or fetch still succeeded: it was answered, and its page missed no body."""
    if hop.response is None or hop.resource_type not in _OUTLIVING_SECONDS:
        return False
    headers = [*hop.response["headers"].items()]
    is_empty = hop.response["status"] in (204, 205) or network.header(headers, "content-length") == "0"
    is_beacon = hop.resource_type == "Ping" or hop.response is hop.browser_response
    return is_empty or is_beacon or network.counts_as_delivered(hop.request["method"], headers)


class RequestTracker:
    def __init__(self) -> None:
        self.on_hop: list[Callable[[Hop], None]] = []
        self._hops = BoundedDict[str, Hop](_MOST_UNDER_WAY, lambda _, hop: self._end(hop, "net::ERR_ABORTED"))
        self.recent = BoundedDict[str, Hop](network.RECENT_REQUESTS)
        self.mocked = BoundedDict[tuple[str, str], bool](_MOST_UNDER_WAY)
        """By request and address. A mock may have answered before its request is announced."""
        self._early_bodies: BoundedDict[tuple[str, str], cdp.Request] = BoundedDict(_MOST_EARLY_BODIES)
        self._counts: dict[Session, int] = {}
        self._keeps_bodies = False

    def follow(self, session: Session, tab: OpenableTab | None, top_frame: str = "") -> None:
        """A service worker and a shared worker have no tab."""
        session.on("Network.requestWillBeSent", lambda event: self._on_request(event, session, tab, top_frame))
        session.on("Network.responseReceived", lambda event: self._on_response(event, session))
        session.on("Network.responseReceivedExtraInfo", self._on_raw_response)
        session.on("Network.loadingFinished", lambda event: self._on_end(event, session))
        session.on("Network.loadingFailed", lambda event: self._on_end(event, session))
        self._enable(session)

    def _enable(self, session: Session) -> None:
        self._counts[session] = 0
        session.post("Network.enable", **(_BODIES if self._keeps_bodies else _RECENT_BODIES))

    def forget(self, session: Session) -> None:
        """Ends the requests of a session that has ended."""
        self._counts.pop(session, None)
        for hop in [hop for hop in self._hops.values() if hop.session is session and not hop.left_at]:
            if hop.resource_type == "Ping":
                self._leave(hop, "net::ERR_ABORTED")
            else:
                self._finish(hop, "net::ERR_ABORTED")

    def leave_document(self, tab: OpenableTab, frame: cdp.Frame) -> None:
        """Ends the requests that the previous document left open. Chromium reports no end for them."""
        for hop in [hop for hop in self._hops.values() if hop.tab is tab and not hop.left_at]:
            is_navigation = hop.resource_type == "Document" and hop.started.get("frameId") == frame["id"]
            if hop.started["loaderId"] != frame["loaderId"] and not is_navigation:
                self._leave(hop, _LEFT)

    def _leave(self, hop: Hop, error: str) -> None:
        """A beacon outlives its page, and so may a fetch, so their answers are awaited."""
        seconds = _OUTLIVING_SECONDS.get(hop.resource_type)
        if seconds and not (hop.response or hop.browser_response):
            hop.left_at = time.time()
            asyncio.get_running_loop().call_later(seconds, self._finish, hop, error)
        else:
            self._finish(hop, error)

    def _finish(self, hop: Hop, error: str | None) -> None:
        if self._hops.get(hop.request_id) is hop:
            self._end(self._hops.pop(hop.request_id), error)

    def adopt_sent_on_leaving(self, paused: cdp.RequestPaused, session: Session, tab: OpenableTab) -> None:
        """What a page sends as it is left is paused like any request, but never announced."""
        announcement: cdp.RequestWillBeSent = {
            "requestId": paused["requestId"],
            "request": paused["request"],
            "type": "Ping",
            "loaderId": "",
            "timestamp": 0,
        }
        self._on_request(announcement, session, tab, "")
        if hop := self._hops.get(paused["requestId"]):
            hop.body_known.set()
            self._leave(hop, _LEFT)

    def note_browser_response(self, request_id: str, status: int, headers: dict[str, str]) -> None:
        hop = self._hops.get(request_id)
        if hop and hop.resource_type in _OUTLIVING_SECONDS:
            hop.browser_response = {"status": status, "statusText": network.reason_of(status), "headers": headers}
            if hop.left_at:
                self._finish(hop, None)

    def note_failure(self, request_id: str, error: str) -> None:
        """Ends a request whose page was left, and so cannot report the failure."""
        if (hop := self._hops.get(request_id)) and hop.left_at:
            self._finish(hop, error)

    def _on_raw_response(self, event: cdp.ResponseExtraInfo) -> None:
        self.note_browser_response(event["requestId"], event["statusCode"], event["headers"])

    def keep_bodies(self, keep: bool) -> None:
        if keep != self._keeps_bodies:
            self._keeps_bodies = keep
            for session in self._counts:
                self._enable(session)

    def _on_request(
        self, event: cdp.RequestWillBeSent, session: Session, tab: OpenableTab | None, top_frame: str
    ) -> None:
        earlier = self._hops.pop(event["requestId"], None)
        if earlier and (redirect := event.get("redirectResponse")):
            self._answer(earlier, redirect, bool(event.get("redirectHasExtraInfo")))
            self._end(earlier, None)
        elif earlier:
            # A worker announces the request for its script again.
            self._hops[event["requestId"]] = earlier
            return
        if _is_unreported(event):
            return
        self._hops[event["requestId"]] = hop = Hop(event, session, tab, earlier)
        self.recent[hop.id] = hop
        kind = _KINDS.get(hop.resource_type, "other")
        if hop.resource_type == "Document":
            kind = "document" if event.get("frameId") == top_frame else "frame"
        request = event["request"]
        if paused := self._early_bodies.pop((event["requestId"], request["url"]), None):
            self.note_body(event["requestId"], paused)
        elif not _lacks_body(request):
            hop.body_known.set()
        hop.tell(events.RequestStarted(hop.id, request["url"], request["method"], kind, earlier is not None))
        for listener in self.on_hop:
            listener(hop)
        self._sweep(session)

    def note_body(self, request_id: str, paused: cdp.Request) -> None:
        """A request is announced without its Blobs. They come when it is paused, which may be before or after."""
        if not self._keeps_bodies:
            return
        hop = self._hops.get(request_id)
        if hop is None or hop.request["url"] != paused["url"]:
            self._early_bodies[request_id, paused["url"]] = paused
        elif not hop.body_known.is_set():
            hop.request["postDataEntries"] = paused.get("postDataEntries")
            hop.body_known.set()

    def _sweep(self, session: Session) -> None:
        """Frees memory: a page's process keeps a record of every request until `Network.enable` is sent again."""
        self._counts[session] += 1
        if self._counts[session] >= _REQUESTS_BETWEEN_SWEEPS and not self._keeps_bodies:
            self._enable(session)

    def blame_certificate(self, url: str) -> None:
        for hop in self._hops.values():
            if hop.request["url"] == url.partition("#")[0]:
                hop.error = REFUSED_CERTIFICATE

    def _note_if_mocked(self, hop: Hop) -> None:
        hop.mocked |= self.mocked.pop((hop.request_id, hop.request["url"]), False)

    def _answer(self, hop: Hop, response: cdp.Response, has_raw_headers: bool) -> None:
        self._note_if_mocked(hop)
        hop.response, hop.has_raw_headers, hop.answered_at = response, has_raw_headers, time.time()
        hop.body_known.set()
        hop.answered.set()
        hop.tell(events.ResponseStarted(hop.id, response["status"], hop.mocked))

    def _on_response(self, event: cdp.ResponseReceived, session: Session) -> None:
        if hop := self._hops.get(event["requestId"]):
            hop.session = session
            self._answer(hop, event["response"], event["hasExtraInfo"])

    def _on_end(self, event: cdp.LoadingFinished | cdp.LoadingFailed, session: Session) -> None:
        if not (hop := self._hops.pop(event["requestId"], None)):
            return
        hop.session, hop.end_timestamp = session, event["timestamp"]
        if "errorText" in event:
            error = event["errorText"] or event.get("blockedReason") or "failed"
            self._end(hop, BLOCKED if error in ("csp", "net::ERR_BLOCKED_BY_CSP") else error)
        else:
            hop.received_bytes = event["encodedDataLength"]
            self._end(hop, None)

    def _end(self, hop: Hop, error: str | None) -> None:
        self._note_if_mocked(hop)
        if error in (None, *_RESPONSE_DROPPED) and hop.browser_response and not hop.response:
            self._answer(hop, hop.browser_response, False)
        if error in _RESPONSE_DROPPED and _is_delivered(hop):
            error = None
        hop.error = hop.error or error
        hop.ended_at = hop.left_at if error == _LEFT and hop.left_at else time.time()
        hop.body_known.set()
        hop.answered.set()
        hop.ended.set()
        hop.tell(events.RequestEnded(hop.id, hop.error, hop.mocked))
