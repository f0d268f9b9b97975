"""A container in the shared Firefox, or the whole of a profile's own."""

from __future__ import annotations

import asyncio
import contextlib
import shutil
from collections.abc import Mapping
from typing import TYPE_CHECKING

from horizon.backends.contract import BackendError, Context, Credentials, Size, Tab
from horizon.backends.firefox.tab import FirefoxTab
from horizon.backends.firefox.taps import COVERAGE
from horizon.backends.network import Tap

if TYPE_CHECKING:
    from horizon.backends.firefox.browser import Browser


class FirefoxContext(Context):
    coverage = COVERAGE

    def __init__(self, browser: Browser, context_id: str) -> None:
        self.browser = browser
        self.id = context_id
        self.credentials: Mapping[str, Credentials] = {}
        self.folder = browser.folders.downloads / context_id
        """For its downloads, and for copies of its uploads."""
        self.download_names: set[str] = set()
        self._closed = False

    @classmethod
    async def open(cls, browser: Browser, proxy_port: int) -> FirefoxContext:
        send = browser.connection.send
        context_id = "default"
        if browser.folders.clean:
            proxy = {"proxyType": "manual", "socksProxy": f"127.0.0.1:{proxy_port}", "socksVersion": 5}
            context_id = (await send("browser.createUserContext", proxy=proxy))["userContext"]
        self = cls(browser, context_id)
        await asyncio.to_thread(self.folder.mkdir, parents=True)
        behaviour = {"type": "allowed", "destinationFolder": str(self.folder)}
        await send("browser.setDownloadBehavior", downloadBehavior=behaviour, userContexts=[context_id])
        return self

    @property
    def alive(self) -> bool:  # type: ignore[override]
        return self.browser.alive and not self._closed

    async def open_tab(self, viewport: Size) -> Tab:
        # A new window takes the focus.
        async with self.browser.turns.take(None):
            made = await self.browser.connection.send("browsingContext.create", type="window", userContext=self.id)
        tab = self.browser.tabs.get(made["context"]) or FirefoxTab(made["context"], self)
        await tab.resize(viewport)
        return tab

    async def set_credentials(self, by_origin: Mapping[str, Credentials]) -> None:
        self.credentials = by_origin

    async def start_tap(self, tap: Tap) -> None:
        await self.browser.taps.start(tap, self.id)

    async def stop_tap(self, tap: Tap) -> None:
        await self.browser.taps.stop(tap, self.id)

    async def close(self) -> None:
        self._closed = True
        if not self.browser.folders.clean:
            return await self.browser.close()
        await asyncio.gather(*(tab.close() for tab in set(self.browser.tabs.values()) if tab.context is self))
        with contextlib.suppress(BackendError):
            await self.browser.connection.send("browser.removeUserContext", userContext=self.id)
        return await asyncio.to_thread(shutil.rmtree, self.folder, ignore_errors=True)
