"""A context's cookies and site storage, and Playwright's storage-state file."""

from __future__ import annotations

import contextlib
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import Literal, cast

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from horizon._arguments import explain
from horizon._browsing.contexts import SharedContext
from horizon._browsing.tabs import DEFAULT_VIEWPORT
from horizon._guard.secrets import Origin
from horizon._page.navigation import navigate
from horizon._page.page import Page
from horizon._wire.home import replace_privately
from horizon._wire.results import invalid
from horizon.backends.conditions import Answer, Cookie

_LARGEST_FILE = 64 * 1024 * 1024
_VISIT_SECONDS = 10
_EMPTY_PAGE = Answer(200, [("Content-Type", "text/html"), ("Cache-Control", "no-store")], b"<!doctype html>")


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class SavedCookie(_Part):
    name: str
    value: str
    domain: str = Field(min_length=1)
    path: str = "/"
    expires: float = -1
    httpOnly: bool = False
    secure: bool = False
    sameSite: Literal["Strict", "Lax", "None"] = "Lax"

    def cookie(self) -> Cookie:
        cookie = cast(Cookie, self.model_dump())
        if self.sameSite == "None" and not self.secure:
            del cookie["sameSite"]  # Playwright writes this for Firefox's default, and no browser takes it back.
        return cookie


class Item(_Part):
    name: str
    value: str


class Site(_Part):
    origin: Origin
    localStorage: list[Item] = []


class State(_Part):
    cookies: list[SavedCookie] = Field([], max_length=10_000)
    origins: list[Site] = Field([], max_length=1_000)


def read_state(path: Path) -> State:
    """Blocks. Raises Refusal."""
    if path.stat().st_size > _LARGEST_FILE:
        raise invalid(f"{path.name} is over 64 MiB.")
    try:
        state = State.model_validate_json(path.read_text(encoding="utf-8-sig", errors="replace"))
    except ValidationError as error:
        raise invalid(f"{path.name} is no storage state. {explain(error, State)}") from None
    if not state.model_fields_set:
        raise invalid(f"{path.name} is no storage state: it has neither cookies nor origins.")
    return state


def write_state(path: Path, state: State) -> None:
    """It replaces no other kind of file. Blocks. Raises Refusal."""
    if path.is_dir():
        raise invalid(f"{path} is a folder. Name a file.")
    if path.exists() and path.stat().st_size:
        read_state(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    replace_privately(path, state.model_dump_json(indent=2))


class _Sites:
    """A site's storage can be reached only from one of its pages. For a site that is not open, a hidden tab has one."""

    def __init__(self, shared: SharedContext, pages: Sequence[Page]) -> None:
        self.hidden: Page | None = None
        self._shared, self._pages = shared, pages

    async def page_of(self, origin: str) -> Page:
        if page := next((one for one in self._pages if one.origin == origin and not (one.blocked or one.failed)), None):
            return page
        if self.hidden is None:
            self.hidden = Page("", await self._shared.context.open_tab(DEFAULT_VIEWPORT))
            await self.hidden.tab.mock(lambda asked: _EMPTY_PAGE)
        await navigate(self.hidden, f"{origin}/robots.txt", "dom_content_loaded", _VISIT_SECONDS)
        if self.hidden.origin != origin:
            raise invalid("A site's service worker sent the browser elsewhere, so its storage could not be reached.")
        return self.hidden


@contextlib.asynccontextmanager
async def _sites(shared: SharedContext, pages: Sequence[Page]) -> AsyncIterator[_Sites]:
    sites = _Sites(shared, pages)
    try:
        yield sites
    finally:
        if sites.hidden:
            await sites.hidden.tab.close()


async def current_state(shared: SharedContext, pages: Sequence[Page], origins: Sequence[str]) -> State:
    state = State(cookies=[SavedCookie(**one) for one in await shared.context.cookies()], origins=[])
    async with _sites(shared, pages) as sites:
        for origin in origins:
            if found := await (await sites.page_of(origin)).top.script.stored(kind="local"):
                state.origins.append(
                    Site(origin=origin, localStorage=[Item(name=one[0], value=one[1]) for one in found])
                )
    return state


async def restore(shared: SharedContext, pages: Sequence[Page], state: State) -> None:
    await shared.context.set_cookies([one.cookie() for one in state.cookies])
    async with _sites(shared, pages) as sites:
        for site in (one for one in state.origins if one.localStorage):
            shared.visited[site.origin] = None
            items = [(one.name, one.value) for one in site.localStorage]
            await (await sites.page_of(site.origin)).top.script.store(kind="local", items=items)
