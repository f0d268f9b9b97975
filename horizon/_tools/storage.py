"""The tool for cookies and site storage."""

from __future__ import annotations

import asyncio
import textwrap
from pathlib import Path
from typing import Literal, Self, get_args
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from horizon._arguments import Counted, Short, Shown, reject_stray
from horizon._conditions import storage
from horizon._conditions.state_file import SavedCookie, StorageState, read_state, write_state
from horizon._guard.urls import check_url
from horizon._history.record import FlowCall
from horizon._json import Json, if_set
from horizon._page.paging import that_fit
from horizon._steps.call import Call
from horizon._tools.declaration import OnPanel, Tool, own_arguments
from horizon._wire.results import compact, invalid, well_formed
from horizon.backends.conditions import Cookie
from horizon.capture.masking import MASK, Masker
from horizon.capture.truncation import shortened

Kind = Literal["cookie", "local", "session", "indexeddb"]
_TAKES = {"list": {"kind", "name"}, "clear": {"kind", "name"}, "set": {"kind", "name", "value"}}
_SHOWN_VALUE = 200
_MOST_NAMED = 20
_LONGEST_NAMING = 400


class Storage(OnPanel):
    operation: Shown[Literal["list", "set", "clear", "save", "load"]] = "list"
    kind: Shown[Kind | None] = None
    name: Counted[Short | None] = None
    value: Counted[str | None] = Field(None, max_length=5_000_000)
    path: Shown[Short | None] = None

    @classmethod
    def kept_when_empty(cls, given: Json) -> set[str]:
        if given.get("operation") == "clear":
            return {"name"}  # An empty name must not come to mean that everything is cleared.
        return {"value"} if given.get("operation") == "set" else set()

    @property
    def kinds(self) -> list[Kind]:
        return [self.kind] if self.kind else [*get_args(Kind)]

    @model_validator(mode="after")
    def _fits_its_operation(self) -> Self:
        given, takes = set(self.given("kind", "name", "value", "path")), _TAKES.get(self.operation, {"path"})
        reject_stray(self.operation, given - takes)
        if self.operation not in ("list", "clear") and (missing := takes - given):
            raise ValueError(f"{self.operation} needs {' and '.join(sorted(missing))}")
        if (self.operation, self.kind) == ("set", "indexeddb"):
            raise ValueError("set takes no indexeddb; load a file that has the database")
        return self


def _has_site(call: Call) -> bool:
    return call.page.origin != "null" and not call.page.load.failed


def _listed_cookie(cookie: Cookie) -> Json:
    plain = {"path": "/", "expires": -1, "httpOnly": False, "secure": False}
    facts = {key: value for key, value in cookie.items() if value != plain.get(key) and key != "partition"}
    partition = {"partitionKey": cookie["partition"]["topLevelSite"]} if "partition" in cookie else {}
    return facts | partition | {"value": MASK}


async def _list(call: Call, given: Storage) -> Json:
    # Not the masker of the panel's recordings, which the person or the config can turn off.
    masker: Masker = call.workspace.redactors.for_files(call.panel.id)
    cookies = await call.panel.opened.shared.context.cookies()
    for cookie in cookies:
        masker.stored("cookie", f"{cookie['name']}={cookie['value']}")
    found: list[Json] = [{"kind": "cookie", **_listed_cookie(one)} for one in cookies if "cookie" in given.kinds]
    for kind in (one for one in given.kinds if one in ("local", "session") and _has_site(call)):
        items = [
            (well_formed(name), well_formed(value)) for name, value in await call.page.top.script.stored(kind=kind)
        ]
        values = await asyncio.to_thread(list, (masker.stored(*item) for item in items))
        for (name, _), value in zip(items, values, strict=True):
            found.append({"kind": kind, "name": name, "value": shortened(value, _SHOWN_VALUE)})
    if "indexeddb" in given.kinds and _has_site(call):
        databases = await storage.databases_of(call.page).databases()
        found += [{"kind": "indexeddb", "name": well_formed(name), "version": version} for name, version in databases]
    found = [one for one in found if given.name in (None, one["name"])]
    shown = that_fit(found, call.reply_bytes - 500)
    return {"total": len(found), **if_set(truncated=len(shown) < len(found)), "page": {"items": shown}}


