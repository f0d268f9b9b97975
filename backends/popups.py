"""Reports a tab's events, and holds a popup's back until the popup is worth announcing.

A popup that only fetches a download closes again unseen.
"""

from __future__ import annotations

import asyncio

from horizon.backends import events
from horizon.backends.blocked_requests import BlockedRequests
from horizon.backends.conditions import Emulation, Mocker
from horizon.backends.contract import Tab
from horizon.backends.page_visits import VisitTracker
from horizon.backends.tasks import Tasks

# A popup is announced with its first document, or after these times without one.
_BLANK_SECONDS = 0.3
_SLOW_SECONDS = 3.0
_MOST_HELD_BACK = 1_000


class OpenableTab(Tab):
    def __init__(self) -> None:
        super().__init__()
        self.emulation = Emulation()
        self.mocker: Mocker | None = None
        self.visits = VisitTracker()
        self._blocked = BlockedRequests()
        self._tasks = Tasks()
        self._opener: OpenableTab | None = None
        self._held_back: list[events.Event] = []

    @property
    def holder(self) -> OpenableTab:
        """The tab that this one's traffic counts for: its opener until it is announced, and then itself."""
        return self._opener.holder if self._opener else self

    def report(self, event: events.Event) -> None:
        if (blocked := self._blocked.instead_of(event)) is not None:
            for one in blocked:
                self._pass_on(one)
        else:
            self.visits.follow(event)
            self._pass_on(event)

    def _pass_on(self, event: events.Event) -> None:
        if self._opener is None:
            self.emit(event)
        elif isinstance(event, events.DownloadStarted):
            self._opener.report(event)
        else:
            self._held_back.append(event)
            if isinstance(event, events.Committed | events.DialogOpened) or len(self._held_back) > _MOST_HELD_BACK:
                self._announce()

    def open_from(self, opener: OpenableTab) -> None:
        self._opener, self.mocker = opener, opener.mocker
        opener.report(events.PopupRequested())
        self._tasks.spawn(self._announce_in_time(), "announce a popup")

    async def _announce_in_time(self) -> None:
        await asyncio.sleep(_BLANK_SECONDS)
        if self._held_back:
            await asyncio.sleep(_SLOW_SECONDS)
        self._announce()

    def _announce(self) -> None:
        opener, self._opener = self._opener, None
        if opener:
            opener.report(events.PopupOpened(self))
            while self._held_back:
                self.emit(self._held_back.pop(0))
