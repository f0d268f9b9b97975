"""Applies mocks, and the delay of a slow network. While no tab has either, nothing is intercepted."""

from __future__ import annotations

import asyncio
import base64
from collections.abc import Mapping
from typing import TYPE_CHECKING

from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.conditions import SLOW_LATENCY_MILLIS, InterceptedRequest, MockResponse
from horizon.backends.firefox.connection import Connection, text
from horizon.backends.firefox.http_capture import collected, headers_of, hop_id_of
from horizon.backends.network import LARGEST_BODY, reason_of
from horizon.backends.popups import OpenableTab
from horizon.backends.tasks import Tasks

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi

_MOST_UNDER_WAY = 10_000


class Interception:
    """Make it before any other listener of the network: it marks the events of mocked requests for them."""

    def __init__(self, connection: Connection, tabs: Mapping[str, OpenableTab]) -> None:
        self._connection, self._tabs = connection, tabs
        self._intercept: str | None = None
        self._collector = ""
        self._changing = asyncio.Lock()
        self._mocked = BoundedDict[str, None](_MOST_UNDER_WAY)
        self._tasks = Tasks()
        connection.on("network.beforeRequestSent", self._on_request)
        connection.on("network.beforeRequestSent", self._mark)
        connection.on("network.responseStarted", self._mark)
        connection.on("network.responseCompleted", self._mark)
        connection.on("network.fetchError", self._mark)

    async def update(self) -> None:
        """One intercept serves all tabs, as one for a popup would come after its first request."""
        async with self._changing:
            is_wanted = any(tab.mocker or tab.emulation.network == "slow" for tab in self._tabs.values())
            if is_wanted and not self._intercept:
                # A context's own collector keeps only small bodies.
                wanted = {"dataTypes": ["request"], "maxEncodedDataSize": LARGEST_BODY}
                self._collector = (await self._connection.send("network.addDataCollector", **wanted))["collector"]
                added = await self._connection.send("network.addIntercept", phases=["beforeRequestSent"])
                self._intercept = added["intercept"]
            elif self._intercept and not is_wanted:
                intercept, self._intercept = self._intercept, None
                await self._connection.send("network.removeIntercept", intercept=intercept)
                await self._connection.send("network.removeDataCollector", collector=self._collector)

    def _mark(self, event: bidi.RequestEvent) -> None:
        event["mocked"] = hop_id_of(event) in self._mocked

    def _on_request(self, event: bidi.RequestEvent) -> None:
        if not event["isBlocked"]:
            return
        tab = self._tabs.get(event["context"] or "")
        if tab and tab.mocker and event["request"]["bodySize"]:
            event["deciding"] = self._tasks.spawn(self._decide_by_body(event, tab), "read a request's body")
        else:
            self._decide(event, tab, b"")

    async def _decide_by_body(self, event: bidi.RequestEvent, tab: OpenableTab) -> None:
        self._decide(event, tab, await collected(self._connection, event, "request"))
        self._mark(event)

    def _decide(self, event: bidi.RequestEvent, tab: OpenableTab | None, body: bytes | None) -> None:
        request = event["request"]
        answer = (
            tab
            and tab.mocker
            and tab.mocker(InterceptedRequest(request["method"], request["url"], headers_of(request), body))
        )
        if answer:
            self._mocked[hop_id_of(event)] = None
        latency = SLOW_LATENCY_MILLIS / 1000 if tab and tab.emulation.network == "slow" else 0
        self._tasks.spawn(self._give(request["request"], answer or MockResponse(), latency), "answer a request")

    async def _give(self, request: str, answer: MockResponse, latency: float) -> None:
        await asyncio.sleep(answer.seconds + latency)
        if answer.status is None:
            await self._connection.send(
                "network.failRequest" if answer.fails else "network.continueRequest", request=request
            )
            return
        await self._connection.send(
            "network.provideResponse",
            request=request,
            statusCode=answer.status,
            reasonPhrase=reason_of(answer.status),
            headers=[{"name": name, "value": text(value)} for name, value in answer.headers],
            body={"type": "base64", "value": base64.b64encode(answer.body).decode()},
        )
