"""Reports a tab's requests, and answers their servers' challenges."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from horizon._json import Json
from horizon.backends import events
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.contract import Credentials
from horizon.backends.firefox.http_capture import error_of, headers_of, hop_id_of, recall
from horizon.backends.firefox.session import Container
from horizon.backends.network import RECENT_REQUESTS, Recalled
from horizon.backends.origins import origin_of

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi

_ANSWERED_SCHEMES = ("digest", "basic")
_MOST_OPEN = 5_000


@dataclass
class _Hop:
    status_told: bool = False
    signed_in: bool = False
    challenge: bidi.ResponseEvent | None = None
    """The server's 401, until it is answered."""


def _realms(event: bidi.ResponseEvent) -> dict[str, str]:
    return {one["scheme"].lower(): one.get("realm") or "" for one in event["response"].get("authChallenges") or ()}


def _kind(event: bidi.RequestEvent, tab: str) -> events.RequestKind:
    request = event["request"]
    if event["navigation"] or request["destination"] in ("document", "iframe", "frame"):
        return "document" if event["context"] == tab and request["destination"] == "document" else "frame"
    if request["destination"] == "script":
        return "script"
    if request["initiatorType"] in ("fetch", "xmlhttprequest"):
        return "fetch"
    return "stream" if any(one["value"]["value"] == "text/event-stream" for one in request["headers"]) else "other"


class RequestTracker:
    def __init__(self, container: Container, tab_id: str, report: Callable[[events.Event], None]) -> None:
        self._container = container
        self._tab_id = tab_id
        self._report = report
        self._open = BoundedDict[str, _Hop](_MOST_OPEN)
        self._recent: BoundedDict[str, bidi.BeforeRequestSent | bidi.ResponseEvent] = BoundedDict(RECENT_REQUESTS)

    async def recall(self, hop_id: str) -> Recalled | None:
        event = self._recent.get(hop_id)
        return await recall(self._container.session.connection, event, hop_id not in self._open) if event else None

    def on_request(self, event: bidi.BeforeRequestSent) -> None:
        request, hop_id = event["request"], hop_id_of(event)
        if hop := self._open.get(hop_id):
            hop.challenge = None  # A request that is sent again with credentials is announced again.
        elif not request["url"].startswith("data:"):
            self._open[hop_id], self._recent[hop_id] = _Hop(), event
            kind, redirected = _kind(event, self._tab_id), event["redirectCount"] > 0
            self._report(events.RequestStarted(hop_id, request["url"], request["method"], kind, redirected))

    def _tell_status(self, event: bidi.ResponseEvent) -> None:
        if (hop := self._open.get(hop_id_of(event))) and not hop.status_told:
            hop.status_told, self._recent[hop_id_of(event)] = True, event
            self._report(events.ResponseStarted(hop_id_of(event), event["response"]["status"], event["mocked"]))

    def on_response(self, event: bidi.ResponseEvent) -> None:
        if hop := self._open.get(hop_id_of(event)):
            # A proxy's challenge is a 407, so it is never answered.
            hop.challenge = event if event["response"]["status"] == 401 and _realms(event) else None
            if not hop.challenge:
                self._tell_status(event)

    def on_end(self, event: bidi.ResponseEvent | bidi.FetchError) -> None:
        hop_id = hop_id_of(event)
        if "response" in event:
            self._tell_status(event)
        if not self._open.pop(hop_id, None):
            return
        error = None
        if "errorText" in event:
            latest = self._recent.get(hop_id)
            error = error_of(event, headers_of(latest["response"]) if latest and "response" in latest else None)
        self._report(events.RequestEnded(hop_id, error, event["mocked"]))

    def on_challenge(self, event: bidi.ResponseEvent) -> None:
        # After a redirect this event still describes the first hop. Only the response says who is asking.
        request_id, session = event["request"]["request"], self._container.session
        hop = next((hop for name, hop in reversed(self._open.items()) if name.startswith(f"r{request_id}/")), None)
        answer: Json = {"action": "cancel"}
        if hop and (credentials := self._credentials_for(hop)):
            answer = {"action": "provideCredentials", "credentials": {"type": "password", **credentials._asdict()}}
        answering = session.connection.send("network.continueWithAuth", request=request_id, **answer)
        session.tasks.spawn(answering, "answer a challenge")

    def _credentials_for(self, hop: _Hop) -> Credentials | None:
        challenge, hop.challenge = hop.challenge, None
        if challenge is None:
            return None
        origin, realms = origin_of(challenge["request"]["url"]) or "null", _realms(challenge)
        scheme = next(name for name in (*_ANSWERED_SCHEMES, *realms) if name in realms)
        credentials = self._container.credentials.get(origin)
        if credentials and scheme in _ANSWERED_SCHEMES and not hop.signed_in:
            hop.signed_in = True
            return credentials
        self._report(events.AuthRefused(origin, scheme, realms[scheme]))
        self._tell_status(challenge)
        return None
