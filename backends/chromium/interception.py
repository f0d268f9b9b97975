"""The one owner of a browser's request interception. It applies mocks, and answers or declines every sign-in.

Left alone, Chromium opens a prompt that nobody can see, and the page takes no more input. CDP offers a challenge only
for a request that it has paused, so each request is paused and let go.
"""

from __future__ import annotations

import asyncio
import base64
from collections import deque
from collections.abc import Callable, Collection

from horizon.backends import events
from horizon.backends.chromium.connection import Json, Session
from horizon.backends.chromium.context import ChromiumContext
from horizon.backends.chromium.http_detail import sent_bytes
from horizon.backends.chromium.tab import ChromiumTab
from horizon.backends.conditions import Answer, Asked
from horizon.backends.network import LEFT_OUT, reason_of
from horizon.backends.origins import origin_of

Holder = tuple[ChromiumContext, ChromiumTab]
_REMEMBERED_TRIES = 1_000
_LONGEST_REALM = 200


class Interception:
    def __init__(self, browser: Session, contexts: Collection[ChromiumContext]) -> None:
        self.blocks: Callable[[Json], bool] = lambda request: False
        self._browser = browser
        self._contexts = contexts
        self._tried: deque[tuple[str, str]] = deque(maxlen=_REMEMBERED_TRIES)
        browser.on("Fetch.requestPaused", self._on_request)
        browser.on("Fetch.authRequired", self._on_challenge)
        browser.post("Fetch.enable", handleAuthRequests=True)

    def holder_of(self, frame: str) -> Holder | None:
        holders = ((context, tab) for context in self._contexts for tab in context.tabs.values())
        return next((holder for holder in holders if frame in holder[1].targets.frames), None)

    def _mocked(self, event: Json) -> Answer | None:
        request, frame = event["request"], event["frameId"]
        for context in self._contexts:
            for tab in context.tabs.values():
                # A service worker has no tab, so it takes the mocks of any in its context.
                if tab.mocker and (frame in tab.targets.frames or frame in context.workers):
                    sent = sent_bytes(request, LEFT_OUT) if request.get("hasPostData") else b""
                    asked = Asked(request["method"], request["url"], [*request["headers"].items()], sent)
                    if answer := tab.mocker(asked):
                        context.shared.network.traffic.mocked[event.get("networkId", ""), request["url"]] = True
                        return answer
        return None

    def _on_request(self, event: Json) -> None:
        if event["request"].get("hasPostData") and (holder := self.holder_of(event["frameId"])):
            holder[0].shared.network.traffic.note_body(event.get("networkId", ""), event["request"])
        answer = Answer(fails=True) if self.blocks(event["request"]) else self._mocked(event)
        if answer and answer.seconds:
            asyncio.get_running_loop().call_later(answer.seconds, self._give, event["requestId"], answer)
        else:
            self._give(event["requestId"], answer)

    def _give(self, request_id: str, answer: Answer | None) -> None:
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
            self._browser.post("Fetch.continueRequest", requestId=request_id)

    def _response_to(self, event: Json) -> Json:
        asked = event["authChallenge"]
        origin = origin_of(asked["origin"])
        if origin and asked.get("source") == "Server" and (holder := self.holder_of(event["frameId"])):
            context, tab = holder
            given = context.credentials.get(origin) if asked["scheme"] in ("basic", "digest") else None
            if given and (event["requestId"], origin) not in self._tried:
                self._tried.append((event["requestId"], origin))
                return {"response": "ProvideCredentials", "username": given.username, "password": given.password}
            tab.report(events.AuthRefused(origin, asked["scheme"], asked["realm"][:_LONGEST_REALM]))
        return {"response": "CancelAuth"}

    def _on_challenge(self, event: Json) -> None:
        response = self._response_to(event)
        self._browser.post("Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=response)
