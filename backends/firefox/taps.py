"""Starts and stops the network captures of one Firefox, and hands each the events that it covers."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from horizon.backends.firefox.http_capture import HttpCapture, hop_id_of
from horizon.backends.firefox.session import Session
from horizon.backends.firefox.tab import FirefoxTab
from horizon.backends.firefox.websocket_capture import WebSocketCapture
from horizon.backends.network import Coverage, Tap

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi

E = TypeVar("E")
COVERAGE = Coverage(
    "collector", "page wrapper, detectable", "WebRTC, service workers, workers' sockets, unfinished bodies"
)


class Taps:
    def __init__(self, session: Session, tabs: dict[str, FirefoxTab]) -> None:
        self._session = session
        self._tabs = tabs
        self._user_contexts: dict[Tap, str] = {}
        self._http: dict[Tap, HttpCapture] = {}
        self._sockets = WebSocketCapture(session, tabs, self._covering)
        on = session.connection.on
        on("network.beforeRequestSent", self._on_request)
        on("network.responseStarted", self._to_all(HttpCapture.on_response))
        on("network.responseCompleted", self._to_all(HttpCapture.on_end))
        on("network.fetchError", self._to_all(HttpCapture.on_end))
        on("script.message", self._sockets.on_message)
        on("browsingContext.navigationCommitted", self._sockets.on_document_gone)
        on("browsingContext.contextDestroyed", self._sockets.on_document_gone)

    def _covering(self, source: bidi.Source | bidi.RequestEvent, url: str) -> list[Tap]:
        tab = self._tabs.get(source.get("context") or "")
        return [
            tap
            for tap, user_context in self._user_contexts.items()
            if (tap.covers(tab.holder) if tab else source.get("userContext") == user_context) and tap.wants(url)
        ]

    def _on_request(self, event: bidi.RequestEvent) -> None:
        if self._http and (url := event["request"]["url"]).startswith("http"):
            visit = tab.visits.of(hop_id_of(event)) if (tab := self._tabs.get(event["context"] or "")) else None
            for tap in self._covering(event, url):
                if tap in self._http:
                    self._http[tap].on_request(event, visit)

    def _to_all(self, handler: Callable[[HttpCapture, E], None]) -> Callable[[E], None]:
        def route(event: E) -> None:
            for capture in self._http.values():
                handler(capture, event)

        return route

    async def start(self, tap: Tap, user_context: str) -> None:
        self._user_contexts[tap] = user_context
        if tap.http:
            capture = HttpCapture(self._session.connection, tap)
            await capture.start(user_context)
            self._http[tap] = capture
        if tap.sockets:
            await self._sockets.start(tap, user_context)

    async def stop(self, tap: Tap, user_context: str) -> None:
        try:
            await self._sockets.stop(tap, user_context)
        finally:
            self._user_contexts.pop(tap, None)
            if capture := self._http.pop(tap, None):
                await capture.close()
