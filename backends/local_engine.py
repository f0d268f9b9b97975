"""What Chromium's and Firefox's engines do alike: one shared process for clean contexts, and one for each profile."""

from __future__ import annotations

import asyncio
from abc import abstractmethod
from pathlib import Path
from typing import Generic, Protocol, TypeVar

from horizon.backends.contract import Engine, PageScripts


class Running(Protocol):
    alive: bool

    async def close(self) -> None: ...


B = TypeVar("B", bound=Running)


class LocalEngine(Engine, Generic[B]):
    def __init__(self, scripts: PageScripts) -> None:
        super().__init__(scripts)
        self.shared_browser: B | None = None
        self._browsers: list[B] = []
        self._starting = asyncio.Lock()

    @abstractmethod
    async def _new_browser(self, configured: Path | None, profile: Path | None, proxy_port: int) -> B:
        """The shared browser has no `profile`, and 0 for its `proxy_port`."""

    @abstractmethod
    async def check_policy(self, configured: Path | None) -> None:
        """Raises Overridden if the organisation's policy rules out any use of the browser, or BrowserUnavailable."""

    async def _launch(self, configured: Path | None, profile: Path | None = None, proxy_port: int = 0) -> B:
        browser = await self._new_browser(configured, profile, proxy_port)
        self._browsers = [*(other for other in self._browsers if other.alive), browser]
        return browser

    async def _shared(self, configured: Path | None) -> B:
        if not (self.shared_browser and self.shared_browser.alive):
            self.shared_browser = await self._launch(configured)
        return self.shared_browser

    async def _browser_for(self, configured: Path | None, profile: Path | None = None, proxy_port: int = 0) -> B:
        async with self._starting:
            return await (self._launch(configured, profile, proxy_port) if profile else self._shared(configured))

    async def start(self, configured: Path | None) -> None:
        await self._browser_for(configured)

    async def close(self) -> None:
        async with self._starting:
            browsers, self._browsers, self.shared_browser = self._browsers, [], None
            await asyncio.gather(*(browser.close() for browser in browsers))
