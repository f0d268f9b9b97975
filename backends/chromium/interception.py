"""The one owner of a browser's request interception. It answers or declines every sign-in that a server asks for.

Left alone, Chromium opens a prompt that nobody can see, and the page takes no more input. CDP offers a challenge only
for a request that it has paused, so each request is paused and let go.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable

from horizon.backends import events
from horizon.backends.chromium.connection import Json, Session
from horizon.backends.chromium.context import ChromiumContext
from horizon.backends.chromium.tab import ChromiumTab
from horizon.backends.origins import origin_of

Holder = tuple[ChromiumContext, ChromiumTab]
_REMEMBERED_TRIES = 1_000
_LONGEST_REALM = 200


class Interception:
    def __init__(self, browser: Session, holder_of: Callable[[str], Holder | None]) -> None:
        self.blocks: Callable[[Json], bool] = lambda request: False
        self._browser = browser
        self._holder_of = holder_of
        self._tried: deque[tuple[str, str]] = deque(maxlen=_REMEMBERED_TRIES)
        browser.on("Fetch.requestPaused", self._on_request)
        browser.on("Fetch.authRequired", self._on_challenge)
        browser.post("Fetch.enable", handleAuthRequests=True)

    def _on_request(self, event: Json) -> None:
        if self.blocks(event["request"]):
            self._browser.post("Fetch.failRequest", requestId=event["requestId"], errorReason="BlockedByClient")
        else:
            self._browser.post("Fetch.continueRequest", requestId=event["requestId"])

    def _response_to(self, event: Json) -> Json:
        asked = event["authChallenge"]
        origin = origin_of(asked["origin"])
        if origin and asked.get("source") == "Server" and (holder := self._holder_of(event["frameId"])):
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
