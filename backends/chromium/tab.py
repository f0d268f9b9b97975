"""One Chromium page."""

from __future__ import annotations

import asyncio
import contextlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Literal, NamedTuple

from playwright.async_api import Dialog, Error, FileChooser, FloatRect, Page

from horizon.backends import events
from horizon.backends.chromium.input import Hands
from horizon.backends.chromium.screencast import PictureBudget, Screencast
from horizon.backends.chromium.session import Json, Session, translated
from horizon.backends.chromium.sockets import Sockets
from horizon.backends.chromium.traffic import Traffic
from horizon.backends.chromium.worlds import Worlds, value_of
from horizon.backends.contract import BackendError, Box, NavigationFailed, Size, Tab
from horizon.backends.inputs import Input, PointerMove
from horizon.backends.network import Tap
from horizon.backends.tasks import Tasks

# Chromium shows its own page for an error status that has no body, but the server did answer.
_ANSWERED = ("net::ERR_HTTP_RESPONSE_CODE_FAILURE",)
_SAME_DOCUMENT = ("sameDocument", "historySameDocument")


class _Attached(NamedTuple):
    session: Session
    worlds: Worlds
    hands: Hands
    screencast: Screencast


class ChromiumTab(Tab):
    def __init__(self, page: Page, library: str, budget: PictureBudget) -> None:
        super().__init__()
        self._page = page
        self._tasks = Tasks()
        self.top_frame = ""
        self._dialog: Dialog | None = None
        self._chooser: FileChooser | None = None
        self._closing = False
        self.sockets = Sockets(page)
        self._attaching = self._tasks.spawn(self._attach(library, budget), "attach to a tab")
        self._traffic = Traffic(page, self)
        page.on("filechooser", self._on_chooser)
        page.on("crash", lambda _: self.emit(events.Crashed()))
        page.on("close", self._on_close)
        page.on("domcontentloaded", lambda _: self.emit(events.Loaded("dom_content_loaded")))
        page.on("load", lambda _: self.emit(events.Loaded("load")))

    async def _attach(self, library: str, budget: PictureBudget) -> _Attached:
        with translated():
            session = Session(await self._page.context.new_cdp_session(self._page))
        self.top_frame = (await session.send("Target.getTargetInfo"))["targetInfo"]["targetId"]
        worlds = Worlds(self._page, session, self.top_frame, library)
        self.sockets.listen(session)
        session.on("Page.frameRequestedNavigation", self._on_requested)
        session.on("Page.frameStartedNavigating", self._on_started)
        session.on("Page.frameStoppedLoading", self._on_stopped)
        session.on("Page.frameNavigated", lambda event: self._on_navigated(event["frame"], worlds))
        session.on("Page.navigatedWithinDocument", self._on_moved)
        session.on("Page.windowOpen", lambda _: self.emit(events.PopupRequested()))
        session.on("Page.javascriptDialogClosed", self._on_dialog_closed)
        # With the overlay on, a pointer's move is delivered at once rather than with the next frame.
        enabling = [session.send(f"{domain}.enable") for domain in ("Page", "DOM", "Overlay")]
        # The dialog for a passkey, which nobody sees, would keep all input from the page.
        enabling.append(session.send("WebAuthn.enable", enableUI=False))
        enabling.append(self._traffic.follow_shared_workers(session))
        await asyncio.gather(*enabling, session.send("Input.setInterceptDrags", enabled=True))
        screencast = Screencast(session, budget, self._tasks, lambda picture: self.emit(picture))
        return _Attached(session, worlds, Hands(session), screencast)

    async def ready(self) -> _Attached:
        return await asyncio.shield(self._attaching)

    def catch_up(self) -> None:
        """Report what a popup did before Playwright announced it."""
        self.emit(events.Committed(self._page.url))
        if self._dialog:
            self.on_dialog(self._dialog)
        self._tasks.spawn(self._report_first_load(), "report a popup's load")

    async def _report_first_load(self) -> None:
        await self.ready()
        self.emit(events.Committed(self._page.url, same_document=True))
        with translated():
            await self._page.wait_for_load_state("domcontentloaded", timeout=0)
            self.emit(events.Loaded("dom_content_loaded"))
            await self._page.wait_for_load_state("load", timeout=0)
            self.emit(events.Loaded("load"))

    def _on_requested(self, event: Json) -> None:
        if event["frameId"] == self.top_frame and event["disposition"] == "currentTab":
            if event["url"].startswith("http"):
                self.emit(events.NavigationStarted())
        elif event["disposition"] in ("newTab", "newWindow"):
            self.emit(events.PopupRequested())

    def _on_started(self, event: Json) -> None:
        if event["frameId"] == self.top_frame and event["navigationType"] not in _SAME_DOCUMENT:
            self.emit(events.NavigationStarted())

    def _on_stopped(self, event: Json) -> None:
        if event["frameId"] == self.top_frame:
            self.emit(events.NavigationEnded())

    def _on_navigated(self, frame: Json, worlds: Worlds) -> None:
        if frame["id"] == self.top_frame:
            worlds.forget()
            unreachable = frame.get("unreachableUrl")
            url = unreachable or frame["url"] + frame.get("urlFragment", "")
            self.emit(events.Committed(url, failed=bool(unreachable)))

    def _on_moved(self, event: Json) -> None:
        if event["frameId"] == self.top_frame:
            self.emit(events.Committed(event["url"], same_document=True))

    def on_dialog(self, dialog: Dialog) -> None:
        self._dialog = dialog
        self.emit(events.DialogOpened(dialog.type, dialog.message, dialog.default_value))

    def _on_dialog_closed(self, event: Json) -> None:
        if self._dialog and self._dialog.message == event.get("message", self._dialog.message):
            self._dialog = None
            self.emit(events.DialogClosed())

    def _on_chooser(self, chooser: FileChooser) -> None:
        self._chooser = chooser
        self.emit(events.FileChooserOpened(chooser.is_multiple()))

    def _on_close(self, _: Page) -> None:
        self._tasks.spawn(self._report_end(), "report a closed tab")

    async def _report_end(self) -> None:
        # A browser that dies closes its pages first; only a question to it tells that from window.close().
        alive = self._closing
        if not alive:
            with contextlib.suppress(Error):
                await self._page.context.cookies("http://localhost")
                alive = True
        self.emit(events.Closed() if alive else events.Crashed())
        await asyncio.wait([self._attaching])
        self._tasks.cancel()

    async def _send(self, method: str, **params: object) -> Json:
        return await (await self.ready()).session.send(method, **params)

    async def navigate(self, url: str) -> Literal["committed", "download", "aborted"]:
        reply = await self._send("Page.navigate", url=url)
        error = reply.get("errorText")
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

    async def reload(self) -> None:
        await self._send("Page.reload")

    async def call(self, frame: str | None, request: str) -> str:
        _, result = await (await self.ready()).worlds.call(frame, request)
        return str(result["value"])

    async def child_frame(self, frame: str | None, request: str) -> str | None:
        return await (await self.ready()).worlds.child_frame(frame, request)

    async def reveal_closed_roots(self, frame: str | None, request: str) -> None:
        await (await self.ready()).worlds.reveal_closed_roots(frame, request)

    async def set_files(self, frame: str | None, request: str, files: Sequence[Path]) -> None:
        world, element = await (await self.ready()).worlds.call(frame, request)
        await world.session.send("DOM.setFileInputFiles", objectId=element.get("objectId"), files=[*map(str, files)])

    async def choose_files(self, files: Sequence[Path]) -> None:
        if self._chooser is None:
            raise BackendError("No file chooser is open.")
        with translated():
            await self._chooser.set_files(files)

    async def evaluate(self, expression: str, encode: str, seconds: float) -> str:
        group = "evaluation"
        try:
            async with asyncio.timeout(seconds):
                # REPL mode allows a top-level await, and declaring a name a second time.
                found = value_of(
                    await self._send(
                        "Runtime.evaluate", expression=expression, replMode=True, objectGroup=group, awaitPromise=True
                    )
                )
                if "objectId" in found:
                    reply = await self._send(
                        "Runtime.callFunctionOn",
                        objectId=found["objectId"],
                        functionDeclaration=encode,
                        arguments=[{"objectId": found["objectId"]}],
                        awaitPromise=True,
                    )
                    self._tasks.spawn(self._send("Runtime.releaseObjectGroup", objectGroup=group), "release a value")
                    return str(value_of(reply)["value"])
                return json.dumps(found.get("unserializableValue", found.get("value")))
        except TimeoutError:
            await self._stop_runaway_script()
            raise

    async def _stop_runaway_script(self) -> None:
        try:
            await asyncio.wait_for(self._send("Runtime.evaluate", expression="0"), 0.3)
        except TimeoutError:
            if not self._dialog:
                self._tasks.spawn(self._send("Runtime.terminateExecution"), "stop a script")

    async def send(self, inputs: Sequence[Input]) -> None:
        hands = (await self.ready()).hands
        # A move may start a drag, which changes how the next input is sent. All else keeps its order unawaited.
        if len(inputs) > 1 and not hands.dragging and not any(isinstance(given, PointerMove) for given in inputs):
            await asyncio.gather(*map(hands.send, inputs))
        else:
            for given in inputs:
                await hands.send(given)

    async def answer_dialog(self, accept: bool, text: str | None) -> None:
        dialog, self._dialog = self._dialog, None
        if dialog is None:
            raise BackendError("No dialog is open.")
        self.emit(events.DialogClosed())
        with translated():
            await (dialog.accept(dialog.default_value if text is None else text) if accept else dialog.dismiss())
        if dialog.type == "beforeunload" and not accept:
            self.emit(events.NavigationEnded())

    async def resize(self, viewport: Size) -> None:
        with translated():
            await self._page.set_viewport_size({"width": viewport.width, "height": viewport.height})

    async def screenshot(self, area: Box | None) -> bytes:
        # Through Playwright's session, which owns the viewport: a clip or a scale on ours would undo its size.
        clip = area and FloatRect(x=area.x, y=area.y, width=area.width, height=area.height)
        with translated():
            return await self._page.screenshot(full_page=bool(area), clip=clip, caret="initial", scale="css")

    async def stream(self, largest: Size | None) -> None:
        await (await self.ready()).screencast.set(largest)

    def tap_sockets(self, tap: Tap | None) -> asyncio.Task[Json]:
        self.sockets.report_to(tap)
        # Bodies come through Playwright's session, so this one need keep none.
        enable = {"maxTotalBufferSize": 0, "maxResourceBufferSize": 0} if tap else {}
        return self._tasks.spawn(self._send(f"Network.{'enable' if tap else 'disable'}", **enable), "tap sockets")

    async def close(self) -> None:
        self._closing = True
        with contextlib.suppress(Error):
            await self._page.close()