async def _set(call: Call, kind: Kind, name: str, value: str) -> Json:
    if not _has_site(call):
        raise invalid("Load a page of the site first: what is set belongs to the current page.")
    if kind != "cookie":
        await call.page.top.script.store(kind=kind, items=[(name, value)])
        return {"set": True}
    context, address = call.panel.opened.shared.context, urlsplit(call.page.url)
    cookie = SavedCookie(name=name, value=value, domain=address.hostname, secure=address.scheme == "https")
    if (await storage.restore(context, [], StorageState(cookies=[cookie]))).left_out:
        raise invalid("The browser did not take that cookie. It may hold no semicolon, and at most 4,096 bytes.")
    return {"set": True}


async def _clear_cookies(call: Call, name: str | None) -> int:
    context = call.panel.opened.shared.context
    named = [one for one in await context.cookies() if name in (None, one["name"])]
    await context.set_cookies([{**one, "expires": 1} for one in named])
    left = {compact(dict(one)) for one in await context.cookies()}
    return sum(compact(dict(one)) not in left for one in named)


async def _clear_databases(call: Call, name: str | None) -> int:
    named = [one for one, _ in await storage.databases_of(call.page).databases() if name in (None, one)]
    for one in named:
        await call.page.tab.delete_database(call.page.origin, one)
    return len(named)


async def _clear(call: Call, given: Storage) -> Json:
    cleared = 0
    for kind in (one for one in given.kinds if one == "cookie" or _has_site(call)):
        if kind == "cookie":
            cleared += await _clear_cookies(call, given.name)
        elif kind == "indexeddb":
            cleared += await _clear_databases(call, given.name)
        else:
            cleared += await call.page.top.script.unstore(kind=kind, name=given.name)
    return {"cleared": cleared}


def _summary(path: Path, moved: storage.StorageTransfer) -> Json:
    counts: Json = {"path": str(path), "cookies": len(moved.state.cookies), "origins": len(moved.state.origins)}
    counts |= if_set(databases=sum(len(site.indexedDB or ()) for site in moved.state.origins))
    if moved.left_out:
        named = [textwrap.shorten(well_formed(one), _LONGEST_NAMING) for one in moved.left_out[:_MOST_NAMED]]
        counts |= {"entries_left_out": len(moved.left_out), "page": {"left_out": named}}
    return counts


async def _save(call: Call, name: str) -> Json:
    shared, path = call.panel.opened.shared, call.files.path(name)
    origins = [*filter(call.workspace.boundary.is_open, shared.visited)]
    moved = await storage.current_state(shared.context, call.panel.tabs.all, origins)
    await asyncio.to_thread(write_state, path, moved.state, call.panel.folder)
    return _summary(path, moved)


async def _load(call: Call, name: str) -> Json:
    shared, path = call.panel.opened.shared, call.files.file(name)
    state = await asyncio.to_thread(read_state, path)
    for site in state.origins:
        check_url(site.origin, call.policy)
    moved = await storage.restore(shared.context, call.panel.tabs.all, state)
    for site in moved.state.origins:
        shared.visited[site.origin] = None
    return _summary(path, moved)


@Tool(
    changes=lambda given: given.operation != "list",
    capability="test_conditions",
    policy_key="allow_storage",
    destructive=True,
    recorded=lambda _, given: (
        [] if given.operation in ("list", "save") else [FlowCall("storage", own_arguments(given))]
    ),
    flow_action="storage",
    returns="`list`: `total`, and `page.items`, masked. `clear`: `cleared`. `save` and `load`: `path`, and the number "
    "of `cookies`, `origins` and `databases` that were really saved or set. `entries_left_out` counts the rest, and "
    "`page.left_out` names them. See [Test conditions](test-conditions.md#storage).",
)
async def browser_storage(call: Call, given: Storage) -> Json:
    """Cookies and web storage. save and load use Playwright's storage state."""
    if given.path:
        return await (_save if given.operation == "save" else _load)(call, given.path)
    if given.operation == "set":
        return await _set(call, given.kinds[0], given.name or "", given.value or "")
    return await (_list if given.operation == "list" else _clear)(call, given)
