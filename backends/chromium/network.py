"""Connects one context's sessions to what tracks their requests and WebSockets, and starts and stops captures."""

from __future__ import annotations

from horizon.backends.blocked_requests import reporting_script
from horizon.backends.chromium.connection import Session
from horizon.backends.chromium.fetching import Fetches
from horizon.backends.chromium.http_capture import HttpCapture
from horizon.backends.chromium.raw_headers import RawHeaders
from horizon.backends.chromium.requests import RequestTracker
from horizon.backends.chromium.websocket_capture import WebSocketCapture
from horizon.backends.network import Coverage, Tap
from horizon.backends.popups import OpenableTab

COVERAGE = Coverage("devtools", "devtools", "WebRTC, sent files, unfinished bodies")


class Network:
    def __init__(self) -> None:
        self.requests = RequestTracker()
        self.fetches = Fetches()
        self._raw_headers = RawHeaders()
        self._sockets = WebSocketCapture()
        self._captures: dict[Tap, HttpCapture] = {}

    def follow(self, session: Session, tab: OpenableTab | None, top_frame: str = "") -> None:
        self._raw_headers.follow(session)
        self._sockets.follow(session, tab)
        self.requests.follow(session, tab, top_frame)
        if tab:
            # A worker ignores this. Evaluating the script in one that is starting would crash its page.
            session.post("Page.addScriptToEvaluateOnNewDocument", source=reporting_script(), runImmediately=True)

    def forget(self, session: Session) -> None:
        self.requests.forget(session)
        self._sockets.forget(session)

    def _gather_for_taps(self) -> None:
        self._raw_headers.wanted = bool(self._captures)
        self.requests.keep_bodies(any(tap.bodies for tap in self._captures))

    def start_tap(self, tap: Tap) -> None:
        if tap.http:
            self._captures[tap] = capture = HttpCapture(tap, self._raw_headers)
            self.requests.on_hop.append(capture.follow)
            self._gather_for_taps()
        if tap.sockets:
            self._sockets.start(tap)

    async def stop_tap(self, tap: Tap) -> None:
        self._sockets.stop(tap)
        if capture := self._captures.pop(tap, None):
            self.requests.on_hop.remove(capture.follow)
            try:
                await capture.close()
            finally:
                self._gather_for_taps()
