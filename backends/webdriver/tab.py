"""One window of a WebDriver session, as a tab."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from horizon.backends import events
from horizon.backends.contract import BackendError, Box, NavigationFailed, Size, Tab, Unsupported
from horizon.backends.inputs import Input, PointerMove
from horizon.backends.origins import origin_of
from horizon.backends.tasks import Tasks
from horizon.backends.webdriver import screenshots
from horizon.backends.webdriver.bridge import Bridge
from horizon.backends.webdriver.input import InputSender
from horizon.backends.webdriver.server import CommandFailed
from horizon.backends.webdriver.window import Window

if TYPE_CHECKING:
    from horizon.backends.webdriver.context import WebDriverContext

_NO_FRAMES = "This backend lacks child_frames. Navigate to the frame's own address, or use chromium or firefox."
_NO_FILES = "This backend lacks uploads."
_LEAST_REST_SECONDS = 0.2
_LONGEST_REST_SECONDS = 1.5
_NOTICE_LOOKS = 10


class WebDriverTab(Tab):
    def __init__(self, context: WebDriverContext, handle: str) -> None:
        super().__init__()
        self._context = context
        self.window = Window(context.session, handle, self._report)
        self.bridge = Bridge(self.window, context.scripts)
        self._input = InputSender(self.window, self.bridge)
        self._tasks = Tasks()
        self._streaming: asyncio.Task[None] | None = None
        self._next_picture = 0.0
        self._wanted: Size | None = None
        self._fitting = asyncio.Lock()

    def _report(self, event: events.Event) -> None:
        self.emit(event)

    async def poll(self) -> None:
        await self.bridge.look()
        # A bar of the browser's own can come or go.
        if self.own_viewport != self.bridge.viewport:
            await self._fit()

    def end(self, how: events.Closed | events.Crashed) -> None:
        self._tasks.cancel()
        self.bridge.end_navigation("aborted")
        self.emit(how)
        self.window.free.set()

    async def navigate(self, url: str) -> Literal["committed", "download", "aborted"]:
        bridge = self.bridge
        self._context.hurry(self)
        await bridge.look()
        if "#" in url and url.partition("#")[0] == bridge.url.partition("#")[0] and bridge.failure is None:
            await self.window.command("get", url=url)
            await bridge.look()
            self.emit(events.Committed(url, same_document=True))
            return "committed"
        navigation = bridge.start_navigation(url)
        try:
            await self.window.command("get", url=url)
        except CommandFailed as error:
            if error.code != "timeout":
                bridge.end_navigation("aborted")
                raise NavigationFailed(error.told.partition("\n")[0]) from None
        navigation.alive_at = time.monotonic()
        result = await asyncio.shield(navigation.result)
        if result == "committed" and bridge.failure is not None:
            for _ in range(_NOTICE_LOOKS):
                if not bridge.settled:
                    await bridge.look()
            raise NavigationFailed(bridge.failure or "The browser shows its own error page.")
        return result

    async def traverse(self, delta: int) -> bool:
        """WebDriver does not tell where history ends: there, nothing happens."""
        self._context.hurry(self)
        await self.window.attempt("goBack" if delta < 0 else "goForward")
        return True

    async def reload(self) -> None:
        self._context.hurry(self)
        await self.window.attempt("refresh")

    async def call(self, frame: str | None, request: str) -> str:
        return await self.bridge.run("(tools, request) => tools.library(request)", request)

    async def confirmed_origin(self, claimed: str) -> str:
        own = await self.window.command("w3cExecuteScript", script="return location.origin", args=[])
        return claimed if claimed == own == origin_of(await self.bridge.browser_url()) else "null"

    async def child_frame(self, frame: str | None, request: str) -> str | None:
        raise Unsupported(_NO_FRAMES)

    async def reveal_closed_roots(self, frame: str | None, request: str) -> bool:
        """Only the probe finds any here."""
        return False

    async def set_files(self, frame: str | None, request: str, files: Sequence[Path]) -> None:
        raise Unsupported(_NO_FILES)

    async def choose_files(self, files: Sequence[Path]) -> None:
        raise Unsupported(_NO_FILES)

    async def evaluate(self, expression: str, encode: str, seconds: float) -> str:
        # As part of the driver's own script an expression passes any content security policy. Statements need eval.
        inline = f"async () => ({encode})(({expression.strip().removesuffix(';')}\n))"
        async with asyncio.timeout(seconds):
            await self.bridge.look()
            return await self.bridge.run(inline, expression, f"(_, source) => ({encode})((0, eval)(source))")

    async def send(self, inputs: Sequence[Input]) -> None:
        self._context.hurry(self)
        await self._input.send(inputs)
        if not all(isinstance(given, PointerMove) for given in inputs):
            await self._context.count_windows()

    async def answer_dialog(self, accept: bool, text: str | None) -> None:
        self._context.hurry(self)
        await self.window.answer_dialog(accept, text)

    async def resize(self, viewport: Size) -> None:
        self._wanted = viewport
        await self.bridge.look()
        await self._fit()

    async def _fit(self) -> None:
        """Only the window can be sized, and the system may not allow every size."""
        async with self._fitting:
            wanted, bridge = self._wanted, self.bridge
            if self._context.capabilities.resize and wanted and wanted != (had := bridge.viewport):
                with contextlib.suppress(CommandFailed):
                    outer = await self.window.command("getWindowRect")
                    width, height = outer["width"] - had.width, outer["height"] - had.height
                    await self.window.command(
                        "setWindowRect", width=wanted.width + width, height=wanted.height + height
                    )
                    with contextlib.suppress(BackendError):
                        await bridge.run("(tools, size) => tools.resizedFrom(size)", f"{had.width}x{had.height}")
            self.own_viewport = bridge.viewport

    async def screenshot(self, area: Box | None) -> bytes:
        await self.bridge.look()
        x, y = self.bridge.scroll
        part = area and area._replace(x=area.x - x, y=area.y - y)
        taken = await self.window.command("screenshot")
        return await asyncio.to_thread(screenshots.png_of, taken, self.bridge.viewport, part)

    async def stream(self, largest: Size | None) -> None:
        if self._streaming:
            self._streaming.cancel()
        self._streaming = largest and self._tasks.spawn(self._stream(largest), "stream a remote page")

    async def _stream(self, largest: Size) -> None:
        last = None
        while True:
            await asyncio.sleep(self._next_picture - time.monotonic())
            began = time.monotonic()
            with contextlib.suppress(BackendError):
                taken = await self.window.command("screenshot")
                if taken != last:
                    self.emit(await asyncio.to_thread(screenshots.live_picture, taken, self.bridge.viewport, largest))
                    last = taken
            # A picture holds up the agent's calls, so a slow one is followed by a longer rest.
            now = time.monotonic()
            self._next_picture = now + min(max(2 * (now - began), _LEAST_REST_SECONDS), _LONGEST_REST_SECONDS)

    async def close(self) -> None:
        await self._context.close_tab(self)
