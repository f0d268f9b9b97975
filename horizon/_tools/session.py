"""Tools for what a panel gathers as it runs: downloads, console lines and sign-ins."""

from __future__ import annotations

import asyncio
import contextlib
from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from horizon._arguments import Address, Short, Shown, Unaudited
from horizon._browsing.downloads import Entry
from horizon._guard.urls import checked_url
from horizon._page.reader import DEFAULT_BYTES
from horizon._steps.call import Call
from horizon._tools.declaration import OnPanel, Timeout, tool
from horizon._wire.results import Json, Refusal, compact, invalid
from horizon.backends.contract import Credentials
from horizon.backends.events import ConsoleLevel
from horizon.backends.origins import origin_of
from horizon.capture.files import save_copy

_LISTED_DOWNLOADS = 50
_MOST_ORIGINS = 100


class Downloads(OnPanel):
    operation: Shown[Literal["list", "wait", "save", "cancel"]] = "list"
    download_id: Shown[Short | None] = Field(None, description="default: the latest")
    to: Shown[Short | None] = Field(None, description="save: a file or folder in the project")
    timeout_millis: Shown[Timeout] = 30_000

    @model_validator(mode="after")
    def _save_has_a_place(self) -> Self:
        if (self.operation == "save") != (self.to is not None):
            raise ValueError("to goes with the operation save, which needs it")
        return self


def _save(entry: Entry, to: str, call: Call) -> Json:
    assert entry.path
    place = call.files.path(to)
    try:
        if place.is_dir() or to.endswith(("/", "\\")):
            return {"path": str(save_copy(entry.path, place, entry.path.name))}
        return {"path": str(save_copy(entry.path, place.parent, place.name))}
    except OSError as error:
        raise invalid(f"The file could not be saved there: {error.strerror}.") from None


@tool(
    changes=lambda given: given.operation == "cancel",
    policy_key="allow_downloads",
    capability="downloads",
    queued=False,
    needs="panel",
    returns="`download_id`, `state` (`in_progress`, `completed`, `failed`, `cancelled`), `path` and `bytes`, or a list "
    "of these in `downloads`; the page's name for the file in `page`. A name that is taken gets a number.",
)
async def browser_downloads(call: Call, given: Downloads) -> Json:
    """List, await, save or cancel downloads."""
    downloads = call.panel.downloads
    if given.operation == "list":
        entries = downloads.entries[-_LISTED_DOWNLOADS:]
        listed: Json = {"downloads": [entry.result() for entry in entries], "total": downloads.count}
        return listed | ({"page": {"downloads": [entry.page_facts() for entry in entries]}} if entries else {})
    if given.to:
        call.files.path(given.to)
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(call.deadline.for_wait(given.timeout_millis)):
            if given.operation == "cancel":
                await downloads.cancel(downloads.get(given.download_id))
            elif given.operation == "wait" and not given.download_id:
                await downloads.any_started.wait()
            await downloads.get(given.download_id).ended.wait()
    if given.operation == "wait" and not given.download_id and not downloads.entries:
        raise Refusal("wait_timeout", "No download began in time.")
    entry = downloads.get(given.download_id)
    result = {**entry.result(), "page": entry.page_facts()}
    if given.to is None:
        return result | ({"timed_out": True} if entry.state == "in_progress" else {})
    if entry.state != "completed":
        raise Refusal(
            "invalid_input", f"That download is {entry.state.replace('_', ' ')}, so there is no file to save."
        )
    return result | await asyncio.to_thread(_save, entry, given.to, call)


class Console(OnPanel):
    level: Shown[ConsoleLevel] = Field("info", description="this and above")
    after_sequence: Shown[int] = Field(0, ge=0)


@tool(
    queued=False,
    needs="panel",
    read_only=True,
    returns="`page.lines`, each with `sequence`, `level`, `text` and `uncaught`; `next_sequence` to pass as "
    "`after_sequence`; `truncated` if more follow, and `dropped` for lines past the 1,000 that are kept.",
)
async def browser_console(call: Call, given: Console) -> Json:
    """Console lines and uncaught errors."""
    levels = get_args(ConsoleLevel)
    fresh = [line for line in call.panel.console.lines if line["sequence"] > given.after_sequence]
    result: Json = {"next_sequence": given.after_sequence}
    if fresh and (dropped := fresh[0]["sequence"] - given.after_sequence - 1):
        result["dropped"] = dropped
    lines, room = [], DEFAULT_BYTES - 500
    for line in fresh:
        if levels.index(line["level"]) >= levels.index(given.level):
            room -= len(compact(line).encode(errors="replace")) + 1
            if room < 0:
                result["truncated"] = True
                break
            lines.append(line)
        result["next_sequence"] = line["sequence"]
    return {**result, "page": {"lines": lines}}


class HttpAuth(OnPanel):
    operation: Shown[Literal["set", "clear"]] = "set"
    username: Unaudited[str | None] = Field(None, max_length=2_000)
    password: Unaudited[str | None] = Field(None, max_length=2_000, repr=False)
    origin: Address[Short | None] = Field(None, description="default: the current page's")

    @model_validator(mode="after")
    def _set_has_both(self) -> Self:
        if self.operation == "set" and len(self.given("username", "password")) < 2:
            raise ValueError("set needs username and password")
        return self


@tool(
    changes=True,
    needs="panel",
    capability="http_auth",
    returns="`operation`, and `page.origin`. `clear` with no `origin` drops all. See [Signing in](signing-in.md).",
)
async def browser_http_auth(call: Call, given: HttpAuth) -> Json:
    """Set or clear Basic or Digest credentials that you were given, for one origin. Then navigate again."""
    panel = call.panel
    origin = origin_of(checked_url(given.origin)) if given.origin else None
    credentials = None
    if given.operation == "set":
        # A navigation that was challenged may have left the earlier page showing.
        request = panel.page.document_request
        challenged = (
            panel.obstacles.challenge and request and origin_of(request.url) == panel.obstacles.challenge.origin
        )
        origin = origin or origin_of(request.url if request and challenged else panel.page.url)
        if origin is None:
            raise invalid("The current page has no HTTP origin. Give origin, such as https://example.org.")
        if len(panel.opened.shared.credentials) >= _MOST_ORIGINS:
            raise Refusal(
                "limit_reached", f"A panel holds credentials for at most {_MOST_ORIGINS} origins. Clear some."
            )
        texts, declared = (given.username or "", given.password or ""), call.app.config.secrets
        credentials = Credentials(*[await call.app.secrets.expand(text, declared, origin) for text in texts])
    await panel.opened.shared.set_credentials(origin, credentials)
    return {"operation": given.operation, **({"page": {"origin": origin}} if origin else {})}
