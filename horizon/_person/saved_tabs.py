"""Which of a panel's addresses are saved, for a restart or for reopening it, and how its tabs come back."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from horizon._core.panel import Panel
from horizon._guard.urls import BLANK
from horizon._page.page import Page
from horizon._wire.results import well_formed
from horizon.backends.origins import is_local_site, origin_of


class Addresses(NamedTuple):
    before: list[str]
    current: str
    after: list[str]


class SavedTabs:
    def __init__(self) -> None:
        self._first_loads = WeakKeyDictionary[Page, str]()
        """A tab is blank until its server answers, and must not be saved so."""

    def _address_of(self, panel: Panel, page: Page) -> str:
        """Of an address that holds a secret, only the origin."""
        url = well_formed(page.url if page.load.commits else self._first_loads.get(page, page.url))
        origin, redacted = origin_of(url), panel.around.redactors.for_person(url)
        if origin is None or not redacted.startswith(origin):
            return BLANK
        return url if redacted == url else f"{origin}/"

    def of(self, panel: Panel) -> Addresses | None:
        """A local page ends with the app. If it is the current tab, the nearest other one stands in."""
        pages = [*dict.fromkeys([*(panel.tabs.all or panel.tabs.aside), panel.page])]  # A lost tab is in neither.
        kept = {at: self._address_of(panel, page) for at, page in enumerate(pages) if not is_local_site(page.url)}
        if (current := pages.index(panel.page)) not in kept:
            if not (real := [at for at, url in kept.items() if url != BLANK]):
                return None
            current = min(real, key=lambda at: abs(at - pages.index(panel.page)))
        before, after = [kept[at] for at in kept if at < current], [kept[at] for at in kept if at > current]
        return Addresses(before, kept[current], after)

    async def open(self, panel: Panel, before: Sequence[str], current: str, after: Sequence[str]) -> None:
        """In a new panel. The pages load in the background."""

        async def opening() -> None:
            for at, url in enumerate(addresses[1:], 1):
                self._load(panel, await panel.tabs.open(select=at == len(before)), url)

        addresses = [*before, current, *after]
        self._load(panel, panel.page, addresses[0])
        if before or after:  # As the panel's own task, it ends if the panel is closed meanwhile.
            await asyncio.wait([panel.tasks.spawn(opening(), "bring back a panel's tabs")])

    def _load(self, panel: Panel, page: Page, url: str) -> None:
        async def loading() -> None:
            if await page.tab.navigate(url) != "committed":
                del self._first_loads[page]

        if origin_of(url):
            self._first_loads[page] = url
            panel.tasks.spawn(loading(), "load a first page")
