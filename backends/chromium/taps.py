"""A context's taps."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Mapping

from playwright.async_api import BrowserContext, Page

from horizon.backends.chromium.http_detail import HttpDetail
from horizon.backends.chromium.session import Json
from horizon.backends.chromium.tab import ChromiumTab
from horizon.backends.network import Coverage, Tap

COVERAGE = Coverage("devtools", "devtools", "WebRTC, shared workers, sent files and Blobs, unfinished bodies")
_BUSY_PAGE_SECONDS = 2


class Taps:
    def __init__(self, context: BrowserContext, tabs: Mapping[Page, ChromiumTab]) -> None:
        self._context = context
        self._tabs = tabs
        self._taps: dict[Tap, HttpDetail | None] = {}

    def _covering(self, tap: Tap) -> Callable[[Page], bool]:
        return lambda page: page not in self._tabs or tap.covers(self._tabs[page])

    def extend(self) -> list[asyncio.Task[Json]]:
        """To the tabs that their holders have taken since."""
        return [
            tab.tap_sockets(tap)
            for tab in self._tabs.values()
            for tap in self._taps
            if tap.sockets and tab.sockets.tap is None and tap.covers(tab)
        ]

    async def start(self, tap: Tap) -> None:
        self._taps[tap] = HttpDetail(self._context, tap, self._covering(tap)) if tap.http else None
        if switching := self.extend():
            await asyncio.wait(switching, timeout=_BUSY_PAGE_SECONDS)

    async def stop(self, tap: Tap) -> None:
        detail = self._taps.pop(tap, None)
        for tab in self._tabs.values():
            if tab.sockets.tap is tap:
                tab.tap_sockets(None)
        if detail:
            await detail.close()
