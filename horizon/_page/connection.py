"""The link to one tab: listening to its events, waiting on them, and knowing when it cannot answer."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Callable, Coroutine, Iterator
from typing import Any, TypeVar

from horizon._json import Json, if_set
from horizon._page.script_truncation import ScriptCuts
from horizon._wire.results import Refusal
from horizon.backends import events
from horizon.backends.contract import BackendError, Tab
from horizon.backends.tasks import Tasks, wait_at_most
from horizon.capture.truncation import cut

T = TypeVar("T")
LONGEST_TEXT = 2_000


class Interrupted(Exception):
    """The page opened a dialog, closed or crashed, so it will not answer now."""


NO_ANSWER = (BackendError, Interrupted, TimeoutError)
"""What a call to a page raises when the page gives no answer."""
NO_RESULT = (*NO_ANSWER, Refusal)
"""The same, or an answer that refuses."""


class PageConnection:
    """The base of `Page`, and all that a frame needs of it. It keeps the dialogs, since one blocks every call."""

    def __init__(self, tab: Tab) -> None:
        self.tab = tab
        self.dialog: events.DialogOpened | None = None
        self.chooser: events.FileChooserOpened | None = None
        self.closed = False
        self.crashed = False
        self.unresponsive = False
        """It left a call or a navigation unanswered, and has answered nothing since."""
        self.tasks = Tasks(Refusal, Interrupted, TimeoutError)
        self.script_cuts = ScriptCuts()
        self._listeners: list[Callable[[events.Event], None]] = []
        tab.emit = self._dispatch

    def _dispatch(self, event: events.Event) -> None:
        match event:
            case events.Committed(same_document=False):
                self.unresponsive = False
                self.chooser = None
                self.script_cuts = ScriptCuts()
            case events.DialogOpened():
                self.dialog = event
            case events.DialogClosed():
                self.dialog = None
            case events.FileChooserOpened():
                self.chooser = event
            case events.Crashed():
                self.crashed, self.dialog = True, None
            case events.Closed():
                self.closed, self.dialog = True, None
        for listener in tuple(self._listeners):
            listener(event)

    def note_answer(self) -> None:
        self.unresponsive = False

    def note_no_answer(self) -> None:
        self.unresponsive = True

    def hide_dialog(self) -> None:
        """For a dialog that Horizon answers by itself, which must block nobody meanwhile."""
        self.dialog = None

    def forget_chooser(self) -> None:
        self.chooser = None

    @property
    def blocked(self) -> bool:
        return bool(self.dialog) or self.closed or self.crashed

    def dialog_facts(self) -> Json:
        if self.dialog is None:
            return {}
        default = if_set(default=cut(self.dialog.default, LONGEST_TEXT))
        return {"dialog": {"type": self.dialog.kind, "message": cut(self.dialog.message, LONGEST_TEXT), **default}}

    def refusal(self) -> Refusal:
        """Why a blocked page takes no calls."""
        if self.dialog:
            return Refusal("dialog_open", "A dialog is open. Answer it with browser_dialog.", self.dialog_facts())
        if self.crashed:
            return Refusal("panel_crashed", "The page or its browser crashed. Navigate or reload to get a new page.")
        return Refusal("stale_reference", "The tab closed during the call. Take a snapshot.")

    def listen(self, listener: Callable[[events.Event], None]) -> None:
        self._listeners.append(listener)

    @contextlib.contextmanager
    def listening(self, listener: Callable[[events.Event], None]) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    async def until(self, holds: Callable[[], object], seconds: float) -> bool:
        """Wait until `holds` is true after some event, or the page is blocked. Returns whether it holds."""
        if not (holds() or self.blocked):
            woken = asyncio.Event()
            with self.listening(lambda _: woken.set() if holds() or self.blocked else None):
                await wait_at_most(woken.wait(), seconds)
        return bool(holds())

    async def unless_blocked(self, work: Coroutine[Any, Any, T], stop: Callable[[], object] = bool) -> T:
        """Await a call to the browser. If the page gets blocked or `stop` holds first, raise and let the call go on."""
        if self.blocked:
            work.close()
            raise Interrupted
        task = self.tasks.spawn(work, "a call to the page")
        woken = asyncio.Event()
        task.add_done_callback(lambda _: woken.set())
        with self.listening(lambda _: woken.set() if self.blocked or stop() else None):
            await woken.wait()
        if not task.done() or task.cancelled() or (task.exception() and self.blocked):
            raise Interrupted
        return task.result()
