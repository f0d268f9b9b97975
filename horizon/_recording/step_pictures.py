"""Pictures of the page between steps. The "after" of one step is the "before" of one that follows at once.

Input must wait for a picture, so quick steps get only a few a second. A step's picture is put off for a moment, and is
skipped if the next step's input comes first.
"""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from horizon._browsing.live_view import LiveView
from horizon._browsing.tabs import Tabs
from horizon._history.record import Effect
from horizon._page.connection import Interrupted
from horizon._page.observation import Observation
from horizon._page.page import Page
from horizon._page.screenshot import SecretsOf, glimpse
from horizon._wire.results import Refusal
from horizon.backends.contract import Box, Size
from horizon.backends.events import Picture
from horizon.backends.tasks import Tasks, in_time
from horizon.capture.files import save_bytes
from horizon.capture.pictures import fit_to_keep

_MOST_BYTES = 64 * 1024 * 1024
_TAKING_SECONDS = 1.5
_FRESH_SECONDS = 0.5
_PACE_SECONDS = 0.35
_PUT_OFF_SECONDS = 0.1


class _Promise(NamedTuple):
    """A step has been given the next number, before there is a picture for it."""

    put_off: asyncio.TimerHandle | None = None
    """Takes the picture in a moment. With none, the page is still loading."""
    of_an_action: bool = False


class StepPictures:
    """Pictures are numbered. If one was skipped or could not be taken, its number has no file."""

    def __init__(
        self,
        folder: Path,
        tabs: Tabs,
        live_view: LiveView,
        wanted: Callable[[], bool],
        secrets: Callable[[], SecretsOf | None],
    ) -> None:
        self.latest = 0
        self.wanted = wanted
        self.on_taken: list[Callable[[int, Picture, list[Box]], None]] = []
        """Called with each picture's number, the picture, and the places in it that are to be covered."""
        self.folder, self._tabs, self._live_view, self._secrets = folder, tabs, live_view, secrets
        self._subject: object = None
        self._true_at = self._taken_at = 0.0
        self._promise: _Promise | None = None
        self._skipped = 0
        self._taking: asyncio.Task[None] | None = None
        self._seen: Observation | None = None
        self._saving = asyncio.Lock()
        self._files: deque[tuple[Path, int]] = deque()
        self._bytes = 0
        self._tasks = Tasks(Refusal, Interrupted, TimeoutError)

    @property
    def owed(self) -> bool:
        return self._promise is not None

    @property
    def _put_off(self) -> asyncio.TimerHandle | None:
        return self._promise.put_off if self._promise else None

    def _in_view(self) -> object:
        return self._tabs.current.id, self._tabs.current.load.commits, self._tabs.viewport

    def _is_current(self) -> bool:
        """Whether `current` stands for the document that is in view."""
        return (not self.owed or self._put_off is not None) and self._subject == self._in_view()

    @property
    def current(self) -> int:
        """The number for the page as the last step left it."""
        return self.latest + (self._put_off is not None)

    @property
    def was_skipped(self) -> bool:
        return self._skipped == self.current > 0

    def _next_number(self) -> None:
        if self._put_off:
            self._put_off.cancel()
        self.latest, self._promise = self.latest + 1, None

    def _note_subject(self) -> None:
        self._subject, self._true_at, self._seen = self._in_view(), time.monotonic(), self._tabs.current.seen

    def take(self) -> int:
        self._next_number()
        self._note_subject()
        page, self._taken_at = self._tabs.current, self._true_at
        if self.wanted() and not page.blocked:
            self._taking = self._tasks.spawn(self._take(page, self.latest), "picture a step")
        return self.latest

    def take_soon(self, *, of_an_action: bool) -> int:
        """For a step that can do without its picture, should another follow at once."""
        if time.monotonic() > self._taken_at + _PACE_SECONDS:
            return self.take()
        if not (timer := self._put_off):  # Otherwise this step changed nothing, and shares the last one's picture.
            self.promise()
            timer = asyncio.get_running_loop().call_later(_PUT_OFF_SECONDS, self.take)
        self._promise = _Promise(timer, of_an_action)
        self._note_subject()
        return self.current

    def take_put_off(self) -> None:
        """For the last of a run of steps."""
        if self._put_off:
            self.take()

    def skip_put_off(self) -> None:
        """Before a step changes the page."""
        if self._put_off:
            self._next_number()
            self._skipped = self.latest

    def keep_or_take(self, early: int) -> int:
        """`early` was taken before the page was read for the reply. It stands while the same document is in view."""
        if early != self.current or not self._is_current():
            return self.take()
        self._note_subject()
        return early

    def take_if_changed(self) -> int:
        """For a call that only read the page."""
        seen = self._tabs.current.seen
        is_same = seen and self._seen and [one.text for one in seen.lines] == [one.text for one in self._seen.lines]
        return self.current if is_same and self._is_current() else self.take()

    @property
    def is_old(self) -> bool:
        """The page has had time to change by itself since the latest picture, or by the person's hand."""
        return time.monotonic() > self._true_at + _FRESH_SECONDS

    def take_unless_known(self) -> int:
        return self.take() if self.is_old or not self._is_current() else self.current

    def promise(self) -> int:
        """For a page that is still loading: the number of whichever picture comes next."""
        if self.owed:
            self._next_number()
        self._promise = _Promise()
        return self.latest + 1

    def end_promise(self, effect: Effect) -> None:
        """Before a call changes the page, lest an earlier step get a picture of that change."""
        if self._promise and self._promise.of_an_action:  # That was the last of its run.
            self.take_put_off()
        elif effect != "none":
            self.skip_put_off()
        if self.owed and effect == "redraws":
            self.take()
        elif self.owed and effect == "navigates":
            self._next_number()

    async def taken(self) -> None:
        """Whatever changes the page waits for this, so that no picture shows a later step's effect."""
        if self._taking and not self._taking.done():
            await asyncio.wait([self._taking])

    async def _take(self, page: Page, number: int) -> None:
        viewport = self._tabs.viewport
        if found := await in_time(glimpse(page, self._secrets()), _TAKING_SECONDS):
            for listener in self.on_taken:
                listener(number, Picture(found[0], *viewport), found[1])
            self._live_view.stand_in(page, Picture(found[0], *viewport))
            self._tasks.spawn(self._save(number, viewport, *found), "save a step's picture")

    async def _save(self, number: int, viewport: Size, jpeg: bytes, bars: list[Box]) -> None:
        def write() -> None:
            kept = fit_to_keep(jpeg, viewport, bars)
            self._files.append((save_bytes(kept, self.folder, f"{number}.jpg"), len(kept)))
            self._bytes += len(kept)
            while self._bytes > _MOST_BYTES:
                oldest, size = self._files.popleft()
                self._bytes -= size
                oldest.unlink(missing_ok=True)

        async with self._saving:
            with contextlib.suppress(OSError):  # The report says that the picture is missing.
                await asyncio.to_thread(write)

    async def keep_as_cover(self, jpeg: bytes) -> None:
        """Save a picture for the history's list, when no step in this panel has taken one."""
        if self.wanted() and not self._secrets():
            await self._save(0, self._tabs.viewport, jpeg, [])

    async def flush(self) -> None:
        if self.owed:
            self.take()
        await self.taken()
        await asyncio.sleep(0)
        async with self._saving:
            pass
