"""Starts Chromium: one shared process for clean contexts, and one for each profile."""

from __future__ import annotations

import asyncio
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from horizon.backends.browser_folders import Folders
from horizon.backends.chromium import installation
from horizon.backends.chromium.browser import Browser
from horizon.backends.chromium.certificates import CertificateExceptions
from horizon.backends.chromium.live_view import PictureBudget
from horizon.backends.chromium.process import Process
from horizon.backends.chromium.profile import prepare
from horizon.backends.chromium.switches import ordinary_switches, switches
from horizon.backends.contract import BrowserUnavailable, Capabilities, Context, Engine, Installation, PageScripts
from horizon.backends.ordinary_window import run_until_closed


class ChromiumEngine(Engine):
    capabilities = Capabilities()

    def __init__(self, scripts: PageScripts) -> None:
        super().__init__(scripts)
        self.shared_browser: Browser | None = None
        self._shared_trust = self.trusted
        self._browsers: list[Browser] = []
        self._starting = asyncio.Lock()
        self._budget = PictureBudget()
        self._scratches: list[Path] = []

    @staticmethod
    def find(configured: Path | None) -> Installation:
        return installation.find(configured)

    async def start(self, configured: Path | None) -> None:
        await self._shared(configured)

    def _prepare(self, configured: Path | None, kept: Path | None) -> tuple[Path, Folders]:
        found = installation.locate(configured)
        if found.path is None:
            raise BrowserUnavailable(found.problem)
        # Whatever a killed browser leaves behind is then in one known place.
        folders = Folders.make("chromium", found.path, kept)
        self._scratches.append(folders.scratch)
        # Clean contexts are kept in memory, but take their preferences from a folder too.
        prepare(folders.profile, self.trusted)
        return found.path, folders

    def _spawn(self, configured: Path | None, kept: Path | None, proxy_port: int | None) -> tuple[Process, Folders]:
        try:
            program, folders = self._prepare(configured, kept)
            # A Snap has a temporary folder of its own, and ours in it would be too long a path for its sockets.
            environment = {**os.environ, **({} if folders.confined else {"TMPDIR": str(folders.scratch)})}
            return Process(program, switches(folders.profile, self.pixel_ratio, proxy_port), environment), folders
        except OSError as error:
            raise BrowserUnavailable(f"Chromium did not start ({error}). Run `horizon doctor`.") from None

    async def _launch(self, configured: Path | None, profile: Path | None, proxy_port: int | None = None) -> Browser:
        process, folders = await asyncio.to_thread(self._spawn, configured, profile, proxy_port)
        browser = Browser(process, folders, self.scripts, self._budget, self.pixel_ratio)
        await browser.started()
        self._browsers = [*(other for other in self._browsers if other.alive), browser]
        return browser

    async def _shared(self, configured: Path | None) -> Browser:
        async with self._starting:
            # Chromium reads what to trust only as it starts. Open panels stay with the process that they have.
            if self.shared_browser and self._shared_trust != self.trusted:
                outdated, self.shared_browser = self.shared_browser, None
                if outdated.is_idle:
                    await outdated.close()
            if not (self.shared_browser and self.shared_browser.alive):
                self._shared_trust = self.trusted
                self.shared_browser = await self._launch(configured, None)
            return self.shared_browser

    async def open_context(self, configured: Path | None, profile: Path | None, proxy_port: int) -> Context:
        exceptions = CertificateExceptions(self.trusted, proxy_port)
        if profile is None:
            return await (await self._shared(configured)).clean_context(exceptions, proxy_port)
        async with self._starting:
            browser = await self._launch(configured, profile, proxy_port)
        return await browser.profile_context(exceptions)

    async def run_ordinary(
        self, configured: Path | None, profile: Path, proxy_port: int, url: str, desktop: Mapping[str, str]
    ) -> None:
        program, folders = await asyncio.to_thread(self._prepare, configured, profile)
        await run_until_closed([str(program), *ordinary_switches(folders.profile, proxy_port), "--", url], desktop)

    async def close(self) -> None:
        async with self._starting:
            browsers, self._browsers, self.shared_browser = self._browsers, [], None
            await asyncio.gather(*(browser.close() for browser in browsers))
            while self._scratches:
                await asyncio.to_thread(shutil.rmtree, self._scratches.pop(), ignore_errors=True)
