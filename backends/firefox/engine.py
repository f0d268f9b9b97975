"""Starts Firefox: one shared process for clean contexts, and one for each profile."""

from __future__ import annotations

import asyncio
import shutil
from collections.abc import Mapping
from pathlib import Path

from horizon.backends.browser_folders import Folders
from horizon.backends.contract import BrowserUnavailable, Capabilities, Context, Engine, Installation, PageScripts
from horizon.backends.firefox import installation
from horizon.backends.firefox.browser import Browser
from horizon.backends.firefox.context import FirefoxContext
from horizon.backends.firefox.preferences import keep_ordinary_session, write_ordinary_preferences
from horizon.backends.firefox.process import OWN_PROCESS, QUIET
from horizon.backends.ordinary_window import run_until_closed


class FirefoxEngine(Engine):
    capabilities = Capabilities(html5_drag=False)

    def __init__(self, scripts: PageScripts) -> None:
        super().__init__(scripts)
        self._starting = asyncio.Lock()
        self._shared: Browser | None = None
        self._browsers: list[Browser] = []

    @staticmethod
    def find(configured: Path | None) -> Installation:
        return installation.find(configured)

    async def start(self, configured: Path | None) -> None:
        await self._shared_browser(configured)

    async def _program(self, configured: Path | None) -> Path:
        found = await asyncio.to_thread(installation.find, configured)
        if found.path is None:
            raise BrowserUnavailable(found.problem)
        return found.path

    async def _launch(self, configured: Path | None, profile: Path | None, proxy_port: int = 0) -> Browser:
        program = await self._program(configured)
        browser = await Browser.launch(program, profile, self.scripts, self.pixel_ratio, proxy_port)
        self._browsers = [*(other for other in self._browsers if other.alive), browser]
        return browser

    async def _shared_browser(self, configured: Path | None) -> Browser:
        async with self._starting:
            if not (self._shared and self._shared.alive):
                self._shared = await self._launch(configured, None)
            return self._shared

    async def open_context(self, configured: Path | None, profile: Path | None, proxy_port: int) -> Context:
        browser = await (self._launch(configured, profile, proxy_port) if profile else self._shared_browser(configured))
        await browser.session.privileged.call("trust", listed=[one._asdict() for one in self.trusted])
        return await FirefoxContext.open(browser, proxy_port)

    async def run_ordinary(
        self, configured: Path | None, profile: Path, proxy_port: int, url: str, desktop: Mapping[str, str]
    ) -> None:
        program = await self._program(configured)
        folders = await asyncio.to_thread(Folders.make, "firefox", program, profile)
        try:
            await asyncio.to_thread(write_ordinary_preferences, folders.profile, proxy_port)
            command = [str(program), *OWN_PROCESS, "--profile", str(folders.profile), url]
            await run_until_closed(command, {**desktop, **QUIET})
        finally:
            await asyncio.to_thread(keep_ordinary_session, folders.profile)
            await asyncio.to_thread(shutil.rmtree, folders.scratch, ignore_errors=True)

    async def close(self) -> None:
        async with self._starting:
            browsers, self._browsers, self._shared = self._browsers, [], None
            await asyncio.gather(*(browser.close() for browser in browsers))
