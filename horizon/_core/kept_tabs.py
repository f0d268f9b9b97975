"""Remembers a panel's tabs while its browser is closed for a sign-in, and reopens them."""

from __future__ import annotations

import asyncio
import contextlib
import json
from dataclasses import dataclass
from typing import NamedTuple

from horizon._conditions.storage import open_empty_page
from horizon._core.panel import Panel
from horizon._page.bundle import ENCODE
from horizon._page.connection import NO_RESULT
from horizon._page.navigation import navigate
from horizon._page.page import Page
from horizon._wire.results import Refusal
from horizon.backends.origins import origin_of
from horizon.backends.tasks import in_time

_READ_SECONDS = 3
_LOAD_SECONDS = 30


class _Tab(NamedTuple):
    id: str
    url: str
    session_storage: list[tuple[str, str]]


async def _remembered(page: Page) -> _Tab:
    items = []
    if not page.load.failed:
        with contextlib.suppress(*NO_RESULT):  # A stuck page must not keep the person from signing in.
            items = await in_time(page.top.script.stored(kind="session"), _READ_SECONDS)
    return _Tab(page.id, page.url, items)


@dataclass
class KeptTabs:
    panel: Panel
    tabs: list[_Tab]
    current_id: str

    @classmethod
    async def of(cls, panel: Panel) -> KeptTabs:
        pages = dict.fromkeys([*panel.tabs.all, panel.page])  # A lost tab is current but not in `all`.
        return cls(panel, await asyncio.gather(*map(_remembered, pages)), panel.page.id)

    async def reopen(self) -> None:
        """In their order, and with their ids."""
        pages = [await self.panel.tabs.open(one.id == self.current_id, one.id) for one in self.tabs]
        await asyncio.gather(*map(self._load, pages, self.tabs))

    async def _load(self, page: Page, kept: _Tab) -> None:
        if not (origin := origin_of(kept.url)):
            return
        with contextlib.suppress(*NO_RESULT):  # The tab shows why.
            if kept.session_storage and await self._fill_session(page, origin, kept):
                # This leaves the empty page out of the tab's history.
                commits, leaving = page.load.commits, f"location.replace({json.dumps(kept.url)})"
                await page.tab.evaluate(leaving, ENCODE, _READ_SECONDS)
                await page.until(lambda: page.load.commits > commits, _LOAD_SECONDS)
            else:
                await navigate(page, kept.url, "commit", _LOAD_SECONDS)

    async def _fill_session(self, page: Page, origin: str, kept: _Tab) -> bool:
        """Restore the session storage before the site's scripts read it."""
        try:
            await open_empty_page(page, origin)
            await page.top.script.store(kind="session", items=kept.session_storage)
        except Refusal:
            return False
        finally:
            await page.tab.mock(self.panel.tabs.mocker)
        return True
