"""One Firefox page, in a window of its own."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import json
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from horizon.backends import events
from horizon.backends.conditions import SLOW_LATENCY_MILLIS, Emulation, Mocker
from horizon.backends.contract import BackendError, Box, Fetched, ScriptFailed, Size, Ways
from horizon.backends.firefox import live_view
from horizon.backends.firefox.downloads import FirefoxDownload
from horizon.backends.firefox.emulation import changes
from horizon.backends.firefox.file_chooser import FileChooser
from horizon.backends.firefox.input import InputSender
from horizon.backends.firefox.javascript import JavaScriptRunner, reference_to
from horizon.backends.firefox.navigation import Navigation, is_privileged
from horizon.backends.firefox.privileged import Report
from horizon.backends.firefox.requests import RequestTracker
from horizon.backends.firefox.session import Container
from horizon.backends.firefox.top_level_await import runnable
from horizon.backends.inputs import Input, Key, PointerButton
from horizon.backends.local_tab import LocalTab
from horizon.backends.messages import text_of
from horizon.backends.network import Recalled
from horizon.backends.popups import OpenableTab

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi


class FirefoxTab(LocalTab):
    javascript: JavaScriptRunner

    def __init__(self, tab_id: str, container: Container, tabs: dict[str, FirefoxTab]) -> None:
        """The tab adds itself to `tabs`, and removes itself when it ends."""
        super().__init__()
        self.id = tab_id
        self.container = container
        self._tabs = tabs
        self._session = session = container.session
        self._send = session.connection.send
        self.javascript = JavaScriptRunner(session.connection, tab_id, session.scripts.library)
        self._input = InputSender(session.connection, session.privileged, tab_id)
        self._chooser = FileChooser(self.report, lambda paths: self._privileged("chooseFiles", paths=paths))
        self._streaming: asyncio.Task[None] | None = None
        self.navigation = Navigation(session.connection, tab_id, self.report)
        self.requests = RequestTracker(container, tab_id, self.report)
        tabs[tab_id] = self

    def end(self, how: events.Closed | events.Crashed) -> None:
        for frame in [frame for frame, tab in self._tabs.items() if tab is self]:
            del self._tabs[frame]
        self._tasks.cancel()
        self.navigation.on_tab_gone()
        self._session.tasks.spawn(self._session.interception.update(), "end a tab's mocks")
        self.emit(how)

    def _abandon(self, how: events.Closed | events.Crashed) -> None:
        self._session.tasks.spawn(self.close(), "close an abandoned tab")
        self.end(how)

    def on_report(self, report: Report) -> None:
        if report["kind"] == "chooser":
            self._chooser.on_opened(report)
        elif report["kind"] == "traversal":
            self._tasks.spawn(self.navigation.catch_up(), "read an address")
        elif report["kind"] == "window":
            self.report(events.PopupRequested())
        else:
            self._abandon(events.Crashed())

    def close_if_privileged(self, url: str) -> bool:
        """Closes the tab if it is going to one of Firefox's own pages. An error page has links to the settings."""
        if not is_privileged(url):
            return False
        self._abandon(events.Crashed() if url.startswith("about:tabcrashed") else events.Closed())
        return True

    def on_dialog(self, event: bidi.UserPromptOpened) -> None:
        self._dialog_opened(event["type"], event["message"], event.get("defaultValue"))

    def on_download(self, event: bidi.DownloadWillBegin) -> None:
        self.report(events.DownloadStarted(FirefoxDownload(self.container, event)))
        self.navigation.on_download(event)

    def on_request(self, event: bidi.BeforeRequestSent) -> None:
        self.navigation.on_request(event)
        self.requests.on_request(event)

    def on_request_failed(self, event: bidi.FetchError) -> None:
        self.requests.on_end(event)
        self.navigation.on_request_failed(event)

    async def _privileged(self, method: str, **given: Any) -> Any:
        return await self._session.privileged.call(method, tab=self.id, **given)

    async def navigate(self, url: str) -> Literal["committed", "download", "aborted"]:
        # A page that is stuck in a script would block the navigation for ever.
        stopping = self._tasks.spawn(self._stop_runaway_scripts(), "stop a script")
        try:
            return await self.navigation.go(url)
        finally:
            stopping.cancel()

    async def _stop_runaway_scripts(self) -> None:
        while True:
            await asyncio.sleep(1)
            await self._privileged("stopScript")

    async def traverse(self, delta: int) -> bool:
        return await self.navigation.traverse(delta)

    async def ways(self) -> Ways:
        return Ways(*json.loads(await self._privileged("ways")))

    async def reload(self) -> None:
        await self._privileged("reload")

    async def call(self, frame: str | None, request: str) -> str:
        return text_of(await self.javascript.call(frame, request))

    async def _readable(self, files: Sequence[Path]) -> list[str]:
        return await asyncio.to_thread(self._session.folders.readable, files, self.container.folder)

    async def set_files(self, frame: str | None, request: str, files: Sequence[Path]) -> None:
        element = reference_to(await self.javascript.call(frame, request))
        paths = await self._readable(files)
        if any(file.is_dir() for file in files):
            if self._chooser.is_open:
                await self._chooser.choose([])
            await self._chooser.open(self.javascript.show_picker(frame, element))
            await self._chooser.choose(paths)
        else:
            await self._send("input.setFiles", context=frame or self.id, element=element, files=paths)

    async def choose_files(self, files: Sequence[Path]) -> None:
        await self._chooser.choose(await self._readable(files))

    async def evaluate(self, expression: str, encode: str, seconds: float) -> str:
        if self.navigation.failed:
            raise ScriptFailed("This is Firefox's own error page, which can change its settings. Load a page first.")
        try:
            async with asyncio.timeout(seconds):
                script = await runnable(expression, self.javascript.compiles)
                return await self.javascript.evaluate(script, encode, not self._session.folders.clean)
        except TimeoutError:
            self._tasks.spawn(self._privileged("stopScript", patient=True), "stop a script")
            raise

    async def send(self, inputs: Sequence[Input]) -> None:
        if self._chooser.is_open and any(isinstance(given, Key | PointerButton) and given.down for given in inputs):
            # While a file input's chooser is open, a click on that input would open no new one.
            await self.choose_files([])
        try:
            await self._input.send(inputs)
        except BackendError:
            if self.id in self._tabs:  # Otherwise the input itself may have closed the tab.
                raise
        self._session.turns.renew(self.id)

    @contextlib.asynccontextmanager
    async def focus_turn(self) -> AsyncIterator[None]:
        async with self._session.turns.take(self.id):
            with contextlib.suppress(BackendError):  # The caller's next command reports the cause.
                await self._privileged("focus")
            yield

    async def _send_dialog_answer(self, accept: bool, text: str) -> None:
        await self._send("browsingContext.handleUserPrompt", context=self.id, accept=accept, userText=text)

    def open_from(self, opener: OpenableTab) -> None:
        super().open_from(opener)
        if opener.emulation != self.emulation:
            self._tasks.spawn(self.emulate(opener.emulation), "give a popup its opener's emulation")

    async def emulate(self, emulation: Emulation) -> None:
        old, self.emulation = self.emulation, emulation
        self._input.touch = emulation.touch
        for method, params in changes(old, emulation).items():
            await self._send(method, contexts=[self.id], **params)
        await self._privileged("emulate", **vars(self.emulation), latency=SLOW_LATENCY_MILLIS)
        await self._session.interception.update()

    async def mock(self, mocker: Mocker | None) -> None:
        self.mocker = mocker
        await self._session.interception.update()
        # A file from the cache makes no request, so it could not be mocked.
        await self._send(
            "network.setCacheBehavior", cacheBehavior="bypass" if mocker else "default", contexts=[self.id]
        )

    async def delete_database(self, origin: str, name: str) -> None:
        await self._privileged("deleteDatabase", origin=origin, name=name)

    async def pdf(self) -> bytes:
        return base64.b64decode((await self._send("browsingContext.print", context=self.id, background=True))["data"])

    async def resize(self, viewport: Size) -> None:
        self._input.viewport = viewport
        drawn = self._zoomed(viewport)
        await self._privileged("fitWindow", size=drawn, zoom=1)
        await self._send("browsingContext.setViewport", context=self.id, viewport=drawn._asdict())
        if self.zoom != 1:
            await self._privileged("fitWindow", size=drawn, zoom=self.zoom)

    async def glimpse(self) -> bytes:
        return base64.b64decode(await self._privileged("screenshot", area=None, jpeg=True))

    async def recall(self, request_id: str) -> Recalled | None:
        return await self.requests.recall(request_id)

    async def fetch(self, frame: str | None, url: str, most_bytes: int) -> Fetched:
        answer = await self._privileged("fetchFile", frame=frame or self.id, url=url, most=most_bytes)
        status, _, content = answer.partition(" ")
        return Fetched(int(status), await asyncio.to_thread(base64.b64decode, content))

    async def screenshot(self, area: Box | None) -> bytes:
        return base64.b64decode(await self._privileged("screenshot", area=area))

    async def stream(self, largest: Size | None) -> None:
        if self._streaming:
            self._streaming.cancel()
        if largest:
            pictures = live_view.stream(self._session.privileged, self._session.budget, self.id, largest, self.report)
            self._streaming = self._tasks.spawn(pictures, "stream a live view")

    async def close(self) -> None:
        with contextlib.suppress(BackendError):
            await self._send("browsingContext.close", context=self.id)
