"""The tool for cookies and site storage."""

from __future__ import annotations

import asyncio
import contextlib
import itertools
from typing import Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, model_validator

from horizon._arguments import Counted, Short, Shown
from horizon._conditions import storage
from horizon._guard.urls import check_url
from horizon._steps.call import Call
from horizon._tools.declaration import OnPanel, tool
from horizon._wire.results import Json, Refusal, compact, invalid
from horizon.backends.conditions import Cookie
from horizon.backends.contract import BackendError
from horizon.capture.masking import MASK, Masker

Kind = Literal["cookie", "local", "session"]
_TAKES = {"list": {"kind", "name"}, "clear": {"kind", "name"}, "set": {"kind", "name", "value"}}
_SHOWN_VALUE = 200


class Storage(OnPanel):
    operation: Shown[Literal["list", "set", "clear", "save", "load"]] = "list"
    kind: Shown[Kind | None] = None
    name: Counted[Short | None] = None
    value: Counted[str | None] = Field(None, max_length=5_000_000)
    path: Shown[Short | None] = None

    @property
    def kinds(self) -> list[Kind]:
        return [self.kind] if self.kind else ["cookie", "local", "session"]

    @model_validator(mode="after")
    def _fits_its_operation(self) -> Self:
        given, takes = set(self.given("kind", "name", "value", "path")), _TAKES.get(self.operation, {"path"})
        if stray := given - takes:
            raise ValueError(f"{self.operation} takes no {', '.join(sorted(stray))}")
        if self.operation not in ("list", "clear") and (missing := takes - given):
            raise ValueError(f"{self.operation} needs {' and '.join(sorted(missing))}")
        return self


def _has_site(call: Call) -> bool:
    return call.page.origin != "null" and not call.page.failed


def _listed_cookie(cookie: Cookie) -> Json:
    plain = {"path": "/", "expires": -1, "httpOnly": False, "secure": False}
    return {key: value for key, value in cookie.items() if value != plain.get(key)} | {"value": MASK}


async def _list(call: Call, given: Storage) -> Json:
    masker: Masker = call.workspace.redactors.for_files(call.panel.id)  # Its own, which nobody has turned off.
    cookies = await call.panel.opened.shared.context.cookies()
    for cookie in cookies:
        masker.stored("cookie", f"{cookie['name']}={cookie['value']}")
    found: list[Json] = [{"kind": "cookie", **_listed_cookie(one)} for one in cookies if "cookie" in given.kinds]
    for kind in (one for one in given.kinds if one != "cookie" and _has_site(call)):
        items = await call.page.top.script.stored(kind=kind)
        values = await asyncio.to_thread(list, (masker.stored(*item) for item in items))
        for (name, _), value in zip(items, values, strict=True):
            found.append(
                {"kind": kind, "name": name, "value": value[:_SHOWN_VALUE] + "…" * (len(value) > _SHOWN_VALUE)}
            )
    found = [one for one in found if given.name in (None, one["name"])]
    sizes = itertools.accumulate(len(compact(one)) for one in found)
    shown = [one for one, size in zip(found, sizes, strict=True) if size < call.reply_bytes - 500]
    return {"total": len(found), **({"truncated": True} if len(shown) < len(found) else {}), "page": {"items": shown}}


async def _set(call: Call, kind: Kind, name: str, value: str) -> Json:
    if not _has_site(call):
        raise invalid("Load a page of the site first: what is set belongs to the current page.")
    if kind != "cookie":
        await call.page.top.script.store(kind=kind, items=[(name, value)])
        return {"set": True}
    context, address = call.panel.opened.shared.context, urlsplit(call.page.url)
    cookie = storage.SavedCookie(name=name, value=value, domain=address.hostname, secure=address.scheme == "https")
    with contextlib.suppress(BackendError):
        await context.set_cookies([cookie.cookie()])
    if not any((one["name"], one["value"]) == (name, value) for one in await context.cookies()):
        raise invalid("The browser did not take that cookie. It may hold no semicolon, and at most 4,096 bytes.")
    return {"set": True}


async def _clear(call: Call, given: Storage) -> Json:
    context, cleared = call.panel.opened.shared.context, 0
    for kind in given.kinds:
        if kind == "cookie":
            named = [one for one in await context.cookies() if given.name in (None, one["name"])]
            await context.set_cookies([{**one, "expires": 1} for one in named])
            cleared += len(named)
        elif _has_site(call):
            cleared += await call.page.top.script.unstore(kind=kind, name=given.name)
    return {"cleared": cleared}


async def _save_or_load(call: Call, operation: str, name: str) -> Json:
    shared, pages = call.panel.opened.shared, call.panel.tabs.all
    if operation == "save":
        path, origins = call.files.path(name), [*filter(call.workspace.boundary.is_open, shared.visited)]
        await asyncio.to_thread(storage.write_state, path, state := await storage.current_state(shared, pages, origins))
    else:
        state = await asyncio.to_thread(storage.read_state, path := call.files.file(name))
        for site in state.origins:
            check_url(site.origin, call.policy)
        try:
            await storage.restore(shared, pages, state)
        except BackendError as error:
            raise Refusal(
                "invalid_input", f"The browser refused a part of {path.name}.", {"reason": str(error)}
            ) from None
    return {"path": str(path), "cookies": len(state.cookies), "origins": len(state.origins)}


@tool(
    changes=lambda given: given.operation != "list",
    capability="test_conditions",
    policy_key="allow_storage",
    destructive=True,
    returns="`list`: `total`, and `page.items`, masked. `clear`: `cleared`. `save` and `load`: `path`, and the number "
    "of `cookies` and `origins`. See [Test conditions](test-conditions.md#storage).",
)
async def browser_storage(call: Call, given: Storage) -> Json:
    """Cookies and web storage. save and load use Playwright's storage state."""
    if given.path:
        return await _save_or_load(call, given.operation, given.path)
    if given.operation == "set":
        return await _set(call, given.kinds[0], given.name or "", given.value or "")
    return await (_list if given.operation == "list" else _clear)(call, given)
