"""Starts Chromium."""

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
from horizon.backends.contract import BrowserUnavailable, Capabilities, Context, PageScripts
from horizon.backends.local_engine import LocalEngine
from horizon.backends.ordinary_window import run_until_closed


class ChromiumEngine(LocalEngine[Browser]):
    capabilities = Capabilities()
    find = staticmethod(installation.find)

    def __init__(self, scripts: PageScripts) -> None:
        super().__init__(scripts)
        self._shared_trust = self.trusted
        self._budget = PictureBudget()
        self._scratches: list[Path] = []

    def _prepare(self, configured: Path | None, kept: Path | None) -> tuple[Path, Folders]:
        program = installation.locate(configured).require()
        # Whatever a killed browser leaves behind is then in one known place.
        folders = Folders.make("chromium", program, kept)
        self._scratches.append(folders.scratch)
        # Clean contexts are kept in memory, but take their preferences from a folder too.
        prepare(folders.profile, self.trusted)
        return program, folders

    def _spawn(self, configured: Path | None, kept: Path | None, proxy_port: int) -> tuple[Process, Folders]:
        try:
            program, folders = self._prepare(configured, kept)
            # A Snap has a temporary folder of its own, and ours in it would be too long a path for its sockets.
            environment = {**os.environ, **({} if folders.confined else {"TMPDIR": str(folders.scratch)})}
            return Process(program, switches(folders.profile, self.pixel_ratio, proxy_port), environment), folders
        except OSError as error:
            raise BrowserUnavailable(f"Chromium did not start ({error}). Run `horizon doctor`.") from None

    async def _new_browser(self, configured: Path | None, profile: Path | None, proxy_port: int) -> Browser:
        if profile is None:
            self._shared_trust = self.trusted
        process, folders = await asyncio.to_thread(self._spawn, configured, profile, proxy_port)
        browser = Browser(process, folders, self.scripts, self._budget, self.pixel_ratio)
        await browser.started()
        return browser

    async def _shared(self, configured: Path | None) -> Browser:
        # Chromium reads what to trust only as it starts. Open panels stay with the process that they have.
        if self.shared_browser and self._shared_trust != self.trusted:
            outdated, self.shared_browser = self.shared_browser, None
            if outdated.is_idle:
                await outdated.close()
        return await super()._shared(configured)

    async def open_context(self, configured: Path | None, profile: Path | None, proxy_port: int) -> Context:
        exceptions = CertificateExceptions(self.trusted, proxy_port)
        browser = await self._browser_for(configured, profile, proxy_port)
        return await (browser.profile_context(exceptions) if profile else browser.clean_context(exceptions, proxy_port))

    async def run_ordinary(
        self, configured: Path | None, profile: Path, proxy_port: int, url: str, desktop: Mapping[str, str]
    ) -> None:
        program, folders = await asyncio.to_thread(self._prepare, configured, profile)
        await run_until_closed([str(program), *ordinary_switches(folders.profile, proxy_port), "--", url], desktop)

    async def close(self) -> None:
        await super().close()
        scratches, self._scratches = self._scratches, []
        for folder in scratches:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
