"""Reports a page's requests, downloads and console, as Playwright sees them in every frame and worker."""

from __future__ import annotations

import itertools
from collections import deque
from pathlib import Path
from weakref import WeakKeyDictionary

from playwright import async_api as playwright

from horizon.backends import events
from horizon.backends.chromium.session import Json, Session, translated
from horizon.backends.contract import Download, Tab

_KINDS: dict[str, events.RequestKind] = {"script": "script", "fetch": "fetch", "xhr": "fetch", "eventsource": "stream"}
_MOST_WORKERS = 50
_LEVELS: dict[str, events.ConsoleLevel] = {"debug": "debug", "warning": "warning", "error": "error", "assert": "error"}


class ChromiumDownload(Download):
    def __init__(self, download: playwright.Download) -> None:
        self._download = download
        self.url = download.url
        self.suggested_name = download.suggested_filename

    async def finished(self) -> Path:
        with translated():
            return await self._download.path()

    async def cancel(self) -> None:
        with translated():
            await self._download.cancel()


class Traffic:
    def __init__(self, page: playwright.Page, tab: Tab) -> None:
        self._page = page
        self._tab = tab
        self._ids: WeakKeyDictionary[playwright.Request, str] = WeakKeyDictionary()
        self._worker_scripts: deque[str] = deque(maxlen=_MOST_WORKERS)
        self._numbers = itertools.count(1)
        page.on("request", self._on_request)
        page.on("response", self._on_response)
        page.on("requestfinished", self._on_end)
        page.on("requestfailed", self._on_end)
        page.on("download", lambda download: tab.emit(events.DownloadStarted(ChromiumDownload(download))))
        page.on("console", lambda line: tab.emit(events.ConsoleLine(_LEVELS.get(line.type, "info"), line.text)))
        page.on("pageerror", self._on_error)

    async def follow_shared_workers(self, session: Session) -> Json:
        """The request for a shared worker's script starts in the page and ends in the worker, out of our sight."""
        session.on("Target.targetInfoChanged", lambda event: self._on_worker(event["targetInfo"]["url"]))
        return await session.send("Target.setDiscoverTargets", discover=True, filter=[{"type": "shared_worker"}])

    def _on_worker(self, url: str) -> None:
        self._worker_scripts.append(url)
        for request in [request for request in self._ids if request.url == url]:
            self._on_end(request)

    def _on_request(self, request: playwright.Request) -> None:
        self._ids[request] = request_id = str(next(self._numbers))
        kind = _KINDS.get(request.resource_type, "other")
        if request.is_navigation_request():
            kind = "document" if request.frame is self._page.main_frame else "frame"
        redirected = request.redirected_from is not None
        self._tab.emit(events.RequestStarted(request_id, request.url, request.method, kind, redirected))
        if request.url in self._worker_scripts and kind == "script":
            self._on_end(request)

    def _on_response(self, response: playwright.Response) -> None:
        if request_id := self._ids.get(response.request):
            self._tab.emit(events.ResponseStarted(request_id, response.status))

    def _on_end(self, request: playwright.Request) -> None:
        if request_id := self._ids.pop(request, None):
            self._tab.emit(events.RequestEnded(request_id, request.failure))

    def _on_error(self, error: playwright.Error) -> None:
        text = f"{error.name}: {error.message}" if error.name else error.message
        self._tab.emit(events.ConsoleLine("error", text, uncaught=True))
