"""Reads a context's cookies and site storage from its browser, and restores them."""

from __future__ import annotations

import contextlib
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Protocol, cast

from horizon._browsing.tabs import DEFAULT_VIEWPORT
from horizon._conditions.state_file import LARGEST_FILE, Database, Item, SavedCookie, SiteStorage, StorageState
from horizon._json import Json
from horizon._page.navigation import navigate
from horizon._page.page import Page
from horizon._wire.results import Refusal, invalid
from horizon.backends.conditions import Cookie, MockResponse
from horizon.backends.contract import Context
from horizon.backends.origins import normal_host, parsed

_EMPTY_PAGE = MockResponse(200, [("Content-Type", "text/html"), ("Cache-Control", "no-store")], b"<!doctype html>")
_VISIT_SECONDS = 10
_ROOM_FOR_DATABASES = LARGEST_FILE // 2
_LARGEST_COOKIE = 4_096


class DatabaseScript(Protocol):
    """What can be asked of a page's IndexedDB; see indexed_db.js. A failure is a `problem` in the answer."""

    async def databases(self) -> list[tuple[str, int]]: ...
    async def read_database(self, *, name: str, room: int) -> Json: ...
    async def write_database(self, *, database: Json) -> Json: ...


def databases_of(page: Page) -> DatabaseScript:
    return cast(DatabaseScript, page.top.script)


@dataclass
class StorageTransfer:
    """The state that was really read from a browser or restored in one, and what was left out."""

    state: StorageState = field(default_factory=lambda: StorageState(cookies=[], origins=[]))
    left_out: list[str] = field(default_factory=list)
    """Each names a part, and says why. Pages and files wrote some of the words."""


async def open_empty_page(page: Page, origin: str) -> None:
    """Loads a mocked page of the origin, to reach its storage. The tab's mocks are replaced. Raises Refusal."""
    url = f"{origin}/robots.txt"
    # A service worker may be given the answer too, and keep it. So it is for no address that a site needs.
    await page.tab.mock(lambda asked: _EMPTY_PAGE if asked.url in (url, f"{origin}/favicon.ico") else None)
    await navigate(page, url, "dom_content_loaded", _VISIT_SECONDS)
    if page.origin != origin:
        raise invalid("A site's service worker sent the browser elsewhere, so its storage could not be reached.")


class _Sites:
    """A site's storage can be reached only from one of its pages. For a site that is not open, a hidden tab has one."""

    def __init__(self, context: Context, pages: Sequence[Page]) -> None:
        self._hidden: Page | None = None
        self._context, self._pages = context, pages

    async def page_of(self, origin: str) -> Page:
        usable = (one for one in self._pages if one.origin == origin and not (one.blocked or one.load.failed))
        if page := next(usable, None):
            return page
        if self._hidden is None:
            self._hidden = Page("", await self._context.open_tab(DEFAULT_VIEWPORT))
        await open_empty_page(self._hidden, origin)
        return self._hidden

    async def aclose(self) -> None:
        if self._hidden:
            await self._hidden.tab.close()


async def current_state(context: Context, pages: Sequence[Page], origins: Sequence[str]) -> StorageTransfer:
    moved, room = StorageTransfer(), _ROOM_FOR_DATABASES
    moved.state.cookies = [*map(SavedCookie.of, await context.cookies())]
    async with contextlib.aclosing(_Sites(context, pages)) as sites:
        for origin in origins:
            try:
                page = await sites.page_of(origin)
                items = [Item(name=name, value=value) for name, value in await page.top.script.stored(kind="local")]
                listed = await databases_of(page).databases()
            except Refusal as refusal:
                moved.left_out.append(f"{origin}: {refusal}")
                continue
            databases = []
            for name, _ in listed:
                read = await databases_of(page).read_database(name=name, room=room)
                if "problem" in read:
                    moved.left_out.append(f"database {name} of {origin}: {read['problem']}")
                else:
                    databases.append(Database.model_validate(read["database"]))
                    room -= read["size"]
            if items or databases:
                moved.state.origins.append(SiteStorage(origin=origin, localStorage=items, indexedDB=databases or None))
    return moved


