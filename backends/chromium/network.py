"""All of one context's traffic, and its taps."""

from __future__ import annotations

from horizon.backends.blocked import reporting_script
from horizon.backends.chromium.connection import Session
from horizon.backends.chromium.http_detail import HttpDetail, recall
from horizon.backends.chromium.sockets import Sockets
from horizon.backends.chromium.traffic import Traffic
from horizon.backends.chromium.wire_headers import WireHeaders
from horizon.backends.network import Coverage, Recalled, Tap
from horizon.backends.popups import OpenableTab

COVERAGE = Coverage("devtools", "devtools", "WebRTC, sent files, unfinished bodies")


class Network:
    def __init__(self) -> None:
        self.traffic = Traffic()
        self._wire_headers = WireHeaders()
        self._sockets = Sockets()
        self._details: dict[Tap, HttpDetail] = {}

    def follow(self, session: Session, tab: OpenableTab | None, top_frame: str = "") -> None:
        self._wire_headers.follow(session)
        self._sockets.follow(session, tab)
        self.traffic.follow(session, tab, top_frame)
        if tab:
            # A worker ignores this. Evaluating the script in one that is starting would crash its page.
            session.post("Page.addScriptToEvaluateOnNewDocument", source=reporting_script(), runImmediately=True)

    def forget(self, session: Session) -> None:
        self.traffic.forget(session)
        self._sockets.forget(session)

    async def recall(self, request_id: str) -> Recalled | None:
        hop = self.traffic.recent.get(request_id)
        return await recall(hop) if hop else None

    def _gather_for_taps(self) -> None:
        self._wire_headers.wanted = bool(self._details)
        self.traffic.keep_bodies(any(tap.bodies for tap in self._details))

    def start_tap(self, tap: Tap) -> None:
        if tap.http:
            self._details[tap] = detail = HttpDetail(tap, self._wire_headers)
            self.traffic.on_hop.append(detail.follow)
            self._gather_for_taps()
        if tap.sockets:
            self._sockets.start(tap)

    async def stop_tap(self, tap: Tap) -> None:
        self._sockets.stop(tap)
        if detail := self._details.pop(tap, None):
            self.traffic.on_hop.remove(detail.follow)
            try:
                await detail.close()
            finally:
                self._gather_for_taps()
