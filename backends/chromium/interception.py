"""The one owner of a browser's request interception. It applies mocks, and answers or declines every sign-in.

Left alone, Chromium opens a prompt that nobody can see, and the page takes no more input. CDP offers a challenge only
for a request that it has paused, so each request is paused and let go.
"""

from __future__ import annotations

import asyncio
import base64
from collections import deque
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING

from horizon._json import Json
from horizon.backends import events
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.chromium.connection import Session
from horizon.backends.chromium.context import ChromiumContext
from horizon.backends.chromium.http_capture import sent_bytes
from horizon.backends.chromium.requests import RequestTracker
from horizon.backends.chromium.tab import ChromiumTab
from horizon.backends.chromium.user_agent import UNCHANGED
from horizon.backends.conditions import InterceptedRequest, MockResponse
from horizon.backends.network import LEFT_OUT, reason_of
from horizon.backends.origins import origin_of

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

Holder = tuple[ChromiumContext, ChromiumTab]
_REMEMBERED_TRIES = 1_000
_MOST_BEACONS = 1_000


def _network_id(paused: cdp.RequestPaused) -> str:
    return paused.get("networkId") or paused["requestId"]


class Interception:
    def __init__(self, browser: Session, contexts: Collection[ChromiumContext]) -> None:
        self.blocks: Callable[[cdp.Request], bool] = lambda request: False
        self.user_agent = UNCHANGED
        self._browser = browser
        self._contexts = contexts
        self._tried: deque[tuple[str, str]] = deque(maxlen=_REMEMBERED_TRIES)
        self._beacons = BoundedDict[str, RequestTracker](_MOST_BEACONS)
        browser.on("Fetch.requestPaused", self._on_request)
        browser.on("Fetch.authRequired", self._on_challenge)
        browser.post("Fetch.enable", handleAuthRequests=True)

    def holder_of(self, frame: str) -> Holder | None:
        """The context and the tab that a frame is in."""
        for context in self._contexts:
            for tab in context.tabs.values():
                if frame in tab.sessions.frames:
                    return context, tab
        return None

    def _mocked(self, event: cdp.RequestPaused) -> MockResponse | None:
        request, frame = event["request"], event["frameId"]
        for context in self._contexts:
            for tab in context.tabs.values():
                # A service worker has no tab, so it takes the mocks of any in its context.
                if tab.mocker and (frame in tab.sessions.frames or frame in context.workers):
                    sent = sent_bytes(request, LEFT_OUT) if request.get("hasPostData") else b""
                    asked = InterceptedRequest(request["method"], request["url"], [*request["headers"].items()], sent)
                    if answer := tab.mocker(asked):
                        context.resources.network.requests.mocked[_network_id(event), request["url"]] = True
                        return answer
        return None

    def _taker_of(self, event: cdp.RequestPaused) -> asyncio.Future[cdp.RequestPaused] | None:
        """Where the response goes, if the request is Horizon's own: see fetching.py."""
        if not (mark := event["request"].get("urlFragment")):
            return None
        takers = (context.resources.network.fetches.awaited.get(mark) for context in self._contexts)
        return next((taker for taker in takers if taker and not taker.done()), None)

    def _on_request(self, event: cdp.RequestPaused) -> None:
        taker = self._taker_of(event)
        if "responseStatusCode" in event or "responseErrorReason" in event:
            if taker:
                taker.set_result(event)
            else:
                self._on_beacon_outcome(event)
            return
        if taker:
            self._browser.post("Fetch.continueRequest", requestId=event["requestId"], interceptResponse=True)
            return
        # What a page sends as it is left has no id in the Network domain. Nor has a preflight.
        is_unannounced = "networkId" not in event and event["request"]["method"] != "OPTIONS"
        is_sent_on_leaving = is_unannounced and event["resourceType"] in ("Ping", "XHR")
        is_beacon = is_sent_on_leaving or event["resourceType"] == "Ping"
        if (is_beacon or event["request"].get("hasPostData")) and (holder := self.holder_of(event["frameId"])):
            context, tab = holder
            requests = context.resources.network.requests
            if is_sent_on_leaving:
                requests.adopt_sent_on_leaving(event, tab.session, tab)
            else:
                requests.note_body(_network_id(event), event["request"])
            if is_beacon:
                self._beacons[event["requestId"]] = requests
        answer = MockResponse(fails=True) if self.blocks(event["request"]) else self._mocked(event)
        if answer and answer.seconds:
            asyncio.get_running_loop().call_later(answer.seconds, self._give, event, answer)
        else:
            self._give(event, answer)

    def _on_beacon_outcome(self, event: cdp.RequestPaused) -> None:
        """A beacon is paused again at its response, as its page may be gone and would then report none."""
        self._browser.post("Fetch.continueRequest", requestId=event["requestId"])
        headers = {one["name"]: one["value"] for one in event.get("responseHeaders") or ()}
        self._tell_outcome(event, event.get("responseStatusCode"), headers, event.get("responseErrorReason") or "")

    def _tell_outcome(self, event: cdp.RequestPaused, status: int | None, headers: dict[str, str], error: str) -> None:
        if requests := self._beacons.pop(event["requestId"], None):
            if status:
                requests.note_browser_response(_network_id(event), status, headers)
            else:
                requests.note_failure(_network_id(event), error)

    def _give(self, event: cdp.RequestPaused, answer: MockResponse | None) -> None:
        request_id = event["requestId"]
        if answer and (answer.fails or answer.status):
            self._tell_outcome(event, answer.status, dict(answer.headers), "BlockedByClient")
        if answer and answer.fails:
            self._browser.post("Fetch.failRequest", requestId=request_id, errorReason="BlockedByClient")
        elif answer and answer.status:
            self._browser.post(
                "Fetch.fulfillRequest",
                requestId=request_id,
                responseCode=answer.status,
                responsePhrase=reason_of(answer.status),
                responseHeaders=[{"name": name, "value": value} for name, value in answer.headers],
                body=base64.b64encode(answer.body).decode(),
            )
        else:
            changes = {"interceptResponse": request_id in self._beacons, **self._with_hints(event)}
            self._browser.post("Fetch.continueRequest", requestId=request_id, **changes)

    def _with_hints(self, event: cdp.RequestPaused) -> Json:
        sent = event["request"]["headers"]
        if event["resourceType"] != "Document" or (headers := self.user_agent.with_hints(sent)) == sent:
            return {}
        return {"headers": [{"name": name, "value": value} for name, value in headers.items()]}

    def _response_to(self, event: cdp.AuthRequired) -> Json:
        asked = event["authChallenge"]
        origin = origin_of(asked["origin"])
        if origin and asked.get("source") == "Server" and (holder := self.holder_of(event["frameId"])):
            context, tab = holder
            given = context.credentials.get(origin) if asked["scheme"] in ("basic", "digest") else None
            if given and (event["requestId"], origin) not in self._tried:
                self._tried.append((event["requestId"], origin))
                return {"response": "ProvideCredentials", "username": given.username, "password": given.password}
            tab.report(events.AuthRefused(origin, asked["scheme"], asked["realm"]))
        return {"response": "CancelAuth"}

    def _on_challenge(self, event: cdp.AuthRequired) -> None:
        response = self._response_to(event)
        self._browser.post("Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=response)
