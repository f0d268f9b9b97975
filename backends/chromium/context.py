"""A Playwright context, and the popups that appear in it."""

from __future__ import annotations

import asyncio
import contextlib
from collections.abc import Mapping

from playwright.async_api import BrowserContext, Dialog, Error, Page

from horizon.backends import events
from horizon.backends.chromium.screencast import PictureBudget
from horizon.backends.chromium.session import translated
from horizon.backends.chromium.tab import ChromiumTab
from horizon.backends.chromium.taps import COVERAGE, Taps
from horizon.backends.contract import Context, Credentials, PageScripts, Size, Tab
from horizon.backends.network import Tap


class ChromiumContext(Context):
    coverage = COVERAGE

    def __init__(self, context: BrowserContext, scripts: PageScripts, budget: PictureBudget) -> None:
        self._context = context
        self._scripts = scripts
        self._budget = budget
        self.tabs: dict[Page, ChromiumTab] = {}
        self.credentials: Mapping[str, Credentials] = {}
        self._taps = Taps(context, self.tabs)

    @classmethod
    async def adopt(cls, context: BrowserContext, scripts: PageScripts, budget: PictureBudget) -> ChromiumContext:
        self = cls(context, scripts, budget)
        # With no listener Playwright dismisses dialogs itself, and a popup can open one before it is announced.
        context.on("dialog", self._on_dialog)
        context.on("close", lambda _: setattr(self, "alive", False))
        with translated():
            await context.add_init_script(scripts.probe)
        return self

    def _tab_for(self, page: Page) -> ChromiumTab:
        if page not in self.tabs:
            self.tabs[page] = tab = ChromiumTab(page, self._scripts.library, self._budget)
            page.on("popup", lambda popup: self._on_popup(tab, popup))
            page.on("close", self._forget)
        return self.tabs[page]

    def _forget(self, page: Page) -> None:
        self.tabs.pop(page, None)

    def _on_popup(self, opener: ChromiumTab, page: Page) -> None:
        tab = self._tab_for(page)
        opener.emit(events.PopupOpened(tab))
        self._taps.extend()
        tab.catch_up()

    def _on_dialog(self, dialog: Dialog) -> None:
        if dialog.page:
            self._tab_for(dialog.page).on_dialog(dialog)

    async def open_tab(self, viewport: Size) -> Tab:
        with translated():
            tab = self._tab_for(await self._context.new_page())
        await tab.resize(viewport)
        await tab.ready()
        asyncio.get_running_loop().call_soon(self._taps.extend)  # Once the caller holds the tab.
        return tab

    async def set_credentials(self, by_origin: Mapping[str, Credentials]) -> None:
        self.credentials = by_origin

    async def start_tap(self, tap: Tap) -> None:
        await self._taps.start(tap)

    async def stop_tap(self, tap: Tap) -> None:
        await self._taps.stop(tap)

    async def close(self) -> None:
        with contextlib.suppress(Error):
            await self._context.close()
