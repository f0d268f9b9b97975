"""One page, loaded with no app and no agent around it. The caller bounds every wait."""

from __future__ import annotations

import asyncio
import contextlib
import json
import math
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any, TypeVar

from horizon._json import Json
from horizon._page.script_api import Facade, StandaloneScript
from horizon.assets.bundler import bundle
from horizon.backends import events
from horizon.backends.contract import BackendError, Context, Engine, FrameGone, NavigationFailed, PageScripts, Size, Tab
from horizon.backends.inspection import DrawnFont, InspectedEngine, Inspector
from horizon.backends.tasks import Tasks
from horizon.capture.secret_names import FIELD_PATTERNS

T = TypeVar("T")
_QUIET_SECONDS = 0.4
# The browser never ends a fetch whose body the page leaves unread.
_UNREAD_SECONDS = 2
_LOOK_SECONDS = 0.025


def standalone_engine() -> Engine:
    library = bundle("page/standalone_api", CHANNEL="visit", SECRET_FIELD_NAMES=FIELD_PATTERNS) + ".library"
    return InspectedEngine(PageScripts(probe="", library=f"(globalThis.visit ??= {library})"))


def _request(method: str, **given: object) -> str:
    """For the methods that pass nodes, and so go through the backend."""
    return json.dumps({"method": method, **given})


class StandalonePage:
    def __init__(self, engine: Engine, context: Context, tab: Tab) -> None:
        self.tab = tab
        self.inspector = Inspector(engine, context, tab)
        self.url = ""
        """Where the top frame is; after a failure, where it was going."""
        self.documents = 0
        """How many documents the top frame has had."""
        self.parsed = False
        self.tasks = Tasks()
        self._loaded = self._failed = self._crashed = False
        self._busy_until: dict[str, float] = {}
        self._requests: dict[str, events.RequestStarted] = {}
        self._statuses: dict[str, int] = {}
        self._document_url = self._heading_for = ""
        self._last_traffic = 0.0
        tab.emit = self._on_event

    @classmethod
    @contextlib.asynccontextmanager
    async def open(
        cls, engine: Engine, program: Path | None, proxy_port: int, size: Size
    ) -> AsyncIterator[StandalonePage]:
        """A blank tab in a clean context. After an error, the context is left for the engine to close."""
        context = await engine.open_context(program, None, proxy_port)
        page = cls(engine, context, await context.open_tab(size))
        try:
            yield page
        finally:
            page.tasks.cancel()
        await context.close()

    def _on_event(self, event: events.Event) -> None:
        match event:
            case events.RequestStarted(id, url, kind=kind) if kind != "stream":
                self._busy_until[id], self._requests[id] = math.inf, event
                if kind == "document":
                    self._heading_for = url
            case events.ResponseStarted(id, status) if request := self._requests.get(id):
                if request.kind == "document":
                    self._statuses[request.url] = status
                elif request.kind == "fetch" and id in self._busy_until:
                    self._busy_until[id] = time.monotonic() + _UNREAD_SECONDS
            case events.RequestEnded(id) if self._requests.pop(id, None):
                self._busy_until.pop(id, None)
                self._last_traffic = time.monotonic()
            case events.Committed(url, same_document=True):
                self.url = url
            case events.Committed(url, failed=failed):
                self.url, self._document_url = url, url.partition("#")[0]
                self._failed, self._loaded, self.parsed = failed, False, False
                self.documents += 1
                self._busy_until.clear()
                self._last_traffic = time.monotonic()
            case events.Loaded("dom_content_loaded"):
                self.parsed = True
            # A page that starts a download while it loads gets no load event.
            case events.Loaded("load") | events.NavigationEnded():
                self.parsed = self._loaded = True
            case events.DialogOpened():
                self.tasks.spawn(self.tab.answer_dialog(False, None), "dismiss a dialog")
            case events.PopupOpened(popup):
                self.tasks.spawn(popup.close(), "close a popup")
            case events.DownloadStarted(download):
                self.tasks.spawn(download.cancel(), "cancel a download")
            case events.Crashed() | events.Closed():
                self._crashed = True

    @property
    def status(self) -> int | None:
        return self._statuses.get(self._document_url)

    async def go(self, url: str) -> None:
        """Raises NavigationFailed."""
        try:
            if await self.tab.navigate(url) != "committed":
                raise NavigationFailed("The address gives a download, or no content")
        except NavigationFailed:
            self.url = self._heading_for or url
            raise

    def check(self) -> None:
        """Raises if the tab holds no page of the site's."""
        if self._crashed:
            raise BackendError("The page crashed or closed itself")
        if self._failed:
            raise NavigationFailed(f"The server answered {self.status}" if self.status else "No page came")

    async def settle(self) -> None:
        """Return once the page has loaded and its network is quiet."""
        while True:
            await asyncio.sleep(_LOOK_SECONDS)
            self.check()
            busy_until = max([self._last_traffic + _QUIET_SECONDS, *self._busy_until.values()])
            if self._loaded and busy_until <= time.monotonic():
                return

    async def wake(self, depth: int) -> None:
        """Bring in what a page loads only as it is scrolled to, down to `depth` pixels."""
        await self.tab.reveal_closed_roots(None, _request("reveal"))
        await self.script.wake(depth=depth)

    @property
    def script(self) -> StandaloneScript:
        return self._script_of(None)

    def _script_of(self, frame: str | None) -> StandaloneScript:
        async def ask(request: Json) -> Any:
            return json.loads(await self.tab.call(frame, json.dumps(request)))

        return Facade(ask)

    async def ask_frames(
        self, question: Callable[[StandaloneScript], Awaitable[T]], parent: str | None = None
    ) -> list[T]:
        """The answers of the frames that are shown, at any depth. One that goes away meanwhile has none."""
        answers: list[T] = []
        for index in range(await self._script_of(parent).frame_count()):
            with contextlib.suppress(FrameGone):
                if frame := await self.tab.child_frame(parent, _request("frame", index=index)):
                    answers.append(await question(self._script_of(frame)))
                    answers += await self.ask_frames(question, frame)
        return answers

    async def drawn_fonts(self) -> list[list[DrawnFont]]:
        """For each text node that the last call set aside, the fonts that drew it."""
        return await self.inspector.drawn_fonts(_request("sampledNodes"))
