"""One Chromium page."""

from __future__ import annotations

import asyncio
import base64
import contextlib
import functools
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from horizon._json import Json
from horizon.backends import events
from horizon.backends.chromium.connection import Session
from horizon.backends.chromium.extensions import is_privileged
from horizon.backends.chromium.http_capture import recall
from horizon.backends.chromium.input import InputSender
from horizon.backends.chromium.javascript import JavaScriptRunner
from horizon.backends.chromium.live_view import Screencast
from horizon.backends.chromium.requests import REFUSED_CERTIFICATE
from horizon.backends.chromium.tab_sessions import ContextResources, TabSessions
from horizon.backends.conditions import Emulation, Mocker
from horizon.backends.contract import BackendError, Box, Fetched, NavigationFailed, Size, Ways
from horizon.backends.inputs import Input, PointerMove
from horizon.backends.local_tab import LocalTab
from horizon.backends.messages import text_of
from horizon.backends.network import Recalled
from horizon.backends.tasks import in_time, wait_at_most

if TYPE_CHECKING:
    from horizon.backends.chromium import cdp

# Chromium shows its own page for an error status that has no body, but the server did answer.
_ANSWERED = ("net::ERR_HTTP_RESPONSE_CODE_FAILURE",)
_WINDOW_BARS = 150
_GLIMPSE_SECONDS = 1.5
_GLIMPSE_QUALITY = 65
_CLOSE_AGAIN_SECONDS = 0.6
_SAME_DOCUMENT = ("sameDocument", "historySameDocument")


