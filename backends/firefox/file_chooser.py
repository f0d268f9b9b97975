"""A tab's file chooser. It is also the only way by which Firefox gives a folder to an input."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable

from horizon.backends import events
from horizon.backends.contract import BackendError
from horizon.backends.firefox.privileged import ChooserReport
from horizon.backends.tasks import in_time
from horizon.backends.uploads import require_fit

_OPEN_SECONDS = 5


class FileChooser:
    def __init__(
        self, report: Callable[[events.Event], None], answer: Callable[[list[str]], Awaitable[object]]
    ) -> None:
        self.is_open = False
        self._report, self._answer = report, answer
        self._takes_folder = False
        self._opening: asyncio.Event | None = None

    def on_opened(self, report: ChooserReport) -> None:
        self.is_open, self._takes_folder = True, report["folder"]
        if self._opening:
            self._opening.set()
        else:
            self._report(events.FileChooserOpened(report["multiple"]))

    async def open(self, show: Awaitable[object]) -> None:
        """Opens it by awaiting `show`. No event is reported, as the page did not ask for it."""
        self._opening = asyncio.Event()
        try:
            await show
            await in_time(self._opening.wait(), _OPEN_SECONDS)
        finally:
            self._opening = None

    async def choose(self, paths: list[str]) -> None:
        """With no paths, it is cancelled."""
        if not self.is_open:
            raise BackendError("No file chooser is open.")
        if paths:
            require_fit(paths, self._takes_folder)
        self.is_open = False
        await self._answer(paths)
