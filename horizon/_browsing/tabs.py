"""A panel's tabs: which is current, how they open and close, and how a lost one is replaced."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any

from horizon._browsing.contexts import OpenedContext
from horizon._history.record import Report
from horizon._page.connection import NO_ANSWER, Interrupted
from horizon._page.page import Page
from horizon._page.refs import Refs
from horizon._wire.results import Refusal
from horizon.backends import events
from horizon.backends.conditions import Emulation, Mocker
from horizon.backends.contract import BackendError, Size, Tab
from horizon.backends.tasks import Tasks, in_time, wait_at_most

DEFAULT_VIEWPORT = Size(1280, 800)
MOST_TABS = 20
_POPUPS_IN_A_FLOOD = 5
_SECOND_CHANCE_SECONDS = 1
_CLOSE_LOST_SECONDS = 5
_CLOSE_SECONDS = 10


async def _is_lost(page: Page) -> bool:
    if page.unresponsive:
        with contextlib.suppress(*NO_ANSWER):
            await in_time(page.top.script.identify(), _SECOND_CHANCE_SECONDS)
    return page.crashed or (page.unresponsive and not page.dialog)


async def _change(page: Page, work: Coroutine[Any, Any, None]) -> None:
    """The browser may finish a change only after the page's dialog has closed, so that is not waited for."""
    if page.dialog:
        page.tasks.spawn(work, "change a tab that has a dialog open")
        return
    with contextlib.suppress(Interrupted):
        await page.unless_blocked(work)


async def _close_all(pages: list[Page]) -> None:
    await wait_at_most(asyncio.gather(*(page.tab.close() for page in pages)), _CLOSE_SECONDS)


