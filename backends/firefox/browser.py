"""One running Firefox: its launch, its BiDi session, and the tabs and frames that come and go in it."""

from __future__ import annotations

import asyncio
import contextlib
from pathlib import Path
from typing import TYPE_CHECKING

from websockets.exceptions import WebSocketException

from horizon.backends import events
from horizon.backends.blocked_requests import reporting_script
from horizon.backends.browser_folders import Folders
from horizon.backends.contract import BackendError, BrowserUnavailable, PageScripts
from horizon.backends.extensions import refuse_proxy_setters
from horizon.backends.firefox import organisation_policy
from horizon.backends.firefox.connection import Connection
from horizon.backends.firefox.console import pacing_script
from horizon.backends.firefox.extensions import proxy_setters
from horizon.backends.firefox.interception import Interception
from horizon.backends.firefox.preferences import write_preferences
from horizon.backends.firefox.privileged import Privileged, Report
from horizon.backends.firefox.process import Process
from horizon.backends.firefox.routing import route_events
from horizon.backends.firefox.session import Session
from horizon.backends.firefox.tab import FirefoxTab
from horizon.backends.firefox.taps import Taps
from horizon.backends.organisation_policy import Override, refuse_overrides
from horizon.backends.programs import not_started

if TYPE_CHECKING:
    from horizon.backends.firefox import bidi

_LAUNCH_SECONDS = 40
_QUIT_SECONDS = 10
_PROMPTS = {"default": "ignore", "beforeUnload": "ignore", "file": "ignore"}


class Browser:
    def __init__(self, process: Process, connection: Connection, folders: Folders, scripts: PageScripts) -> None:
        self.alive = True
        self.tabs: dict[str, FirefoxTab] = {}
        """By their own ids, and by those of their frames."""
        interception = Interception(connection, self.tabs)
        self.session = Session(connection, Privileged(connection, self._on_report), folders, scripts, interception)
        self.overrides: list[Override] = []
        """What the organisation's policy has changed, to no harm for this browser's own contexts."""
        self._process = process
        self._quitting = False
        self._running = self.session.tasks.spawn(self._run(), "listen to Firefox")
        connection.on("browsingContext.contextCreated", self._on_created)
        connection.on("browsingContext.contextDestroyed", self._on_destroyed)
        route_events(connection, self.tabs)
        self.taps = Taps(self.session, self.tabs)

    @classmethod
    async def launch(
        cls, program: Path, kept: Path | None, scripts: PageScripts, pixel_ratio: float, proxy_port: int
    ) -> Browser:
        process = None
        try:
            async with asyncio.timeout(_LAUNCH_SECONDS):
                folders = await asyncio.to_thread(Folders.make, "firefox", program, kept)
                refuse_proxy_setters(await asyncio.to_thread(proxy_setters, folders.profile))
                await asyncio.to_thread(write_preferences, folders, pixel_ratio, proxy_port)
                process = await Process.start(program, folders, pixel_ratio)
                self = cls(process, await Connection.open(await process.address()), folders, scripts)
                await self._begin_session(proxy_port)
                return self
        except BaseException as error:
            if process:
                await process.end(0)
            is_launch_failure = isinstance(error, OSError | BackendError | WebSocketException)
            if isinstance(error, BrowserUnavailable) or not is_launch_failure:
                raise
            raise not_started(program, str(error) or f"no answer in {_LAUNCH_SECONDS} seconds") from None

    async def _begin_session(self, proxy_port: int) -> None:
        send = self.session.connection.send
        await send("session.new", capabilities={"alwaysMatch": {"unhandledPromptBehavior": _PROMPTS}})
        # The pacing comes last, so that the lines of the scripts before it are not paced.
        preload = f"() => {{ {self.session.scripts.probe} {reporting_script()}; {pacing_script()}; }}"
        await self.session.privileged.install()
        self.overrides = await organisation_policy.overrides(self.session.privileged, proxy_port)
        refuse_overrides("firefox", self.overrides, clean=self.session.folders.clean)
        await asyncio.gather(
            self.session.connection.subscribe(),
            send("network.addIntercept", phases=["authRequired"]),
            send("script.addPreloadScript", functionDeclaration=preload),
        )
        if not self.session.folders.clean:
            await self.session.privileged.call("keepSessionCookies")

    async def _run(self) -> None:
        self.session.tasks.spawn(self._process.drain(), "drain Firefox's output")
        await self.session.connection.listen()
        self.alive = False
        for tab in set(self.tabs.values()):
            tab.end(events.Closed() if self._quitting else events.Crashed())
        await self._process.end(_QUIT_SECONDS if self._quitting else 0)
        self.session.tasks.cancel()

    def _on_created(self, event: bidi.ContextInfo) -> None:
        if parent := event.get("parent"):
            if tab := self.tabs.get(parent):
                self.tabs[event["context"]] = tab
            return
        if event["context"].isdecimal():
            return  # The hidden copy of a page that is being printed. A tab's id is a UUID.
        # A link that is opened with a modifier has no opener, so it goes to the tab that last had input.
        opener = self.tabs.get(event["originalOpener"] or self.session.turns.latest or "")
        if opener and opener.container.id == event["userContext"]:
            FirefoxTab(event["context"], opener.container, self.tabs).open_from(opener)

    def _on_destroyed(self, event: bidi.ContextInfo) -> None:
        tab = self.tabs.pop(event["context"], None)
        if tab and tab.id == event["context"]:
            tab.end(events.Closed())
        for child in event["children"] or ():
            self._on_destroyed(child)

    def _on_report(self, report: Report) -> None:
        if tab := self.tabs.get(report.get("tab") or self.session.turns.latest or ""):
            tab.on_report(report)

    async def close(self) -> None:
        """A browser with a stored profile gets time to write it out. Any other is killed at once."""
        if self.alive and not self._quitting:
            self._quitting = True
            if not self.session.folders.clean:
                with contextlib.suppress(BackendError, TimeoutError):
                    async with asyncio.timeout(_QUIT_SECONDS):
                        await self.session.privileged.call("saveSessionCookies")
                        await self.session.connection.send("browser.close")
            await self._process.end(0 if self.session.folders.clean else _QUIT_SECONDS)
        await asyncio.wait([self._running])
