"""A WebDriver session as a context: its windows, and the polling that stands in for events."""

from __future__ import annotations

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable, Mapping

from horizon.backends import events
from horizon.backends.contract import (
    BackendError,
    Capabilities,
    Context,
    Credentials,
    PageScripts,
    Size,
    Tab,
    Unsupported,
)
from horizon.backends.network import Coverage, Tap
from horizon.backends.tasks import Tasks, wait_at_most
from horizon.backends.webdriver.server import CommandFailed, NoAnswer
from horizon.backends.webdriver.session import Session
from horizon.backends.webdriver.tab import WebDriverTab

_QUICK_SECONDS = 0.1
_TRIPS_BETWEEN_POLLS = 6  # Polls and an agent's calls share one connection, and the calls should get most of it.
_IDLE_SECONDS = 1.0
_ALERT_SECONDS = 2.0
_FAILURES_OF_A_LOST_SESSION = 5
# chromedriver holds a script, and so the whole session, for as long as a navigation is under way.
_SCRIPT_MILLIS = 3_000


class WebDriverContext(Context):
    coverage = Coverage("none", "none", "everything")

    def __init__(self, session: Session, scripts: PageScripts, release: Callable[[], Awaitable[None]]) -> None:
        self.session = session
        self.scripts = scripts
        self.capabilities = Capabilities(
            **dict.fromkeys(vars(Capabilities()), False)
            | {"resize": session.granted.get("setWindowRect") is True}
            | {"command_key": str(session.granted.get("platformName")).lower().startswith(("mac", "ios"))}
        )
        self._release = release
        self._tabs: dict[str, WebDriverTab] = {}
        self._spare: str | None = None
        """A blank window with no tab. A session ends with its last window, so that one is kept."""
        self._counting = asyncio.Lock()
        self._hurried = asyncio.Event()
        self._polls: dict[str, asyncio.Task[None]] = {}
        self._tasks = Tasks()
        self._ending: asyncio.Future[None] | None = None

    async def start(self) -> None:
        with contextlib.suppress(CommandFailed):
            await self.session.command("setTimeouts", script=_SCRIPT_MILLIS)
        self._spare = str(await self.session.command("w3cGetCurrentWindowHandle"))
        self._tasks.spawn(self._poll(), "poll a remote session")

    @property
    def _current(self) -> WebDriverTab | None:
        return max(self._tabs.values(), key=lambda tab: tab.window.used_at, default=None)

    async def open_tab(self, viewport: Size) -> Tab:
        async with self._counting:
            handle, self._spare = self._spare, None
            if handle is None:
                beside = self._current.window.handle if self._current else None
                try:
                    handle = str((await self.session.command("newWindow", beside, type="window"))["handle"])
                except CommandFailed:
                    raise Unsupported("This browser opens no further tab.") from None
            self._tabs[handle] = tab = WebDriverTab(self, handle)
        await tab.resize(viewport)
        return tab

    async def close_tab(self, tab: WebDriverTab) -> None:
        handle = tab.window.handle
        async with self._counting:
            if self._tabs.pop(handle, None) is None:
                return
            with contextlib.suppress(BackendError):
                if self._tabs:
                    await self.session.command("close", handle)
                else:
                    self._spare = handle
                    await self.session.command("get", handle, url="about:blank")
        tab.end(events.Closed())

    async def count_windows(self) -> None:
        """Report popups, and windows that closed by themselves."""
        async with self._counting:
            handles = await self.session.command("w3cGetWindowHandles")
            if not isinstance(handles, list):
                raise NoAnswer("The session lists no windows.")
            opener = self._current
            for handle in handles:
                if opener and handle not in self._tabs and handle != self._spare:
                    self._tabs[handle] = popup = WebDriverTab(self, handle)
                    opener.emit(events.PopupOpened(popup))
                    popup.bridge.start_navigation(None)
            for handle in self._tabs.keys() - set(handles):
                self._tabs.pop(handle).end(events.Closed())

    def hurry(self, tab: WebDriverTab) -> None:
        """Something is about to happen in this tab."""
        tab.window.used_at = time.monotonic()
        self._hurried.set()

    def _poll_tabs(self) -> None:
        """Switching to a window brings it to the front, so tabs that are not in use are polled only until loaded."""
        self._polls = {handle: poll for handle, poll in self._polls.items() if not poll.done()}
        for handle, tab in self._tabs.items():
            due = handle not in self._polls and not tab.bridge.at_work
            if tab is self._current and not tab.window.free.is_set():
                self._tasks.spawn(tab.window.look_for_dialog(), "look at a dialog")
            elif due and (tab is self._current or not tab.bridge.settled):
                self._polls[handle] = self._tasks.spawn(tab.poll(), "poll a remote tab")

    async def _poll(self) -> None:
        failures = 0
        while failures < _FAILURES_OF_A_LOST_SESSION:
            tabs = self._tabs.values()
            if not any(
                not tab.bridge.settled or time.monotonic() - tab.window.used_at < _ALERT_SECONDS for tab in tabs
            ):
                self._hurried.clear()
                await wait_at_most(self._hurried.wait(), _IDLE_SECONDS)
            await asyncio.sleep(max(_QUICK_SECONDS, _TRIPS_BETWEEN_POLLS * self.session.round_trip))
            self._poll_tabs()
            try:
                await self.count_windows()
                failures = 0
            except BackendError as error:
                code = error.code if isinstance(error, CommandFailed) else None
                if code == "invalid session id":
                    break
                if code != "unexpected alert open":
                    failures += 1
                await asyncio.sleep(_IDLE_SECONDS)
        self._end(events.Crashed())

    async def set_credentials(self, by_origin: Mapping[str, Credentials]) -> None:
        raise Unsupported("This backend lacks http_auth.")

    async def start_tap(self, tap: Tap) -> None:
        raise Unsupported("This backend lacks network_capture.")

    async def stop_tap(self, tap: Tap) -> None:
        """None was ever started."""

    def _end(self, how: events.Closed | events.Crashed) -> asyncio.Future[None]:
        if self._ending is None:
            self.alive = False
            self.session.hang_up()
            self._tasks.cancel()
            tabs, self._tabs = self._tabs, {}
            for tab in tabs.values():
                tab.end(how)
            self._ending = asyncio.ensure_future(self._release())
        return self._ending

    async def close(self) -> None:
        await asyncio.shield(self._end(events.Closed()))