class Tabs:
    def __init__(
        self,
        opened: OpenedContext,
        viewport: Size,
        report: Report,
        on_event: Callable[[Page, events.Event], None],
        on_selected: Callable[[Page], None],
    ) -> None:
        self.current: Page
        self.all: list[Page] = []
        self.aside: list[Page] = []
        """The closed tabs, from `set_aside` until another is selected."""
        self.viewport = viewport
        self.size, self.zoom = viewport, 1.0
        """The viewport at a zoom of 1, and the person's zoom."""
        self.refs = Refs()
        self.emulation = Emulation()
        self.mocker: Mocker | None = None
        self._shared, self._capabilities = opened.shared, opened.capabilities
        self._report, self._on_event, self._on_selected = report, on_event, on_selected
        self._tasks = Tasks(Refusal)
        self._reviving: asyncio.Task[None] | None = None
        self._refused_popups = 0
        self._numbers = itertools.count(1)
        self._closed = False

    async def open(self, select: bool = True, tab_id: str = "") -> Page:
        """With a `tab_id`, it takes the place of one that was set aside."""
        if len(self.all) >= MOST_TABS:
            raise Refusal("limit_reached", f"A panel holds at most {MOST_TABS} tabs. Close one.")
        tab = await self._shared.context.open_tab(self.viewport)
        if is_emulated := self.emulation != Emulation():
            await tab.emulate(self.emulation)
        if self.mocker:
            await tab.mock(self.mocker)
        page = self._adopt(tab, select=select, tab_id=tab_id)
        if self.zoom != 1 or is_emulated:
            await tab.resize(self.viewport)
        return page

    def _adopt(self, tab: Tab, opener: Page | None = None, select: bool = True, tab_id: str = "") -> Page:
        tab.zoom = self.zoom
        page = Page(tab_id or f"t{next(self._numbers)}", tab, opener)
        page.listen(lambda event: self._follow(page, event))
        self.all.append(page)
        if select:
            self.select(page)
        return page

    def select(self, page: Page) -> None:
        self.current, self.aside = page, []
        self.viewport = page.tab.own_viewport or self.viewport
        self._on_selected(page)

    async def close_one(self, page: Page) -> None:
        if len(self.all) == 1:
            await self.open()
        await page.tab.close()
        if page in self.all:
            page.tab.emit(events.Closed())

    async def resize(self, size: Size, zoom: float) -> None:
        if not self._capabilities.resize:
            raise Refusal("unsupported_backend", "This browser's size cannot be changed.")
        self.size, self.zoom = size, zoom
        self.viewport = viewport = Size(*(round(side / zoom) for side in size))
        for page in self.all:
            page.tab.zoom = zoom
        await asyncio.gather(*(_change(page, page.tab.resize(viewport)) for page in self.all))
        self.viewport = self.current.tab.own_viewport or self.viewport

    async def emulate(self, emulation: Emulation) -> None:
        self.emulation = emulation
        await asyncio.gather(*(_change(page, page.tab.emulate(emulation)) for page in self.all))

    async def mock(self, mocker: Mocker | None) -> None:
        self.mocker = mocker
        await asyncio.gather(*(page.tab.mock(mocker) for page in self.all if not (page.crashed or page.closed)))

    def _follow(self, page: Page, event: events.Event) -> None:
        match event:
            case events.PopupOpened(tab) if len(self.all) >= MOST_TABS or self._closed:
                self._refuse_popup(tab, page)
            case events.PopupOpened(tab):
                self._adopt(tab, page).tasks.spawn(tab.resize(self.viewport), "size a popup")
            case events.Committed(same_document=False):
                self._forget_refs([page])
            case events.Closed() if page in self.all and not self._closed:
                self._drop(page)
        self._on_event(page, event)

    def _forget_refs(self, pages: list[Page]) -> None:
        self.refs.keep(lambda _, element: element.frame.page not in pages)

    def _refuse_popup(self, popup: Tab, opener: Page) -> None:
        self._tasks.spawn(popup.close(), "close a popup too many")
        self._report("system", "popup", "limit_reached")
        self._refused_popups += 1
        if self._refused_popups % _POPUPS_IN_A_FLOOD == 0:
            self._tasks.spawn(opener.tab.close(), "close a tab that keeps opening popups")

    def _drop(self, page: Page) -> None:
        self.all.remove(page)
        self._forget_refs([page])
        if not self.all:
            self._tasks.spawn(self.open(), "replace the last tab")
        elif page is self.current:
            self.select(page.opener if page.opener and page.opener in self.all else self.all[-1])

    async def revive(self, on_new_browser: Callable[[], Awaitable[None]]) -> bool:
        """Replace the current tab with a blank one if it has crashed or hangs. Says whether it was replaced."""
        if self._reviving is None or self._reviving.done():
            if not await _is_lost(self.current):
                return False
            self._reviving = self._tasks.spawn(self._replace_lost(on_new_browser), "revive a panel")
        await asyncio.shield(self._reviving)
        return True

    async def _replace_lost(self, on_new_browser: Callable[[], Awaitable[None]]) -> None:
        """The current one stays `current`, as crashed, until another is opened."""
        lost = [page for page in self.all if page.crashed or page is self.current]
        self.all = [page for page in self.all if page not in lost]
        self._forget_refs(lost)
        for page in lost:
            if not page.crashed:
                page.tab.emit(events.Crashed())
        # A stuck tab goes first, or the next page of its site would join its process.
        closing = [self._tasks.spawn(page.tab.close(), "close a lost tab") for page in lost]
        await asyncio.wait(closing, timeout=_CLOSE_LOST_SECONDS)
        try:
            if await self._shared.reopen_if_dead():
                await on_new_browser()
            await self.open()
        except BackendError as error:
            raise Refusal("browser_unavailable", f"The browser opened no page. {error}") from None
        self._report("system", "revived")

    async def set_aside(self) -> None:
        """Close every tab. The current one stays `current`, as closed, until another is selected."""
        pages = self.aside = self.all
        self.all = []
        self._forget_refs(pages)
        for page in pages:
            page.tab.emit(events.Closed())
        # A profile's browser closes as a whole, and might end with its last tab.
        if not self._shared.folder:
            await _close_all(pages)

    async def stop_following(self) -> None:
        """No tab is opened or replaced from here on."""
        self._closed = True
        await self._tasks.close()

    async def close(self) -> None:
        for page in self.all:
            page.tab.emit(events.Closed())
            page.tasks.cancel()
        # The last user closes the context, and its tabs with it.
        if self._shared.users > 1:
            await _close_all(self.all)
