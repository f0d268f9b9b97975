"""Only one window of a Firefox process gets focus events, so its tabs take turns."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator

from horizon.backends.tasks import wait_at_most

# A tab whose page hangs must not hold up the others.
_IDLE_SECONDS = 5.0


class FocusTurns:
    def __init__(self) -> None:
        self.latest: str | None = None
        """The tab that has the turn, or had it last."""
        self._line = asyncio.Lock()
        self._over = asyncio.Event()
        self._over.set()
        self._lapses_at = 0.0

    def renew(self, tab: str | None) -> None:
        """The tab is still at work."""
        if tab == self.latest:
            self._lapses_at = time.monotonic() + _IDLE_SECONDS

    @contextlib.asynccontextmanager
    async def take(self, tab: str | None) -> AsyncIterator[None]:
        async with self._line:
            while not self._over.is_set() and (left := self._lapses_at - time.monotonic()) > 0:
                await wait_at_most(self._over.wait(), left)
            self._over = over = asyncio.Event()
            self.latest = tab
            self.renew(tab)
        try:
            yield
        finally:
            over.set()
