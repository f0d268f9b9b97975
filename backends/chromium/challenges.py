"""Answers or declines every sign-in that a server asks of one browser process.

Left alone, Chromium opens a prompt that nobody can see, and the page takes no more input. CDP offers a challenge only
for a request that it has paused, so each request is paused and let go.
"""

from __future__ import annotations

import asyncio
import contextlib
from collections import deque
from typing import TYPE_CHECKING
from weakref import WeakSet

from playwright.async_api import Browser

from horizon.backends import events
from horizon.backends.chromium.session import Json, Session, translated
from horizon.backends.contract import BackendError
from horizon.backends.origins import origin_of
from horizon.backends.tasks import Tasks

if TYPE_CHECKING:
    from horizon.backends.chromium.context import ChromiumContext
    from horizon.backends.chromium.tab import ChromiumTab

_REMEMBERED_TRIES = 1_000
_LONGEST_REALM = 200
_SEARCH_SECONDS = 2


class Challenges:
    def __init__(self, session: Session) -> None:
        self.contexts: WeakSet[ChromiumContext] = WeakSet()
        self.session = session
        self._tasks = Tasks()
        self._tried: deque[tuple[str, str]] = deque(maxlen=_REMEMBERED_TRIES)
        session.on("Fetch.requestPaused", self._let_go)
        session.on("Fetch.authRequired", self._on_challenge)

    @classmethod
    async def of(cls, browser: Browser) -> Challenges:
        with translated():
            self = cls(Session(await browser.new_browser_cdp_session()))
        await self.session.send("Fetch.enable", handleAuthRequests=True)
        return self

    def _let_go(self, event: Json) -> None:
        self._tasks.spawn(self.session.send("Fetch.continueRequest", requestId=event["requestId"]), "let a request go")

    def _on_challenge(self, event: Json) -> None:
        self._tasks.spawn(self._answer(event), "answer a challenge")

    async def _asker(self, frame: str) -> tuple[ChromiumContext, ChromiumTab] | None:
        """The tab that holds the frame; for a popup that is not announced yet, its opener."""
        tabs = {tab: context for context in self.contexts for tab in context.tabs.values()}
        opener = None
        with contextlib.suppress(BackendError):
            opener = (await self.session.send("Target.getTargetInfo", targetId=frame))["targetInfo"].get("openerId")
        for wanted in (frame, opener):
            if found := next((tab for tab in tabs if tab.top_frame == wanted), None):
                return tabs[found], found

        async def search(tab: ChromiumTab) -> ChromiumTab | None:
            return tab if await (await tab.ready()).worlds.holds(frame) else None

        # A busy page does not answer, so all are asked at once.
        searches = [self._tasks.spawn(search(tab), "look for a frame") for tab in tabs]
        for answer in asyncio.as_completed(searches, timeout=_SEARCH_SECONDS):
            with contextlib.suppress(BackendError, TimeoutError):
                if found := await answer:
                    return tabs[found], found
        return None

    async def _response_to(self, event: Json) -> Json:
        asked = event["authChallenge"]
        origin = origin_of(asked["origin"])
        if origin and asked.get("source") == "Server" and (asker := await self._asker(event["frameId"])):
            context, tab = asker
            given = context.credentials.get(origin) if asked["scheme"] in ("basic", "digest") else None
            if given and (event["requestId"], origin) not in self._tried:
                self._tried.append((event["requestId"], origin))
                return {"response": "ProvideCredentials", "username": given.username, "password": given.password}
            tab.emit(events.AuthRefused(origin, asked["scheme"], asked["realm"][:_LONGEST_REALM]))
        return {"response": "CancelAuth"}

    async def _answer(self, event: Json) -> None:
        response = await self._response_to(event)
        await self.session.send("Fetch.continueWithAuth", requestId=event["requestId"], authChallengeResponse=response)
