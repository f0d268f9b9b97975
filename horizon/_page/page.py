"""One tab, and what its events say of it."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections import deque
from collections.abc import Callable, Coroutine, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from horizon._json import Json
from horizon._page.frames import Element, Frame
from horizon._page.script_truncation import ScriptCuts
from horizon._wire.results import Refusal
from horizon.backends import events
from horizon.backends.bounded_dict import BoundedDict
from horizon.backends.contract import Tab
from horizon.backends.network import is_certificate_error
from horizon.backends.origins import origin_of
from horizon.backends.tasks import Tasks
from horizon.capture.truncation import cut

if TYPE_CHECKING:
    from horizon._page.snapshot import Observation

T = TypeVar("T")
STAGES = ("commit", "dom_content_loaded", "load")
_MOST_REQUESTS = 2_000
_LONGEST_TEXT = 2_000
# From a change of route. A router may ask for its view just before it changes the address.
_ROUTE_ASKS_SECONDS = (-0.1, 3.0)
_ROUTE_SECONDS = 10.0


class Interrupted(Exception):
    """The page opened a dialog, closed or crashed, so it will not answer now."""


@dataclass
class Request:
    id: str
    url: str
    method: str
    kind: events.RequestKind
    redirected: bool
    status: int | None = None
    error: str | None = None
    ended: bool = False
    mocked: bool = False
    started_at: float = field(default_factory=time.monotonic)

    @property
    def holds_up_drawing(self) -> bool:
        return self.kind in ("script", "frame") or (self.kind == "fetch" and not self.status)

    @property
    def failure(self) -> str | None:
        """In a line, if it failed. One that the page itself gave up did not."""
        outcome = self.status if (self.status or 0) >= 400 else None if self.status else self.error
        if not outcome or ("ABORTED" in str(outcome) and not self.mocked):
            return None
        return f"{self.method} {cut(self.url, 200)}: {outcome}{' (mocked)' * self.mocked}"

    @property
    def met_a_bad_certificate(self) -> bool:
        return is_certificate_error(self.error or "")


@dataclass(frozen=True)
class FilledNumber:
    field: Element
    decimal_sign: str


class Page:
    def __init__(self, tab_id: str, tab: Tab, opener: Page | None = None) -> None:
        self.id = tab_id
        self.tab = tab
        self.opener = opener
        self.url = "about:blank"
        self.title = ""
        self.stage = "load"
        self.commits = 0
        """How many documents this tab has had."""
        self.arrived_at = 0
        """The last of them whose first requests were waited for."""
        self.observed_at = 0
        """The last of them that was waited for to draw something. A route that no action watched voids it."""
        self.shown_at = 0.0
        """When this document was parsed, or last changed its route with no action watching."""
        self.routed_at: float | None = None
        """When it changed its route, until the new view is known to be there."""
        self.awaited_route = 0.0
        """The last of those times for which a reading has waited."""
        self.seen: Observation | None = None
        """The latest whole observation of this document, by anyone."""
        self.failed = False
        self.holds_secret = False
        """One was written into this document."""
        self.navigating = False
        self.navigations = 0
        self.document_request: Request | None = None
        self.requests = BoundedDict[str, Request](_MOST_REQUESTS)
        self.failed_requests: deque[Request] = deque(maxlen=200)
        self.faults = BoundedDict[events.ConsoleLine, int](100)
        """The errors that this document's scripts raised or logged, and how often."""
        self.idle_noise: deque[str] = deque(maxlen=200)
        """Addresses and errors that came while no action was watched."""
        self.watched = False
        self.entered: deque[str] = deque(maxlen=50)
        """The short texts that were typed or chosen lately."""
        self.filled_number: FilledNumber | None = None
        """Until the next action that may take the focus from its field."""
        self.last_refusal: list[str] = []
        """The messages with which the last rejected step was refused."""
        self.dialog: events.DialogOpened | None = None
        self.chooser: events.FileChooserOpened | None = None
        self.closed = False
        self.crashed = False
        self.unresponsive = False
        """It left a question or a navigation unanswered, and has answered none since."""
        self.tasks = Tasks(Refusal, Interrupted, TimeoutError)
        self.script_cuts = ScriptCuts()
        self.top = Frame(self)
        self._listeners: list[Callable[[events.Event], None]] = []
        tab.emit = self._on_event

    @property
    def origin(self) -> str:
        return origin_of(self.url) or "null"

    @property
    def loading(self) -> bool:
        return self.navigating or self.stage != "load"

    @property
    def awaits_view(self) -> bool:
        """Its route has changed, and what it asked for then has not come. It may still show the old view."""
        if self.routed_at is None or time.monotonic() > self.routed_at + _ROUTE_SECONDS:
            return False
        first, last = (self.routed_at + seconds for seconds in _ROUTE_ASKS_SECONDS)
        return any(one.holds_up_drawing and first <= one.started_at <= last for one in self.requests.values())

    @property
    def blocked(self) -> bool:
        return bool(self.dialog) or self.closed or self.crashed

    def reached(self, stage: str) -> bool:
        return STAGES.index(self.stage) >= STAGES.index(stage)

    def address(self) -> Json:
        return {"url": cut(self.url, _LONGEST_TEXT), "title": self.title}

    def dialog_facts(self) -> Json:
        if self.dialog is None:
            return {}
        default = {"default": cut(self.dialog.default, _LONGEST_TEXT)} if self.dialog.default else {}
        return {"dialog": {"type": self.dialog.kind, "message": cut(self.dialog.message, _LONGEST_TEXT), **default}}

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

    def _on_event(self, event: events.Event) -> None:
        match event:
            case events.NavigationStarted():
                self.navigations += not self.navigating
                self.navigating = True
            case events.NavigationEnded():
                self.navigating = False
            case events.Committed(url, same_document, failed):
                moved, self.url = url != self.url, url
                if not same_document:
                    self._start_document(failed)
                elif moved:
                    self._start_route()
            case events.Loaded(stage) if not self.reached(stage):
                if self.stage == "commit":
                    self.shown_at = time.monotonic()
                self.stage = stage
            case events.RequestStarted() | events.ResponseStarted() | events.RequestEnded():
                self._on_traffic(event)
            case events.ConsoleLine(text=text, uncaught=uncaught, stack=stack) if uncaught or stack:
                self.faults[event] = self.faults.get(event, 0) + 1
                self.idle_noise.extend([text] * (uncaught and not self.watched))
            case events.DialogOpened():
                self.dialog = event
            case events.DialogClosed():
                self.dialog = None
            case events.FileChooserOpened():
                self.chooser = event
            case events.Crashed():
                self.crashed, self.dialog, self.navigating = True, None, False
            case events.Closed():
                self.closed, self.dialog, self.navigating = True, None, False
        for listener in tuple(self._listeners):
            listener(event)

    def _start_route(self) -> None:
        self.routed_at = time.monotonic()
        if not self.watched:
            self.shown_at, self.observed_at = self.routed_at, -1

    def _start_document(self, failed: bool) -> None:
        self.commits, self.seen, self.routed_at = self.commits + 1, None, None
        self.unresponsive = False
        self.stage, self.title, self.failed = "commit", "", failed
        self.navigating, self.chooser, self.holds_secret = False, None, False
        for key in [key for key, request in self.requests.items() if request is not self.document_request]:
            del self.requests[key]
        self.idle_noise.clear()
        self.failed_requests.clear()
        self.faults.clear()
        self.script_cuts = ScriptCuts()
        self.top = Frame(self)

    def _on_traffic(self, event: events.RequestStarted | events.ResponseStarted | events.RequestEnded) -> None:
        if isinstance(event, events.RequestStarted):
            self.requests[event.id] = started = Request(event.id, event.url, event.method, event.kind, event.redirected)
            if event.kind == "document":
                self.document_request = started
            elif not self.watched and event.kind != "other":
                self.idle_noise.append(event.url)
        elif request := self.requests.get(event.id):
            request.mocked, had_failed = event.mocked, request.failure
            if isinstance(event, events.ResponseStarted):
                request.status = event.status
            else:
                request.ended, request.error = True, event.error
                del self.requests[event.id]
            if request.failure and not had_failed and request.kind != "document":
                self.failed_requests.append(request)

    async def until(self, holds: Callable[[], object], seconds: float) -> bool:
        """Wait for an event after which `holds` is true, or the page is blocked. Says whether it holds."""
        if not (holds() or self.blocked):
            woken = asyncio.Event()
            with (
                self.listening(lambda _: woken.set() if holds() or self.blocked else None),
                contextlib.suppress(TimeoutError),
            ):
                await asyncio.wait_for(woken.wait(), seconds)
        return bool(holds())

    async def unless_blocked(self, work: Coroutine[Any, Any, T], stop: Callable[[], object] = bool) -> T:
        """Await work of the browser's, which goes on by itself if the page is blocked, or `stop` holds, first."""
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
