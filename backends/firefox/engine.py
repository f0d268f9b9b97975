"""Starts Firefox."""

from __future__ import annotations

import asyncio
import shutil
from collections.abc import Mapping
from pathlib import Path

from horizon.backends.browser_folders import Folders
from horizon.backends.contract import Capabilities, Context
from horizon.backends.firefox import installation
from horizon.backends.firefox.browser import Browser
from horizon.backends.firefox.context import FirefoxContext
from horizon.backends.firefox.extensions import proxy_setters
from horizon.backends.firefox.preferences import keep_ordinary_session, write_ordinary_preferences
from horizon.backends.firefox.process import OWN_PROCESS, QUIET
from horizon.backends.local_engine import LocalEngine
from horizon.backends.ordinary_window import run_until_closed
from horizon.backends.organisation_policy import refuse_overrides


class FirefoxEngine(LocalEngine[Browser]):
    capabilities = Capabilities(html5_drag=False)
    find = staticmethod(installation.find)

    async def _program(self, configured: Path | None) -> Path:
        return (await asyncio.to_thread(installation.find, configured)).require()

    async def _new_browser(self, configured: Path | None, profile: Path | None, proxy_port: int) -> Browser:
        program = await self._program(configured)
        return await Browser.launch(program, profile, self.scripts, self.pixel_ratio, proxy_port)

    async def open_context(self, configured: Path | None, profile: Path | None, proxy_port: int) -> Context:
        browser = await self._browser_for(configured, profile, proxy_port)
        await browser.session.privileged.call("trust", listed=[one._asdict() for one in self.trusted])
        return await FirefoxContext.open(browser, proxy_port)

    async def check_policy(self, configured: Path | None) -> None:
        browser = await self._new_browser(configured, None, 0)
        await browser.close()
        refuse_overrides("firefox", browser.overrides, clean=False)

    async def run_ordinary(
        self, configured: Path | None, profile: Path, proxy_port: int, url: str, desktop: Mapping[str, str]
    ) -> None:
        await self.check_policy(configured)  # The window itself cannot be asked.
        program = await self._program(configured)
        folders = await asyncio.to_thread(Folders.make, "firefox", program, profile)
        try:
            await asyncio.to_thread(write_ordinary_preferences, folders.profile, proxy_port)
            # Safe mode runs no extension, so the person can remove one that would go round the proxy.
            safely = ["--safe-mode"] if await asyncio.to_thread(proxy_setters, folders.profile) else []
            command = [str(program), *OWN_PROCESS, *safely, "--profile", str(folders.profile), url]
            await run_until_closed(command, {**desktop, **QUIET})
        finally:
            await asyncio.to_thread(keep_ordinary_session, folders.profile)
            await asyncio.to_thread(shutil.rmtree, folders.scratch, ignore_errors=True)