def _essence(cookie: Cookie) -> tuple[object, ...]:
    """The parts of a cookie that a browser stores unchanged, by which it is recognised when read back."""
    host = normal_host(cookie["domain"].removeprefix("."))
    return host, cookie["path"], cookie["name"], cookie["value"], cookie["httpOnly"], "partition" in cookie


def _top_site(cookie: Cookie) -> str:
    url = parsed(cookie["partition"]["topLevelSite"]) if "partition" in cookie else None
    return f".{url.hostname}" if url else ""


def _flaw(cookie: SavedCookie) -> str | None:
    """Why a cookie is not even tried: it would remove one of the same name, or be set for another host."""
    if 0 <= cookie.expires < time.time():
        return "it has expired"
    return None if normal_host(cookie.domain.removeprefix(".")) else "its domain is no host name"


def _why_refused(cookie: SavedCookie) -> str:
    if len(cookie.name) + len(cookie.value) > _LARGEST_COOKIE:
        return "it is over 4,096 bytes"
    if not cookie.secure and (cookie.partitionKey or cookie.name.lower().startswith(("__secure-", "__host-"))):
        return "it must be secure"
    return "the browser refused it, or kept another in its place"


async def _restore_cookies(context: Context, cookies: Sequence[SavedCookie], moved: StorageTransfer) -> None:
    """A browser drops some cookies silently, so they are read back."""
    await context.set_cookies([one.cookie() for one in cookies if not _flaw(one)])
    held: defaultdict[tuple[object, ...], list[str]] = defaultdict(list)
    for cookie in await context.cookies():
        held[_essence(cookie)].append(_top_site(cookie))
    for number, saved in enumerate(cookies):
        sites, wanted = held[_essence(saved.cookie())], _top_site(saved.cookie())
        # A browser cuts the partition's host down to its site.
        found = next((site for site in sites if wanted.endswith(site)), None)
        if found is None or _flaw(saved):
            why = _flaw(saved) or _why_refused(saved)
            moved.left_out.append(f"cookies.{number} ({saved.name} of {saved.domain}): {why}")
        else:
            sites.remove(found)
            moved.state.cookies.append(saved)


async def _restore_database(page: Page, database: Database) -> str | None:
    """Replaces the database of that name. Returns the problem, if there was one."""
    given = database.model_dump(exclude_none=True)
    answer = await databases_of(page).write_database(database=given)
    if answer.get("written") is False:
        await page.tab.delete_database(page.origin, database.name)
        answer = await databases_of(page).write_database(database=given)
    return None if answer.get("written") else str(answer.get("problem", "the page made another in its place"))


async def _restore_site(page: Page, site: SiteStorage, place: str, moved: StorageTransfer) -> None:
    items, databases = site.localStorage, []
    try:
        await page.top.script.store(kind="local", items=[(one.name, one.value) for one in items])
    except Refusal as refusal:
        moved.left_out.append(f"{place}.localStorage ({site.origin}): {refusal}")
        items = []
    for number, database in enumerate(site.indexedDB or ()):
        if problem := await _restore_database(page, database):
            moved.left_out.append(f"{place}.indexedDB.{number} ({database.name} of {site.origin}): {problem}")
        else:
            databases.append(database)
    if items or databases:
        moved.state.origins.append(SiteStorage(origin=site.origin, localStorage=items, indexedDB=databases))


async def restore(context: Context, pages: Sequence[Page], state: StorageState) -> StorageTransfer:
    moved = StorageTransfer()
    await _restore_cookies(context, state.cookies, moved)
    async with contextlib.aclosing(_Sites(context, pages)) as sites:
        for number, site in enumerate(state.origins):
            place = f"origins.{number}"
            if site.opfs:
                moved.left_out.append(f"{place}.opfs ({site.origin}): an origin's private files are not loaded")
            try:
                if site.localStorage or site.indexedDB:
                    await _restore_site(await sites.page_of(site.origin), site, place, moved)
            except Refusal as refusal:
                moved.left_out.append(f"{place} ({site.origin}): {refusal}")
    return moved
