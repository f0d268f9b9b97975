"""A panel's latest picture. Readers are told of each, and a slow one misses some rather than queueing them."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable

from horizon._page.page import Page
from horizon.backends.contract import BackendError, Size
from horizon.backends.events import Picture

PictureReader = Callable[[Picture], None]
_SHORTEST_PACE_SECONDS = 0.05
_ACTION_SECONDS = 0.3
_LONGEST_YIELD_SECONDS = 0.5
_TRIES = 100
_RETRY_SECONDS = 0.05


class LiveView:
    def __init__(self) -> None:
        self.latest: Picture | None = None
        self._readers: dict[PictureReader, Size] = {}
        self._paces: dict[PictureReader, float] = {}
        self._resting: asyncio.TimerHandle | None = None
        self._started = self._acted = 0.0
        self._switches = 0
        self._page: Page | None = None
        self._largest: Size | None = None

    @property
    def is_watched(self) -> bool:
        """The window shows it, or a video records it."""
        return bool(self._readers)

    def watch(self, reader: PictureReader, largest: Size, pace: float = 0) -> None:
        """Start to call `reader`, or change the size in pixels that it can use. Nothing is streamed for nobody.

        A reader with a `pace` needs only one picture in that many seconds.
        """
        self._readers[reader], self._paces[reader] = largest, pace
        self._resize()

    def unwatch(self, reader: PictureReader) -> None:
        self._readers.pop(reader, None)
        self._paces.pop(reader, None)
        self._resize()

    def follow(self, page: Page) -> None:
        if self._page and self._largest and not self._page.closed:
            self._page.tasks.spawn(self._page.tab.stream(None), "stop a live view")
        self._page = page
        if self._largest:
            self.restart()

    def put(self, picture: Picture) -> None:
        moved = picture != self.latest
        self.latest = picture
        for reader in tuple(self._readers):
            reader(picture)
        pace = min(self._paces.values(), default=0)
        if moved and pace > _SHORTEST_PACE_SECONDS and not self._resting:
            # Pictures cost the browser more than actions do. A stream that starts again begins with a fresh one.
            self._rest(max(pace / 2, self._started + pace - time.monotonic()))

    def yield_to_action(self, *, pictured: bool) -> None:
        """Pause the stream during a run of quick actions.

        If each is `pictured`, the pause lasts for the whole run. Otherwise only a paced stream rests for longer.
        """
        now = time.monotonic()
        in_a_run = now - self._acted < _ACTION_SECONDS
        self._acted = now
        if in_a_run and pictured and self._largest:
            self._rest(_ACTION_SECONDS)

    def stand_in(self, page: Page, picture: Picture) -> None:
        """A step's picture is shown while the stream rests."""
        if self._resting and page is self._page:
            self.put(picture)

    def _rest(self, seconds: float) -> None:
        if self._resting:
            self._resting.cancel()
        else:
            self._stream(None)
        self._resting = asyncio.get_running_loop().call_later(seconds, self._end_rest)

    def _end_rest(self) -> None:
        more = min(self._acted + _ACTION_SECONDS, self._started + _LONGEST_YIELD_SECONDS) - time.monotonic()
        if more > 0 and all(self._paces.values()):
            self._rest(more)
        else:
            self.restart()

    def _resize(self) -> None:
        largest = Size(*map(max, zip(*self._readers.values(), strict=True))) if self._readers else None
        if largest != self._largest:
            self._largest = largest
            self.restart()

    def restart(self) -> None:
        if self._resting:
            self._resting.cancel()
        self._resting, self._started = None, time.monotonic()
        self._stream(self._largest)

    def _stream(self, largest: Size | None) -> None:
        if (page := self._page) and not (page.closed or page.crashed):
            self._switches += 1
            page.tasks.spawn(self._switch(page, largest, self._switches), "set a live view")

    async def _switch(self, page: Page, largest: Size | None, number: int) -> None:
        """Retry, because a tab refuses while it moves to another process, and its view would then stay dark."""
        for _ in range(_TRIES):
            try:
                return await page.tab.stream(largest)
            except BackendError:
                await asyncio.sleep(_RETRY_SECONDS)
            if number != self._switches or page.closed or page.crashed:
                break
        return None
