"""Starts Chromium: one shared process for clean contexts, and one for each profile."""

from __future__ import annotations

import asyncio
import os
from pathlib import Path
from typing import Any

from playwright.async_api import Browser, Error, Playwright, async_playwright

from backends.chromium import locate
from backends.chromium.context import ChromiumContext
from backends.chromium.screencast import FrameBudget
from backends.chromium.session import translated
from backends.contract import BrowserUnavailable, Capabilities, Context, Engine, Installation, PageScripts

_LAUNCH_MILLIS = 30_000
_SWITCHES = ["--disable-smooth-scrolling", "--disable-quic"]


def _launch_options(configured: Path | None) -> dict[str, Any]:
    found = locate.locate(configured)
    if found.path is None:
        raise BrowserUnavailable(found.problem)
    return {
        "executable_path": found.path,
        "args": _SWITCHES,
        "ignore_default_args": ["--hide-scrollbars"],
        # Chromium refuses to start as root with its sandbox on.
        "chromium_sandbox": not (hasattr(os, "geteuid") and os.geteuid() == 0),
        "timeout": _LAUNCH_MILLIS,
        # The app closes its own browsers, after it has finished their files.
        "handle_sigint": False,
        "handle_sigterm": False,
        "handle_sighup": False,
    }


def _unavailable(error: Error, program: Path) -> BrowserUnavailable:
    if "sandbox" in error.message.lower().replace("--no-sandbox", ""):
        return BrowserUnavailable(
            f"{program} cannot set up its sandbox. Allow unprivileged user namespaces, or use your system's own "
            "Chromium or Chrome package (on Debian, with chromium-sandbox)."
        )
    cause = error.message.partition("\n")[0]
    return BrowserUnavailable(f"{program} did not start ({cause}). Run `horizon doctor`.")


class ChromiumEngine(Engine):
    capabilities = Capabilities()

    def __init__(self, scripts: PageScripts) -> None:
        super().__init__(scripts)
        self._starting = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self._budget = FrameBudget()

    @staticmethod
    def find(configured: Path | None) -> Installation:
        return locate.find(configured)

    async def start(self, configured: Path | None) -> None:
        await self._shared_browser(configured)

    async def _driver(self) -> Playwright:
        self._playwright = self._playwright or await async_playwright().start()
        return self._playwright

    async def _shared_browser(self, configured: Path | None) -> Browser:
        async with self._starting:
            if not (self._browser and self._browser.is_connected()):
                options = _launch_options(configured)
                try:
                    self._browser = await (await self._driver()).chromium.launch(**options)
                except Error as error:
                    raise _unavailable(error, options["executable_path"]) from None
            return self._browser

    async def open_context(self, configured: Path | None, profile: Path | None) -> Context:
        if profile is None:
            browser = await self._shared_browser(configured)
            with translated():
                context = await browser.new_context()
        else:
            options = _launch_options(configured)
            async with self._starting:
                driver = await self._driver()
            try:
                context = await driver.chromium.launch_persistent_context(profile, **options)
            except Error as error:
                raise _unavailable(error, options["executable_path"]) from None
        return await ChromiumContext.adopt(context, self.scripts, self._budget)

    async def close(self) -> None:
        async with self._starting:
            browser, playwright, self._browser, self._playwright = self._browser, self._playwright, None, None
            with translated():
                if browser:
                    await browser.close()
                if playwright:
                    await playwright.stop()