class ChromiumTab(LocalTab):
    javascript: JavaScriptRunner

    def __init__(
        self, session: Session, target_id: str, resources: ContextResources, opener: ChromiumTab | None
    ) -> None:
        """The page waits until this has set it up."""
        super().__init__()
        if opener:
            self.emulation = opener.emulation
            self.open_from(opener)
        self.session = session
        self.may_show_own_pages = False
        """True only of a tab that no panel has."""
        self.on_emulation: Callable[[], None] = lambda: None
        self.top_frame = target_id
        self.sessions = TabSessions(self, target_id, resources)
        self.javascript = JavaScriptRunner(session, target_id, self.sessions.remote_frames, resources.scripts.library)
        self._resources = resources
        self._send = session.send
        self._input = InputSender(session)
        self._input.touch = self.emulation.touch
        self._screencast = Screencast(session, resources.budget, self._tasks, self.report)
        self._viewport = Size(0, 0)
        self._refused_certificates = 0
        self._sizing = asyncio.Lock()
        """Keeps a resize out of a screenshot, which ends by putting back the size that it began with."""
        self._ended = asyncio.Event()
        session.on("Page.frameRequestedNavigation", self._on_requested)
        session.on("Page.frameStartedNavigating", self._on_started)
        session.on("Page.frameStoppedLoading", self._on_stopped)
        session.on("Page.frameNavigated", lambda event: self._on_navigated(event["frame"]))
        session.on("Page.navigatedWithinDocument", self._on_moved)
        session.on("Page.domContentEventFired", lambda _: self.report(events.Loaded("dom_content_loaded")))
        session.on("Page.loadEventFired", lambda _: self.report(events.Loaded("load")))
        session.on("Page.windowOpen", lambda _: self.report(events.PopupRequested()))
        session.on("Page.javascriptDialogOpening", self._on_dialog)
        session.on("Page.javascriptDialogClosed", self._on_dialog_closed)
        session.on("Inspector.targetCrashed", lambda _: self.report(events.Crashed()))
        self.sessions.adopt(session)
        # With the overlay on, a pointer's move is delivered at once rather than with the next paint.
        session.post("DOM.enable")
        session.post("Overlay.enable")
        # The dialog for a passkey, which nobody sees, would keep all input from the page.
        session.post("WebAuthn.enable", enableUI=False)
        session.post("Input.setInterceptDrags", enabled=True)
        session.post("Emulation.setFocusEmulationEnabled", enabled=True)
        if opener and self.emulation.screen:
            session.post("Emulation.setDeviceMetricsOverride", **self._metrics(opener._viewport))
        session.post("Runtime.runIfWaitingForDebugger")

    async def blank_page_loaded(self) -> None:
        """Wait for about:blank, so that its events are not taken for those of the first navigation."""
        loaded = "new Promise(done => document.readyState === 'complete' ? done() : addEventListener('load', done))"
        await self._send("Runtime.evaluate", expression=loaded, awaitPromise=True)

    def end(self, how: events.Closed | events.Crashed) -> None:
        if self._ended.is_set():
            return
        self.sessions.end(self.session)
        self._tasks.cancel()
        self._ended.set()
        self.emit(how)

    def _on_requested(self, event: cdp.FrameRequestedNavigation) -> None:
        if event["frameId"] == self.top_frame and event["disposition"] == "currentTab":
            if event["url"].startswith("http"):
                self.report(events.NavigationStarted())
        elif event["disposition"] in ("newTab", "newWindow"):
            self.report(events.PopupRequested())

    def _on_started(self, event: cdp.FrameStartedNavigating) -> None:
        if event["frameId"] == self.top_frame and event["navigationType"] not in _SAME_DOCUMENT:
            self.report(events.NavigationStarted())

    def _on_stopped(self, event: cdp.FrameEvent) -> None:
        if event["frameId"] == self.top_frame:
            self.report(events.NavigationEnded())

    def _on_navigated(self, frame: cdp.Frame) -> None:
        if frame["id"] == self.top_frame and is_privileged(frame["url"]) and not self.may_show_own_pages:
            self._resources.browser.post("Target.closeTarget", targetId=self.top_frame)
            self.end(events.Closed())
        elif frame["id"] == self.top_frame:
            self.javascript.forget()
            self.sessions.forget_frames()
            unreachable = frame.get("unreachableUrl")
            url = unreachable or frame["url"] + (frame.get("urlFragment") or "")
            self.report(events.Committed(url, failed=bool(unreachable)))
            self._resources.network.requests.leave_document(self, frame)

    def _on_moved(self, event: cdp.NavigatedWithinDocument) -> None:
        if event["frameId"] == self.top_frame:
            self.report(events.Committed(event["url"], same_document=True))

    def _on_dialog(self, event: cdp.DialogOpening) -> None:
        self._dialog_opened(event["type"], event["message"], event.get("defaultPrompt"))

    def _on_dialog_closed(self, event: cdp.DialogClosed) -> None:
        stays_on_page = self._dialog and self._dialog.kind == "beforeunload" and not event["result"]
        self.dialog_closed()
        if stays_on_page:
            self.report(events.NavigationEnded())

    def note_refused_certificate(self, url: str) -> None:
        """Chromium will only say that the request was aborted."""
        self._refused_certificates += 1
        self._resources.network.requests.blame_certificate(url)

    async def navigate(self, url: str) -> Literal["committed", "download", "aborted"]:
        refused = self._refused_certificates
        reply = await self._send("Page.navigate", url=url)
        error = reply.get("errorText")
        if error == "net::ERR_ABORTED" and self._refused_certificates > refused:
            error = REFUSED_CERTIFICATE
        if reply.get("isDownload"):
            return "download"
        if error == "net::ERR_ABORTED":
            return "aborted"
        if error and error not in _ANSWERED:
            raise NavigationFailed(error)
        return "committed"

    async def traverse(self, delta: int) -> bool:
        history = await self._send("Page.getNavigationHistory")
        index = history["currentIndex"] + delta
        if not 0 <= index < len(history["entries"]):
            return False
        await self._send("Page.navigateToHistoryEntry", entryId=history["entries"][index]["id"])
        return True

    async def ways(self) -> Ways:
        history = await self._send("Page.getNavigationHistory")
        index, entries = history["currentIndex"], history["entries"]
        first = 1 if entries and entries[0]["url"] == "about:blank" else 0
        return Ways(index > first, index < len(entries) - 1)

    async def reload(self) -> None:
        await self._send("Page.reload")

    async def call(self, frame: str | None, request: str) -> str:
        _, result = await self.javascript.call(frame, request)
        return text_of(result)

    async def _readable(self, files: Sequence[Path]) -> list[str]:
        folders = self._resources.folders
        return await asyncio.to_thread(folders.readable, files, folders.scratch)

    async def set_files(self, frame: str | None, request: str, files: Sequence[Path]) -> None:
        world, element = await self.javascript.call(frame, request)
        await world.session.send(
            "DOM.setFileInputFiles", objectId=element.get("objectId"), files=await self._readable(files)
        )

    async def choose_files(self, files: Sequence[Path]) -> None:
        await self.sessions.choose_files(await self._readable(files))

    async def evaluate(self, expression: str, encode: str, seconds: float) -> str:
        try:
            async with asyncio.timeout(seconds):
                return await self.javascript.evaluate(expression, encode, not self._resources.folders.clean)
        except TimeoutError:
            await self._stop_runaway_script()
            raise

    async def _stop_runaway_script(self) -> None:
        try:
            await in_time(self._send("Runtime.evaluate", expression="0"), 0.3)
        except TimeoutError:
            if not self._dialog:
                self.session.post("Runtime.terminateExecution")

    async def send(self, inputs: Sequence[Input]) -> None:
        sender = self._input
        # A move may start a drag, which changes how the next input is sent. Others can be sent all at once.
        if len(inputs) > 1 and not sender.dragging and not any(isinstance(given, PointerMove) for given in inputs):
            await asyncio.gather(*map(sender.send, inputs))
        else:
            for given in inputs:
                await sender.send(given)

    async def _send_dialog_answer(self, accept: bool, text: str) -> None:
        await self._send("Page.handleJavaScriptDialog", accept=accept, promptText=text)

    async def emulate(self, emulation: Emulation) -> None:
        old, self.emulation = self.emulation, emulation
        self._input.touch = emulation.touch
        self.on_emulation()
        await self.sessions.emulate(old, emulation)

    async def mock(self, mocker: Mocker | None) -> None:
        self.mocker = mocker
        self.sessions.bypass_cache(mocker is not None)

    async def delete_database(self, origin: str, name: str) -> None:
        await self._send("IndexedDB.deleteDatabase", securityOrigin=origin, databaseName=name)

    async def pdf(self) -> bytes:
        return base64.b64decode((await self._send("Page.printToPDF", printBackground=True))["data"])

    @property
    def _pixel_ratio(self) -> float:
        return self.emulation.pixel_ratio or self._resources.pixel_ratio

    def _metrics(self, viewport: Size) -> Json:
        # `mobile` would shrink a wide page to fit, and a CSS pixel would no longer be one of the viewport.
        width, height = self.emulation.screen or viewport
        screen = {"screenWidth": width, "screenHeight": height}
        return {**viewport._asdict(), **screen, "deviceScaleFactor": self._pixel_ratio, "mobile": False}

    async def resize(self, viewport: Size) -> None:
        self._viewport = viewport
        browser, zoom = self._resources.browser, self.zoom
        drawn = self._zoomed(viewport)
        window = await browser.send("Browser.getWindowForTarget", targetId=self.top_frame)
        # The live view shows no more of a page than fits its window.
        bounds = {"width": drawn.width, "height": drawn.height + _WINDOW_BARS}
        async with self._sizing:
            await browser.send("Browser.setWindowBounds", windowId=window["windowId"], bounds=bounds)
            scaling = {"scale": zoom, "dontSetVisibleSize": zoom != 1}
            await self._send("Emulation.setDeviceMetricsOverride", **self._metrics(viewport), **scaling)
            self._input.zoom = self._screencast.zoom = zoom
            if zoom != 1:
                await self._send("Emulation.setVisibleSize", **drawn._asdict())

    async def glimpse(self) -> bytes:
        how = {"format": "jpeg", "quality": _GLIMPSE_QUALITY, "optimizeForSpeed": True}
        try:
            # Now and then Chromium never answers, which must not hold up every later picture.
            async with asyncio.timeout(_GLIMPSE_SECONDS), self._sizing:
                taken = await self._send("Page.captureScreenshot", **how)
        except TimeoutError:
            raise BackendError("No picture came.") from None
        return base64.b64decode(taken["data"])

    async def recall(self, request_id: str) -> Recalled | None:
        hop = self._resources.network.requests.recent.get(request_id)
        return await recall(hop) if hop else None

    async def fetch(self, frame: str | None, url: str, most_bytes: int) -> Fetched:
        evaluate = functools.partial(self.javascript.wait_for, frame)
        return await self._resources.network.fetches.fetch(self._resources.browser, evaluate, url, most_bytes)

    async def screenshot(self, area: Box | None) -> bytes:
        shown = (await self._send("Page.getLayoutMetrics"))["cssVisualViewport"]
        viewport = Box(shown["pageX"], shown["pageY"], *self._viewport)
        area = area or viewport
        fits_across = viewport.x <= area.x and area.x + area.width <= viewport.x + viewport.width
        fits = fits_across and viewport.y <= area.y and area.y + area.height <= viewport.y + viewport.height
        clip = {**area._asdict(), "scale": 1 / self._pixel_ratio}
        # Chromium takes it by giving the page another size for a moment.
        async with self._screencast.interrupted():
            async with self._sizing:
                taken = await self._send("Page.captureScreenshot", clip=clip, captureBeyondViewport=not fits)
            if self.zoom != 1:
                await self._send("Emulation.clearDeviceMetricsOverride")
                await self.resize(self._viewport)
            return base64.b64decode(taken["data"])

    async def stream(self, largest: Size | None) -> None:
        await self._screencast.set(largest)

    async def close(self) -> None:
        with contextlib.suppress(BackendError):
            # Chromium forgets the request if the tab gets a new document meanwhile.
            while not self._ended.is_set():
                await self._resources.browser.send("Target.closeTarget", targetId=self.top_frame)
                await wait_at_most(self._ended.wait(), _CLOSE_AGAIN_SECONDS)
