"""A Firefox context: a container in the shared browser, or the default one of a profile's own browser."""

from __future__ import annotations

import asyncio
import contextlib
import json
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from horizon.backends.conditions import Cookie
from horizon.backends.contract import BackendError, Context, Credentials, Extension, Size, Tab
from horizon.backends.extensions import load_all
from horizon.backends.firefox.browser import Browser
from horizon.backends.firefox.http_capture import add_collector
from horizon.backends.firefox.session import Container
from horizon.backends.firefox.tab import FirefoxTab
from horizon.backends.firefox.taps import COVERAGE
from horizon.backends.network import LARGEST_RECENT_BODY, Tap


class FirefoxContext(Context):
    coverage = COVERAGE

    def __init__(self, browser: Browser, context_id: str) -> None:
        self.browser = browser
        self.id = context_id
        self._container = Container(browser.session, context_id)
        self._send = browser.session.connection.send
        self._privileged = browser.session.privileged.call
        self._collector = ""
        self._closed = False

    @classmethod
    async def open(cls, browser: Browser, proxy_port: int) -> FirefoxContext:
        send = browser.session.connection.send
        context_id = "default"
        if browser.session.folders.clean:
            proxy = {"proxyType": "manual", "socksProxy": f"127.0.0.1:{proxy_port}", "socksVersion": 5}
            context_id = (await send("browser.createUserContext", proxy=proxy))["userContext"]
        self = cls(browser, context_id)
        await asyncio.to_thread(self._container.folder.mkdir, parents=True)
        behaviour = {"type": "allowed", "destinationFolder": str(self._container.folder)}
        await send("browser.setDownloadBehavior", downloadBehavior=behaviour, userContexts=[context_id])
        self._collector = await add_collector(browser.session.connection, context_id, LARGEST_RECENT_BODY)
        return self

    @property
    def alive(self) -> bool:  # type: ignore[override]
        return self.browser.alive and not self._closed

    async def open_tab(self, viewport: Size) -> Tab:
        # A new window takes the focus.
        async with self.browser.session.turns.take(None):
            made = await self._send("browsingContext.create", type="window", userContext=self.id)
        tab = self.browser.tabs.get(made["context"]) or FirefoxTab(made["context"], self._container, self.browser.tabs)
        await tab.resize(viewport)
        return tab

    async def set_credentials(self, by_origin: Mapping[str, Credentials]) -> None:
        self._container.credentials = by_origin

    async def set_permission(self, origin: str, name: str, state: str) -> None:
        if name == "clipboard-write":  # Firefox asks no permission for it.
            return
        await self._send(
            "permissions.setPermission", descriptor={"name": name}, state=state, origin=origin, userContext=self.id
        )

    async def load_extensions(self, extensions: Sequence[Extension]) -> None:
        async def load(folder: Path) -> None:
            await self._send("webExtension.install", extensionData={"type": "path", "path": str(folder)})

        await load_all(extensions, "firefox", load)

    async def cookies(self) -> list[Cookie]:
        return list(json.loads(await self._privileged("cookies", userContext=self.id)))

    async def set_cookies(self, cookies: Sequence[Cookie]) -> None:
        await self._privileged("setCookies", userContext=self.id, given=cookies)

    async def accept_certificate(self, tab: Tab, origin: str) -> None:
        assert isinstance(tab, FirefoxTab)
        await self._privileged("acceptCertificate", tab=tab.id, origin=origin)

    async def start_tap(self, tap: Tap) -> None:
        await self.browser.taps.start(tap, self.id)

    async def stop_tap(self, tap: Tap) -> None:
        await self.browser.taps.stop(tap, self.id)

    async def close(self) -> None:
        self._closed = True
        if not self.browser.session.folders.clean:
            return await self.browser.close()
        await asyncio.gather(
            *(tab.close() for tab in set(self.browser.tabs.values()) if tab.container is self._container)
        )
        with contextlib.suppress(BackendError):
            await self._send("network.removeDataCollector", collector=self._collector)
            await self._send("browser.removeUserContext", userContext=self.id)
        return await asyncio.to_thread(shutil.rmtree, self._container.folder, ignore_errors=True)
